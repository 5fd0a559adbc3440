"""Notes that are written or read before the index is complete."""

import shutil
from functools import partial

import pytest

from kodex.operations.context import Session
from kodex_analysis.index import Index
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import KodexError
from support.large import CHARGE, build_until, enlarge
from support.project import Project
from support.team import note_file, records

TITLE = "`send` must keep its 30 s timeout, as MAX_ATTEMPTS multiplies it"
LESSONS = [
    {"related_nodes": [place]}
    for place in (
        CHARGE,
        "check_out",
        "shop/billing.py:6-8",
        "deploy.yaml::bank.timeout",
        "shop/bank.py",
        "shop",
        "shop/*.py",
        "library:json.dumps",
    )
] + [
    {"related_nodes": [CHARGE], "proved_by": ["test_gives_up"]},
    {"related_nodes": ["send"], "only_from": ["shop/billing.py"]},
    {"related_nodes": ["deploy.yaml", "shop/*.py"], "changes_together": True},
]


@pytest.fixture(autouse=True)
def large(project):
    enlarge(project).commit()


def learn_early(project, title=TITLE, **arguments):
    learned = project.call("learn", title=title, description=title, **arguments)
    assert "partial" in learned and all(each["unchecked"] for each in learned["anchors"])
    return learned["uuid"]


def versions(project, uuid):
    checkout = project.checkout()
    return [anchor.versions for anchor in checkout.anchors.stored([checkout.notes.find(uuid)])]


def verdict(project, uuid):
    anchor = project.anchor(uuid)
    return "unchecked" if anchor.get("unchecked") else anchor["state"]


def clone(project, folder):
    project.git("clone", "-q", str(project.root), str(folder))
    return Project(folder)


@pytest.mark.parametrize("stage", [Stage.NAMED, Stage.SEARCH])
def test_its_record_is_that_of_a_late_note_though_the_code_moved_on(
    project, tmp_path, monkeypatch, stage
):
    late = clone(project, tmp_path / "late" / "shop")
    build_until(project, stage)
    titles = [f"{TITLE} in case {number}" for number in range(len(LESSONS))]
    early = [learn_early(project, title, **it) for title, it in zip(titles, LESSONS, strict=True)]
    project.replace("shop/limits.py", "3", "5")
    project.replace("shop/bank.py", "30", "60")
    project.git("rm", "shop/cart.py")
    project.commit()
    found = [versions(project, uuid) for uuid in early]
    assert verdict(project, early[0]) == "changed"
    monkeypatch.setenv("KODEX_HOME", str(tmp_path / "home"))
    late.call("index_project")
    for title, lesson, anchors in zip(titles, LESSONS, found, strict=True):
        uuid = late.call("learn", title=title, description=title, **lesson)["uuid"]
        assert anchors == versions(late, uuid), lesson
    assert found[0][0][0].constants and found[0][0][0].holders


def test_it_is_fresh_once_the_index_is_complete(project):
    uuid = learn_early(project, related_nodes=[CHARGE])
    project.replace("shop/billing.py", "def charge", "def bill")
    assert (verdict(project, uuid), project.anchor(uuid)["label"]) == ("fresh", "bill")
    assert not Index(project.root).db.moments_file.exists()


def test_a_commit_before_the_index_is_complete_confirms_nothing(project, tmp_path):
    uuid = learn_early(project, related_nodes=[CHARGE], shared=True)
    project.commit()
    assert verdict(clone(project, tmp_path / "first"), uuid) == "unchecked"
    project.replace("shop/billing.py", "100", "1000")
    project.commit()
    assert verdict(clone(project, tmp_path / "second"), uuid) == "changed"
    assert verdict(project, uuid) == "changed"


def test_a_shared_one_ends_with_the_record_file_of_a_late_one(project):
    uuid = learn_early(project, related_nodes=[CHARGE], shared=True)
    project.call("index_project")
    (early,) = map(project.read, records(project))
    project.call("forget", uuid=uuid)
    project.learn(TITLE, CHARGE, shared=True)
    assert [early] == [*map(project.read, records(project))]


def test_a_shared_one_that_is_away_when_the_index_is_done_is_never_fresh(project):
    uuid = learn_early(project, related_nodes=[CHARGE], shared=True)
    project.git("stash", "-u")
    project.call("index_project")
    project.git("stash", "pop")
    assert verdict(project, uuid) == "unchecked"
    project.replace("shop/billing.py", "100", "1000")
    project.commit()
    assert verdict(project, uuid) == "changed"


def test_overloads_survive_an_edit_of_the_notes_file(project):
    overloads = "int pay(int c) { return c; }\n  int pay(String t) { return t.length() + 7; }"
    project.write("Pay.java", f"class Pay {{\n  {overloads}\n}}\n")
    uuid = learn_early(project, "Pay once", related_nodes=["Pay.java:2", "Pay.java:3"], shared=True)
    project.replace(note_file(project, uuid), "once\n", "once.\n")
    project.replace("Pay.java", "+ 7", "+ 8")
    anchors = project.note(uuid)["anchors"]
    assert [(a["state"], "unchecked" in a) for a in anchors] == [
        ("fresh", False),
        ("changed", False),
    ]


def test_it_rests_on_the_configuration_of_its_moment(project):
    project.write_all(
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@limits": ["./v1.ts"]}}}',
            "v1.ts": "export const LIMIT = 2;\n",
            "v2.ts": "export const LIMIT = 9;\n",
            "a.ts": 'import { LIMIT } from "@limits";\nfunction f(a) { return a * LIMIT; }\n',
        }
    )
    uuid = learn_early(project, "It doubles", related_nodes=["a.ts::f"])
    project.replace("tsconfig.json", "v1", "v2")
    assert verdict(project, uuid) == "changed"


@pytest.mark.parametrize(("at", "again"), [(CHARGE, "bill"), ("billing.py:6-8", "billing.py:6-8")])
def test_saying_an_older_note_again_confirms_nothing(project, at, again):
    project.call("index_project")
    uuid = project.learn("Cents", at)
    project.checkout().index.delete()
    project.replace("shop/billing.py", "def charge", "def bill")
    project.replace("shop/billing.py", "card, cents)", "card, cents + 1)")
    learn_early(project, "Cents", uuid=uuid, related_nodes=[again])
    assert verdict(project, uuid) == "changed"


def test_damaged_moments_block_nothing(project):
    damage = partial(Index(project.root).db.moments_file.write_bytes, b"x" * 70_000)
    first = learn_early(project, related_nodes=[CHARGE])
    damage()
    second = learn_early(project, "Pay last", related_nodes=["check_out"])
    damage()
    assert [verdict(project, uuid) for uuid in (first, second)] == ["unchecked", "unchecked"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_file_that_crashes_the_parser_blocks_nothing(project, tmp_path, monkeypatch, is_deleted):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, kodex_analysis.extraction as e\nreal = e.parse\n"
        "e.parse = lambda path, *a: os._exit(139) if path == 'boom.py' else real(path, *a)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    file = project.write("boom.py", "x = 1\n")
    uuid = learn_early(project, related_nodes=[CHARGE])
    if is_deleted:
        file.unlink()
    assert ("crashed" in project.cli("update").stdout + project.cli("status").stdout) != is_deleted
    assert verdict(project, uuid) == "fresh"


def test_a_hand_written_note_is_never_confirmed_by_being_read_or_written_early(project):
    text = f"---\nat: {CHARGE}\n---\n# Amounts go in cents\n\nThe bank takes 100 for a euro.\n"
    project.write(".kodex/notes/cents.md", text)
    project.commit()
    project.replace("shop/billing.py", "100", "1000")
    project.commit()
    checkout = Session().checkout(project.root)
    checkout.read_first([CHARGE])
    (note,) = checkout.notes.all_live()
    (report,) = checkout.anchors.reports([note])[note.id]
    assert (report.line, bool(report.unchecked), report.stale) == (4, True, False)
    learn_early(project, note.title, uuid=note.uuid, tags=["bank"], shared=True)
    assert "bank" in project.read(".kodex/notes/cents.md").partition("\n# ")[0]
    assert verdict(project, note.uuid) == "changed"


def test_words_added_early_to_an_older_note_are_watched(project):
    project.call("index_project")
    uuid = project.learn("Mind the bank", CHARGE)
    project.checkout().index.delete()
    learn_early(project, "Mind the bank", uuid=uuid, related_nodes=[CHARGE])
    project.call("learn", title="Mind the bank", description=TITLE, uuid=uuid)
    project.replace("shop/bank.py", "30", "60")
    assert verdict(project, uuid) == "changed"


def test_one_whose_moment_is_lost_is_unchecked_until_it_is_confirmed(project, home):
    uuid = learn_early(project, related_nodes=[CHARGE])
    shutil.rmtree(home / ".kodex/index")
    assert verdict(project, uuid) == "unchecked"
    project.replace("shop/billing.py", "100", "1000")
    assert verdict(project, uuid) == "changed"
    project.call("validate_knowledge", uuid=uuid)
    assert verdict(project, uuid) == "fresh"
    assert [len(each) for each in versions(project, uuid)] == [1]


def test_another_worktree_does_not_take_it_for_fresh_before_its_own_does(project, tmp_path):
    uuid = learn_early(project, related_nodes=[CHARGE])
    project.git("worktree", "add", "--detach", str(tmp_path / "task"))
    task = Project(tmp_path / "task")
    assert [verdict(each, uuid) for each in (task, project, task)] == ["unchecked"] + 2 * ["fresh"]


def test_a_record_that_cannot_be_written_blocks_nothing_and_says_why(project):
    project.write("shop/limits.py", 'MAX_ATTEMPTS = "AKIA' + 'Q7RT5XW2LM4NB8ZC"\n')
    uuid = learn_early(project, related_nodes=[CHARGE], shared=True)
    assert "could not be recorded" in project.anchor(uuid)["reason"]
    assert "AKIA" not in "".join(map(project.read, records(project)))


def test_a_forgotten_one_comes_back_whole(project):
    uuid = learn_early(project, related_nodes=[CHARGE], shared=True)
    project.call("forget", uuid=uuid)
    project.call("unforget", uuid=uuid)
    assert verdict(project, uuid) == "fresh"


def test_a_name_that_cannot_be_looked_up_yet_stores_nothing(project):
    with pytest.raises(KodexError, match=r"not finished indexing.*cannot tell yet what 'dumps'"):
        project.learn(TITLE, "dumps")
    assert project.call("recall")["total"] == 0


def test_the_command_says_what_is_left_to_do(project):
    said = project.cli("learn", TITLE, "--at", CHARGE).stdout
    assert "unchecked" in said and "`kodex run`" in said
    assert Index(project.root).paths() == ["shop/billing.py"]
