"""Many notes are captured in workers, and stored in batches. It must make no difference."""

from types import SimpleNamespace

import pytest

from kodex.operations.context import Session
from kodex_knowledge.anchors import past_workers
from kodex_knowledge.anchors.early_verdicts import EarlyVerdicts
from kodex_knowledge.sharing import reader

NAMES = ("charge", "refund", "billing.py:4-5", "limits.py", "ATTEMPTS", "gone", "moved", "same")


@pytest.fixture
def noted(shop):
    shop.write("limits.py", "ATTEMPTS = 1\n")
    shop.write("more.py", "".join(f"def {n}(x):\n    return x.{n}_it(2)\n" for n in NAMES[-3:]))
    for number, name in enumerate(NAMES):
        shop.write(f".kodex/notes/{number}.md", f"---\nat: {name}\n---\n# On {name}\n\n`audit`\n")
    shop.commit()
    shop.write("limits.py", "ATTEMPTS = 2\n")
    shop.write("more.py", "# Edited.\ndef same(x):\n    return x.same_it(2)\n")
    shop.write("other.py", "def moved(x):\n    return x.moved_it(2)\n")
    shop.commit()
    return shop


def stored(checkout):
    anchors = checkout.anchors.stored(checkout.notes.all_live())
    timeless = {"lost_at": 0, "guess": None}
    return [(anchor.versions, vars(anchor.verdict) | timeless) for anchor in anchors]


def test_workers_and_early_verdicts_change_nothing(noted, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(EarlyVerdicts, "add", lambda *_: None)
        plain = stored(noted.checkout())
    monkeypatch.setenv("KODEX_HOME", str(tmp_path / "other"))
    for name, value in {"MANY": 1, "_BATCH": 3, "core_count": lambda: 2, "Past": None}.items():
        monkeypatch.setattr(past_workers, name, value)
    assert stored(noted.checkout()) == plain
    assert {verdict["state"] for _, verdict in plain} == {"fresh", "changed", "missing"}


def test_an_edit_between_capturing_and_storing_is_seen(noted):
    checkout = Session().checkout(noted.root)
    checkout.index.update()
    checkout.shared.read_changes()
    noted.replace("more.py", "same_it(2)", "same_it(3)")
    checkout.refresh()
    note = checkout.notes.find("on-same")
    assert checkout.anchors.reports([note])[note.id][0].state == "changed"


def between_batches(monkeypatch, step):
    monkeypatch.setattr(reader, "_BATCH", 3)
    monkeypatch.setattr(reader, "time", SimpleNamespace(sleep=step, time=reader.time.time))


def test_other_writers_get_a_turn_between_batches(noted, monkeypatch):
    checkout, seen = Session().checkout(noted.root), []

    def look(_):
        assert not checkout.store.db.connection.in_transaction
        seen.append(len(checkout.notes.all_live()))

    between_batches(monkeypatch, look)
    checkout.refresh()
    assert [*seen, len(checkout.notes.all_live())] == [3, 6, 8]


def test_an_edit_between_batches_is_not_undone(noted, monkeypatch):
    checkout, edited = Session().checkout(noted.root), []

    def edit(_):
        if not edited:
            edited.append(True)
            noted.call("update_knowledge", uuid="on-same", description="Newer words.")

    between_batches(monkeypatch, edit)
    checkout.refresh()
    assert len(checkout.notes.all_live()) == len(NAMES)
    assert checkout.notes.find("on-same").description == "Newer words."


def test_a_note_that_moves_among_new_ones_is_never_hidden(noted, monkeypatch):
    uuid, checkout = noted.learn("Stays", "charge", shared=True), noted.checkout()
    note = checkout.notes.find(uuid)
    (noted.root / checkout.shared.path_of(note)).rename(noted.root / ".kodex/notes/a.md")
    noted.write_all({f".kodex/notes/new{number}.md": f"# New {number}" for number in range(7)})
    between_batches(monkeypatch, lambda _: checkout.notes.find(uuid))
    checkout.refresh()
    assert checkout.shared.path_of(note) == ".kodex/notes/a.md"
    assert not any("forgotten_at" in step.earlier for step in checkout.notes.history(note))
