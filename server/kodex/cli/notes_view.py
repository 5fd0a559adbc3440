"""Notes and diffs as a terminal shows them."""

from textwrap import indent

import click

from kodex.cli.output import plain, say, styled, warn
from kodex.operations.replies import Page
from kodex.operations.shapes import AnchorJson, NoteJson, Ruled, Titled
from kodex_analysis.system.address import Address
from kodex_knowledge.notes.note import INITIAL_CONFIDENCE

_STATE_COLOURS = {"fresh": "green", "changed": "yellow", "missing": "red", "other_branch": "blue"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def short_id(note: Titled) -> str:
    return note["uuid"][:8]


def print_notes(result: Page[NoteJson], otherwise: str) -> None:
    if warning := result.get("warning"):
        warn(str(warning))
    for position, note in enumerate(result["items"]):
        if position:
            click.echo()
        print_note(note)
    if not result["items"]:
        warn(otherwise)
    elif more := result["total"] - len(result["items"]):
        click.echo(styled(f"\nAnd {more:,} more.", dim=True))


def print_note(note: NoteJson) -> None:
    click.echo(f"{styled(short_id(note), fg='cyan')}  {styled(note['title'], bold=True)}")
    click.echo(styled(f"  {' · '.join(_facts(note))}", dim=True))
    if note["description"] not in ("", note["title"]):
        click.echo(indent(plain(note["description"]), "  "))
    if note.get("applies_when"):
        say(f"  Applies when: {note['applies_when']}")
    for anchor in note["anchors"]:
        print_anchor(anchor)
    print_rule(note)
    for link in note.get("links", ()):
        arrow = "→" if link["direction"] == "outgoing" else "←"
        say(f"  {arrow} {link['relation']}: {link['title']} ({short_id(link)})")
    for step in note.get("history", ()):
        click.echo(styled(f"  {step['changed_at']} {step['event']}", dim=True))
        for name in ("title", "description"):
            if name in step["earlier"]:
                click.echo(indent(plain(f"{name} was: {step['earlier'][name]}"), "    "))


def print_rule(note: Ruled) -> None:
    if "only_from" in note:
        say(f"  May be used only from: {', '.join(note['only_from']) or 'nowhere'}")
    if note.get("changes_together"):
        say("  Its anchors change together.")


def print_anchor(anchor: AnchorJson) -> None:
    state = styled(anchor["state"], fg=_STATE_COLOURS[anchor["state"]])
    if anchor.get("unchecked") and anchor["state"] == "fresh":
        state = styled("unchecked", fg="yellow")
    name = anchor.get("qualified_name", anchor["label"])
    place = anchor["source_file"]
    if anchor["kind"] == "span":
        place = f"{place}, {anchor['label']}"
    elif not place:  # a note file named code that was never found
        place = name
    elif name not in (place, place.rpartition("/")[2]):
        place = f"{place}:{anchor['line']} {name}"
    if anchor.get("relation") == "proved_by":
        place += " (proves the note)"
    if anchor.get("relevance") == "unlikely":
        place += " (unlikely to matter)"
    reason = f": {anchor['reason'].removeprefix('unchecked: ')}" if anchor.get("reason") else ""
    click.echo(f"  {state} {plain(place + reason)}")
    print_diff(anchor.get("diff", ""))
    for number, node in enumerate(anchor.get("candidates", ()), 1):
        address = Address(node["source_file"], node["qualified_name"])
        say(f"    {number}. perhaps {address}")


def print_diff(diff: str) -> None:
    for line in diff.splitlines():
        click.echo(f"    {styled(line, fg=_DIFF_COLOURS.get(line[:1]))}")


def _facts(note: NoteJson) -> list[str]:
    facts = [note.get("id"), note["type"], note.get("enforce")]
    # Every note starts with the same figure, which says nothing about this one.
    if note["confidence"] != INITIAL_CONFIDENCE:
        facts.append(f"{note['confidence']:.0%} confidence")
    if note["status"] != "active":
        facts.append(note["status"].replace("_", " "))
    if note["source"] not in ("user", "repository"):
        facts.append(f"from {note['source']}")
    facts += [flag for flag in ("shared", "global", "overdue") if note.get(flag)]
    return [*filter(None, facts), *(f"#{tag}" for tag in note["tags"])]
