"""Finding the live notes that resemble each other, by their keys and never by all pairs.

Two notes are compared if they hold one key, and few others that hold it lie between them in age.
So a change to a note concerns only its neighbours. The keys and the results are kept in a file for
each checkout, which is a function of the notes alone and may be deleted at any time.
"""

import os
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import apsw

from kodex_analysis.system.database import ANY_OF, Database, json_list
from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.notes.pairs import DUPLICATE_SIMILARITY, Pair, compare
from kodex_knowledge.notes.word_keys import keys_of

T = TypeVar("T")

_FOLDER = "lookalikes"
_NEIGHBOURS = 10  # on either side, for each key
_FEW = 50  # so many notes are compared at once, sooner than wait for all to be
_BATCH = 2000
_OTHER_FORMAT_KEPT_SECONDS = 24 * 3600
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS progress (state TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS notes (
        id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, updated_at REAL NOT NULL,
        due BLOB  -- set, anew each time, when it has to be compared with older notes
    );
    CREATE INDEX IF NOT EXISTS notes_due ON notes (id) WHERE due IS NOT NULL;
    CREATE TABLE IF NOT EXISTS keys (
        note INTEGER, value INTEGER, bits INTEGER, needed INTEGER,
        PRIMARY KEY (note, value, bits, needed)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS keys_by_value ON keys (value);
    CREATE TABLE IF NOT EXISTS pairs (
        older INTEGER, newer INTEGER, deliberate, similarity, conflict, description,
        PRIMARY KEY (newer, older)
    ) WITHOUT ROWID;
"""
_BESIDE = (
    "SELECT note, bits & ?3, max(needed, ?4) FROM keys "
    "WHERE value = ?2 AND (note, bits, needed) {0} (?1, ?3, ?4) "
    f"ORDER BY note {{1}}, bits {{1}}, needed {{1}} LIMIT {_NEIGHBOURS}"
)
_OLDER, _NEWER = _BESIDE.format("<", "DESC"), _BESIDE.format(">", "ASC")


class Lookalikes:
    """Holds nothing open, so any thread or process may have one."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        name = f"{_format()}-{notes.checkout_id or 0}.db"
        self._db = Database(notes.db.path.parent / _FOLDER / name, durable=False)

    def pairs(self, among: Iterable[Note]) -> list[tuple[Note, Note]]:
        """Each of these notes with each of its lookalikes, once, the older first."""
        return self._caught_up(lambda: self._pairs({note.id: note for note in among}))

    def remarkable(
        self, among: Collection[Note] | None = None, threshold: float = DUPLICATE_SIMILARITY
    ) -> list[Pair]:
        """The pairs that conflict or repeat each other, and hold one of these notes, or any."""
        if threshold < DUPLICATE_SIMILARITY or (among is not None and len(among) <= _FEW):
            among = self._notes.all_live() if among is None else among
            pairs = self.pairs(among) if among else []
            return [pair for a, b in pairs if (pair := compare(a, b, threshold))]
        found = self._caught_up(self._all_remarkable)
        ids = {note.id for note in among or ()}
        return [p for p in found if among is None or p.older in ids or p.newer in ids]

    def _caught_up(self, ask: Callable[[], T]) -> T:
        def attempt() -> T:
            with closing(self._db):
                self._catch_up()
                return ask()

        with suppress(apsw.CorruptError, apsw.NotADBError):
            return attempt()
        self._db.path.unlink(missing_ok=True)
        return attempt()

    def _pairs(self, among: dict[int, Note]) -> list[tuple[Note, Note]]:
        with self._db.connection:
            ids = {
                (min(id_, other), max(id_, other))
                for id_, note in among.items()
                for keys in [keys_of(note)]
                for other in self._alike(_OLDER, id_, keys) | self._alike(_NEWER, id_, keys)
            }
        notes = self._notes.by_ids({id_ for pair in ids for id_ in pair} - among.keys()) | among
        return [(notes[a], notes[b]) for a, b in sorted(ids) if a in notes and b in notes]

    def _alike(self, side: str, note_id: int, keys: Iterable[tuple[int, int, int]]) -> set[int]:
        rows = self._db.connection.executemany(side, [(note_id, *key) for key in keys])
        return {id_ for id_, shared, needed in rows if shared.bit_count() >= needed} - {note_id}

    def _all_remarkable(self) -> list[Pair]:
        waiting = f"SELECT id, due FROM notes WHERE due IS NOT NULL ORDER BY id LIMIT {_BATCH}"
        while True:
            with self._db.connection:
                if not (due := self._db.rows(waiting)):
                    rows = self._db.rows("SELECT * FROM pairs ORDER BY older, newer")
                    return [Pair(*row) for row in rows]
            self._compare(dict(due))

    def _compare(self, due: dict[int, bytes]) -> None:
        """With no lock held. A note that falls due again meanwhile keeps no result."""
        db, keys = self._db, "SELECT value, bits, needed FROM keys WHERE note = ?"
        with db.connection:
            older = {id_: self._alike(_OLDER, id_, db.rows(keys, (id_,))) for id_ in due}
        notes = self._notes.by_ids({n for b, ids in older.items() for a in ids for n in (a, b)})
        found = [
            pair
            for b, ids in older.items()
            for a in ids
            if a in notes and b in notes and (pair := compare(notes[a], notes[b]))
        ]
        with db.transaction():
            settle = "UPDATE notes SET due = NULL WHERE id = ? AND due = ?"
            settled = {id_ for id_, mark in due.items() if db.run(settle, (id_, mark))}
            insert = "INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?)"
            db.run_many(insert, (pair for pair in found if pair.newer in settled))

    def _catch_up(self) -> None:
        db = self._db
        if not db.path.exists():
            _make_room(self._notes, db.path.parent)
        if not db.value("SELECT 1 FROM sqlite_schema"):
            with db.transaction():
                db.run(_SCHEMA)
        while db.value("SELECT state FROM progress") != self._state():
            # Under the lock, so that an older view of the store never follows a newer one.
            with db.transaction(), self._notes.db.connection:
                sql = "SELECT id, revision, updated_at FROM notes"
                stamps = {*self._notes.db.rows(f"{sql} WHERE {self._notes.live}")}
                outdated = sorted({id_ for id_, _, _ in stamps.symmetric_difference(db.rows(sql))})
                self._update(outdated[:_BATCH])
                db.run("DELETE FROM progress")
                if len(outdated) <= _BATCH:
                    db.run("INSERT INTO progress VALUES (?)", (self._state(),))
                    return

    def _state(self) -> str:
        """A store that was replaced by hand may come to the same revision."""
        last = self._notes.db.row(
            "SELECT uuid, updated_at FROM notes ORDER BY revision DESC LIMIT 1"
        )
        return f"{self._notes.store.revision} {self._notes.project_id} {last}"

    def _update(self, ids: Sequence[int]) -> None:
        db, listed = self._db, (json_list(ids),)
        newest = db.value("SELECT max(id) FROM notes") or 0
        followed = [id_ for id_ in ids if id_ < newest]
        due = {*ids, *self._followers(followed)}
        db.run(f"DELETE FROM keys WHERE note IN {ANY_OF}", listed)
        db.run(f"DELETE FROM notes WHERE id IN {ANY_OF}", listed)
        live = self._notes.where(f"status != 'obsolete' AND id IN {ANY_OF}", listed)
        stamps = ((note.id, note.revision, note.updated_at) for note in live)
        db.run_many("INSERT INTO notes VALUES (?, ?, ?, NULL)", stamps)
        keys = ((note.id, *key) for note in live for key in sorted(keys_of(note)))
        db.run_many("INSERT INTO keys VALUES (?, ?, ?, ?)", keys)
        due.update(self._followers(followed))
        db.run(f"UPDATE notes SET due = ? WHERE id IN {ANY_OF}", (os.urandom(8), json_list(due)))
        db.run(f"DELETE FROM pairs WHERE newer IN {ANY_OF}", (json_list(due),))

    def _followers(self, ids: Iterable[int]) -> Iterator[int]:
        """The notes that have one of these among their older neighbours."""
        keys = self._db.rows(f"SELECT * FROM keys WHERE note IN {ANY_OF}", (json_list(ids),))
        return (id_ for id_, _, _ in self._db.connection.executemany(_NEWER, keys))


@cache
def _format() -> str:
    """Differs whenever the code that reads notes does."""
    code = (file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    return f"{zlib.crc32(b''.join(code)):08x}"


def _make_room(notes: Notes, folder: Path) -> None:
    """Drop the files of checkouts that are gone, and old ones of other versions of kodex."""
    folder.mkdir(mode=0o700, exist_ok=True)
    roots = notes.db.rows("SELECT id, root FROM checkouts")
    present = {"0", *(str(id_) for id_, root in roots if Path(root).exists())}
    for file in folder.glob("*.db"):
        written_by, _, checkout = file.stem.partition("-")
        with suppress(FileNotFoundError, PermissionError):  # another process has got there first
            is_old = time.time() - file.stat().st_mtime > _OTHER_FORMAT_KEPT_SECONDS
            if checkout not in present or (is_old and written_by != _format()):
                file.unlink()
