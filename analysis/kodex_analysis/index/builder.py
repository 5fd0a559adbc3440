"""A first build. A large one takes over as soon as it has every symbol, and is finished in use.

Its later stages are short transactions, so updates get in between and a killed build goes on
where it was.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from kodex_analysis.index import search_tables
from kodex_analysis.index.changes import Paths, conclude, is_bulky, read_records
from kodex_analysis.index.disk_scan import ChangedFile
from kodex_analysis.index.file_record import FileRecord
from kodex_analysis.index.hierarchy import update_folders
from kodex_analysis.index.linker import resolve_each
from kodex_analysis.index.plan import plan_build
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.results import Progress
from kodex_analysis.index.siblings import copy_sibling, forget_history
from kodex_analysis.index.stages import WORK, Stage, stage_of
from kodex_analysis.index.succession import Succession
from kodex_analysis.index.workers import Workers
from kodex_analysis.index.writer import Writer
from kodex_analysis.resolution import Resolved, pending_files, store_edges
from kodex_analysis.resolution.project import facts_version
from kodex_analysis.system.database import ANY_OF, Database, json_list

Result = TypeVar("Result")

_FILES_A_BATCH = 25
# Fewer commits are cheaper. But an early answer waits for one to end.
_BATCHES_A_COMMIT = 16


def build(index: IndexReader, progress: Progress, *, afresh: bool) -> Paths:
    """For the sole builder. Gives the paths that it has read."""
    paths: Paths = ()
    if afresh or index.stage == Stage.NAMED:
        plan = plan_build(index, afresh=afresh)
        is_staged = not (plan.is_quick or index.is_complete)
        with index.db.new_build() as draft, closing(_Build(index, draft, progress)) as work:
            if plan.sibling and copy_sibling(plan.sibling, draft):
                work.read_what_differs(plan.files)
            else:
                work.read_all(plan.files, with_search=not is_staged)
            draft.run("PRAGMA journal_mode = wal")  # workers read while the rest is written
            if not is_staged:
                work.finish()
        paths = tuple(file.path for file in plan.files)
    with closing(_Build(index, index.db, progress)) as work:
        work.finish()
    return paths


class _Build:
    def __init__(self, index: IndexReader, db: Database, progress: Progress) -> None:
        self._root, self._sole_writer = index.root, index.db.sole_writer
        self._db, self._progress = db, progress
        self._workers = Workers()

    def close(self) -> None:
        self._workers.close()

    def read_all(self, files: Sequence[ChangedFile], *, with_search: bool) -> None:
        db = self._db
        with db.transaction():
            later = _drop_indexes(db, "nodes_by_uuid", "nodes_by_label")
            Writer(db, self._root, None).write_all(self._records(files, with_search=with_search))
            db.run(later)
            update_folders(db)
            if not with_search:
                db.run("INSERT INTO unsearched SELECT file_id FROM sources")
            self._reach(Stage.SEARCH if with_search else Stage.SYMBOLS)

    def read_what_differs(self, files: Sequence[ChangedFile]) -> None:
        """From the sibling that the draft is a copy of."""
        db = self._db
        digests: dict[str, bytes | None] = dict(db.rows("SELECT path, digest FROM files"))
        changed = [file._replace(known_digest=digests.get(file.path)) for file in files]
        removed = sorted(digests.keys() - {file.path for file in files})
        with db.transaction():
            records = self._records(changed, with_search=True)
            Writer(db, self._root, Succession(db)).write_all(records, removed)
            update_folders(db)
            forget_history(db, self._root)
            self._reach(Stage.SEARCH)

    def finish(self) -> None:
        for stage, work in ((Stage.SEARCH, self._index_words), (Stage.EDGES, self._link)):
            if stage_of(self._db) == stage - 1:
                work()
                with self._writing():
                    self._reach(stage)

    def _records(
        self, files: Sequence[ChangedFile], *, with_search: bool
    ) -> Iterator[list[FileRecord]]:
        workers = self._workers if is_bulky(file.weight for file in files) else None
        for batch in read_records(self._root, files, workers, self._progress, with_search):
            # An early answer holds this lock, and is quicker with the cores to itself.
            with self._sole_writer():
                pass
            yield batch

    def _index_words(self) -> None:
        db = self._db
        pending = db.column("SELECT file_id FROM unsearched ORDER BY file_id")
        for prepared in self._in_workers(Stage.SEARCH, _prepare_in_worker, pending):
            with self._writing():
                # An update has meanwhile stored the words of any file that it changed.
                sql = f"DELETE FROM unsearched WHERE file_id IN {ANY_OF} RETURNING file_id"
                wanted = set(db.column(sql, (json_list(file_id for file_id, _ in prepared),)))
                search_tables.store(db, (each for each in prepared if each[0] in wanted))
        with self._writing():  # these ended their worker; read again, they get a reason
            db.run("UPDATE files SET stamp = NULL, digest = x'00' WHERE id IN unsearched")
        # The words that they remember would take the memory that linking needs.
        self._workers.close()
        self._workers = Workers()

    def _link(self) -> None:
        """What this leaves, the last step links by itself."""
        db, tried = self._db, set[int]()
        sizes = f"SELECT size FROM files WHERE id IN {ANY_OF}"
        while True:
            pending = [file_id for file_id in pending_files(db) if file_id not in tried]
            if not is_bulky(db.column(sizes, (json_list(pending),))):
                return
            tried.update(pending)
            for linked in self._in_workers(Stage.EDGES, _resolve_in_worker, pending):
                with self._writing():
                    # An update in between may have changed what a name means.
                    now = facts_version(db)
                    store_edges(db, (edges for version, edges in linked if version == now))
                    tried -= {edges.file_id for version, edges in linked if version != now}

    def _in_workers(
        self, stage: Stage, work: Callable[[Path, list[int]], list[Result]], file_ids: list[int]
    ) -> Iterator[list[Result]]:
        """The results of as many files as go into one commit."""
        total, held = len(file_ids), list[Result]()
        batches = [[file_ids[at : at + _FILES_A_BATCH]] for at in range(0, total, _FILES_A_BATCH)]
        self._progress(WORK[stage], 0, total)
        on_this_build = partial(work, Path(self._db.connection.filename))
        done = self._workers.map(on_this_build, batches, on_crash=lambda _: list[Result]())
        for count, (results,) in enumerate(done, 1):
            held += results
            if count % _BATCHES_A_COMMIT == 0 or count == len(batches):
                yield held
                held = []
            self._progress(WORK[stage], min(count * _FILES_A_BATCH, total), total)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._sole_writer(), self._db.transaction():
            yield

    def _reach(self, stage: Stage) -> None:
        self._db.run("INSERT OR REPLACE INTO meta VALUES ('stage', ?)", (int(stage),))
        conclude(self._db)


def _prepare_in_worker(
    path: Path, file_ids: list[int]
) -> list[tuple[int, search_tables.Prepared | None]]:
    db = _worker_database(path)
    with db.snapshot():
        return search_tables.prepare_stored(db, file_ids)


def _resolve_in_worker(path: Path, file_ids: list[int]) -> list[tuple[bytes, Resolved]]:
    """Each with the version of the facts that it rests on."""
    db = _worker_database(path)
    with db.snapshot():
        sql = f"SELECT value FROM {ANY_OF} WHERE value IN (SELECT file_id FROM facts)"
        version, still_there = facts_version(db), db.column(sql, (json_list(file_ids),))
        return [(version, resolved) for resolved in resolve_each(db, still_there)]


@cache
def _worker_database(path: Path) -> Database:
    """One for the worker's life, as resolution keeps its caches with it."""
    return Database(path, durable=False)


def _drop_indexes(db: Database, *names: str) -> str:
    """Sorting a full table once is cheaper than keeping it sorted. Gives the SQL to undo this."""
    statements = [db.value("SELECT sql FROM sqlite_schema WHERE name = ?", (n,)) for n in names]
    for name in names:
        db.run(f"DROP INDEX {name}")
    return ";".join(statements)
