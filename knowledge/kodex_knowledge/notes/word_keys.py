"""Keys that two notes share if a sentence or the title of one has most words of the other's.

Put the words of two such sentences in one fixed order, and two of the first few are the same. So
the keys of a sentence are the pairs of its first few words. They depend on no other note.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import combinations
from math import ceil
from typing import NamedTuple
from zlib import crc32

from kodex_knowledge.notes.note import Note
from kodex_knowledge.notes.statements import OPENING_LENGTH, SAME_CLAUSE, roots_by_clause

_SAME_TITLE = 0.5
_MOST_WORDS = 5
_BITS = 63
# Two words may fall on one bit.
_LEEWAY = 0.8


class Key(NamedTuple):
    value: int
    bits: int  # one for each word of its sentence
    needed: int  # how many of those another sentence must have too


def keys_of(note: Note) -> set[Key]:
    # A harvested note can only be a duplicate, which its opening decides.
    text = note.description if note.deliberate else note.description[:OPENING_LENGTH]
    keys = {Key(_checksum(f"={note.title.casefold()}"), 0, 0)}
    keys.update(_keys("#", frozenset().union(*roots_by_clause(note.title)), _SAME_TITLE))
    for words in roots_by_clause(note.title, text):
        keys.update(_keys("", words, SAME_CLAUSE))
    return keys


def _keys(kind: str, words: Collection[str], share: float) -> Iterator[Key]:
    if not words:
        return
    ordered = sorted(sorted(words), key=len, reverse=True)  # long words are the rarer ones
    bits = sum({*map(_bit, words)})
    needed, least = ceil(_LEEWAY * share * bits.bit_count()), ceil(share * len(words))
    first = ordered[: min(_MOST_WORDS, len(words) - least + 2)]
    # All of its words lead to a repetition even among many sentences that share the first ones.
    for group in (ordered, *combinations(first, 2), *combinations(first * (least == 1), 1)):
        yield Key(_checksum(kind + " ".join(group)), bits, needed)


@lru_cache(maxsize=16_384)
def _bit(word: str) -> int:
    return 1 << _checksum(word) % _BITS


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
