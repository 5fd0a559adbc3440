"""One version of a document, parsed, beside the last version that parsed cleanly."""

from collections import Counter
from dataclasses import dataclass

from lsprotocol.types import Range

from kodex.lsp.text import Text
from kodex_analysis.extraction import ParsedFile, parse
from kodex_analysis.extraction.reparse import Splice, reparse
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import Symbol


@dataclass(frozen=True, eq=False)
class Snapshot:
    text: Text
    current: ParsedFile
    last_good: ParsedFile  # `current` itself, unless that is half-typed

    @classmethod
    def first(cls, text: Text, path: str, baseline: bytes) -> "Snapshot":
        """`baseline` is taken to be sound: some valid code has errors in a grammar's eyes."""
        parsed = parse(path, baseline)
        return cls(text, parsed, parsed).after(text)

    def after(self, text: Text) -> "Snapshot":
        current = reparse(self.last_good, text.source)
        worse = len(current.error_ranges) > len(self.last_good.error_ranges)
        return Snapshot(text, current, self.last_good if worse else current)

    def accepted(self) -> "Snapshot":
        """Parsed afresh, to recover from its errors as the index does."""
        parsed = parse(self.current.path, self.current.source)
        return Snapshot(self.text, parsed, parsed)

    @property
    def half_typed(self) -> bool:
        return self.current is not self.last_good

    def is_sound(self, symbol: Symbol) -> bool:
        """No error lies in this symbol of `current`, or next to it, where it may have cut it."""
        source = self.current.source
        return not self.half_typed or all(
            source[symbol.end_byte : start].strip() or source[end : symbol.start_byte].strip()
            for start, end in self.current.error_ranges
        )

    def was_edited(self, old: Symbol) -> bool:
        """The text of this symbol of `last_good` is no longer there, letter for letter."""
        # With one byte more, to notice what is typed on at its end.
        written = self.last_good.source[old.start_byte : old.end_byte + 1]
        return self.half_typed and written not in self.current.source

    def ranges(self, symbol: Symbol, parsed: ParsedFile) -> tuple[Range, Range]:
        """Where the name, and the whole, of a symbol of either parse stand in the text."""
        is_touched = parsed is not self.current and not self._splice.spares(symbol)
        if is_touched and (namesake := self.namesake(symbol)):
            symbol, parsed = namesake, self.current
        offsets = [symbol.name_byte, symbol.start_byte, symbol.end_byte]
        if parsed is not self.current:
            offsets = [self._splice.forward(offset) for offset in offsets]
        name, start, end = offsets
        name_end = name + len(symbol.name.encode())
        return self.text.range_of_bytes(name, name_end), self.text.range_of_bytes(start, end)

    def namesake(self, old: Symbol) -> Symbol | None:
        """The one symbol of `current` that is named as this one of `last_good`.

        None if all that was typed, and so the error, lies in it: `current` need not be read then.
        """
        if self._splice.lies_in(old):
            return None
        return self._uniquely_named.get(old.qualified_name)

    @cached_property
    def _uniquely_named(self) -> dict[str, Symbol]:
        counts = Counter(symbol.qualified_name for symbol in self.current.symbols)
        return {s.qualified_name: s for s in self.current.symbols if counts[s.qualified_name] == 1}

    @cached_property
    def _splice(self) -> Splice:
        return Splice.between(self.last_good.source, self.current.source)
