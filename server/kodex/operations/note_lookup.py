"""From a name of some code to the notes on it."""

from collections.abc import Callable

from kodex.operations.context import Context
from kodex_analysis.files.paths import folder_of
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.index.lookup import relative_path
from kodex_analysis.system.address import Address
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.symbols import PLACE_KINDS, Node
from kodex_knowledge.anchors.verdict import PATTERN_KINDS, SPAN
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.order import rank
from kodex_knowledge.notes.repository import UnknownNoteError

_LISTED = 20


def find_note(context: Context, reference: str, as_place: Callable[[str], str] = str) -> Note:
    """People name code where a note is wanted. Which of its notes they mean is not guessed."""
    try:
        return context.notes.find(reference)
    except UnknownNoteError as no_note:
        try:
            own, around = note_ids_for(context, as_place(reference))
        except KodexError:
            raise no_note from None
        notes = sorted(context.notes.by_ids(own or around).values(), key=rank)
        if not notes:
            raise KodexError(f"{reference} is code, and has no notes.") from no_note
        lines = [f"{note.uuid[:8]}  {note.title}" for note in notes[:_LISTED]]
        lines += [f"and {rest:,} more"] if (rest := len(notes) - len(lines)) else []
        heading = f"{reference} is code. Name one of its notes:"
        raise KodexError("\n  ".join([heading, *lines])) from no_note


def note_ids_for(context: Context, target: str) -> tuple[set[int], list[int]]:
    """Those on the target, and those of the folders and globs that cover it."""
    around = context.checkout.anchors.note_ids_around
    context.check_readable([target])
    try:
        node = context.checkout.anchors.locate(target)
    except UnknownSymbolError:
        if context.index.matches(target):  # it is ambiguous
            raise
        own = _note_ids_by_former_name(context, target)
        # A file that is about to be written has its folder's notes already.
        path = relative_path(context.index.root, target)
        is_new_file = "/" in path and ":" not in path and context.index.place(folder_of(path))
        above = around(path) if is_new_file else []
        if not own and not above:
            raise
        return set(own), above
    return set(_note_ids_within(context, node)), [] if node.kind in PATTERN_KINDS else around(
        node.source_file
    )


def _note_ids_by_former_name(context: Context, target: str) -> list[int]:
    """Code that has been renamed, moved or deleted is still asked for by the name it had."""
    successors = context.index.successors(target)
    followed = [id_ for node in successors for id_ in _note_ids_within(context, node)]
    return followed + [
        anchor.note_id
        for anchor in context.checkout.anchors.unsettled()
        if anchor.state == "missing"
        and (
            anchor.answers_to(target)
            or target in (anchor.source_file, str(Address(anchor.source_file, anchor.label)))
        )
    ]


def _note_ids_within(context: Context, node: Node) -> list[int]:
    index, anchors = context.index, context.checkout.anchors
    if node.kind in (SPAN, *PATTERN_KINDS):
        return anchors.note_ids_at(node)
    if node.kind in PLACE_KINDS:
        return anchors.note_ids_under(node.source_file)
    inside = f"{node.qualified_name}."
    members = [n for n in index.nodes_in(node.source_file) if n.qualified_name.startswith(inside)]
    if not node.id:
        from kodex_analysis.index.parts import parts_inside

        members = parts_inside(index, node, deep=True)
    found = anchors.note_ids_on([member.uuid for member in (node, *members)])
    return [note_id for note_ids in found.values() for note_id in note_ids]
