"""Making a note a rule: `only_from` and `changes_together`."""

from collections.abc import Sequence

from kodex_analysis.extraction.registry import language_for
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.symbols import FOLDER_KINDS
from kodex_knowledge.anchors import Target, Write
from kodex_knowledge.anchors.anchor import ALLOWED
from kodex_knowledge.anchors.verdict import LIBRARY, PATTERN_KINDS, Buffers
from kodex_knowledge.anchors.versions import UNSEEN
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note


def prepare_allowed(
    checkout: Checkout, note: Note, places: Sequence[Target], buffers: Buffers | None
) -> Write:
    """To make these the places that the note allows, instead of those that it did."""
    for place in places:
        if place.kind == LIBRARY:
            raise UsageError(
                f"`only_from` takes places in this project, and {place.address} is not one."
            )
    anchors = checkout.anchors
    attach = anchors.prepare_attach(note, places, buffers, relation=ALLOWED, tracked=False)
    return anchors.replacing(ALLOWED, attach)


def check_rule(checkout: Checkout | None, note: Note) -> None:
    """Refuse a rule that nothing could ever break. Call it before the transaction ends."""
    if not note.is_rule:
        return
    if checkout is None or note.project_id is None:
        raise UsageError("A global note holds in every project, so it cannot be a rule of one.")
    subjects = [anchor.latest for anchor in checkout.anchors.stored([note]) if anchor.is_subject]
    if note.changes_together and sum(code.kind != LIBRARY for code in subjects) < 2:
        raise UsageError("`changes_together` needs a note with two or more anchors in the project.")
    usable = (*FOLDER_KINDS, *PATTERN_KINDS, UNSEEN)
    if note.restricted and not any(c.kind in usable or language_for(c.path) for c in subjects):
        raise UsageError(
            "A rule on who may use some code must be anchored to what it restricts: a symbol, a "
            "file of code, a folder, a glob or a name such as library:subprocess."
        )
