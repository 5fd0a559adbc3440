"""A change as the texts of its files before and after, and what is wrong with it."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from kodex_analysis.files.paths import storable
from kodex_analysis.git.blobs import read_blobs, source_at
from kodex_analysis.git.diffs import FileDiff
from kodex_analysis.git.runner import GitError, git_folder, head_commit
from kodex_analysis.git.work_tree import untracked_paths
from kodex_analysis.history.repository import read_changes
from kodex_analysis.history.undone_fixes import FileChange, UndoneFixes, find_undone_fixes
from kodex_analysis.index import Index
from kodex_knowledge.recall.past import repository_of
from kodex_knowledge.review.sync_comments import LeftBehind, left_behind

#: How long git may take: for someone who has just saved or edited a file, and for a whole change.
FILE_SECONDS = 3.0
CHANGE_SECONDS = 20.0
BRANCH_SECONDS = 300.0

_source_at = lru_cache(maxsize=16)(source_at)  # by a commit's id


class Faults(NamedTuple):
    """Those that need no note to be seen."""

    undone: UndoneFixes
    left_behind: Sequence[LeftBehind] = ()


def changes_since(index: Index, base: str) -> list[FileChange]:
    """From a commit to the files on disk, untracked ones too."""
    changed = read_changes(index.root, base)
    blobs = read_blobs(index.root, (c.old_blob for c in changed if c.status != "A"))
    versions = [(c.old_path, c.new_path, blobs.get(c.old_blob, b"")) for c in changed]
    versions += [(path, path, b"") for path in map(storable, untracked_paths(index.root))]
    return [FileChange(old, new, before.decode(), index.text(new)) for old, new, before in versions]


def faults_since(
    index: Index, base: str, seconds: float, only: Collection[str] | None = None
) -> Faults:
    """All changed files are read even with `only`, since code may have moved to any."""
    try:
        changes = changes_since(index, base)
    except GitError as error:
        return Faults(UndoneFixes(unchecked={".": str(error)}))
    return _faults_among(index, base, changes, seconds, only)


def _faults_among(
    index: Index,
    base: str,
    changes: Sequence[FileChange],
    seconds: float,
    only: Collection[str] | None,
) -> Faults:
    undone = find_undone_fixes(repository_of(index, seconds), base, changes, only)
    behind = left_behind(index, changes)
    return Faults(undone, [it for it in behind if only is None or it.tie.source.path in only])


def changes_of_diff(index: Index, diffs: Sequence[FileDiff]) -> list[FileChange]:
    from kodex_knowledge.recall.changed_code import texts_of

    edited = [diff for diff in diffs if diff.hunks]
    return [
        FileChange(diff.old_path or diff.path, diff.path, *texts)
        for diff, texts in zip(edited, texts_of(index, edited), strict=True)
    ]


def faults_of_diff(index: Index, base: str | None, diffs: Sequence[FileDiff]) -> Faults:
    """It may be applied or not. With no `base` there is no history to ask."""
    changes = changes_of_diff(index, diffs)
    undone = base and find_undone_fixes(repository_of(index, CHANGE_SECONDS), base, changes)
    return Faults(undone or UndoneFixes(), left_behind(index, changes))


def faults_in(index: Index, path: str, text: str) -> Faults:
    """Of the uncommitted changes to one file. Text that is not saved yet has none."""
    is_saved = index.source(path) == text.replace("\r\n", "\n").encode(errors="replace")
    head = is_saved and git_folder(index.root) and head_commit(index.root)
    return _faults_in(index, index.generation, head, path) if head else Faults(UndoneFixes())


@lru_cache(maxsize=64)  # an editor asks about every open file at every pause
def _faults_in(index: Index, _generation: str, head: str, path: str) -> Faults:
    committed = _source_at(index.root, head, path)
    if committed == index.source(path):
        return Faults(UndoneFixes())
    if committed is not None:
        # Other changed files can only excuse a fault, and git is slow to list them.
        change = FileChange(path, path, committed.decode(), index.text(path))
        alone = _faults_among(index, head, [change], FILE_SECONDS, [path])
        if not (alone.undone.found or alone.left_behind):
            return alone
    return faults_since(index, head, FILE_SECONDS, [path])
