"""What `only_from` rules restrict, and the links to it from saved and unsaved texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.paths import ROOT, folder_of, folders_above
from kodex_analysis.graph.edges import CALLS
from kodex_analysis.graph.links import Link, links_from, links_in_text, links_into
from kodex_analysis.graph.uses import library_holders
from kodex_analysis.index import Index
from kodex_analysis.index.listings import nodes_by_uuid, nodes_labelled
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import FOLDER_KINDS, TYPE_KINDS, Node, innermost
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.verdict import GLOB, LIBRARY, LIBRARY_PREFIX, SPAN

if TYPE_CHECKING:
    from kodex_analysis.extraction import ParsedFile

_WORD = re.compile(r"\w+")
# An import, or one line of its list. It may bring in a restricted thing under any name.
_BINDS = re.compile(r"\b(?:import|use|using|require\w*|include|alias|as)\b|^\s*\w+,\s*$", re.M)
# In these, a member's name always follows a dot.
_NEED_RECEIVERS = (".py", ".js", ".jsx", ".ts", ".tsx", ".go")


class Place(NamedTuple):
    """Where one anchor of a rule is."""

    note_id: int
    kind: str
    path: str
    name: str  # empty for all of the path
    lines: range | None  # only for a span: a name outlasts the edits above it
    uuid: str | None
    is_overloaded: bool

    @classmethod
    def of(cls, anchor: Anchor) -> "Place":
        code, at = anchor.latest, anchor.verdict
        assert at is not None
        lines = range(at.line, at.end_line + 1) if code.kind == SPAN else None
        name = code.place.name or ""
        return cls(anchor.note_id, code.kind, code.path, name, lines, at.uuid, bool(code.overloads))

    def meets(self, path: str) -> bool:
        if self.kind == GLOB:
            from kodex_analysis.files.globs import glob_matches

            return glob_matches(self.path, path)
        if self.kind in FOLDER_KINDS:
            return self.path == ROOT or path.startswith(f"{self.path}/")
        return path == self.path

    def holds(self, node: Node, line: int) -> bool:
        is_member = node.qualified_name.startswith(f"{self.name}.")
        if self.meets(node.source_file):
            if self.lines:
                return line in self.lines
            return not self.name or is_member or node.qualified_name == self.name
        is_beside = folder_of(node.source_file) == folder_of(self.path)
        language = language_for(node.source_file) if is_beside and is_member else None
        return bool(language and language.methods_apart and self.kind in TYPE_KINDS)


class Linked(NamedTuple):
    """One text of a file, and its links to restricted code."""

    text: str
    links: list[Link]

    def edits(self, text: str) -> list[tuple[str, range, range]]:
        return _edits(self.text, text)

    def moved_to(self, text: str) -> list[Link]:
        """The links at their lines in a later text. One on an edited line stays near it."""
        if text == self.text or not self.links:
            return self.links
        return [
            link._replace(line=new[link.line - old.start] if tag == "equal" else max(new.start, 1))
            for tag, old, new in self.edits(text)
            for link in self.links
            if link.line in old
        ]


class RestrictedCode:
    """What is restricted, in one state of the index."""

    def __init__(self, index: Index, places: Sequence[Place]) -> None:
        self._index, self._places = index, places
        self._globs = [place for place in places if place.kind == GLOB]
        self._by_path: dict[str, list[Place]] = defaultdict(list)
        for place in places:
            self._by_path[folder_of(place.path) if place.kind in TYPE_KINDS else place.path] += [
                place
            ]
        self._near: dict[str, list[Place]] = {}
        self._saved: dict[str, Linked] = {}
        self._typed: dict[str, Linked] = {}

    @cached_property
    def methods(self) -> set[int]:
        uuids = [place.uuid for place in self._places if place.kind == "method" and place.uuid]
        return {node.id for node in nodes_by_uuid(self._index, uuids)}

    def restricting(self, target: Node | str) -> set[int]:
        """The ids of the notes."""
        if isinstance(target, str):
            names = (LIBRARY_PREFIX + name for name in library_holders(target))
            return {place.note_id for name in names for place in self._by_path.get(name, ())}
        return {
            place.note_id
            for place in self._places_near(target.source_file)
            if place.holds(target, target.line) and not (place.lines and target.kind == "file")
            if not place.is_overloaded or target.uuid == place.uuid
        }

    def all_links(self) -> list[Link]:
        def is_wanted(path: str) -> bool:
            return bool(self._places_near(path))

        links = links_into(
            self._index, is_wanted, lambda name: bool(self.restricting(name)), self.methods
        )
        return self._restricted(links)

    def saved(self, path: str) -> Linked:
        if path not in self._saved:
            links = self._restricted(links_from(self._index, path, self.methods))
            self._saved[path] = Linked(self._index.text(path), links)
        return self._saved[path]

    def typed(self, parsed: "ParsedFile") -> Linked:
        """Resolving a file is slow, so it waits for an edit that may concern a rule."""
        path, text = parsed.path, parsed.source.decode(errors="replace")
        if text == (saved := self.saved(path)).text:
            return saved
        last = self._typed.get(path, saved)
        if text == last.text:
            return last
        for known in (last, saved) if last is not saved else (saved,):
            if not self._may_concern(known, text):
                return Linked(text, _with_users(known.moved_to(text), parsed))
        links = self._restricted(links_in_text(self._index, parsed, self.methods))
        last = self._typed[path] = Linked(text, links)
        return last

    def _may_concern(self, last: Linked, text: str) -> bool:
        """Whether the edits touch a use or an import, or add a name that may be a use."""
        before, after = _lines(last.text), _lines(text)
        edits = [(old, new) for tag, old, new in last.edits(text) if tag != "equal"]
        used_on = {link.line for link in last.links}
        removed = "\n".join(before[at - 1] for old, _ in edits for at in old)
        added = "\n".join(after[at - 1] for _, new in edits for at in new)
        if any(at in used_on for old, _ in edits for at in old) or _BINDS.search(added + removed):
            return True
        # An alias, or a variable that holds a restricted thing, is spelt where that is used.
        aliases = {word for link in last.links for word in _aliases(link, before)}
        # An object's own members are restricted elsewhere only through a base of its class.
        has_base = any(map(_may_name_a_base, last.links))
        now, then = (self._suspects(it, aliases, has_base=has_base) for it in (added, removed))
        return bool(now - then)

    def _suspects(self, text: str, aliases: set[str], *, has_base: bool) -> Counter[str]:
        """Each name that may mean something restricted, with what stands before it on its line."""
        words = set(_WORD.findall(text))
        nodes = [node for node in nodes_labelled(self._index, words) if self.restricting(node)]
        members = {node.label for node in nodes if node.source_file.endswith(_NEED_RECEIVERS)}
        bare = aliases | self._words
        bare |= {n.label for n in nodes if n.label not in members or n.qualified_name == n.label}
        return Counter(
            line[: word.end()]
            for line in text.split("\n")
            for word in _WORD.finditer(line)
            if word[0] in bare or (word[0] in members and line.endswith(".", 0, word.start()))
            if word[0] in bare or has_base or not line.endswith(("self.", "this."), 0, word.start())
        )

    @cached_property
    def _words(self) -> set[str]:
        names = (p.path if p.kind == LIBRARY else p.name for p in self._places)
        return {words[-1] for name in names if (words := _WORD.findall(name))}

    def _restricted(self, links: Iterable[Link]) -> list[Link]:
        return [link for link in links if self.restricting(link.target)]

    def _places_near(self, path: str) -> list[Place]:
        if path not in self._near:
            keys = {path, folder_of(path), *folders_above(path), ROOT}
            places = [*(p for key in keys for p in self._by_path.get(key, ())), *self._globs]
            self._near[path] = [
                p
                for p in places
                if p.meets(path) or (p.kind in TYPE_KINDS and folder_of(p.path) == folder_of(path))
            ]
        return self._near[path]


def _with_users(links: list[Link], parsed: "ParsedFile") -> list[Link]:
    """The symbol around one may have been renamed."""
    names = {parsed.path, *(symbol.qualified_name for symbol in parsed.symbols)}
    return [
        link._replace(user=link.user._replace(qualified_name=symbol.qualified_name))
        if link.user.qualified_name not in names
        and (symbol := innermost(parsed.symbols, link.line))
        else link
        for link in links
    ]


def _may_name_a_base(link: Link) -> bool:
    is_type = not isinstance(link.target, str) and link.target.kind in TYPE_KINDS
    return is_type and link.relation != CALLS and link.user.kind in (*TYPE_KINDS, "file")


def _aliases(link: Link, lines: Sequence[str]) -> list[str]:
    """Inside a function, a line that spells its target adds only the variable that it sets."""
    line, target = "".join(lines[link.line - 1 : link.line]), link.target
    name = target.rpartition(".")[2] if isinstance(target, str) else target.label
    if link.user.kind != "file" and name in line:
        line = line.partition("=")[0] if "=" in line else ""
    return [word for word in _WORD.findall(line) if word not in ("self", "this", "return")]


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    return text.split("\n")


@lru_cache(maxsize=2)
def _edits(before: str, after: str) -> list[tuple[str, range, range]]:
    from kodex_analysis.history.tokens import opcodes

    return [
        (tag, range(at[0] + 1, at[1] + 1), range(at[2] + 1, at[3] + 1))
        for tag, *at in opcodes(_lines(before), _lines(after))
    ]


@lru_cache(maxsize=4)  # an editor asks at every keystroke
def restricted_code(index: Index, _generation: str, places: tuple[Place, ...]) -> RestrictedCode:
    return RestrictedCode(index, places)
