"""One text, read into its named parts."""

import re
from collections import Counter
from functools import lru_cache
from importlib import import_module

from kodex_analysis.extraction.depth_limit import ParseRefusedError
from kodex_analysis.parts.formats import Format, format_of
from kodex_analysis.parts.part import Part
from kodex_analysis.system.caching import cached_property

_SUBSCRIPT = re.compile(r"""\[["']?([^\]"']*)["']?\]""")
_QUOTES = re.compile(r"""["'`]""")


class PartedFile:
    def __init__(self, path: str, source: bytes, file_format: Format) -> None:
        self.path, self.source, self.format = path, source, file_format
        self.lines = source.decode(errors="replace").split("\n")
        self.root = Part()
        reader = import_module(f"kodex_analysis.parts.readers.{file_format.name}")
        #: The line of each syntax error. The parts near it, or after it, may be wrong or lacking.
        self.errors: list[int] = reader.read(source, self.root)
        #: Each before the parts inside it.
        self.parts = list(self.root.descendants())
        self._by_name: dict[str, Part] = {}
        self._name_parts()
        for parent in (self.root, *self.parts):
            for position, child in enumerate(parent.children):
                child.position = position

    def _name_parts(self) -> None:
        is_prose = self.format.name == "markdown"
        titles = Counter(part.name for part in self.parts) if is_prose else Counter()
        repeats: Counter[str] = Counter()
        for part in self.parts:
            part.spans = self._joined(part.spans)
            name = part.name
            if part.parent and part.parent.parent and titles[name] != 1:
                name = f"{part.parent.qualified_name}{part.joint}{name}"
            while name in self._by_name:
                self._by_name[name].is_numbered = part.is_numbered = True
                repeats[name] += 1
                name = f"{name}#{repeats[name] + 1}"
            part.qualified_name = name
            self._by_name[name] = part

    def _joined(self, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """As one, where only blank lines and comments lie between."""
        if len(spans) == 1:
            return spans
        first_span, *others = sorted(spans)
        joined = [first_span]
        for first, last in others:
            start, end = joined[-1]
            if all(self._is_filler(line) for line in range(end + 1, first)):
                joined[-1] = (start, max(end, last))
            else:
                joined.append((first, last))
        return joined

    def _is_filler(self, line: int) -> bool:
        return self._is_comment(line) or not self.lines[line - 1].strip()

    def _is_comment(self, line: int) -> bool:
        text = self.lines[line - 1] if 0 < line <= len(self.lines) else ""
        return text.lstrip().startswith(self.format.comments)

    def get(self, qualified_name: str) -> Part | None:
        return self._by_name.get(qualified_name)

    def named(self, typed: str) -> list[Part]:
        """What a user may mean: the whole name if a part has it, or else the end of one."""
        if exact := self.get(typed):
            return [exact]
        wanted = _loosely(typed)
        whole = [part for part, names in self._loose_names.items() if wanted in names]
        endings = (f".{wanted}", f" {wanted}") if self.format.name == "css" else f".{wanted}"
        return whole or [
            part
            for part, names in self._loose_names.items()
            if any(name.endswith(endings) for name in names)
        ]

    @cached_property
    def _loose_names(self) -> dict[Part, set[str]]:
        names: dict[Part, set[str]] = {}
        for part in self.parts:
            own = {_loosely(name) for name in (part.name, *part.aliases)}
            if part.parent in names:
                # A bound, as each level may multiply the spellings.
                around = sorted(names[part.parent], key=lambda name: (len(name), name))[:8]
                own = {f"{outer}{part.joint}{name}" for outer in around for name in own}
            names[part] = own | {_loosely(part.qualified_name)}
        return names

    def at(self, line: int) -> Part | None:
        """The smallest part there. A comment means the part that it stands right above."""
        below = line
        while self._is_comment(below) and not self._starts_part(below):
            below += 1
        line = below if self._starts_part(below) else line
        return self.around(line, line)

    def _starts_part(self, line: int) -> bool:
        part = self.around(line, line)
        return part is not None and line in part.heads

    def around(self, first: int, last: int) -> Part | None:
        """The smallest part that holds all these lines."""
        part = self.root
        while first not in part.heads:
            inside = [
                child
                for child in part.children
                if any(start <= first and last <= end for start, end in child.spans)
            ]
            if not inside or (len(inside) > 1 and part is not self.root):
                break
            part = inside[0]
        return None if part is self.root else part

    def text_of(self, part: Part) -> str:
        """Its lines as they are written."""
        return "\n".join(
            line for first, last in part.spans for line in self.lines[first - 1 : last]
        )


def _loosely(name: str) -> str:
    """`Jobs["a.b"].steps[0]` as `jobs.a.b.steps.0`."""
    return " ".join(_QUOTES.sub("", _SUBSCRIPT.sub(r".\1", name)).casefold().split())


@lru_cache(maxsize=16)
def read_parts(path: str, source: bytes) -> PartedFile:
    """`source` is UTF-8 with `\\n` line ends."""
    file_format = format_of(path)
    if file_format is None:
        raise ParseRefusedError(f"kodex knows no named parts in a file such as {path}")
    return PartedFile(path, source, file_format)
