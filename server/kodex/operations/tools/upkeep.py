"""Reviewing notes in two calls: one to see them, and one to settle them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict

from kodex.operations.context import Context
from kodex.operations.note_lookup import find_note
from kodex.operations.parameters import Offset
from kodex.operations.registry import operation
from kodex.operations.replies import Batch, Page, compact, page, run_each
from kodex.operations.shapes import Titled
from kodex.operations.tools.notes import reanchor
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.anchors.freshness import read_notes
from kodex_knowledge.anchors.verdict import AnchorReport
from kodex_knowledge.lifecycle import transitions
from kodex_knowledge.review.queue import Item, ReviewQueue, concerns_of, dismiss_concerns

_DIFF_CHARACTERS = {True: 450, False: 250}  # by whether the change is likely to matter
_PAGE_SIZE = 15
_FIELDS = {
    "confirm": ("reason",),
    "rewrite": ("title", "description", "reason"),
    "retire": ("reason",),
    "reanchor": ("target", "anchor", "reason"),
    "dismiss": ("reason",),
}


class Change(TypedDict):
    at: str
    state: str
    reason: str
    diff: NotRequired[str]
    candidates: NotRequired[list[str]]


class Doubted(Titled):
    description: NotRequired[str]
    why: NotRequired[str]
    other_uuid: NotRequired[str]


class Group(TypedDict):
    """The notes under one change."""

    notes: list[Doubted]
    relevance: NotRequired[str]
    changes: NotRequired[list[Change]]


class Settled(TypedDict):
    uuid: str
    still: NotRequired[str]


@operation(writes=True)
def review_notes(
    context: Context,
    decisions: Annotated[
        list[dict[str, Any]] | None,
        "Each {uuid, action, reason?}. action: confirm, rewrite (with title or description), "
        "retire, reanchor (with target) or dismiss",
    ] = None,
    offset: Offset = 0,
) -> Page[Group] | Batch[Settled]:
    """List the notes that need a look, likely stale ones first, or settle them with `decisions`."""
    return settle(context, decisions) if decisions else notes_to_review(context, offset)


def notes_to_review(context: Context, offset: int = 0, limit: int = _PAGE_SIZE) -> Page[Group]:
    queue = ReviewQueue(context.checkout, context.buffers)
    groups = defaultdict(list)
    for id_ in queue.ids:
        stale = queue.stale_anchors(id_)
        groups[tuple((a.address, a.state, a.diff) for a in stale) if stale else id_].append(id_)

    def render(shown: Sequence[list[int]]) -> list[Group]:
        items = {i.report.note.id: i for i in queue.items([id_ for ids in shown for id_ in ids])}
        members = ([items[id_] for id_ in ids if id_ in items] for ids in shown)
        return [_group(each) for each in members if each]

    return page([*groups.values()], render, offset, limit)


def _group(members: Sequence[Item]) -> Group:
    reports = [member.report for member in members]
    stale, is_likely = reports[0].stale_anchors, any(report.alarms for report in reports)
    words = "\n".join(report.note.claim for report in reports)
    budget = _DIFF_CHARACTERS[is_likely] // max(1, len(stale))
    return compact(
        Group,
        notes=list(map(_doubted, members)),
        relevance=("likely" if is_likely else "unlikely") if stale else "",
        changes=[_change(anchor, words, budget) for anchor in stale],
    )


def _doubted(item: Item) -> Doubted:
    report, concerns = item
    note = report.note
    reasons = [anchor.why for anchor in report.alarms]
    reasons += [concern.reason for concern in concerns if concern.kind != "stale"]
    return compact(
        Doubted,
        uuid=note.uuid,
        title=note.title,
        description=note.description * (note.description != note.title),
        why="; ".join(filter(None, reasons)),
        other_uuid=next((concern.other.uuid for concern in concerns if concern.other), ""),
    )


def _change(anchor: AnchorReport, words: str, budget: int) -> Change:
    from kodex_knowledge.review.hunks import telling_lines

    return compact(
        Change,
        at=anchor.address,
        state=anchor.state,
        reason=anchor.reason.removesuffix(f"; {anchor.why}"),
        diff=telling_lines(anchor.diff, words, budget),
        candidates=[candidate.node.address for candidate in anchor.candidates],
    )


def settle(context: Context, decisions: Sequence[dict[str, Any]]) -> Batch[Settled]:
    return run_each(
        "settled",
        decisions,
        lambda decision: _settle(context, **_checked(decision)),
        lambda decision: {"uuid": str(decision.get("uuid", ""))},
    )


def _checked(decision: dict[str, Any]) -> dict[str, str]:
    given = {key: value for key, value in decision.items() if value is not None}
    if not all(isinstance(value, str) for value in given.values()) or "uuid" not in given:
        raise UsageError("A decision needs a `uuid` and an `action`, and holds only texts.")
    if (action := given.get("action")) not in _FIELDS:
        raise UsageError(f"The action cannot be {action!r}. Use one of: {', '.join(_FIELDS)}.")
    if unknown := given.keys() - {"uuid", "action", *_FIELDS[action]}:
        raise UsageError(f"{action} takes {', '.join(_FIELDS[action])}, and no `{min(unknown)}`.")
    if action == "rewrite" and not given.keys() & {"title", "description"}:
        raise UsageError("rewrite needs the new `title` or `description`.")
    if action == "reanchor" and "target" not in given:
        raise UsageError("reanchor needs the `target` that the note is now about.")
    return given


def _settle(context: Context, uuid: str, action: str, reason: str = "", **given: Any) -> Settled:
    checkout, buffers = context.checkout, context.buffers
    note = find_note(context, uuid)
    if action == "retire":
        transitions.retire(checkout.notes, note, reason)
    elif action == "dismiss":
        dismiss_concerns(checkout, concerns_of(checkout, [note], buffers))
    elif action == "reanchor":
        reanchor(context, note.uuid, **given)
    else:
        if given:
            note = transitions.edit(checkout.notes, checkout, note, buffers, **given)
        transitions.validate(checkout.notes, checkout, note, buffers, reason)
    (report,) = read_notes(checkout, [checkout.notes.reread(note)], buffers)
    return compact(Settled, uuid=note.uuid, still=report.stale_reason * (action != "dismiss"))
