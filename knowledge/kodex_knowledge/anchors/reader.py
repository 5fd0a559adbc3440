"""Asking where anchors are, and in what state. Nothing here indexes or writes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kodex_analysis.files.paths import ROOT, folders_above
from kodex_analysis.index import Index
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.coverage import Coverage
from kodex_knowledge.anchors.follower import Follower
from kodex_knowledge.anchors.records import Records
from kodex_knowledge.anchors.verdict import PATTERN_KINDS, AnchorReport, Buffers, Target, Verdict
from kodex_knowledge.notes import Note, Notes


class AnchorReader:
    """Answers as of the last `follow`, under an editor's `buffers` if there are any."""

    def __init__(self, index: Index, notes: Notes) -> None:
        self._index, self._notes = index, notes
        self._records = Records(notes)
        self._follower = Follower(index, notes, self._records)
        self._restrictions: tuple[object, list[Anchor]] = (None, [])
        self._covered: tuple[object, list[AnchorReport]] = (None, [])

    @property
    def is_provisional(self) -> bool:
        """Whether they are only placed, as the index was incomplete."""
        return self._follower.progress().is_provisional

    def locate(self, name: str, buffers: Buffers | None = None) -> Target:
        """The code that a user means by `name`, or an error that lists the candidates."""
        with self._follower.judging(buffers) as judge:
            return judge.resolve(name.strip()) or self._index.lookup(name)

    def reports(
        self, notes: Iterable[Note], buffers: Buffers | None = None
    ) -> dict[int, list[AnchorReport]]:
        """By note id, for the notes that have anchors."""
        reports: dict[int, list[AnchorReport]] = {}
        for report in self._reports(self._as_seen([note.id for note in notes], buffers), buffers):
            reports.setdefault(report.note_id, []).append(report)
        return reports

    def in_file(self, path: str, buffers: Buffers | None = None) -> list[AnchorReport]:
        """Of live notes: those in the file, last seen there, or covering it. In order of lines."""
        anchors = self._records.live_in(path)
        if unsaved := self._follower.unsaved(buffers):
            here = [anchor for anchor in unsaved.values() if anchor.latest.path == path]
            live = self._records.live_note_ids(anchor.note_id for anchor in here)
            anchors = [anchor for anchor in anchors if anchor.id not in unsaved]
            anchors += [anchor for anchor in here if anchor.note_id in live]
        reports = [*self._reports(anchors, buffers), *self._covering(path)]
        return sorted(reports, key=lambda report: (report.line, report.anchor_id))

    def note_ids_on(self, node_uuids: Iterable[str]) -> dict[str, list[int]]:
        """The live notes on each node that has any."""
        found: dict[str, list[int]] = {}
        uuids = list(node_uuids)
        pairs = {*map(tuple, self._records.notes_on(uuids)), *self._coverage().notes_on(uuids)}
        for uuid, note_id in sorted(pairs):
            found.setdefault(uuid, []).append(note_id)
        return found

    def note_ids_anchored_to(self, node_uuids: Iterable[str]) -> set[int]:
        """The same, without the notes on library names that the nodes use."""
        return {note_id for _, note_id in self._records.notes_on(node_uuids)}

    def note_ids_under(self, path: str) -> list[int]:
        """The live notes on a file or folder and on all in it, even if that is missing."""
        ranges = (
            [("", "\U0010ffff")]
            if path == ROOT
            else [(path, path), (f"{path}/", f"{path}/\U0010ffff")]
        )
        inside = {id_ for bounds in ranges for id_ in self._records.notes_between(*bounds)}
        return sorted(inside | self._coverage().note_ids_under(path))

    def note_ids_around(self, path: str) -> list[int]:
        """The live notes on globs and folders over a path, which need not exist. Nearest first."""
        folders = [*folders_above(path), ROOT] if path != ROOT else []
        above = (id_ for folder in folders for id_ in self._records.notes_between(folder, folder))
        return [*(anchor.note_id for anchor in self._coverage().globs_over([path])), *above]

    def note_ids_at(self, target: Target) -> list[int]:
        """The live notes on a pattern, or on anything that shares a line with a span."""
        if target.kind in PATTERN_KINDS:
            return self._records.notes_between(target.source_file, target.source_file)
        return [
            anchor.note_id
            for anchor in self.in_file(target.source_file)
            if anchor.line <= target.end_line and target.line <= anchor.end_line
            if anchor.state != "other_branch"
        ]

    def resting_on(self, paths: Iterable[str]) -> dict[int, int]:
        """The anchors of live notes whose verdicts depend on these files, each with its note."""
        anchors = [anchor for anchor in self._records.watching(paths) if not anchor.is_allowed]
        live = self._records.live_note_ids(anchor.note_id for anchor in anchors)
        return {anchor.id: anchor.note_id for anchor in anchors if anchor.note_id in live}

    def unsettled(self) -> list[AnchorReport]:
        """Every changed or missing anchor of a live note."""
        reports = self._reports(self._records.live_unsettled(), None)
        return [report for report in reports if report.stale or report.state == "missing"]

    def note_ids_in_doubt(self, buffers: Buffers | None = None) -> set[int]:
        """All the anchors of any other note are fresh."""
        unsaved = self._follower.unsaved(buffers).values()
        return {*self._records.not_fresh(), *(anchor.note_id for anchor in unsaved)}

    def counts(self) -> dict[int, int]:
        """How many reports each note has, if any."""
        return dict(self._records.counts())

    def subjects(self, note_ids: Iterable[int]) -> list[tuple[int, str, str]]:
        """What these notes are about, as the note's id, a path and a qualified name."""
        return self._records.subjects(note_ids)

    def stored(self, notes: Iterable[Note] = (), path: str | None = None) -> list[Anchor]:
        """Those of the notes and those in a file, with the disk's verdicts."""
        in_file = self._records.live_in(path) if path else []
        return in_file + self._records.of_notes(note.id for note in notes)

    def of_restrictions(self) -> list[Anchor]:
        """All those of live `only_from` rules, with the disk's verdicts."""
        key, known = self._state(), self._restrictions
        if known[0] != key:
            anchors = [anchor for anchor in self._records.of_restrictions() if anchor.verdict]
            known = self._restrictions = key, anchors
        return known[1]

    def unsaved(self, buffers: Buffers | None) -> dict[int, Anchor]:
        """By id, those that the buffers can affect, as that editor sees them."""
        return self._follower.unsaved(buffers)

    def as_seen(self, note: Note, buffers: Buffers | None = None) -> list[Anchor]:
        """Unlike its reports, they include allowed places, and no rule excuses a change."""
        return self._as_seen([note.id], buffers)

    def judged_with(self, anchors: Sequence[Anchor], texts: Buffers) -> list[Anchor]:
        """As if some files held other texts, such as those of a commit."""
        with self._follower.judging(texts) as judge:
            return judge.judge(anchors)

    def _covering(self, path: str) -> list[AnchorReport]:
        """It takes a query for each library name, and an editor asks at every keystroke."""
        key, known = (path, self._index.generation, *self._state()), self._covered
        if known[0] != key:
            known = self._covered = key, list(self._coverage().in_file(path))
        return known[1]

    def _state(self) -> tuple[object, ...]:
        return self._follower.progress(), self._notes.store.revision

    def _coverage(self) -> Coverage:
        return Coverage(self._index, self._records.live_patterns())

    def _reports(self, anchors: Sequence[Anchor], buffers: Buffers | None) -> list[AnchorReport]:
        changed = {a.note_id for a in anchors if a.verdict and a.verdict.state == "changed"}
        proofs = self._records.proofs_of(changed) if changed else []
        unsaved = self._follower.unsaved(buffers) if proofs else {}
        fallen = {proof.note_id for proof in proofs if not unsaved.get(proof.id, proof).stands}
        proved = {proof.note_id for proof in proofs} - fallen
        coupled = list({a.note_id for a in anchors if a.together and a.note_id in changed})
        sides = [a for a in self._as_seen(coupled, buffers) if a.is_side] if coupled else []
        behind = {a.note_id for a in sides if a.verdict and a.verdict.state == "fresh"}
        return [
            _report(anchor, is_proved=anchor.note_id in proved, is_behind=anchor.note_id in behind)
            for anchor in anchors
            if not anchor.is_allowed
        ]

    def _as_seen(self, note_ids: Sequence[int], buffers: Buffers | None) -> list[Anchor]:
        anchors = self._records.of_notes(note_ids)
        unsaved = self._follower.unsaved(buffers) if anchors else {}
        return [unsaved.get(anchor.id, anchor) for anchor in anchors if anchor.verdict]


def _report(anchor: Anchor, *, is_proved: bool, is_behind: bool) -> AnchorReport:
    """A note that is a rule is judged by its rule, and not by every edit of its code."""
    verdict, report = anchor.verdict, anchor.report(is_proved=is_proved)
    if not (verdict and verdict.state == "changed" and anchor.is_subject):
        return report
    if anchor.together and is_behind:
        return replace(report, relevance="likely", why="")
    if anchor.together:
        return replace(report, tracked=False, relevance="unlikely", why="all its anchors changed")
    if anchor.restricted:
        place = {name: getattr(verdict, name) for name in ("code", "line", "end_line", "uuid")}
        return anchor._replace(verdict=Verdict(state="fresh", **place)).report()
    return report
