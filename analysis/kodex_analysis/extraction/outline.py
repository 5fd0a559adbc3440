"""The nested regions of a file, and the symbols among them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tree_sitter import Node

from kodex_analysis.extraction.nodes import Captures, Match
from kodex_analysis.extraction.regions import CLASS_KINDS, LOCAL_KINDS, Region
from kodex_analysis.extraction.syntax import Syntax
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import CALLABLE_KINDS, FIELD, TYPE_KINDS, Symbol

MAX_SIGNATURE_CHARACTERS = 300
MAX_DOC_CHARACTERS = 2000

_COMMENT = re.compile(rb"#|/[/*]|--")
_REGION_ROLES = ("definition.", "declaration.", "scope.")
_SIGILS = "@:'\"` \n"  # Ruby's `@name`, Elixir's `:name`, a quoted name
_FIELD_ROLE = f"definition.{FIELD}"


class Outline:
    """Sorts a query's matches into regions, in source order, and all the other matches."""

    def __init__(self, root: Node, source: bytes, rules: Syntax, matches: Iterable[Match]) -> None:
        self.source, self._rules = source, rules
        self._ascii = source.decode() if source.isascii() else None
        self.file = Region(root, "scope.file", {})
        self.file.start, self.file.end = 0, len(source) + 1
        self.by_node: dict[int, Region] = {}
        self.references: dict[str, list[Captures]] = defaultdict(list)
        self._fields: list[Region] = []  # symbols, but they hold nothing and bind no name
        self.regions = [self.file, *self._refined(self._collect(matches))]
        self._edges: list[int] = []
        self._innermost: list[Region] = []
        self._nest()
        chosen = self._choose_symbols()
        fields = self._choose_fields(chosen)
        self.symbol_regions = sorted(chosen + fields, key=_start) if fields else chosen
        for position, region in enumerate(self.symbol_regions):
            region.position = position
        for region in self.regions:
            is_inside = region.position is None and region.parent
            region.holder = region.parent.holder if is_inside and region.parent else region.position
            holds_body = region.capture("value") or region.node
            region.body = region.capture("body") or holds_body.child_by_field_name("body")

    def text(self, node: Node) -> str:
        """Twice as fast as asking the node, for the places that every name passes."""
        if self._ascii:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def region_at(self, byte: int) -> Region:
        return self._innermost[bisect_right(self._edges, byte) - 1]

    def stretch_at(self, byte: int) -> tuple[int, int, Region]:
        """The same, after the start and the end of the bytes around for which it holds."""
        after = bisect_right(self._edges, byte)
        end = self._edges[after] if after < len(self._edges) else self.file.end
        return self._edges[after - 1], end, self._innermost[after - 1]

    def _collect(self, matches: Iterable[Match]) -> list[Region]:
        by_pattern: dict[int, list[Captures]] = defaultdict(list)
        for pattern, captures in matches:
            by_pattern[pattern].append(captures)
        regions: dict[tuple[int, int], Region] = {}
        for _, group in sorted(by_pattern.items()):
            role = next((name for name in group[0] if name.startswith(_REGION_ROLES)), None)
            if role is None:
                for capture in _main_captures(group[0]):
                    self.references[capture] += group
                continue
            for captures in group:
                if settled := self._rules.judge_match(role, captures):
                    captures[settled] = captures[role]
                    if settled == _FIELD_ROLE:
                        self._fields.append(Region(captures[role][0], settled, captures))
                    else:
                        self._add_region(regions, settled, captures)
        self._apply_marks()
        return sorted(regions.values(), key=lambda region: (region.start, -region.end))

    def _refined(self, regions: list[Region]) -> list[Region]:
        kept = self._rules.refine(regions)
        if fields := [region for region in kept if region.kind == FIELD]:
            self._fields += fields
            kept = [region for region in kept if region.kind != FIELD]
        if len(kept) < len(regions):
            dropped = set(regions).difference(kept)
            self.by_node = {key: r for key, r in self.by_node.items() if r not in dropped}
        return kept

    def _add_region(
        self, regions: dict[tuple[int, int], Region], role: str, captures: Captures
    ) -> None:
        """The first pattern to match a node gives its kind, and later ones may add captures."""
        node = captures[role][0]
        name = captures["name"][0] if "name" in captures else None
        known = self.by_node.get(node.id)
        # `const a, b = 1, 2` is one node, and two symbols.
        if known and not (name and known.kind == "constant" and name != known.capture("name")):
            if known.node == node:
                known.captures = captures | known.captures
                known.marks |= _marks(captures)
            return
        region = Region(node, role, captures)
        region.marks = _marks(captures)
        region.name = self._rules.symbol_name(name) if name else ""
        if name and not region.name:
            return
        regions[node.id, name.id if name else 0] = self.by_node[node.id] = region
        if "value" in captures and region.kind != "constant":
            self.by_node[captures["value"][0].id] = region
        if region.role != "scope":
            region.start, region.end = self._rules.extent(node)

    def _apply_marks(self) -> None:
        for capture in [name for name in self.references if name.startswith("mark.")]:
            for captures in self.references.pop(capture):
                for node in captures[capture]:
                    if region := self.by_node.get(node.id):
                        region.marks.add(capture.removeprefix("mark."))

    def _nest(self) -> None:
        stack = [self.file]
        self._enter(0, self.file)
        for region in self.regions[1:]:
            while stack[-1].end <= region.start or (
                stack[-1].kind == region.kind == "constant" and stack[-1].node == region.node
            ):
                self._enter(min(stack.pop().end, region.start), stack[-1])
            region.parent = next(outer for outer in reversed(stack) if "alias" not in outer.marks)
            region.end = min(region.end, region.parent.end)
            self._qualify(region, region.parent)
            stack.append(region)
            self._enter(region.start, region)
        while len(stack) > 1:
            self._enter(stack.pop().end, stack[-1])

    def _enter(self, byte: int, region: Region) -> None:
        self._edges.append(byte)
        self._innermost.append(region)

    def _qualify(self, region: Region, parent: Region) -> None:
        region.prefix = parent.prefix
        owner = region.capture("owner")
        qualifier = owner or region.capture("qualifier")
        if qualifier and (owner_name := self._rules.owner_name(qualifier)):
            region.prefix += f"{owner_name}."
        if region.name:
            region.prefix += f"{region.name}."
        is_member = (owner or parent.kind in CLASS_KINDS) and "plain" not in region.marks
        if region.kind == "function" and region.name and is_member:
            region.kind = "method"

    def _choose_symbols(self) -> list[Region]:
        defined = [region for region in self.regions if region.role == "definition"]
        implemented = {
            region.prefix
            for region in defined
            if region.kind in CALLABLE_KINDS and "overload" not in region.marks
        }
        chosen: list[Region] = []
        seen: set[str] = set()
        for region in defined:
            if "overload" in region.marks and region.prefix in implemented:
                continue
            if region.prefix in seen and (region.kind == "constant" or "overload" in region.marks):
                continue
            # Where methods have overloads, a constant may bear their name too.
            if not (self._rules.overloads and region.kind == "method"):
                seen.add(region.prefix)
            chosen.append(region)
        return chosen

    def _choose_fields(self, others: list[Region]) -> list[Region]:
        """Each once, and none that is a constant or a method already."""
        if not self._fields:
            return []
        symbols, names = set(others), {region.prefix for region in others}
        named = {region.captures["name"][0].start_byte for region in others}
        chosen: dict[str, Region] = {}
        # A declaration counts before an assignment in the constructor.
        for field in sorted(self._fields, key=lambda f: ("mark.assigned" in f.captures, f.start)):
            name, holder = field.captures["name"][0], self._type_of(field, symbols)
            if holder and name.start_byte not in named:
                field.name, field.parent = self.text(name).strip(_SIGILS), holder
                field.prefix = f"{holder.prefix}{field.name}."
                if not ("mark.assigned" in field.captures and field.prefix in names):
                    field.start, field.end = self._rules.extent(field.node)
                    chosen.setdefault(field.prefix, field)
        return list(chosen.values())

    def _type_of(self, field: Region, symbols: set[Region]) -> Region | None:
        """What a field belongs to. None for one of an anonymous type, or for a local variable."""
        holder = self.region_at(field.captures["name"][0].start_byte)
        while "mark.assigned" in field.captures and holder.parent and holder.kind in LOCAL_KINDS:
            if "owner" in holder.captures:  # a constructor that stands outside its type
                prefix = holder.prefix.removesuffix(f"{holder.name}.")
                return next((r for r in self.regions if r in symbols and r.prefix == prefix), None)
            holder = holder.parent
        while holder.parent and holder not in symbols:
            holder = holder.parent
        is_free = holder is self.file and "mark.free" in field.captures
        is_entry = holder.kind == "constant" and "mark.entry" in field.captures
        return holder if holder.kind in TYPE_KINDS or is_free or is_entry else None

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [self._symbol(region) for region in self.symbol_regions]

    def _symbol(self, region: Region) -> Symbol:
        source, name = self.source, region.captures["name"][0]
        line = name.start_point[0] + 1
        end = region.end - (source[region.end - 1 : region.end] == b"\n")
        return Symbol(
            region.name,
            region.prefix[:-1],
            "namespace" if "namespace" in region.marks else region.kind,
            line,
            line - source.count(b"\n", region.start, name.start_byte),
            line + source.count(b"\n", name.start_byte, end),
            name.start_byte,
            region.start,
            end,
            region.parent.holder if region.parent else None,
            self._rules.signature_prefix(region.node) + self._signature(region),
            self._rules.doc(region.node, region.body)[:MAX_DOC_CHARACTERS],
        )

    def _signature(self, region: Region) -> str:
        start, end = region.node.start_byte, region.node.end_byte
        if region.body and region.kind != "constant":
            end = region.body.start_byte
            last = region.body.prev_sibling if _COMMENT.search(self.source, start, end) else None
            while last and last.is_extra:
                end, last = last.start_byte, last.prev_sibling
        head = self.source[start : min(end, start + 4 * MAX_SIGNATURE_CHARACTERS)]
        if region.kind != "constant" and _COMMENT.search(head):
            head = _without_comments(region.node, head)
        signature = " ".join(head.decode(errors="ignore").split()).rstrip(":;{ ").removesuffix(" =")
        signature = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        if len(signature) > MAX_SIGNATURE_CHARACTERS:
            return signature[: MAX_SIGNATURE_CHARACTERS - 1] + "…"
        return signature


def _start(region: Region) -> int:
    return region.start


def _without_comments(node: Node, head: bytes) -> bytes:
    """`head` is the start of the node's text."""
    kept, waiting = bytearray(head), [node]
    while waiting:
        part = waiting.pop()
        start, end = (min(byte - node.start_byte, len(head)) for byte in part.byte_range)
        if "comment" in part.type:
            kept[start:end] = b" " * (end - start)
        elif _COMMENT.search(head, start, end):
            waiting += part.named_children
    return bytes(kept)


_DETAILS = frozenset(
    {
        "name",
        "type",
        "value",
        "element",
        "object",
        "body",
        "optional",
        "variadic",
        "hoisted",
        "after",
        "guard",
    }
)


def _main_captures(captures: Captures) -> list[str]:
    """What a match is about, as opposed to its details and its predicates' operands."""
    return [name for name in captures if name not in _DETAILS and name[0] != "_"]


def _marks(captures: Captures) -> set[str]:
    return set(_marks_among(*captures))


@cache
def _marks_among(*names: str) -> list[str]:
    return [name.removeprefix("mark.") for name in names if name.startswith("mark.")]
