"""The index's files. Each build gets a new name, so that no open database is ever replaced.

A checkout's folder holds `FORMAT-BUILD.db`, the path of the checkout in `root`, and locks.
"""

import math
import os
import sys
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

import apsw

from kodex_analysis.extraction.registry import LANGUAGE_PACK
from kodex_analysis.system import locks
from kodex_analysis.system.database import Bindings, Database, Row
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.home import kodex_home, private_folder

DAMAGE = (apsw.CorruptError, apsw.NotADBError)
# Another version of kodex may still be running; taking its index would make both rebuild in turn.
_OTHER_FORMAT_KEPT_SECONDS = 24 * 3600
_RETIRED = "-retired"


class DamagedIndexError(KodexError):
    """The index was found damaged and has been discarded. The next update builds it anew."""


class IndexDatabase(Database):
    """The latest build of a checkout's index; an empty one in memory while there is none."""

    def __init__(self, root: Path) -> None:
        self.folder = kodex_home() / "index" / blake2b(os.fsencode(root), digest_size=8).hexdigest()
        super().__init__(self.folder, durable=False)
        self._root = root
        self._writers = threading.local()
        self._damage_mark = self.folder / "damaged"
        self.moments_file = self.folder / "moments"

    @property
    def connection(self) -> apsw.Connection:
        connection: apsw.Connection | None = getattr(self._local, "connection", None)
        if connection and (connection.in_transaction or _is_live(connection.filename)):
            return connection
        latest = self._open_latest()
        if latest is None and (connection is None or connection.filename):
            latest = apsw.Connection(":memory:")
            latest.execute(_schema()).fetchall()
        self._local.connection = connection = latest or connection
        assert connection is not None
        return connection

    def _open_latest(self) -> apsw.Connection | None:
        builds = sorted(self.folder.glob(f"{_format()}-*.db"), reverse=True)
        for path in (build for build in builds if _is_live(str(build))):
            try:
                connection = self._open(path)
                connection.execute("SELECT 1 FROM meta").fetchall()
            except (*DAMAGE, apsw.SQLError):
                _remove_build(path)
            except apsw.CantOpenError:
                if path.exists():
                    raise
            else:
                self.path = path
                return connection
        return None

    @staticmethod
    def _open(path: Path) -> apsw.Connection:
        connection = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)
        connection.set_busy_timeout(30_000)
        connection.execute("PRAGMA synchronous = normal; PRAGMA foreign_keys = on").fetchall()
        connection.pragma("journal_size_limit", 4 * 2**20)
        return connection

    def run(self, sql: str, bindings: Bindings = ()) -> int:
        try:
            return super().run(sql, bindings)
        except DAMAGE as error:
            raise self.discard(error) from error

    def run_many(self, sql: str, rows: Iterable[Bindings]) -> None:
        try:
            super().run_many(sql, rows)
        except DAMAGE as error:
            raise self.discard(error) from error

    def rows(self, sql: str, bindings: Bindings = ()) -> list[Row]:
        try:
            return super().rows(sql, bindings)
        except DAMAGE as error:
            raise self.discard(error) from error

    def discard(self, cause: object) -> DamagedIndexError:
        """Remove the build that this thread reads, and give the error to raise."""
        if filename := self._local.connection.filename:
            _remove_build(Path(filename))
            with suppress(FileNotFoundError):  # all of the folder is gone
                self._damage_mark.touch()
        return DamagedIndexError(f"The index was damaged ({cause}). Try again to rebuild it.")

    def lock(self, name: str, timeout: float = math.inf) -> AbstractContextManager[bool]:
        """Orders the threads and processes that work on this checkout. False if time ran out."""
        private_folder("index", self.folder.name)
        return locks.holding(self.folder / f"{name}.lock", timeout)

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """Nestable. Only its holder changes the index, or lets another build take over."""
        if getattr(self._writers, "is_holder", False):
            yield
            return
        with ExitStack() as turn:
            # A builder asks again as soon as it lets go, and must then queue like anyone else.
            with self.lock("queue"):
                turn.enter_context(self.lock("writer"))
            self._writers.is_holder = True
            turn.callback(setattr, self._writers, "is_holder", False)
            if not self.has_builder():
                self._remove_drafts()
            yield

    @contextmanager
    def sole_builder(self, timeout: float = math.inf) -> Iterator[bool]:
        with self.lock("builder", timeout) as is_held:
            if is_held:
                with self.sole_writer():
                    self._remove_drafts()
            yield is_held

    def _remove_drafts(self) -> None:
        for left_by_a_killed_build in self.folder.glob("*.draft*"):
            left_by_a_killed_build.unlink(missing_ok=True)

    def has_builder(self) -> bool:
        return locks.is_held(self.folder / "builder.lock")

    def builds_of_others(self) -> list[Path]:
        """None after damage, which may have been copied from one of them."""
        builds = (
            [] if self._damage_mark.exists() else self.folder.parent.glob(f"*/{_format()}-*.db")
        )
        return sorted(build for build in builds if build.parent != self.folder)

    @contextmanager
    def new_build(self) -> Iterator[Database]:
        """An empty index that takes over if the block succeeds. For the sole builder or writer."""
        (self.folder / "root").write_bytes(os.fsencode(self._root))
        draft = Database(self.folder / f"{os.urandom(8).hex()}.draft", durable=False)
        try:
            # Nobody reads a draft and a broken one is thrown away, so it needs no journal on disk.
            draft.run("PRAGMA page_size = 8192; PRAGMA journal_mode = memory")
            draft.run("PRAGMA cache_size = -32000")
            with draft.transaction():
                draft.run(_schema())
            yield draft
            draft.run("PRAGMA journal_mode = wal; PRAGMA wal_checkpoint(truncate)")
            draft.close()
            with self.sole_writer():
                self._publish(draft.path)
        finally:
            draft.close()
            _remove_build(draft.path)

    def _publish(self, draft: Path) -> None:
        published = draft.replace(self.folder / f"{_format()}-{time.time_ns():x}.db")
        self._damage_mark.unlink(missing_ok=True)
        for other in set(self.folder.glob("*.db")) - {published}:
            if other.name.startswith(_format()) or _age(other) > _OTHER_FORMAT_KEPT_SECONDS:
                _remove_build(other)

    def delete(self) -> None:
        if self.folder.exists():
            with self.sole_builder(), self.sole_writer():
                _remove_folder(self.folder)
        self._local = threading.local()


def remove_orphaned_indexes() -> None:
    """Drop the index of every checkout that is gone."""
    for marker in (kodex_home() / "index").glob("*/root"):
        with suppress(FileNotFoundError):  # another process is sweeping too
            if not Path(os.fsdecode(marker.read_bytes()) or ".").exists():
                _remove_folder(marker.parent)


@cache
def _schema() -> str:
    scripts = sorted((Path(__file__).parent / "schema").glob("*.sql"))
    return "\n".join(script.read_text(encoding="utf-8") for script in scripts)


@cache
def _format() -> str:
    """Differs after an upgrade, and once more grammars are installed."""
    installed_at = (Path(__file__).parent.parent / "__init__.py").stat().st_mtime_ns
    has_more_grammars = find_spec(LANGUAGE_PACK) is not None
    return f"{zlib.crc32(repr((_schema(), installed_at, has_more_grammars)).encode()):08x}"


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _remove_build(path: Path) -> None:
    try:
        for suffix in ("", "-wal", "-shm", _RETIRED):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
    except PermissionError:  # Windows cannot remove a file that is open; a later build will
        Path(f"{path}{_RETIRED}").touch()


def _is_live(build: str) -> bool:
    is_retired = sys.platform == "win32" and os.access(build + _RETIRED, os.F_OK)
    return os.access(build, os.F_OK) and not is_retired


def _remove_folder(folder: Path) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
