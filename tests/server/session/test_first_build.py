"""Agents and editors, while a large project is being indexed for the first time."""

import pytest

from kodex_analysis.index import Index
from kodex_analysis.index.stages import Stage
from support.large import CHARGE, build_until, enlarge, frozen
from support.lsp_client import Editor, eventually, file_of
from support.mcp_client import Agent, ToolError

TITLE = "Amounts go to the bank in cents"
FILE = "shop/billing.py"


@pytest.fixture
def unindexed(project, home):
    """A clone with a note that has gone stale, and a rule that is broken."""
    enlarge(project).call("index_project")
    project.learn(TITLE, CHARGE, description="There are 100 in a euro.", shared=True)
    project.learn("Only billing sends", "send", only_from=["shop/cart.py"], shared=True)
    project.replace(FILE, "100", "1000")
    project.commit()
    project.checkout().index.delete()
    for file in (home / ".kodex").glob("knowledge.db*"):
        file.unlink()
    return project


def test_an_agent_reads_and_learns_at_once(unindexed):
    with Agent(unindexed.root) as agent:
        with frozen(unindexed):
            found = agent.call("notes_for", target="charge")
            (anchor,) = found["items"][0]["anchors"]
            assert (anchor["line"], anchor["unchecked"]) == (4, True)
            assert "only the files that were named" in found["partial"]
            assert found["indexing"] == {"work": "Reading files", "done": 0, "total": 0}
            recalled = agent.call("recall_for_task", touched_files=["shop/bank.py"])
            assert recalled["items"][0]["title"] == "Only billing sends"
            briefing = agent.call("knowledge_context")
            assert briefing.startswith("kodex is still indexing") and TITLE in briefing
            node = agent.call("get_node", label="send")["candidates"][0]
            assert agent.call("notes_for", target=node["uuid"])["total"] == 1
            assert "partial" in agent.call("why", target=CHARGE)
            new = agent.call("learn", title="Pay last", description="", related_nodes=["check_out"])
        assert "partial" not in agent.call("index_project")
        states = [
            agent.call("get_knowledge", uuid=each["uuid"])["anchors"][0]
            for each in (found["items"][0], new)
        ]
        assert [(each["state"], "unchecked" in each) for each in states] == [
            ("changed", False),
            ("fresh", False),
        ]


def test_what_needs_a_later_stage_says_so_or_does_nothing(unindexed):
    build_until(unindexed, Stage.SEARCH)
    with Agent(unindexed.root) as agent:
        with frozen(unindexed):
            unindexed.write("shop/new.py", "def walrus(): ...\n")
            hits = agent.call("semantic_search", query="walrus")
            assert (
                hits["hits"][0]["file_path"] == "shop/new.py" and "calls are not" in hits["partial"]
            )
            assert "partial" in agent.call("find_callers", label="charge")
            with pytest.raises(ToolError, match=r"still indexing.*nothing was done"):
                agent.call("check_knowledge")
        agent.call("index_project")
        callers = agent.call("find_callers", label="charge")
        assert ("partial" in callers, callers["count"]) == (False, 2)


def test_a_build_that_fails_says_why(unindexed):
    (build_until(unindexed, Stage.NAMED).db.folder / "step.json").mkdir()
    with Agent(unindexed.root) as agent:
        with pytest.raises(ToolError, match=r"could not index.*step\.json"):
            agent.call("check_knowledge")
        assert "could not index" in agent.call("recall")["partial"]


def test_a_first_call_starts_the_build(unindexed):
    with Agent(unindexed.root) as agent:
        agent.call("notes_for", target=CHARGE)
        eventually(lambda: Index(unindexed.root).is_complete)


def test_an_editor_shows_and_takes_notes_at_once_and_judges_them_later(unindexed):
    with frozen(unindexed), Editor(unindexed.root, settings={"pause": {"changed": 0}}) as editor:
        editor.open(FILE)
        shown = editor.hover(FILE, "charge")
        assert TITLE in shown and "still indexing" in shown and "fresh" not in shown
        assert editor.pull(FILE) == []
        editor.open("shop/cart.py").type("shop/cart.py", "cart.total", "cart.sum")
        draft = file_of(editor.act("shop/cart.py", "check_out", "Add a note")["uri"])
        draft.write_text(draft.read_text().replace("\n# \n", "\n# Pay last\n"))
        eventually(lambda: "The note is saved" in editor.messages())
        assert "Pay last" in editor.hover("shop/cart.py", "check_out")
        draft.write_text(draft.read_text().replace("Pay last", "Pay first"))
        eventually(lambda: "again when it is done" in editor.messages())
        editor.save("shop/cart.py")
    with Editor(unindexed.root, settings={"pause": {"changed": 0}}) as editor:
        editor.open(FILE).open("shop/cart.py").diagnostics(FILE, "changed", "rule")
        assert "fresh" in editor.hover("shop/cart.py", "check_out")
