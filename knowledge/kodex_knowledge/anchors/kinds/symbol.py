"""Anchors on functions, types and constants."""

from collections.abc import Mapping, Sequence

from kodex_analysis.equivalence.companions import companions
from kodex_analysis.index.lookup import relative_path
from kodex_analysis.renames.likeness import sketch_of
from kodex_analysis.renames.matcher import pick_overload
from kodex_analysis.system.address import AT_LINE, Address
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.copies import replace
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.symbols import CALLABLE_KINDS, FIELD, Node, innermost
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Definition, parse_excerpts
from kodex_knowledge.anchors.kinds.kind import Kind, Match
from kodex_knowledge.anchors.reasons import as_changed
from kodex_knowledge.anchors.symbols.comparison import Comparison
from kodex_knowledge.anchors.symbols.eligibility import Eligibility
from kodex_knowledge.anchors.symbols.half_typed import half_typed_file
from kodex_knowledge.anchors.symbols.helpers import with_dependencies
from kodex_knowledge.anchors.symbols.lookalikes import lookalikes_of
from kodex_knowledge.anchors.symbols.successors import Successors
from kodex_knowledge.anchors.symbols.take_overs import twins_of
from kodex_knowledge.anchors.verdict import Target, Verdict
from kodex_knowledge.anchors.versions import ALL_OVERLOADS, Version


class AllOverloads(Node):
    """A name that has overloads means them all. The longest stands for them."""


class SymbolKind(Kind[Definition]):
    def capture(self, target: Target, *, tracked: bool) -> Verdict:
        code, found = self.code, self.code.definition(target)
        if found is None:
            raise KodexError(f"{target.address} has just been changed or removed. Try again.")
        verdict, is_on_name = self._fresh(found), isinstance(target, AllOverloads)
        if not tracked:
            return verdict
        version = replace(
            verdict.code,
            lookalikes=lookalikes_of(code, found),
            twins=twins_of(code, found),
            details=ALL_OVERLOADS if is_on_name else {},
        )
        others = companions(found.file, found.position, overloads=is_on_name)
        return with_dependencies(code, replace(verdict, code=version), found, others)

    def in_place(self, anchor: Anchor) -> Match[Definition] | None:
        match = self._successors.uncontested(anchor)
        return None if match and match.found and _needs_following(anchor, match.found) else match

    def locate(self, anchors: Sequence[Anchor]) -> Mapping[int, Match[Definition]]:
        """A shared note is never fresh by this checkout's trail where a clone finds it changed."""
        matches = self._successors.find(anchors)
        moved = [
            anchor._replace(verdict=None)
            for anchor in anchors
            if anchor.verdict and not self.code.unsaved
            if (found := matches[anchor.id].found) and _needs_following(anchor, found)
        ]
        in_a_clone = Successors(self.code, Eligibility(self.code, self.inventory), {}).find(moved)
        for anchor in moved:
            here, there = matches[anchor.id].found, in_a_clone[anchor.id].found
            if here and there and here != there:
                differences = [Comparison(self.code, d, anchor).nearest() for d in (here, there)]
                if differences[1] and not differences[0]:
                    matches[anchor.id] = Match(there)
        return matches

    def compare(self, anchor: Anchor, found: Definition) -> Verdict:
        verdict = self._fresh(found)
        if not anchor.tracked:
            return verdict
        comparison = Comparison(self.code, found, anchor)
        difference = comparison.nearest()
        constant_gone = any(new is None for _, new in difference.constants)
        may_be_rename = constant_gone or (difference.text and difference.only_names)
        has_moved = all(version.address != verdict.code.address for version in anchor.versions)
        verdict = replace(
            comparison.recorded_in(verdict, difference),
            depends_on_other_files=may_be_rename or (anchor.shared and has_moved),
        )
        return as_changed(verdict, difference) if difference else verdict

    def target_of(self, anchor: Anchor) -> Target | None:
        found = self._successors.at_address(anchor.latest)
        node = self.code.node(found) if found else None
        return AllOverloads(*node) if node and anchor.versions[-1].has_all_overloads else node

    def resolve(self, name: str) -> Target | None:
        node = self._in_buffers(name)
        if node is None and len(saved := self.code.index.matches(name)) == 1:
            (node,) = saved
        if node is None or node.kind not in CALLABLE_KINDS:
            return node
        is_precise = AT_LINE.fullmatch(name) or name.lower() == node.uuid
        namesakes = self.code.named(node.source_file, node.qualified_name)
        count = sum(each.symbol.kind in CALLABLE_KINDS for each in namesakes)
        return AllOverloads(*node) if count > 1 and not is_precise else node

    def _in_buffers(self, name: str) -> Target | None:
        """A buffer's lines and symbols count before its file's, which the index knows."""
        code, at_line = self.code, AT_LINE.fullmatch(name)
        address = Address(at_line[1]) if at_line else Address.parse(name)
        path = relative_path(code.index.root, address.path)
        symbols = code.definitions(path) if path in code.unsaved else []
        if at_line and path in code.unsaved:
            holder = innermost((each.symbol for each in symbols), int(at_line[2]))
            found = next((each for each in symbols if each.symbol is holder), None)
            return code.node(found) if found else code.index.place(path)
        named = [s for s in symbols if s.symbol.qualified_name == address.name]
        named = named or _named(symbols, address.name)
        if len({each.symbol.qualified_name for each in named}) == 1:
            return code.node(max(named, key=lambda s: s.symbol.end_line - s.symbol.line))
        new = _named(code.unsaved_newcomers, name)
        return code.node(new[0]) if len(new) == 1 and not code.index.matches(name) else None

    def is_on(self, anchor: Anchor, target: Target) -> bool:
        same_line = anchor.verdict is not None and anchor.verdict.line == target.line
        is_alike = (anchor.latest.kind == FIELD) == (target.kind == FIELD)
        is_same = is_alike and super().is_on(anchor, target)
        return is_same and (same_line or not anchor.latest.overloads)

    def half_typed_file(self, last: Verdict, found: Definition | None) -> str | None:
        return half_typed_file(self.code, last, found)

    def keyword(self, version: Version) -> str:
        return version.name

    def is_in(self, version: Version, source: bytes) -> bool:
        file = parse_excerpts(version.path, source)
        namesakes = (
            [file[n] for n in file.named(version.qualified_name, version.kind)] if file else []
        )
        return pick_overload(version, version.overloads, namesakes) is not None

    @cached_property
    def _successors(self) -> Successors:
        return Successors(self.code, Eligibility(self.code, self.inventory), self.hints)

    def _fresh(self, found: Definition) -> Verdict:
        """With enough of the symbol to find it again after the next edit."""
        file = found.file
        namesakes = file.named(found.symbol.qualified_name, found.symbol.kind)
        others = [n for n in namesakes if n != found.position]
        overloads = tuple(" ".join(sketch_of(file[other]).parameters) for other in others)
        version = Version(**vars(found.excerpt), overloads=overloads)
        return Verdict.fresh(self.code.node(found), version, len(file.parsed.error_ranges))


def _needs_following(anchor: Anchor, found: Definition) -> bool:
    """Whether a clone, which has only the shared note's versions, has to search for the code."""
    address = found.excerpt.address
    is_in_doubt = any(v.address != address or v.overloads for v in anchor.versions)
    return anchor.shared and anchor.tracked and is_in_doubt


def _named(symbols: list[Definition], name: str) -> list[Definition]:
    return [each for each in symbols if f".{each.symbol.qualified_name}".endswith(f".{name}")]
