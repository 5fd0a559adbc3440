"""Keeps facts and edges in the index, and knows which files have to be resolved again."""

import os
import posixpath
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from kodex_analysis.extraction.facts import Packed, fingerprint
from kodex_analysis.resolution.changes import changed_fingerprints
from kodex_analysis.resolution.edges import Resolved
from kodex_analysis.resolution.project import FEW, Aspect, File, stored_file
from kodex_analysis.system.database import Database, json_list

# The files that language rules may read through `Project.config`.
CONFIG_NAMES = (
    "?sconfig*.json",
    "*base.json",  # what a tsconfig often extends
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "Cargo.toml",
    "composer.json",
    "Package.swift",
)
# Up to this many fingerprints, searching the bytes for each is quicker than unpacking them.
_FEW_STALE = 16


def store_facts(db: Database, changed: Mapping[int, bytes], removed: Collection[int]) -> None:
    """Call it after the files and their nodes are written. Both arguments are by file id."""
    has_dependents = bool(db.row("SELECT 1 FROM dependencies WHERE reads IS NOT NULL LIMIT 1"))
    stale = _store_configs(db)
    gained: Counter[str] = Counter()
    moved: set[str] = set()
    rows = _new_rows(db, changed)
    for file_id in (*removed, *changed):
        old = db.row("SELECT packed, node_ids, is_test FROM facts WHERE file_id = ?", (file_id,))
        new = rows.get(file_id)
        old_keys, new_keys = (set(Packed.read(row[0]).keys() if row else ()) for row in (old, new))
        _replace(db, file_id, new, old_keys - new_keys, new_keys - old_keys)
        if has_dependents:
            stale |= changed_fingerprints(_file(old), _file(new))
            moved |= old_keys ^ new_keys
            gained.update(new_keys)
            gained.subtract(old_keys)
    for key in moved:
        stale.update(fingerprint(aspect + key) for aspect in _changed_aspects(db, key, gained[key]))
    if stale and has_dependents:
        _invalidate_readers(db, stale)
    db.run("REPLACE INTO meta VALUES ('facts_version', ?)", (os.urandom(8),))


def _file(row: tuple[bytes, bytes, bool] | None) -> File | None:
    return stored_file(*row) if row else None


def _new_rows(db: Database, changed: Mapping[int, bytes]) -> dict[int, tuple[bytes, bytes, bool]]:
    among, ids = "IN (SELECT value FROM json_each(?))", (json_list(changed),)
    node_ids = {file_id: array("q") for file_id in changed}
    for file_id, node_id in db.rows(
        f"SELECT file_id, id FROM nodes WHERE file_id {among} ORDER BY position NULLS LAST", ids
    ):
        node_ids[file_id].append(node_id)
    return {
        file_id: (changed[file_id], node_ids[file_id].tobytes(), is_test)
        for file_id, is_test in db.rows(f"SELECT id, is_test FROM files WHERE id {among}", ids)
    }


def _replace(
    db: Database, file_id: int, row: tuple[object, ...] | None, lost: set[str], gained: set[str]
) -> None:
    if lost:
        db.run_many(
            "DELETE FROM announced WHERE key = ? AND file_id = ?", ((k, file_id) for k in lost)
        )
    db.run_many("INSERT INTO announced VALUES (?, ?)", ((key, file_id) for key in gained))
    if row:
        db.run("REPLACE INTO facts VALUES (?, ?, ?, ?)", (file_id, *row))
        db.run("REPLACE INTO dependencies (file_id) VALUES (?)", (file_id,))
    else:
        for table in ("facts", "dependencies", "edges", "unresolved"):
            db.run(f"DELETE FROM {table} WHERE file_id = ?", (file_id,))


def _changed_aspects(db: Database, key: str, gained: int) -> list[str]:
    limit = FEW + abs(gained) + 1
    after = db.value(
        "SELECT count(*) FROM (SELECT 1 FROM announced WHERE key = ? LIMIT +?)", (key, limit)
    )
    fewest = min(after, after - gained)
    return [Aspect.ALL] + [Aspect.FEW] * (fewest <= FEW) + [Aspect.EXISTS] * (fewest == 0)


def _store_configs(db: Database) -> set[int]:
    may_be_config = "substr(path, -4) IN (SELECT substr(value, -4) FROM json_each(?))"
    is_config = " OR ".join(["'/' || path GLOB ?"] * len(CONFIG_NAMES))
    now: dict[str, bytes] = dict(
        db.rows(
            "SELECT path, digest FROM files WHERE skip_reason IS NULL"
            f" AND {may_be_config} AND ({is_config})",
            (json_list(CONFIG_NAMES), *(f"*/{name}" for name in CONFIG_NAMES)),
        )
    )
    before: dict[str, bytes] = dict(db.rows("SELECT path, digest FROM configs"))
    if now == before:
        return set()
    db.run("DELETE FROM configs")
    db.run_many("INSERT INTO configs VALUES (?, ?)", now.items())
    edited = {Aspect.CONFIG + path for path, _ in now.items() ^ before.items()}
    listed = {
        Aspect.CONFIGS_NAMED + posixpath.basename(path) for path in now.keys() ^ before.keys()
    }
    return set(map(fingerprint, edited | listed))


def _invalidate_readers(db: Database, stale: set[int]) -> None:
    sql = "SELECT file_id, reads FROM dependencies WHERE reads IS NOT NULL"
    rows: Iterable[tuple[int, bytes]] = db.connection.execute(sql)
    if len(stale) <= _FEW_STALE:
        packed = [array("I", [each]).tobytes() for each in stale]
        rows = (row for row in rows if any(map(row[1].__contains__, packed)))
    readers = [file_id for file_id, reads in rows if not stale.isdisjoint(array("I", reads))]
    db.run(
        "UPDATE dependencies SET reads = NULL WHERE file_id IN (SELECT value FROM json_each(?))",
        (json_list(readers),),
    )


def pending_files(db: Database) -> list[int]:
    """The files whose edges are missing or out of date, in the order of their paths."""
    return db.column(
        "SELECT id FROM dependencies CROSS JOIN files ON id = file_id"
        " WHERE reads IS NULL ORDER BY path"
    )


def store_edges(db: Database, resolved: Iterable[Resolved]) -> None:
    for file_id, edges, unresolved, reads, failure in resolved:
        db.run("DELETE FROM edges WHERE file_id = ?", (file_id,))
        db.run("DELETE FROM unresolved WHERE file_id = ?", (file_id,))
        db.run_many("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?)", edges)
        db.run_many("INSERT INTO unresolved VALUES (?, ?, ?, ?, ?, ?, ?)", unresolved)
        db.run(
            "UPDATE dependencies SET reads = ?, failure = ?, "
            "linked_after = (SELECT value FROM meta WHERE key = 'generation') WHERE file_id = ?",
            (reads, failure, file_id),
        )
