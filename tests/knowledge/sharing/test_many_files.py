"""Many hand-written notes are captured in workers. It must make no difference."""

import pytest

from kodex.operations.context import Session
from kodex_knowledge.anchors import past_workers
from kodex_knowledge.anchors.early_verdicts import EarlyVerdicts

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
