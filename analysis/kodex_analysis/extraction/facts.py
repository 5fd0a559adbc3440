"""What one file says about names and types, in terms that no language owns.

Expressions live in one table for each file and refer to each other by number. They hold no
positions, and locals are already replaced by what they were bound to, so that two versions of
a file can be compared by what they mean to other files.
"""

import marshal
import zlib
from dataclasses import dataclass, field, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, Final, NamedTuple

from kodex_analysis.system.compression import compress, decompress
from kodex_analysis.system.symbols import Symbol

# (operation, detail, scope, *operands). The comments below read "detail; operands".
Expression = tuple[Any, ...]
NOTHING: Final = 0  # the number of the expression that says nothing
NO_SCOPE: Final = -1
CONSTRUCTOR: Final = "(new)"  # the member under which one named after its type is bound
GUARD: Final = "(guard)"  # the built-in type that a type guard returns; it holds the type
RECEIVER: Final = -1  # its position among the parameters of a callback
ANY_NUMBER: Final = 1000  # of arguments


class Op:
    UNKNOWN: Final = 0
    NAME: Final = 1  # name; looked up from its scope outwards
    TYPE_NAME: Final = 2  # the same, but a field or method cannot hide it
    MEMBER: Final = 3  # name; object
    CALL: Final = 4  # ; callee, *arguments. Calling a type makes an instance
    INSTANCE: Final = 5  # ; type
    TYPE_OF: Final = 6  # ; value
    GENERIC: Final = 7  # ; type, *type arguments. On an instance it means ITEM
    EITHER: Final = 8  # ; *alternatives
    ITEM: Final = 9  # position, or -1 for any; container
    ELEMENT: Final = 10  # ; what a loop runs over
    AWAIT: Final = 11  # ; value
    BUILTIN: Final = 12  # type name; *what it holds. A literal, for example
    SELF: Final = 13  # the instance of its scope
    SUPER: Final = 14
    MODULE: Final = 15  # the specifier, for ResolutionRules.find_module
    NAMESPACE: Final = 16  # global dotted name; "" is the root
    DEFINITION: Final = 17  # its scope, as a value
    CONSTANT: Final = 18  # ; value. Its scope is the constant's symbol
    TYPE_PARAMETER: Final = 19  # name; bound
    CALLBACK_PARAMETER: Final = 20  # position. Its scope is the callback
    ARGUMENT: Final = 21  # position; call. What the callee expects there
    HINT: Final = 22  # ; value, *fallback. From a comment, whose names need not be in scope
    GUARDED: Final = 23  # ; test, value. The value, after the test on it has passed
    CALLEE: Final = 24  # "type-argument-count name"; the NAME, MEMBER or local, *arguments
    LABELLED: Final = 25  # parameter name; argument


@dataclass(slots=True, eq=False)
class Scope:
    """A file, namespace, type, function or constant. Numbers are expressions unless noted."""

    kind: str
    name: str
    parent: int  # a scope
    position: int | None  # among the file's symbols
    key: int  # stays the same while the code around it changes
    global_name: str | None  # in languages whose files share namespaces
    marks: tuple[str, ...]
    members: dict[str, tuple[int, ...]] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()  # members that other files cannot see
    fields: dict[str, int] = field(default_factory=dict)  # the positions of those that are symbols
    opened: tuple[int, ...] = ()  # wildcard imports
    passed_on: tuple[int, ...] = ()  # wildcard imports that its importers see too
    owner: int = NOTHING  # the type that it adds members to
    owner_name: str = ""  # the last part of that type's name
    bases: tuple[int, ...] = ()
    type_parameters: tuple[str, ...] = ()
    parameters: tuple[int, ...] = ()
    parameter_names: tuple[str, ...] = ()  # where arguments can be labelled with them
    arity: tuple[int, int] = (0, 0)
    result: int = NOTHING  # what a function returns, or an alias stands for
    context: int = NOTHING  # the type that its surroundings expect it to have
    receiver: int = NOTHING  # what an extension function or a lambda is called on; a companion


_scope_row = attrgetter(*(column.name for column in fields(Scope)))

# (callee or whole call, whether it is the whole call, name, line, symbol position or -1, the
# word before the name)
CallSite = tuple[int, bool, str, int, int, str]
# (expression, name, line, symbol position or -1, whether a member of it follows)
ReferenceSite = tuple[int, str, int, int, bool]
Sites = tuple[list[CallSite], list[ReferenceSite]]


class Facts(NamedTuple):
    expressions: list[Expression]
    scopes: list[bytes]  # each packed alone, as most are never asked for; the first is the file
    published: dict[str, tuple[int, ...]]  # by global name
    imports: list[tuple[int, int]]  # expression, line
    lines: list[int]  # of the symbols

    def specifiers(self) -> list[str]:
        """Of the modules that it imports as a whole."""
        imported = (self.expressions[number] for number, _ in self.imports)
        return [expression[1] for expression in imported if expression[0] == Op.MODULE]


class Key:
    """Under these keys a file announces what it holds, so that others find it unloaded."""

    @staticmethod
    def file(path: str) -> str:
        return f"f {path}"

    @staticmethod
    def folder(path: str) -> str:
        return f"d {path}"

    @staticmethod
    def basename(name: str) -> str:
        return f"b {name}"

    @staticmethod
    def global_name(family: str, name: str) -> str:
        return f"g {family} {name}"

    @staticmethod
    def namespace(family: str, name: str) -> str:
        return f"n {family} {name}"

    @staticmethod
    def extension(family: str, type_name: str) -> str:
        return f"x {family} {type_name}"

    @staticmethod
    def extension_function(family: str, name: str) -> str:
        return f"e {family} {name}"

    @staticmethod
    def method(family: str, name: str) -> str:
        return f"m {family} {name}"


def unlabelled(expressions: list[Expression], argument: int) -> int:
    op, _, _, *operands = expressions[argument]
    return int(operands[0]) if op == Op.LABELLED else argument


def fingerprint(name: str, within: int = 0) -> int:
    """A collision costs one needless resolution, never a wrong edge."""
    return zlib.crc32(name.encode("utf-8", "replace"), within)


class FileFacts(NamedTuple):
    symbols: list[Symbol]
    path: str
    keys: list[str]
    facts: Facts
    sites: Sites

    def pack(self) -> bytes:
        """In parts, so that each reader unpacks only what it needs."""
        parts: tuple[Any, Any] = tuple(self.facts), self.sites
        facts, sites = (compress(marshal.dumps(part), 1) for part in parts)
        keys = marshal.dumps(self.keys)
        return marshal.dumps((self.path, self.facts.specifiers(), keys, facts, sites))


class Packed(NamedTuple):
    path: str
    specifiers: list[str]
    packed_keys: bytes
    compressed_facts: bytes
    compressed_sites: bytes

    @classmethod
    def read(cls, packed: bytes) -> "Packed":
        return cls(*marshal.loads(packed))

    def keys(self) -> list[str]:
        keys: list[str] = marshal.loads(self.packed_keys)
        return keys

    def facts(self) -> Facts:
        return _unpacked(self.compressed_facts)

    def sites(self) -> Sites:
        sites: Sites = marshal.loads(decompress(self.compressed_sites))
        return sites


@lru_cache(maxsize=32)  # each edit of a file links it to the same others
def _unpacked(compressed: bytes) -> Facts:
    return Facts(*marshal.loads(decompress(compressed)))


def pack_scopes(scopes: list[Scope]) -> list[bytes]:
    return list(map(marshal.dumps, map(_scope_row, scopes)))


def unpack_scope(packed: bytes) -> tuple[Any, ...]:
    """The arguments of `Scope`."""
    row: tuple[Any, ...] = marshal.loads(packed)
    return row
