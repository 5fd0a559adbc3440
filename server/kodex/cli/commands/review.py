"""`kodex review`: the queue, one note at a time."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import indent
from typing import Any

import click

from kodex.cli.editor import edit_draft
from kodex.cli.invocation import command_context
from kodex.cli.names import from_working_folder
from kodex.cli.notes_view import print_diff, print_note, short_id
from kodex.cli.output import counted, json_option, print_json, print_result, say, styled, warn
from kodex.operations.context import Context
from kodex.operations.drafts import draft_of
from kodex.operations.local.review import decisions_on, first_concerns, top_concern
from kodex.operations.replies import Batch
from kodex.operations.shapes import AnchorJson, NoteJson
from kodex.operations.tools import notes as tools
from kodex.operations.tools.review import get_review_queue
from kodex.operations.tools.upkeep import Group, Settled, notes_to_review, settle
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.review.queue import Concern

Actions = dict[str, tuple[str, Callable[[], object]]]

_KEYS = {
    "keep the first": "1",
    "keep the second": "2",
    "keep both": "d",
    "merge": "m",
    "re-anchor": "r",
    "confirm": "c",
    "edit": "e",
    "obsolete": "o",
    "dismiss": "d",
}


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Print the queue and ask nothing.")
@click.option("--confirm", multiple=True, metavar="NOTE", help="The note still holds.")
@click.option("--retire", multiple=True, metavar="NOTE", help="The note no longer holds.")
@click.option(
    "--dismiss", multiple=True, metavar="NOTE", help="Hide it until its code changes again."
)
@click.option(
    "--rewrite",
    multiple=True,
    nargs=2,
    metavar="NOTE TEXT",
    help="Replace its text, and confirm it.",
)
@click.option(
    "--reanchor", multiple=True, nargs=2, metavar="NOTE PLACE", help="Move it to other code."
)
@click.option("-m", "--message", default="", help="The reason for those decisions.")
@json_option
def review_command(only_list: bool, as_json: bool, message: str, **decided: Sequence[Any]) -> None:
    """Walk through the notes that are stale, in conflict, repeated or overdue.

    For each you confirm it, edit it, make it obsolete (retire it), dismiss it until its code
    changes again, or skip it for now.

    Or see them all with --list, and settle them with the other options, which can be repeated.
    """
    context = command_context()
    if decisions := [each | {"reason": message} for each in _decisions(context, decided)]:
        return _print_settled(settle(context, decisions), as_json)
    if as_json:
        return print_json(get_review_queue(context))
    if only_list:
        return _print_groups(notes_to_review(context, limit=sys.maxsize)["items"])
    queue = first_concerns(context)
    if not queue:
        return say("Nothing needs review.")
    asking = True
    for position, concern in enumerate(queue, 1):
        click.echo(styled(f"\n── {position} of {len(queue)} ──", dim=True))
        if asking:
            asking = _settle(context, concern)
            if not asking and sys.stdin.isatty():
                break
        else:
            _show(context, concern)
    left = len(first_concerns(context))
    return say(f"\n{counted(left, 'note')} left to review." if left else "\nAll settled.")


def _decisions(context: Context, decided: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, str]]:
    for action in ("confirm", "retire", "dismiss"):
        yield from ({"uuid": uuid, "action": action} for uuid in decided[action])
    for uuid, text in decided["rewrite"]:
        yield {"uuid": uuid, "action": "rewrite", "description": text}
    for uuid, place in decided["reanchor"]:
        yield {"uuid": uuid, "action": "reanchor", "target": from_working_folder(context, place)}


def _print_settled(result: Batch[Settled], as_json: bool) -> None:
    left = [
        f"{each['uuid'][:8]}: {each['still']}" for each in result["succeeded"] if "still" in each
    ]
    print_result(
        result, as_json, f"Settled {counted(len(result['succeeded']) - len(left), 'note')}."
    )
    left += [f"{failure['uuid']}: {failure['error']}" for failure in result["errors"]]
    for problem in left:
        warn(f"kodex: {problem}")
    if left:
        sys.exit(1)


def _print_groups(groups: Sequence[Group]) -> None:
    for group in groups:
        for change in group.get("changes", ()):
            mild = " (unlikely to matter)" * (group.get("relevance") == "unlikely")
            click.echo(styled(f"{change['at']}{mild}: {change['reason']}", fg="yellow"))
            print_diff(change.get("diff", ""))
        for note in group["notes"]:
            click.echo(f"{styled(short_id(note), dim=True)}  {styled(note['title'], bold=True)}")
            for text in filter(None, (note.get("description"), note.get("why"))):
                say(indent(text, "  "))
        say("")
    count = sum(len(group["notes"]) for group in groups)
    say(f"{counted(count, 'note')} left to review." if count else "Nothing needs review.")


def _settle(context: Context, first: Concern) -> bool:
    """Ask until the note has no concern left, or is skipped. False means stop asking."""
    while concern := top_concern(context, first):
        note = _show(context, concern)
        actions = _actions(context, concern, note)
        labels = {key: label for key, (label, _) in actions.items()} | {"s": "skip", "q": "quit"}
        answer = _ask(labels)
        if answer in ("s", "q"):
            return answer == "s"
        try:
            actions[answer][1]()
        except KodexError as error:
            warn(error)
    return True


def _show(context: Context, concern: Concern) -> NoteJson:
    click.echo(styled(concern.reason if concern.kind != "stale" else "stale", fg="yellow"))
    note = tools.get_knowledge(context, concern.note.uuid)
    print_note(note)
    if concern.other:
        print_note(tools.get_knowledge(context, concern.other.uuid))
    return note


def _ask(labels: dict[str, str]) -> str:
    menu = ", ".join(f"[{key}] {label}" for key, label in labels.items())
    while True:
        click.echo(f"{menu}: ", nl=False, err=True)
        line = sys.stdin.readline()
        if not line:
            click.echo(err=True)
            return "q"
        if (answer := line.strip().lower()) in labels:
            return answer


def _actions(context: Context, concern: Concern, note: NoteJson) -> Actions:
    """The decisions on a concern by their keys, with those that need more of the user."""
    uuid, decisions = note["uuid"], decisions_on(context, concern)
    if not concern.other:
        decisions["edit"] = lambda: edit_draft(context, draft_of(context, uuid), uuid)
        if missing := [anchor for anchor in note["anchors"] if anchor["state"] == "missing"]:
            del decisions["confirm"]
            decisions["re-anchor"] = lambda: _reanchor(context, uuid, missing[0])
    return {key: (name, decisions[name]) for name, key in _KEYS.items() if name in decisions}


def _reanchor(context: Context, uuid: str, anchor: AnchorJson) -> None:
    offered = {str(n): node["uuid"] for n, node in enumerate(anchor.get("candidates", ()), 1)}
    answer = click.prompt("A number above, or a symbol" if offered else "Symbol", err=True)
    tools.reanchor(context, uuid, offered.get(answer, answer), anchor["qualified_name"])
