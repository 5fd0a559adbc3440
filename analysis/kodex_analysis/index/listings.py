"""Plain listings of what an index holds, for those who keep their own account of a checkout."""

import json
from collections.abc import Iterable, Iterator

from kodex_analysis.files.paths import ROOT
from kodex_analysis.index.index import Index
from kodex_analysis.system.database import ANY_OF, Row, json_list
from kodex_analysis.system.symbols import Node

_FILES_AT_ONCE = 200  # all the rows of a large project would take hundreds of megabytes


def digests(index: Index, paths: Iterable[str] | None = None) -> dict[str, bytes]:
    """By path, of all files or of those. That of a skipped file is empty."""
    sql = "SELECT path, ifnull(digest, x'') FROM files"
    if paths is None:
        return dict(index.db.rows(sql))
    return dict(index.db.rows(f"{sql} WHERE path IN {ANY_OF}", (json_list(paths),)))


def written_since(index: Index, generation: str) -> list[str] | None:
    """The files that have changed, come or gone. Known only if that took one small update."""
    step = index.db.value("SELECT value FROM meta WHERE key = 'last_step'")
    before, after, paths = json.loads(step) if step else (None, None, None)
    return paths if (before, after) == (generation, index.generation) else None


def digests_under(index: Index, path: str) -> dict[str, bytes]:
    """Of a file, or of all in a folder."""
    inside = "path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'"
    sql = f"SELECT path, ifnull(digest, x'') FROM files WHERE {inside}"
    return digests(index) if path == ROOT else dict(index.db.rows(sql, (path,)))


def paths_under(index: Index, folder: str) -> list[str]:
    sql = "SELECT path FROM files WHERE path > ?1 || '/' AND path < ?1 || '0'"
    return index.db.column(sql, (folder,))


def outlines(index: Index, paths: Iterable[str]) -> Iterator[Row]:
    """Each node's path, whether that file has errors, its qualified name, signature and uuid."""
    sql = (
        "SELECT files.path, has_errors, nodes.qualified_name, signature, uuid "
        f"FROM files CROSS JOIN nodes ON file_id = files.id WHERE files.path IN {ANY_OF} "
        "ORDER BY file_id, position"
    )
    wanted = list(paths)
    for start in range(0, len(wanted), _FILES_AT_ONCE):
        yield from index.db.rows(sql, (json_list(wanted[start : start + _FILES_AT_ONCE]),))


def vanished_from(index: Index, paths: Iterable[str]) -> list[Row]:
    """The path, qualified name and uuid of each symbol that those files once held."""
    sql = f"SELECT path, qualified_name, uuid FROM former WHERE path IN {ANY_OF}"
    return index.db.rows(sql, (json_list(paths),))


def nodes_by_uuid(index: Index, uuids: Iterable[str]) -> list[Node]:
    return index.select(f"nodes.uuid IN {ANY_OF}", (json_list(uuids),))


def nodes_labelled(index: Index, labels: Iterable[str]) -> list[Node]:
    return index.select(f"label IN {ANY_OF}", (json_list(labels),))


def kinds_labelled(index: Index, label: str) -> tuple[str, ...]:
    return tuple(index.db.column("SELECT DISTINCT kind FROM nodes WHERE label = ?", (label,)))


def relinked_since(index: Index, generation: str) -> list[str]:
    """The files whose names may mean something else than they did, though their text does not."""
    sql = "SELECT path FROM dependencies CROSS JOIN files ON id = file_id WHERE linked_after >= ?"
    return index.db.column(sql, (generation,))
