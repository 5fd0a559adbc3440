"""What the words of two notes say about them, whatever code they are on."""

from typing import NamedTuple

from kodex_knowledge.notes.note import Note
from kodex_knowledge.notes.statements import are_distinct, disagreement, similarity

DUPLICATE_SIMILARITY = 0.6


class Pair(NamedTuple):
    older: int  # the ids of its notes
    newer: int
    deliberate: bool  # both are
    similarity: float | None  # None unless they are duplicates
    conflict: str  # contradiction, scope_overlap, or empty
    description: str  # of the conflict


def compare(a: Note, b: Note, threshold: float = DUPLICATE_SIMILARITY) -> Pair | None:
    """None if they neither conflict nor repeat each other. `a` is the older."""
    score, deliberate = similarity(a, b), a.deliberate and b.deliberate
    conflict = description = ""
    # Harvested text is too loosely worded to accuse, and history may rightly contradict itself.
    if deliberate and _apply_together(a, b):
        if statements := disagreement(a, b):
            return Pair(a.id, b.id, True, None, "contradiction", statements)
        if _claim_one_scope(a, b) and 0.4 < score < 0.8:
            conflict = "scope_overlap"
            description = f"Two {a.type}s on one subject, both with scope {a.scope}"
    if score >= threshold and not are_distinct(a, b):
        return Pair(a.id, b.id, deliberate, score, conflict, description)
    return Pair(a.id, b.id, deliberate, None, conflict, description) if conflict else None


def _apply_together(a: Note, b: Note) -> bool:
    conditions = {note.applies_when.casefold() for note in (a, b) if note.applies_when}
    return len(conditions) < 2


def _claim_one_scope(a: Note, b: Note) -> bool:
    return a.type == b.type and a.type in ("decision", "pattern") and a.scope == b.scope != ""
