"""Going through the review queue, one concern at a time."""

from collections.abc import Callable
from functools import partial

from kodex.operations.context import Context
from kodex.operations.tools.notes import mark_obsolete, validate_knowledge
from kodex.operations.tools.review import merge_knowledge
from kodex_knowledge.review.queue import Concern, ReviewQueue, concerns_of, dismiss_concerns


def first_concerns(context: Context) -> list[Concern]:
    """One for each note in the queue."""
    queue = ReviewQueue(context.checkout)
    return [item.concerns[0] for item in queue.items(queue.ids)]


def top_concern(context: Context, first: Concern) -> Concern | None:
    """Read again, as an earlier answer, or an edit of the code meanwhile, may have settled it."""
    context.checkout.refresh()
    notes = list(context.notes.by_ids([first.note.id]).values())
    concerns = concerns_of(context.checkout, notes)
    return max(concerns, key=lambda concern: concern.priority, default=None)


def decisions_on(context: Context, concern: Concern) -> dict[str, Callable[[], object]]:
    """What can settle a concern with nothing more asked, by name."""
    uuid, other = concern.note.uuid, concern.other
    retire = partial(mark_obsolete, context, reason="reviewed")
    dismiss = partial(dismiss_concerns, context.checkout, [concern])
    if other is None:
        confirm = partial(validate_knowledge, context, uuid)
        return {"confirm": confirm, "obsolete": partial(retire, uuid), "dismiss": dismiss}
    decisions: dict[str, Callable[[], object]] = {
        "keep the first": partial(retire, other.uuid),
        "keep the second": partial(retire, uuid),
        "keep both": dismiss,
    }
    if concern.kind == "duplicate":
        decisions["merge"] = partial(merge_knowledge, context, uuid, other.uuid)
    return decisions
