"""What the tools that recall notes share: reading a task, and the shapes of its answer."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from kodex.operations.comments import CommentJson, comments_for
from kodex.operations.context import Context
from kodex.operations.replies import compact
from kodex.operations.shapes import NoteJson, note_json
from kodex_analysis.index.lookup import relative_path
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.recall.nearby import Surroundings
from kodex_knowledge.recall.scores import WEIGHTS, Score
from kodex_knowledge.recall.semantic import meaning_of
from kodex_knowledge.recall.task import Recalled, Task, recall_notes

MAX_QUERY = 100_000
MAX_NAMES = 500
MAX_ITEMS = 200

_BRIEF_SIGNALS = (
    "node_overlap",
    "keyword_match",
    "file_mention",
    "applies_when",
    "confidence",
    "recency",
    "type_priority",
)
# Reading a note earns it nothing; `retrievals` is there for clients of the Rust kodex.
_ALL_SIGNALS = (*WEIGHTS, "retrievals", "status_penalty")


#: Points by the name of a signal, their `total`, and the `reasons` in words.
ScoreJson = dict[str, float | list[str]]


class Scored(TypedDict):
    knowledge: NoteJson
    score: ScoreJson


class ScoredBrief(NoteJson):
    score_breakdown: ScoreJson


class Remarks(TypedDict, total=False):
    comments: list[CommentJson]
    unknown: list[str]
    warning: str | None


class Answer(NamedTuple):
    items: list[Recalled]
    total: int
    remarks: Remarks


def check_query(text: str) -> None:
    if len(text) > MAX_QUERY:
        raise UsageError(f"The query has {len(text):,} characters; the limit is {MAX_QUERY:,}.")


def answer_task(
    context: Context,
    question: str,
    files: Sequence[str],
    symbols: Sequence[str],
    note_type: str | None,
    count: int,
) -> Answer:
    check_query(question)
    if len(files) + len(symbols) > MAX_NAMES:
        raise UsageError(f"A task takes at most {MAX_NAMES} files and symbols. Name folders.")
    checkout, notes = context.checkout_if_any, context.notes
    paths, nearby, unknown = list(files), {}, list(symbols)
    comments: list[CommentJson] = []
    if checkout:
        context.read_first([*files, *symbols])
        surroundings = Surroundings(checkout)
        surroundings.add_names_in(question)
        paths = [_path_of(checkout, file) for file in files if file.strip()]
        for path in paths:
            surroundings.add_path(path)
        named = {name: checkout.index.matches(name) for name in symbols}
        nodes = [node for nodes in named.values() for node in nodes][:MAX_NAMES]
        for node in nodes:
            surroundings.add_node(node)
        comments = [] if note_type else comments_for(checkout.index, question, paths, nodes)
        nearby, unknown = surroundings.notes(), [name for name in named if not named[name]]
    meaning = meaning_of(question, notes)
    is_blank = not (question.strip() or paths or symbols)
    task = Task(question, paths, nearby, meaning.similarities, note_type, is_blank)
    items, total = recall_notes(notes, checkout, task, min(count, MAX_ITEMS))
    remarks = compact(Remarks, comments=comments, unknown=unknown, warning=meaning.problem)
    return Answer(items, total, remarks)


def whole_json(context: Context, items: Sequence[Recalled]) -> list[Scored]:
    """Whole notes beside every signal."""
    unsaved = context.unsaved
    return [
        {
            "knowledge": note_json(item.report, unsaved=unsaved),
            "score": score_json(item.score, _ALL_SIGNALS),
        }
        for item in items
    ]


def brief_json(context: Context, items: Sequence[Recalled]) -> list[ScoredBrief]:
    """Short notes with the main signals."""
    unsaved = context.unsaved
    return [
        {
            **note_json(item.report, brief=True, unsaved=unsaved),
            "score_breakdown": score_json(item.score, _BRIEF_SIGNALS),
        }
        for item in items
    ]


def score_json(score: Score, always: Sequence[str] = ()) -> ScoreJson:
    """The signals that counted, and those in `always` even if they did not."""
    points = dict.fromkeys(always, 0) | {name: round(n, 1) for name, n in score.points.items()}
    return {"total": round(score.total, 1), **points, "reasons": score.reasons}


def _path_of(checkout: Checkout, file: str) -> str:
    """The file that is meant, also by its name alone; one that is not indexed stays as given."""
    path = relative_path(checkout.root, file.strip())
    if checkout.index.place(path) is None and len(found := checkout.index.matches(file)) == 1:
        return found[0].source_file
    return path
