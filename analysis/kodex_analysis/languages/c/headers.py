"""Where an `#include` leads, and so which of a name's definitions a file can see."""

import posixpath

from kodex_analysis.extraction.facts import Key, fingerprint
from kodex_analysis.extraction.syntax import words
from kodex_analysis.resolution.names import shared_length
from kodex_analysis.resolution.project import File
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.values import Kind, Value, either

INCLUDES = "#include"  # the member under which a file holds its headers

_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++")
_SYSTEM_HEADERS = words(
    "assert.h ctype.h errno.h fcntl.h float.h inttypes.h io.h limits.h locale.h malloc.h math.h"
    " memory.h poll.h process.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h"
    " stdlib.h string.h strings.h time.h unistd.h wchar.h windows.h"
)
# A project that defines one of these stands in for it on some systems only.
SYSTEM_FUNCTIONS = words(
    "abort accept assert bind calloc close connect exit fclose fopen fprintf free fstat getenv"
    " getline listen lseek malloc memcmp memcpy memmove memset mmap open poll printf read realloc"
    " recv send sleep snprintf socket sprintf stat strcasecmp strcmp strcpy strdup strerror strlcpy"
    " strlen strncmp strncpy strndup strnlen time unlink vsnprintf write min max offsetof"
    " access chdir chmod dup fileno getcwd getpid isatty kill mkdir rmdir signal strtoll strtoull"
)


def find(resolver: Resolver, includer: str, specifier: str) -> Value | None:
    """The specifier keeps its brackets or quotes. No build file is read for the search path."""
    path, is_quoted = specifier[1:-1], specifier.startswith('"')
    if is_quoted:
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), path))
        if found := resolver.module(beside):
            return found
    elif path in _SYSTEM_HEADERS or path.startswith("sys/"):
        return None
    headers: list[File] = resolver.memory.recall((INCLUDES, path), [], _candidates, resolver, path)
    if len(headers) > 1:
        headers = sorted(headers, key=lambda h: (-shared_length(h.path, includer), len(h.path)))
    return Value(Kind.MODULE, headers[0].scope(0)) if headers else None


def _candidates(resolver: Resolver, path: str) -> list[File]:
    name = posixpath.basename(path)
    namesakes = resolver.project.paths_with(Key.basename(name))
    paths = [each for each in namesakes if f"/{each}".endswith("/" + path.lstrip("./"))]
    if not paths and len(namesakes) == 1 and not name.islower():
        paths = namesakes  # Build systems gather headers under a framework's name.
    return list(filter(None, map(resolver.project.file, paths)))


def _included(resolver: Resolver, file: File) -> set[File]:
    """The file, and all that it includes, however indirectly."""
    seen, waiting = {file}, [file]
    while waiting:
        includer = waiting.pop()
        key = includer, INCLUDES
        headers: list[File] = resolver.memory.recall(key, [], _headers, resolver, includer)
        for header in headers:
            if header not in seen:
                seen.add(header)
                waiting.append(header)
    return seen


def _headers(resolver: Resolver, file: File) -> list[File]:
    resolver.note(file.scope(0), INCLUDES)
    specifiers = (file.expressions[n][1] for n in file.scope(0).members.get(INCLUDES, ()))
    modules = (find(resolver, file.path, specifier) for specifier in specifiers)
    return [module.definition.file for module in modules if module and module.definition]


def visible(
    resolver: Resolver, seen_from: File, global_name: str, found: list[tuple[File, Value]]
) -> list[tuple[File, Value]]:
    """What the file's headers hold, and the definitions that the linker gives their prototypes."""
    if not found or global_name.startswith("std."):
        return []
    included: set[File] = resolver.memory.recall(
        (seen_from, "included"), set(), _included, resolver, seen_from
    )
    seen = _without_tags([(file, value) for file, value in found if file in included])
    held = [each for _, value in seen for each in value.alternatives]
    declared = [each for each in held if each.definition and not each.definition.is_node]
    if seen and (not declared or (len(declared) < len(held) and not seen_from.rules.overloads)):
        return seen
    # A header may count on what its includer has included before it.
    trusts_headers = not seen and not seen_from.path.endswith(_SOURCE_SUFFIXES)
    may_be_undeclared = trusts_headers or seen_from.path.endswith(".c")
    if not seen and (global_name in SYSTEM_FUNCTIONS or not may_be_undeclared):
        return []
    kinds = {each.kind for each in declared} or {Kind.FUNCTION}
    linked = [
        (file, either(values))
        for file, value in (*found, *_defined_outside(resolver, seen_from, global_name))
        if seen or seen_from.is_test or not file.is_test
        if (values := [each for each in value.alternatives if _is_linked(each, kinds)])
        or (trusts_headers and not file.path.endswith(_SOURCE_SUFFIXES) and (values := [value]))
    ]
    return seen + [pair for pair in linked if pair not in seen]


def _is_linked(value: Value, kinds: set[int]) -> bool:
    definition = value.definition
    if definition is None or not definition.is_node or {"internal", "macro"} & {*definition.marks}:
        return False
    return value.kind in kinds


def _defined_outside(resolver: Resolver, file: File, global_name: str) -> list[tuple[File, Value]]:
    """`void kitchen::open() {}`, where `kitchen` is a namespace."""
    namespace, _, name = global_name.rpartition(".")
    if not namespace:
        return []
    key = Key.extension(file.family, namespace.rpartition(".")[2])
    resolver.memory.note(fingerprint(key))
    return [
        (holder, Value(Kind.FUNCTION, function))
        for holder in resolver.project.files_with(key)
        for function in holder.methods.get(name, ())
        if function.owner_name and f".{namespace}".endswith(f".{function.owner_name}")
    ]


def _without_tags(found: list[tuple[File, Value]]) -> list[tuple[File, Value]]:
    """The function `stat` hides `struct stat`."""
    if not any(held.kind == Kind.FUNCTION for _, value in found for held in value.alternatives):
        return found
    kept = ((file, [h for h in value.alternatives if h.kind != Kind.TYPE]) for file, value in found)
    return [(file, either(values)) for file, values in kept if values]
