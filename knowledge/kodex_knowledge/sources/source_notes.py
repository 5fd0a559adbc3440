"""Keeping a note true to its source: made once, changed in place, never counted twice."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from kodex_analysis.system.prose import shorten
from kodex_analysis.system.symbols import Node
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.formats.digests import digest_of
from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.notes.note import INITIAL_CONFIDENCE, LIMITS, tidy_note

if TYPE_CHECKING:
    from kodex_knowledge.anchors import Write

_GONE = ""
_SAID = ("title", "description", "type", "status", "tags", "evidence", "superseded_by")


@dataclass
class Tally:
    """What an import or export did. Each problem names a file that was passed over, and why."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    retired: int = 0
    problems: list[str] = field(default_factory=list)


class SourceNotes:
    """Outside a project, where there is no checkout, every note is global."""

    def __init__(self, notes: Notes, checkout: Checkout | None) -> None:
        self.notes = notes
        self.checkout = checkout
        self.tally = Tally()
        if checkout:
            checkout.anchors.warm_up()  # the slow first look must not fall inside a transaction

    def keep(self, found: Note, code: Sequence[Node] = (), *, is_global: bool = False) -> Note:
        """Store what was found under its `source_key`. A forgotten note stays forgotten."""
        return self.prepare(found, code, is_global=is_global)()

    def prepare(
        self, found: Note, code: Sequence[Node] = (), *, is_global: bool = False
    ) -> Callable[[], Note]:
        """The slow half of `keep`, for a caller that runs the other in its own transaction."""
        found = fitted(found)
        if found.status == "active" and found.confidence < INITIAL_CONFIDENCE:
            found = replace(found, status="tentative")
        said = {name: getattr(found, name) for name in _SAID}
        digest = digest_of(*said.values())
        known = self.notes.from_source(found.source, found.source_key or "")
        attach = None if known and self._stays(known, digest) else self._capture(found, code)

        def keep() -> Note:
            with self.notes.db.transaction():
                note = self.notes.from_source(found.source, found.source_key or "")
                if note and self._stays(note, digest):
                    self.tally.unchanged += 1
                    return note
                note = self._update(note, said) if note else self._add(found, is_global)
                self._record(note, digest)
                # Without `attach`, another process has changed the note meanwhile.
                if note.project_id and (write := attach or self._capture(found, code)):
                    write(note)
            return note

        return keep

    def retire(self, gone: Iterable[Note]) -> None:
        """Their sources no longer say them. They return if the sources do."""
        for note in gone:
            if not note.forgotten_at and note.status != "obsolete":
                with self.notes.db.transaction():
                    self.notes.change(note, "source removed", status="obsolete")
                    self._record(note, _GONE)
                self.tally.retired += 1

    def has_retired(self, note: Note) -> bool:
        """Obsolete for want of its source, and not by a person's choice."""
        return note.status == "obsolete" and self._digest(note) == _GONE

    def rekey(self, note: Note, key: str) -> None:
        """The source has another name now."""
        self.notes.change(note, "source moved", source_key=key)

    def under(self, source: str, prefix: str) -> list[Note]:
        """The notes, forgotten ones too, whose key starts with `prefix`."""
        condition = "source = ?1 AND source_key >= ?2 AND source_key < ?2 || char(1114111)"
        bindings = (source, prefix)
        return self.notes.where(condition, bindings) + self.notes.forgotten(condition, bindings)

    def _stays(self, note: Note, digest: str) -> bool:
        return bool(note.forgotten_at) or self._digest(note) == digest

    def _add(self, found: Note, is_global: bool) -> Note:
        note = self.notes.add(found, is_global=is_global or not self.checkout)
        self.tally.created += 1
        return note

    def _update(self, note: Note, said: dict[str, Any]) -> Note:
        if said["status"] == "tentative" and (note.validated_at or note.observations > 1):
            said = said | {"status": "active"}
        note = self.notes.change(note, "harvested", **said)
        self._detach(note)
        self.tally.updated += 1
        return note

    def _capture(self, found: Note, code: Sequence[Node]) -> "Write | None":
        if not (self.checkout and code):
            return None
        # Nobody vouched for this text against this code, so nobody is asked to when it changes.
        return self.checkout.anchors.prepare_attach(found, code, tracked=False)

    def _detach(self, note: Note) -> None:
        if self.checkout:
            for anchor in self.checkout.anchors.reports([note]).get(note.id, ()):
                if not anchor.tracked:
                    self.checkout.anchors.detach(note, anchor.anchor_id)

    def _digest(self, note: Note) -> object:
        return self.notes.db.value("SELECT digest FROM harvests WHERE note_id = ?", (note.id,))

    def _record(self, note: Note, digest: str) -> None:
        self.notes.db.run("INSERT OR REPLACE INTO harvests VALUES (?, ?)", (note.id, digest))


def fitted(note: Note) -> Note:
    """Cut to the limits of a note. The whole text is still in its source."""
    note = tidy_note(note)
    return replace(
        note,
        title=shorten(note.title, LIMITS["title"]),
        description=shorten(note.description, LIMITS["description"]),
        type=shorten(note.type, LIMITS["type"]),
        applies_when=shorten(note.applies_when, LIMITS["applies_when"]),
    )
