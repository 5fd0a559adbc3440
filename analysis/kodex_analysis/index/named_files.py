"""Reading the files that someone names, ahead of a first build that has not reached them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.content import read_content
from kodex_analysis.files.globs import glob_matches, is_glob
from kodex_analysis.files.paths import ROOT
from kodex_analysis.index.changes import conclude
from kodex_analysis.index.disk_scan import ChangedFile, scan
from kodex_analysis.index.lookup import matches, relative_path
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.stages import Stage
from kodex_analysis.index.updater import catch_up
from kodex_analysis.system.address import Address
from kodex_analysis.system.caching import cached_property

# About half a second of parsing. A name that more code spells is looked up once all is read.
_MOST_BYTES_FOR_A_NAME = 1_500_000
_LINES = re.compile(r"(?::L?|#L)\d[\d\sL:\u2013-]*$")
_DOTTED_NAME = re.compile(r"[\w$]+(?:(?:\.|::|#|->)[\w$]+)*")


def read_first(index: IndexReader, names: Iterable[str]) -> set[str]:
    """Bring the files that the names can mean up to date. Gives the names that are still open.

    Those are names that too many files spell, or that none defines.
    """
    with index.db.sole_writer():
        project = _Project(index.root)
        if index.stage > Stage.NAMED:
            paths = {_path_in(index.root, name) for name in names}
            catch_up(index, paths if paths and all(map(project.has_file, paths)) else None)
            return set()
        if not index.generation:
            with index.db.new_build() as draft:
                conclude(draft)
        files = {name: project.files_for(name) for name in names}
        wanted = {path for paths in files.values() for path in paths or ()}
        catch_up(index, {*index.db.column("SELECT path FROM files"), *wanted})
        return {name for name, paths in files.items() if not _is_settled(index, name, paths)}


def _is_settled(index: IndexReader, name: str, paths: list[str] | None) -> bool:
    """A bare name that no file defines may be an alias, which takes the resolver."""
    if not paths:
        return index.node(name) is not None  # a uuid from an earlier answer
    path = _path_in(index.root, name)
    return path in paths or is_glob(path) or bool(matches(index, _LINES.sub("", name)))


class _Project:
    def __init__(self, root: Path) -> None:
        self._root = root

    def has_file(self, path: str) -> bool:
        with suppress(OSError):  # it is too long for a path, say
            return (self._root / path).is_file()
        return False

    def files_for(self, name: str) -> list[str] | None:
        """All in which it can be; of a folder or a glob, one. None if there are too many."""
        path = _path_in(self._root, name)
        if self.has_file(path):
            return [path]
        inside = (
            file.path
            for file in self._files
            if path == ROOT
            or file.path.startswith(f"{path}/")
            or (is_glob(path) and glob_matches(path, file.path))
        )
        if first := next(inside, None):
            return [first]
        found = [file for file in self._files if file.path.endswith(f"/{path}")]
        if not found and (dotted := _DOTTED_NAME.fullmatch(name.strip("` ").removesuffix("()"))):
            found = list(self._spelling(re.findall(r"[\w$]+", dotted[0])))
        is_too_much = sum(file.size for file in found) > _MOST_BYTES_FOR_A_NAME
        return None if is_too_much else [file.path for file in found]

    @cached_property
    def _files(self) -> list[ChangedFile]:
        return [file for file in scan(None, self._root, None).changed if not file.skip_reason]

    def _spelling(self, words: Sequence[str]) -> Iterator[ChangedFile]:
        """The code that has the last word, and each of the others in its text or its path."""
        *outer, last = (word.encode(errors="replace") for word in words)
        whole_word, size = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(last)), 0
        for file in self._files:
            if language_for(file.path):
                text = self._bytes_of(file.path)
                around = f"{self._root.name}/{file.path}".encode(errors="replace")
                has_all = last in text and all(word in text or word in around for word in outer)
                if has_all and whole_word.search(text):
                    yield file
                    if (size := size + file.size) > _MOST_BYTES_FOR_A_NAME:
                        return

    def _bytes_of(self, path: str) -> bytes:
        with suppress(OSError):
            status = (self._root / path).lstat()
            return read_content(self._root, path, status, is_code=True).source or b""
        return b""


def _path_in(root: Path, name: str) -> str:
    return relative_path(root, Address.parse(_LINES.sub("", name.strip("` "))).path)
