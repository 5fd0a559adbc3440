"""The stored facts of a project, loaded as they are asked for. Every read is noted."""

from __future__ import annotations

import posixpath
from array import array
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar, cast

from kodex_analysis.extraction.facts import (
    NO_SCOPE,
    Facts,
    Key,
    Packed,
    Scope,
    fingerprint,
    unpack_scope,
)
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.resolution.memory import Memory
from kodex_analysis.resolution.rules import ResolutionRules
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.compression import decompress
from kodex_analysis.system.database import ANY_OF, Database, json_list

T = TypeVar("T")
PathTest = Callable[[str], bool]

# A question about a key that more files than this hold can be answered with "many".
FEW = 8
# This many take about 150 MB, and a remembered answer as much as three of them.
MAX_LOADED_EXPRESSIONS = 500_000
_EXPRESSIONS_AN_ANSWER = 3


class Aspect:
    """The parts of a key or a scope that a file can depend on, each by itself."""

    EXISTS = "?"
    FEW = "<"
    ALL = "="
    IDENTITY = "(identity)"
    SIGNATURE = "(signature)"
    WILDCARDS = "(wildcards)"
    MEMBERS = "(members)"
    FIELD = "field "
    SPECIFIERS = "specifiers "
    CONFIG = "config "
    CONFIGS_NAMED = "configs "


class Definition(Scope):
    """A scope of a loaded file."""

    __slots__ = ("file", "number")
    file: File
    number: int

    @property
    def outer(self) -> Definition | None:
        return None if self.parent == NO_SCOPE else self.file.scope(self.parent)

    @property
    def is_node(self) -> bool:
        return self.position is not None or self.parent == NO_SCOPE

    @property
    def node_id(self) -> int:
        """The file's own node is the last."""
        return self.file.node_ids[-1 if self.position is None else self.position]


class File:
    def __init__(self, path: str, facts: Facts, node_ids: Sequence[int], is_test: bool) -> None:
        language = language_for(path)
        assert language, "Only a file that was parsed has facts."
        self.path, self.facts, self.node_ids, self.is_test = path, facts, node_ids, is_test
        self.family, self.rules = language.family, cast(ResolutionRules, language.rules)
        self.expressions = facts.expressions
        self._scopes: dict[int, Definition] = {}

    def scope(self, number: int) -> Definition:
        definition = self._scopes.get(number)
        if definition is None:
            definition = self._scopes[number] = Definition(*unpack_scope(self.facts.scopes[number]))
            definition.file, definition.number = self, number
        return definition

    @cached_property
    def identity(self) -> int:
        """What anyone notes who is given the file."""
        return fingerprint(Aspect.IDENTITY, self.scope(0).key)

    @cached_property
    def scopes(self) -> list[Definition]:
        return [self.scope(number) for number in range(len(self.facts.scopes))]

    @cached_property
    def methods(self) -> dict[str, list[Definition]]:
        methods: dict[str, list[Definition]] = {}
        for scope in self.scopes:
            if scope.kind == "method" and scope.is_node:
                methods.setdefault(scope.name, []).append(scope)
        return methods


class FactCache:
    """What has been loaded from one version of the stored facts."""

    def __init__(self) -> None:
        self.files: dict[int, File] = {}
        self.paths: dict[int, str] = {}
        self.holders: dict[tuple[str, int], list[int]] = {}
        self.configs: dict[tuple[str, object], Any] = {}
        self.expression_count = 0

    @property
    def is_full(self) -> bool:
        return self.is_full_with(0)

    def is_full_with(self, answers: int) -> bool:
        return self.expression_count + _EXPRESSIONS_AN_ANSWER * answers > MAX_LOADED_EXPRESSIONS


class Project:
    def __init__(self, db: Database, cache: FactCache, unsaved: File | None = None) -> None:
        """`unsaved` takes the place of the stored file with its path."""
        self._db, self._cache, self._unsaved = db, cache, unsaved
        self.memory = Memory()
        self._numbers: dict[str, int] = {}

    def load(self, file_id: int) -> File:
        file = self._cache.files.get(file_id)
        if file is None:
            ((packed, node_ids, is_test),) = self._db.rows(
                "SELECT packed, node_ids, is_test FROM facts WHERE file_id = ?", (file_id,)
            )
            file = self._cache.files[file_id] = stored_file(packed, node_ids, is_test)
            self._cache.expression_count += len(file.expressions)
        return self._unsaved if self._unsaved and self._unsaved.path == file.path else file

    def _holders(self, aspect: str, key: str, limit: int) -> list[int]:
        self.memory.note(fingerprint(aspect + key))
        found = self._cache.holders.get((key, limit))
        if found is None:
            # Without the `+`, SQLite compiles the statement again each time that it is bound.
            found = self._cache.holders[key, limit] = self._db.column(
                "SELECT file_id FROM announced WHERE key = ? LIMIT +?", (key, limit)
            )
        return found

    def has(self, key: str) -> bool:
        return bool(self._holders(Aspect.EXISTS, key, 1))

    def has_file(self, path: str) -> bool:
        return self.has(Key.file(path))

    def has_folder(self, path: str) -> bool:
        """Whether any parsed file lies under it."""
        return self.has(Key.folder(path))

    def files_with(self, key: str, wanted: PathTest | None = None) -> list[File]:
        """In the order of their paths."""
        holders = self._holders(Aspect.ALL, key, -1)
        return self._loaded([h for h in holders if wanted(self._path(h))] if wanted else holders)

    def paths_with(self, key: str) -> list[str]:
        """The same, without loading them."""
        return sorted(map(self._path, self._holders(Aspect.ALL, key, -1)))

    def _path(self, file_id: int) -> str:
        paths = self._cache.paths
        if file_id not in paths:
            paths[file_id] = self._db.value("SELECT path FROM files WHERE id = ?", (file_id,))
        return paths[file_id]

    def specifiers_in(self, path: str) -> list[str]:
        """See Facts.specifiers. The file is not loaded."""
        self.memory.note(fingerprint(Aspect.SPECIFIERS + path))
        if self._unsaved and self._unsaved.path == path:
            return self._unsaved.facts.specifiers()
        sql = "SELECT packed FROM files JOIN facts ON file_id = id WHERE path = ?"
        return Packed.read(self._db.value(sql, (path,))).specifiers

    def bit_of(self, path: str) -> int:
        """Stands for the file in a set that is kept as an integer."""
        return 1 << self._numbers.setdefault(path, len(self._numbers))

    def few_files_with(self, key: str, *, with_tests: bool = True) -> list[File]:
        """None at all, if there are many. Tests count towards that even where they are unwanted."""
        holders = self._holders(Aspect.FEW, key, FEW + 1)
        if len(holders) > FEW:
            return []
        if holders and not with_tests:
            sql = f"SELECT id FROM files WHERE id IN {ANY_OF} AND NOT is_test"
            holders = self._db.column(sql, (json_list(holders),))
        return self._loaded(holders)

    def _loaded(self, file_ids: list[int]) -> list[File]:
        files = sorted(map(self.load, file_ids), key=attrgetter("path"))
        for file in files:
            self.memory.note(file.identity)
        return files

    def file(self, path: str) -> File | None:
        return next(iter(self.files_with(Key.file(path))), None)

    def configs_named(self, name: str) -> list[str]:
        """The paths of all such configuration files. See CONFIG_NAMES."""
        self.memory.note(fingerprint(Aspect.CONFIGS_NAMED + name))
        return [path for path in self._config_paths if posixpath.basename(path) == name]

    @cached_property
    def _config_paths(self) -> dict[str, None]:
        return dict.fromkeys(self._db.column("SELECT path FROM configs ORDER BY path"))

    def config(self, path: str, parse: Callable[[str], T]) -> T | None:
        """None if there is no such file, or if `parse` raises ValueError."""
        self.memory.note(fingerprint(Aspect.CONFIG + path))
        if path not in self._config_paths:
            return None
        if (path, parse) not in self._cache.configs:
            sql = "SELECT compressed FROM files JOIN sources ON file_id = id WHERE path = ?"
            try:
                parsed = parse(decompress(self._db.value(sql, (path,))).decode())
            except (ValueError, RecursionError):
                parsed = None  # It is being edited, and the next update will see it again.
            self._cache.configs[path, parse] = parsed
        config: T | None = self._cache.configs[path, parse]
        return config

    def nearest_config(self, path: str, *names: str) -> str | None:
        """The path of the first such file in the folders above `path`."""
        while path:
            path = posixpath.dirname(path)
            for name in names:
                candidate = posixpath.join(path, name)
                self.memory.note(fingerprint(Aspect.CONFIG + candidate))
                if candidate in self._config_paths:
                    return candidate
        return None


def facts_version(db: Database) -> bytes:
    """Differs whenever the stored facts do."""
    return db.value("SELECT value FROM meta WHERE key = 'facts_version'") or b""


def stored_file(packed: bytes, node_ids: bytes, is_test: bool) -> File:
    parts = Packed.read(packed)
    return File(parts.path, parts.facts(), array("q", node_ids), is_test)
