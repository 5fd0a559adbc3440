"""However an index came about, it ends up as one that was built in one go."""

import pytest

from kodex_analysis.index import Index
from kodex_analysis.index.moments import Moments
from kodex_analysis.index.stages import WORK, Stage
from kodex_analysis.search.hits import search_code
from kodex_analysis.search.ranker import Scope
from support.large import CHARGE, build_until, enlarge
from support.project import Project

UNFINISHED = [Stage.NAMED, Stage.SYMBOLS, Stage.SEARCH]


@pytest.fixture(autouse=True)
def large(project):
    enlarge(project).commit()


def contents(index):
    nodes = "SELECT uuid, label, qualified_name, kind FROM nodes"
    edges = (
        "SELECT a.uuid, b.uuid, relation FROM edges "
        "JOIN nodes AS a ON a.id = source_id JOIN nodes AS b ON b.id = target_id"
    )
    hits = search_code(index, "card amount", Scope("", ""), {}, range(20))
    found = [(hit.path, hit.start_line, round(hit.score, 6)) for hit in hits]
    return sorted(index.db.rows(nodes)), sorted(index.db.rows(edges)), found


def assert_as_if_rebuilt(index):
    found = contents(index)
    index.rebuild()
    assert all(found) and found == contents(index)


@pytest.mark.parametrize("stage", UNFINISHED)
def test_a_killed_build_goes_on_and_takes_in_what_changed_meanwhile(project, stage):
    index = build_until(project, stage)
    project.replace("shop/bank.py", "def send", "def post(card): ...\n\ndef send")
    index.read_first(["shop/bank.py"])
    project.replace("shop/billing.py", "send", "post")
    project.git("rm", "shop/cart.py")
    index.update()
    assert index.matches("post") and not index.matches("check_out")
    assert_as_if_rebuilt(index)


def test_a_staged_build_does_each_stage_in_turn(project):
    index, seen = Index(project.root), {}
    assert index.is_slow_to_complete()
    index.update(progress=lambda work, done, total: seen.setdefault(work, index.stage))
    assert seen == {work: stage - 1 for stage, work in WORK.items()}
    assert_as_if_rebuilt(index)


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        (CHARGE, ["shop/billing.py"]),
        ("billing.py:4-5", ["shop/billing.py"]),
        ("send", ["shop/bank.py", "shop/billing.py"]),
        ("tests/", ["tests/test_billing.py"]),
        ("**/*.yaml", ["deploy.yaml"]),
    ],
)
def test_only_what_a_name_can_mean_is_read_first(project, name, paths):
    index = Index(project.root)
    assert index.read_first([name]) == set()
    assert (index.paths(), index.stage) == (paths, Stage.NAMED)


def test_a_name_that_no_file_defines_stays_open(project):
    assert Index(project.root).read_first(["json", "nothing", "x" * 5000]) == {
        "json",
        "nothing",
        "x" * 5000,
    }


def test_a_second_worktree_reads_only_what_differs(project, tmp_path):
    first = Index(project.root)
    first.update()
    project.replace("shop/bank.py", "def send", "def post")
    project.write("shop/extra.py", "def extra(): ...\n")
    first.update()
    project.git("worktree", "add", "--detach", str(tmp_path / "task"))
    task = Project(tmp_path / "task")
    task.replace("shop/limits.py", "3", "4")  # of the same size
    index = Index(task.root)
    assert not index.is_slow_to_complete()
    index.update()
    assert (index.text("shop/limits.py"), index.former("send")) == ("MAX_ATTEMPTS = 4\n", [])
    assert_as_if_rebuilt(index)


def test_an_index_is_set_back_to_a_moment_and_no_further_trace_is_left(project):
    index = build_until(project, Stage.NAMED)
    moments = Moments(index)
    first = moments.take({"shop/limits.py": b"MAX_ATTEMPTS = 9\n"})
    project.git("rm", "shop/cart.py")
    second = moments.take({})
    project.write("shop/late.py", "def late(): ...\n")
    index.update()
    today, generation = contents(index), index.generation
    seen = []
    for moment in (first, second):
        with index.db.sole_writer(), moments.set_back_to(moment):
            present = [name for name in ("check_out", "late") if index.matches(name)]
            seen.append((index.text("shop/limits.py").strip(), present))
    assert seen == [("MAX_ATTEMPTS = 9", ["check_out"]), ("MAX_ATTEMPTS = 3", [])]
    assert (contents(index), index.generation) == (today, generation)
