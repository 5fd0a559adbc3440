"""Keeping a project's notes true: what is stale, repeated or in conflict."""

from typing import Annotated, Any, NotRequired, TypedDict

from kodex.operations.context import Context
from kodex.operations.parameters import Offset
from kodex.operations.registry import operation
from kodex.operations.replies import Batch, Page, page, run_each
from kodex.operations.shapes import (
    AnchorJson,
    ConflictJson,
    Pair,
    Status,
    Titled,
    anchor_json,
    conflict_json,
    pair_json,
    timestamp,
)
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.anchors.freshness import OVERDUE_DAYS, NoteReport, read_notes
from kodex_knowledge.lifecycle.conflicts import Subjects, find_conflicts
from kodex_knowledge.lifecycle.merges import merge
from kodex_knowledge.notes.duplicates import as_duplicates, duplicate_pairs
from kodex_knowledge.notes.pairs import DUPLICATE_SIMILARITY
from kodex_knowledge.review.health import measure_health
from kodex_knowledge.review.queue import (
    Item,
    ReviewQueue,
    concerns_of,
    dismiss_concerns,
    overdue_ids,
)

_ACTIONS = {
    "missing": "reanchor it, or mark_obsolete",
    "changed": "read the diff, then validate_knowledge, update_knowledge or mark_obsolete",
}


class StaleNote(Titled):
    reason: str
    staleness: float
    action: str
    anchors: list[AnchorJson]


class StaleCount(Status):
    stale_count: int


class StaleNotes(StaleCount, Page[StaleNote]):
    pass


class Duplicate(Pair):
    similarity: float
    reason: str


class Merged(TypedDict):
    status: NotRequired[str]
    kept: str
    absorbed: str


class Refreshed(Status):
    enqueued: int


class QueueItem(TypedDict):
    knowledge_uuid: str
    title: str
    kind: str
    reason: str
    priority: int
    created_at: str
    completed: bool
    anchors: list[AnchorJson]
    other_uuid: NotRequired[str]
    other_reasons: NotRequired[list[str]]


class Completed(Status):
    uuid: str
    dismissed: int


@operation()
def detect_stale(
    context: Context,
    detailed: Annotated[bool, "List the notes, the stalest first"] = False,
    offset: Offset = 0,
) -> StaleCount | StaleNotes:
    """Count the notes whose code has changed or gone, and overdue ones that have no code."""
    checkout = context.checkout
    unanchored = overdue_ids(checkout) - checkout.anchors.counts().keys()
    flagged = (note.id for note in checkout.notes.where("status = 'needs_review'"))
    ids = {*checkout.anchors.note_ids_in_doubt(context.buffers), *unanchored, *flagged}
    reports = read_notes(checkout, [*checkout.notes.by_ids(ids).values()], context.buffers)
    stale = [r for r in reports if r.staleness and r.status == "needs_review"]
    summary: StaleCount = {"status": "checked", "stale_count": len(stale)}
    if not detailed:
        return summary
    stale.sort(key=lambda report: -report.staleness)
    listing = page(stale, lambda shown: list(map(_stale_json, shown)), offset)
    return StaleNotes(**summary, **listing)


def _stale_json(report: NoteReport) -> StaleNote:
    return {
        "uuid": report.note.uuid,
        "title": report.note.title,
        "reason": report.stale_reason or f"not confirmed for over {OVERDUE_DAYS} days",
        "staleness": round(report.staleness, 2),
        "action": _ACTIONS.get(report.freshness, "validate_knowledge, or mark_obsolete"),
        "anchors": [anchor_json(anchor, brief=True) for anchor in report.stale_anchors],
    }


@operation()
def find_duplicates(
    context: Context,
    threshold: Annotated[float, "From 0 to 1"] = DUPLICATE_SIMILARITY,
    offset: Offset = 0,
) -> Page[Duplicate]:
    """Pairs of notes that read alike, the closest first."""
    if not 0 <= threshold <= 1:
        raise UsageError("`threshold` runs from 0 to 1.")
    notes = context.notes
    return page(
        duplicate_pairs(notes, threshold=threshold),
        lambda shown: [
            {**pair_json(found.a, found.b), "similarity": found.similarity, "reason": found.reason}
            for found in as_duplicates(notes, shown)
        ],
        offset,
    )


@operation(writes=True)
def merge_knowledge(
    context: Context,
    keep_uuid: str | None = None,
    absorb_uuid: str | None = None,
    merges: Annotated[list[dict[str, Any]] | None, "Several {keep_uuid, absorb_uuid}"] = None,
) -> Merged | Batch[Merged]:
    """Make one note of two. The absorbed one hands over its text, anchors and links."""

    def merge_pair(pair: dict[str, Any]) -> Merged:
        references = pair.get("keep_uuid"), pair.get("absorb_uuid")
        if not all(references):
            raise UsageError("A merge needs `keep_uuid` and `absorb_uuid`.")
        keep, absorb = (context.notes.find(str(reference)) for reference in references)
        merge(context.notes, context.checkout_if_any, keep, absorb)
        return {"kept": keep.uuid, "absorbed": absorb.uuid}

    if merges:
        return run_each("merged", merges, merge_pair, dict)
    return merge_pair({"keep_uuid": keep_uuid, "absorb_uuid": absorb_uuid}) | {"status": "merged"}


@operation()
def detect_conflicts(context: Context, offset: Offset = 0) -> Page[ConflictJson]:
    """Pairs of notes that cannot both hold, less those dismissed with `complete_review`."""
    conflicts = find_conflicts(context.notes, Subjects(context.checkout_if_any))
    return page(conflicts, lambda shown: list(map(conflict_json, shown)), offset)


@operation()
def knowledge_health(context: Context) -> dict[str, float]:
    """Counts of notes by status, of links and anchors, and of what needs review."""
    return measure_health(context.checkout)


@operation()
def refresh_review_queue(context: Context) -> Refreshed:
    """Count the notes that need review. The queue is always current; this changes nothing."""
    queue = ReviewQueue(context.checkout, context.buffers)
    return {"status": "refreshed", "enqueued": len(queue.ids)}


@operation()
def get_review_queue(context: Context, offset: Offset = 0) -> Page[QueueItem]:
    """The notes that need a look, one item for each: conflicts, then stale ones, then the rest."""
    queue = ReviewQueue(context.checkout, context.buffers)
    return page(queue.ids, lambda shown: list(map(_queue_item, queue.items(shown))), offset)


def _queue_item(entry: Item) -> QueueItem:
    first, *others = entry.concerns
    item: QueueItem = {
        "knowledge_uuid": first.note.uuid,
        "title": first.note.title,
        "kind": first.kind,
        "reason": first.reason,
        "priority": first.priority,
        "created_at": timestamp(first.note.created_at),
        "completed": False,
        "anchors": [anchor_json(anchor, brief=True) for anchor in entry.report.anchors],
    }
    if first.other:
        item["other_uuid"] = first.other.uuid
    if others:
        item["other_reasons"] = [concern.reason for concern in others]
    return item


@operation(writes=True)
def complete_review(
    context: Context,
    uuid: str,
    other_uuid: Annotated[str | None, "Dismiss only what it has with this note"] = None,
) -> Completed:
    """Take a note off the review queue until the cause changes. The note stays as it is."""
    checkout = context.checkout
    note = checkout.notes.find(uuid)
    concerns = concerns_of(checkout, [note], context.buffers)
    if other_uuid:
        pair = {note.uuid, checkout.notes.find(other_uuid).uuid}
        concerns = [c for c in concerns if c.other and {c.note.uuid, c.other.uuid} == pair]
    dismiss_concerns(checkout, concerns)
    return {"status": "completed", "uuid": note.uuid, "dismissed": len(concerns)}
