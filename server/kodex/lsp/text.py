"""An editor's text, and the one place where its positions become bytes."""

import re
from bisect import bisect_right
from io import BytesIO
from itertools import accumulate

from lsprotocol.types import Position, Range

from kodex_analysis.system.caching import cached_property

#: For each encoding that a client may count columns in: its codec, and the bytes in one unit.
ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

# Not `str.splitlines`, for which a form feed or U+2028 ends a line too.
_LINE_START = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


class Text:
    """One version of a document. It never changes, so any thread may read it."""

    def __init__(self, lines: list[str], encoding: str) -> None:
        self._lines = lines  # each with its own line end, but for the last
        self._encoding = encoding
        self._codec, self._unit = ENCODINGS[encoding]

    @classmethod
    def of(cls, content: str, encoding: str) -> "Text":
        return cls(_split(content), encoding)

    def edited(self, where: Range | None, content: str) -> "Text":
        if where is None:
            return Text.of(content, self._encoding)
        (first, start), (last, end) = sorted(map(self._locate, (where.start, where.end)))
        # From one line up: a `\n` that comes to follow its `\r` joins that line end.
        above = max(first - 1, 0)
        head = "".join(self._lines[above:first]) + self._lines[first][:start]
        middle = _split(head + content + self._lines[last][end:])
        if below := self._lines[last + 1 :]:
            middle.pop()
        return Text(self._lines[:above] + middle + below, self._encoding)

    @cached_property
    def content(self) -> str:
        """With `\\n` for every line end, as the index holds files."""
        content = "".join(self._lines)
        return content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in content else content

    @cached_property
    def source(self) -> bytes:
        return self.content.encode()

    def line(self, row: int) -> str:
        return self._lines[row].rstrip("\r\n") if row < len(self._lines) else ""

    def byte_at(self, position: Position) -> int:
        """The offset into `source`. A position past the end of its line means that end."""
        row, column = self._locate(position)
        return self._line_bytes[row] + len(self._lines[row][:column].encode())

    def range_of_bytes(self, start: int, end: int) -> Range:
        return Range(self._position_of_byte(start), self._position_of_byte(end))

    def range_in_line(self, row: int, start: int = 0, end: int | None = None) -> Range:
        """Columns count characters. With no end, to the end of the line."""
        row = min(max(row, 0), len(self._lines) - 1)
        line = self.line(row)
        return Range(
            Position(row, self._width(line[:start])), Position(row, self._width(line[:end]))
        )

    @cached_property
    def _line_bytes(self) -> list[int]:
        return [0, *accumulate(map(len, BytesIO(self.source)))][: len(self._lines)]

    def _position_of_byte(self, byte: int) -> Position:
        row = bisect_right(self._line_bytes, byte) - 1
        before = self.source[self._line_bytes[row] : byte].decode(errors="ignore")
        return Position(row, self._width(before))

    def _width(self, characters: str) -> int:
        return len(characters.encode(self._codec)) // self._unit

    def _locate(self, position: Position) -> tuple[int, int]:
        """The row, and the column in characters."""
        if position.line >= len(self._lines):
            return len(self._lines) - 1, len(self._lines[-1])
        before = self.line(position.line).encode(self._codec)[: position.character * self._unit]
        return position.line, len(before.decode(self._codec, errors="ignore"))


def _split(content: str) -> list[str]:
    # The replacement character is as wide as half a surrogate pair, in every encoding.
    return _LINE_START.split(_HALF_A_PAIR.sub("\ufffd", content))
