"""Deciding what an update has to do. One that finds no change takes no lock and loads little."""

from collections.abc import Iterable

from kodex_analysis.index.disk_scan import scan, scope_of
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.results import Progress, UpdateSummary
from kodex_analysis.index.stages import StepFile
from kodex_analysis.index.storage import DAMAGE, DamagedIndexError, remove_orphaned_indexes

_RELAY_SECONDS = 0.2


def update(
    index: IndexReader,
    paths: Iterable[str] | None,
    progress: Progress | None,
    *,
    afresh: bool = False,
) -> UpdateSummary:
    scope = scope_of(index.root, paths)
    try:
        return _update(index, scope, progress or _ignore, afresh)
    except (DamagedIndexError, *DAMAGE):
        return _update(index, None, progress or _ignore, afresh=True)


def catch_up(
    index: IndexReader, scope: set[str] | None, progress: Progress | None = None
) -> UpdateSummary:
    """Write what has changed there into the index, at whatever stage that is."""
    generation = index.generation
    changes = scan(index.db, index.root, scope) if scope != set() else None
    if not changes or not (changes.changed or changes.removed):
        return index.summary()

    from kodex_analysis.index.changes import apply_changes

    with index.db.sole_writer():
        if index.generation != generation:
            changes = scan(index.db, index.root, scope)  # another indexer went first
        changed, removed = apply_changes(index, changes, progress or _ignore)
        return index.summary()._replace(changed=changed, removed=removed)


def _update(
    index: IndexReader, scope: set[str] | None, progress: Progress, afresh: bool
) -> UpdateSummary:
    if index.is_complete and not afresh:
        summary = catch_up(index, scope, progress)
        if index.is_complete:
            return summary
    built: tuple[str, ...] = ()
    while afresh or not index.is_complete:  # someone may delete it at any time
        built, afresh = _build(index, progress, afresh), False
    summary = catch_up(index, None)  # with what was written during the build
    return summary._replace(changed=tuple(dict.fromkeys((*built, *summary.changed))))


def _build(index: IndexReader, progress: Progress, afresh: bool) -> tuple[str, ...]:
    """Or wait for whoever is at it, whose progress is ours too."""
    steps = StepFile(index.db.folder)
    while True:
        with index.db.sole_builder(_RELAY_SECONDS) as is_ours:
            if is_ours and index.is_complete and not afresh:
                return ()
            if is_ours:
                from kodex_analysis.index.builder import build

                steps.clear()
                built = build(index, steps.noting(progress), afresh=afresh)
                remove_orphaned_indexes()
                return built
        if step := steps.read():
            progress(*step)


def _ignore(stage: str, done: int, total: int) -> None:
    """Progress that nobody watches."""
