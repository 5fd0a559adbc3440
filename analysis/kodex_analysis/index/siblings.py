"""Starting a build from a copy of another checkout's index."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import apsw

from kodex_analysis.files.paths import ROOT
from kodex_analysis.index.disk_scan import ChangedFile
from kodex_analysis.index.identity import first_uuids, uuid_of
from kodex_analysis.index.nodes import NodeReader
from kodex_analysis.index.stages import Stage
from kodex_analysis.index.storage import DAMAGE
from kodex_analysis.system.database import ANY_OF, Bindings, Database, Row, json_list
from kodex_analysis.system.symbols import Node

_SAMPLE = 200
_SIZES = "SELECT path, size FROM files"
# It is another checkout's to mend or to remove, at any moment.
_UNUSABLE = (*DAMAGE, apsw.SQLError, apsw.CantOpenError, apsw.BusyError)


def best_sibling(
    builds: Iterable[Path], files: Sequence[ChangedFile]
) -> tuple[Path | None, dict[str, int]]:
    """The index that has most of the files, if it has over half, and the sizes of its own.

    Paths and sizes only choose it. Each file is then compared by its content.
    """
    sample = {file.path: file.size for file in files[:: len(files) // _SAMPLE + 1]}
    most = 2 * len(files)  # taking more files out again would cost more than the copy saves
    shares = {build: len(sample.items() & _sizes(build, most, sample).items()) for build in builds}
    best = max(shares, key=shares.__getitem__, default=None)
    return (best, _sizes(best, most)) if best and 2 * shares[best] > len(sample) else (None, {})


def copy_sibling(build: Path, draft: Database) -> bool:
    """False if it cannot be read any more, and the draft is as it was."""
    try:
        with closing(_open(build)) as source, draft.connection.backup("main", source, "main") as it:
            it.step()
    except _UNUSABLE:
        return False
    return True


def forget_history(db: Database, root: Path) -> None:
    """Leave what a fresh index would hold: no former names, and no uuid that followed its code."""
    nodes, uuids = NodeReader(db), list[tuple[str, Node]]()
    for path in db.column("SELECT path FROM files WHERE id IN rewritten"):
        if place := nodes.place(path):
            symbols = nodes.nodes_in(path)
            uuids += zip(
                [uuid_of(path), *first_uuids(path, symbols)], [place, *symbols], strict=True
            )
    wrong = [(uuid, node.id) for uuid, node in uuids if uuid != node.uuid]
    # In two steps, as one may hold the uuid that another is due.
    db.run_many("UPDATE nodes SET uuid = id WHERE id = ?", ((id_,) for _, id_ in wrong))
    db.run_many("UPDATE nodes SET uuid = ? WHERE id = ?", wrong)
    db.run("DELETE FROM rewritten; DELETE FROM former")
    sql = "UPDATE nodes SET label = ? WHERE file_id IS NULL AND qualified_name = ?"
    db.run(sql, (root.name, ROOT))


def _sizes(build: Path, most: int, paths: Iterable[str] | None = None) -> dict[str, int]:
    """Empty for an index that is unfinished, too large or unusable."""
    try:
        with closing(_open(build)) as db:
            meta = _pairs(db, "SELECT key, value FROM meta")
            if meta.get("stage") != Stage.EDGES or meta["files"] > most:
                return {}
            among = "" if paths is None else f" WHERE path IN {ANY_OF}"
            bindings = () if paths is None else (json_list(paths),)
            return _pairs(db, _SIZES + among, bindings)
    except _UNUSABLE:
        return {}


def _pairs(db: apsw.Connection, sql: str, bindings: Bindings = ()) -> dict[str, int]:
    rows: list[Row] = db.execute(sql, bindings).fetchall()
    return dict(rows)


def _open(build: Path) -> apsw.Connection:
    return apsw.Connection(str(build), flags=apsw.SQLITE_OPEN_READWRITE)
