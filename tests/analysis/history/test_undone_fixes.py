from textwrap import dedent

import pytest

from kodex_analysis.history.repository import Repository
from kodex_analysis.history.undone_fixes import FileChange, find_undone_fixes
from kodex_knowledge.review.file_changes import faults_in

PAY = """\
def charge(card, amount):
    log.info("charging", card.number)
    receipt = gateway.submit(card, amount, retries=3)
    return receipt.code
"""
GUARD = "    if amount <= 0:\n        raise ValueError(amount)\n"
LOG = '    log.info("charging", card.number)\n'


@pytest.fixture
def shop(project):
    project.write("pay.py", PAY)
    project.commit("Take payments")
    project.replace("pay.py", "    receipt =", f"{GUARD}    receipt =")
    project.commit("fix: refuse empty charges")
    project.replace("pay.py", "retries=3", "retries=0")
    project.commit("fix: never bill twice")
    project.replace("pay.py", LOG, "")
    project.commit("fix: keep card numbers out of logs")
    project.replace("pay.py", "receipt.code", "receipt.code or None")
    project.commit("Allow for receipts with no code")
    project.git("mv", "pay.py", "billing.py")
    project.replace(
        "billing.py", "(card, amount, retries=0)", "(\n card,\n amount,\n retries=0,\n)"
    )
    project.commit("Tidy up")
    return project


def undone(project, old, new, elsewhere="", path="billing.py", seconds=60):
    before = project.read(path)
    assert old in before
    changes = [FileChange(path, path, before, before.replace(old, new))]
    changes.append(FileChange("checks.py", "checks.py", "", dedent(elsewhere)))
    repository = Repository(project.root, project.root.parent / "cache", seconds)
    result = find_undone_fixes(repository, project.git("rev-parse", "HEAD"), changes)
    return [(fix.commit.subject, fix.line) for fix in result.found] or result.unchecked or None


def test_what_undoes_a_fix(shop):
    assert undone(shop, GUARD, "") == [("fix: refuse empty charges", 2)]
    commented_out = "".join(f"# {line}" for line in GUARD.splitlines(keepends=True))
    assert undone(shop, GUARD, commented_out) == [("fix: refuse empty charges", 2)]
    assert undone(shop, "retries=0", "retries=3") == [("fix: never bill twice", 7)]
    assert undone(shop, GUARD, LOG + GUARD) == [("fix: keep card numbers out of logs", 2)]


def test_what_does_not(shop):
    assert not undone(shop, "amount <= 0", "amount < MINIMUM")
    assert not undone(shop, GUARD, "    require_positive(amount, field='amount')\n")
    assert not undone(shop, GUARD, "", elsewhere=f"def check(amount):\n{GUARD}")
    assert not undone(shop, "retries=0", "retries=NO_RETRIES")
    assert not undone(shop, " or None", "")  # no fix wrote it
    assert not undone(shop, shop.read("billing.py"), "def refund(): ...\n")


def test_an_edit_to_one_file_is_excused_by_a_move_to_another(shop):
    def found():
        checkout = shop.checkout()
        checkout.refresh()
        return faults_in(checkout.index, "billing.py", shop.read("billing.py")).undone.found

    shop.replace("billing.py", GUARD, "")
    assert [fix.commit.subject for fix in found()] == ["fix: refuse empty charges"]
    shop.write("checks.py", f"def check(amount):\n{GUARD}")
    assert not found()


def test_bringing_back_what_was_reverted(project):
    project.write(
        "a.js", "function total(cart) {\n  const items = cart.items\n  return sum(items)\n}"
    )
    project.commit("Add totals")
    cache = "  if (cache.has(cart)) return cache.get(cart)\n"
    project.replace("a.js", "  return sum", f"{cache}  return sum")
    project.commit("Cache the totals")
    project.git("revert", "--no-edit", "HEAD")
    found = undone(project, "  return sum", f"{cache}  return sum", path="a.js")
    assert found == [('Revert "Cache the totals"', 3)]


def test_a_file_that_there_was_no_time_for_is_named(shop):
    assert "took too long" in undone(shop, GUARD, "", seconds=0)["billing.py"]
    assert undone(shop, GUARD, "") == undone(shop, GUARD, "", seconds=0)  # from the cache
