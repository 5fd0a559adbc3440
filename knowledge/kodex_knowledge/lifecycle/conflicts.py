"""Pairs of notes that cannot both hold. Derived on reading, so editing either one settles it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kodex_analysis.system.database import ANY_OF, json_list
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.notes.dismissals import cause_of_pair, is_dismissed
from kodex_knowledge.notes.duplicates import with_notes
from kodex_knowledge.notes.links import Links
from kodex_knowledge.notes.lookalikes import Lookalikes
from kodex_knowledge.notes.pairs import Pair
from kodex_knowledge.notes.statements import disagreement

Place = tuple[str, str]

_OPPOSING = "FROM links WHERE relation = 'contradicts'"
_DECLARING = (
    "status != 'obsolete' AND (superseded_by IS NOT NULL "
    f"OR id IN (SELECT note_id {_OPPOSING}) OR uuid IN (SELECT target_uuid {_OPPOSING}))"
)


class Conflict(NamedTuple):
    a: Note  # the older one
    b: Note
    kind: str  # contradiction, superseded_not_obsolete or scope_overlap
    description: str

    @property
    def cause(self) -> str:
        return cause_of_pair(self.kind, self.a, self.b)


class Subjects:
    """The code that notes are on, looked up once for each note."""

    def __init__(self, checkout: Checkout | None) -> None:
        self._checkout = checkout
        self._places: dict[int, set[Place]] = {}

    def places_of(self, note: Note) -> set[Place]:
        self._look_up([note.id])
        return self._places[note.id]

    def on_the_same_code(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Or with a note that is on none."""
        self._look_up(id_ for pair in pairs for id_ in pair[:2])
        return [p for p in pairs if places_meet(self._places[p.older], self._places[p.newer])]

    def _look_up(self, note_ids: Iterable[int]) -> None:
        unknown: dict[int, set[Place]] = {id_: set() for id_ in {*note_ids} - self._places.keys()}
        if unknown and self._checkout:
            for id_, path, name in self._checkout.anchors.subjects(unknown):
                unknown[id_].add((path, name))
        self._places |= unknown


def places_meet(ours: set[Place], theirs: set[Place]) -> bool:
    """Notes on different code are about different things, whatever their words."""
    return not ours or not theirs or not ours.isdisjoint(theirs)


def conflicts_among(checkout: Checkout, among: Iterable[Note] | None = None) -> list[Conflict]:
    """The open conflicts that these notes have, with one another or with any other note; or all."""
    return find_conflicts(checkout.notes, Subjects(checkout), among)


def find_conflicts(
    notes: Notes, subjects: Subjects, among: Iterable[Note] | None = None
) -> list[Conflict]:
    live = None if among is None else [note for note in among if note.status != "obsolete"]
    found: dict[tuple[int, int], Conflict] = {}
    for conflict in (*_declared(notes, live), *_read_from_text(notes, subjects, live)):
        found.setdefault(
            (min(conflict.a.id, conflict.b.id), max(conflict.a.id, conflict.b.id)), conflict
        )
    return [c for _, c in sorted(found.items()) if not is_dismissed(notes, c.a, c.cause)]


def _declared(notes: Notes, live: Collection[Note] | None) -> Iterator[Conflict]:
    links = Links(notes)
    listed = None if live is None else (json_list(note.id for note in live),)
    for note in notes.where(_DECLARING + f" AND id IN {ANY_OF}" * bool(listed), listed or ()):
        opposed = [link.uuid for link in links.of(note) if link.relation == "contradicts"]
        others = notes.by_uuids(filter(None, [note.superseded_by, *opposed]))
        if successor := others.get(note.superseded_by or ""):
            description = f"Superseded by “{successor.title}”, yet not obsolete"
            yield Conflict(note, successor, "superseded_not_obsolete", description)
        for other in (others[uuid] for uuid in opposed if others[uuid].status != "obsolete"):
            a, b = (note, other) if note.id < other.id else (other, note)
            description = (
                disagreement(a, b) or f"“{a.title}” is linked as contradicting “{b.title}”"
            )
            yield Conflict(a, b, "contradiction", description)


def _read_from_text(
    notes: Notes, subjects: Subjects, live: Collection[Note] | None
) -> Iterator[Conflict]:
    deliberate = live and [note for note in live if note.deliberate]
    pairs = [pair for pair in Lookalikes(notes).remarkable(deliberate) if pair.conflict]
    for pair, a, b in with_notes(notes, subjects.on_the_same_code(pairs)):
        yield Conflict(a, b, pair.conflict, pair.description)
