"""Probable targets for a method call whose receiver has no known type."""

from collections.abc import Sequence

from kodex_analysis.extraction.facts import Key, fingerprint
from kodex_analysis.resolution.overloads import VIABLE
from kodex_analysis.resolution.project import Definition, File
from kodex_analysis.resolution.resolver import Resolver

MIN_TELLING_WORD = 3

_ONLY_ONE = "no other type has a method of this name"


def guess(
    resolver: Resolver, file: File, name: str, word: str, arguments: Sequence[int] | None
) -> tuple[Definition, str] | None:
    """The method, and the evidence for it. `word` is what the receiver is called."""
    if arguments is None:
        key = file.rules, "guess", name, word, file.is_test
        found = resolver.memory.recall(key, None, _likeliest, resolver, file, name, word, None)
    else:
        found = _likeliest(resolver, file, name, word, arguments)
    if found and found[1] == _ONLY_ONE and not (_is_distinctive(name) or found[0].file is file):
        return None
    return found


def _likeliest(
    resolver: Resolver, file: File, name: str, word: str, arguments: Sequence[int] | None
) -> tuple[Definition, str] | None:
    key = file.family, "methods", name, file.is_test
    methods: list[tuple[Definition, Definition]] = resolver.memory.recall(
        key, [], _methods_named, resolver, file.family, name, file.is_test
    )
    if arguments is not None:
        functions = [resolver.defined(method) for _, method in methods]
        score, best = resolver.overloads.best(functions, file, arguments)
        methods = [
            m for m, f in zip(methods, functions, strict=True) if score > VIABLE and f in best
        ]
    if not methods:
        return None
    is_common = name in file.rules.common_methods
    named = [pair for pair in methods if _resembles(word, pair[0].name, in_full=is_common)]
    if name not in file.rules.library_methods and (method := _root_of(resolver, named)):
        return method, "the receiver is named after the method's type"
    if is_common:
        return None
    for type_, of_all in methods:
        if type_.global_name in file.rules.top_types:
            return of_all, "the project gives this method to every object"
    method = _root_of(resolver, methods)
    return (method, _ONLY_ONE) if method else None


def _methods_named(
    resolver: Resolver, family: str, name: str, with_tests: bool
) -> list[tuple[Definition, Definition]]:
    """Each after its type. Product code never calls a test's fake."""
    key = Key.method(family, name)
    resolver.memory.note(fingerprint(key))
    found = []
    for file in resolver.project.few_files_with(key, with_tests=with_tests):
        for method in file.methods.get(name, ()):
            holder = method if method.owner else method.outer
            type_ = resolver.self_of(holder).definition if holder else None
            if type_ and type_.name:
                found.append((type_, method))
    return found


def _root_of(resolver: Resolver, methods: list[tuple[Definition, Definition]]) -> Definition | None:
    """The method that all the others override, if there is one."""
    lines = [
        {type_, *(ancestor.definition for ancestor in resolver.members.ancestry(type_))}
        for type_, _ in methods
    ]
    return next((method for type_, method in methods if all(type_ in line for line in lines)), None)


def _resembles(word: str, type_name: str, *, in_full: bool) -> bool:
    """`new_order` is likely to hold an `Order`, and `order` may well hold a `SalesOrder`."""
    word, type_name = word.replace("_", "").lower(), type_name.replace("_", "").lower()
    shorter, longer = (type_name, word) if in_full else sorted((word, type_name), key=len)
    return len(shorter) >= MIN_TELLING_WORD and longer.endswith(shorter)


def _is_distinctive(name: str) -> bool:
    """A name of one word is as likely to belong to a library."""
    return "_" in name or not name[1:].islower()
