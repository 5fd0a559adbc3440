"""From the many ways in which people name code to the nodes that they mean."""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.paths import as_git_spells, name_of, storable
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.system.address import AT_LINE, Address
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.symbols import FIELD, PLACE_KINDS, TYPE_KINDS, Node

MAX_NAME_LENGTH = 1000
_LISTED_CANDIDATES = 10
_MAX_IMPORTED_PARTS = 12
_SEPARATOR = re.compile(r"::|->|[.#/\\:]")
_UUID = re.compile(r"[\da-f-]{36}")
_PACKAGE_FILES = frozenset({"__init__", "index", "mod", "lib", "init"})


class UnknownSymbolError(KodexError):
    """A name means no node, or several. `candidates` are what it might have meant."""

    def __init__(self, message: str, candidates: Sequence[Node] = ()) -> None:
        shown = [f"{node.address} (line {node.line})" for node in candidates[:_LISTED_CANDIDATES]]
        if hidden := len(candidates) - len(shown):
            shown.append(f"and {hidden:,} more")
        super().__init__("\n  ".join([message, *shown]))
        self.candidates = list(candidates)


def lookup(index: IndexReader, name: str) -> Node:
    name = storable(name)
    found = matches(index, name)
    if len(found) == 1:
        return found[0]
    shown = repr(name[:200])
    if found:
        raise UnknownSymbolError(f"{shown} could mean any of these. Name one in full:", found)
    at_line = AT_LINE.fullmatch(name)
    path = relative_path(index.root, Address.parse(at_line[1] if at_line else name).path)
    if reason := index.db.value("SELECT skip_reason FROM files WHERE path = ?", (path,)):
        raise UnknownSymbolError(f"{path} is not indexed: {reason}.")
    if at_line and (file := index.place(path)) and file.kind == "file":
        raise UnknownSymbolError(f"{path} ends at line {file.end_line:,}.")
    if renamed := index.successors(name):
        raise UnknownSymbolError(f"{shown} has been renamed or moved. It is now:", renamed)
    from kodex_analysis.index.fuzzy import similar_nodes
    from kodex_analysis.index.parts import parts_anywhere, reading_problem, similar_parts

    if problem := reading_problem(path, index.source(path)):
        raise UnknownSymbolError(f"{shown} cannot be found, as {problem}.")
    if AT_LINE.fullmatch(name) and not matches(index, path):
        name = path  # its lines are beside the point
    close = similar_parts(index, path, Address.parse(name).name) or parts_anywhere(index, name)
    close = close or [node for node, _ in similar_nodes(index, name, limit=5)]
    if name == path and _is_file_name(path):
        hint = " Did you mean:" * bool(close)
        raise UnknownSymbolError(f"There is no file {path[:200]} in this project.{hint}", close)
    hint = "Did you mean:" if close else "Name it as path::Class.method or path:LINE."
    if "::" in name and "." in path and not matches(index, path):
        hint = f"There is no file {path[:200]}. {hint}"
    raise UnknownSymbolError(f"Nothing in this project is named {shown}. {hint}", close)


def _is_file_name(path: str) -> bool:
    """Not `Cart.total`, which has a suffix too."""
    return bool(posixpath.splitext(path)[1]) and ("/" in path or language_for(path) is not None)


def matches(index: IndexReader, name: str) -> list[Node]:
    """What `name` can mean exactly, in the first of its forms that means anything."""
    name = storable(name).strip().strip("`").removesuffix("()")
    if not name or len(name) > MAX_NAME_LENGTH:
        return []
    forms = (_by_uuid, _by_line, _by_address, _by_place, _by_dotted_name, _by_path_ending)
    for form in (*forms, _by_field_name):
        if found := form(index, name):
            return _one_for_each_address(found)
    return []


def picks_one_overload(name: str, node: Node) -> bool:
    """Whether `name`, which means `node`, sets it apart from others at the same address."""
    is_precise = name.strip().lower() == node.uuid or AT_LINE.fullmatch(name.strip())
    language = language_for(node.source_file) if is_precise else None
    return bool(language and language.rules.overloads)


def relative_path(root: Path, path: str) -> str:
    """A path as the index spells it. One outside the project stays outside."""
    given = Path(path.replace("\\", "/").replace("\0", ""))
    if given.is_absolute():
        through_links = Path(os.path.realpath(given.parent), given.name)
        for spelling in (given, through_links, Path(os.path.realpath(given))):
            if spelling.is_relative_to(root):
                given = spelling.relative_to(root)
                break
    return as_git_spells(posixpath.normpath(given.as_posix()))


def _one_for_each_address(nodes: list[Node]) -> list[Node]:
    """Overloads, and a property's getter and setter, share a name: the longest stands for them."""
    chosen: dict[str, Node] = {}
    for node in nodes:
        rival = chosen.setdefault(node.address, node)
        chosen[node.address] = max(
            rival, node, key=lambda n: (n.kind != FIELD, n.end_line - n.line)
        )
    return list(chosen.values())


def _by_uuid(index: IndexReader, name: str) -> list[Node]:
    uuid = name.lower()
    nodes = index.select("nodes.uuid = ?", (uuid,))
    if nodes or not _UUID.fullmatch(uuid):
        return nodes
    from kodex_analysis.index.parts import part_by_uuid

    return part_by_uuid(index, uuid)


def _by_line(index: IndexReader, name: str) -> list[Node]:
    if not (match := AT_LINE.fullmatch(name)):
        return []
    nodes = [_at(index, file.source_file, int(match[2])) for file in _files(index, match[1])]
    return [node for node in nodes if node]


def _at(index: IndexReader, path: str, line: int) -> Node | None:
    node = index.node_at(path, line)
    if node is None or node.kind != "file":
        return node
    from kodex_analysis.index.parts import part_at

    return part_at(index, path, line) or node


def _by_address(index: IndexReader, name: str) -> list[Node]:
    path, separator, symbol = name.partition("::")
    if not separator:
        path, separator, symbol = name.partition(":")
    if not separator:
        return []
    paths = [file.source_file for file in _files(index, path)]
    nodes = [node for each in paths for node in index.nodes_in(each)]
    if paths and not nodes:
        from kodex_analysis.index.parts import parts_named

        return [node for each in paths for node in parts_named(index, each, symbol)]
    dotted = ".".join(_SEPARATOR.split(symbol))
    endings = [node for node in nodes if node.qualified_name.endswith(f".{dotted}")]
    return (
        [node for node in nodes if node.qualified_name in (symbol, dotted)]
        or [node for node in endings if node.kind != FIELD]
        or endings
    )


def _files(index: IndexReader, path: str) -> list[Node]:
    exact = index.place(relative_path(index.root, path))
    places = [exact] if exact else _by_path_ending(index, path)
    return [place for place in places if place.kind == "file"]


def _by_place(index: IndexReader, name: str) -> list[Node]:
    place = index.place(relative_path(index.root, name))
    return [place] if place else []


def _by_path_ending(index: IndexReader, name: str) -> list[Node]:
    """Also the whole path, where the disk has its accents composed in another way."""
    path = relative_path(index.root, name)
    labels = {name_of(path), *(normalize(form, name_of(path)) for form in ("NFC", "NFD"))}
    nodes = (node for label in sorted(labels) for node in index.named(label))
    places = [(normalize("NFC", n.source_file), n) for n in nodes if n.kind in PLACE_KINDS]
    wanted = normalize("NFC", path)
    whole = [place for spelled, place in places if spelled == wanted]
    return whole or [place for spelled, place in places if spelled.endswith(f"/{wanted}")]


def _by_dotted_name(index: IndexReader, name: str) -> list[Node]:
    """`reverse`, `Cart.total`, `shop.cart.Cart.total`, or a module such as `shop.cart`."""
    parts = [part for part in _SEPARATOR.split(name) if part not in ("", "crate")] or [name]
    symbols = [node for node in index.named(parts[-1]) if node.kind not in PLACE_KINDS]
    # Where a constructor bears its class's name, that name alone means the class.
    if parts[-2:] != parts[-1:] * 2:
        constructors = {f"{n.qualified_name}.{n.label}" for n in symbols if n.kind in TYPE_KINDS}
        symbols = [node for node in symbols if node.qualified_name not in constructors]
    if len(parts) == 1:
        return symbols
    spelled_out = [node for node in symbols if _full_name(index, node)[-len(parts) :] == parts]
    return (
        [node for node in spelled_out if node.qualified_name.split(".")[-len(parts) :] == parts]
        or spelled_out
        or [node for node in index.named(name) if node.kind not in PLACE_KINDS]
        or _as_imported(index, parts)
        or _modules(index, parts)
        or _exported(index, parts, symbols)
    )


def _by_field_name(index: IndexReader, name: str) -> list[Node]:
    """Tried last, as fields share their names with much else."""
    parts = [part.lstrip("@$") for part in _SEPARATOR.split(name) if part] or [name]
    fields = index.named(parts[-1], fields=True)
    return [node for node in fields if _full_name(index, node)[-len(parts) :] == parts]


def _modules(index: IndexReader, parts: list[str]) -> list[Node]:
    nearby = index.select(
        "(label = ?1 OR label BETWEEN ?1 || '.' AND ?1 || '/') AND position IS NULL "
        "AND (files.language IS NOT NULL OR file_id IS NULL)",
        (parts[-1],),
    )
    return [node for node in nearby if _module_name(index, node)[-len(parts) :] == parts]


def _as_imported(index: IndexReader, parts: list[str]) -> list[Node]:
    """Through aliases, re-exports and inherited members."""
    if len(parts) > _MAX_IMPORTED_PARTS:
        return []
    from kodex_analysis.index.definitions import resolve_name

    node = resolve_name(index, ".".join(parts))
    return [node] if node and node.kind not in PLACE_KINDS else []


def _exported(index: IndexReader, parts: list[str], symbols: list[Node]) -> list[Node]:
    """A package hands on what its files define: `rxjs.map` is in `rxjs/operators/map.ts`."""
    by_distance: dict[int, list[Node]] = {}
    for node in symbols:
        own = node.qualified_name.split(".")
        package = parts[: -len(own)]
        if parts[-len(own) :] != own or not package:
            continue
        module = _module_name(index, node)
        ends = [n for n in range(len(module) + 1) if module[:n][-len(package) :] == package]
        if ends:
            by_distance.setdefault(1000 * node.is_test + len(module) - ends[-1], []).append(node)
    return by_distance[min(by_distance)] if by_distance else []


def _module_name(index: IndexReader, node: Node) -> list[str]:
    path = node.source_file
    if node.kind == "file" or node.kind not in PLACE_KINDS:
        path = posixpath.splitext(path)[0]
    names = [index.root.name, *(name for name in path.split("/") if name != "src")]
    is_package_file = names[-1] in _PACKAGE_FILES and node.kind not in PLACE_KINDS
    return names[:-1] if is_package_file else names


def _full_name(index: IndexReader, node: Node) -> list[str]:
    return [*_module_name(index, node), *node.qualified_name.split(".")]
