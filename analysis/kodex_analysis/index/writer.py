"""Writing file records into the index, inside the caller's transaction."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kodex_analysis.files.content import BINARY, LINK, SECRET
from kodex_analysis.files.paths import ROOT, folder_of, name_of
from kodex_analysis.index.disk_scan import EXCLUDED_STAMP
from kodex_analysis.index.file_record import FileRecord
from kodex_analysis.index.identity import random_uuid, same_symbols, uuid_of
from kodex_analysis.index.nodes import NodeReader
from kodex_analysis.index.succession import Succession
from kodex_analysis.system.database import Database
from kodex_analysis.system.symbols import Node

if TYPE_CHECKING:
    from kodex_analysis.index.search_tables import Prepared

_INSERT_NODE = "INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_COUNTERS = ("last_file_id", "last_node_id")
_BYTES_HELD = 4 * 2**20  # of source
_TAKES_NO_NOTES = frozenset({BINARY, SECRET, LINK})


class Writer:
    """One update. Without a `succession` it is the first build, and looks nothing up."""

    def __init__(self, db: Database, root: Path, succession: Succession | None) -> None:
        self._db = db
        self._root = root
        self._nodes = NodeReader(db)
        self._succession = succession
        meta: dict[str, int] = dict(db.rows("SELECT key, value FROM meta"))
        self._last_file_id, self._last_node_id = (meta.get(key, 0) for key in _COUNTERS)
        self._folder_ids: dict[str, int] = {}
        self._facts: dict[int, bytes] = {}
        self._search_rows: dict[int, Prepared | None] = {}
        self._gone: list[int] = []
        self._bytes_held = 0
        self.changed: list[str] = []
        self.removed: list[str] = []
        self.has_other_files = False

    def write_all(
        self, batches: Iterable[Sequence[FileRecord]], removed: Sequence[str] = ()
    ) -> None:
        self._remove(removed)
        for batch in batches:
            self._write(batch)
        self._finish()

    def _remove(self, paths: Sequence[str]) -> None:
        file_ids = []
        for path in paths:
            sql = "SELECT id, digest FROM files WHERE path = ?"
            file_id, digest = self._db.rows(sql, (path,))[0]
            if self._succession and (place := self._file_node(file_id)):
                symbols = dict(enumerate(self._nodes.nodes_in(path)))
                self._succession.vanished(path, file_id, digest, place, symbols)
            self._db.run("DELETE FROM nodes WHERE file_id = ?", (file_id,))
            self._db.run("DELETE FROM sources WHERE file_id = ?", (file_id,))
            self._db.run("DELETE FROM files WHERE id = ?", (file_id,))
            self._db.run("DELETE FROM unsearched WHERE file_id = ?", (file_id,))
            file_ids.append(file_id)
        if paths:
            self.removed += paths
            self.has_other_files = True
            self._gone += file_ids

    def _write(self, batch: Sequence[FileRecord]) -> None:
        for file in batch:
            if file_id := self._write_file(file):
                self.changed.append(file.path)
                self._hold_derived(file_id, file)
        if self._bytes_held > _BYTES_HELD:
            self._store_derived()

    def _finish(self) -> None:
        self._folder_id(ROOT)
        self._store_derived()
        counters = zip(_COUNTERS, (self._last_file_id, self._last_node_id), strict=True)
        self._db.run_many("INSERT OR REPLACE INTO meta VALUES (?, ?)", counters)

    def _hold_derived(self, file_id: int, file: FileRecord) -> None:
        if file.facts is not None:
            self._facts[file_id] = file.facts
        if file.search_rows or file.facts:
            self._bytes_held += file.size
        if self._succession and file.skip_reason:
            self._gone.append(file_id)
        elif self._succession or file.search_rows:
            self._search_rows[file_id] = file.search_rows

    def _store_derived(self) -> None:
        """Seldom: each call looks over the whole index, and adds a segment to the search tables."""
        if self._facts or self._gone:
            from kodex_analysis.resolution import store_facts

            store_facts(self._db, self._facts, self._gone)
        if self._search_rows or self._gone:
            from kodex_analysis.index import search_tables as search

            search.remove(self._db, self._gone)
            search.store(self._db, self._search_rows.items())
        self._facts, self._search_rows, self._gone, self._bytes_held = {}, {}, [], 0

    def _write_file(self, file: FileRecord) -> int | None:
        """The file's id, unless only its stamp is new."""
        sql = "SELECT id, digest, skip_reason FROM files WHERE path = ?"
        known = self._db.row(sql, (file.path,)) if self._succession else None
        if known and known[1:] == (file.digest, file.skip_reason):
            sql = "UPDATE files SET stamp = ?, size = ? WHERE id = ?"
            self._db.run(sql, (file.stamp, file.size, known[0]))
            return None
        if known:
            file_id: int = known[0]
        else:
            file_id = self._last_file_id = self._last_file_id + 1
        self._write_nodes(file_id, file, known[1] if known else None)
        self._db.run(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (file_id, *file[:6], file.has_errors, file.skip_reason),
        )
        if self._succession:
            self._db.run("INSERT OR IGNORE INTO rewritten VALUES (?)", (file_id,))
            self._db.run("DELETE FROM unsearched WHERE file_id = ?", (file_id,))
        if file.compressed is not None:
            self._db.run("INSERT OR REPLACE INTO sources VALUES (?, ?)", (file_id, file.compressed))
        elif known:
            self._db.run("DELETE FROM sources WHERE file_id = ?", (file_id,))
        return file_id

    def _write_nodes(self, file_id: int, file: FileRecord, old_digest: bytes | None) -> None:
        place, kept = self._clear(file_id, file, old_digest) if self._succession else (None, {})
        if (place is None) == _takes_notes(file):
            self.has_other_files = True
        if not _takes_notes(file):
            return
        path, name = file.path, name_of(file.path)
        folder_id = self._folder_id(folder_of(path))
        place_id, uuid = place[:2] if place else self._new_identity(uuid_of(path))
        span = (1, 1, file.line_count)
        rows: list[tuple[Any, ...]] = [
            (place_id, uuid, name, path, "file", file_id, None, *span, folder_id, "", "")
        ]
        taken = {node.uuid for node in kept.values()}
        for position, symbol in enumerate(file.symbols):
            first = file.uuids[position]
            old = kept.get(position)
            identity = old[:2] if old else self._new_identity(first, is_free=first not in taken)
            parent_id = place_id if symbol.parent is None else rows[symbol.parent + 1][0]
            rows.append(
                (*identity, *symbol[:3], file_id, position, *symbol[3:6], parent_id, *symbol[10:])
            )
        self._db.run_many(_INSERT_NODE, rows)
        if self._succession:
            appeared = [position for position in range(len(file.symbols)) if position not in kept]
            self._succession.appeared(file, appeared, is_new=place is None)

    def _clear(
        self, file_id: int, file: FileRecord, old_digest: bytes | None
    ) -> tuple[Node | None, dict[int, Node]]:
        """Delete a file's nodes, and give those that are to be written again as they were."""
        place = self._file_node(file_id)
        before = self._nodes.nodes_in(file.path)
        kept = same_symbols(before, file.symbols)
        surviving = set(kept.values())
        lost = {position: node for position, node in enumerate(before) if node not in surviving}
        if self._succession and (lost or len(kept) < len(file.symbols)):
            self._succession.vanished(file.path, file_id, old_digest, None, lost)
        self._db.run("DELETE FROM nodes WHERE file_id = ?", (file_id,))
        return place, kept

    def _file_node(self, file_id: int) -> Node | None:
        return next(iter(self._nodes.select("file_id = ? AND position IS NULL", (file_id,))), None)

    def _new_identity(self, uuid: str, *, is_free: bool = True) -> tuple[int, str]:
        """A node that was followed away from this address has taken its uuid along."""
        self._last_node_id += 1
        if self._succession and (not is_free or self._nodes.node(uuid)):
            uuid = random_uuid()
        return self._last_node_id, uuid

    def _folder_id(self, path: str) -> int:
        if path not in self._folder_ids:
            sql = "SELECT id FROM nodes WHERE file_id IS NULL AND qualified_name = ?"
            known = self._db.value(sql, (path,)) if self._succession else None
            self._folder_ids[path] = known or self._add_folder(path)
        return self._folder_ids[path]

    def _add_folder(self, path: str) -> int:
        parent_id = None if path == ROOT else self._folder_id(folder_of(path))
        label = self._root.name if path == ROOT else name_of(path)
        id_, uuid = self._new_identity(uuid_of(f"{path}/"))
        row = (id_, uuid, label, path, "module", None, None, 1, 1, 1, parent_id, "", "")
        self._db.run(_INSERT_NODE, row)
        return id_


def _takes_notes(file: FileRecord) -> bool:
    """A generated or oversized file has no symbols, but there is much to say about it."""
    return file.stamp != EXCLUDED_STAMP and file.skip_reason not in _TAKES_NO_NOTES
