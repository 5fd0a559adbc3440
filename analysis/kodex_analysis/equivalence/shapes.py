"""A symbol's code with all that is only appearance taken out.

A shape is the tokens of the syntax tree, with brackets for its nesting. Whatever no rule here
knows is kept, so an unknown construct errs towards a needless alarm.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from kodex_analysis.equivalence.appearance import (
    is_member_name,
    is_shorthand,
    is_string,
    meaningful_children,
    number_spelling,
    string_pieces,
)
from kodex_analysis.equivalence.fragments import Fragment, parse_fragment
from kodex_analysis.equivalence.outer_reads import outer_reads
from kodex_analysis.equivalence.rules import Parts, rules_of
from kodex_analysis.extraction import ParseRefusedError
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.renames.excerpts import Excerpt
from kodex_analysis.system.symbols import TYPE_KINDS

OWN_NAME = "\0name"
_OPEN, _CLOSE, _BODY = "\0(", "\0)", "\0body"
_NUMBERED = re.compile(r"\0\d+")


class Shape(NamedTuple):
    tokens: tuple[str, ...]
    has_errors: bool
    body_start: int = 0  # among the tokens; 0 if that is not known

    @property
    def header(self) -> list[str]:
        return [token for token in self.tokens[: self.body_start] if token not in (_OPEN, _CLOSE)]

    @property
    def body(self) -> list[str]:
        return [token for token in self.tokens[self.body_start :] if token not in (_OPEN, _CLOSE)]

    @property
    def value(self) -> tuple[str, ...]:
        """For a constant: its tokens without the modifiers and the type around its name."""
        for mark in ("=", OWN_NAME):
            if mark in self.tokens:
                after = self.tokens[self.tokens.index(mark) + 1 :]
                return _balanced(after)
        return self.tokens


@lru_cache(maxsize=1024)
def shape_of(path: str, text: str, *, hints: bool = True, methods: bool = True) -> Shape:
    """The shape of an excerpt's text, read in the language of `path`.

    Type `hints` can be left out, and so can the bodies of the `methods` that it holds.
    """
    try:
        fragment = parse_fragment(path, text)
    except ParseRefusedError:
        return Shape(tuple(text.split()), has_errors=False)
    tokens = Shaper(fragment, hints, methods).tokens()
    body_start = tokens.index(_BODY) if _BODY in tokens else 0
    return Shape(tuple(t for t in tokens if t != _BODY), fragment.parsed.has_errors, body_start)


class Token(NamedTuple):
    text: str
    line: int  # from 0
    is_local: bool


@lru_cache(maxsize=64)
def tokens_of(path: str, text: str, *, hints: bool = True) -> tuple[Token, ...]:
    """The tokens of the shape where they stand, with locals under their own names."""
    try:
        fragment = parse_fragment(path, text)
    except ParseRefusedError:
        lines = enumerate(text.split("\n"))
        return tuple(Token(word, n, False) for n, line in lines for word in line.split())
    return tuple(Shaper(fragment, hints, True).placed_tokens())


def value_of(path: str, text: str) -> tuple[str, ...]:
    """What the readers of a constant get. Its methods they call, as they would any function."""
    return shape_of(path, text, methods=False).value


def hints_only_refined(old: Excerpt, new: Excerpt) -> bool:
    """Whether hints were added or made more precise, and none was contradicted or removed."""
    return _hints_only_refined((old.path, old.text), (new.path, new.text))


@lru_cache(maxsize=256)
def _hints_only_refined(old: tuple[str, str], new: tuple[str, str]) -> bool:
    language = language_for(old[0])
    rules = rules_of(language) if language and language == language_for(new[0]) else None
    if not (rules and rules.has_hints):
        return False
    try:
        return rules.hints_only_refined(parse_fragment(*old).parsed, parse_fragment(*new).parsed)
    except ParseRefusedError:
        return False


class Shaper:
    def __init__(
        self, fragment: Fragment, hints: bool, methods: bool, numbered: frozenset[str] = frozenset()
    ) -> None:
        """The `numbered` names count as locals in a fragment that is no function."""
        parsed, symbol = fragment.parsed, fragment.symbol
        self._fragment, self._hints = fragment, hints
        self._source = parsed.source
        self._rules = rules_of(parsed.language)
        self._name_byte = symbol.name_byte if symbol else -1
        has_locals = symbol and symbol.kind not in TYPE_KINDS
        self._locals = parsed.local_names(symbol) if symbol and has_locals else numbered
        self._outer_reads = outer_reads(parsed)
        regions = () if methods else parsed.outline.symbol_regions
        self._left_out = {region.body for region in regions if region.kind == "method"}
        self._numbers: dict[str, str] = {}

    def tokens(self) -> tuple[str, ...]:
        """Depth first, without recursion: a chain of operators nests thousands deep."""
        tokens: list[str] = []
        # For each open node: what is left of it, where it starts, and how many parts it has.
        stack = [(iter(self._outermost()), 0)]
        counts = [0]
        while stack:
            part = next(stack[-1][0], None)
            if isinstance(part, str):
                tokens.append(part)
                counts[-1] += 1
            elif part is not None:
                if part == self._fragment.body:
                    tokens.append(_BODY)
                stack.append((iter(self._parts(part)), len(tokens)))
                counts.append(0)
                tokens.append("")
            else:
                start, count = stack.pop()[1], counts.pop()
                if stack and count > 1:
                    tokens[start] = _OPEN
                    tokens.append(_CLOSE)
                if stack and count:
                    counts[-1] += 1
        return tuple(filter(None, tokens))

    def placed_tokens(self) -> Iterator[Token]:
        first_line, line = self._source.count(b"\n", 0, self._fragment.start), 0
        names = {self._variable(name): name for name in self._locals}
        pending = list(self._outermost())[::-1]
        while pending:
            if not isinstance(part := pending.pop(), str):
                line = max(0, part.start_point.row - first_line)
                pending += reversed(self._parts(part))
            elif part:
                spelt = _NUMBERED.sub(lambda number: names.get(number[0], ""), part)
                yield Token(spelt, line, part in names)

    def _outermost(self) -> Iterator[Node | str]:
        """The largest nodes that lie wholly within the text."""
        start, end = self._fragment.start, self._fragment.end
        pending: list[Node | str] = [self._fragment.parsed.tree.root_node]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                continue
            if node.end_byte <= start or node.start_byte >= end:
                continue
            if (start <= node.start_byte and node.end_byte <= end) or not node.child_count:
                yield node
            else:
                pending += reversed(meaningful_children(node, self._source, self._rules))

    def _parts(self, node: Node) -> Parts:
        if self._left_out and node in self._left_out:
            return ()
        if (parts := self._rules.respelled(node, self._source)) is not None:
            return [OWN_NAME] if is_string(node) and node.start_byte == self._name_byte else parts
        if is_string(node):
            pieces = string_pieces(node, self._source, self._rules)
            return [self._with_variables(p) if isinstance(p, str) else p for p in pieces]
        if not node.child_count:
            return self._leaf(node)
        parts = meaningful_children(node, self._source, self._rules)
        hints = self._rules.hint_tokens(node, in_signatures=not self._hints)
        return [p for p in parts if isinstance(p, str) or p.type not in hints] if hints else parts

    def _leaf(self, node: Node) -> list[str]:
        text = self._source[node.start_byte : node.end_byte].decode(errors="replace")
        if not text or not node.is_named:
            return [text.strip()] if text.strip() else []
        if node.start_byte == self._name_byte:
            return [OWN_NAME]
        if (text in self._locals or node.type.startswith("shorthand_")) and is_shorthand(node):
            return [text, ":", self._variable(text)]
        if text in self._locals and not is_member_name(node):
            return [text if node.start_byte in self._outer_reads else self._variable(text)]
        return [number_spelling(node, text, self._rules)]

    def _with_variables(self, text: str) -> str:
        pattern = self._rules.inline_names
        return pattern.sub(lambda name: self._variable(name[0]), text) if pattern else text

    def _variable(self, name: str) -> str:
        """A local goes by the order in which it first appears."""
        if name not in self._locals:
            return name
        return self._numbers.setdefault(name, f"\0{len(self._numbers)}")


def _balanced(tokens: Sequence[str]) -> tuple[str, ...]:
    kept, depth = [], 0
    for token in tokens:
        depth += (token == _OPEN) - (token == _CLOSE)
        if depth < 0:
            depth = 0
        else:
            kept.append(token)
    return tuple(kept)
