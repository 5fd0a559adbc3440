"""Notes that are written or read before the index is complete."""

import shutil

import pytest

from kodex.operations.context import Session
from kodex_analysis.index import Index
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import KodexError
from support.large import CHARGE, build_until, enlarge
from support.project import Project
from support.team import records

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


def test_a_commit_before_the_index_is_complete_confirms_nothing(project):
    uuid = learn_early(project, related_nodes=[CHARGE], shared=True)
    assert not records(project)
    project.replace("shop/billing.py", "100", "1000")
    project.commit()
    assert verdict(project, uuid) == "changed"
    assert len(records(project)) == 1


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
    assert not records(project)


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
