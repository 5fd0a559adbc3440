"""Links between notes, and between notes and code."""

from typing import Annotated, Literal, NotRequired, TypedDict, cast

from kodex.operations.context import Context
from kodex.operations.parameters import Count, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import Page, Shown, page
from kodex.operations.shapes import LinkJson, Status, Titled, links_json
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.anchors.freshness import NoteReport, read_notes
from kodex_knowledge.lifecycle.lessons import attach_all
from kodex_knowledge.notes import Notes, inference
from kodex_knowledge.notes.links import Link, Links, tidy_relation
from kodex_knowledge.notes.repository import UnknownNoteError

Format = Literal["json", "markdown"]


class Linked(Status):
    source: str
    target: str
    relation: str


class Anchored(Status):
    uuid: str
    nodes: int


class Unlinked(Status):
    hint: NotRequired[str]


class Cleared(Status):
    uuid: str
    removed: int


class Heading(Titled):
    knowledge_type: str
    confidence: float
    status: str


class LinkEnd(TypedDict):
    target_uuid: str | None
    target_title: str
    relation: str
    state: NotRequired[str]


class LinkedNote(Heading):
    links_out: list[LinkEnd]
    links_in: list[LinkEnd]
    node_links: list[LinkEnd]


class Thought(Heading):
    description: str
    depth: int
    relation_to_next: str | None
    next: list[dict[str, str]]


class Effect(TypedDict):
    from_uuid: str
    to_uuid: str
    relation: str
    effect: float
    explanation: str


class Reasoning(TypedDict):
    adjustments: dict[str, float]
    paths: list[Effect]


@operation(writes=True, early=Stage.NAMED)
def link_knowledge(
    context: Context,
    source_uuid: str,
    target_uuid: str,
    relation: Annotated[
        str, "supports, contradicts, supersedes, depends_on, leads_to or any word"
    ] = "related_to",
    bidirectional: Annotated[bool, "Add the reverse, where the relation has one"] = True,
) -> Linked:
    """Link one note to another."""
    notes = context.notes
    source, target = notes.find(source_uuid), notes.find(target_uuid)
    Links(notes).add(source, target, relation, mutual=bidirectional)
    return {
        "status": "linked",
        "source": source.uuid,
        "target": target.uuid,
        "relation": tidy_relation(relation),
    }


@operation(writes=True, early=Stage.NAMED)
def link_knowledge_to_nodes(
    context: Context,
    uuid: str,
    node_uuids: Annotated[list[str], "Symbols, files or folders, by uuid or by name"],
    relation: str = "related_to",
) -> Anchored:
    """Anchor a note to more code. It keeps the anchors that it has."""
    if not node_uuids:
        raise UsageError("`node_uuids` must name at least one symbol, file or folder.")
    note = context.notes.find(uuid)
    targets = context.locate(node_uuids)
    attach_all(context.checkout, note, targets, context.buffers, tidy_relation(relation))
    return {"status": "linked", "uuid": note.uuid, "nodes": len(targets)}


@operation(writes=True)
def remove_link(
    context: Context,
    knowledge_uuid: str,
    target_uuid: Annotated[str, "Another note, or the code of one of its anchors"],
    relation: Annotated[str | None, "Default: any"] = None,
) -> Unlinked:
    """Remove a note's link to another note, both ways if it is two-way, or one of its anchors."""
    notes = context.notes
    note = notes.find(knowledge_uuid)
    (report,) = read_notes(context.checkout_if_any, [note])
    anchors = [
        anchor
        for anchor in report.anchors
        if anchor.answers_to(target_uuid) and relation in (None, anchor.relation)
    ]
    if anchors:
        removed = sum(context.checkout.anchors.detach(note, a.anchor_id) for a in anchors)
    else:
        try:
            removed = Links(notes).remove(note, notes.find(target_uuid), relation)
        except UnknownNoteError as error:
            return {"status": "not_found", "hint": str(error)}
    return {"status": "removed" if removed else "not_found"}


@operation(writes=True)
def clear_knowledge_links(
    context: Context, uuid: str, anchors: Annotated[bool, "Remove its anchors too"] = False
) -> Cleared:
    """Remove all of a note's outgoing links to other notes."""
    notes = context.notes
    note = notes.find(uuid)
    with notes.db.transaction():
        removed = Links(notes).remove(note)
        if anchors:
            removed += context.checkout.anchors.detach(note)
    return {"status": "cleared", "uuid": note.uuid, "removed": removed}


@operation(early=Stage.NAMED)
def knowledge_neighbors(context: Context, uuid: str, offset: Offset = 0) -> Page[LinkJson]:
    """The notes linked to one note. A two-way link is listed in both directions."""
    notes = context.notes
    note, links = notes.find(uuid), Links(notes)
    return page(links_json(notes, links.outgoing(note) + links.incoming(note)), list, offset)


@operation(early=Stage.NAMED)
def knowledge_graph(
    context: Context,
    uuid: Annotated[str | None, "Where to start; default: all notes"] = None,
    depth: Offset = 3,
    format: Format = "json",
    offset: Offset = 0,
) -> Page[LinkedNote] | str:
    """Notes with their links to one another and to code."""
    notes = context.notes
    reached = inference.neighbourhood(notes, notes.find(uuid), depth) if uuid else notes.all_live()
    listing = page(reached, lambda shown: read_notes(context.checkout_if_any, shown), offset)
    entries = [(report, _with_links(notes, report)) for report in listing["items"]]
    if format == "json":
        return {**listing, "items": [links for _, links in entries]}
    lines = []
    for report, links in entries:
        lines.append(_bullet(report))
        ends = links["links_out"], links["links_in"], links["node_links"]
        for arrow, found in zip("→←@", ends, strict=True):
            lines += [f"  - {arrow} {k['relation']}: {k['target_title']}" for k in found]
    return _markdown("Knowledge graph", lines, listing)


def _with_links(notes: Notes, report: NoteReport) -> LinkedNote:
    def shaped(found: list[Link]) -> list[LinkEnd]:
        return [
            {"target_uuid": k["uuid"], "target_title": k["title"], "relation": k["relation"]}
            for k in links_json(notes, found)
        ]

    return {
        **_heading(report),
        "links_out": shaped(Links(notes).outgoing(report.note)),
        "links_in": shaped(Links(notes).incoming(report.note)),
        "node_links": [
            {
                "target_uuid": anchor.node_uuid,
                "target_title": anchor.address,
                "relation": anchor.relation,
                "state": anchor.state,
            }
            for anchor in report.anchors
        ],
    }


@operation(early=Stage.NAMED)
def thought_chain(
    context: Context, uuid: str, format: Format = "json", offset: Offset = 0
) -> Page[Thought] | str:
    """The line of thought that a note is part of: root first, with every branch.

    Follows leads_to, because, resolved_by, therefore and implies.
    """
    steps = inference.thought_chain(context.notes, context.notes.find(uuid))
    reports = read_notes(context.checkout_if_any, [step.note for step in steps])
    successors = [step.note.uuid for step in steps[1:]] + [""]
    entries: list[Thought] = [
        {
            **_heading(report),
            "description": step.note.description,
            "depth": step.depth,
            "relation_to_next": next((k.relation for k in step.following if k.uuid == after), None),
            "next": [{"uuid": link.uuid, "relation": link.relation} for link in step.following],
        }
        for step, report, after in zip(steps, reports, successors, strict=True)
    ]
    if format == "json":
        return page(entries, list, offset)
    lines = [
        f"{'  ' * step.depth}{_bullet(report)}: {' '.join(step.note.description.split())}"
        for step, report in zip(steps, reports, strict=True)
    ]
    listing = page(lines, list, offset)
    return _markdown("Thought chain", listing["items"], listing)


@operation()
def reason(context: Context, uuids: list[str], depth: Count = 3) -> Reasoning:
    """How much these notes strengthen or weaken the notes linked to them. Stores nothing."""
    notes = context.notes
    found = inference.reason(notes, [notes.find(reference).uuid for reference in uuids], depth)
    return {
        "adjustments": found.adjustments,
        "paths": [cast(Effect, path._asdict()) for path in found.paths],
    }


def _heading(report: NoteReport) -> Heading:
    return {
        "uuid": report.note.uuid,
        "title": report.note.title,
        "knowledge_type": report.note.type,
        "confidence": round(report.confidence, 4),
        "status": report.status,
    }


def _bullet(report: NoteReport) -> str:
    facts = f"{report.note.type}, {round(report.confidence, 4):.0%}, {report.status}"
    return f"- **{report.note.title}** ({facts}) `{report.note.uuid[:8]}`"


def _markdown(title: str, lines: list[str], result: Page[Shown]) -> str:
    if "next_offset" in result:
        lines = [*lines, f"\nOf {result['total']} notes. More with offset={result['next_offset']}."]
    return "\n".join([f"# {title}\n", *(lines or ["No notes yet."])])
