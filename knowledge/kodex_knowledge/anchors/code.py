"""The code as one reader sees it: the index's texts, under an editor's unsaved ones."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial, wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from kodex_analysis.extraction import ParsedFile
from kodex_analysis.extraction.last_parse import parse_unless_kept
from kodex_analysis.index import Index
from kodex_analysis.renames.excerpts import Excerpt, Excerpts, Position
from kodex_analysis.renames.matcher import match_symbols, without_counterpart
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import FIELD, Node, Symbol
from kodex_knowledge.anchors.verdict import Buffers

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

# An edit has the notes of all files that use the edited one judged, and so those files read.
_FILES_KEPT = 64
# A parse takes many times the memory of its text, and each keystroke makes another.
_BUFFERS_KEPT = 16
_TEXTS_KEPT_PARSED = 2
_ANSWERS_KEPT = 50_000
_UNKNOWN = object()

_Answers = dict[tuple[object, Hashable], Any]
_saved_answers: WeakKeyDictionary[Index, tuple[str, _Answers]] = WeakKeyDictionary()


class Definition(NamedTuple):
    """One symbol of one text."""

    file: Excerpts
    position: int

    @property
    def symbol(self) -> Symbol:
        return self.file.symbols[self.position]

    @property
    def excerpt(self) -> Excerpt:
        return self.file[self.position]

    @property
    def path(self) -> str:
        return self.file.parsed.path

    @property
    def key(self) -> Position:
        return self.path, self.position


class Code:
    """Good for one state of the index, and one thread."""

    def __init__(self, index: Index, buffers: Buffers | None = None) -> None:
        self.index = index
        # Caches of its own methods would be cycles, and keep its parses until a full collection.
        self.source_on_disk = read = lru_cache(_FILES_KEPT)(index.source)
        self.on_disk = lru_cache(_FILES_KEPT)(lambda path: parse_excerpts(path, read(path)))
        self._lines_of = lru_cache(_FILES_KEPT)(bytes.split)
        self._nodes_in = nodes = lru_cache(_FILES_KEPT)(index.nodes_in)
        self._namesakes_in = lru_cache(_FILES_KEPT)(lambda path: _by_name(nodes(path)))
        #: The buffers whose text is not the disk's.
        self.unsaved_texts: dict[str, bytes] = {}
        #: Those of them that are code.
        self.unsaved: dict[str, Excerpts] = {}
        for path, buffer in (buffers or {}).items():
            source = buffer if isinstance(buffer, bytes) else buffer.source
            if source != self.source_on_disk(path):
                self.unsaved_texts[path] = source
                if not isinstance(buffer, bytes):
                    self.unsaved[path] = _cache_for_buffer(path)(buffer)
        self.answers_of_index = _answers_of(index)
        self.answers = {} if self.unsaved_texts else self.answers_of_index

    def source(self, path: str) -> bytes | None:
        """Of any text file. None for one that is absent or not indexed."""
        unsaved = self.unsaved_texts.get(path)
        return self.source_on_disk(path) if unsaved is None else unsaved

    def file(self, path: str) -> Excerpts | None:
        """None for a file that is absent, or that no grammar reads."""
        return self.unsaved.get(path) or self.on_disk(path)

    def lines(self, path: str) -> list[bytes]:
        return self._lines_of(self.source(path) or b"", b"\n")

    def at(self, position: Position) -> Definition:
        file = self.file(position[0])
        assert file is not None
        return Definition(file, position[1])

    def definitions(self, path: str) -> list[Definition]:
        file = self.file(path)
        return [Definition(file, position) for position in range(len(file.symbols))] if file else []

    def named(self, path: str, qualified_name: str, kind: str = "") -> list[Definition]:
        file = self.file(path)
        return [Definition(file, at) for at in file.named(qualified_name, kind)] if file else []

    def nodes_in(self, path: str) -> list[Node]:
        """Its symbols in order, which takes no parse of a saved file."""
        if path in self.unsaved:
            return [self.node(each) for each in self.definitions(path)]
        return self._nodes_in(path)

    def labelled(self, name: str) -> list[Node]:
        """The symbols with that bare name, in any file. Fields are left out."""
        saved = [node for node in self.index.named(name) if node.source_file not in self.unsaved]
        return saved + [
            self.node(Definition(file, position))
            for file in self.unsaved.values()
            for position, symbol in enumerate(file.symbols)
            if symbol.name == name and symbol.kind != FIELD
        ]

    def definition(self, node: Node) -> Definition | None:
        """Where a node of the index, or one that `node` made, is in this reader's text."""
        definitions = self.named(node.source_file, node.qualified_name, node.kind)

        def distance(definition: Definition) -> tuple[bool, int]:
            return definition.symbol.signature != node.signature, abs(
                definition.symbol.line - node.line
            )

        return min(definitions, key=distance, default=None)

    def node(self, definition: Definition) -> Node:
        """With the lines of this reader's text. The uuid is empty if the index lacks it."""
        symbol, nodes = definition.symbol, self._nodes_in(definition.path)
        if definition.path not in self.unsaved and len(nodes) == len(definition.file.symbols):
            return nodes[definition.position]
        namesakes = self._namesakes_in(definition.path).get(symbol.qualified_name, [])
        known = min(namesakes, key=lambda node: node.signature != symbol.signature, default=None)
        return Node(
            id=known.id if known else 0,
            uuid=known.uuid if known else "",
            label=symbol.name,
            qualified_name=symbol.qualified_name,
            kind=symbol.kind,
            source_file=definition.path,
            line=symbol.line,
            start_line=symbol.start_line,
            end_line=symbol.end_line,
            parent_id=known.parent_id if known else None,
            signature=symbol.signature,
            is_test=bool(known and known.is_test),
        )

    @cached_property
    def unsaved_newcomers(self) -> list[Definition]:
        """The symbols that only a buffer has."""
        return [
            Definition(file, position)
            for path, file in self.unsaved.items()
            for position in without_counterpart(file.symbols, self._nodes_in(path))
        ]

    @cached_property
    def unsaved_moves(self) -> list[tuple[Definition, Definition]]:
        """What the buffers rename or move: each symbol on the disk, and what it has become."""
        if not self.unsaved_newcomers:
            return []
        saved = {path: file for path in self.unsaved if (file := self.on_disk(path))}
        pairs = match_symbols(
            [file.parsed for file in saved.values()],
            [file.parsed for file in self.unsaved.values()],
        )
        return [
            (Definition(saved[path], position), Definition(self.unsaved[new_path], new_position))
            for (path, position), (new_path, new_position) in pairs.items()
        ]


def _by_name(nodes: list[Node]) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for node in nodes:
        found.setdefault(node.qualified_name, []).append(node)
    return found


def cached_with_file(derive: Callable[[Excerpts], T]) -> Callable[[Excerpts], T]:
    """Keeps what is derived from a file for as long as something else keeps that file."""
    known: WeakKeyDictionary[Excerpts, T] = WeakKeyDictionary()

    @wraps(derive)
    def cached(file: Excerpts) -> T:
        if file not in known:
            known[file] = derive(file)
        return known[file]

    return cached


def cached_with_code(derive: Callable[[Code, K], T]) -> Callable[[Code, K], T]:
    """Keeps an answer while the index and the buffers stay the same. It must hold no parse."""
    return wraps(derive)(lambda code, key: _answer(code.answers, derive, code, key))


def cached_with_index(derive: Callable[[Index, K], T]) -> Callable[[Code, K], T]:
    """The same for an answer that no buffer can alter."""
    return lambda code, key: _answer(code.answers_of_index, derive, code.index, key)


def _answer(known: _Answers, derive: Callable[[Any, K], T], source: object, key: K) -> T:
    answer: T = known.get((derive, key), _UNKNOWN)
    if answer is _UNKNOWN:
        if len(known) >= _ANSWERS_KEPT:
            known.clear()
        answer = known[derive, key] = derive(source, key)
    return answer


def _answers_of(index: Index) -> _Answers:
    """Shared only within a snapshot: outside one, the index may move on under its reader."""
    if not index.db.connection.in_transaction:
        return {}
    generation, known = index.generation, _saved_answers.get(index)
    if known is None or known[0] != generation:
        known = _saved_answers[index] = generation, {}
    return known[1]


def parse_excerpts(path: str, source: bytes | None) -> Excerpts | None:
    return None if source is None else _cache_for_saved(path)(source)


@lru_cache(_FILES_KEPT)
def _cache_for_saved(path: str) -> Callable[[bytes], Excerpts | None]:
    return lru_cache(_TEXTS_KEPT_PARSED)(partial(_parse_unless_refused, path))


@lru_cache(_BUFFERS_KEPT)
def _cache_for_buffer(_path: str) -> Callable[[ParsedFile], Excerpts]:
    return lru_cache(_TEXTS_KEPT_PARSED)(Excerpts)


def _parse_unless_refused(path: str, source: bytes) -> Excerpts | None:
    parsed = parse_unless_kept(path, source)
    return Excerpts(parsed) if parsed else None
