"""The symbols that some code names, recorded so that they are known again under another name."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kodex_analysis.equivalence.companions import Companion, texts
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.index.neighbours import used_by
from kodex_analysis.renames.sketches import Sketch, sketch, telling
from kodex_analysis.system.symbols import FIELD, PLACE_KINDS, Node
from kodex_knowledge.anchors.code import Code, Definition, cached_with_code
from kodex_knowledge.anchors.symbols.constants import Read, bindings_checksum, constants_read
from kodex_knowledge.anchors.symbols.mentions import offsets_of_words
from kodex_knowledge.anchors.verdict import Verdict
from kodex_knowledge.anchors.versions import SYMBOL_FORMAT

MAX_HELPERS = 40

_FINGERPRINTED_LINES = 40
_LONGEST_LINE = 1000
_SAMPLED_WORDS = 8
_NO_NEIGHBOUR = "-"


class Outline(NamedTuple):
    """Where a helper stood and roughly what it said. Names and words are short checksums."""

    before: str  # its neighbours
    after: str
    words: str  # a sample, joined by dots
    address: str

    @classmethod
    def parse(cls, text: str) -> "Outline":
        return cls(*[*text.split(" ", 3), "", "", ""][:4])

    def __str__(self) -> str:
        return " ".join(self)

    def had_neighbour(self, name: str) -> bool:
        return _checksum(name) in (self.before, self.after)

    def has_place_of(self, old: "Outline", old_name: str, new_name: str) -> bool:
        """Whether it stands where `old` stood, in a class or file that may have been renamed."""
        kept = [new for new, was in zip(self[:2], old[:2], strict=True) if new == was]
        same_scope = self.address.removesuffix(new_name) == old.address.removesuffix(old_name)
        return any(same_scope or neighbour != _NO_NEIGHBOUR for neighbour in kept)

    def share_kept_by(self, reading: Sketch) -> float:
        sample = self.words.split(".")
        return len(_checksums(reading).intersection(sample)) / len(sample)


def with_dependencies(
    code: Code, verdict: Verdict, found: Definition, others: Sequence[Companion] = ()
) -> Verdict:
    """A verdict that is being captured, with the constants and helpers of its code."""
    constants = constants_read(code, found, others)
    helpers = _helpers_named(code, found, others, constants)
    version = replace(
        verdict.code,
        companions=texts(others),
        constants=tuple(read.constant for read in constants),
        helpers={name: fingerprint(code, node) for name, node in helpers.items()},
        outlines={name: str(outline_of(code, node)) for name, node in helpers.items()},
        format=SYMBOL_FORMAT,
    )
    return replace(
        verdict, code=version, bindings=bindings_checksum(found.file) if constants else 0
    )


def _helpers_named(
    code: Code, definition: Definition, others: Sequence[Companion], constants: Sequence[Read]
) -> dict[str, Node]:
    """By name: those of the symbol and its companions first, then those of its constants."""
    helpers: dict[str, Node] = {}
    values = [code.node(read.definition) for read in constants]
    for read in (Read(definition, others), *constants):
        for node in _named_by(code, read, values):
            if node.address != definition.excerpt.address and len(helpers) < MAX_HELPERS:
                helpers.setdefault(node.label, node)
    return dict(sorted(helpers.items()))


def _named_by(code: Code, read: Read, values: Sequence[Node]) -> Iterator[Node]:
    reader = read.definition
    spans = (each.span for each in read.companions)
    words = {*offsets_of_words(reader, spans), *reader.excerpt.members}
    nearby = [
        code.node(Definition(reader.file, position))
        for position, symbol in enumerate(reader.file.symbols)
        if symbol.name in words
    ]
    # Where names repeat, the one in its own class or scope is the likelier.
    scopes = (reader.symbol.qualified_name, reader.excerpt.scope)
    nearby.sort(key=lambda node: node.qualified_name.rpartition(".")[0] not in scopes)
    used = [n for n in used_by(code.index, code.node(reader)) if n.source_file not in code.unsaved]
    # Calling a class is calling its constructor, and naming a member names its class.
    holders = code.index.nodes_by_id(node.parent_id for node in used if node.parent_id).values()
    classes = [node for node in holders if node.kind not in PLACE_KINDS]
    return (node for node in (*values, *used, *classes, *nearby) if node.label in words)


@cached_with_code
def outline_of(code: Code, node: Node) -> Outline:
    scope, is_field = node.qualified_name.rpartition(".")[0], node.kind == FIELD
    row = [
        each
        for each in code.nodes_in(node.source_file)
        if each.qualified_name.rpartition(".")[0] == scope and (each.kind == FIELD) == is_field
    ]
    place = next((n for n, each in enumerate(row) if each.label == node.label), 0)
    before, after = (
        next((_checksum(each.label) for each in side if each.label != node.label), _NO_NEIGHBOUR)
        for side in (row[:place][::-1], row[place:])
    )
    sample = sorted(_checksums(nameless_sketch(code, node)))[:_SAMPLED_WORDS]
    return Outline(before, after, ".".join(sample) or "-", node.address)


@cached_with_code
def fingerprint(code: Code, node: Node) -> str:
    """The same for a symbol whatever its name, comments and layout."""
    reading = nameless_sketch(code, node)
    return f"{zlib.crc32(' '.join((*reading.parameters, *reading.body)).encode()):08x}"


def nameless_sketch(code: Code, node: Node) -> Sketch:
    text = text_of_lines(code, node, _FINGERPRINTED_LINES)
    return sketch(language_for(node.source_file), node.label, text).renamed(node.label, "")


def text_of_lines(code: Code, node: Node, limit: int) -> str:
    """A node's first lines, which takes no parse."""
    lines = code.lines(node.source_file)[node.start_line - 1 : node.end_line][:limit]
    return b"\n".join(line[:_LONGEST_LINE] for line in lines).decode(errors="replace")


def _checksums(reading: Sketch) -> set[str]:
    return set(map(_checksum, (reading.words | telling(reading.parameters)) - {""}))


def _checksum(word: str) -> str:
    return f"{zlib.crc32(word.encode()) & 0xFFFF:04x}"
