"""All the work on one file that needs no database. Workers run this."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.content import BINARY, Content, read_content
from kodex_analysis.files.paths import is_test_path
from kodex_analysis.files.stamps import is_racy, stamp_of
from kodex_analysis.index.disk_scan import EXCLUDED_STAMP, ChangedFile
from kodex_analysis.index.identity import first_uuids
from kodex_analysis.system.symbols import Symbol

if TYPE_CHECKING:
    from kodex_analysis.index.search_tables import Prepared

CRASHED = "the parser crashed or hung on it"


class FileRecord(NamedTuple):
    path: str
    language: str | None
    is_test: bool
    size: int
    stamp: int | None = None
    digest: bytes | None = None
    skip_reason: str | None = None
    has_errors: bool = False
    line_count: int = 1
    compressed: bytes | None = None  # None too if the index already holds this text
    symbols: Sequence[Symbol] = ()
    uuids: Sequence[str] = ()
    facts: bytes | None = None
    search_rows: "Prepared | None" = None


def read_record(root: Path, changed: ChangedFile, *, with_search: bool = True) -> FileRecord:
    return record_of(*with_content(root, changed), changed.known_digest, with_search=with_search)


def with_content(root: Path, changed: ChangedFile) -> tuple[FileRecord, Content]:
    """The file with its stamp, and its text."""
    file = unread(changed)
    if changed.skip_reason:
        return file._replace(stamp=EXCLUDED_STAMP), Content(None, changed.skip_reason)
    try:
        status = os.lstat(f"{root}{os.sep}{file.path}")  # a `Path` costs more than the call
    except OSError as error:
        return file, Content(None, f"unreadable: {error.strerror}")
    stamp = None if is_racy(status) else stamp_of(status)
    content = read_content(root, file.path, status, is_code=bool(file.language))
    return file._replace(stamp=stamp, size=status.st_size), content


def record_of(
    file: FileRecord,
    content: Content,
    known_digest: bytes | None = None,
    *,
    with_search: bool = True,
) -> FileRecord:
    if content.source is None:
        language = None if content.skip_reason == BINARY else file.language
        return file._replace(language=language, skip_reason=content.skip_reason)
    if (digest := content.digest) == known_digest:
        return file._replace(digest=digest)
    from kodex_analysis.extraction import ParseRefusedError

    try:
        return _analysed(file._replace(digest=digest), content.source, with_search)
    except ParseRefusedError as error:
        return file._replace(skip_reason=str(error))
    except Exception as error:
        logging.getLogger(__name__).debug("Could not analyse %s", file.path, exc_info=True)
        return file._replace(skip_reason=f"kodex failed on it: {error!r}")


def crashed(root: Path, changed: ChangedFile) -> FileRecord:
    """Stamped, so that the file is left alone until it changes."""
    file = unread(changed)._replace(skip_reason=CRASHED)
    try:
        return file._replace(stamp=stamp_of((root / file.path).lstat()))
    except OSError:
        return file


def unread(changed: ChangedFile) -> FileRecord:
    language = language_for(changed.path)
    name = language.name if language else None
    return FileRecord(changed.path, name, is_test_path(changed.path), changed.size)


def _analysed(file: FileRecord, source: bytes, with_search: bool) -> FileRecord:
    from kodex_analysis.extraction import extract, last_parse, parse
    from kodex_analysis.index.search_tables import prepare
    from kodex_analysis.system.compression import compress

    if file.language:
        parsed = parse(file.path, source)
        facts = extract(parsed)
        last_parse.keep(parsed)
        file = file._replace(
            has_errors=parsed.has_errors,
            symbols=facts.symbols,
            uuids=first_uuids(file.path, facts.symbols),
            facts=facts.pack(),
        )
    return file._replace(
        line_count=max(1, source.count(b"\n") + (not source.endswith(b"\n"))),
        compressed=compress(source, 1),
        search_rows=prepare(file.path, source, file.symbols, file.language)
        if with_search
        else None,
    )
