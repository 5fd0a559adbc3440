"""Finding notes: by their words, or by the task at hand."""

from collections.abc import Sequence
from typing import Annotated, Generic, Literal, NotRequired, TypedDict, cast

from kodex.operations.comments import CommentJson, comments_for
from kodex.operations.context import Context
from kodex.operations.parameters import Count, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import PAGE_SIZE, Page, Rest, Shown, page
from kodex.operations.shapes import ConflictJson, NoteJson, Titled, conflict_json, notes_json
from kodex.operations.task_answers import (
    Answer,
    Remarks,
    Scored,
    ScoredBrief,
    answer_task,
    brief_json,
    check_query,
    whole_json,
)
from kodex_analysis.index.stages import Stage
from kodex_knowledge.anchors.freshness import NoteReport
from kodex_knowledge.lifecycle.conflicts import Conflict, conflicts_among
from kodex_knowledge.recall.advice import Recommendation, TaskType, recommend, warning_about
from kodex_knowledge.recall.lookup import find_notes
from kodex_knowledge.recall.markdown import note_block, notice_for, one_line, short_id
from kodex_knowledge.recall.semantic import meaning_of

Symbols = Annotated[list[str] | None, "Symbols: path::Class.method, a name or a uuid"]


class Found(Page[NoteJson]):
    comments: NotRequired[list[CommentJson]]


class Relevant(Rest, Remarks, Generic[Shown]):
    items: list[Shown]
    total: int


class Doubt(Titled):
    status: str
    confidence: float
    reason: str


class Advice(TypedDict):
    action: str
    reason: str
    knowledge_uuid: str
    priority: int
    category: str


class TaskContext(Remarks):
    relevant: list[Scored]
    warnings: list[Doubt]
    conflicts: list[ConflictJson]
    recommendations: list[Advice]


@operation(early=Stage.NAMED)
def recall(
    context: Context, query: str = "", type: str | None = None, offset: Offset = 0
) -> Page[NoteJson]:
    """Every note that holds any word of the query, best first. An empty query lists all."""
    return _search(context, query, type, offset, PAGE_SIZE)


@operation(early=Stage.NAMED)
def search_knowledge(
    context: Context, query: str, type: str | None = None, k: int = 5, offset: Offset = 0
) -> Found:
    """Search the notes on a topic and get the best `k`. get_knowledge gives one whole."""
    found = cast(Found, _search(context, query, type, offset, min(max(k, 1), PAGE_SIZE)))
    checkout = None if type or offset else context.checkout_if_any
    if checkout and (comments := comments_for(checkout.index, query)):
        found["comments"] = comments
    return found


@operation(early=Stage.NAMED)
def recall_for_task(
    context: Context,
    question: str = "",
    touched_files: list[str] | None = None,
    node_uuids: Symbols = None,
    max_items: Count = 5,
    type: str | None = None,
    offset: Offset = 0,
) -> Relevant[ScoredBrief]:
    """The few notes that matter to a task. Call it before you change code.

    Status needs_review means that a note's code has changed: check it before you trust it.
    """
    count = offset + max_items
    answer = answer_task(context, question, touched_files or (), node_uuids or (), type, count)
    return _listed(answer, brief_json(context, answer.items[offset:]))


@operation(early=Stage.NAMED)
def recall_for_task_structured(
    context: Context,
    question: str = "",
    touched_files: list[str] | None = None,
    node_uuids: Symbols = None,
    max_items: Count = 5,
    type: str | None = None,
    offset: Offset = 0,
) -> Relevant[Scored]:
    """Like recall_for_task, with each note whole and every signal of its score."""
    count = offset + max_items
    answer = answer_task(context, question, touched_files or (), node_uuids or (), type, count)
    return _listed(answer, whole_json(context, answer.items[offset:]))


@operation(early=Stage.NAMED)
def get_task_context(
    context: Context,
    question: str = "",
    touched_files: list[str] | None = None,
    max_items: Count = 10,
    format: Literal["markdown", "json"] = "markdown",
    task_type: TaskType = "coding",
) -> TaskContext | str:
    """A briefing for one task: its notes, warnings, conflicts and what to do about them."""
    answer = answer_task(context, question, touched_files or (), (), None, max_items)
    reports = [item.report for item in answer.items]
    checkout = context.checkout_if_any
    conflicts = conflicts_among(checkout, [each.note for each in reports]) if checkout else []
    recommendations = recommend(reports, conflicts, task_type)
    if format == "markdown":
        return _task_markdown(reports, conflicts, recommendations, answer.remarks.get("warning"))
    return {
        "relevant": whole_json(context, answer.items),
        "warnings": [_warning_json(report) for report in reports if warning_about(report)],
        "conflicts": [conflict_json(conflict) for conflict in conflicts],
        "recommendations": [cast(Advice, each._asdict()) for each in recommendations],
        **answer.remarks,
    }


def _search(
    context: Context, query: str, note_type: str | None, offset: int, limit: int
) -> Page[NoteJson]:
    check_query(query)
    notes = context.notes
    meaning = meaning_of(query, notes)

    def render(ids: Sequence[int]) -> list[NoteJson]:
        found = notes.by_ids(ids)
        return notes_json(context, [found[i] for i in ids if i in found], brief=True)

    ids = find_notes(notes, query, note_type, meaning.similarities)
    result = page(ids, render, offset, limit)
    return {**result, "warning": meaning.problem} if meaning.problem else result


def _listed(answer: Answer, items: list[Shown]) -> Relevant[Shown]:
    more = (
        Rest(next_offset=len(answer.items))
        if items and answer.total > len(answer.items)
        else Rest()
    )
    return {"items": items, "total": answer.total, **more, **answer.remarks}


def _warning_json(report: NoteReport) -> Doubt:
    return {
        "uuid": report.note.uuid,
        "title": report.note.title,
        "status": report.status,
        "confidence": round(report.confidence, 4),
        "reason": warning_about(report),
    }


def _task_markdown(
    reports: Sequence[NoteReport],
    conflicts: Sequence[Conflict],
    recommendations: Sequence[Recommendation],
    problem: str | None,
) -> str:
    body_limit = max(200, 12_000 // max(len(reports), 1))
    sections = {
        "Relevant knowledge": [note_block(report, body_limit) for report in reports]
        or ["No note bears on this task."],
        "Warnings": [
            f"- {short_id(report.note)} {report.note.title}: {warning}"
            for report in reports
            if (warning := warning_about(report))
        ],
        "Conflicts": [
            f"- {short_id(each.a)} and {short_id(each.b)}: {one_line(each.description)}"
            for each in conflicts
        ],
        "Recommendations": [f"- [{each.category}] {each.action}" for each in recommendations],
    }
    parts = ["\n".join([f"## {name}", *lines]) for name, lines in sections.items() if lines]
    return "\n\n".join(filter(None, [problem, *notice_for(reports), *parts]))
