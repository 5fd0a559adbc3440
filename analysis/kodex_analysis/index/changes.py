"""Writing changed files into an index, in one transaction."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kodex_analysis.index.disk_scan import ChangedFile, Scan
from kodex_analysis.index.file_record import FileRecord, crashed, read_record
from kodex_analysis.index.hierarchy import update_folders
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.results import Progress
from kodex_analysis.index.stages import WORK, Stage, stage_of
from kodex_analysis.index.succession import Succession
from kodex_analysis.index.writer import Writer
from kodex_analysis.system.database import Database

if TYPE_CHECKING:
    from kodex_analysis.index.workers import Workers

# Below this, starting workers takes longer than the work.
_BYTES_WITHOUT_WORKERS = 600_000
_BATCH_BYTES = 300_000
_PATHS_NOTED = 100

_TOTALS = """
INSERT OR REPLACE INTO meta VALUES
    ('generation', ?),
    ('files', (SELECT count(*) FROM files WHERE skip_reason IS NULL)),
    ('skipped', (SELECT count(*) FROM files WHERE skip_reason IS NOT NULL)),
    ('symbols', (SELECT count(*) FROM nodes WHERE file_id IS NOT NULL AND position IS NOT NULL)),
    ('edges', (SELECT count(*) FROM edges))
"""

Paths = tuple[str, ...]


def apply_changes(index: IndexReader, changes: Scan, progress: Progress) -> tuple[Paths, Paths]:
    """The paths that changed and those that were removed. Readers see all of it or none."""
    with index.db.transaction(), _workers_for(changes.changed) as workers:
        records = read_records(index.root, changes.changed, workers, progress)
        return write_changes(index, records, changes.removed)


def write_changes(
    index: IndexReader, records: Iterable[Sequence[FileRecord]], removed: Sequence[str]
) -> tuple[Paths, Paths]:
    """Inside the caller's transaction."""
    db = index.db
    succession = Succession(db)
    writer = Writer(db, index.root, succession)
    writer.write_all(records, removed)
    if writer.has_other_files:
        update_folders(db)
    if writer.changed or writer.removed:
        succession.settle()
        before = index.generation
        conclude(db)
        if index.is_complete and len(paths := [*writer.changed, *writer.removed]) <= _PATHS_NOTED:
            step = json.dumps([before, index.generation, paths])
            db.run("REPLACE INTO meta VALUES ('last_step', ?)", (step,))
    return tuple(writer.changed), tuple(writer.removed)


def conclude(db: Database) -> None:
    """Before the last stage, a name could be taken for the only one because the rest are unread."""
    if stage_of(db) == Stage.EDGES:
        # It loads the parser, which a file that was only touched does not need.
        from kodex_analysis.index.linker import link_the_rest

        link_the_rest(db)
    # The generations of one build sort in their order, and differ from those of any other.
    last = db.value("SELECT value FROM meta WHERE key = 'generation'") or "0"
    db.run(_TOTALS, (f"{int(last[:8], 16) + 1:08x}{os.urandom(8).hex()}",))


def is_bulky(sizes: Iterable[int]) -> bool:
    return sum(sizes) > _BYTES_WITHOUT_WORKERS


@contextmanager
def _workers_for(files: Sequence[ChangedFile]) -> Iterator["Workers | None"]:
    if not is_bulky(file.weight for file in files):
        yield None
        return
    from kodex_analysis.index.workers import Workers

    with closing(Workers()) as workers:
        yield workers


def read_records(
    root: Path,
    files: Sequence[ChangedFile],
    workers: "Workers | None",
    progress: Progress,
    with_search: bool = True,
) -> Iterator[list[FileRecord]]:
    read, done = partial(read_record, root, with_search=with_search), 0
    for batch in (
        workers.map(read, _batches(files), partial(crashed, root))
        if workers
        else [[read(file) for file in files]]
    ):
        yield batch
        done += len(batch)
        progress(WORK[Stage.SYMBOLS], done, len(files))


def _batches(files: Sequence[ChangedFile]) -> Iterator[Sequence[ChangedFile]]:
    start = weight = 0
    for end, file in enumerate(files, 1):
        weight += file.weight
        if weight >= _BATCH_BYTES or end == len(files):
            yield files[start:end]
            start, weight = end, 0
