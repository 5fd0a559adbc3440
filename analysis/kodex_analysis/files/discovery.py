"""Which files a project has: those that git would list, with or without git."""

import os
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kodex_analysis.files.ignore_rules import IgnoreRules
from kodex_analysis.files.paths import as_git_spells, folders_above, is_within
from kodex_analysis.git.runner import ask_git, common_git_folder, git_folder
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.home import kodex_home
from kodex_analysis.system.text import decode_text

IGNORE_FILE = ".kodexignore"
#: A change to one of these can add or remove any file below its folder.
RULE_FILES = frozenset({".gitignore", IGNORE_FILE, ".git", "pyvenv.cfg"})

_NEVER_READ = frozenset({".git", ".hg", ".svn", ".jj", ".kodex", "kodex-out", "__pycache__"})
_MAX_RULE_BYTES = 2**20

Entries = Mapping[str, os.DirEntry[str]]


class _Repository:
    """What git knows of a work tree beyond its `.gitignore` files. Empty for a plain folder."""

    def __init__(self, folder: Path, prefix: str) -> None:
        self.exists = git_folder(folder) is not None
        self._folder = folder
        self._prefix = prefix
        pattern = r"^core\.(excludesfile|ignorecase)$"
        listing = self.exists and ask_git(folder, "config", "--get-regexp", pattern)
        self._config = dict(line.partition(" ")[::2] for line in (listing or "").splitlines())
        self.ignores_case = self._config.get("core.ignorecase") == "true"

    def own_rules(self) -> tuple[IgnoreRules, ...]:
        """`info/exclude`, then the user's global rules."""
        settings = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
        named = self._config.get("core.excludesfile", f"{settings}/git/ignore")
        files = [self._folder / os.path.expanduser(named)]  # noqa: PTH111
        if common := common_git_folder(self._folder):
            files.insert(0, common / "info/exclude")
        return tuple(_read_rules(f, self._prefix, self.ignores_case) for f in files if f.is_file())

    def tracks(self, path: str) -> bool:
        """Whether git tracks that file or submodule, or anything in that folder."""
        path, tracked = path.removeprefix(self._prefix), self._tracked
        exact, below = bisect_left(tracked, path), bisect_left(tracked, f"{path}/")
        return tracked[exact : exact + 1] == [path] or (
            below < len(tracked) and tracked[below].startswith(f"{path}/")
        )

    @cached_property
    def _tracked(self) -> list[str]:
        # The tag keeps a leading space in the first name from being stripped.
        listing = self.exists and ask_git(self._folder, "ls-files", "-z", "-t")
        return sorted(entry[2:] for entry in (listing or "").split("\0") if entry)


class _Folder(NamedTuple):
    """A folder to read, with what it inherits. The nearest rules come first."""

    path: str
    repository: _Repository
    git_rules: tuple[IgnoreRules, ...]
    kodex_rules: tuple[IgnoreRules, ...] = ()
    tracked_only: bool = False  # it is ignored, but git tracks something in it
    opted_in: bool = False  # by a `!` in `.kodexignore`


def discover(root: Path, scope: Collection[str] | None = None) -> dict[str, str | None]:
    """What `walk` finds, together with the folders that it goes through."""
    return dict(walk(root, scope, with_folders=True))


def walk(
    root: Path, scope: Collection[str] | None = None, *, with_folders: bool = False
) -> Iterator[tuple[str, str | None]]:
    """The files in `scope`, each with None, and the folders that are set aside, with the reason.

    Ignored paths are not listed, and no symbolic link is followed.
    """
    is_wanted = bool if scope is None else partial(is_within, places=scope)
    on_the_way = {up for path in scope or () for up in folders_above(path) if not is_wanted(up)}
    own_data = str(kodex_home().resolve())
    repository = _Repository(root, "")
    waiting = [_Folder("", repository, repository.own_rules())]
    while waiting:
        folder = waiting.pop()
        entries, reason = _read_folder(f"{root}{os.sep}{folder.path}")
        if reason or not RULE_FILES.isdisjoint(entries) or folder.path.endswith("node_modules"):
            reason = reason or _reason_to_set_aside(root, folder, entries)
            folder = _with_own_rules(root, folder, entries)
        if (reason or with_folders) and folder.path and is_wanted(folder.path):
            yield folder.path, reason
        prefix = f"{folder.path}/" if folder.path else ""
        for name, entry in () if reason else entries.items():
            path = prefix + name
            if name in _NEVER_READ or not (path in on_the_way or is_wanted(path)):
                continue
            if entry.is_dir(follow_symlinks=False):
                if entry.path != own_data and (child := _enter(folder, path, name)):
                    waiting.append(child)
            elif path not in on_the_way and _is_listed(folder, path, name):
                yield path, None


def _read_folder(location: str) -> tuple[Entries, str | None]:
    try:
        with os.scandir(location) as entries:
            return {as_git_spells(entry.name): entry for entry in entries}, None
    except (FileNotFoundError, NotADirectoryError):
        return {}, None
    except OSError as error:
        return {}, f"unreadable: {error.strerror}"


def _verdict(rules: tuple[IgnoreRules, ...], path: str, name: str, is_folder: bool) -> bool | None:
    for each in rules:
        if (verdict := each.verdict(path, name, is_folder)) is not None:
            return verdict
    return None


def _is_listed(folder: _Folder, path: str, name: str) -> bool:
    """git lists a tracked file whatever `.gitignore` says. `.kodexignore` has the last word."""
    if folder.kodex_rules and (own := _verdict(folder.kodex_rules, path, name, False)) is not None:
        return not own
    is_ignored = folder.tracked_only or _verdict(folder.git_rules, path, name, False)
    return not is_ignored or folder.repository.tracks(path)


def _enter(folder: _Folder, path: str, name: str) -> _Folder | None:
    if (own := _verdict(folder.kodex_rules, path, name, True)) is not None:
        return None if own else folder._replace(path=path, tracked_only=False, opted_in=True)
    is_ignored = folder.tracked_only or bool(_verdict(folder.git_rules, path, name, True))
    if is_ignored and not folder.repository.tracks(path):
        return None
    return _Folder(path, *folder[1:4], is_ignored, folder.opted_in)


def _reason_to_set_aside(root: Path, folder: _Folder, entries: Entries) -> str | None:
    """Other people's code that no rule ignores. A submodule is tracked, so it is the project's."""
    git = git_folder(root / folder.path) if ".git" in entries else None
    if folder.path.rpartition("/")[2] == "node_modules":
        reason = "installed dependencies"
    elif "pyvenv.cfg" in entries:
        reason = "a virtual environment"
    elif git and (git / "commondir").exists():
        return "another worktree" if folder.path and not folder.opted_in else None
    elif git and folder.repository.exists:
        reason = "another repository"
    else:
        return None
    is_wanted = not folder.path or folder.opted_in or folder.repository.tracks(folder.path)
    return None if is_wanted else reason


def _with_own_rules(root: Path, folder: _Folder, entries: Entries) -> _Folder:
    prefix = f"{folder.path}/" if folder.path else ""
    if prefix and ".git" in entries and git_folder(root / prefix):
        inner = _Repository(root / prefix, prefix)
        folder = folder._replace(repository=inner, git_rules=inner.own_rules(), tracked_only=False)

    def rules(name: str) -> tuple[IgnoreRules, ...]:
        if name not in entries or not entries[name].is_file(follow_symlinks=False):
            return ()
        return (_read_rules(root / prefix / name, prefix, folder.repository.ignores_case),)

    return folder._replace(
        git_rules=rules(".gitignore") + folder.git_rules,
        kodex_rules=rules(IGNORE_FILE) + folder.kodex_rules,
    )


def _read_rules(file: Path, prefix: str, ignore_case: bool) -> IgnoreRules:
    """As git does, take a file that cannot be read for an empty one."""
    try:
        with file.open("rb") as opened:
            text = decode_text(opened.read(_MAX_RULE_BYTES))
    except OSError:
        text = ""
    return IgnoreRules(text, prefix, ignore_case=ignore_case)
