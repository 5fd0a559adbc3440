"""The project's text as it was at moments before its index was complete.

What a note records of its surroundings takes the whole index. By the time that is there the code
may have changed, so the index is set back to the note's moment for as long as that takes.
"""

import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from kodex_analysis.files.content import Content
from kodex_analysis.index.disk_scan import ChangedFile, compare
from kodex_analysis.index.file_record import CRASHED, FileRecord, record_of, unread, with_content
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.storage import DAMAGE
from kodex_analysis.system.compression import compress
from kodex_analysis.system.database import Database

#: How damage to the file shows. The notes that it was kept for stay unchecked.
LOST = (*DAMAGE, zlib.error)

_SCHEMA = """
PRAGMA page_size = 32768;
CREATE TABLE IF NOT EXISTS moments (id INTEGER PRIMARY KEY, purpose TEXT NOT NULL);
-- A row for each file that differs from the moment before. One that is gone has no size.
CREATE TABLE IF NOT EXISTS texts (
    path TEXT NOT NULL, moment INTEGER NOT NULL, stamp INTEGER, size INTEGER, digest BLOB,
    skip_reason TEXT, compressed BLOB, PRIMARY KEY (path, moment)
);
"""
_INSERT = "INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?, ?)"
_AT_MOMENT = """
SELECT * FROM (
    SELECT path, max(moment), stamp, size, digest, skip_reason FROM texts WHERE moment <= ?
    GROUP BY path
) WHERE size IS NOT NULL
"""


class _Kept(NamedTuple):
    path: str
    moment: int
    stamp: int | None
    size: int
    digest: bytes | None
    skip_reason: str | None


class Moments:
    """For the sole writer."""

    def __init__(self, index: IndexReader) -> None:
        self._index, self._path = index, index.db.moments_file

    def take(self, unsaved: Mapping[str, bytes], purpose: str = "") -> int:
        """Keep the text of every file as it is now, with an editor's in place of the disk's."""
        try:
            return self._take(unsaved, purpose)
        except LOST:
            self.discard()
            return self._take(unsaved, purpose)

    def _take(self, unsaved: Mapping[str, bytes], purpose: str) -> int:
        root = self._index.root
        with self._open() as db, db.transaction():
            now = max(time.time_ns(), db.value("SELECT ifnull(max(id), 0) + 1 FROM moments"))
            known = {each.path: (each.stamp, each.digest) for each in _kept(db, now)}
            changed, removed = compare(known, root, None)
            rows = [(path, now, None, None, None, None, None) for path in removed]
            db.run_many(_INSERT, rows)
            db.run_many(_INSERT, (_row(now, *with_content(root, file)) for file in changed))
            db.run_many(
                _INSERT,
                (
                    _row(now, unread(ChangedFile(path, len(text))), Content(text))
                    for path, text in unsaved.items()
                ),
            )
            db.run("INSERT INTO moments VALUES (?, ?)", (now, purpose))
        return now

    def all(self) -> list[tuple[int, str]]:
        """Oldest first, each with its purpose."""
        with self._open() as db:
            return db.rows("SELECT id, purpose FROM moments ORDER BY id")

    @contextmanager
    def set_back_to(self, moment: int) -> Iterator[None]:
        """Inside, this thread alone reads a complete index of the project as it was then."""
        from kodex_analysis.index.changes import write_changes
        from kodex_analysis.index.workers import Workers

        index = self._index
        sql = "SELECT path, digest, skip_reason FROM files"
        with self._open() as db, index.db.transaction(), closing(Workers()) as workers:
            then = {each.path: each for each in _kept(db, moment)}
            now = {path: state for path, *state in index.db.rows(sql)}
            other = [
                it
                for it in then.values()
                if now.get(it.path) not in ([it.digest, it.skip_reason], [None, CRASHED])
            ]
            index.db.run("SAVEPOINT today")
            try:
                # In workers, as one of these may never have been parsed, and crash the parser.
                records = workers.map(_record, ([_read(db, it)] for it in other), _crashed)
                write_changes(index, records, sorted(now.keys() - then.keys()))
                yield
            finally:
                if index.db.connection.in_transaction:
                    index.db.run("ROLLBACK TO today")

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    @contextmanager
    def _open(self) -> Iterator[Database]:
        with closing(Database(self._path, durable=False)) as db:
            db.run(_SCHEMA)
            yield db


def _kept(db: Database, moment: int) -> list[_Kept]:
    return [*map(_Kept._make, db.rows(_AT_MOMENT, (moment,)))]


def _row(moment: int, file: FileRecord, content: Content) -> tuple[object, ...]:
    compressed = None if content.source is None else compress(content.source, 1)
    return file.path, moment, file.stamp, file.size, content.digest, content.skip_reason, compressed


def _read(db: Database, kept: _Kept) -> tuple[FileRecord, Content]:
    sql = "SELECT compressed FROM texts WHERE path = ? AND moment = ?"
    compressed = db.value(sql, kept[:2])
    source = None if compressed is None else zlib.decompress(compressed)
    file = unread(ChangedFile(kept.path, kept.size))._replace(stamp=kept.stamp)
    return file, Content(source, kept.skip_reason)


def _record(read: tuple[FileRecord, Content]) -> FileRecord:
    return record_of(*read)


def _crashed(read: tuple[FileRecord, Content]) -> FileRecord:
    return read[0]._replace(skip_reason=CRASHED)
