"""Where a change takes out what a fix put in, or brings back what a fix or a revert took out.

An edit undoes another if it loses the tokens that the other gained and gains those that it lost.
New tokens speak of reworking, other lost ones of code that goes as a whole, and tokens that turn
up elsewhere in the change of a move.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from kodex_analysis.git.runner import GitError
from kodex_analysis.history import messages
from kodex_analysis.history.commits import Commit, is_product
from kodex_analysis.history.lineage import Touch, trace
from kodex_analysis.history.removals import Removal, removals
from kodex_analysis.history.repository import OutOfTimeError, Repository
from kodex_analysis.history.tokens import Edit, Text, edits_between, has_word, words_in
from kodex_analysis.system.caching import cached_property

_MOST_BLAMES = 6  # for one file
_LONGEST_EDIT = 120  # lines; a longer one is a rewrite
_REVERSED_SHARE = 0.7
_DISTINCT_TOKENS = 20  # so many are the same code wherever in the file they come back
_THREADS = 4

Bag = Counter[str]


class FileChange(NamedTuple):
    old_path: str  # in the base commit
    new_path: str
    before: str  # empty for a new file
    after: str  # empty for a deleted one


class UndoneFix(NamedTuple):
    commit: Commit
    path: str
    line: int  # in the changed file
    brought_back: bool  # what the commit removed, rather than taken out what it added

    @property
    def message(self) -> str:
        kind = "revert" if messages.is_revert(self.commit.subject, self.commit.body) else "fix"
        what = "brings back what the {} {} removed" if self.brought_back else "undoes the {} {}"
        return f"This {what.format(kind, self.commit.sha[:8])}: {self.commit.subject}"


@dataclass(slots=True)
class UndoneFixes:
    found: list[UndoneFix] = field(default_factory=list)
    #: The files whose history could not be read, each with the cause.
    unchecked: dict[str, str] = field(default_factory=dict)


class _Edit:
    """One edit of the change."""

    def __init__(self, old: Text, new: Text, lines: Edit) -> None:
        self.old, self.new, self.lines = old, new, lines
        self.before, self.after = old.tokens(lines.old), new.tokens(lines.new)
        self.lost, self.gained = _difference(self.before, self.after)

    @cached_property
    def line(self) -> int:
        """Its first line of code; for a removal, the line that follows."""
        written = (line for line in self.lines.new if has_word(self.new.on(line)))
        return next(written, min(self.lines.new.start, len(self.new.lines) - 1) or 1)


def find_undone_fixes(
    repository: Repository,
    base: str,
    changes: Sequence[FileChange],
    only: Collection[str] | None = None,
) -> UndoneFixes:
    """`base` is the id of the commit that the change was made to. `only` limits the files."""
    edits = {change: _edits(change) for change in changes if is_product(change.new_path)}
    everywhere = [edit for of_file in edits.values() for edit in of_file]
    result = UndoneFixes()
    with ThreadPoolExecutor(_THREADS) as pool:
        examine = partial(_examine, repository, base, everywhere, result.unchecked)
        edited = [
            of_file
            for change, of_file in edits.items()
            if change.before and change.after and (only is None or change.new_path in only)
        ]
        for found in pool.map(examine, filter(None, edited)):
            result.found += {fix.commit.sha: fix for fix in reversed(found)}.values()
    result.found.sort(key=lambda fix: (fix.path, fix.line))
    return result


def _edits(change: FileChange) -> list[_Edit]:
    old, new = Text(change.old_path, change.before), Text(change.new_path, change.after)
    edits = (_Edit(old, new, lines) for lines in edits_between(old, new))
    return [edit for edit in edits if edit.before != edit.after]


def _examine(
    repository: Repository,
    base: str,
    everywhere: Sequence[_Edit],
    unchecked: dict[str, str],
    edits: Sequence[_Edit],
) -> list[UndoneFix]:
    short = [e for e in edits if max(len(e.lines.old), len(e.lines.new)) <= _LONGEST_EDIT]
    found: list[UndoneFix] = []
    try:
        found += _taken_out(repository, base, [edit for edit in short if edit.before], everywhere)
        found += _brought_back(
            repository, base, [e for e in short if has_word(e.gained)], everywhere
        )
    except GitError as error:
        unchecked[edits[0].new.path] = str(error)
    return found


def _taken_out(
    repository: Repository, base: str, edits: Sequence[_Edit], everywhere: Sequence[_Edit]
) -> Iterator[UndoneFix]:
    if not edits:
        return
    lines = [line for edit in edits for line in edit.lines.old]
    lineage = trace(repository, base, edits[0].old, lines, most_blames=_MOST_BLAMES)
    fixes = [touch for touch in lineage.touches if messages.is_remedy(touch.commit)]
    for edit in edits:
        here = [fix for fix in fixes if any(line in edit.lines.old for line in fix.lines)]
        for fix in here:
            if _reverses(edit, fix, here) and not _has_moved(edit, fix, everywhere):
                yield UndoneFix(fix.commit, edit.new.path, edit.line, brought_back=False)
    if lineage.out_of_time:
        raise OutOfTimeError


def _reverses(edit: _Edit, fix: Touch, fixes: Sequence[Touch]) -> bool:
    removed, added = _difference(fix.before, fix.after)
    if not removed and not added:  # it only changed the order
        return _holds(edit.after, fix.before) and not _holds(edit.after, fix.after)
    undone = (edit.lost & added).total() + (edit.gained & removed).total()
    lost, gained = edit.lost, edit.gained
    for other in fixes:  # two fixes side by side can go together
        if other is not fix:
            theirs_removed, theirs_added = _difference(other.before, other.after)
            lost, gained = lost - theirs_added, gained - theirs_removed
    besides = (lost - added).total() + (gained - removed).total()
    return undone >= _REVERSED_SHARE * (added.total() + removed.total() + besides)


def _has_moved(edit: _Edit, fix: Touch, everywhere: Sequence[_Edit]) -> bool:
    taken = _difference(fix.before, fix.after)[1] & edit.lost
    # A word or two turn up anywhere, so they have moved only with the rest of their line.
    words = Counter(words_in(taken.elements()))
    if len(words) < 3:
        words = Counter(words_in(edit.old.tokens(n for n in edit.lines.old if n in fix.lines)))
    return any(_share(words, other.gained) >= 0.6 for other in everywhere if other is not edit)


def _brought_back(
    repository: Repository, base: str, edits: Sequence[_Edit], everywhere: Sequence[_Edit]
) -> Iterator[UndoneFix]:
    for removal in removals(repository, base, edits[0].old.path) if edits else ():
        removed = Counter(removal.removed)
        for edit in edits:
            is_back = _share(removed, edit.gained) >= 0.9 and _holds(edit.after, removal.removed)
            if not is_back or any(_share(removed, other.lost) >= 0.9 for other in everywhere):
                continue
            if _is_where_it_was(edit, removal):
                yield UndoneFix(removal.commit, edit.new.path, edit.line, brought_back=True)


def _is_where_it_was(edit: _Edit, removal: Removal) -> bool:
    lines = edit.lines.new
    near = edit.new.keys[max(lines.start - 5, 0) : lines.stop + 3]
    neighbours = [key in near for key in (removal.above, removal.below) if key]
    if len(removal.removed) < _DISTINCT_TOKENS:
        return bool(neighbours) and all(neighbours)
    # Unless the file has such code anyway, as it has an idiom.
    return any(neighbours) or not _holds(
        edit.old.tokens(range(1, len(edit.old.lines) + 1)), removal.removed
    )


def _difference(before: Sequence[str], after: Sequence[str]) -> tuple[Bag, Bag]:
    """What went, and what came."""
    old, new = Counter(before), Counter(after)
    return old - new, new - old


def _share(wanted: Bag, among: Bag) -> float:
    return sum(min(count, among[token]) for token, count in wanted.items()) / (wanted.total() or 1)


def _holds(tokens: Sequence[str], part: Sequence[str]) -> bool:
    return " ".join(("", *part, "")) in " ".join(("", *tokens, ""))
