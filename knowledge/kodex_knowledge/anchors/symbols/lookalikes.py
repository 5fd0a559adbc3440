"""Finding code that resembles a symbol, anywhere in the project, without reading it all."""

from collections import defaultdict

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.index.neighbours import chunks_with, namesakes, sharing_terms
from kodex_analysis.index.terms import text_terms, tokens_of
from kodex_analysis.renames.excerpts import Excerpt, Excerpts, family
from kodex_analysis.renames.likeness import body_likeness, sketch_of
from kodex_analysis.renames.sketches import sketch
from kodex_analysis.system.symbols import Node
from kodex_knowledge.anchors.code import Code, Definition, cached_with_file, cached_with_index
from kodex_knowledge.anchors.symbols.helpers import text_of_lines

_TERMS = 8
_HITS = 8
_NAMESAKES = 8
_ALIKE = 0.4
_KEPT = 20
_LINES_COMPARED = 200

_chunks_with = cached_with_index(chunks_with)


def resembling(code: Code, excerpt: Excerpt) -> list[Node]:
    """Symbols with its name, nearest first, and those with the rarest words of its body."""
    named = namesakes(code.index, excerpt.name, excerpt.qualified_name, _NAMESAKES)
    nodes = {node.id: node for node in (*named, *_sharing_words(code, excerpt))}
    return [node for node in nodes.values() if family(node.kind) == family(excerpt.kind)]


def lookalikes_of(code: Code, definition: Definition) -> tuple[str, ...]:
    """The addresses of what could be mistaken for it. Its siblings are known anyway."""
    excerpt = definition.excerpt
    words = set(tokens_of(excerpt.text.encode()))
    nodes = [node for node in resembling(code, excerpt) if node.source_file != definition.path]
    nodes += [code.node(other) for other in _sharing_words_in_file(definition, words)]
    scores = {}
    for node in nodes:
        text = text_of_lines(code, node, _LINES_COMPARED)
        is_namesake = node.label == excerpt.name
        if is_namesake or 3 * len(words.intersection(tokens_of(text.encode()))) >= len(words):
            other = sketch(language_for(node.source_file), node.label, text)
            scores[node.address] = is_namesake / 4 + body_likeness(sketch_of(excerpt), other)
    best = sorted(scores, key=lambda address: (-scores[address], address))[:_KEPT]
    return tuple(sorted(address for address in best if scores[address] >= _ALIKE))


def _sharing_words_in_file(definition: Definition, words: set[bytes]) -> list[Definition]:
    excerpt, likenesses = definition.excerpt, []
    siblings = {f"{excerpt.scope}.{name}" if excerpt.scope else name for name in excerpt.siblings}
    for position, name, others in _words_by_family(definition.file)[family(excerpt.kind)]:
        if name not in siblings:
            shared = len(words & others)
            likenesses.append((shared / (len(words) + len(others) - shared or 1), position))
    return [Definition(definition.file, position) for _, position in sorted(likenesses)[-_HITS:]]


@cached_with_file
def _words_by_family(file: Excerpts) -> dict[str, list[tuple[int, str, set[bytes]]]]:
    """The position, qualified name and words of each symbol."""
    found = defaultdict(list)
    for position, symbol in enumerate(file.symbols):
        words = set(tokens_of(file.parsed.source[symbol.start_byte : symbol.end_byte]))
        found[family(symbol.kind)].append((position, symbol.qualified_name, words))
    return found


def _sharing_words(code: Code, excerpt: Excerpt) -> list[Node]:
    words = sorted(sketch_of(excerpt).words, key=lambda word: (-len(word), word))
    # The last term of an identifier stands for the whole of it.
    terms = [
        term
        for word in words[:_TERMS]
        for term in text_terms(word.encode(errors="replace")).split()[-1:]
    ]
    chunks = (_chunks_with(code, term) for term in dict.fromkeys(terms))
    return sharing_terms(code.index, chunks, _HITS)
