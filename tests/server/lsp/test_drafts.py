import pytest

from kodex_knowledge.notes.draft_merge import merge_text
from support.lsp_client import eventually, file_of
from support.shop import TITLE

FILE = "billing.py"


def save(draft, old, new, text=None):
    text = text or draft.read_text(encoding="utf-8")
    assert old in text
    draft.write_text(text.replace(old, new), encoding="utf-8")


def edit(editor, note):
    return file_of(editor.execute("kodex.edit", uuid=note)["uri"])


def stored(editor, times=1):
    eventually(lambda: editor.messages().count("The note is saved") == times)


def test_a_draft_outlasts_its_editor(project, note, editor, connect):
    draft, new = edit(editor, note), file_of(editor.act(FILE, "amounts", "Add a note")["uri"])
    editor.quit()
    save(new, "\n# \n", "\n# Saved while nothing ran\n")
    later = connect()
    # Without a word to this editor, if the service had not yet seen the other one leave.
    eventually(lambda: project.call("notes_for", target="total")["total"] == 1)
    save(draft, "every attempt", "each try")
    eventually(lambda: project.note(note)["description"] == "The bank bills each try.")
    eventually(lambda: "The note is saved" in later.messages())


def test_what_an_agent_adds_meanwhile_stays_through_every_save(project, note, editor):
    draft = edit(editor, note)
    added = "The bank bills every attempt.\n\nRefunds take a week."
    project.call("update_knowledge", uuid=note, description=added, tags=["bank"], type="decision")
    project.call("link_knowledge_to_nodes", uuid=note, node_uuids=["checkout"])
    save(draft, "every attempt", "each try")
    stored(editor)
    save(draft, "tags: []", "tags: [money]")
    stored(editor, 2)
    merged = project.note(note)
    assert merged["description"] == "The bank bills each try.\n\nRefunds take a week."
    assert (merged["tags"], merged["type"]) == (["money", "bank"], "decision")
    assert len(merged["anchors"]) == 2


def test_a_note_has_one_draft_and_an_older_text_of_it_erases_nothing(project, note, editor):
    draft = edit(editor, note)
    in_the_editor = draft.read_text(encoding="utf-8")
    project.call("update_knowledge", uuid=note, title="Charge once")
    assert edit(editor, note) == draft
    assert "Charge once" in draft.read_text(encoding="utf-8")
    save(draft, "every attempt", "each try", in_the_editor)
    stored(editor)
    merged = project.note(note)
    assert (merged["title"], merged["description"]) == ("Charge once", "The bank bills each try.")


def test_two_wordings_of_one_line_are_shown_and_neither_is_lost(project, note, editor):
    draft = edit(editor, note)
    project.call("update_knowledge", uuid=note, description="The bank bills twice.")
    save(draft, "every attempt", "each try")
    eventually(lambda: "both wordings" in editor.messages())
    text = draft.read_text(encoding="utf-8")
    assert "each try.\n=======\nThe bank bills twice." in text
    assert project.note(note)["description"] == "The bank bills twice."
    assert edit(editor, note).read_text(encoding="utf-8") == text

    save(draft, TITLE, "Charge once")
    eventually(lambda: "still has a conflict" in editor.messages())
    save(draft, text[text.index("<<<") :], "The bank bills each try twice.\n")
    stored(editor)
    assert project.note(note)["description"] == "The bank bills each try twice."


def test_drafts_survive_a_rename_of_their_code(project, note, editor):
    draft = edit(editor, note)
    lines = 'receipt = card.debit(amount)\n    card.record(receipt, kind="charge")'
    new = file_of(editor.act(FILE, lines, "Add a note to lines")["uri"])
    editor.type(FILE, "def charge", "def pay")
    editor.save(FILE)
    save(draft, "every attempt", "each try")
    save(new, "\n# \n", "\n# Record at once\n")
    stored(editor, 2)
    notes = project.call("notes_for", target="pay")["items"]
    labels = {anchor["label"] for each in notes for anchor in each["anchors"]}
    assert labels == {"pay", "lines 6-7 of pay"}


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("A b c", "a b C", "A b C"),
        ("a b c d", "a b c e", "a b c d e"),
        ("a b C", "a b c d", "a b C d"),
        ("a c", "a c", "a c"),
        ("a x b c", "a B c", "a x B c"),
        ("a c", "a B c", None),
        ("x", "a b y c", None),
    ],
)
def test_edits_to_other_lines_merge(ours, theirs, merged):
    text, has_conflicts = merge_text("a\nb\nc", ours.replace(" ", "\n"), theirs.replace(" ", "\n"))
    assert (None if has_conflicts else text.replace("\n", " ")) == merged
