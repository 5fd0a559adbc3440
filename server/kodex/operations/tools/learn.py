"""Writing notes."""

from typing import Annotated, Literal, NotRequired

from kodex.operations.context import Context
from kodex.operations.registry import operation
from kodex.operations.replies import compact
from kodex.operations.shapes import (
    AnchorJson,
    BrokenRule,
    ConflictJson,
    Global,
    NoteJson,
    Ruled,
    Titled,
    broken_rule_json,
    conflict_json,
    global_json,
    notes_json,
)
from kodex.operations.tools.shared_notes import NoteFile, file_json
from kodex_analysis.git.runner import head_commit
from kodex_analysis.index.stages import Stage
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.lifecycle import lessons
from kodex_knowledge.lifecycle.conflicts import Subjects, find_conflicts
from kodex_knowledge.lifecycle.proofs import checked_proofs, suggest_proof
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.duplicates import duplicates_among
from kodex_knowledge.store.settings import read_setting

Scope = Literal["node", "file", "module", "project", "repo"]
Enforce = Literal["required", "advisory"]
ProvedBy = Annotated[list[str] | None, "Tests that fail if the note turns false"]
OnlyFrom = Annotated[list[str] | None, "A rule: only these places may use its code; [] for none"]
Together = Annotated[bool | None, "A rule: its anchors change all or none"]

_MOST_HINTS = 3
_MOST_BREACHES = 20


class Outcome(Titled, Ruled):
    status: str
    anchors: list[AnchorJson]
    hint: NotRequired[str]
    broken_rules: NotRequired[list[BrokenRule]]
    broken_count: NotRequired[int]


class MergeCandidate(Titled):
    similarity: float
    reason: str


class Learned(Outcome, NoteFile, Global):
    reinforced: bool
    slug: str
    confidence: float
    observations: int
    id: NotRequired[str | None]
    shared: NotRequired[bool]
    conflicts: NotRequired[list[ConflictJson]]
    merge_candidates: NotRequired[list[MergeCandidate]]
    suggested_proved_by: NotRequired[str]


@operation(writes=True, early=Stage.NAMED)
def learn(
    context: Context,
    title: Annotated[str, "The claim, in one line"],
    description: Annotated[str, "Why, and what to do about it"],
    type: Annotated[
        str | None, "pattern (default), decision, convention, bug_pattern, coupling or any word"
    ] = None,
    related_nodes: Annotated[
        list[str] | None,
        "The narrowest place it is about: path:FIRST-LAST, path::Class.method, c.yaml::key, "
        "a file, a glob or library:NAME",
    ] = None,
    tags: list[str] | None = None,
    uuid: Annotated[str | None, "A note to reinforce"] = None,
    context_uuid: Annotated[str | None, "The note that led to this one"] = None,
    supersedes: Annotated[str | None, "A note that this one replaces"] = None,
    applies_when: str = "",
    scope: Scope | None = None,
    evidence: str = "",
    enforce: Enforce | None = None,
    shared: Annotated[bool | None, "Write it to the repository, for the team"] = None,
    global_: Annotated[bool, "Holds in every project"] = False,
    proved_by: ProvedBy = None,
    only_from: OnlyFrom = None,
    changes_together: Together = None,
) -> Learned:
    """Save what the code does not show (a reason, a trap, a rule), tied to that code.

    Saying it again reinforces the note; a different number or a negation is a conflict.
    """
    checkout = context.checkout_if_any if global_ or uuid else context.checkout
    notes = context.notes
    known = notes.find(uuid) if uuid else None
    commit = checkout and not (evidence or known) and head_commit(checkout.root)
    statement = Note(
        title=title,
        description=description,
        type=type or (known.type if known else "pattern"),
        tags=tuple(tags or ()),
        applies_when=applies_when,
        scope=scope or "",
        evidence=f"commit:{commit[:12]}" if commit else evidence,
        enforce=enforce or "",
        restricted=only_from is not None,
        changes_together=bool(changes_together),
        source=context.author,
    )
    lesson = lessons.Lesson(
        statement=statement,
        targets=context.locate(related_nodes or ()),
        proofs=checked_proofs(context.locate(proved_by or ())),
        allowed=context.locate(only_from or ()),
        buffers=context.buffers,
        is_global=global_,
        reinforces=known,
        supersedes=notes.find(supersedes) if supersedes else None,
        follows=notes.find(context_uuid) if context_uuid else None,
        shared=shared,
        shared_by_default=shared is None and not global_ and _shares_by_default(checkout),
    )
    note, reinforced = lessons.learn(notes, checkout, lesson)
    (shape,) = notes_json(context, [note], brief=True)
    result = compact(
        Learned,
        status="learned",
        reinforced=reinforced,
        slug=note.slug,
        uuid=note.uuid,
        id=note.decision_id,
        title=note.title,
        confidence=shape["confidence"],
        observations=note.observations,
        anchors=shape["anchors"],
        shared=note.shared,
    )
    _add_neighbours(result, context, note)
    add_rule(result, context, note, shape)
    is_unproved = not note.is_rule and not any(
        anchor.get("relation") or anchor.get("unchecked") for anchor in shape["anchors"]
    )
    if checkout and is_unproved and (test := suggest_proof(checkout, note, lesson.targets)):
        result["suggested_proved_by"] = test.address
    file = file_json(checkout, note) if checkout and note.shared else NoteFile()
    return {**result, **global_json(note), **file}


def add_rule(result: Outcome, context: Context, note: Note, shape: NoteJson) -> None:
    """What kind of rule the note is, if any, and what breaks it already."""
    if note.changes_together:
        result["changes_together"] = True
    if "only_from" in shape:
        from kodex_knowledge.review.findings import breach_finding
        from kodex_knowledge.review.restrictions import Restrictions

        result["only_from"] = shape["only_from"]
        if context.checkout.anchors.is_provisional:
            return
        if breaches := Restrictions(context.checkout, [note.id]).everywhere():
            shown = map(breach_finding, breaches[:_MOST_BREACHES])
            result["broken_rules"] = list(map(broken_rule_json, shown))
            result["broken_count"] = len(breaches)


def _shares_by_default(checkout: Checkout | None) -> bool:
    return bool(checkout and read_setting("notes.shared", root=checkout.root))


def _add_neighbours(result: Learned, context: Context, note: Note) -> None:
    """What the writer can best settle now: notes that oppose the new one, or repeat it."""
    subjects = Subjects(context.checkout_if_any)
    if conflicts := find_conflicts(context.notes, subjects, [note]):
        result["conflicts"] = [conflict_json(conflict) for conflict in conflicts[:_MOST_HINTS]]
        result["hint"] = "Both notes were kept. Retire the wrong one with `mark_obsolete`."
        return
    candidates: list[MergeCandidate] = [
        {
            "uuid": other.uuid,
            "title": other.title,
            "similarity": duplicate.similarity,
            "reason": duplicate.reason,
        }
        for duplicate in duplicates_among(context.notes, [note])[:_MOST_HINTS]
        for other in (duplicate.a, duplicate.b)
        if other.id != note.id
    ]
    if candidates:
        result["merge_candidates"] = candidates
        result["hint"] = "If one of these says the same, join the two with `merge_knowledge`."
