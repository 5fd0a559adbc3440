"""Notes that a team shares through git."""

from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, TypedDict, cast

from kodex.operations.context import Context
from kodex.operations.note_lookup import find_note
from kodex.operations.parameters import Count, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import PAGE_SIZE, Batch, Page, compact, page, run_each
from kodex.operations.shapes import Titled
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note
from kodex_knowledge.store.settings import read_setting

if TYPE_CHECKING:
    from kodex_knowledge.review.findings import Finding

FailOn = Literal["all", "likely"]


class NoteFile(TypedDict, total=False):
    path: str | None
    warning: str


class Shared(Titled, NoteFile): ...


class FindingJson(TypedDict):
    code: str
    source_file: str
    line: int
    message: str
    uuid: NotRequired[str]
    title: NotRequired[str]
    description: NotRequired[str]
    relevance: NotRequired[str]
    diff: NotRequired[str]
    advisory: NotRequired[bool]  # it fails nothing


class FreshNote(Titled):
    description: str
    at: list[str]


class Checked(Page[FindingJson]):
    notes_checked: int
    failing: int  # the findings that are more than a remark
    fresh_notes: NotRequired[list[FreshNote]]


@operation(writes=True)
def share_knowledge(context: Context, uuids: list[str]) -> Batch[Shared]:
    """Move private notes into the repository, one file each under .kodex/notes/."""
    if not uuids:
        raise UsageError("`uuids` must name at least one note.")
    checkout = context.checkout

    def share(reference: str) -> Shared:
        note = checkout.shared.share(find_note(context, reference))
        return {"uuid": note.uuid, "title": note.title, **file_json(checkout, note)}

    return run_each("shared", uuids, share)


def file_json(checkout: Checkout, note: Note) -> NoteFile:
    path = checkout.shared.path_of(note)
    if path and checkout.shared.is_ignored(path):
        return {"path": path, "warning": f"git ignores {path}, so the team will not get it."}
    return {"path": path}


@operation()
def check_knowledge(
    context: Context,
    since: Annotated[str, "Only what was caused since the branch left this git reference"] = "",
    shared_only: Annotated[bool, "Leave out private notes, as CI would"] = False,
    limit: Count = PAGE_SIZE,
    offset: Offset = 0,
    fail_on: Annotated[FailOn | None, "Which changes count as `failing`"] = None,
    detailed: Annotated[bool, "Add notes' texts, and the fresh notes on the changed code"] = False,
) -> Checked:
    """What `kodex check` finds: stale and conflicting notes, stale mentions, broken note files."""
    from kodex_knowledge.review.check import Branch, find_all

    checkout = context.checkout
    branch = Branch(checkout, since) if since else None
    notes = [
        note
        for note in checkout.notes.all_live()
        if note.shared or (note.deliberate and not shared_only)
    ]
    is_lenient = (fail_on or read_setting("check.fail_on", root=checkout.root)) == "likely"
    found = find_all(checkout, notes, branch)
    findings = [_finding_json(each, is_lenient=is_lenient, detailed=detailed) for each in found]
    failing = sum("advisory" not in finding for finding in findings)
    shown = page(findings, list, offset, limit)
    result = cast(Checked, {**shown, "notes_checked": len(notes), "failing": failing})
    if detailed and branch:
        reported = {note.id for finding in found for note in finding.notes}
        result["fresh_notes"] = [
            {"uuid": note.uuid, "title": note.title, "description": note.description, "at": places}
            for note, places in branch.notes_on_changes([n for n in notes if n.id not in reported])
        ]
    return result


def _finding_json(finding: "Finding", *, is_lenient: bool, detailed: bool) -> FindingJson:
    note = finding.other or finding.note
    return compact(
        FindingJson,
        code=finding.code,
        source_file=finding.path,
        line=finding.line,
        message=finding.titled_message,
        uuid=note.uuid if note else "",
        title=note.title if note else "",
        diff=finding.anchor.diff if finding.anchor else "",
        description=note.description if note and detailed else "",
        relevance=finding.anchor.relevance if finding.anchor else "",
        advisory=not finding.fails or (is_lenient and finding.is_unlikely),
    )
