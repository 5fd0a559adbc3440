"""One named part of a file, and the parts inside it."""

from __future__ import annotations

from collections.abc import Iterator

from kodex_analysis.extraction.depth_limit import ParseRefusedError
from kodex_analysis.system.caching import cached_property

MAX_DEPTH = 100


class Part:
    """A reader builds these; nothing changes them afterwards. Lines count from 1."""

    def __init__(self, name: str = "", kind: str = "file", parent: Part | None = None) -> None:
        self.name, self.kind, self.parent = name, kind, parent
        self.label = self.qualified_name = name
        self.depth: int = parent.depth + 1 if parent else 0
        if self.depth > MAX_DEPTH:
            raise ParseRefusedError(f"its parts are nested more than {MAX_DEPTH} deep")
        self.children: list[Part] = []
        #: What it says apart from its children, in one spelling for each meaning.
        self.own: list[str] = []
        #: Its first and last lines. A TOML table or a SQL column may be written in several places.
        self.spans: list[tuple[int, int]] = []
        #: The lines that mean this part, although a smaller one is on them too.
        self.heads: set[int] = set()
        self.aliases: tuple[str, ...] = ()  # other names that a user may type for it
        self.joint = "."  # between its parent's name and its own
        self.is_list = False  # the order of its children counts, and their names do not
        self.is_numbered = False  # only its position tells it from its siblings
        self.position = 0  # among its siblings
        self._by_name: dict[str, Part] = {}

    def __repr__(self) -> str:
        return f"<{self.kind} {self.qualified_name}>"

    def add(self, name: str, kind: str, first: int, last: int) -> Part:
        """A new child that is declared on the line `first`."""
        return self._new_child(name, kind).declare(first, last)

    def child(self, name: str, kind: str) -> Part:
        """The child of that name, which is added if there is none."""
        return self._by_name.get(name) or self._new_child(name, kind)

    def _new_child(self, name: str, kind: str) -> Part:
        self.children.append(child := Part(name, kind, self))
        self._by_name[name] = child
        return child

    def declare(self, first: int, last: int) -> Part:
        self.heads.add(first)
        return self.cover(first, last)

    def cover(self, first: int, last: int) -> Part:
        """These lines belong to it, and so to all that is around it."""
        for part in self.lineage:
            if part.spans and part.spans[-1][0] <= first <= part.spans[-1][1] + 1:
                if last <= part.spans[-1][1]:
                    break
                part.spans[-1] = (part.spans[-1][0], last)
            else:
                part.spans.append((first, last))
        return self

    @property
    def line(self) -> int:
        return self.spans[0][0]

    @property
    def end_line(self) -> int:
        """Of the first place where it is written."""
        return self.spans[0][1]

    @property
    def lineage(self) -> Iterator[Part]:
        """Itself and the parts around it, from the inside out, without the file."""
        part = self
        while part.parent:
            yield part
            part = part.parent

    def descendants(self) -> Iterator[Part]:
        waiting = self.children[::-1]
        while waiting:
            yield (part := waiting.pop())
            waiting += part.children[::-1]

    @cached_property
    def value(self) -> str:
        """All that counts of it: not its name, comments, quotes, layout or order of keys."""
        lines = list(self.own)
        in_order = self.children if self.is_list else sorted(self.children, key=lambda c: c.name)
        for child in in_order:
            head = "-" if self.is_list else f"{child.name}:"
            if child.children or "\n" in child.value:
                lines += [head, "  " + child.value.replace("\n", "\n  ")]
            else:
                lines.append(f"{head} {child.value}".rstrip())
        return "\n".join(lines)
