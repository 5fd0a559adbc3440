"""Slow work for one project holds no lock that another project needs."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest

from kodex.operations.context import Session
from kodex_analysis.extraction import ParsedFile, parse
from kodex_analysis.index import Index, definitions, unsaved_edges
from kodex_knowledge.anchors.judge import Judge
from kodex_knowledge.store import Store
from support.project import Project
from support.sources import CART, ingest, live_notes

SLOW = (
    (subprocess.Popen, "__init__"),
    (ParsedFile, "__init__"),
    (Index, "matches"),
    (Judge, "judge"),
    (Judge, "confirmed"),
)
PATIENCE = 60


@pytest.fixture
def shop(project, monkeypatch):
    """Its test fails if anything slow runs under the store's write lock."""
    project.write("cart.py", CART)
    project.commit()
    store, locked, seen = Store().db.path, [], set()

    def watched(function):
        def run(*args, **kwargs):
            seen.add(function.__qualname__)
            try:
                apsw.Connection(str(store)).execute("BEGIN IMMEDIATE; ROLLBACK").fetchall()
            except apsw.BusyError:
                locked.append(function.__qualname__)
            return function(*args, **kwargs)

        return run

    for owner, name in SLOW:
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))
    yield project
    assert locked == [] and "Judge.confirmed" in seen


def test_tools_lock_the_store_only_to_write(shop):
    shop.write(".kodex/notes/once.md", "---\nat: charge_card\n---\n# Charge once\n")
    shop.commit()
    uuid = shop.learn("Totals are in cents", "Cart.total", shared=True)
    other = shop.learn("Clearing is cheap", "Cart.clear", "cart.py:2-3")
    shop.learn("Only the cart charges", "charge_card", only_from=["Cart"])
    shop.replace("cart.py", "def total(self, items)", "def total(self, items, tax)")
    shop.commit()
    shop.call("validate_knowledge", uuid=uuid)
    shop.call("update_knowledge", uuid=uuid, description="They always were.")
    shop.call("link_knowledge_to_nodes", uuid=other, node_uuids=["charge_card", "cart.py:2-3"])
    shop.call("reanchor", uuid=uuid, target="Cart", anchor="Cart.total")
    shop.call("share_knowledge", uuids=[other])
    shop.call("merge_knowledge", keep_uuid=uuid, absorb_uuid=other)
    shop.call("review_notes", decisions=[{"uuid": uuid, "action": "confirm"}])
    for target in ("charge_card", "Cart.clear"):
        shop.call("add_edge", source="Cart.total", target=target)
    shop.call("clear_knowledge_links", uuid=uuid, anchors=True)
    shop.call("forget", uuid=uuid)
    shop.call("unforget", uuid=uuid)


def test_a_harvest_captures_code_before_it_locks_the_store(shop):
    shop.write("AGENTS.md", "- Never retry `charge_card`: it is not idempotent.\n")
    shop.replace("cart.py", "def total(self, items)", "def total(self, items, tax)")
    shop.commit("fix: add the tax to a total\n\nWithout it, every invoice was too low.")
    ingest(shop)
    shop.replace("AGENTS.md", "it is not idempotent", "it is not idempotent at all")
    ingest(shop)
    assert {code for _, *places in live_notes(shop).values() for code in places} == {
        "charge_card",
        "Cart.total",
    }


def _index(project):
    project.call("get_review_queue")


def _resolve_a_name(project):
    definitions.resolve_at(project.checkout().index, parse("a.py", b"f()"), 0)


def _resolve_a_text(project):
    unsaved_edges.resolve_text(project.checkout().index, parse("a.py", b"f()"))


@pytest.mark.parametrize(
    ("work", "owner", "slow_step"),
    [
        (_index, Session, "make_current"),
        (_resolve_a_name, definitions, "_definition_at"),
        (_resolve_a_text, unsaved_edges, "resolve_file"),
    ],
)
def test_a_project_that_is_stuck_holds_up_no_other(tmp_path, monkeypatch, work, owner, slow_step):
    slow, quick = Project(tmp_path / "slow"), Project(tmp_path / "quick")
    stuck, released, step = threading.Event(), threading.Event(), getattr(owner, slow_step)

    def stick_once(*arguments):
        if not stuck.is_set():
            stuck.set()
            released.wait()
        return step(*arguments)

    monkeypatch.setattr(owner, slow_step, stick_once)
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(work, slow)
        try:
            assert stuck.wait(PATIENCE)
            threads.submit(work, quick).result(PATIENCE)
        finally:
            released.set()
    first.result()
