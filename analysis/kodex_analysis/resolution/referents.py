"""What a name refers to where it is not called."""

from collections.abc import Iterator
from typing import NamedTuple

from kodex_analysis.extraction.facts import Op
from kodex_analysis.extraction.regions import CLASS_KINDS
from kodex_analysis.resolution.project import Definition, File
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.values import EXTERNAL_KINDS, UNKNOWN, UNPROVEN, Kind, Value

_TYPES = (Kind.INSTANCE, Kind.TYPE, Kind.SUPER)
_MODULES = (Kind.MODULE, Kind.NAMESPACE)


class Referent(NamedTuple):
    node_ids: list[int]
    is_bound: bool  # no other symbol of this name can be meant
    is_external: bool = False
    library_name: str | None = None


_UNKNOWN = Referent([], False)


def referent(resolver: Resolver, file: File, number: int, name: str) -> Referent:
    try:
        return _referent(resolver, file, number, name)
    except RecursionError:
        return _UNKNOWN


def _referent(resolver: Resolver, file: File, number: int, name: str) -> Referent:
    while file.expressions[number][0] == Op.GENERIC:
        number = file.expressions[number][3]
    expression = file.expressions[number]
    owner = resolver.value(file, expression[3]) if expression[0] == Op.MEMBER else None
    if owner and not owner.kind:
        return _UNKNOWN
    if fields := fields_meant(resolver, file, number, name):
        return Referent(fields, True)
    value = resolver.value(file, number)
    named = [found for found in dict.fromkeys(named_by(value)) if found.position is not None]
    outside = [
        held for held in value.alternatives if held.kind in EXTERNAL_KINDS and not held.origin
    ]
    if namesakes := [found for found in named if found.name == name]:
        return Referent(
            [found.node_id for found in namesakes], True, any(held.name == name for held in outside)
        )
    if named and (owner is None or owner.kind in _MODULES):
        return Referent(
            [found.node_id for found in named], False
        )  # Through an alias, which may be a symbol itself.
    if outside := [held for held in outside if held.kind != Kind.EXTERNAL_INSTANCE]:
        return Referent([], False, True, library_name_of(outside[0], file))
    # A field or a variable that is no symbol is bound all the same.
    is_member = owner and resolver.member(owner, expression[1], file) is not None
    return Referent([], bool(value.kind or is_member))


def fields_meant(resolver: Resolver, file: File, number: int, name: str) -> list[int]:
    """Fields bind no name of their own, so they are sought apart from other members."""
    try:
        return _fields_meant(resolver, file, number, name)
    except RecursionError:
        return []


def _fields_meant(resolver: Resolver, file: File, number: int, name: str) -> list[int]:
    expression = file.expressions[number]
    if expression[0] == Op.MEMBER:
        types = []
        for held in resolver.value(file, expression[3]).alternatives:
            for holder in held.arguments if held.kind == Kind.PARAMETER else (held,):
                types.append(file.rules.receiver_of(resolver, file, holder, expression[1]))
        return _fields_of(resolver, types, name)
    if expression[0] == Op.NAME and file.rules.implicit_self:
        types = list(_types_around(resolver, file.scope(expression[2])))
        return _fields_of(resolver, types, name)[:1]
    return []


def _fields_of(resolver: Resolver, types: list[Value], name: str) -> list[int]:
    fields = []
    for type_ in types:
        if type_.definition and type_.kind in _TYPES:
            field = resolver.members.field(type_.definition, name)
            if field and field not in fields:
                fields.append(field)
    return fields


def _types_around(resolver: Resolver, scope: Definition | None) -> Iterator[Value]:
    while scope:
        if scope.kind in CLASS_KINDS or scope.owner:
            yield resolver.self_of(scope)
        scope = scope.outer


def named_by(value: Value) -> Iterator[Definition]:
    for held in value.alternatives:
        is_named = held.kind in (Kind.FUNCTION, Kind.TYPE, Kind.MODULE) and not held.name
        definition = held.origin or (held.definition if is_named else None)
        if definition and definition.is_node:
            yield definition


def library_name_of(value: Value, file: File) -> str | None:
    """Where it is sure to be no symbol of the project: `jwt.decode`, `dict.get`."""
    first, rules = value.alternatives[0], file.rules
    if first.library_name.startswith(UNPROVEN):
        return None
    if first.kind != Kind.EXTERNAL_METHOD:
        return first.library_name or None
    if rules.separate_impls:  # Any `impl` may give any type a method.
        return None
    receiver = first.arguments[0] if first.arguments else UNKNOWN
    if "." in receiver.library_name:
        return first.library_name or None
    # The type is only inferred, so the method has to be one that such types are known to have.
    is_known = receiver.name and (
        first.name in rules.common_methods or receiver.name in rules.plain_types
    )
    return f"{receiver.name}.{first.name}" if is_known else None
