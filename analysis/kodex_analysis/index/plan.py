"""What a first build has to do, and whether that is worth waiting for."""

from pathlib import Path
from typing import NamedTuple

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.index.disk_scan import ChangedFile, scan
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.siblings import best_sibling

#: Of code: two or three seconds of work. Up to this, an answer waits for the whole index.
QUICK_BYTES = 3_000_000

# How many times cheaper a file is than code that must be parsed.
_OTHER_TEXT, _KNOWN_TEXT = 5, 30


class Plan(NamedTuple):
    files: list[ChangedFile]
    sibling: Path | None  # the index to start from
    is_quick: bool


def plan_build(index: IndexReader, *, afresh: bool = False) -> Plan:
    files = scan(None, index.root, None).changed
    sibling, known = best_sibling([] if afresh else index.db.builds_of_others(), files)
    cost = sum(_cost(file, is_known=known.get(file.path) == file.size) for file in files)
    return Plan(files, sibling, cost <= QUICK_BYTES)


def _cost(file: ChangedFile, *, is_known: bool) -> int:
    if is_known:
        return file.weight // _KNOWN_TEXT
    return file.weight if language_for(file.path) else file.weight // _OTHER_TEXT
