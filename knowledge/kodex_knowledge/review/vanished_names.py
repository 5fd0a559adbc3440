"""Asking git whether a name that is not in the code now ever was, and what became of it."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.paths import is_test_path
from kodex_analysis.git.blobs import read_blobs, source_at
from kodex_analysis.git.diffs import DIFF_OPTIONS, FileDiff, parse_diff
from kodex_analysis.git.partial import fetch_for
from kodex_analysis.git.runner import ask_git, run_git
from kodex_analysis.history.commits import Change
from kodex_analysis.history.repository import read_changes
from kodex_analysis.index import Index
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import CALLABLE_KINDS, Node
from kodex_knowledge.sources.history import log
from kodex_knowledge.sources.history.past import parse_version, successors

#: How far back a name is looked for.
MOST_COMMITS = 1_000

_MOST_REMOVALS = 3
_MOST_FILES_OF_A_MOVE = 20
_WORDS_IN_A_SEARCH = 200
_DEFINING = re.compile(
    r"\b(?:def|class|func|fn|fun|function|interface|struct|enum|trait|type|const|module|object"
    r"|public|private|protected|static|void)\b|^\w"
)


class Vanished(NamedTuple):
    """A symbol that is no longer at its address."""

    path: str
    qualified_name: str
    successor: Node | None
    last_commit: str = ""  # the last one that holds it, where history is the witness


class _Removal(NamedTuple):
    """A change that took a word out of a file."""

    before: str
    after: str | None  # None for the work tree
    path: str
    defines: bool


class History:
    """The commits up to one head. What it has looked up is kept, as an editor asks often."""

    def __init__(self, root: Path, head: str) -> None:
        self._root = root
        self._head = head
        self._removals: dict[str, list[_Removal]] = {}
        self._versions: dict[tuple[str, ...], list[tuple[str, str]]] = {}

    def moves(self) -> list[tuple[str, str | None]]:
        """Each path that was renamed or deleted, with its next name; the oldest first."""
        changes = [
            *self._committed_moves,
            *read_changes(self._root, "--diff-filter=DR", "HEAD"),
        ]
        return [(c.old_path, c.new_path if c.status == "R" else None) for c in changes]

    def versions_with(self, word: str, pathspecs: Sequence[str]) -> list[tuple[str, str]]:
        """Such files as they were just before the last few changes to how often they hold it."""
        if (key := (word, *pathspecs)) not in self._versions:
            options = ("--no-merges", "--no-renames", "--no-textconv", "--name-only", "-z")
            search = (f"-S{word}", f"--max-count={_MOST_REMOVALS}", "--format=%x01%H")
            fetch_for(self._root, "log", *self._range, "--", *pathspecs)
            listing = run_git(self._root, "log", *options, *search, *self._range, "--", *pathspecs)
            entries = (entry.split("\0") for entry in os.fsdecode(listing).split("\x01")[1:])
            self._versions[key] = [
                (f"{sha}^", path.strip()) for sha, *paths in entries for path in paths if path
            ]
        return self._versions[key]

    def vanished(self, index: Index, names: Collection[str]) -> dict[str, Vanished]:
        """The symbols that once had these dotted names."""
        words = {word for name in names for word in _telling_words(name)}
        code = _code_patterns(index)
        if not words or not code:
            return {}
        unasked = sorted(words - self._removals.keys())
        for start in range(0, len(unasked), _WORDS_IN_A_SEARCH):
            self._search(unasked[start : start + _WORDS_IN_A_SEARCH], code)
        edits = run_git(self._root, "diff", *DIFF_OPTIONS, "-U0", "HEAD", "--", *code)
        uncommitted = parse_diff(edits.decode(errors="replace"))
        found = {}
        for name in names:
            removals = [
                removal
                for word in _telling_words(name)
                for removal in (
                    *_removals_in(uncommitted, word, self._head, None),
                    *self._removals[word],
                )[:_MOST_REMOVALS]
            ]
            if symbol := next(filter(None, (_examine(index, s, name) for s in removals)), None):
                found[name] = symbol
        return found

    @cached_property
    def _range(self) -> list[str]:
        oldest = ask_git(self._root, "rev-list", f"--skip={MOST_COMMITS}", "-1", self._head, "--")
        return [self._head, *([f"^{oldest}"] if oldest else [])]

    @cached_property
    def _committed_moves(self) -> list[Change]:
        commits = log.read_commits(self._root, "--diff-filter=DR", *self._range)
        return [change for commit in reversed(commits) for change in commit.changes]

    def _search(self, words: Sequence[str], code: Sequence[str]) -> None:
        pattern = "|".join(word.replace("$", r"\$") for word in words)
        options = (*DIFF_OPTIONS, "--no-merges", "--no-follow", "-U0", log.PATCH_FORMAT)
        fetch_for(self._root, "log", *self._range, "--", *code)
        listing = run_git(self._root, "log", *options, f"-G{pattern}", *self._range, "--", *code)
        patches = list(log.split_patches(listing))
        for word in words:
            found = [s for sha, diffs in patches for s in _removals_in(diffs, word, f"{sha}^", sha)]
            self._removals[word] = sorted(found, key=lambda s: not s.defines)[:_MOST_REMOVALS]


history_of = lru_cache(maxsize=8)(History)


def is_spelling_of(name: str, path: str, qualified_name: str) -> bool:
    """`total`, `Cart.total` and `shop.cart.Cart.total` all spell one method."""
    module = path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
    package = module.rpartition(".")[0]
    return any(f".{above}.{qualified_name}".endswith(f".{name}") for above in (module, package))


def _telling_words(name: str) -> list[str]:
    """A method's name also goes stale when only its class is renamed."""
    *outer, last = name.split(".")
    return [last, *(word for word in outer[-1:] if word[:1].isupper())]


def _code_patterns(index: Index) -> list[str]:
    return sorted({f"*.{path.rpartition('.')[2]}" for path in index.code_paths()} or {"*"})


def _removals_in(
    diffs: Sequence[FileDiff], word: str, before: str, after: str | None
) -> Iterator[_Removal]:
    whole = re.compile(rf"(?<![\w$]){re.escape(word)}(?![\w$])")
    for diff in diffs:
        removed = [
            t for h in diff.hunks for t in h.removed.values() if word in t and whole.search(t)
        ]
        if removed and diff.old_path and language_for(diff.path) and not is_test_path(diff.path):
            added = sum(
                word in t and bool(whole.search(t)) for h in diff.hunks for t in h.added.values()
            )
            if len(removed) > added:
                defines = any(_DEFINING.search(text.partition(word)[0] + "_") for text in removed)
                yield _Removal(before, after, diff.old_path, defines)


def _examine(index: Index, removal: _Removal, name: str) -> Vanished | None:
    for position, qualified_name in _symbols_before(index.root, removal).items():
        if is_spelling_of(name, removal.path, qualified_name):
            successor = _successors(index, index.generation, removal).get((removal.path, position))
            return Vanished(removal.path, qualified_name, successor, removal.before)
    return None


@lru_cache(maxsize=512)
def _symbols_before(root: Path, removal: _Removal) -> dict[int, str]:
    """Qualified names by position, less those that are local to a function."""
    then = parse_version(removal.path, source_at(root, removal.before, removal.path))
    symbols = then.symbols if then else []
    return {
        position: symbol.qualified_name
        for position, symbol in enumerate(symbols)
        if symbol.parent is None or symbols[symbol.parent].kind not in CALLABLE_KINDS
    }


@lru_cache(maxsize=64)
def _successors(index: Index, _generation: str, removal: _Removal) -> dict[tuple[str, int], Node]:
    """Among the files that changed along with the removal's."""
    changes = read_changes(index.root, *filter(None, (removal.before, removal.after)))
    changes = [change for change in changes if language_for(change.new_path)]
    changes.sort(key=lambda change: (change.old_path != removal.path, change.status != "A"))
    changes = changes[:_MOST_FILES_OF_A_MOVE]
    blobs = read_blobs(index.root, (c.old_blob for c in changes if c.status != "A"))
    before = (parse_version(change.old_path, blobs.get(change.old_blob)) for change in changes)
    return successors(index, list(filter(None, before)), (change.new_path for change in changes))
