"""Parsing a symbol's text without its file."""

from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from kodex_analysis.equivalence.rules import BARE, rules_of
from kodex_analysis.extraction import ParsedFile, parse
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.system.symbols import FIELD, Symbol


class Fragment(NamedTuple):
    parsed: ParsedFile
    start: int  # where the text lies within its surroundings
    end: int
    symbol: Symbol | None
    body: Node | None


@lru_cache(maxsize=8)  # a comparison reads each of its two texts in several ways
def parse_fragment(path: str, text: str) -> Fragment:
    """The reading with no syntax errors that defines a symbol, or the nearest to that."""
    source = text.encode(errors="replace")
    language, readings = language_for(path), []
    for opening, closing in rules_of(language).surroundings if language else [BARE]:
        parsed = parse(path, opening.encode() + source + closing.encode(), is_fragment=True)
        start, end = len(opening), len(opening) + len(source)
        defined = zip(parsed.outline.symbols, parsed.outline.symbol_regions, strict=True)
        inside = ((s, region.body) for s, region in defined if start <= s.name_byte < end)
        symbol, body = next(inside, (None, None))
        readings.append(Fragment(parsed, start, end, symbol, body))
        if not any(_flaws(readings[-1])):
            break
    return min(readings, key=_flaws)


def _flaws(reading: Fragment) -> tuple[bool, ...]:
    """Much else reads as a field, as `f: () => 1` does in a class."""
    symbol = reading.symbol
    return reading.parsed.has_errors, not symbol, bool(symbol and symbol.kind == FIELD)
