"""Looks names up in scopes, modules and shared namespaces."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from kodex_analysis.extraction.facts import Key, Op, fingerprint
from kodex_analysis.extraction.regions import CLASS_KINDS, SHARED_KINDS
from kodex_analysis.resolution.project import Aspect, Definition, File, PathTest
from kodex_analysis.resolution.values import EXTERNAL_KINDS, UNKNOWN, Kind, Value, either, external

if TYPE_CHECKING:
    from kodex_analysis.resolution.resolver import Resolver

# An external receiver seems to have every member.
_ANYTHING_MAY_GIVE = (Kind.EXTERNAL, Kind.EXTERNAL_METHOD)


class Names:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._memory = resolver.memory

    def find(self, scope: Definition, name: str, *, is_type: bool = False) -> Value:
        """What a bare name means in a scope."""
        current: Definition | None = scope
        while current:
            if found := self._in_scope(current, name, is_type):
                return found
            current = current.outer
        return scope.file.rules.find_global(self._resolver, scope, name) or external(name, name)

    def _in_scope(self, scope: Definition, name: str, is_type: bool) -> Value | None:
        if scope.kind in SHARED_KINDS:
            found = self._in_shared_scope(scope, name)
            if is_type and found and all(map(_is_function, found.alternatives)):
                found = None  # A factory may bear the name of a library's type.
        elif scope.file.rules.implicit_self and (scope.kind in CLASS_KINDS or scope.owner):
            found = self._resolver.members.implicit(scope, name, is_type)
        else:
            found = None
        if not found and not is_type and (receiver := self.implicit_receiver(scope)):
            member = self._resolver.member(receiver, name, scope.file)
            found = member if member and member.kind not in _ANYTHING_MAY_GIVE else None
        self._resolver.note(scope, Aspect.WILDCARDS)
        return found or self._through(scope, scope.opened, name)

    def implicit_receiver(self, scope: Definition) -> Value | None:
        if not scope.file.rules.implicit_receivers or scope.kind in SHARED_KINDS:
            return None
        receiver = self._resolver.signature_part(scope, scope.receiver)
        return receiver if receiver.kind else None

    def shared_levels(self, scope: Definition, name: str) -> Iterator[list[Value]]:
        """All that a file or a namespace offers under the name: its imports, then its own."""
        own = list((self.own(scope, name) or UNKNOWN).alternatives)
        defined = [held for held in own if held.definition and held.definition.file is scope.file]
        yield [held for held in own if held not in defined]
        for namespace in self._visible_namespaces(scope, scope.global_name or ""):
            found = self.in_namespace(namespace, name, scope.file)
            yield list(either([*defined, found]).alternatives)
            defined = []

    def nearest(self, functions: list[Value], origin: File) -> list[Value]:
        """Of functions that several programs each define for themselves, those of `origin`."""
        by_file = [(f.definition.file, f) for f in functions if f.definition]
        is_shared = all(f.definition and f.definition.kind == "function" for f in functions)
        if len(functions) < 2 or not is_shared:
            return functions
        return [function for _, function in _nearest(by_file, origin, self._shape)]

    def _shape(self, value: Value) -> object:
        """What tells apart the things of one name that one program can hold."""
        definition = value.definition
        if definition is None:
            return ()
        shape: tuple[object, ...] = value.kind, definition.is_node, definition.arity
        if definition.file.rules.overloads:
            self._resolver.note(definition, Aspect.SIGNATURE)
            shape += (len(definition.type_parameters),)
            if value.kind == Kind.FUNCTION:
                shape += self._resolver.overloads.signature(value)
        return shape

    def own(self, scope: Definition, name: str) -> Value | None:
        """What the scope itself binds to the name."""
        self._resolver.note(scope, name)
        numbers = scope.members.get(name)
        if numbers is None:
            return None
        if len(numbers) == 1:
            return self._resolver.declared(scope.file, numbers[0])
        return either(self._resolver.declared(scope.file, number) for number in numbers)

    def _in_shared_scope(self, scope: Definition, name: str) -> Value | None:
        own = self.own(scope, name)
        if scope.global_name is None or (own and name in scope.hidden):
            return own
        if own and all(_is_complete(value) for value in own.alternatives):
            return own
        for namespace in self._visible_namespaces(scope, scope.global_name):
            if found := self.in_namespace(namespace, name, scope.file):
                is_package = found.kind == Kind.NAMESPACE
                # In Java, `import a.*` outranks a package that happens to bear the name.
                return (is_package and self._through(scope, scope.opened, name)) or found
        return own

    def _visible_namespaces(self, scope: Definition, namespace: str) -> Iterator[str]:
        yield namespace
        while scope.file.rules.sees_parent_namespaces and "." in namespace:
            namespace = namespace.rpartition(".")[0]
            yield namespace
        if namespace and scope.kind == "file":
            yield ""

    def _through(self, scope: Definition, wildcards: tuple[int, ...], name: str) -> Value | None:
        if not wildcards:
            return None
        key = scope, Aspect.WILDCARDS, wildcards, name
        return self._memory.recall(key, None, self._first_exporting, scope.file, wildcards, name)

    def _first_exporting(self, file: File, wildcards: tuple[int, ...], name: str) -> Value | None:
        return next(self._exporting(file, wildcards, name), None)

    def through_each(self, scope: Definition, name: str) -> Iterator[Value]:
        """What each of a scope's wildcard imports has under the name."""
        self._resolver.note(scope, Aspect.WILDCARDS)
        return self._exporting(scope.file, scope.opened, name)

    def _exporting(self, file: File, wildcards: tuple[int, ...], name: str) -> Iterator[Value]:
        for number in wildcards:
            # One import may mean several modules, among which the build chooses.
            sources = self._resolver.declared(file, number).alternatives
            found = [self._exported_by(source, name, file) for source in sources]
            if found := [each for each in found if each and each.kind != Kind.EXTERNAL_METHOD]:
                yield either(found) if file.rules.statically_typed else found[0] or UNKNOWN

    def _exported_by(self, source: Value, name: str, file: File) -> Value | None:
        if source.kind == Kind.NAMESPACE:
            return self.in_namespace(source.name, name, file)
        is_own = source.kind and source.kind not in EXTERNAL_KINDS
        return self._resolver.member(source, name, file) if is_own else None

    def in_module(self, module: Value, name: str, seen_from: File) -> Value | None:
        scope = module.definition
        rules = scope.file.rules if scope else seen_from.rules
        key = scope, Op.MEMBER, name
        found = self._memory.recall(key, None, self._exported, scope, name) if scope else None
        if found and (found.kind or found.origin):
            return found
        # `from . import views` in a package's own file leads back to the same question.
        return rules.find_submodule(self._resolver, module, name) or found

    def _exported(self, scope: Definition, name: str) -> Value | None:
        own = self.own(scope, scope.file.rules.export_prefix + name)
        if own is None and scope.kind == "namespace":
            own = self.own(scope, name)  # An ambient one exports without saying so.
        if own and name not in scope.hidden:
            return own
        self._resolver.note(scope, Aspect.WILDCARDS)
        return self._through(scope, scope.passed_on, name)

    def in_namespace(self, namespace: str, name: str, seen_from: File) -> Value | None:
        global_name = f"{namespace}.{name}" if namespace else name
        found = seen_from.rules.visible(self._resolver, seen_from, global_name)
        if len(found) > 1:
            found = _nearest(found, seen_from, self._shape)
        if found:
            values = either([value for _, value in found]).alternatives
            return either(map(self._resolver.members.read_property, values))
        if self._resolver.project.has(Key.namespace(seen_from.family, global_name)):
            return Value(Kind.NAMESPACE, name=global_name)
        return None

    def published(
        self, family: str, global_name: str, wanted: PathTest | None = None
    ) -> list[tuple[File, Value]]:
        """What each file defines under a global name."""
        return [
            (file, either(self._resolver.declared(file, number) for number in numbers))
            for file, numbers in self.publishers(family, global_name, wanted)
        ]

    def publishers(
        self, family: str, global_name: str, wanted: PathTest | None = None
    ) -> list[tuple[File, tuple[int, ...]]]:
        key = Key.global_name(family, global_name)
        self._memory.note(fingerprint(key))
        files = self._resolver.project.files_with(key, wanted)
        return [(file, file.facts.published.get(global_name, ())) for file in files]


def _is_function(value: Value) -> bool:
    return value.kind == Kind.FUNCTION and bool(value.definition and value.definition.name)


def _is_complete(value: Value) -> bool:
    """Not a declaration of something defined elsewhere, nor one of several overloads."""
    definition = value.definition
    if value.kind == Kind.NAMESPACE:
        return False
    if definition is None or value.kind not in (Kind.FUNCTION, Kind.TYPE):
        return True
    is_overloadable = value.kind == Kind.FUNCTION and definition.file.rules.overloads
    return definition.is_node and not is_overloadable


def _nearest(
    found: list[tuple[File, Value]], origin: File, shape: Callable[[Value], object]
) -> list[tuple[File, Value]]:
    """One name defined in several files is several programs, unless the functions differ."""

    def distance(file: File) -> tuple[bool, bool, int]:
        shared = shared_length(file.path, origin.path)
        return file is not origin, file.is_test and not origin.is_test, -shared

    ranks = [(tuple(map(shape, value.alternatives)), distance(file)) for file, value in found]
    nearest: dict[tuple[object, ...], tuple[bool, bool, int]] = {}
    for shapes, far in ranks:
        nearest[shapes] = min(far, nearest.get(shapes, far))
    return [
        pair for pair, (shapes, far) in zip(found, ranks, strict=True) if far == nearest[shapes]
    ]


def shared_length(path: str, other: str) -> int:
    """Of their `commonpath`, which is several times slower."""
    length = 0
    for part, other_part in zip(path.split("/"), other.split("/"), strict=False):
        if part != other_part:
            break
        length += len(part) + 1
    return max(length - 1, 0)
