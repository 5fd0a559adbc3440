"""The places where a file uses a name without calling it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from sys import intern

from kodex_analysis.extraction.bindings import HOISTED
from kodex_analysis.extraction.facts import NOTHING, Op, ReferenceSite
from kodex_analysis.extraction.nodes import parent_type
from kodex_analysis.extraction.reader import Reader
from kodex_analysis.extraction.regions import LOCAL_KINDS, Region
from kodex_analysis.extraction.rules import HiddenUse

_MEMBER_ACCESS = (b".", b"::")
_NO_NAMES = (Op.TYPE_PARAMETER, Op.CALLBACK_PARAMETER, Op.SELF, Op.SUPER, Op.BUILTIN, Op.TYPE_OF)


def is_variable(region: Region | None, name: str) -> bool:
    """A local stands for itself, whatever it holds."""
    while region and name not in region.bindings:
        region = region.parent
    if region is None or region.kind not in LOCAL_KINDS:
        return False
    return any(binding.visible_from != HOISTED for binding in region.bindings[name])


def read_references(
    reader: Reader, hidden: Iterable[HiddenUse], called: Iterable[int]
) -> list[ReferenceSite]:
    """`called` are the offsets of the names in calls."""
    outline, source = reader.outline, reader.outline.source
    regions = (*outline.regions, *outline.symbol_regions)
    defined = (region.capture("name") or region.capture("owner") for region in regions)
    taken = {*called, *(name.start_byte for name in defined if name)}
    found = [(b, b, name, number) for b, name, number, _ in hidden if number and b not in taken]
    found += _members(reader, taken)
    found += _names(reader, taken)
    ignored = _edges_of(c["ignored"][0].byte_range for c in outline.references.get("ignored", ()))
    sites, line, reached = [], 1, 0
    for byte, end, name, number in sorted(found):
        if not (ignored and bisect_right(ignored, byte) % 2):
            line, reached = line + source.count(b"\n", reached, byte), byte
            holder = outline.region_at(byte).holder
            is_qualifier = source.startswith(_MEMBER_ACCESS, end)
            sites.append(
                (number, intern(name), line, -1 if holder is None else holder, is_qualifier)
            )
    return list(dict.fromkeys(sites))


def _members(reader: Reader, taken: set[int]) -> Iterator[tuple[int, int, str, int]]:
    for captures in reader.outline.references.get("member_reference", ()):
        name = captures["name"][0]
        if (byte := name.start_byte) not in taken:
            taken.add(byte)
            spelled = reader.outline.text(name)
            if "type" in captures:  # a field that a literal or a pattern names
                number = reader.member(reader.read_type(captures["type"][0]), spelled)
            else:
                number = reader.read(captures["member_reference"][0])
            yield byte, name.end_byte, spelled, number or reader.member(NOTHING, spelled)


def _names(reader: Reader, taken: set[int]) -> Iterator[tuple[int, int, str, int]]:
    """Most are variables, and met again and again."""
    source, stretch_at = reader.outline.source, reader.outline.stretch_at
    meanings: dict[Region, dict[bytes, tuple[str, int]]] = defaultdict(dict)
    first = last = 0
    for captures in reader.outline.references.get("reference", ()):
        node = captures["reference"][0]
        if (byte := node.start_byte) in taken:
            continue
        if source[byte - 1] in b".:" and parent_type(node) in reader.rules.unparsed:
            spelled = reader.outline.text(node)
            yield byte, byte, spelled, reader.member(NOTHING, spelled)
            continue
        if not first <= byte < last:
            first, last, region = stretch_at(byte)
            known = meanings[region]
        end = node.end_byte
        meaning = known.get(name := source[byte:end])
        if meaning is None:
            spelled = name.decode(errors="replace")
            number = NOTHING if is_variable(region, spelled) else reader.read(node)
            is_name = reader.expressions[number][0] not in _NO_NAMES
            meaning = known[name] = spelled, number if is_name else NOTHING
        if meaning[1]:
            yield byte, end, meaning[0], meaning[1]


def _edges_of(ranges: Iterable[tuple[int, int]]) -> list[int]:
    """Where the union of the ranges begins and ends, in turn."""
    edges: list[int] = []
    for start, end in sorted(ranges):
        if edges and start <= edges[-1]:
            edges[-1] = max(end, edges[-1])
        else:
            edges += start, end
    return edges
