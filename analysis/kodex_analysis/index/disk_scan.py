"""Comparing the disk with the index, by metadata alone."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kodex_analysis.files.content import MAX_FILE_BYTES
from kodex_analysis.files.discovery import RULE_FILES, walk
from kodex_analysis.files.paths import ROOT, folder_of, name_of, storable
from kodex_analysis.files.stamps import stamp_of
from kodex_analysis.index.lookup import relative_path
from kodex_analysis.system.database import Database, Row
from kodex_analysis.system.errors import KodexError

EXCLUDED_STAMP = 0

_BYTES_OF_OPENING_A_FILE = 1000


class ChangedFile(NamedTuple):
    """A file that is new or whose metadata has changed."""

    path: str
    size: int
    known_digest: bytes | None = None
    skip_reason: str | None = None  # known without reading it

    @property
    def weight(self) -> int:
        """The work of reading it, in bytes."""
        return _BYTES_OF_OPENING_A_FILE + (self.size if self.size <= MAX_FILE_BYTES else 0)


class Scan(NamedTuple):
    changed: list[ChangedFile]
    removed: list[str]


def scope_of(root: Path, paths: Iterable[str] | None) -> set[str] | None:
    """The places to look at for a change to `paths`. None is the whole project."""
    if paths is None:
        return None
    scope = {relative_path(root, path) for path in paths}
    scope = {folder_of(path) if name_of(path) in RULE_FILES else path for path in scope}
    scope = {path for path in scope if path.partition("/")[0] not in ("", "..")}
    return None if ROOT in scope else {storable(path) for path in scope}


def scan(db: Database | None, root: Path, scope: set[str] | None) -> Scan:
    """What differs from `db`; everything, without one."""
    known = {path: (stamp, digest) for path, stamp, digest in _known(db, scope)} if db else {}
    return compare(known, root, scope)


def compare(
    known: dict[str, tuple[int | None, bytes | None]], root: Path, scope: set[str] | None
) -> Scan:
    """`known` holds a stamp and a digest for each path, and is used up."""
    if not root.is_dir():
        raise KodexError(f"{root} is gone. Run `kodex unregister` if that is meant.")
    files = []
    prefix = f"{root}{os.sep}"
    for path, reason in walk(root, scope):
        try:
            status = os.lstat(prefix + path)
        except OSError:
            continue  # deleted a moment ago
        if not path.isascii() and storable(path) != path:
            path, reason = storable(path), "its name is not valid Unicode"
        stamp, digest = known.pop(path, (None, None))
        if stamp != (EXCLUDED_STAMP if reason else stamp_of(status)):
            files.append(ChangedFile(path, status.st_size, digest, reason))
    return Scan(sorted(files), sorted(known))


def _known(db: Database, scope: set[str] | None) -> list[Row]:
    sql = "SELECT path, stamp, digest FROM files"
    if scope is None:
        return db.rows(sql)
    below = f"{sql} WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')"
    return [row for place in scope for row in db.rows(below, (place,))]
