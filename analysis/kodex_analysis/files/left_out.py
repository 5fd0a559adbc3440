"""Files that belong to the project, and that git has not put on the disk."""

import os
from collections.abc import Callable
from pathlib import Path

from kodex_analysis.files.paths import folders_above
from kodex_analysis.git.runner import ask_git, git_folder
from kodex_analysis.system.caching import cached_property

_SPARSE = "is outside the sparse checkout"
_SUBMODULE = "is in a submodule that is not checked out"


class LeftOut:
    """Good for one state of the work tree. git runs only where such files are possible."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __bool__(self) -> bool:
        return bool(self._causes)

    def why(self, path: str) -> str:
        """Empty unless the file or folder is absent for such a cause."""
        if not self._causes:
            return ""
        if any(self._causes.get(each) == _SUBMODULE for each in (path, *folders_above(path))):
            return f"{path} {_SUBMODULE}"
        cause = self._causes.get(path)
        return f"{path} {cause}" if cause and not os.path.lexists(self._root / path) else ""

    def why_any(self, fits: Callable[[str], bool]) -> str:
        return next((why for path in self._causes if fits(path) and (why := self.why(path))), "")

    @cached_property
    def _causes(self) -> dict[str, str]:
        return dict(_left_out(self._root, ""))


def _left_out(root: Path, prefix: str) -> list[tuple[str, str]]:
    folder = git_folder(root)
    if not folder or not any(
        map(Path.exists, (folder / "info/sparse-checkout", root / ".gitmodules"))
    ):
        return []
    found = []
    for row in (ask_git(root, "ls-files", "-z", "-t", "--stage") or "").split("\0"):
        facts, _, path = row.partition("\t")
        if facts[2:].startswith("160000") and git_folder(root / path):
            found += _left_out(root / path, f"{prefix}{path}/")
        elif facts[2:].startswith("160000") or facts.startswith("S "):
            cause = _SUBMODULE if facts[2:].startswith("160000") else _SPARSE
            found += [(each, _SPARSE) for each in folders_above(prefix + path) if cause == _SPARSE]
            found.append((prefix + path, cause))
    return found
