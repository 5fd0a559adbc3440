"""Where an `#include` leads, and so which of a name's definitions a file can see."""

import posixpath
from functools import partial

from kodex_analysis.extraction.facts import Key, fingerprint
from kodex_analysis.extraction.syntax import words
from kodex_analysis.resolution.names import shared_length
from kodex_analysis.resolution.project import File, Project
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.values import Kind, Value, either

_INCLUDED = "included"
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
    path = _path_of(resolver.project, includer, specifier)
    return resolver.module(path) if path else None


def _path_of(project: Project, includer: str, specifier: str) -> str | None:
    path = specifier[1:-1]
    if specifier.startswith('"'):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), path))
        if project.has_file(beside):
            return beside
    elif path in _SYSTEM_HEADERS or path.startswith("sys/"):
        return None
    paths: list[str] = project.memory.recall_plain(("header", path), _candidates, project, path)
    if len(paths) > 1:
        return min(paths, key=lambda each: (-shared_length(each, includer), len(each)))
    return paths[0] if paths else None


def _candidates(project: Project, path: str) -> list[str]:
    name = posixpath.basename(path)
    namesakes = project.paths_with(Key.basename(name))
    paths = [each for each in namesakes if f"/{each}".endswith("/" + path.lstrip("./"))]
    if not paths and len(namesakes) == 1 and not name.islower():
        return namesakes  # Build systems gather headers under a framework's name.
    return paths


def _includes(project: Project, includer: str, path: str) -> bool:
    """However indirectly. A file includes itself."""
    return bool(_included(project, includer) & project.bit_of(path))


def _included(project: Project, path: str) -> int:
    """As bits, and with no file loaded: each of thousands may include a thousand others."""
    return project.memory.recall_plain((_INCLUDED, path), _walk, project, path)


def _walk(project: Project, start: str) -> int:
    memory, seen, waiting = project.memory, project.bit_of(start), [start]
    for path in waiting:
        for header in memory.recall_plain(("includes", path), _headers, project, path):
            if seen & (bit := project.bit_of(header)):
                continue
            if (_INCLUDED, header) in memory:
                seen |= _included(project, header)
            else:
                seen |= bit
                waiting.append(header)
    return seen


def _headers(project: Project, includer: str) -> list[str]:
    paths = (_path_of(project, includer, each) for each in project.specifiers_in(includer))
    return [path for path in paths if path]


def visible(resolver: Resolver, seen_from: File, global_name: str) -> list[tuple[File, Value]]:
    """What the file's headers hold, and the definitions that the linker gives their prototypes."""
    if global_name.startswith("std."):
        return []
    published = partial(resolver.names.published, seen_from.family, global_name)
    seen = _without_tags(published(partial(_includes, resolver.project, seen_from.path)))
    held = [each for _, value in seen for each in value.alternatives]
    declared = [each for each in held if each.definition and not each.definition.is_node]
    if seen and (not declared or (len(declared) < len(held) and not seen_from.rules.overloads)):
        return seen
    # A header may count on what its includer has included before it.
    trusts_headers = not seen and not seen_from.path.endswith(_SOURCE_SUFFIXES)
    may_be_undeclared = trusts_headers or seen_from.path.endswith(".c")
    if not seen and (global_name in SYSTEM_FUNCTIONS or not may_be_undeclared):
        return []
    if not (found := published()):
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
