"""What the identifier under a cursor refers to, or a name as it would be imported."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import tree_sitter

from kodex_analysis.equivalence.qualifiers import qualifier_of
from kodex_analysis.extraction import ParsedFile
from kodex_analysis.extraction.collector import Collector
from kodex_analysis.extraction.facts import NOTHING, CallSite, Op
from kodex_analysis.extraction.nodes import text
from kodex_analysis.extraction.references import is_variable
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.stages import Stage
from kodex_analysis.resolution.call_targets import call_targets
from kodex_analysis.resolution.project import Definition, FactCache, File, Project, facts_version
from kodex_analysis.resolution.referents import fields_meant, named_by
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.system.caching import Locks
from kodex_analysis.system.symbols import Node

_ONE_FILE_OF_EACH_LANGUAGE = """
SELECT id, min(length(path)) FROM files CROSS JOIN dependencies ON file_id = id GROUP BY language
"""


class _Text:
    """The facts of one parse, which need not be the stored ones."""

    def __init__(self, index: IndexReader, parsed: ParsedFile) -> None:
        self.collector = Collector(parsed)
        is_test = index.db.value("SELECT is_test FROM files WHERE path = ?", (parsed.path,))
        # Negative, so that no stored node has them.
        ids = range(-1, -2 - len(parsed.symbols), -1)
        self.file = File(parsed.path, self.collector.facts(), ids, bool(is_test))
        self.calls_at: dict[int, list[CallSite]] = {}
        for byte, site in self.collector.calls:
            self.calls_at.setdefault(byte, []).append(site)


class _Loaded(NamedTuple):
    """What has been worked out from one version of the stored facts."""

    version: bytes
    facts: FactCache
    resolvers: WeakKeyDictionary[ParsedFile, Resolver]


_locks = Locks()  # an index first, then a parse, which two checkouts may share
_loaded: WeakKeyDictionary[IndexReader, _Loaded] = WeakKeyDictionary()
_texts: WeakKeyDictionary[ParsedFile, _Text] = WeakKeyDictionary()


def resolve_at(
    index: IndexReader, parsed: ParsedFile, byte: int, *, certain: bool = False
) -> Node | None:
    """`parsed` may be unsaved. A symbol that only it holds has no node yet.

    If it must be `certain`, a call that is only probable gives None.
    """
    token = parsed.tree.root_node.descendant_for_byte_range(byte, byte)
    if token is None or token.named_child_count or index.stage < Stage.SYMBOLS:
        return None
    # One snapshot, so that an update in between cannot take a file away.
    with _locks.of(index), _locks.of(parsed), index.db.snapshot():
        resolver, own = _resolver_for(index, parsed)
        definition = _definition_at(resolver, own, token, certain)
        if definition is None or not definition.is_node:
            return None
        if definition.file is not own.file:
            return index.nodes_by_id([definition.node_id]).get(definition.node_id)
        return _own_node(index, parsed, definition.position)


def field_at(index: IndexReader, parsed: ParsedFile, byte: int) -> Node | None:
    """The field that a name reads, which may be inherited, or reached through an object."""
    token = parsed.tree.root_node.descendant_for_byte_range(byte, byte)
    if token is None or index.stage < Stage.SYMBOLS:
        return None
    with _locks.of(index), _locks.of(parsed), index.db.snapshot():
        resolver, own = _resolver_for(index, parsed)
        file, number = own.file, _expression_at(own.collector, token)
        if qualifier_of(token) and file.expressions[number][0] != Op.MEMBER:
            return None  # a method of some other object
        for node_id in fields_meant(resolver, file, number, text(token)):
            if node_id < 0:
                return _own_node(index, parsed, -1 - node_id)
            return index.nodes_by_id([node_id]).get(node_id)
    return None


def resolve_name(index: IndexReader, dotted: str) -> Node | None:
    """Follows aliases, re-exports and inheritance, as in `shop.Stove.heat`."""
    first, *rest = dotted.split(".")
    with _locks.of(index), index.db.snapshot():
        resolver = Resolver(Project(index.db, _loaded_from(index).facts))
        for file_id in index.db.column(_ONE_FILE_OF_EACH_LANGUAGE) if rest else ():
            file = resolver.project.load(file_id)
            value = resolver.names.in_namespace("", first, file) or file.rules.find_module(
                resolver, file.scope(0), first
            )
            for name in rest:
                value = value and resolver.member(value, name, file)
            for definition in named_by(value) if value else ():
                return index.nodes_by_id([definition.node_id]).get(definition.node_id)
    return None


def _loaded_from(index: IndexReader) -> _Loaded:
    version, known = facts_version(index.db), _loaded.get(index)
    if known is None or known.version != version or known.facts.is_full:
        known = _loaded[index] = _Loaded(version, FactCache(), WeakKeyDictionary())
    return known


def _resolver_for(index: IndexReader, parsed: ParsedFile) -> tuple[Resolver, _Text]:
    """The names of one text share most of their answers, such as a class's ancestors."""
    if (own := _texts.get(parsed)) is None:
        own = _texts[parsed] = _Text(index, parsed)
    _, facts, resolvers = _loaded_from(index)
    if (resolver := resolvers.get(parsed)) is None:
        resolver = resolvers[parsed] = Resolver(Project(index.db, facts, own.file))
    resolver.memory.begin_file()  # so that no answer depends on which were asked for before
    return resolver, own


def _definition_at(
    resolver: Resolver, own: _Text, token: tree_sitter.Node, certain: bool
) -> Definition | None:
    collector, file = own.collector, own.file
    region = collector.reader.outline.region_at(token.start_byte)
    if region.capture("name") == token:
        return file.scope(region.scope)
    for site in own.calls_at.get(token.start_byte, ()):
        targets = call_targets(resolver, file, site)
        # In Scala and Ruby a bare name is a call, unless it turns out to be a value.
        if targets.definitions or qualifier_of(token):
            found = None if certain and targets.evidence else targets.definitions
            return next(iter(found or ()), None)
    number = _expression_at(collector, token)
    is_name = file.expressions[number][0] in (Op.NAME, Op.MEMBER, Op.MODULE)
    named = named_by(resolver.value(file, number))
    return next((each for each in named if is_name or each.name == text(token)), None)


def _expression_at(collector: Collector, token: tree_sitter.Node) -> int:
    reader, name = collector.reader, text(token)
    for node, number in reader.imports:
        if node.start_byte <= token.start_byte < node.end_byte:
            return number
    if parent := token.parent:
        number = reader.read(parent)
        if reader.expressions[number][:2] == (Op.MEMBER, name) and parent.children[0] != token:
            return number
        if parent.type in reader.rules.labelled and parent.children[0] == token:
            return NOTHING
    is_local = is_variable(reader.outline.region_at(token.start_byte), name)
    return NOTHING if is_local else reader.read(token)


def _own_node(index: IndexReader, parsed: ParsedFile, position: int | None) -> Node | None:
    """The stored node with the same name, and the same place among its namesakes."""
    if position is None:
        return index.place(parsed.path)
    name = parsed.symbols[position].qualified_name
    earlier = sum(s.qualified_name == name for s in parsed.symbols[:position])
    stored = index.select("files.path = ? AND nodes.qualified_name = ?", (parsed.path, name))
    stored.sort(key=lambda node: node.line)
    return stored[min(earlier, len(stored) - 1)] if stored else None
