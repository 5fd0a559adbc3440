"""Telling deleted code from code that lives on another branch."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from kodex_analysis.git.blobs import source_at
from kodex_analysis.git.runner import GitError, git_folder, head_commit, run_git
from kodex_analysis.system.caching import cached_property
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.kinds.kind import Kind
from kodex_knowledge.anchors.versions import UNSEEN, Version

_COMMITS_READ = 6
_TIMEOUT_SECONDS = 10


class History:
    """Good for one position of git's HEAD, which `head` stands for."""

    def __init__(self, root: Path, head: str) -> None:
        self._root = root
        self.head = head
        self.text_at = lru_cache(maxsize=32)(self._text_at)

    @cached_property
    def commit(self) -> str | None:
        return head_commit(self._root) if git_folder(self._root) else None

    def is_elsewhere(self, anchor: Anchor, kind: Kind[Any]) -> bool:
        """For code that is absent: whether it belongs to another branch and was not deleted."""
        seen = anchor.verdict
        if anchor.shared or not anchor.tracked or anchor.latest.kind == UNSEEN or not self.head:
            return False
        was_elsewhere = bool(seen and seen.state == "other_branch")
        if seen and not seen.present:
            if seen.head == self.head:
                return was_elsewhere
            if not was_elsewhere and _branch(seen.head) == _branch(self.head):
                return False
        known = list({v.address: v for v in (anchor.latest, *anchor.versions)}.values())
        try:
            if self._in_own_history(
                kind, known, seen.head_commit if seen and was_elsewhere else None
            ):
                return False
            never_here = seen is None or seen.first_scan is None
            return was_elsewhere or never_here or any(self._was_committed(kind, v) for v in known)
        except GitError:
            return False  # a needless warning is the lesser harm

    def _was_committed(self, kind: Kind[Any], version: Version) -> bool:
        at_hand = version.commit is not None and self._holds(kind, version.commit, version)
        return at_hand or self._in_log(kind, version, "--all")

    def _in_own_history(
        self, kind: Kind[Any], versions: Sequence[Version], absent_up_to: str | None
    ) -> bool:
        if self.commit is None:
            return False
        unread = ("--ignore-missing", "HEAD", f"^{absent_up_to}") if absent_up_to else ("HEAD",)
        return any(self._holds(kind, self.commit, version) for version in versions) or any(
            self._in_log(kind, version, *unread) for version in versions
        )

    def _in_log(self, kind: Kind[Any], version: Version, *revisions: str) -> bool:
        """Whether one of those commits added or removed it."""
        keyword = kind.keyword(version)
        pickaxe = ("--no-textconv", f"-S{keyword}") if keyword else ()
        commits = run_git(
            self._root,
            *("log", "--full-history", "--no-renames", "--format=%H", f"-{_COMMITS_READ}"),
            *(*pickaxe, *revisions, "--", *kind.pathspecs(version)),
            timeout=_TIMEOUT_SECONDS,
        ).split()
        if not keyword:
            return bool(commits)
        return any(
            self._holds(kind, c.decode() + side, version) for c in commits for side in ("", "^")
        )

    def _holds(self, kind: Kind[Any], commit: str, version: Version) -> bool:
        source = self.text_at(commit, version.path) if kind.keyword(version) else None
        return source is not None and kind.is_in(version, source)

    def _text_at(self, commit: str, path: str) -> bytes | None:
        try:
            return source_at(self._root, commit, path)
        except GitError:
            return None  # git cannot read the repository


def _branch(head: str) -> str:
    return head.partition("\n")[0]
