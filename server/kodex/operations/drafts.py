"""Drafts: how a person writes or edits a note in any text editor."""

from collections.abc import Sequence
from dataclasses import replace

from kodex.operations.context import Context
from kodex.operations.early import in_haste
from kodex.operations.tools.learn import Outcome, learn
from kodex.operations.tools.links import link_knowledge_to_nodes
from kodex.operations.tools.notes import update_knowledge
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.address import Address
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.anchors.anchor import PROOF
from kodex_knowledge.anchors.freshness import read_notes
from kodex_knowledge.anchors.verdict import AnchorReport
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.draft_merge import merge_list, merge_text
from kodex_knowledge.notes.drafts import Draft, parse_draft, render_draft, split_title


class DraftConflictError(KodexError):
    """`text` is a draft that shows both wordings, made from the note as `base` has it."""

    def __init__(self, text: str, base: str) -> None:
        super().__init__(
            "Someone rewrote the same lines of this note while you did, so nothing was stored. "
            "The draft now shows both wordings."
        )
        self.text = text
        self.base = base


def draft_of(context: Context, uuid: str) -> str:
    """The text with which to edit a note."""
    note = context.notes.find(uuid)
    return render_draft(note, [anchor.address for anchor in _subjects(context, note)])


def save_draft(
    context: Context, text: str, uuid: str | None, *, base: str, targets: Sequence[str] = ()
) -> Outcome:
    """Learn a draft, or make to its note the changes by which `text` differs from `base`.

    `targets` stand in when the writer has deleted the front matter of a new note.
    """
    draft = parse_draft(text)
    if uuid:
        with in_haste(context, None, writes=True) as own:
            return _update(own, own.notes.find(uuid), draft, parse_draft(base))
    names = targets if draft.targets is None else draft.targets
    with in_haste(context, Stage.NAMED, writes=True) as own:
        return learn(
            own,
            draft.title,
            draft.description,
            type=draft.type,
            related_nodes=[_current_name(own, name) for name in names],
            tags=draft.tags,
            applies_when=draft.applies_when or "",
        )


def _update(context: Context, note: Note, ours: Draft, base: Draft) -> Outcome:
    current = draft_of(context, note.uuid)
    theirs = parse_draft(current)
    body, has_conflicts = merge_text(base.body, ours.body, theirs.body)
    merged = replace(
        note,
        type=ours.type if ours.type and ours.type != base.type else note.type,
        tags=tuple(_merged(base.tags, ours.tags, theirs.tags)),
        applies_when=_merged_condition(base.applies_when, ours.applies_when, note.applies_when),
    )
    targets = _merged(base.targets, ours.targets, theirs.targets)
    if has_conflicts:
        raise DraftConflictError(render_draft(merged, targets, body), current)
    if ours.targets is not None:
        before = base.targets or []
        added = [name for name in ours.targets if name not in before]
        _move(context, note, added, [name for name in before if name not in ours.targets])
    title, description = split_title(body)
    return update_knowledge(
        context,
        note.uuid,
        title=title,
        description=description,
        type=merged.type,
        tags=list(merged.tags),
        applies_when=merged.applies_when,
    )


def _merged(base: list[str] | None, ours: list[str] | None, theirs: list[str] | None) -> list[str]:
    return (theirs or []) if ours is None else merge_list(base or [], ours, theirs or [])


def _merged_condition(base: str | None, ours: str | None, theirs: str) -> str:
    if ours is None or ours == (base or ""):
        return theirs
    return ours if theirs in (base or "", ours) else "; ".join(filter(None, (ours, theirs)))


def _move(context: Context, note: Note, added: list[str], removed: list[str]) -> None:
    """Names that the writer left alone are not looked at: their code may have moved since."""
    anchors = _subjects(context, note)
    kept = [anchor for anchor in anchors if any(map(anchor.answers_to, added))]
    added = [name for name in added if not any(anchor.answers_to(name) for anchor in kept)]
    removed = removed + [_current_name(context, name) for name in removed]
    # Resolve every name first: a typo must not cost the anchor that it was meant to keep.
    named = {(target.source_file, target.qualified_name) for target in context.locate(added)}
    if added:
        link_knowledge_to_nodes(context, note.uuid, added)
    for anchor in anchors:
        stays = anchor in kept or (anchor.source_file, anchor.qualified_name) in named
        if not stays and any(map(anchor.answers_to, removed)):
            context.checkout.anchors.detach(note, anchor.anchor_id)


def _subjects(context: Context, note: Note) -> list[AnchorReport]:
    """What the note is about: a draft does not list its proofs."""
    (report,) = read_notes(context.checkout_if_any, [note], context.buffers)
    return [a for a in report.anchors if a.relation != PROOF]


def _current_name(context: Context, name: str) -> str:
    """Code may be renamed or moved while a draft names it, or names lines in it."""
    try:
        context.locate([name])
    except UnknownSymbolError:
        holder, at, lines = (
            name.rpartition("@") if "@" in Address.parse(name).name else (name, "", "")
        )
        if len(successors := context.index.successors(holder)) == 1:
            return successors[0].address + at + lines
    return name
