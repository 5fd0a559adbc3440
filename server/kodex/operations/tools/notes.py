"""Reading, changing and removing single notes."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from kodex.operations.context import Context
from kodex.operations.note_lookup import find_note, note_ids_for
from kodex.operations.parameters import Offset
from kodex.operations.registry import operation
from kodex.operations.replies import Batch, Page, page, run_each
from kodex.operations.shapes import NoteJson, Titled, links_json, notes_json, timestamp
from kodex.operations.tools.learn import (
    Enforce,
    OnlyFrom,
    Outcome,
    ProvedBy,
    Scope,
    Together,
    add_rule,
)
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import KodexError, UsageError
from kodex_knowledge.anchors.anchor import PROOF
from kodex_knowledge.anchors.verdict import AnchorReport
from kodex_knowledge.lifecycle import transitions, trash
from kodex_knowledge.lifecycle.proofs import checked_proofs, prepare_proofs
from kodex_knowledge.lifecycle.rules import check_rule, prepare_allowed
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.links import Links
from kodex_knowledge.notes.order import rank

Reference = Annotated[str, "A uuid or its prefix, a slug, or a decision id such as D-004"]

_NOTES_PER_PAGE = 20


class Forgot(TypedDict):
    status: str
    removed: int
    items: list[Titled]


class Forgotten(Titled):
    forgotten_at: str


@operation(early=Stage.NAMED)
def get_knowledge(
    context: Context,
    uuid: Reference,
    history: Annotated[bool, "Also what it said before each change"] = False,
) -> NoteJson:
    """One whole note, with the state of each anchor and the diff of any changed code."""
    notes = context.notes
    note = notes.find(uuid)
    if (checkout := context.checkout_if_any) and checkout.anchors.is_provisional:
        context.read_first([str(each.latest.place) for each in checkout.anchors.stored([note])])
    (shape,) = notes_json(context, [note])
    if links := Links(notes).of(note):
        shape["links"] = links_json(notes, links)
    if history:
        shape["history"] = [
            {"changed_at": timestamp(step.changed_at), "event": step.event, "earlier": step.earlier}
            for step in notes.history(note)
        ]
    return shape


@operation(early=Stage.NAMED)
def notes_for(
    context: Context,
    target: Annotated[str, "path::Class.method, path:FIRST-LAST, a name, a file or a folder"],
    offset: Offset = 0,
) -> Page[NoteJson]:
    """The notes on a symbol and its members, or all of a file or folder; then its folders'.

    Read them before editing it. A `changed` or `missing` anchor means the note may be wrong.
    """
    own, around = note_ids_for(context, target)
    notes = context.notes.by_ids([*own, *around]).values()
    ranked = sorted(notes, key=lambda note: (not note.deliberate, note.id not in own, rank(note)))
    return page(ranked, lambda shown: notes_json(context, shown), offset, _NOTES_PER_PAGE)


@operation(writes=True)
def update_knowledge(
    context: Context,
    uuid: Reference,
    title: str | None = None,
    description: str | None = None,
    type: str | None = None,
    tags: Annotated[list[str] | None, "Replaces the tags"] = None,
    status: Literal["active", "tentative", "needs_review", "obsolete"] | None = None,
    scope: Scope | None = None,
    applies_when: str | None = None,
    evidence: str | None = None,
    enforce: Enforce | None = None,
    superseded_by: Annotated[str | None, "Its successor; empty to clear"] = None,
    validate: Annotated[bool, "Restart the 90 days to overdue; confirms no code"] = False,
    proved_by: ProvedBy = None,
    only_from: OnlyFrom = None,
    changes_together: Together = None,
    unrestricted: Annotated[bool, "Lift only_from"] = False,
) -> Outcome:
    """Change fields of a note. The earlier values stay in its history.

    This does not confirm the note for changed code; `validate_knowledge` does.
    """
    notes = context.notes
    note = notes.find(uuid)
    given: dict[str, Any] = {
        "title": title,
        "description": description,
        "type": type,
        "tags": None if tags is None else tuple(tags),
        "status": status,
        "scope": scope,
        "applies_when": applies_when,
        "evidence": evidence,
        "enforce": enforce,
        "restricted": False if unrestricted else None if only_from is None else True,
        "changes_together": changes_together,
        "validated_at": time.time() if validate else None,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if superseded_by is not None:
        changes["superseded_by"] = notes.find(superseded_by).uuid if superseded_by else None
        if changes["superseded_by"] == note.uuid:
            raise UsageError("A note cannot supersede itself.")
    also = []
    if proved_by is not None:
        if note.project_id is None:
            raise UsageError("A global note holds in every project, so no test of one proves it.")
        tests = context.locate(proved_by)
        also.append(prepare_proofs(context.checkout, note, tests, context.buffers))
    if unrestricted and only_from is not None:
        raise UsageError("Give `only_from`, or lift it with `unrestricted`, but not both.")
    if "restricted" in changes:
        places = context.locate(only_from or ())
        also.append(prepare_allowed(context.checkout, note, places, context.buffers))
    if only_from is not None or changes_together:
        also.append(partial(check_rule, context.checkout_if_any))
    if not (changes or also):
        raise UsageError("Name a field to change, such as `description` or `status`.")
    note = transitions.edit(notes, context.checkout_if_any, note, context.buffers, also, **changes)
    return _outcome(context, "updated", note)


@operation(writes=True)
def validate_knowledge(
    context: Context, uuid: Reference, note: Annotated[str, "How you checked"] = ""
) -> Outcome:
    """Confirm that a note holds for the code as it is now. Read its diff first."""
    notes = context.notes
    confirmed = transitions.validate(
        notes, context.checkout_if_any, find_note(context, uuid), context.buffers, note
    )
    return _outcome(context, "validated", confirmed)


@operation(writes=True)
def reanchor(
    context: Context,
    uuid: Reference,
    target: Annotated[str, "The code that the note is now about"],
    anchor: Annotated[str | None, "Which anchor moves, by name; default: the missing one"] = None,
) -> Outcome:
    """Move one anchor of a note to other code, and confirm the note for that code."""
    note = context.notes.find(uuid)
    anchors = context.checkout.anchors
    moving = choose_anchor(anchors.reports([note], context.buffers).get(note.id, []), anchor)
    (destination,) = context.locate([target])
    if moving.relation == PROOF:
        checked_proofs([destination])
    anchors.reanchor(note, moving.anchor_id, destination, context.buffers)
    return _outcome(context, "reanchored", note)


def choose_anchor(reports: Sequence[AnchorReport], name: str | None) -> AnchorReport:
    if not reports:
        raise KodexError("This note has no anchor. Give it one with `link_knowledge_to_nodes`.")
    if name:
        chosen = [report for report in reports if report.answers_to(name)]
    else:
        subjects = [report for report in reports if report.relation != PROOF] or list(reports)
        chosen = [report for report in reports if report.state == "missing"] or subjects
    if len(chosen) != 1:
        listed = ", ".join(report.address for report in reports)
        raise UsageError(f"Say which anchor you mean. The note has: {listed}.")
    return chosen[0]


@operation(writes=True, early=Stage.NAMED)
def mark_obsolete(
    context: Context, uuid: str | None = None, uuids: list[str] | None = None, reason: str = ""
) -> Batch[str]:
    """Retire notes that no longer hold. They stay readable by uuid, and show nowhere else."""
    references = uuids or ([uuid] if uuid else [])
    if not references:
        raise UsageError("mark_obsolete needs `uuid` or `uuids`.")
    notes = context.notes
    return run_each(
        "obsoleted",
        references,
        lambda name: transitions.retire(notes, notes.find(name), reason).uuid,
    )


@operation(writes=True, early=Stage.NAMED)
def forget(
    context: Context,
    uuid: str = "",
    title: Annotated[str, "Part of the title; case counts"] = "",
    type: str = "",
    project: Annotated[str, "This project's name, a `project:` tag, or part of the text"] = "",
    below_confidence: float | None = None,
) -> Forgot:
    """Remove the notes that match every filter given. `unforget` undoes it for 30 days."""
    if below_confidence is None and not (uuid + title + type + project).strip():
        raise UsageError(
            "forget needs a filter: `uuid`, `title`, `type`, `project` or `below_confidence`."
        )
    if below_confidence is not None and not 0 <= below_confidence <= 1:
        raise UsageError("`below_confidence` runs from 0 to 1.")
    notes = context.notes
    doomed = [
        note
        for note in ([notes.find(uuid)] if uuid else notes.where())
        if title in note.title
        and type.lower() in ("", note.type)
        and (not project or _belongs_to(context, note, project))
        and (below_confidence is None or note.confidence < below_confidence)
    ]
    trash.forget(notes, doomed)
    removed: list[Titled] = [{"uuid": note.uuid, "title": note.title} for note in doomed]
    return {"status": "forgot", "removed": len(doomed), "items": removed}


def _belongs_to(context: Context, note: Note, project: str) -> bool:
    named = note.project_id is not None and project == context.checkout.name
    return named or f"project:{project}" in note.tags or project in note.description


@operation(writes=True)
def unforget(context: Context, uuid: Reference) -> Outcome:
    """Bring back a forgotten note, with its anchors and links."""
    notes = context.notes
    note = trash.bring_back(notes, notes.find(uuid, forgotten=True))
    return _outcome(context, "restored", note)


@operation(early=Stage.NAMED)
def list_forgotten(context: Context, offset: Offset = 0) -> Page[Forgotten]:
    """The notes that `unforget` can still bring back, the latest first."""
    forgotten: list[Forgotten] = [
        {"uuid": note.uuid, "title": note.title, "forgotten_at": timestamp(note.forgotten_at or 0)}
        for note in sorted(context.notes.forgotten(), key=lambda note: -(note.forgotten_at or 0))
    ]
    return page(forgotten, list, offset)


def _outcome(context: Context, status: str, note: Note) -> Outcome:
    (shape,) = notes_json(context, [note], brief=True)
    states = {anchor["state"] for anchor in shape["anchors"]}
    result = Outcome(status=status, uuid=note.uuid, title=note.title, anchors=shape["anchors"])
    add_rule(result, context, note, shape)
    if shape["status"] == "needs_review" and "missing" in states:
        result["hint"] = "Some of its code is gone. Re-anchor the note, or mark it obsolete."
    elif shape["status"] == "needs_review" and "changed" in states:
        result["hint"] = "Its code has changed since it was confirmed. If it holds, validate it."
    return result
