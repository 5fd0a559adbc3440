"""Capturing many anchors from the past at once, in a process for each core."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from kodex_analysis.index import Index
from kodex_analysis.index.workers import Workers, core_count
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.anchors.follower import Follower
from kodex_knowledge.anchors.past import Answer, Past, Question, files_named
from kodex_knowledge.anchors.records import Records
from kodex_knowledge.notes import Notes
from kodex_knowledge.store import Store

#: Fewer take less time than starting the workers.
MANY = 150

_BATCH = 60

# The root, the store's folder, and the ids of the project and the checkout.
_Place = tuple[Path, Path, str | None, int | None]


def answer_all(
    index: Index, notes: Notes, follower: Follower, questions: Sequence[Question]
) -> list[Answer]:
    """In their order. Raises `GitError`."""

    def here(batch: Sequence[Question]) -> list[Answer]:
        return Past(index, follower).answers(batch)

    if len(questions) < MANY or core_count() == 1:
        return here(questions)
    # A file is then parsed by one worker, once.
    ordered = sorted({*questions}, key=lambda each: (max(files_named(index, each.name)), each))
    batches = [ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH)]
    place = index.root, notes.db.path.parent, notes.project_id, notes.checkout_id
    answers: dict[Question, Answer] = {}
    with closing(Workers()) as workers:
        results = workers.map(partial(_answer, place), ([each] for each in batches), lambda _: None)
        for batch, (result,) in zip(batches, results, strict=True):
            answers.update(zip(batch, result or here(batch), strict=True))
    return [answers[each] for each in questions]


def _answer(place: _Place, batch: Sequence[Question]) -> list[Answer] | None:
    try:
        return Past(*_opened(place)).answers(batch)
    except KodexError:
        return None  # the parent tries, and so reports it


@cache
def _opened(place: _Place) -> tuple[Index, Follower]:
    root, home, project_id, checkout_id = place
    index, notes = Index(root), Notes(Store(home), project_id, checkout_id)
    return index, Follower(index, notes, Records(notes))
