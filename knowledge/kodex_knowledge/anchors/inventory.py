"""When each file and symbol of a checkout first appeared, counted in scans of its files."""

import json
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kodex_analysis.files.paths import folders_above
from kodex_analysis.index import Index
from kodex_analysis.index.listings import digests, outlines, vanished_from, written_since
from kodex_analysis.parts.formats import format_of
from kodex_analysis.system.database import ANY_OF, Database, Row, json_list
from kodex_knowledge.anchors.verdict import Verdict

# Tools often delete a file and write it again. What it held before is then not new.
_REMOVED_KEPT_SECONDS = 60


class Birth(NamedTuple):
    qualified_name: str
    signature: int  # a checksum, to tell overloads apart
    scan: int
    first_scan: int  # earlier than `scan` if its file was gone for a moment


class Entry(NamedTuple):
    born: int
    symbols: list[Birth]  # by position; those hidden by a syntax error follow at the end
    removed: bool = False


class Inventory:
    """The stored inventory, and what `take_stock` has found but not yet saved."""

    def __init__(self, db: Database, checkout_id: int, scan: int) -> None:
        self._db, self._id = db, checkout_id
        self.scan = self._previous_scan = scan
        self.changed: dict[str, bytes] = {}  # digests by path
        self.removed: set[str] = set()
        self._names_differ = False
        self._entries: dict[str, Entry | None] = {}
        self._unsaved: list[Row] = []

    def take_stock(self, index: Index, since: str, *, anew: bool = False) -> None:
        """Compare with the index, and move on to the next scan if anything differs.

        `since` is the generation that was last compared. All files are read `anew` after an
        upgrade, which may find other symbols in the same text.
        """
        sql = "SELECT path, digest FROM anchor_inventory WHERE checkout_id = ? AND digest NOTNULL"
        if (paths := None if anew else written_since(index, since)) is None:
            rows = self._db.rows(sql, (self._id,))
        else:
            rows = self._db.rows(f"{sql} AND path IN {ANY_OF}", (self._id, json_list(paths)))
        known: dict[str, bytes] = dict(rows)
        present = digests(index, paths)
        self.changed = present if anew else dict(present.items() - known.items())
        self.removed = known.keys() - present.keys()
        if self.changed or self.removed or self.scan < 0:
            self.scan += 1
            new = self._new_entries(index, self.scan)
            self._entries |= new | dict.fromkeys(self.removed)
            # Encoded here, as `save` runs under the store's lock.
            self._unsaved = [
                (self._id, path, self.changed[path], entry.born, _encode(entry.symbols))
                for path, entry in new.items()
            ]

    @property
    def touched(self) -> set[str]:
        """The changed and removed files, and the folders whose contents came or went."""
        came = (path for path in self.changed if self.file_born(path) == self.scan)
        folders = {folder for path in (*came, *self.removed) for folder in folders_above(path)}
        return {*self.changed, *self.removed, *folders}

    @property
    def has_news(self) -> bool:
        """Whether any file came, has parts, or holds a symbol that was ever new. Those inherit."""
        return self._names_differ or any(
            self.file_born(path) == self.scan or self.born_after(path, 0) or format_of(path)
            for path in self.changed
        )

    def last_scan_with(self, last: Verdict | None) -> int:
        """The last in which the code was there. Only what is newer can succeed it."""
        return self._previous_scan if not last or last.last_scan is None else last.last_scan

    def first_scan_with(self, last: Verdict | None) -> int:
        return self.last_scan_with(last) if not last or last.first_scan is None else last.first_scan

    def file_born(self, path: str) -> int:
        entry = self._entry(path)
        return entry.born if entry and not entry.removed else 0

    def born_after(self, path: str, scan: int, *, or_back: bool = False) -> list[int]:
        """The positions of the symbols that are new since `scan`, `or_back` after a moment away."""
        entry = self._entry(path)
        births = enumerate(entry.symbols if entry and not entry.removed else ())
        return [n for n, birth in births if (birth.scan if or_back else birth.first_scan) > scan]

    def save(self) -> None:
        self._db.run(
            "DELETE FROM anchor_inventory "
            "WHERE checkout_id = ? AND digest IS NULL AND removed_at < ?",
            (self._id, time.time() - _REMOVED_KEPT_SECONDS),
        )
        self._db.run_many(
            "UPDATE anchor_inventory SET digest = NULL, removed_at = ? "
            "WHERE checkout_id = ? AND path = ?",
            ((time.time(), self._id, path) for path in self.removed),
        )
        insert = "INSERT OR REPLACE INTO anchor_inventory VALUES (?, ?, ?, NULL, ?, ?)"
        self._db.run_many(insert, self._unsaved)

    def _entry(self, path: str) -> Entry | None:
        if path not in self._entries:
            rows = self._db.rows(
                "SELECT born, symbols, digest IS NULL FROM anchor_inventory "
                "WHERE checkout_id = ? AND path = ? AND ifnull(removed_at >= ?, 1)",
                (self._id, path, time.time() - _REMOVED_KEPT_SECONDS),
            )
            entries = (Entry(born, _decode(symbols), gone) for born, symbols, gone in rows)
            self._entries[path] = next(entries, None)
        return self._entries[path]

    def _new_entries(self, index: Index, now: int) -> dict[str, Entry]:
        symbols: dict[str, list[Birth]] = {path: [] for path in self.changed}
        uuids: dict[str, list[str]] = defaultdict(list)
        broken = set()
        for path, has_errors, name, signature, uuid in outlines(index, symbols):
            if has_errors:
                broken.add(path)
            if name != path:
                symbols[path].append(Birth(name, zlib.crc32(signature.encode()), now, now))
                uuids[path].append(uuid)
        if not now:  # the first stocktaking sees everything at once, and none of it is news
            return {path: Entry(0, births) for path, births in symbols.items()}
        inherited = self._births_of_followed(index)
        entries = {}
        for path, births in symbols.items():
            before = self._entry(path) or Entry(now, [])
            births = [
                _as_old_as(birth, inherited[uuid]) if uuid in inherited else birth
                for birth, uuid in zip(births, uuids[path], strict=True)
            ]
            hidden = _carry_over(before.symbols, births)
            self._names_differ |= births != before.symbols
            births += hidden if path in broken else []
            if before.removed:
                entries[path] = Entry(now, [birth._replace(scan=now) for birth in births])
            else:
                entries[path] = Entry(before.born, births)
        return entries

    def _births_of_followed(self, index: Index) -> dict[str, Birth]:
        """By uuid. A symbol that the index saw being renamed or moved is as old as it was."""
        rows = vanished_from(index, [*self.changed, *self.removed])
        births = {
            (path, birth.qualified_name): birth
            for path in {row[0] for row in rows}
            for birth in (self._entry(path) or Entry(0, [])).symbols
        }
        return {uuid: births[path, name] for path, name, uuid in rows if (path, name) in births}


def _encode(births: list[Birth]) -> str:
    """By column, as a large project has a million of them."""
    columns = {name: [birth[n] for birth in births] for n, name in enumerate(Birth._fields)}
    return json.dumps({"format": 2} | columns, separators=(",", ":"))


def _decode(text: str) -> list[Birth]:
    data = json.loads(text)
    rows = data if isinstance(data, list) else zip(*map(data.get, Birth._fields), strict=True)
    return list(map(Birth._make, rows))


def _as_old_as(birth: Birth, earlier: Birth) -> Birth:
    return birth._replace(scan=earlier.scan, first_scan=earlier.first_scan)


def _carry_over(before: Iterable[Birth], after: list[Birth]) -> list[Birth]:
    """Give the symbols in `after` the age that they had. Returns those that are left over."""
    waiting: dict[str, list[Birth]] = defaultdict(list)
    for birth in before:
        waiting[birth.qualified_name].append(birth)
    unsettled = list(range(len(after)))
    for by_signature in (True, False):
        left = []
        for position in unsettled:
            birth = after[position]
            namesakes = waiting[birth.qualified_name]
            fitting = (b for b in namesakes if not by_signature or b.signature == birth.signature)
            if earlier := next(fitting, None):
                namesakes.remove(earlier)
                after[position] = _as_old_as(birth, earlier)
            else:
                left.append(position)
        unsettled = left
    return [birth for births in waiting.values() for birth in births]
