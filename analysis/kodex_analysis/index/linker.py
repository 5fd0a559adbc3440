"""Drawing the edges of the files that wait for it. A file that resolution fails on goes without."""

import logging
from collections.abc import Iterable, Iterator

import apsw

from kodex_analysis.resolution import (
    Resolved,
    pending_files,
    resolve_files,
    store_edges,
    update_edges,
)
from kodex_analysis.system.database import Database
from kodex_analysis.system.errors import KodexError


def link_the_rest(db: Database) -> None:
    try:
        update_edges(db, {}, ())
    except (apsw.Error, KodexError):
        raise
    except Exception:  # noqa: BLE001 - met again, and reported, at the file that causes it
        store_edges(db, resolve_each(db, pending_files(db)))


def resolve_each(db: Database, file_ids: Iterable[int]) -> Iterator[Resolved]:
    return (_resolve(db, file_id) for file_id in file_ids)


def _resolve(db: Database, file_id: int) -> Resolved:
    try:
        return resolve_files(db, [file_id])[0]
    except (apsw.Error, KodexError):
        raise
    except Exception as error:
        path = db.value("SELECT path FROM files WHERE id = ?", (file_id,))
        logging.getLogger(__name__).exception("kodex could not link the calls of %r.", path)
        return Resolved(file_id, [], [], b"", f"kodex failed to link its calls: {error!r}")
