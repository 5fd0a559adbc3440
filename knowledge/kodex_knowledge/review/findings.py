"""Where notes and code disagree, for the editor, `check`, the review queue and the hooks.

A new kind of finding is a function and a row of `CODES`. Slow imports wait, for the hooks' sake.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.prose import first_few
from kodex_knowledge.anchors.anchor import PROOF
from kodex_knowledge.anchors.freshness import OVERDUE_DAYS, NoteReport
from kodex_knowledge.anchors.verdict import AnchorReport, Buffers
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.dismissals import cause_of, cause_of_pair

if TYPE_CHECKING:
    from kodex_knowledge.lifecycle.conflicts import Conflict
    from kodex_knowledge.review.couplings import OneSided
    from kodex_knowledge.review.restrictions import Breach
    from kodex_knowledge.review.stale_mentions import StaleMention

_NAMED = 3
_REASON = 200  # characters
_NEED_NO_INDEX = ("unchecked", "invalid-note")


class Finding(NamedTuple):
    code: str
    path: str  # empty for a private note with no anchor
    line: int
    message: str  # without the title of its note
    note: Note | None = None
    cause: str = ""  # the same for as long as the finding stands; dismissals are stored by it
    other: Note | None = None  # the newer of a pair
    anchor: AnchorReport | None = None
    mention: "StaleMention | None" = None
    is_probable: bool = False  # it rests on an edge that is
    sides: tuple[AnchorReport, ...] = ()  # the one that changed, then those that were left behind

    @property
    def severity(self) -> str:
        if self.is_advice:
            return "information"
        return "hint" if self.is_unlikely else CODES[self.code].severity

    @property
    def is_advice(self) -> bool:
        """A rule that is not required, or only probably broken."""
        is_required = self.note is not None and self.note.enforce == "required"
        return self.code == "rule" and (self.is_probable or not is_required)

    @property
    def is_unlikely(self) -> bool:
        """A change that seems not to concern its note."""
        return self.code == "changed" and self.anchor is not None and not self.anchor.alarming

    @property
    def fails(self) -> bool:
        """Whether `check` fails for it."""
        return (
            not (self.anchor and self.anchor.unchecked)
            and CODES[self.code].fails
            and not self.is_advice
        )

    def began_after(self, marks: Mapping[int, tuple[str, str]]) -> bool:
        """Whether its anchor has left that state and cause, while some other side has not."""
        anchors = (self.anchor,) if self.anchor else self.sides
        first, *others = (marks.get(a.anchor_id) != (a.state, a.cause) for a in anchors)
        return first and not (others and all(others))

    @property
    def titled_message(self) -> str:
        if self.note is None or self.other:
            return self.message
        return f"“{self.note.title}”{' on' if self.anchor else ':'} {self.message}"

    @property
    def notes(self) -> list[Note]:
        return [note for note in (self.note, self.other) if note]


@dataclass(frozen=True)
class Scope:
    """What to look at: these notes with these of their anchors, and these files."""

    checkout: Checkout
    codes: Collection[str]
    reports: Sequence[NoteReport]
    files: Mapping[str, str] | None = (
        None  # texts by path, saved or not; None for the whole project
    )
    buffers: Buffers | None = None
    cached_conflicts: Callable[[Sequence[Note]], list["Conflict"]] | None = None
    base: str | None = None  # the commit where the branch began, if only its changes count
    has_all_pairs: bool = False  # conflicts and duplicates count even between other notes

    def place_of(self, note: Note) -> tuple[str, int]:
        if note.shared:
            return self.checkout.shared.path_of(note) or "", 1
        first = self._first_anchors.get(note.id)
        return (first.source_file, first.line) if first else ("", 1)

    def other_places(self, note: Note, anchor: AnchorReport) -> str:
        """What else a stale note is about, which may have to follow."""
        anchors = self._of_stale_notes.get(note.id, ())
        others = [
            a.place for a in anchors if a.anchor_id != anchor.anchor_id and a.relation != PROOF
        ]
        return f" (the note is also on {first_few(others, _NAMED)})" if others else ""

    @cached_property
    def _of_stale_notes(self) -> Mapping[int, Sequence[AnchorReport]]:
        """An editor's reports hold only the anchors of one file."""
        if self.files is None:
            return {each.note.id: each.anchors for each in self.reports}
        stale = [each.note for each in self.reports if each.stale_anchors]
        return self.checkout.anchors.reports(stale, self.buffers)

    @cached_property
    def _first_anchors(self) -> dict[int, AnchorReport]:
        return {each.note.id: each.anchors[0] for each in self.reports if each.anchors}


def _stale_anchors(scope: Scope) -> Iterator[Finding]:
    for report in scope.reports:
        note, stale = report.note, report.stale_anchors
        for anchor in stale:
            is_side = note.changes_together and anchor.relation != PROOF
            if is_side and anchor.state == "changed" and "rule" in scope.codes:
                continue
            cause = cause_of("stale", sorted((each.state, each.cause) for each in stale))
            place = anchor.source_file, anchor.line
            if note.shared and not (scope.checkout.root / anchor.source_file).is_file():
                place = scope.place_of(note)
            message = f"{anchor.full_label}: {anchor.reason}{scope.other_places(note, anchor)}"
            yield Finding(anchor.state, *place, message, note, cause, anchor=anchor)


def _unchecked_anchors(scope: Scope) -> Iterator[Finding]:
    from kodex_analysis.files.left_out import LeftOut
    from kodex_knowledge.sharing.folder import NOTES_FOLDER

    if scope.files is None and (why := LeftOut(scope.checkout.root).why(NOTES_FOLDER)):
        message = f"No shared note was checked: {why}. Run `git sparse-checkout add .kodex`."
        yield Finding("unchecked", NOTES_FOLDER, 1, message, cause=why)
    for report in scope.reports:
        for it in report.unchecked_anchors:
            message = f"{it.full_label} was not checked: {it.unchecked}"
            yield Finding("unchecked", it.source_file, it.line, message, report.note, it.unchecked)


def _unconfirmed_notes(scope: Scope) -> Iterator[Finding]:
    for report in (report for report in scope.reports if not report.stale_anchors):
        note = report.note
        if note.status == "needs_review" and "flagged" in scope.codes:
            cause = cause_of("flagged", note.updated_at)
            yield Finding("flagged", *scope.place_of(note), "marked for review", note, cause)
        elif report.overdue and report.freshness == "fresh":
            message = f"not confirmed for over {OVERDUE_DAYS} days"
            cause = cause_of("overdue", note.validated_at)
            yield Finding("overdue", *scope.place_of(note), message, note, cause)


def _conflicts(scope: Scope) -> Iterator[Finding]:
    from kodex_knowledge.lifecycle.conflicts import conflicts_among

    cached, notes = scope.cached_conflicts, [report.note for report in scope.reports]
    among = None if scope.has_all_pairs else notes
    for pair in cached(notes) if cached else conflicts_among(scope.checkout, among):
        place = scope.place_of(pair.b)
        yield Finding("conflict", *place, pair.description, pair.a, pair.cause, pair.b)


def _duplicates(scope: Scope) -> Iterator[Finding]:
    from kodex_knowledge.lifecycle.conflicts import Subjects
    from kodex_knowledge.notes.duplicates import as_duplicates, duplicate_pairs

    notes = scope.checkout.notes
    live = [each.note for each in scope.reports if each.note.status != "obsolete"]
    pairs = duplicate_pairs(notes, None if scope.has_all_pairs else live)
    pairs = Subjects(scope.checkout).on_the_same_code([pair for pair in pairs if pair.deliberate])
    for a, b, similarity in as_duplicates(notes, pairs):
        message, cause = f"{similarity:.0%} like “{b.title}”", cause_of_pair("duplicate", a, b)
        yield Finding("duplicate", *scope.place_of(b), message, a, cause, b)


def _stale_mentions(scope: Scope) -> Iterator[Finding]:
    from kodex_knowledge.review.stale_mentions import all_stale_mentions, stale_mentions

    checkout, files = scope.checkout, scope.files or {}
    found = {path: stale_mentions(checkout, path, text) for path, text in files.items()}
    for path, mentions in (found or all_stale_mentions(checkout)).items():
        for it in mentions:
            code = "no-history" if it.unchecked else "stale-mention"
            yield Finding(code, path, it.line, it.message, cause=it.name, mention=it)


def _faults_of_change(scope: Scope) -> Iterator[Finding]:
    from kodex_knowledge.review.file_changes import BRANCH_SECONDS, faults_in, faults_since

    index = scope.checkout.index
    found = [faults_in(index, path, text) for path, text in (scope.files or {}).items()]
    found += [faults_since(index, scope.base, BRANCH_SECONDS)] if scope.base else []
    for undone, left_behind in found:
        for fix in undone.found:
            cause = f"{fix.commit.sha} {fix.path}"
            yield Finding("undone-fix", fix.path, fix.line, fix.message, cause=cause)
        for path, why in undone.unchecked.items():
            yield Finding("no-history", path, 1, f"Not checked for undone fixes. {why}", cause=path)
        for it in left_behind:
            path = it.tie.source.path
            yield Finding(
                "rule",
                path,
                it.line,
                it.message,
                cause=f"{path} {it.tie.follower.path} {it.tie.words}",
            )


def _broken_rules(scope: Scope) -> Iterator[Finding]:
    checkout = scope.checkout
    if coupled := [each.note for each in scope.reports if each.note.changes_together]:
        from kodex_knowledge.review.couplings import one_sided

        for broken in one_sided(checkout, coupled, scope.buffers):
            yield from one_sided_findings(broken)
    if checkout.anchors.of_restrictions():
        from kodex_knowledge.review.restrictions import Restrictions

        rules = Restrictions.of(checkout)
        if scope.base:
            from kodex_knowledge.review.file_changes import changes_since

            yield from map(breach_finding, rules.new_in(changes_since(checkout.index, scope.base)))
        elif scope.files is None:
            yield from map(breach_finding, rules.everywhere())
        for path, text in (scope.files or {}).items():
            yield from map(breach_finding, rules.in_file(path, text, scope.buffers))


def one_sided_findings(broken: "OneSided") -> Iterator[Finding]:
    note, cause = broken.note, broken.cause
    for side in broken.changed:
        message, sides = _with_reason(broken.message(side), note), (side, *broken.untouched)
        yield Finding("rule", side.source_file, side.line, message, note, cause, sides=sides)


def breach_finding(breach: "Breach") -> Finding:
    note, link = breach.note, breach.link
    place, message = (breach.path, link.line), _with_reason(breach.message, note)
    return Finding("rule", *place, message, note, breach.cause, is_probable=bool(link.evidence))


def _with_reason(message: str, note: Note) -> str:
    reason = "" if note.description == note.title else " ".join(note.description.split())
    return f"{message} {reason[:_REASON]}{'…' * (len(reason) > _REASON)}".strip()


def _invalid_notes(scope: Scope) -> Iterator[Finding]:
    from kodex_knowledge.sharing import problems_in

    typed = [
        (path, it) for path, text in (scope.files or {}).items() for it in problems_in(path, text)
    ]
    shared = scope.checkout.shared
    for path, problem in typed if scope.files else (shared.problems() | shared.misplaced()).items():
        yield Finding("invalid-note", path, problem.line, problem.message, cause=problem.message)


class Code(NamedTuple):
    produce: Callable[[Scope], Iterator[Finding]]
    severity: str  # an editor's default: error, warning, information, hint or off
    priority: int  # in the review queue
    fronts: tuple[str, ...] = ("editor", "check", "review", "hook")
    fails: bool = True  # `check`
    also: Callable[[Scope], Iterator[Finding]] | None = None  # a second producer


CODES = {
    "changed": Code(_stale_anchors, "information", 7),
    "missing": Code(_stale_anchors, "warning", 7),
    "unchecked": Code(_unchecked_anchors, "information", 0, ("check", "hook"), fails=False),
    "conflict": Code(_conflicts, "warning", 8, ("editor", "check", "review")),
    "duplicate": Code(_duplicates, "off", 5, ("review",)),
    "flagged": Code(_unconfirmed_notes, "off", 6, ("review",)),
    "overdue": Code(_unconfirmed_notes, "off", 3, ("editor", "review")),
    "stale-mention": Code(_stale_mentions, "information", 0, ("editor", "check")),
    "rule": Code(_broken_rules, "warning", 0, ("editor", "check", "hook"), also=_faults_of_change),
    "undone-fix": Code(_faults_of_change, "warning", 0, ("editor", "check", "hook"), fails=False),
    "no-history": Code(_faults_of_change, "off", 0, ("check",), fails=False),
    "invalid-note": Code(_invalid_notes, "error", 0, ("editor", "check")),
}


def codes_for(front: str) -> list[str]:
    return [name for name, code in CODES.items() if front in code.fronts]


def find(scope: Scope) -> list[Finding]:
    """Dismissed or not."""
    codes = scope.codes
    if scope.checkout.anchors.is_provisional:
        codes = [code for code in codes if code in _NEED_NO_INDEX]
    rows = [CODES[code] for code in codes]
    producers = dict.fromkeys(each for row in rows for each in (row.produce, row.also) if each)
    return [found for produce in producers for found in produce(scope) if found.code in scope.codes]
