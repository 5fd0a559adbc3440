"""The notes of one open file, each at its place in the editor's text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from lsprotocol.types import Position, Range
from rapidfuzz.distance import Levenshtein

from kodex.lsp.documents import Buffer, is_ignored
from kodex.lsp.snapshot import Snapshot
from kodex_analysis.extraction import ParsedFile
from kodex_analysis.index.parts import parts_of
from kodex_analysis.parts import PART_KINDS, Part
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import PLACE_KINDS, Symbol
from kodex_knowledge.anchors.freshness import NoteReport, read_notes
from kodex_knowledge.anchors.verdict import LIBRARY, SPAN, AnchorReport, Buffers
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.order import rank

# Of more lines than this, a diagnostic underlines the first.
_UNDERLINED = 5


@dataclass(frozen=True)
class Mark:
    """One anchor of a note. A missing one stands at its nearest surviving container."""

    note: Note
    anchor: AnchorReport
    name: Range
    extent: Range
    unchecked: bool = False  # its code is half-typed, so the state is that of an earlier text

    @property
    def hover_range(self) -> Range:
        return self.extent if self.anchor.kind == SPAN else self.name


class FileView:
    """True for one text, one set of buffers and one state of the notes. For worker threads."""

    def __init__(
        self,
        buffer: Buffer,
        snapshot: Snapshot | None,
        buffers: Buffers,
        half_typed: Buffers,
        was_saved_here: Callable[[str], bool],
    ) -> None:
        self.uri = buffer.document.uri
        self.checkout = buffer.checkout
        self.path = buffer.path
        self.text = snapshot.text if snapshot else buffer.document.text
        self.snapshot = snapshot
        self.buffers = buffers
        self.half_typed = half_typed  # the latest texts of those that `buffers` hold back
        self.conflicts_among = buffer.conflicts_among
        self._notes_by_id = buffer.notes_by_id
        # Indexing a save can take seconds, if much else rests on that file. It tells no news.
        self._refresh_for = partial(self.checkout.refresh_for, skip=was_saved_here)

    def read(self, notes: Sequence[Note]) -> list[NoteReport]:
        if not notes:
            return []
        self._refresh_for(notes)
        return read_notes(self.checkout, notes, self.buffers)

    @cached_property
    def marks(self) -> list[Mark]:
        # Asking about an ignored file would have git look for it after every keystroke.
        if is_ignored(self.checkout, self.path):
            return []
        self._refresh_for(path=self.path)
        anchors = self._anchors(self.buffers)
        notes = self._notes_by_id({anchor.note_id for anchor in anchors})
        return [
            mark for a in anchors if a.note_id in notes for mark in self._mark(notes[a.note_id], a)
        ]

    def definition_at(self, position: Position) -> Symbol | None:
        """The innermost symbol there. The indentation before a definition counts as part of it."""
        if self.snapshot is None:
            return None
        parsed = self.snapshot.current
        line = self.text.line(position.line)
        indentation = len(line) - len(line.lstrip())
        byte = self.text.byte_at(Position(position.line, max(position.character, indentation)))
        at_line_end = parsed.source[byte : byte + 1] in (b"\n", b"")
        return parsed.symbol_at(byte - 1 if at_line_end and line.strip() else byte)

    def definitions_in(self, start: Position, end: Position | None) -> list[Symbol]:
        """The outermost symbols whose names are selected; else the one that holds the start."""
        first, last = self.text.byte_at(start), self.text.byte_at(end or start)
        symbols = self.snapshot.current.symbols if self.snapshot else []
        named = {at: s for at, s in enumerate(symbols) if first <= s.name_byte < last}
        outermost = [symbol for symbol in named.values() if symbol.parent not in named]
        return outermost or list(filter(None, [self.definition_at(start)]))

    def buffers_for_work_at(self, position: Position | None) -> Buffers:
        """A sound symbol is noted or confirmed as it stands, though others be half-typed."""
        symbol = self.definition_at(position) if position else None
        if symbol and self.snapshot and self.snapshot.half_typed and self.snapshot.is_sound(symbol):
            return {**self.buffers, self.path: self.snapshot.current}
        return self.buffers

    def _anchors(self, buffers: Buffers) -> list[AnchorReport]:
        found = self.checkout.anchors.in_file(self.path, buffers)
        return [anchor for anchor in found if anchor.state != "other_branch"]

    def _mark(self, note: Note, anchor: AnchorReport) -> Iterator[Mark]:
        if anchor.state == "missing" and not anchor.tracked:
            return
        snapshot = self.snapshot
        if anchor.state == "missing" and (found := self._found_despite_errors(note, anchor)):
            is_here = found.source_file == self.path
            if is_here and found.kind == SPAN:
                line = self.text.range_in_line(found.line - 1)
                yield Mark(note, found, line, line)
            elif snapshot and is_here and (there := _symbol_for(found, snapshot.current)):
                yield Mark(note, found, *snapshot.ranges(there, snapshot.current))
            return
        if anchor.state != "missing" and anchor.kind in (SPAN, LIBRARY, *PART_KINDS):
            yield self._mark_on_lines(note, anchor)
            return
        symbol = _symbol_for(anchor, snapshot.last_good) if snapshot else None
        if snapshot is None or symbol is None:
            row = self._row_of_container(anchor) if anchor.state == "missing" else anchor.line - 1
            line = self.text.range_in_line(row)
            yield Mark(note, anchor, line, line)
        elif anchor.state == "missing" or not snapshot.was_edited(symbol):
            yield Mark(note, anchor, *snapshot.ranges(symbol, snapshot.last_good))
        elif (now := snapshot.namesake(symbol)) and snapshot.is_sound(now):
            latest = self._judged_despite_errors.get(anchor.anchor_id, anchor)
            yield Mark(note, latest, *snapshot.ranges(now, snapshot.current), latest is anchor)
        else:
            yield Mark(note, anchor, *snapshot.ranges(symbol, snapshot.last_good), unchecked=True)

    def _mark_on_lines(self, note: Note, anchor: AnchorReport) -> Mark:
        """The anchor's lines may be those of an earlier text: the saved one, or the last sound."""
        counted_in = self.snapshot.last_good.source if self.snapshot else self.text.source
        if anchor.kind == LIBRARY and self.snapshot:
            counted_in = self.checkout.index.source(self.path) or counted_in
        rows, is_edited = _rows_now(counted_in, self.text.source, anchor)
        line = self.text.line(rows[0])
        first = self.text.range_in_line(rows[0], len(line) - len(line.lstrip()))
        extent = Range(first.start, self.text.range_in_line(rows[-1]).end)
        unchecked = bool(anchor.unchecked) or (is_edited and anchor.kind != LIBRARY)
        return Mark(note, anchor, extent if len(rows) <= _UNDERLINED else first, extent, unchecked)

    def _row_of_container(self, lost: AnchorReport) -> int:
        """Of the innermost named part that held it; else the first."""
        file = parts_of(self.path, self.text.source)
        around = (part for part in reversed(file.parts if file else ()) if _held(part, lost))
        return next((part.line - 1 for part in around), 0)

    def _found_despite_errors(self, note: Note, lost: AnchorReport) -> AnchorReport | None:
        """Its code may have come to a file after that file last parsed cleanly."""
        if not self.half_typed:
            return None
        reports = self.checkout.anchors.reports([note], {**self.buffers, **self.half_typed})
        same = (found for found in reports.get(note.id, ()) if found.anchor_id == lost.anchor_id)
        return next((found for found in same if found.state in ("fresh", "changed")), None)

    @cached_property
    def _judged_despite_errors(self) -> dict[int, AnchorReport]:
        """An error in one function must not hide a finished edit to another."""
        anchors = self._anchors({**self.buffers, **self.half_typed})
        return {anchor.anchor_id: anchor for anchor in anchors if anchor.state != "missing"}


def overlaps(first: Range, second: Range) -> bool:
    return first.start <= second.end and second.start <= first.end


def ranked(marks: Iterable[Mark]) -> list[Mark]:
    """One mark for each note, in the order of notes."""
    best: dict[int, Mark] = {}
    stale_first = sorted(marks, key=lambda mark: not mark.anchor.stale)
    for mark in sorted(stale_first, key=lambda mark: rank(mark.note, stale=mark.anchor.alarming)):
        best.setdefault(mark.note.id, mark)
    return list(best.values())


def _rows_now(before: bytes, now: bytes, anchor: AnchorReport) -> tuple[range, bool]:
    """Where its lines of an earlier text stand now, and whether they were edited since."""
    first, last, is_edited = anchor.line - 1, anchor.end_line - 1, False
    rows = [first, last]
    for edit in Levenshtein.opcodes(before.split(b"\n"), now.split(b"\n")) if before != now else ():
        is_edited |= edit.tag != "equal" and edit.src_start <= last and first < edit.src_end
        for end, row in enumerate((first, last)):
            if edit.src_start <= row < edit.src_end:
                moved = min(edit.dest_start + row - edit.src_start, edit.dest_end - 1)
                rows[end] = max(edit.dest_start, moved)
    return range(rows[0], max(rows) + 1), is_edited


def _held(container: Symbol | Part, lost: AnchorReport) -> bool:
    name = container.qualified_name
    return lost.qualified_name.startswith((f"{name}.", f"{name}@"))


def _symbol_for(anchor: AnchorReport, parsed: ParsedFile) -> Symbol | None:
    """The anchor's own symbol, or for a missing one the innermost of those that held it."""
    if anchor.kind in PLACE_KINDS:
        return None
    if anchor.state == "missing":
        return next((symbol for symbol in reversed(parsed.symbols) if _held(symbol, anchor)), None)
    line, name = anchor.line, anchor.label
    return next((s for s in parsed.symbols if s.line == line and s.name == name), None)
