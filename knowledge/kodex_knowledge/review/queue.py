"""The notes that need a person's look. Derived on reading; only dismissals are kept."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kodex_analysis.system.database import ANY_OF, json_list
from kodex_knowledge.anchors.freshness import DAY, OVERDUE_DAYS, NoteReport, read_notes
from kodex_knowledge.anchors.verdict import AnchorReport, Buffers
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.dismissals import cause_of, dismiss, is_dismissed
from kodex_knowledge.notes.note import DELIBERATE_SOURCES
from kodex_knowledge.review.findings import CODES, Scope, codes_for, find

_UNLIKELY_PRIORITY = 2


class Concern(NamedTuple):
    """A finding about a note. All of its stale anchors make one."""

    note: Note
    kind: str
    detail: str
    cause: str
    other: Note | None
    priority: int

    @property
    def reason(self) -> str:
        return f"{self.kind}: {self.detail}"


class Item(NamedTuple):
    report: NoteReport
    concerns: list[Concern]  # the most pressing first


class ReviewQueue:
    """An item for each note that has concerns; the most pressing first, then the oldest.

    Only the notes in doubt are read. One that is just overdue, as most may be, is read when shown.
    """

    def __init__(self, checkout: Checkout, buffers: Buffers | None = None) -> None:
        self._checkout, self._buffers = checkout, buffers
        in_doubt = checkout.notes.where(
            f"status != 'obsolete' AND (id IN {ANY_OF} OR status = 'needs_review' "
            "OR changes_together "
            "OR id IN (SELECT note_id FROM dismissals WHERE cause GLOB 'overdue:*'))",
            (json_list(checkout.anchors.note_ids_in_doubt(buffers)),),
        )
        self._reports = {each.note.id: each for each in read_notes(checkout, in_doubt, buffers)}
        self._overdue = overdue_ids(checkout) - self._reports.keys()
        self._concerns: dict[int, list[Concern]] = defaultdict(list)
        reports = [*self._reports.values()]
        self._add(
            Scope(checkout, codes_for("review"), reports, buffers=buffers, has_all_pairs=True)
        )
        priorities = dict.fromkeys(self._overdue, CODES["overdue"].priority)
        priorities |= {id_: concerns[0].priority for id_, concerns in self._concerns.items()}
        #: Of its notes, in order.
        self.ids = sorted(sorted(priorities), key=priorities.__getitem__, reverse=True)

    def stale_anchors(self, note_id: int) -> list[AnchorReport]:
        return self._reports[note_id].stale_anchors if note_id in self._reports else []

    def items(self, ids: Sequence[int]) -> list[Item]:
        """Less any whose note has just been settled or removed by someone else."""
        checkout = self._checkout
        unread = checkout.notes.by_ids({*ids} - self._reports.keys())
        reports = read_notes(checkout, [*unread.values()], self._buffers)
        self._reports |= {each.note.id: each for each in reports}
        self._add(Scope(checkout, ["overdue"], [r for r in reports if r.note.id in self._overdue]))
        found = (id_ for id_ in ids if id_ in self._reports and self._concerns[id_])
        return [Item(self._reports[id_], self._concerns[id_]) for id_ in found]

    def _add(self, scope: Scope) -> None:
        for concern in sorted(_concerns(scope), key=lambda concern: -concern.priority):
            self._concerns[concern.note.id].append(concern)


def overdue_ids(checkout: Checkout) -> set[int]:
    """The notes that `NoteReport.overdue` holds for."""
    sql = (
        f"SELECT id FROM notes WHERE {checkout.notes.live} AND +source IN {ANY_OF} "
        "AND ifnull(nullif(validated_at, 0), created_at) < ?"
    )
    bindings = json_list(DELIBERATE_SOURCES), time.time() - OVERDUE_DAYS * DAY
    return set(checkout.notes.db.column(sql, bindings))


def concerns_of(
    checkout: Checkout, notes: Sequence[Note], buffers: Buffers | None = None
) -> list[Concern]:
    """Those not dismissed. A pair's concern belongs to its older note, among these or not."""
    reports = read_notes(checkout, notes, buffers)
    return _concerns(Scope(checkout, codes_for("review"), reports, buffers=buffers))


def _concerns(scope: Scope) -> list[Concern]:
    checkout, reports = scope.checkout, scope.reports
    reasons = {report.note.id: report.stale_reason for report in reports}
    alarmed = {report.note.id for report in reports if report.alarms}
    concerns = {}
    for found in find(scope):
        if (note := found.note) and not is_dismissed(checkout.notes, note, found.cause):
            detail = reasons[note.id] if found.anchor else found.message
            kind, priority = "stale" if found.anchor else found.code, CODES[found.code].priority
            if found.anchor and note.id not in alarmed:
                priority = _UNLIKELY_PRIORITY
            concerns[note.id, found.cause] = Concern(
                note, kind, detail, found.cause, found.other, priority
            )
    return [*concerns.values(), *_left_behind(scope)]


def _left_behind(scope: Scope) -> Iterator[Concern]:
    """A place that changed without those that should change with it. Confirming settles that."""
    checkout, notes = scope.checkout, (report.note for report in scope.reports)
    if not (coupled := [n for n in notes if n.changes_together and n.status != "obsolete"]):
        return
    from kodex_knowledge.review.couplings import one_sided  # it loads the parser

    for broken in one_sided(checkout, coupled, scope.buffers):
        note, detail = broken.note, broken.message(broken.changed[0])
        cause = cause_of("rule", broken.cause, [side.cause for side in broken.changed])
        if not is_dismissed(checkout.notes, note, cause):
            yield Concern(note, "rule", detail, cause, None, CODES["changed"].priority)


def dismiss_concerns(checkout: Checkout, concerns: Sequence[Concern]) -> None:
    with checkout.store.db.transaction():
        for concern in concerns:
            dismiss(checkout.notes, concern.note, concern.cause)
