"""One text, parsed."""

from bisect import bisect_left

from tree_sitter import Tree

from kodex_analysis.extraction.components import COMPONENT_LANGUAGES, scripts_only
from kodex_analysis.extraction.depth_limit import ParseRefusedError, check_nesting
from kodex_analysis.extraction.grammars import find_matches, parser_for
from kodex_analysis.extraction.nodes import text
from kodex_analysis.extraction.outline import Outline
from kodex_analysis.extraction.registry import Language, language_for
from kodex_analysis.files.notebooks import NOTEBOOK_SUFFIX, notebook_code
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import CALLABLE_KINDS, FIELD, Symbol


class ParsedFile:
    def __init__(
        self, path: str, source: bytes, language: Language, tree: Tree, *, is_repaired: bool = False
    ) -> None:
        self.path = path
        self.source = source
        self.language = language
        self.tree = tree
        self.has_errors = tree.root_node.has_error
        self.is_repaired = is_repaired  # the tree is that of a text with some bytes replaced

    def _outline(self, *, with_references: bool, across: tuple[int, int] | None = None) -> Outline:
        root = self.tree.root_node
        matches = find_matches(self.language, root, with_references=with_references, across=across)
        return Outline(root, self.source, self.language.rules, matches)

    @cached_property
    def outline(self) -> Outline:
        """With every scope, binding and call. It costs more than `symbols` alone."""
        return self._outline(with_references=True)

    @cached_property
    def symbols(self) -> list[Symbol]:
        """In source order."""
        return (vars(self).get("outline") or self._outline(with_references=False)).symbols

    @cached_property
    def functions(self) -> list[Symbol]:
        """With methods, in source order."""
        return [symbol for symbol in self.symbols if symbol.kind in CALLABLE_KINDS]

    def symbols_across(self, start: int, end: int) -> list[Symbol]:
        """Those that overlap these bytes, without reading the rest. Their parents mean nothing."""
        found = self._outline(with_references=False, across=(start, end)).symbols
        return [symbol for symbol in found if symbol.start_byte < end and start < symbol.end_byte]

    @property
    def is_read_piecewise(self) -> bool:
        """Whether a function's text reads the same whatever the rest of the file says."""
        return not (self.has_errors or self.is_repaired or self.language.rules.kinds_depend_on_uses)

    def narrowed_to(self, start: int, end: int) -> "ParsedFile":
        """Good for the scopes and bindings in these bytes, without reading the rest."""
        if "outline" in vars(self) or not self.is_read_piecewise:
            return self
        part = ParsedFile(self.path, self.source, self.language, self.tree)
        part.outline = self._outline(with_references=True, across=(start, end))
        return part

    @cached_property
    def error_ranges(self) -> list[tuple[int, int]]:
        """The bytes of each syntax error. One may lie inside another."""
        return _error_ranges(self.tree)

    def symbol_at(self, byte: int) -> Symbol | None:
        """The innermost symbol that holds the byte."""
        holders = [s for s in reversed(self.symbols) if s.start_byte <= byte < s.end_byte]
        if any(holder.kind in CALLABLE_KINDS for holder in holders[1:2]):
            holders = [holder for holder in holders if holder.kind != FIELD]  # in a constructor
        return next(iter(holders), None)

    def parameter_names(self, symbol: Symbol) -> frozenset[str]:
        return frozenset(name for name, own in self._names_in(symbol, "parameter") if own)

    def local_names(self, symbol: Symbol) -> frozenset[str]:
        """The names that are bound inside the symbol and mean nothing outside it."""
        names = {name for name, _ in self._names_in(symbol, "bind")}
        names |= {name for name, own in self._names_in(symbol, "parameter") if not own}
        names -= {name for name, _ in self._names_in(symbol, "outer")}
        return frozenset(names - self.parameter_names(symbol))

    def _names_in(self, symbol: Symbol, capture: str) -> list[tuple[str, bool]]:
        """Each name, and whether it belongs to the symbol itself and not to a scope inside."""
        names = self._bound_names[capture]
        first, last = (bisect_left(names, (byte,)) for byte in (symbol.start_byte, symbol.end_byte))
        return [(name, home == symbol.name_byte) for _, name, home in names[first:last]]

    @cached_property
    def _bound_names(self) -> dict[str, list[tuple[int, str, int]]]:
        return {capture: self._local_targets(capture) for capture in ("bind", "parameter", "outer")}

    def _local_targets(self, capture: str) -> list[tuple[int, str, int]]:
        """The offset and text of each name, and the offset of its function's name."""
        targets = []
        for captures in self.outline.references.get(capture, ()):
            for pattern in captures[capture]:
                region = self.outline.region_at(pattern.start_byte)
                if region.kind in CALLABLE_KINDS or region.kind == "block":
                    name = region.capture("name")
                    targets += [
                        (node.start_byte, text(node), name.start_byte if name else -1)
                        for node, _ in self.language.rules.targets(pattern)
                    ]
        return sorted(targets)


def _error_ranges(tree: Tree) -> list[tuple[int, int]]:
    ranges, pending = [], [tree.root_node] if tree.root_node.has_error else []
    while pending:
        node = pending.pop()
        inside = [child for child in node.children if child.has_error]
        if node.is_error or not inside:
            ranges.append(node.byte_range)
        pending += inside
    return ranges


def _misread_bytes(tree: Tree) -> int:
    return sum(end - start + 1 for start, end in _error_ranges(tree))


def parse(
    path: str, source: bytes, old_tree: Tree | None = None, *, is_fragment: bool = False
) -> ParsedFile:
    """`source` is UTF-8 with `\\n` line ends. `old_tree` must have been told of the edits.

    A fragment is bare code, even if it comes from a file that is more than that.
    """
    language = language_for(path)
    if language is None:
        raise ParseRefusedError(f"no grammar reads {path}")
    if path.lower().endswith(NOTEBOOK_SUFFIX) and source.lstrip().startswith(b"{"):
        python = notebook_code(source.decode(errors="replace"))
        source, old_tree = source if python is None else python.encode(), None
    is_component = language.name in COMPONENT_LANGUAGES and not is_fragment
    code = scripts_only(source) if is_component else source
    check_nesting(code)
    parser = parser_for(language)
    tree = parser.parse(code, old_tree) if old_tree and not is_component else parser.parse(code)
    if (
        (old_tree is None or language.rules.repairs_valid_code)
        and language.rules.is_misread(tree.root_node)
        and (repaired := language.rules.repair(code, tree.root_node)) != code
    ):
        buffer = bytearray(repaired)
        repaired_tree = parser.parse(buffer)
        buffer[:] = source  # Nodes read their text from it, and names must be spelled as written.
        if _misread_bytes(repaired_tree) <= _misread_bytes(tree):
            return ParsedFile(path, source, language, repaired_tree, is_repaired=True)
    return ParsedFile(path, source, language, tree, is_repaired=is_component)


def parse_if_code(path: str, source: bytes) -> ParsedFile | None:
    """None where the index would have no symbols either."""
    try:
        return parse(path, source)
    except ParseRefusedError:
        return None
