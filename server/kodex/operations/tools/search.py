"""Searching the code."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from kodex.operations.context import Context
from kodex.operations.parameters import Count, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import compact
from kodex.operations.shapes import Titled
from kodex.operations.task_answers import check_query
from kodex_analysis.index.stages import Stage
from kodex_analysis.search.hits import Hit, search_code
from kodex_analysis.search.ranker import Scope
from kodex_knowledge.anchors.freshness import NoteReport, read_notes
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes.order import rank
from kodex_knowledge.recall.semantic import meaning_of

MAX_HITS = 500
_NOTES_ON_A_HIT = 3


class NoteOnHit(Titled):
    type: str
    status: str
    confidence: float
    relation: str


class HitJson(TypedDict):
    file_path: str
    start_line: int
    end_line: int
    line: int  # the one that fits best
    score: float
    content: str
    attached_knowledge: list[NoteOnHit]
    name: NotRequired[str]
    node_id: NotRequired[str | None]
    language: NotRequired[str | None]
    unsaved: NotRequired[bool]


class Hits(TypedDict):
    query: str
    count: int
    hits: list[HitJson]
    truncated: NotRequired[bool]
    requested_top_k: NotRequired[int]
    warning: NotRequired[str | None]


@operation(early=Stage.SEARCH)
def semantic_search(
    context: Context,
    query: str,
    top_k: Count = 10,
    path_substring: str = "",
    file_glob: str = "",
    language: str = "",
    link_knowledge: bool = True,
    offset: Offset = 0,
) -> Hits:
    """Find code and docs by a question, words or a name. Hits carry their source and notes."""
    check_query(query)
    checkout = context.checkout
    meaning = meaning_of(query, checkout.index)
    scope = Scope((path_substring or file_glob).removeprefix("./"), language)
    places = range(offset, min(offset + top_k, MAX_HITS))
    hits = search_code(checkout.index, query, scope, meaning.similarities, places)
    attached = _attached(checkout, hits) if link_knowledge else [[] for _ in hits]
    unsaved = context.unsaved
    shown = [
        _hit_json(h, notes, h.path in unsaved) for h, notes in zip(hits, attached, strict=True)
    ]
    result = compact(Hits, query=query[:200], count=len(hits), hits=shown, warning=meaning.problem)
    return {**result, "truncated": True, "requested_top_k": top_k} if top_k > MAX_HITS else result


def _hit_json(hit: Hit, notes: list[NoteOnHit], unsaved: bool) -> HitJson:
    return compact(
        HitJson,
        file_path=hit.path,
        start_line=hit.start_line,
        end_line=hit.end_line,
        line=hit.best_line,
        score=round(hit.score, 3),
        content=hit.content,
        attached_knowledge=notes,
        name=hit.name,
        node_id=next((n.uuid for n in hit.nodes[:1] if n.qualified_name == hit.name), None),
        language=hit.language,
        unsaved=unsaved,
    )


def _attached(checkout: Checkout, hits: Sequence[Hit]) -> list[list[NoteOnHit]]:
    """For each hit, the best notes on its symbol, then on what holds it, up to its file."""
    places = {path: checkout.index.place(path) for path in {hit.path for hit in hits}}
    uuids = [[node.uuid for node in (*hit.nodes, places[hit.path]) if node] for hit in hits]
    on_node = checkout.anchors.note_ids_on({uuid for each in uuids for uuid in each})
    notes = checkout.notes.by_ids(note_id for ids in on_node.values() for note_id in ids)
    chosen = []
    for each in uuids:
        ids = [
            i for uuid in each for i in sorted(on_node.get(uuid, ()), key=lambda i: rank(notes[i]))
        ]
        ids.sort(key=lambda note_id: not notes[note_id].deliberate)
        chosen.append(list(dict.fromkeys(ids))[:_NOTES_ON_A_HIT])
    notes = {note_id: notes[note_id] for ids in chosen for note_id in ids}
    reports = {each.note.id: each for each in read_notes(checkout, list(notes.values()))}
    return [
        [_note_json(reports[note_id], each) for note_id in ids if note_id in reports]
        for ids, each in zip(chosen, uuids, strict=True)
    ]


def _note_json(report: NoteReport, node_uuids: Sequence[str]) -> NoteOnHit:
    relations = (anchor.relation for anchor in report.anchors if anchor.node_uuid in node_uuids)
    return {
        "uuid": report.note.uuid,
        "title": report.note.title,
        "type": report.note.type,
        "status": report.status,
        "confidence": round(report.confidence, 4),
        "relation": next(relations, "related_to"),
    }
