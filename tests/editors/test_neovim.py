import json

import pytest

from support.editors import Neovim, needs
from support.lsp_client import eventually
from support.mcp_client import Agent
from support.project import Project
from support.shop import DEPLOY, FILES, TITLE, stock

pytestmark = needs("nvim")

NO_PLUGIN = """
    vim.lsp.config("kodex", { cmd = { "kodex", "lsp" }, root_markers = { ".git" } })
    vim.lsp.enable("kodex")
"""
OPEN = 'vim.cmd.edit("billing.py"); return attached("kodex")'


@pytest.fixture
def neovim(project):
    """With the plugin where `kodex install neovim` puts it, and a note on `charge`."""
    stock(project)
    project.cli("install", "neovim")
    with Neovim(project.root) as neovim:
        yield neovim


def titles_on(project, target):
    return [note["title"] for note in project.call("notes_for", target=target)["items"]]


def test_an_agents_note_shows_goes_stale_and_is_confirmed_with_no_plugin(project):
    project.write_all(FILES)
    with Neovim(project.root) as neovim:
        neovim.lua(NO_PLUGIN + OPEN)
        with Agent(project.root) as agent:
            note = agent.call("learn", title=TITLE, description="Ever.", related_nodes=["charge"])
            assert TITLE in neovim.lua("return hover('charge')")
            service = json.loads(project.cli("status", "--json").stdout)["service"]
            assert sorted(client["protocol"] for client in service["clients"]) == ["lsp", "mcp"]

        neovim.lua("retype('one attempt only', 'just the once ñ🎲'); vim.wait(1500)")
        assert "fresh" in neovim.lua("return hover('charge')")
        assert not neovim.lua("return findings()")

        neovim.lua("retype('debit', 'credit')")
        (finding,) = neovim.lua("return await_findings(1)")
        assert (finding["code"], finding["lnum"], finding["col"]) == ("changed", 3, 4)
        assert "debit" in project.read("billing.py")

        neovim.lua("act('charge', 'Confirm'); await_findings(0); vim.cmd.write()")

        neovim.lua("act('total', 'Add a note')")
        neovim.lua("eventually(function() return vim.bo.filetype == 'markdown' end)")
        neovim.lua("vim.cmd('normal! AFees come off last'); vim.cmd.write()")
        eventually(lambda: titles_on(project, "Ledger.total") == ["Fees come off last"])

        with Agent(project.root) as agent:
            neovim.quit()
            (anchor,) = agent.call("get_knowledge", uuid=note["uuid"])["anchors"]
            assert anchor["state"] == "fresh"


def test_the_plugin_writes_reviews_finds_and_confirms_notes(project, neovim):
    neovim.lua(OPEN)
    assert neovim.lua("return vim.fn.getcompletion('Kodex re', 'cmdline')") == [
        "reanchor",
        "retire",
        "review",
    ]

    neovim.lua("go_to('amounts'); vim.cmd('Kodex learn Fees come off last')")
    eventually(lambda: titles_on(project, "Ledger.total") == ["Fees come off last"])

    neovim.lua("go_to('clear'); vim.cmd('Kodex learn')")
    neovim.lua("eventually(function() return vim.fn.winnr('$') == 2 end)")
    neovim.lua("vim.cmd('normal! AClear at midnight'); vim.cmd.wq()")
    eventually(lambda: titles_on(project, "Ledger.clear") == ["Clear at midnight"])

    neovim.lua("retype('debit', 'credit'); vim.cmd.write(); await_findings(1)")
    (entry,) = neovim.lua("""
        vim.cmd("Kodex review")
        return eventually(function() return #vim.fn.getqflist() > 0 and vim.fn.getqflist() end)
    """)
    assert (entry["lnum"], entry["text"].startswith(TITLE)) == (4, True)

    diff = neovim.lua("""
        vim.cmd("cfirst | cclose | Kodex diff")
        return eventually(function() return vim.bo.filetype == "diff" and text_of(0) end)
    """)
    assert "+    receipt = card.credit(amount)" in diff
    neovim.lua("vim.cmd('close | Kodex validate'); await_findings(0)")

    word = neovim.lua("""
        vim.ui.select = function(notes, _, choose) choose(notes[1]) end
        vim.cmd("Kodex search midnight")
        return eventually(function() return vim.fn.line(".") > 10 and vim.fn.expand("<cword>") end)
    """)
    assert word == "clear"


def test_the_life_of_a_note_on_some_lines(project, neovim):
    project.write("test_billing.py", "def test_recorded():\n    assert True\n")
    neovim.lua(OPEN + ', await_signs("4◆")')
    assert TITLE in neovim.lua("return hover('def charge')")

    neovim.lua("vim.fn.feedkeys('6GVj:Kodex learn\\r', 'x'); await_draft()")
    neovim.lua("vim.cmd('normal! ARecord each debit'); vim.cmd.wq(); await_signs('4◆ 6◆ 7│')")
    assert "on lines 6-7 of charge" in neovim.lua("return hover('kind=')")
    (note,) = {
        n["uuid"]
        for n in project.call("notes_for", target="billing.py:6-7")["items"]
        if n["title"] != TITLE
    }
    for keys, line in [("gg]k", 4), ("]k", 6), ("]k", 4), ("[k", 6)]:
        neovim.lua(f"vim.cmd.normal('{keys}')")
        neovim.lua(f"eventually(function() return vim.fn.line('.') == {line} end)")

    # The service ends, and an agent adds to the note, in the middle of an edit.
    neovim.lua("vim.ui.select = function(marks, _, choose) choose(marks[#marks]) end")
    neovim.lua("vim.cmd('Kodex edit'); await_draft(); vim.cmd('normal! A at once')")
    project.cli("stop")
    project.call("update_knowledge", uuid=note, description="Auditors ask.")
    neovim.lua("vim.cmd.wq()")
    eventually(lambda: project.note(note)["title"] == "Record each debit at once")
    assert project.note(note)["description"] == "Auditors ask."

    neovim.lua("retype('card.record', 'card.queue'); vim.cmd.write(); go_to('queue')")
    eventually(lambda: project.anchor(note)["state"] == "changed")
    neovim.lua("kodex('validate It still records', 'confirmed', { 'Record' })")
    assert "It still records" in project.note(note)["evidence"]
    assert project.anchor(note)["state"] == "fresh"

    neovim.lua("go_to('def charge'); kodex('rule cart.py', 'is set', { 'only from', 'required' })")
    assert project.call("get_knowledge", uuid="never-retry-a-charge")["only_from"] == ["cart.py"]
    neovim.lua("go_to('queue'); kodex('prove test_recorded', 'proved by', { 'Record' })")
    neovim.lua("kodex('share', '.kodex/notes/', { 'Record' })")
    assert "test_recorded" in next((project.root / ".kodex/notes").glob("*.md")).read_text()
    neovim.lua("kodex('delete', 'Deleted', { 'Record' })")
    assert titles_on(project, "charge") == [TITLE]
    neovim.lua("kodex('undo', 'is back')")
    assert len(titles_on(project, "charge")) == 2
    why = neovim.lua("vim.cmd('Kodex why'); await_draft(); return text_of(0)")
    assert why.startswith("# Why")


def test_the_life_of_a_note_on_a_key(project):
    project.write("deploy.yaml", DEPLOY)
    project.commit()
    project.cli("install", "neovim")
    start = 'vim.cmd.edit("deploy.yaml"); attached("kodex"); '
    with Neovim(project.root) as neovim:
        neovim.lua(start + "go_to('pool'); kodex('learn The pool holds 5', 'saved, on')")
        draft = neovim.lua("await_signs('3◆'); vim.cmd('Kodex edit'); return await_draft()")
    (note,) = project.call("notes_for", target="deploy.yaml::db.pool")["items"]
    note = note["uuid"]

    with Neovim(project.root) as neovim:
        neovim.lua(start + f"vim.cmd.split([[{draft}]])")
        neovim.lua("vim.cmd('normal! GoThe plan allows no more.'); vim.cmd.wq()")
        eventually(lambda: project.note(note)["description"] == "The plan allows no more.")

        neovim.lua("retype('5', '50'); await_signs('3◈')")
        neovim.lua("kodex('validate', 'confirmed'); await_signs('3◆'); vim.cmd.write()")
        neovim.lua("vim.cmd('3delete | write'); await_signs('1✕'); go_to('replicas')")
        neovim.lua("kodex('reanchor', 'now on', { 'replicas' }); await_signs('3◆')")
        assert project.anchor(note)["label"] == "replicas"
        neovim.lua("kodex('retire Moved to the chart', 'Retired'); await_signs('')")
        neovim.lua("kodex('undo', 'is back'); await_signs('3◆')")


def test_a_folder_without_git_gets_its_notes_in_files_that_are_already_open(tmp_path):
    unpacked = Project(tmp_path / "unpacked", git=False)
    unpacked.write("deploy.yaml", "replicas: 1\n")
    unpacked.cli("install", "neovim")
    with Neovim(unpacked.root) as neovim:
        neovim.lua('vim.cmd.edit("deploy.yaml"); attached("kodex")')
        unpacked.learn("One replica only", "deploy.yaml")
        assert "One replica only" in neovim.lua("return hover('replicas')")


def test_the_plugin_has_a_health_check_and_help(neovim):
    neovim.lua(OPEN)
    report = neovim.lua("vim.cmd('checkhealth kodex'); return text_of(0)")
    assert "Attached to 1 buffer" in report
    assert "ERROR" not in report
    assert "Kodex-learn" in neovim.lua("vim.cmd('help :Kodex-learn'); return vim.fn.getline('.')")


@needs("pyright-langserver")
def test_both_hovers_show_once_beside_the_languages_own_server(neovim):
    neovim.lua("""
        local command = { "pyright-langserver", "--stdio" }
        vim.lsp.config("pyright", { cmd = command, root_markers = { ".git" } })
        vim.lsp.enable("pyright")
        vim.cmd.edit("cart.py")
        attached("kodex")
        attached("pyright")
    """)
    shown = neovim.lua("return hover('charge(cart')")
    assert (shown.count(TITLE), shown.count("def charge")) == (1, 1)
    assert "kodex" not in neovim.lua("return hover('checkout')")

    neovim.lua(OPEN + ", retype('debit', 'credit')")
    assert len(neovim.lua("await_findings(1); vim.wait(500); return findings()")) == 1
    assert "encoding" not in neovim.lua("return vim.fn.execute('messages')")


def test_the_note_at_the_cursor_moves_though_another_is_lost(project, neovim):
    project.write("tax.py", "def gross(net):\n    return net * 1.2\n")
    lost = project.learn("Tax is on the total", "gross")
    here = project.learn("Fees come off last", "Ledger.total")
    project.write("tax.py", "RATE = 1\n")

    neovim.lua(OPEN)
    neovim.lua("go_to('amounts'); kodex('reanchor Ledger.clear', 'Fees come off last')")
    assert project.anchor(here)["label"] == "clear"
    assert project.anchor(lost)["state"] == "missing"


def test_a_lost_note_moves_to_the_successor_that_is_picked(project, neovim):
    body = "    total = sum(line.price for line in lines)\n    tax = total * rate\n"
    project.write("tax.py", f"def gross(lines, rate):\n{body}    return total + tax\n")
    project.commit()
    note = project.learn("Tax is on the total", "gross")
    changed = "    log(tax)\n    check(lines)\n    return round(total + tax)\n"
    project.write("tax.py", "".join(f"def {name}(lines, rate):\n{body}{changed}" for name in "ab"))
    assert project.anchor(note)["state"] == "missing"

    neovim.lua(OPEN)
    neovim.lua("kodex('reanchor', 'now on tax.py::b', { 'tax.py::b' })")
    assert (project.anchor(note)["label"], project.anchor(note)["state"]) == ("b", "fresh")

    project.call("link_knowledge_to_nodes", uuid=note, node_uuids=["tax.py::a"])
    project.write("tax.py", "RATE = 1\n")
    neovim.lua("kodex('reanchor charge', 'now on charge', { 'tax.py::a' })")
    anchors = project.call("get_knowledge", uuid=note)["anchors"]
    assert {a["label"]: a["state"] for a in anchors} == {"b": "missing", "charge": "fresh"}
