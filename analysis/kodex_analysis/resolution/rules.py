"""What a language says about where its names lead."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING

from kodex_analysis.extraction.syntax import Semantics

if TYPE_CHECKING:
    from kodex_analysis.resolution.project import Definition, File
    from kodex_analysis.resolution.resolver import Resolver
    from kodex_analysis.resolution.values import Value


class Library(Enum):
    """What a type or a method from outside the project does with the types given to it."""

    ANY = auto()  # a type that says nothing
    WRAPPER = auto()  # a type that acts as its first argument: Box<T>
    POINTER = auto()  # one whose methods return the same pointer; see `receiver_of`
    UNION = auto()  # a type that is any of its arguments
    CLASS = auto()  # the class of its argument, not an instance
    SELF = auto()
    PROMISE = auto()  # awaiting it gives its first argument
    MAP = auto()  # a container with keys first and values last
    TUPLE = auto()
    FUNCTION = auto()  # a type whose arguments are its parameters, then its result
    ITEM = auto()  # a method that returns one of its container's values
    SAME = auto()  # a method that returns a container of the same things
    VALUES = auto()  # a method that returns a list of its container's values
    CURSOR = auto()  # a method that returns an `iterator` at what a loop would run over
    PAIRS = auto()  # a method that returns a list of (key, value)
    MAPPED = auto()  # a method that returns a container of its callback's results
    APPLIED = auto()  # a method that returns its callback's result
    KEY = auto()  # a method that returns the first of a pair
    VALUE = auto()  # a method that returns the last of a pair

    def of(self, names: str) -> dict[str, Library]:
        return dict.fromkeys(names.split(), self)


class ResolutionRules(Semantics):
    # Scopes.
    separate_impls = False  # an extension overrides only its own bases, and yields to one with none
    sees_parent_namespaces = False
    open_types = False  # any type may be continued elsewhere under the same name
    extends_values = False  # an `@owner` may be a constant: `function M.run()`
    export_prefix = ""  # if set, importers see only the names that are bound with it
    whole_module_names: frozenset[str] = frozenset()  # members that stand for their module
    implicit_receivers = False  # a bare name may be a member of a scope's receiver
    extension_prefix = ""  # extension functions are bound with it, so that no bare name finds them
    shuns_defaults = False  # an overload that needs no default beats a closer one that does
    trailing_callbacks = False  # a last argument that is a lambda goes to the last parameter
    calls_construct = False  # for `Reader.callee`: a type can be called without `new`
    calls_without_brackets = False  # a `@callee` is a call only if it reaches a function

    # Types.
    call_member = "()"  # what calling an instance calls
    item_member = ""  # what indexing an instance calls
    any_member = ""  # what gives the type of members that are not declared
    await_member = ""  # what awaiting an instance calls
    indexes_pointers = False  # a type says nothing of pointers, so `p[0]` has the type of `p`
    loop_member = ""  # what gives the iterator that a loop runs over
    loops_over_keys = False  # of a map; otherwise over (key, value)
    plain_types: frozenset[str] = frozenset()  # whose methods return nothing of the project
    top_types: frozenset[str] = frozenset()  # every value is one of these
    library_bases: Mapping[str, str] = MappingProxyType({})  # nearest first, all in lower case
    library_results: Mapping[str, str] = MappingProxyType({})  # the plain type, by method
    library_properties: frozenset[str] = frozenset()  # `library_methods` that need no brackets
    looping_methods: frozenset[str] | None = None  # they pass items to a callback; None for all
    library_types: Mapping[str, Library] = MappingProxyType({})
    library_methods: Mapping[str, Library] = MappingProxyType({})
    passing_functions: frozenset[str] = frozenset()  # external; they return their arguments
    function_forwarders: frozenset[str] = frozenset()  # methods of functions that call them
    # Methods of the language's own types. A call to one of these names is never guessed.
    common_methods: frozenset[str] = frozenset()

    def find_module(self, resolver: Resolver, scope: Definition, specifier: str) -> Value | None:
        """What `Reader.module` refers to; None if it is outside the project."""
        return None

    def library_name(self, specifier: str) -> str:
        """How users spell a module that `find_module` did not find; "" if it is no library's."""
        return "" if specifier.startswith(".") else specifier

    def find_submodule(self, resolver: Resolver, module: Value, name: str) -> Value | None:
        """A member that a module's own text does not define."""
        return None

    def find_member(self, resolver: Resolver, value: Value, name: str, file: File) -> Value | None:
        """A member by the language's own order of lookup; None leaves it to the resolver's."""
        return None

    def find_global(self, resolver: Resolver, scope: Definition, name: str) -> Value | None:
        """A name that no scope defines; None if it is outside the project."""
        return None

    def receiver_of(self, resolver: Resolver, seen_from: File, value: Value, name: str) -> Value:
        """What a member of the instance is looked up in: what it points to, for example."""
        return value

    def visible(self, resolver: Resolver, seen_from: File, name: str) -> list[tuple[File, Value]]:
        """What a file can reach of all that is published under a global name."""
        return resolver.names.published(seen_from.family, name)

    def is_overridable(self, resolver: Resolver, parent: Definition, name: str) -> bool:
        """Whether a call to the parent's method can arrive at a child's."""
        return True

    def files_of_namespace(self, resolver: Resolver, name: str) -> list[File]:
        """The files that importing a whole namespace draws edges to."""
        return []

    def conformances(self, resolver: Resolver, line: list[Value]) -> list[Definition]:
        """Interfaces that the project has given to the library's types among these."""
        return []

    def implied_bases(self, resolver: Resolver, type_: Definition) -> list[Definition]:
        """Interfaces that a type implements without saying so."""
        return []
