"""A first build replaces and copies database files that other processes have open."""

import shutil

import pytest

from kodex_analysis.index import Index
from support.large import CHARGE, enlarge, frozen
from support.mcp_client import Agent
from support.project import Project


@pytest.fixture
def large(tmp_path):
    return enlarge(Project(tmp_path / "my café", git=False))


def test_a_note_learned_early_is_checked_once_the_index_is_complete(large):
    with Agent(large.root) as agent:
        with frozen(large):
            note = agent.call("learn", title="Three tries", description="", related_nodes=[CHARGE])
            assert "partial" in note
            large.replace("shop/limits.py", "3", "9")
        agent.call("index_project")
        (anchor,) = agent.call("get_knowledge", uuid=note["uuid"])["anchors"]
    assert (anchor["state"], "unchecked" in anchor) == ("changed", False)


def test_a_copy_starts_from_an_index_that_is_in_use(large, tmp_path):
    copy = Project(shutil.copytree(large.root, tmp_path / "copy"), git=False)
    copy.replace("shop/cart.py", "check_out", "pay")
    assert Index(copy.root).is_slow_to_complete()
    with Agent(large.root) as agent:
        agent.call("index_project")
        assert not Index(copy.root).is_slow_to_complete()
        copy.cli("update")
    assert [node.label for node in Index(copy.root).nodes_in("shop/cart.py")] == ["pay"]
