"""What the anchors promise to the code around them."""

import json
from dataclasses import replace

from kodex_analysis.system.address import Address
from kodex_analysis.system.symbols import Node
from kodex_knowledge.anchors import code, judge
from kodex_knowledge.anchors.kinds.kind import Kind, Match
from kodex_knowledge.anchors.verdict import Verdict
from kodex_knowledge.anchors.verdict_json import dump_verdict, load_verdict
from kodex_knowledge.anchors.versions import Version
from support.anchoring import CHARGE, REFUND, where

LIMITED = "LIMIT = 5\ndef allowed(count):\n    return count < LIMIT\n"


class HeadingKind(Kind):
    names = frozenset({"heading"})

    def resolve(self, name):
        path, part = Address.parse(name)
        return self._at(path) if part == "^" else None

    def capture(self, target, *, tracked):
        path = target.source_file
        text = self.code.lines(path)[0].decode()
        version = Version(path=path, qualified_name="^", kind="heading", text=text)
        return Verdict.fresh(target, version)

    def locate(self, anchors):
        return {anchor.id: Match(self.target_of(anchor)) for anchor in anchors}

    def compare(self, anchor, found):
        now = self.capture(found, tracked=True)
        return now if any(map(now.code.equals, anchor.versions)) else replace(now, state="changed")

    def target_of(self, anchor):
        return self._at(anchor.latest.path)

    def _at(self, path):
        node = Node(0, "", "^", "^", "heading", path, 1, 1, 1, None, "", False)
        return node if self.code.index.place(path) else None


def test_a_new_kind_is_one_class(project, monkeypatch):
    monkeypatch.setattr(judge, "KINDS", (HeadingKind, *judge.KINDS))
    project.write("guide.txt", "Mooring\nTie up.\n")
    note = project.learn("The site links to this heading", "guide.txt::^")
    project.write("guide.txt", "Mooring\nTie up twice.\n")
    assert where(project, note) == "fresh guide.txt::^"
    project.write("guide.txt", "Docking\nTie up twice.\n")
    assert where(project, note) == "changed guide.txt::^"
    project.call("validate_knowledge", uuid=note)
    assert where(project, note) == "fresh guide.txt::^"
    (project.root / "guide.txt").unlink()
    assert where(project, note) == "missing guide.txt::^"


def test_a_stored_verdict_holds_its_difference_and_its_files(project):
    project.write("limits.py", "LIMIT = 5\n")
    project.write("gate.py", LIMITED.replace("LIMIT = 5", "from limits import LIMIT"))
    project.learn("Five at most", "allowed")
    project.write("limits.py", "LIMIT = 6\n")
    (anchor,) = project.checkout().anchors.stored(path="gate.py")
    (change,) = anchor.verdict.difference.constants
    assert (change.before.text, change.after.text) == ("LIMIT = 5", "LIMIT = 6")
    assert anchor.verdict.rests_on == ("gate.py", "limits.py")


def test_a_verdict_in_format_1_keeps_what_it_knew():
    code = {"path": "pay.py", "symbol": "bill", "kind": "function", "text": "def bill(): ..."}
    node = [3, "u", "bill", "bill", "function", "pay.py", 1, 1, 1, 2, "def bill()", False]
    stored = {
        "state": "fresh",
        "code": code,
        "reason": "unchecked: pay.py has a syntax error",
        "candidates": [[node, 0.5, ["same name"]]],
        "restless": True,
        "first_tick": 0,
        "lost_tick": 4,
        "trail": ["pay.py::charge"],
        "guess": [code, 0.7, 99.0],
        "renames": [["a", "b"]],
    }
    old = load_verdict(json.dumps(stored))
    assert (old.trail, old.first_scan, old.last_scan) == (("pay.py::charge",), 0, 4)
    assert (old.unchecked, old.reason) == ("pay.py has a syntax error", "")
    assert (old.candidates[0].node, old.guess.origin.name) == (Node(*node), "bill")
    assert old.depends_on_other_files
    assert load_verdict(dump_verdict(old)) == old


def test_reading_neither_indexes_nor_writes(project):
    project.write("pay.py", CHARGE)
    uuid = project.learn("Never retry", "charge")
    checkout = project.checkout()
    note = checkout.notes.find(uuid)
    project.write("pay.py", CHARGE.replace(" > ", " >= "))
    before = checkout.index.generation, checkout.store.db.connection.total_changes()
    checkout.anchors.reports([note]), checkout.anchors.in_file("pay.py")
    assert (checkout.index.generation, checkout.store.db.connection.total_changes()) == before
    checkout.refresh_for([note])
    assert checkout.anchors.reports([note])[note.id][0].state == "changed"


def test_code_that_changes_between_capture_and_write_is_not_fresh(project):
    project.write("pay.py", CHARGE + REFUND)
    uuid = project.learn("Never retry", "refund")
    checkout = project.checkout()
    note = checkout.notes.find(uuid)
    write = checkout.anchors.prepare_attach(note, [checkout.index.lookup("charge")])
    project.write("pay.py", CHARGE.replace(" > ", " >= ") + REFUND)
    checkout.refresh()
    write(note)
    checkout.refresh()
    assert [anchor.label for anchor in checkout.anchors.unsettled()] == ["charge"]


def test_judging_many_files_parses_each_once(project, monkeypatch):
    paths = [f"part{number}.py" for number in range(80)]  # more than are kept parsed
    project.write_all({path: f"def run(job):\n    return job.{path}\n" for path in paths})
    uuid = project.learn("Each part runs one `job`", *(f"{path}::run" for path in paths))
    checkout, parsed, parse = project.checkout(), [], code.parse_unless_kept
    monkeypatch.setattr(
        code, "parse_unless_kept", lambda path, source: parsed.append(path) or parse(path, source)
    )
    anchors = checkout.anchors.stored([checkout.notes.find(uuid)])
    assert all(anchor.is_fresh for anchor in checkout.anchors.judged_with(anchors, {}))
    assert parsed and len(parsed) == len(set(parsed))
