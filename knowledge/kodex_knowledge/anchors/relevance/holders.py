"""Which of a note's names and values the code around its anchor spells."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tree_sitter import Node as SyntaxNode

from kodex_analysis.equivalence.variables import variables_of
from kodex_analysis.extraction import ParsedFile
from kodex_analysis.graph.calls import USES, constructors
from kodex_analysis.graph.edges import Graph
from kodex_analysis.index import Index
from kodex_analysis.system.symbols import CALLABLE_KINDS, Node
from kodex_knowledge.anchors.code import Code, Definition
from kodex_knowledge.anchors.relevance.words import term_of
from kodex_knowledge.anchors.versions import Holder

Terms = tuple[str, ...]

_STEPS = 2
_MOST_CALLEES = 150
_LINES_KEPT = 8
_LONGEST_LINE = 160


@lru_cache(maxsize=1024)
def callees_of(index: Index, _generation: str, node: Node) -> tuple[Node, ...]:
    """The functions that it certainly uses within two steps, and the constants of those."""
    graph, found, users = Graph(index), {node.id: node}, [node.id]
    for step in range(_STEPS + 1):
        used = {edge.target_id for edge in graph.outgoing(users, USES) if not edge.evidence}
        used.update(constructor for constructor, _ in constructors(index, "owner.id", used))
        # Its own constants are compared whole.
        kinds = {*(CALLABLE_KINDS if step < _STEPS else ()), *(["constant"] if step else ())}
        new = [n for n in index.nodes_by_id(used - found.keys()).values() if n.kind in kinds]
        found |= {each.id: each for each in sorted(new, key=lambda each: each.address)}
        users = [each.id for each in new if each.kind in CALLABLE_KINDS]
    return tuple(found.values())[1:_MOST_CALLEES]


def holders_among(code: Code, nodes: Sequence[Node], terms: Terms) -> list[Holder]:
    found = (
        _in_node(code, node, terms)
        if node.source_file in code.unsaved
        else _in_saved_node(code.index, code.index.generation, node, terms)
        for node in nodes
    )
    return [holder for holder in found if holder and holder.terms]


@lru_cache(maxsize=8192)
def _in_saved_node(index: Index, generation: str, node: Node, terms: Terms) -> Holder | None:
    code = _saved_code(index, generation)
    # Most hold none of the terms, which takes no parse to see.
    text = b"\n".join(code.lines(node.source_file)[node.start_line - 1 : node.end_line])
    return _in_node(code, node, terms) if _may_spell(text, terms) else None


def _may_spell(text: bytes, terms: Terms) -> bool:
    """Each note has its own pattern, which takes longer to compile than to use."""
    lower = text.lower()
    is_possible = any(term[0].isdigit() or term.encode().lower() in lower for term in terms)
    return is_possible and bool(_pattern(terms).search(text))


@lru_cache(maxsize=1)
def _saved_code(index: Index, _generation: str) -> Code:
    return Code(index)


def _in_node(code: Code, node: Node, terms: Terms) -> Holder | None:
    definition = code.definition(node)
    return in_definition(definition, terms) if definition else None


def in_definition(definition: Definition, terms: Terms) -> Holder:
    """Its own name and its locals do not count, nor does a parameter that it never uses."""
    parsed, symbol = definition.file.parsed, definition.symbol
    found = list(_occurrences(parsed.source, parsed, terms, symbol.start_byte, symbol.end_byte))
    if found and symbol.kind in CALLABLE_KINDS:
        local, parameters = variables_of(parsed, symbol)
        declared = set(parameters)
        for each in list(found):
            name, start = each[0].decode(errors="replace"), each.start()
            is_local = name in local and parsed.source[start - 1 : start] not in b".\"'"
            if start == symbol.name_byte or is_local or name in declared:
                declared.discard(name)
                found.remove(each)
    return _holder(definition.excerpt.address, found)


def in_file(code: Code, path: str, terms: Terms) -> Holder:
    file, source = code.file(path), b"\n".join(code.lines(path))
    found = _occurrences(source, file.parsed if file else None, terms, 0, len(source))
    return _holder(path, list(found))


def _occurrences(
    source: bytes, parsed: ParsedFile | None, terms: Terms, start: int, end: int
) -> Iterator[re.Match[bytes]]:
    for found in _pattern(terms).finditer(source, start, end):
        node = parsed and parsed.tree.root_node.descendant_for_byte_range(*found.span())
        if _term(found) in terms and not (node and _is_prose(node)):
            yield found


def _holder(address: str, found: Sequence[re.Match[bytes]]) -> Holder:
    first = {_term(each): each for each in reversed(found)}
    lines = dict.fromkeys(_line_of(each) for each in sorted(first.values(), key=re.Match.start))
    return Holder(address, tuple(sorted(first)), "\n".join([*lines][:_LINES_KEPT]))


def _term(found: re.Match[bytes]) -> str:
    return term_of(found[0].decode(errors="replace"))


def _line_of(found: re.Match[bytes]) -> str:
    before = found.string[max(0, found.start() - _LONGEST_LINE) : found.start()]
    after = found.string[found.start() : found.end() + _LONGEST_LINE]
    line = before.rpartition(b"\n")[2] + after.partition(b"\n")[0]
    return line.decode(errors="replace").strip()


@lru_cache(maxsize=256)
def _pattern(terms: Terms) -> re.Pattern[bytes]:
    names = "".join(f"|_*{re.escape(term)}" for term in terms if not term[0].isdigit())
    numbers = r"(?<!\.)\d[\d_]*(?:\.\d+)?" if any(t[0].isdigit() for t in terms) else "(?!)"
    return re.compile(rf"\b(?:{numbers}{names})(?!\w)".encode(), re.IGNORECASE)


def _is_prose(node: SyntaxNode | None) -> bool:
    """A comment, or a string that stands alone as a docstring does."""
    for _ in range(3):
        if node is None or "comment" in node.type:
            return node is not None
        if node.type == "string" and node.parent and node.parent.type == "expression_statement":
            return True
        node = node.parent
    return False
