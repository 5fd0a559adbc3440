"""A file as a span sees it: words, grouped into statements or lines, inside named holders."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node as SyntaxNode

from kodex_analysis.equivalence.statements import (
    Bytes,
    Condition,
    conditions_around,
    header_end,
    local_names_in,
    parse_statements,
    statements_in,
)
from kodex_analysis.index.parts import parts_of
from kodex_analysis.parts import PartedFile
from kodex_analysis.renames.excerpts import Excerpts
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import CALLABLE_KINDS, FIELD

# Brackets, commas and quotes are left out: any two statements have those in common.
WORD = re.compile(rb"[\w$\x80-\xff]{1,60}|[-+*/%=<>!&|^~?@#]{1,3}")

_LONGEST_FUNCTION = 10_000  # bytes
_USES_COUNTED = 200
_START = attrgetter("start")


class Holder(NamedTuple):
    """The symbol or named part that a span lies in. With no name, it is the whole file."""

    name: str
    start: int
    end: int
    position: int | None = None  # of a symbol, in its file's list


class Unit(NamedTuple):
    """A statement or a line. `first` and `stop` count its region's words."""

    start: int
    end: int
    first: int
    stop: int
    node: SyntaxNode | None = None


class Region:
    """One holder's words and units."""

    def __init__(
        self,
        file: "SpanFile",
        holder: Holder,
        comments: Iterable[Bytes],
        siblings: Iterable[Iterable[tuple[int, int, SyntaxNode | None]]],
    ) -> None:
        self.file, self.holder = file, holder
        self.blanked = blanked(file.source[holder.start : holder.end], comments, holder.start)
        found = list(WORD.finditer(self.blanked))
        self.words = [word[0].decode(errors="replace") for word in found]
        self.offsets = [holder.start + word.start() for word in found]
        groups = ([self.unit(*each) for each in group] for group in siblings)
        #: Each list has one parent, so any slice of it may be a span.
        self.siblings = [[unit for unit in group if unit.first < unit.stop] for group in groups]

    def unit(self, start: int, end: int, node: SyntaxNode | None = None) -> Unit:
        first, stop = (bisect_left(self.offsets, offset) for offset in (start, end))
        return Unit(start, end, first, stop, node)

    def code(self, start: int, end: int) -> str:
        """On one line, without comments."""
        text = self.blanked[max(0, start - self.holder.start) : end - self.holder.start]
        return " ".join(text.decode(errors="replace").split())


class Span(NamedTuple):
    region: Region
    units: tuple[Unit, ...]

    @property
    def file(self) -> "SpanFile":
        return self.region.file

    @property
    def start(self) -> int:
        return self.units[0].start

    @property
    def end(self) -> int:
        return self.units[-1].end

    @property
    def words(self) -> list[str]:
        return self.region.words[self.units[0].first : self.units[-1].stop]

    @property
    def lines(self) -> tuple[int, int]:
        return self.file.line_of(self.start), self.file.line_of(self.start + len(self._own) - 1)

    @property
    def text(self) -> str:
        return self.file.text(self.start, self.end)

    @property
    def conditions(self) -> list[Condition]:
        node = self.units[0].node
        return conditions_around(node, self.region.holder.start) if node else []

    @property
    def local_names(self) -> frozenset[str]:
        return self.file.local_names(self.start, self.end)

    def before(self, count: int) -> list[str]:
        first = self.units[0].first
        return self.region.words[max(0, first - count) : first]

    def after(self, count: int) -> list[str]:
        return self.region.words[self.units[-1].stop : self.units[-1].stop + count]

    def overlaps(self, other: "Span") -> bool:
        return self.file is other.file and self.start < other.end and other.start < self.end

    def in_its_holder(self) -> "Span":
        """It may have been found by looking through something larger."""
        return self.file.span([(unit.start, unit.end, unit.node) for unit in self.units])

    @property
    def _own(self) -> bytes:
        return self.file.source[self.start : self.end].rstrip()


class SpanFile(ABC):
    def __init__(self, path: str, source: bytes, excerpts: Excerpts | None) -> None:
        self.path, self.source, self.excerpts = path, source, excerpts
        self.whole = Holder("", 0, len(source))
        self._regions: dict[Holder, Region] = {}

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.source.split(b"\n"))]

    @cached_property
    def holders(self) -> list[Holder]:
        """Each before those inside it."""
        if self.excerpts:
            symbols = enumerate(self.excerpts.symbols)
            return [
                Holder(s.qualified_name, s.start_byte, s.end_byte, position)
                for position, s in symbols
                if s.kind != FIELD
            ]
        starts, parts = self.line_starts, self.parts.parts if self.parts else ()
        return [
            Holder(part.qualified_name, starts[first - 1], starts[min(last, len(starts) - 1)] - 1)
            for part in parts
            for first, last in part.spans
            # The name of a list's third item passes to another when one is put before it.
            if first < last and not any(each.is_numbered for each in part.lineage)
        ]

    @cached_property
    def parts(self) -> PartedFile | None:
        return parts_of(self.path, self.source)

    @property
    def syntax_errors(self) -> int:
        if self.excerpts:
            return len(self.excerpts.parsed.error_ranges)
        return len(self.parts.errors) if self.parts else 0

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def text(self, start: int, end: int) -> str:
        """Indented as in the file."""
        before = self.source[self.line_starts[self.line_of(start) - 1] : start]
        indentation = before[: len(before) - len(before.lstrip())]
        return (indentation + self.source[start:end].rstrip()).decode(errors="replace")

    def named(self, name: str) -> list[Holder]:
        return [holder for holder in self.holders if holder.name == name] if name else [self.whole]

    def holder_of(self, start: int, end: int) -> Holder:
        end = start + len(self.source[start:end].rstrip().rstrip(b";"))
        earlier = reversed(self._in_order[: bisect_left(self._in_order, start, key=_START)])
        around = (each for each in earlier if end <= each.end and self._is_past_name(each, start))
        return next(around, self.whole)

    def holders_spelling(self, names: Sequence[str]) -> list[Holder]:
        """Those whose own text has over half of the names, most first."""
        counts: Counter[Holder] = Counter()
        for name in names:
            uses = re.finditer(re.escape(name.encode()), self.source)
            counts.update({self.holder_of(*use.span()): 1 for use in islice(uses, _USES_COUNTED)})
        return [holder for holder, count in counts.most_common() if 2 * count > len(names)]

    @cached_property
    def _in_order(self) -> list[Holder]:
        return sorted(self.holders, key=_START)

    def region(self, holder: Holder) -> Region:
        if holder not in self._regions:
            self._regions[holder] = self._region(holder)
        return self._regions[holder]

    def span(self, units: Sequence[tuple[int, int, SyntaxNode | None]]) -> Span:
        region = self.region(self.holder_of(units[0][0], units[-1][1]))
        return Span(region, tuple(region.unit(*unit) for unit in units))

    def local_names(self, start: int, end: int) -> frozenset[str]:
        """The variables and parameters of the functions around those bytes."""
        return frozenset()

    @abstractmethod
    def _region(self, holder: Holder) -> Region: ...

    def _is_past_name(self, holder: Holder, start: int) -> bool:
        if self.excerpts and holder.position is not None:
            return self.excerpts.symbols[holder.position].name_byte < start
        return self.line_of(holder.start) < self.line_of(start)


class CodeFile(SpanFile):
    """Its units are statements."""

    excerpts: Excerpts

    def local_names(self, start: int, end: int) -> frozenset[str]:
        functions = [
            (symbol.start_byte, symbol.end_byte)
            for symbol in self.excerpts.symbols
            if symbol.kind in CALLABLE_KINDS and symbol.start_byte <= start < symbol.end_byte
        ]
        if not functions:  # it may yet lie in one that has no name
            tops = self.excerpts.parsed.tree.root_node.children
            start = next((top.start_byte for top in tops if start < top.end_byte), start)
            functions = [(start, next((top.end_byte for top in tops if end <= top.end_byte), end))]
        # A wrapper around a whole module has too many.
        near = (each for each in functions if each[1] - each[0] <= _LONGEST_FUNCTION)
        return local_names_in(self.path, self.text(*next(near, functions[-1])))

    def _region(self, holder: Holder) -> Region:
        found = statements_in(self.excerpts.parsed, holder.start, holder.end)
        siblings = [[(*node.byte_range, node) for node in nodes] for nodes in found.siblings]
        if holder.name:  # the holder is no span of itself
            siblings = [[u for u in us if self._is_past_name(holder, u[0])] for us in siblings]
        return Region(self, holder, found.comments, siblings)


class TextFile(SpanFile):
    """Its units are lines. Code is read so too, where a statement would be too much."""

    def lines_between(self, start: int, end: int) -> list[tuple[int, int, None]]:
        starts = self.line_starts
        numbers = range(self.line_of(start), min(self.line_of(end - 1) + 1, len(starts)))
        lines = ((max(starts[n - 1], start), min(starts[n] - 1, end)) for n in numbers)
        return [
            (last - len(self.source[first:last].lstrip()), last, None)
            for first, last in lines
            if self.source[first:last].strip()
        ]

    def _region(self, holder: Holder) -> Region:
        return Region(self, holder, (), [self.lines_between(holder.start, holder.end)])


@lru_cache(maxsize=24)
def span_file(path: str, source: bytes, excerpts: Excerpts | None, by_lines: bool) -> SpanFile:
    return (TextFile if by_lines or not excerpts else CodeFile)(path, source, excerpts)


class Words(NamedTuple):
    """Those of a span's stored text."""

    all: list[str]
    header: list[str]  # of its first line or statement, without the statements inside that


@lru_cache(maxsize=512)
def words_in(path: str, text: str, by_lines: bool) -> Words:
    source = text.encode(errors="replace")
    if by_lines:
        return Words(split_words(source), split_words(source.partition(b"\n")[0]))
    parsed, start, end, *_ = parse_statements(path, text)
    found = statements_in(parsed, start, end + 1)
    code = blanked(source, found.comments, start)
    firsts = (nodes[0] for nodes in found.siblings)
    first = min(firsts, key=lambda node: (node.start_byte, -node.end_byte), default=None)
    header = code[: header_end(first) - start] if first else code
    return Words(split_words(code), split_words(header) or split_words(code.partition(b"\n")[0]))


def split_words(source: bytes) -> list[str]:
    return [word.decode(errors="replace") for word in WORD.findall(source)]


def blanked(source: bytes, ranges: Iterable[Bytes], offset: int) -> bytes:
    """`source` begins at `offset` of the text that the ranges are in."""
    kept = bytearray(source)
    for start, end in ranges:
        start, end = max(0, start - offset), min(len(source), end - offset)
        kept[start:end] = b" " * (end - start)
    return bytes(kept)
