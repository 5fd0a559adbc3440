"""git's answers about the past. A commit never changes, so they are kept on disk."""

import math
import os
import re
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from kodex_analysis.git.diffs import unquote_path
from kodex_analysis.git.partial import is_partial, run_fetching
from kodex_analysis.git.runner import GitError, common_git_folder, run_git
from kodex_analysis.history.commits import (
    RAW_OPTIONS,
    Change,
    Commit,
    log_arguments,
    parse_change,
    parse_commits,
)
from kodex_analysis.system.atomic import write_atomically

_MOST_ANSWERS = 4_000
_LONGEST_WAIT = 120.0
_GRACE = 1.0  # seconds in which to use what git has answered
_EXACT = "--find-renames=100%"
_BLAMED = re.compile(r"([0-9a-f]{40,64}) (\d+) (\d+) (\d+)")
_HASH = re.compile(r"^[0-9a-f]{40,64}", re.MULTILINE)

_parsed = lru_cache(maxsize=4)(parse_commits)  # edit after edit leads to the same commits


class OutOfTimeError(GitError):
    """The time for a question ran out. What git had answered by then is kept for the next."""

    def __init__(self) -> None:
        super().__init__("Reading the history took too long. Ask again to go on from there.")


class Blamed(NamedTuple):
    """A file in the commit that last changed a line, and in that commit's parent."""

    commit: str
    path: str
    parent: str | None  # None where the commit made the file
    parent_path: str


class Repository:
    """Lives for one question, which may take `seconds`. Safe to share between threads."""

    def __init__(self, root: Path, cache: Path, seconds: float = math.inf) -> None:
        self.root = root
        self._cache = cache
        self._deadline = time.monotonic() + seconds
        self._commits: dict[str, Commit] = {}
        #: The commits of a shallow clone that seem to add every file.
        self.boundary = shallow_boundary(root)
        #: Those that the project declares to be mere formatting.
        self.ignored = _listed(root / ".git-blame-ignore-revs")

    def ask(self, *arguments: str) -> str:
        """Commits must be named by their ids: what a branch names can change."""
        question = repr((arguments, sorted(self.boundary))).encode()
        file = self._cache / blake2b(question, digest_size=16).hexdigest()
        with suppress(FileNotFoundError, zlib.error):
            return zlib.decompress(file.read_bytes()).decode(errors="replace")
        left = min(self._deadline - time.monotonic(), _LONGEST_WAIT)
        try:
            answer = run_fetching(self.root, *arguments, timeout=left) if left > 0 else None
        except GitError:
            if time.monotonic() < self._deadline:
                raise
            answer = None
        if answer is None:
            raise OutOfTimeError
        self._keep(file, answer)
        return answer.decode(errors="replace")

    def _ask_either(self, thorough: Sequence[str], plain: Sequence[str]) -> str:
        """Looking for moves reads the other files of a commit, and a clone may lack a large one."""
        try:
            return self.ask(*thorough)
        except GitError:
            return self.ask(*plain)

    def check_time(self) -> None:
        if time.monotonic() > self._deadline + _GRACE:
            raise OutOfTimeError

    def commits(self, shas: Iterable[str]) -> dict[str, Commit]:
        wanted = sorted(set(shas))
        missing = [sha for sha in wanted if sha not in self._commits]
        for start in range(0, len(missing), 200):  # Windows allows only short command lines
            selection = ("--no-walk", *missing[start : start + 200])
            listing = self._ask_either(log_arguments(*selection), log_arguments(_EXACT, *selection))
            self._commits |= {commit.sha: commit for commit in _parsed(listing)}
        return {sha: self._commits[sha] for sha in wanted}

    def blame(self, commit: str, path: str, lines: Iterable[int]) -> dict[Blamed, dict[int, int]]:
        """For each commit, the lines that it last changed: from their numbers now to then."""
        ranges = (f"-L{first},{last}" for first, last in _runs(lines))
        # The ignored commits are passed token by token, where blame could only guess at a line.
        options = ("--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
        question = (*options, *ranges, commit, "--", path)
        answer = self._ask_either(("blame", "-C", *question), ("blame", *question))
        found: dict[Blamed, dict[int, int]] = {}
        sha, parent, parent_path, then, now, count = "", "", "", 0, 0, 0
        for line in answer.split("\n"):
            key, _, value = line.partition(" ")
            if entry := _BLAMED.fullmatch(line):
                sha, parent, parent_path = entry[1], "", ""
                then, now, count = map(int, entry.groups()[1:])
            elif key == "previous":
                parent, _, parent_path = value.partition(" ")
            elif key == "filename":
                blamed = Blamed(sha, unquote_path(value), parent or None, unquote_path(parent_path))
                found.setdefault(blamed, {}).update((now + n, then + n) for n in range(count))
        return found

    def _keep(self, file: Path, answer: bytes) -> None:
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        if file.name.startswith("00"):  # now and then
            answers = sorted(os.scandir(self._cache), key=_age)
            for old in answers[:-_MOST_ANSWERS]:
                Path(old.path).unlink(missing_ok=True)
        write_atomically(file, zlib.compress(answer, 1))


def shallow_boundary(root: Path) -> frozenset[str]:
    return _listed(Path(common_git_folder(root) or root, "shallow"))


def run_with_renames(root: Path, arguments: Callable[[tuple[str, ...]], Sequence[str]]) -> bytes:
    """A clone that cannot get the old files can tell only a move that changed nothing."""
    try:
        return run_fetching(root, *arguments(()), instead=arguments((_EXACT,)))
    except GitError:
        if is_partial(root):  # it has been asked both ways
            raise
        return run_git(root, *arguments((_EXACT,)))


def read_changes(root: Path, *revisions: str) -> list[Change]:
    """Between two commits, or from one commit to the work tree."""
    listing = run_with_renames(root, lambda more: ("diff", *RAW_OPTIONS, *more, *revisions, "--"))
    fields = iter(listing.decode(errors="replace").split("\0"))
    return [parse_change(field, fields) for field in fields if field]


def _age(entry: os.DirEntry[str]) -> float:
    try:
        return entry.stat().st_mtime
    except FileNotFoundError:  # another process is clearing up too
        return 0


def _listed(file: Path) -> frozenset[str]:
    if file.is_symlink() or not file.is_file():
        return frozenset()
    return frozenset(_HASH.findall(file.read_text("utf-8-sig", errors="replace")))


def _runs(lines: Iterable[int]) -> list[tuple[int, int]]:
    """Near lines go together: blame sees that lines moved only if it is given enough of them."""
    runs: list[tuple[int, int]] = []
    for line in sorted(lines):
        first = runs.pop()[0] if runs and line - runs[-1][1] <= 3 else line
        runs.append((first, line))
    return runs
