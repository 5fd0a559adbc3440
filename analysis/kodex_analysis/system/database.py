"""A SQLite file that threads and processes share."""

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import apsw

from kodex_analysis.system.errors import KodexError

Bindings = Sequence[Any] | Mapping[str, Any]
Row = tuple[Any, ...]

BUSY_TIMEOUT_MS = 30_000
#: As in `x IN {ANY_OF}`, bound to a `json_list`.
ANY_OF = "(SELECT value FROM json_each(?))"


class Database:
    """One connection for each thread, so that their transactions never interleave."""

    def __init__(self, path: Path, *, durable: bool) -> None:
        """`durable` makes each commit reach the disk before it returns."""
        self.path = path
        self._durable = durable
        self._local = threading.local()

    @property
    def connection(self) -> apsw.Connection:
        connection: apsw.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = self._connect()
        return connection

    def _connect(self) -> apsw.Connection:
        if not self.path.exists():
            # SQLite gives its side files the permissions of the main one.
            os.close(os.open(self.path, os.O_CREAT | os.O_RDONLY, 0o600))
        connection = apsw.Connection(str(self.path))
        connection.set_busy_timeout(BUSY_TIMEOUT_MS)
        connection.pragma("foreign_keys", "on")
        connection.pragma("synchronous", "full" if self._durable else "normal")
        return connection

    def close(self) -> None:
        """Close this thread's connection and drop the others. The next use opens new ones."""
        connection = getattr(self._local, "connection", None)
        self._local = threading.local()
        if connection is not None:
            connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and nestable. Takes the write lock first, so reads inside hold."""
        connection = self.connection
        if connection.in_transaction:
            with connection:
                yield
            return
        connection.execute("BEGIN IMMEDIATE")
        last_steps: dict[object, Callable[[], None]] = {}
        self._local.last_steps = last_steps
        try:
            yield
            for step in list(last_steps.values()):
                step()
            connection.execute("COMMIT")
        finally:
            if connection.in_transaction:
                connection.execute("ROLLBACK")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All reads inside see one state of the database. In WAL mode it blocks no writer."""
        with self.connection:
            yield

    def before_commit(self, key: object, step: Callable[[], None]) -> None:
        """The first step given for each key ends the transaction, and undoes it by raising."""
        self._local.last_steps.setdefault(key, step)

    def run(self, sql: str, bindings: Bindings = ()) -> int:
        """Execute statements, and count the rows that the last one changed."""
        self.connection.execute(sql, bindings).fetchall()
        return self.connection.changes()

    def run_many(self, sql: str, rows: Iterable[Bindings]) -> None:
        self.connection.executemany(sql, rows).fetchall()

    def rows(self, sql: str, bindings: Bindings = ()) -> list[Row]:
        return self.connection.execute(sql, bindings).fetchall()

    def row(self, sql: str, bindings: Bindings = ()) -> Row | None:
        """The first row, if any."""
        return next(iter(self.rows(sql, bindings)), None)

    def column(self, sql: str, bindings: Bindings = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, bindings)]

    def value(self, sql: str, bindings: Bindings = ()) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, bindings)), None)


def json_list(values: Iterable[object]) -> str:
    """One binding for any number of values."""
    return json.dumps(list(values))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turn what a disk can do to any read or write into an error that says what to do."""
    try:
        yield
    except apsw.FullError as error:
        raise KodexError("The disk is full; nothing was changed. Free some space.") from error
    except (apsw.ReadOnlyError, apsw.CantOpenError) as error:
        raise KodexError(
            f"kodex cannot write its data ({error}). Set KODEX_HOME to a writable folder."
        ) from error
    except apsw.BusyError as error:
        raise KodexError("Another kodex process is holding the database. Try again.") from error
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise KodexError(f"A kodex database is damaged ({error}). Run `kodex doctor`.") from error
    except apsw.IOError as error:
        raise KodexError(f"The disk failed or is full ({error}); nothing was changed.") from error
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise KodexError(f"{where}{error.strerror or error}") from error
