"""What an expression may stand for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from kodex_analysis.resolution.project import Definition

SELF: Final = "Self"
UNPROVEN: Final = "?"  # the library name of a member that a type is only assumed to inherit
MAX_ALTERNATIVES = 32
MAX_NESTED_VALUES = 128

Substitution = Mapping[str, "Value"]


class Kind:
    UNKNOWN: Final = 0
    TYPE: Final = 1
    INSTANCE: Final = 2
    SUPER: Final = 3
    FUNCTION: Final = 4
    MODULE: Final = 5  # a file or an inline module; with no definition, the folder `name`
    NAMESPACE: Final = 6
    PARAMETER: Final = 7  # a value of the type parameter `name`; the argument is its bound
    EITHER: Final = 8
    # From outside the project:
    EXTERNAL: Final = 9  # a module, type or function
    EXTERNAL_INSTANCE: Final = 10
    EXTERNAL_METHOD: Final = 11  # the argument is its receiver


EXTERNAL_KINDS = frozenset({Kind.EXTERNAL, Kind.EXTERNAL_INSTANCE, Kind.EXTERNAL_METHOD})


class Value(NamedTuple):
    kind: int
    definition: Definition | None = None
    arguments: tuple[Value, ...] = ()  # type arguments as instances, or the alternatives
    name: str = ""  # SELF on a type or an instance that stands for whichever receiver it has
    known: Substitution | None = None  # the type parameters around a function or an object
    origin: Definition | None = None  # the constant or property that it was read from
    library_name: str = ""  # of something external, dotted as it is imported

    @property
    def alternatives(self) -> tuple[Value, ...]:
        return self.arguments if self.kind == Kind.EITHER else (self,)


UNKNOWN = Value(Kind.UNKNOWN)


def external(name: str, library_name: str = "") -> Value:
    return Value(Kind.EXTERNAL, None, (), name, None, None, library_name)


def builtin(name: str, *contents: Value) -> Value:
    return Value(Kind.EXTERNAL_INSTANCE, None, bounded(contents), name)


def bounded(arguments: tuple[Value, ...]) -> tuple[Value, ...]:
    """Without their own arguments if those are too many: `x = (x, x)` doubles at each step."""
    nested = list(arguments)
    for value in nested:
        nested += value.arguments
        if value.known:
            nested += value.known.values()
        if len(nested) > MAX_NESTED_VALUES:
            return tuple(map(_bare, arguments))
    return arguments


def _bare(value: Value) -> Value:
    needs_arguments = value.kind in (Kind.EITHER, Kind.PARAMETER, Kind.EXTERNAL_METHOD)
    return UNKNOWN if needs_arguments else value._replace(arguments=(), known=None)


def either(values: Iterable[Value | None]) -> Value:
    """What is unknown is left out, so that `x = None` hides no later `x = Oven()`."""
    found: list[Value] = []
    for value in values:
        if value is None:
            continue
        for alternative in value.arguments if value.kind == Kind.EITHER else (value,):
            if (alternative.kind or alternative.origin) and alternative not in found:
                found.append(alternative)
    if len(found) > 1:
        return Value(Kind.EITHER, None, tuple(found[:MAX_ALTERNATIVES]))
    return found[0] if found else UNKNOWN


def type_of(value: Value) -> Value:
    if value.kind == Kind.EITHER:
        return either(map(type_of, value.arguments))
    if value.kind == Kind.INSTANCE:
        return Value(Kind.TYPE, *value[1:5])
    if value.kind == Kind.EXTERNAL_INSTANCE:
        return Value(Kind.EXTERNAL, *value[1:5], None, value.library_name)
    return value


def substitute(value: Value, known: Substitution) -> Value:
    """Put what is known in the place of type parameters and of `Self`."""
    kind, definition, arguments, name, inner, origin, library_name = value
    if kind == Kind.PARAMETER:
        return known.get(name, value)
    if definition:
        if name == SELF and SELF in known:
            return type_of(known[SELF]) if kind == Kind.TYPE else known[SELF]
        if kind == Kind.FUNCTION or definition.kind == "object":
            if inner:
                outer = bounded(tuple(substitute(held, known) for held in inner.values()))
                known = {**known, **dict(zip(inner, outer, strict=True))}
            return Value(kind, definition, arguments, name, known, origin)
    if not arguments:
        return value
    arguments = tuple(substitute(argument, known) for argument in arguments)
    if kind == Kind.EITHER:
        return either(arguments)
    return Value(kind, definition, bounded(arguments), name, inner, origin, library_name)
