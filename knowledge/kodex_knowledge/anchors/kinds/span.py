"""Anchors on a few lines of any text file."""

import re
from collections.abc import Iterator, Mapping, Sequence

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.index.lookup import relative_path
from kodex_analysis.system.address import Address, lines_label
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.copies import replace
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.symbols import CALLABLE_KINDS, FIELD, Node, innermost
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Definition, parse_excerpts
from kodex_knowledge.anchors.kinds.kind import MAX_CANDIDATES, Kind, Match
from kodex_knowledge.anchors.spans import imprints
from kodex_knowledge.anchors.spans.comparison import (
    SpanComparison,
    as_definition,
    conditions_of,
    is_likely_in_text,
    text_difference,
)
from kodex_knowledge.anchors.spans.imprints import Imprint
from kodex_knowledge.anchors.spans.placements import Placement, own_placement, placements
from kodex_knowledge.anchors.spans.reasons import as_changed_span, why_gone
from kodex_knowledge.anchors.spans.search import SpanSearch
from kodex_knowledge.anchors.spans.selection import announced_at, selected
from kodex_knowledge.anchors.spans.texts import Span, TextFile, span_file
from kodex_knowledge.anchors.symbols.helpers import with_dependencies
from kodex_knowledge.anchors.verdict import SPAN, Candidate, Target, Verdict
from kodex_knowledge.anchors.versions import Version

_LINES = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:\s*[-\u2013]\s*L?(\d{1,9})|:\d+)?")
_BY_LINES = "as text"


class SpanKind(Kind[Span]):
    names = frozenset({SPAN})

    def resolve(self, name: str) -> Target | None:
        """Also what a line means where the innermost symbol would be too much, or the wrong one."""
        if lines := _LINES.fullmatch(name):
            path = self._path(lines[1])
            if lines[3] and not path:
                self.code.index.lookup(lines[1])  # which says why that is no file
            if path and lines[3]:
                return self._on_lines(path, int(lines[2]), int(lines[3]))
            return self._on_line(path, int(lines[2])) if path else None
        path, inner = Address.parse(name)
        if imprints.is_span_name(inner) and (path := self._path(path)):
            span = self._named(path, inner, False) or self._named(path, inner, True)
            return self._node(span) if span else None
        return None

    def capture(self, target: Target, *, tracked: bool) -> Verdict:
        by_lines = target.signature == _BY_LINES
        span = self._named(target.source_file, target.qualified_name, by_lines, target.line)
        if span is None:
            raise KodexError(f"{target.label} has just been changed or removed. Try again.")
        verdict = self._fresh(span)
        version = verdict.code
        lookalikes = {*version.lookalikes, *self._search.lookalikes(span, Imprint(version))}
        verdict = replace(verdict, code=replace(version, lookalikes=tuple(sorted(lookalikes))))
        if tracked and not isinstance(span.file, TextFile):
            return with_dependencies(self.code, verdict, as_definition(span, version))
        return verdict

    def locate(self, anchors: Sequence[Anchor]) -> Mapping[int, Match[Span]]:
        matches = {}
        for anchor in anchors:
            found, offered, twins = self._search.find(anchor)
            candidates = tuple(map(self._candidate, offered[:MAX_CANDIDATES]))
            matches[anchor.id] = Match(found.in_its_holder() if found else None, candidates, twins)
        return matches

    def compare(self, anchor: Anchor, found: Span) -> Verdict:
        verdict = self._fresh(found)
        now = verdict.code
        if not anchor.tracked:
            return verdict
        if isinstance(found.file, TextFile):
            difference = text_difference(anchor.versions, now)
            is_likely = is_likely_in_text(difference.confirmed, now, anchor.claim)
            return as_changed_span(verdict, difference, is_likely) if difference else verdict
        comparison = SpanComparison(self.code, found, now, anchor)
        comparison.calls = dict(self._calls(anchor, found))
        difference = comparison.nearest()
        verdict = comparison.recorded_in(verdict, difference)
        if not difference:
            return verdict
        # It may be half of a rename, or of a move, whose other half is not saved yet.
        verdict = replace(verdict, depends_on_other_files=True)
        return as_changed_span(verdict, difference, comparison.is_likely(difference, anchor.claim))

    def target_of(self, anchor: Anchor) -> Target | None:
        old, line = Imprint(anchor.latest), anchor.verdict.line if anchor.verdict else 0
        span = self._named(old.path, old.version.qualified_name, old.by_lines, line)
        return self._node(span) if span else None

    def half_typed_file(self, last: Verdict, found: Span | None) -> str | None:
        old = Imprint(last.code)
        file = found.file if found else self._search.file(old.path, old.by_lines)
        if not file or file.syntax_errors <= last.syntax_errors:
            return None
        if found and file.excerpts and found.region.holder.name == old.holder != "":
            holder, errors = found.region.holder, file.excerpts.parsed.error_ranges
            if not any(start <= holder.end and holder.start <= end for start, end in errors):
                return None
        return file.path

    def why_absent(self, version: Version) -> str:
        return why_gone(version)

    def is_in(self, version: Version, source: bytes) -> bool:
        old = Imprint(version)
        excerpts = parse_excerpts(old.path, source) if language_for(old.path) else None
        file = span_file(old.path, source, excerpts, old.by_lines)
        found = [
            p for holder in file.named(old.holder) for p in placements(old, file.region(holder))
        ]
        return own_placement(old, found, old.twins) is not None

    @cached_property
    def _search(self) -> SpanSearch:
        return SpanSearch(self.code, self.inventory)

    def _path(self, typed: str) -> str:
        """Empty unless it means one file."""
        path = relative_path(self.code.index.root, typed)
        if self.code.source(path) is not None:
            return path
        files = [node.source_file for node in self.code.index.matches(typed) if node.kind == "file"]
        return files[0] if len(files) == 1 else ""

    def _on_lines(self, path: str, first: int, last: int) -> Target:
        if not 0 < first <= last:
            raise UnknownSymbolError(
                f"{path}:{first}-{last} is no range of lines. They count from 1, and the first "
                "comes first."
            )
        if found := self._selected(path, first, last):
            return found
        raise UnknownSymbolError(f"{path} is blank at {lines_label(first, last)}.")

    def _on_line(self, path: str, line: int) -> Target | None:
        file, lines = self.code.file(path), self.code.lines(path)
        if not 0 < line <= len(lines) - (not lines[-1]):
            return None
        if file:
            start = sum(len(each) + 1 for each in lines[: line - 1])
            offset = start + len(lines[line - 1]) - len(lines[line - 1].lstrip())
            symbol, announced = innermost(file.symbols, line), announced_at(file, offset)
            is_in_function = symbol and symbol.kind in CALLABLE_KINDS
            if announced and not (is_in_function and announced.symbol.kind == FIELD):
                return self.code.node(announced)
            if symbol:
                return None
        # A blank line means what comes next, or else what came last.
        nearest = (*range(line, len(lines) + 1), *range(line - 1, 0, -1))
        filled = next((number for number in nearest if lines[number - 1].strip()), None)
        if filled is None:
            raise UnknownSymbolError(f"{path} is empty. Leave out the line to mean the whole file.")
        return self._selected(path, filled, filled)

    def _selected(self, path: str, first: int, last: int) -> Target | None:
        excerpts = self.code.file(path)
        source = excerpts.parsed.source if excerpts else self.code.source(path) or b""
        count = source.count(b"\n") + (not source.endswith(b"\n"))
        if last > count:
            raise UnknownSymbolError(f"{path} ends at line {count:,}.")
        found = selected(path, source, excerpts, first, last)
        if isinstance(found, Span) and not found.words:
            raise UnknownSymbolError(
                f"{path} has only punctuation at {lines_label(first, last)}. Take in a line more."
            )
        if isinstance(found, Span):
            return self._node(found)
        return self.code.node(found) if found else None

    def _named(self, path: str, name: str, by_lines: bool, line: int = 0) -> Span | None:
        """Overloads may each hold a span of that name, so the one nearest to `line` counts."""
        if not (file := self._search.file(path, by_lines)):
            return None
        regions = map(file.region, file.named(imprints.holder_in(name)))
        spans = filter(None, (imprints.span_named(region, name) for region in regions))
        return min(spans, key=lambda span: abs(span.lines[0] - line), default=None)

    def _node(self, span: Span) -> Node:
        """Its uuid is its holder's, or its file's, so that those who ask about that are told."""
        (line, end_line), holder, path = span.lines, span.region.holder, span.file.path
        if span.file.excerpts and holder.position is not None:
            around: Node | None = self.code.node(Definition(span.file.excerpts, holder.position))
        else:
            around = self.code.index.place(path)
        return Node(
            id=0,
            uuid=around.uuid if around else "",
            label=lines_label(line, end_line, holder.name),
            qualified_name=imprints.name_of(span),
            kind=SPAN,
            source_file=path,
            line=line,
            start_line=line,
            end_line=end_line,
            parent_id=around.id if around else None,
            signature=_BY_LINES * isinstance(span.file, TextFile),
            is_test=bool(around and around.is_test),
        )

    def _candidate(self, placement: Placement) -> Candidate:
        """Its address stands for its uuid: the holder's would re-anchor a note to all of that."""
        node, signal = (
            self._node(placement.span.in_its_holder()),
            f"text {placement.text:.0%} alike",
        )
        return Candidate(node._replace(uuid=node.address), placement.score, (signal,))

    def _fresh(self, span: Span) -> Verdict:
        """With enough of the span to find it again after the next edit."""
        node, file, by_lines = self._node(span), span.file, isinstance(span.file, TextFile)
        version = Version(
            path=file.path,
            qualified_name=node.qualified_name,
            kind=SPAN,
            text=span.text,
            members=conditions_of(span),
            details=imprints.details_of(span, by_lines, ()),
            lookalikes=tuple(sorted(self._search.lookalikes_nearby(span))),
        )
        regions = map(file.region, file.named(span.region.holder.name))
        alike = (each.span for region in regions for each in placements(Imprint(version), region))
        twins = [each for each in alike if not each.overlaps(span)]
        version = replace(version, details=imprints.details_of(span, by_lines, twins))
        return Verdict.fresh(node, version, file.syntax_errors)

    def _calls(self, anchor: Anchor, span: Span) -> Iterator[tuple[str, list[Span]]]:
        """For each holder that the span has left, the statements there that name its new one."""
        name = span.region.holder.name.rpartition(".")[2]
        for old in {each.home: each for each in map(Imprint, anchor.versions)}.values():
            calls = []
            has_left = (old.path, old.holder) != (span.file.path, span.region.holder.name)
            for region in self._search.homes(old) if has_left else ():
                units = [unit for units in region.siblings for unit in units]
                for at in (n for n, word in enumerate(region.words) if word == name):
                    around = (unit for unit in units if unit.first <= at < unit.stop)
                    if unit := min(around, key=lambda each: each.end - each.start, default=None):
                        calls.append(Span(region, (unit,)))
            yield old.home, [call for call in calls if not call.overlaps(span)]
