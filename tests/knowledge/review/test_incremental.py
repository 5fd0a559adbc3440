"""Whatever came before, review answers as if it had read every note just now."""

import random
import shutil
import time
from collections import Counter
from itertools import combinations
from statistics import fmean

import pytest

from kodex_analysis.extraction import parse
from kodex_knowledge.anchors.freshness import DAY, read_notes
from kodex_knowledge.notes import Note, Notes, lookalikes
from kodex_knowledge.notes.links import Links
from kodex_knowledge.notes.lookalikes import Lookalikes
from kodex_knowledge.notes.pairs import compare
from kodex_knowledge.review.queue import ReviewQueue, concerns_of

TOOLS = (
    "get_review_queue",
    "review_notes",
    "knowledge_health",
    "detect_conflicts",
    "find_duplicates",
    "detect_stale",
)
NAMES = ("charge", "refund", "ship")
SUBJECTS = ("The retry limit", "The retry limit of the mail queue", "The price cache", "Pooling")
CLAIMS = ("is 3", "is 5", "is safe", "is unsafe", "is enabled", "is not enabled", "runs at night")


def sentence(chance):
    return f"{chance.choice(SUBJECTS)} {chance.choice(CLAIMS)}"


def some_note(chance):
    return Note(
        title=sentence(chance),
        description=". ".join(sentence(chance) for _ in range(chance.randrange(3))),
        type=chance.choice(("decision", "lesson")),
        scope=chance.choice(("", "project")),
        source=chance.choice(("user", "user", "user", "document")),
    )


def code(chance):
    names = [name for name in NAMES if chance.random() < 0.85]
    return "".join(f"def {n}(x):\n    return x.{n}_all({chance.choice('335')})\n\n" for n in names)


def change_notes(notes, chance):
    note = chance.choice(notes.where())
    edits = (
        {"title": sentence(chance)},
        {"description": sentence(chance)},
        {"status": chance.choice(("active", "obsolete", "needs_review"))},
        {"applies_when": chance.choice(("", "tests", "production"))},
        {"superseded_by": chance.choice(notes.where()).uuid},
        {"validated_at": time.time()},
        {"forgotten_at": time.time()},
    )
    match chance.randrange(7):
        case 0 | 1:
            notes.add(some_note(chance), is_global=chance.random() < 0.2)
        case 2:
            notes.erase(note)
        case 3 if forgotten := notes.forgotten("checkout_id IS NULL"):
            notes.change(chance.choice(forgotten), "restored", forgotten_at=None)
        case _:
            notes.change(note, "edited", **chance.choice(edits))


def forget_everything(checkout):
    shutil.rmtree(checkout.store.db.path.parent / "lookalikes")


@pytest.mark.parametrize("seed", range(3))
def test_the_pairs_that_are_kept_are_those_of_a_fresh_search(project, monkeypatch, seed):
    monkeypatch.setattr(lookalikes, "_BATCH", 16)
    chance, notes = random.Random(seed), project.checkout().notes
    with notes.db.transaction():
        for _ in range(50):  # so many share a key that not all of them are neighbours
            notes.add(some_note(chance))
    for _ in range(12):
        for _ in range(chance.choice((1, 1, 5))):
            change_notes(notes, chance)
        kept = Lookalikes(notes).remarkable()
        fresh = Notes(notes.store, notes.project_id, 999)
        pairs = Lookalikes(fresh).pairs(notes.all_live())
        assert kept == [pair for a, b in pairs if (pair := compare(a, b))] != []
        next((notes.db.path.parent / "lookalikes").glob("*-999.db")).unlink()


def test_among_few_notes_no_contradiction_is_passed_over(project):
    notes = project.checkout().notes
    long = "Workers drain the outbound payment queue before the nightly ledger export starts"
    texts = (
        *("Pooling is safe", "Pooling is unsafe", "Cache enabled", "Cache disabled"),
        *(long, long.replace("before", "after"), long.replace("drain", "never empty")),
        *("Send utf8 to it", "Send utf16 to it", "A read is valid", "A read is invalid"),
    )
    filler = " ".join(f"Nothing{'x' * n} matters{'y' * n}." for n in range(20))
    added = [notes.add(Note(title="z" * n, description=t)) for n, t in enumerate(texts, 1)]
    added.append(notes.add(Note(title="Late", description=f"{filler} Pooling is not safe.")))
    expected = [pair for a, b in combinations(added, 2) if (pair := compare(a, b))]
    assert Lookalikes(notes).remarkable() == expected
    assert len(expected) == 7


@pytest.mark.parametrize("seed", range(2))
def test_review_is_the_same_as_reading_every_note(project, monkeypatch, seed):
    chance, clock, days = random.Random(seed), time.time, []
    monkeypatch.setattr(time, "time", lambda: clock() + sum(days) * DAY)
    project.write("shop.py", "".join(f"def {n}(x):\n    return x.{n}_all(3)\n\n" for n in NAMES))
    project.commit()
    for name in NAMES * 2:
        project.learn(f"{sentence(chance)} ({name})", name, shared=chance.random() < 0.3)
    project.learn("Both or neither", "charge", "refund", changes_together=True)
    project.commit()
    project.git("branch", "other")
    checkout = project.checkout()
    notes = checkout.notes
    for _ in range(6):
        notes.add(some_note(chance))

    def switch():
        project.commit()
        project.git("switch", "-q", ({"main", "other"} - {project.git("branch", "--show")}).pop())

    def settle(action):
        decision = {"uuid": chance.choice(notes.all_live()).uuid, "action": action}
        project.call("review_notes", decisions=[decision])

    steps = (
        lambda: change_notes(notes, chance),
        lambda: change_notes(notes, chance),
        lambda: project.write("shop.py", code(chance)),
        lambda: Links(notes).add(*chance.sample(notes.where(), 2), "contradicts", mutual=False),
        lambda: settle("dismiss"),
        lambda: settle("confirm"),
        lambda: days.append(50),
        switch,
    )
    for step in chance.sample(steps * 3, 3 * len(steps)):
        step()
        checkout.refresh()
        for buffers in (None, {"shop.py": parse("shop.py", code(chance).encode())}):
            assert_queue_is_whole(checkout, buffers)
        answers = [project.call(tool) for tool in TOOLS]
        assert_counts_are_whole(checkout, answers[2], answers[5])
        if chance.random() < 0.3:
            forget_everything(checkout)
            assert answers == [project.call(tool) for tool in TOOLS]


def assert_queue_is_whole(checkout, buffers):
    expected = concerns_of(checkout, checkout.notes.all_live(), buffers)
    by_note = {}
    for concern in sorted(expected, key=lambda concern: (-concern.priority, concern.note.id)):
        by_note.setdefault(concern.note.id, []).append(concern)
    queue = ReviewQueue(checkout, buffers)
    assert queue.ids == [*by_note]
    assert [item.concerns for item in queue.items(queue.ids)] == [*by_note.values()]


def assert_counts_are_whole(checkout, health, stale):
    reports = read_notes(checkout, checkout.notes.where())
    live = [report for report in reports if report.status != "obsolete"]
    expected = Counter(report.status for report in reports) | Counter(
        node_links=sum(len(report.anchors) for report in reports),
        changed_node_links=sum(a.state == "changed" for r in live for a in r.stale_anchors),
        validation_overdue=sum(report.overdue for report in live),
        avg_confidence=round(fmean(report.confidence for report in live), 3),
    )
    assert health.items() >= expected.items()
    assert stale["stale_count"] == sum(r.status == "needs_review" for r in live if r.staleness)


def test_one_change_has_only_its_neighbours_compared(project, monkeypatch):
    notes, compared = project.checkout().notes, []
    with notes.db.transaction():
        added = [notes.add(Note(title=f"Pool{'x' * (n // 2)} holds {n}")) for n in range(200)]
    assert len(Lookalikes(notes).remarkable()) == 100
    monkeypatch.setattr(lookalikes, "compare", lambda *pair: compared.append(pair))
    Lookalikes(notes).remarkable()
    assert compared == []
    notes.change(added[100], "edited", description="It is shared.")
    Lookalikes(notes).remarkable()
    assert 0 < len(compared) < 150


def test_a_damaged_cache_is_made_again(project):
    project.learn("retry limit is 3")
    project.learn("retry limit is 5")
    (file,) = (project.checkout().store.db.path.parent / "lookalikes").iterdir()
    file.write_bytes(b"not a database" * 100)
    assert project.call("detect_conflicts")["total"] == 1


def test_other_projects_have_no_say(project, tmp_path):
    project.learn("retry limit is 3")
    elsewhere = type(project)(tmp_path / "other").checkout().notes
    with elsewhere.db.transaction():
        for _ in range(30):
            elsewhere.add(Note(title="retry limit is 4"))
    project.learn("retry limit is 5")
    assert project.call("detect_conflicts")["total"] == 1
