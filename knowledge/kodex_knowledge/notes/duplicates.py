"""Notes that say the same."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.notes.lookalikes import Lookalikes
from kodex_knowledge.notes.pairs import DUPLICATE_SIMILARITY, Pair
from kodex_knowledge.notes.statements import subject_words


class Duplicate(NamedTuple):
    a: Note  # the older one
    b: Note
    similarity: float

    @property
    def reason(self) -> str:
        shared = set(subject_words(self.b.title))
        words = [word for word in subject_words(self.a.title) if word in shared]
        return f"both titles say: {', '.join(words)}" if words else "their texts are alike"


def duplicate_pairs(
    notes: Notes, among: Collection[Note] | None = None, threshold: float = DUPLICATE_SIMILARITY
) -> list[Pair]:
    """Of these notes, or of all. Most alike first."""
    pairs = Lookalikes(notes).remarkable(among, threshold)
    found = [p for p in pairs if p.similarity is not None and p.similarity >= threshold]
    return sorted(found, key=lambda pair: -(pair.similarity or 0))


def as_duplicates(notes: Notes, pairs: Iterable[Pair]) -> list[Duplicate]:
    return [Duplicate(a, b, pair.similarity or 0) for pair, a, b in with_notes(notes, pairs)]


def duplicates_among(notes: Notes, among: Collection[Note]) -> list[Duplicate]:
    return as_duplicates(notes, duplicate_pairs(notes, among))


def with_notes(notes: Notes, pairs: Iterable[Pair]) -> list[tuple[Pair, Note, Note]]:
    pairs = list(pairs)
    known = notes.by_ids({id_ for pair in pairs for id_ in pair[:2]})
    return [(p, a, b) for p in pairs if (a := known.get(p.older)) and (b := known.get(p.newer))]
