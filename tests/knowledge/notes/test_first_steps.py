"""The mistakes of someone who has not read the manual, and what they are told."""

import pytest


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["init"], "Did you mean `kodex run`?"),
        (["confirm"], "Did you mean `kodex validate`?"),
        (["lern"], "Did you mean `kodex learn`?"),
        (["install"], "as in `kodex install claude`. One of: claude, cursor"),
        (["learn", "Never retry", "billing.py"], "the code after --at"),
        (["learn", "Never retry", "--at", "pay.py::charge"], "There is no file pay.py"),
        (["why", "nope.go:3"], "There is no file nope.go in this project."),
        (["why", "biling.py:3-5"], "There is no file biling.py in this project. Did you mean:"),
        (["add", "Never retry"], "use `kodex learn`"),
        (["show", "never retry"], "use `kodex recall`"),
    ],
)
def test_a_wrong_guess_is_answered_with_the_right_command(shop, words, told):
    done = shop.cli(*words, status=None)
    assert done.returncode and told in done.stderr


@pytest.mark.parametrize("command", ["share", "review --confirm", "validate", "edit"])
def test_code_in_place_of_a_note_lists_its_notes(shop, command):
    def told(name):
        return shop.cli(*command.split(), name, status=1).stderr

    shop.write("tax.py", "def gross(): ...\ndef net(): ...\n")
    note = shop.learn("Tax is on the total", "gross")
    for place in ("gross", "tax.py"):
        assert f"Name one of its notes:\n  {note[:8]}  Tax is on the total" in told(place)
    assert "has no notes" in told("net")
    assert "No note here" in told("deadbeef")


def test_a_note_without_code_says_so_and_can_be_tied_later(shop):
    done = shop.cli("learn", "Never retry")
    *_, note, flag, _ = done.stderr.split()
    assert "tied to no code" in done.stderr
    shop.cli("edit", note, flag, "charge")
    assert shop.anchor(note)["label"] == "charge"


def test_several_notes_are_forgotten_together_or_not_at_all(shop):
    notes = [shop.learn("Never retry", "charge"), shop.learn("Reverse the ledger", "refund")]
    shop.cli("forget", notes[0], "no-such-note", status=1)
    assert shop.call("recall")["total"] == 2
    assert "Forgot 2 notes" in shop.cli("forget", *notes, notes[0]).stdout


def test_a_change_that_a_proof_quietens_says_why(shop):
    shop.write("test_billing.py", "def test_charge():\n    assert charge(CARD, 1)\n")
    note = shop.learn("Three attempts", "charge", proved_by=["test_charge"])
    assert "%" not in shop.cli("show", note).stdout
    shop.replace("billing.py", "attempts=3", "attempts=4")
    shown = shop.cli("show", note).stdout
    assert "charge (unlikely to matter)" in shown
    assert "test_charge (proves the note)" in shown
    assert "the tests that prove the note are unchanged" in shop.cli("check", status=1).stdout


def test_a_misspelt_name_in_a_note_file_is_shown_as_it_was_typed(shop):
    shop.write(".kodex/notes/typo.md", "---\nat: Cart.totl\n---\n# Typo\n")
    assert "  missing Cart.totl: " in shop.cli("show", "typo").stdout
