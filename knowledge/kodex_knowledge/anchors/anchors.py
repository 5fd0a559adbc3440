"""Making, confirming, moving and removing anchors."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kodex_analysis.system.errors import KodexError, UsageError
from kodex_knowledge.anchors.anchor import ALLOWED, Anchor
from kodex_knowledge.anchors.exchange import (
    DEFAULT_RELATION,
    Entry,
    export_anchor,
    named_version,
    read_entries,
)
from kodex_knowledge.anchors.follower import Progress
from kodex_knowledge.anchors.provisional import (
    captured_again,
    in_doubt,
    placed,
    unplaced,
    written_at,
)
from kodex_knowledge.anchors.reader import AnchorReader
from kodex_knowledge.anchors.verdict import Buffers, Target
from kodex_knowledge.anchors.versions import NAMED, UNSEEN, Version
from kodex_knowledge.notes import Note

if TYPE_CHECKING:
    from kodex_analysis.index.moments import Moments
    from kodex_knowledge.anchors.judge import Judge
    from kodex_knowledge.anchors.past import Question

#: The quick second half of a change, which may run in its caller's transaction.
Write = Callable[[Note], None]


class Anchors(AnchorReader):
    """One checkout's anchors. Safe to share between threads.

    `buffers` are an editor's unsaved texts. Nothing that comes of them is stored, except as the
    code that a user attaches a note to or confirms.

    Capturing code runs git and the resolver, which must not hold up the store's other writers. So
    a caller with more to write calls a `prepare_` method before it begins its transaction.
    """

    def follow(self, *, even_without_anchors: bool = False, settle: bool = False) -> None:
        """Judge again whatever the changes since the last call can have affected.

        From a call that finds the index incomplete until one that `settle`s, they are only placed.
        """
        self._follower.follow(even_without_anchors=even_without_anchors, settle=settle)

    def capture_moments(self) -> None:
        """Record what notes rested on when they were written, now that the index can tell.

        For the index's sole writer.
        """
        from kodex_analysis.index.moments import LOST

        with suppress(*LOST):
            waiting = self._records.awaiting_their_moment()
            for moment, reworded in self._moments.all():
                anchors = [a for a in waiting if a.versions[-1].moment == str(moment)]
                self._capture(moment, anchors, self._notes.by_uuids([reworded]).values())
        self._moments.discard()

    def warm_up(self) -> str | None:
        """Do the slow part of attaching untracked anchors. Gives the commit they will name."""
        self._follower.follow(even_without_anchors=True)
        return self._follower.history().commit

    def attach(
        self, note: Note, target: Target, *, buffers: Buffers | None = None, **options: Any
    ) -> None:
        self.prepare_attach(note, [target], buffers, **options)(note)

    def prepare_attach(
        self,
        note: Note,
        targets: Sequence[Target],
        buffers: Buffers | None = None,
        *,
        relation: str = DEFAULT_RELATION,
        tracked: bool = True,
    ) -> Write:
        """To tie a note, perhaps not yet stored, to code. An existing anchor stays as it is."""
        self._follower.follow(even_without_anchors=True)
        start, follower = self._follower.progress(), self._follower
        unsaved = follower.unsaved(buffers) if not note.id or self.stored([note]) else {}
        blank = Anchor(0, 0, relation, tracked, note.shared, 1, (), None, note.claim)
        with follower.judging(buffers) as judge:
            new = {t: judge.confirmed(blank, t, keep_earlier=False) for t in targets}
            if start.is_provisional and new:
                moment = self._moments.take(judge.code.unsaved_texts)
                new = {t: placed(judge, written_at(moment, anchor)) for t, anchor in new.items()}

        def write(note: Note) -> None:
            with self._changing(note):
                anchors = [a for a in self.stored([note]) if a.role == blank.role]
                for target, anchor in new.items():
                    twins = (a for a in anchors if judge.is_on(unsaved.get(a.id, a), target))
                    if (twin := next(twins, None)) is None:
                        self._store(anchor._replace(note_id=note.id), start)
                    elif relation not in (twin.relation, DEFAULT_RELATION):
                        self._records.revise(twin._replace(relation=relation))

        return write

    def replacing(self, relation: str, attach: Write) -> Write:
        """To attach in place of the anchors that the note has with that relation."""

        def write(note: Note) -> None:
            with self._changing(note):
                self._records.remove(a.id for a in self.stored([note]) if a.relation == relation)
                attach(note)

        return write

    def attach_unresolved(self, note: Note, path: str, qualified_name: str) -> None:
        """An anchor that is missing until the project has such a symbol."""
        named = named_version(path, qualified_name)
        with self._changing(note):
            anchors = self.stored([note])
            if not any(v.address == named.address for a in anchors for v in a.versions):
                self._records.add(note.id, DEFAULT_RELATION, True, [named])

    def detach(self, note: Note, anchor_id: int | None = None) -> int:
        """Remove one of the note's anchors, or all. Counts those removed."""
        with self._changing(note):
            anchors = self.stored([note])
            return self._records.remove(a.id for a in anchors if anchor_id in (None, a.id))

    def confirm(self, note: Note, buffers: Buffers | None = None) -> None:
        self.prepare_confirm(note, buffers, keep_earlier=True)(note)

    def prepare_confirm(self, note: Note, buffers: Buffers | None, *, keep_earlier: bool) -> Write:
        """To record that the note holds for the code as it is now. Absent code is left as it was.

        The earlier versions go if the note's text was rewritten: it was never confirmed for them.
        """
        start = self._follower.progress()
        stored = {a.id: a._replace(claim=note.claim) for a in self.stored([note])}
        anchors = [a for a in self._as_seen([note.id], buffers) if a.present and a.id in stored]
        new = []
        if anchors := [a for a in anchors if not (keep_earlier and _needs_no_new_version(a))]:
            with self._follower.judging(buffers) as judge:
                new = [
                    judge.confirmed(stored[anchor.id], target, keep_earlier=keep_earlier)
                    for anchor in anchors
                    if (target := judge.kind_of(anchor.latest).target_of(anchor))
                ]
        if keep_earlier:
            new = [anchor for anchor in new if not _is_only_newer(anchor, stored[anchor.id])]
        return lambda note: self._store_confirmed(note, new, start, keep_earlier=keep_earlier)

    def watch_new_words(self, note: Note) -> None:
        """Look around its fresh anchors for the names and values that its text has gained."""
        start = self._follower.progress()
        if start.is_provisional:
            self._moments.take({}, purpose=note.uuid)
            return
        with self._follower.judging(None) as judge:
            new = _watching_new_words(judge, self.stored([note]))
        if new:
            self._store_confirmed(note, new, start, keep_earlier=True)

    def reanchor(
        self, note: Note, anchor_id: int, target: Target, buffers: Buffers | None = None
    ) -> None:
        """Move one anchor to other code, and confirm the note for it."""
        start, anchors = self._follower.progress(), self._as_seen([note.id], buffers)
        anchor = next((a for a in self.stored([note]) if a.id == anchor_id), None)
        if anchor is None:
            raise UsageError(f"The note {note.title!r} has no such anchor any more.")
        with self._follower.judging(buffers) as judge:
            there = {a.id for a in anchors if judge.is_on(a, target) and a.role == anchor.role}
            # Code that is gone here may live on in another branch. Code that is left must not
            # draw the anchor back.
            keep = anchor_id in there or not any(a.present for a in anchors if a.id == anchor_id)
            anchor = judge.confirmed(anchor, target, keep_earlier=keep)
        with self._notes.db.transaction():
            self._records.remove(there - {anchor_id})
            self._store_confirmed(note, [anchor], start, keep_earlier=keep)

    def transfer(self, from_note: Note, to_note: Note) -> None:
        """Give a note the anchors of one that is merged into it. None is confirmed by that."""
        with self._changing(to_note):
            anchors = self._as_seen([from_note.id, to_note.id], None)
            own = {(a.role, _identity(a.latest)): a for a in anchors if a.note_id == to_note.id}
            for anchor in anchors:
                twin = own.get((anchor.role, _identity(anchor.latest)))
                if twin is None:
                    self._store(anchor._replace(id=0, note_id=to_note.id, edition=1), None)
                elif anchor.report().stale and not twin.report().stale:
                    # The absorbed text was never confirmed for this code.
                    twin = twin._replace(versions=anchor.versions, tracked=True)
                    self._store(twin._replace(verdict=anchor.verdict), None)

    def as_committed(self, questions: Sequence["Question"]) -> list[Version | None]:
        """The code that each name meant in a commit. Raises `GitError`."""
        if not questions:
            return []
        from kodex_knowledge.anchors.past_workers import answer_all

        answers = answer_all(self._index, self._notes, self._follower, questions)
        self._follower.early.add(answer.early for answer in answers if answer.early)
        return [answer.version for answer in answers]

    def export(self, note: Note) -> list[dict[str, Any]]:
        """The confirmed versions, with nothing that differs between checkouts."""
        return [export_anchor(anchor) for anchor in self.stored([note])]

    def load(self, note: Note, exported: Sequence[Any]) -> None:
        """Replace the note's anchors by exported ones. An entry may be just a symbol's name."""
        entries = read_entries(exported)
        with self._changing(note):
            unclaimed = self.stored([note])
            for entry in entries:
                known = next((a for a in unclaimed if _continues(a, entry)), None)
                if known is None:
                    self._records.add(note.id, *entry)
                    continue
                unclaimed.remove(known)
                only_named = entry.versions[-1].kind == UNSEEN
                versions = known.versions if only_named else entry.versions
                loaded = known._replace(**entry._replace(versions=versions)._asdict())
                if export_anchor(loaded) != export_anchor(known):
                    self._records.revise(loaded)
            self._records.remove(anchor.id for anchor in unclaimed)

    @property
    def _moments(self) -> "Moments":
        from kodex_analysis.index.moments import Moments

        return Moments(self._index)

    @contextmanager
    def _changing(self, note: Note) -> Iterator[None]:
        with self._notes.db.transaction():
            yield
            self._notes.touch(note)

    def _store_confirmed(
        self, note: Note, confirmed: Sequence[Anchor], start: Progress | None, *, keep_earlier: bool
    ) -> None:
        with self._changing(note):
            stored = {anchor.id: anchor for anchor in self.stored([note])}
            for anchor in confirmed:
                if (now := stored.get(anchor.id)) and now.edition == anchor.edition:
                    self._store(anchor, start)
                elif now:  # someone else confirmed it meanwhile, and that counts too
                    both = now.with_version(anchor.versions[-1], keep_earlier=keep_earlier)
                    self._store(both._replace(verdict=anchor.verdict), None)

    def _capture(self, moment: int, early: Sequence[Anchor], reworded: Collection[Note]) -> None:
        if not (early or reworded):
            return
        stored = self._records.of_notes({*(a.note_id for a in early), *(n.id for n in reworded)})
        older = [unplaced(anchor) for anchor in stored if not anchor.versions[-1].moment]
        older = [anchor for anchor in older if anchor.versions[-1].kind != UNSEEN]
        judging = self._follower.judging(take_stock=any(anchor.verdict for anchor in older))
        with self._moments.set_back_to(moment), judging as judge:
            older = judge.judge(older)
            new, repeated = captured_again(judge, early, older)
            new += _watching_new_words(judge, older) if reworded else []
        before = {anchor.id: anchor for anchor in stored}
        for anchor in (*new, *repeated):
            note = self._notes.reread(Note(title="", id=anchor.note_id))
            try:
                if anchor in repeated:
                    self.detach(note, anchor.id)
                else:
                    confirmed = [anchor._replace(verdict=None)]
                    self._store_confirmed(note, confirmed, None, keep_earlier=True)
            except KodexError as error:  # from a shared note's files; nobody is there to be told
                why = f"its code could not be recorded ({error})"
                with suppress(KodexError), self._changing(note):  # a broken file is a finding
                    self._records.revise(in_doubt(before[anchor.id], why))

    def _store(self, anchor: Anchor, judged_at: Progress | None) -> None:
        """If the code has moved on since its verdict, the next `follow` judges it again."""
        records, now = self._records, self._follower.progress()
        if anchor.id:
            anchor = records.revise(anchor)
        else:
            new_id = records.add(anchor.note_id, anchor.relation, anchor.tracked, anchor.versions)
            anchor = anchor._replace(id=new_id)
        holds = judged_at and (judged_at.scan, judged_at.head) == (now.scan, now.head)
        records.save_verdicts([anchor if holds else anchor._replace(edition=0)])


def _watching_new_words(judge: "Judge", anchors: Sequence[Anchor]) -> list[Anchor]:
    return [
        watching
        for anchor in anchors
        if anchor.is_fresh and _has_new_terms(anchor)
        if (target := judge.kind_of(anchor.latest).target_of(anchor))
        for watching in [judge.confirmed(anchor, target, keep_earlier=True)]
        if not _is_only_newer(watching, anchor)
    ]


def _identity(code: Version) -> tuple[object, ...]:
    return code.address, code.overloads


def _needs_no_new_version(anchor: Anchor) -> bool:
    """A shared note's file should not change when its code did not."""
    seen, newest = anchor.verdict, anchor.versions[-1]
    return (
        anchor.is_fresh
        and not (seen and seen.renames)
        and not _has_new_terms(anchor)
        and anchor.latest.address == newest.address
        and anchor.latest.format <= newest.format
    )


def _has_new_terms(anchor: Anchor) -> bool:
    from kodex_knowledge.anchors.relevance.surroundings import terms_to_watch

    return not {*terms_to_watch(anchor, anchor.latest)} <= {*anchor.versions[-1].terms}


def _is_only_newer(anchor: Anchor, before: Anchor) -> bool:
    """A newer format alone is no reason to change a shared note's file."""
    old, new = before.versions[-1], anchor.versions[-1]
    return (
        anchor.shared and old.format < new.format and old.equals(replace(new, holders=old.holders))
    )


def _continues(anchor: Anchor, entry: Entry) -> bool:
    """Whether they are one anchor, so that what this checkout knows of it still applies."""
    if anchor.is_allowed != (entry.relation == ALLOWED):
        return False
    first = entry.versions[0]
    if first.kind == UNSEEN:
        return any(
            v.details.get(NAMED) == str(first.place)
            or (
                first.path in ("", v.path)
                and f".{v.qualified_name}".endswith(f".{first.qualified_name}")
            )
            for v in anchor.versions
        )
    return not {*map(_identity, anchor.versions)}.isdisjoint(map(_identity, entry.versions))
