"""Writing, reading and removing notes."""

import re
import shlex
import sys
from functools import partial

import click

from kodex.cli.editor import edit_draft
from kodex.cli.invocation import command_context, read_stdin
from kodex.cli.names import from_working_folder
from kodex.cli.notes_view import print_anchor, print_note, print_notes, print_rule, short_id
from kodex.cli.output import counted, json_option, print_json, print_result, say, warn
from kodex.operations.context import Context
from kodex.operations.drafts import draft_of
from kodex.operations.early import in_haste, marked
from kodex.operations.note_lookup import find_note
from kodex.operations.replies import Page
from kodex.operations.shapes import NoteJson
from kodex.operations.tools import notes as tools
from kodex.operations.tools.learn import Enforce, Outcome, learn
from kodex.operations.tools.links import link_knowledge_to_nodes
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import KodexError, UsageError
from kodex_analysis.system.text import decode_text
from kodex_knowledge.lifecycle.trash import UNDO_DAYS
from kodex_knowledge.notes.note import ENFORCE_LEVELS
from kodex_knowledge.notes.repository import UnknownNoteError

_PLACE_HELP = (
    "The code that the note is about: a name, path::name, path:LINE, path:FIRST-LAST, a path, "
    "a glob or library:NAME. Repeatable."
)


def _read_message(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> str | None:
    return decode_text(read_stdin()) if text == "-" else text


message_option = click.option(
    "-m", "--message", callback=_read_message, help="The note's text; `-` reads it from stdin."
)
type_option = click.option("--type", "type_", help="Such as decision, convention or bug_pattern.")
tag_option = click.option("--tag", "tags", multiple=True, help="A tag. Repeatable.")
proved_by_option = click.option(
    "--proved-by", multiple=True, metavar="TEST", help="A test that proves the note. Repeatable."
)
only_from_option = click.option(
    "--only-from",
    multiple=True,
    metavar="PLACE",
    help="A rule: its code may be used only from here. Repeatable.",
)
nowhere_option = click.option("--no-use", is_flag=True, help="A rule: nothing may use its code.")
together_option = click.option(
    "--changes-together/--no-changes-together",
    default=None,
    help="A rule: if one of its places changes, all must.",
)
enforce_option = click.option(
    "--enforce", type=click.Choice(ENFORCE_LEVELS), help="A broken `required` rule fails `check`."
)


def _allowed(context: Context, places: tuple[str, ...], *, no_use: bool) -> list[str] | None:
    """`--only-from ''` and `--only-from '[]'` say the same as `--no-use`."""
    named = [from_working_folder(context, name) for name in places if name not in ("", "[]")]
    if no_use and named:
        raise UsageError("--no-use allows no place, so it cannot go with --only-from.")
    return named if places or no_use else None


@click.command("learn", context_settings={"allow_extra_args": True})
@click.argument("title")
@message_option
@click.option("--at", "targets", multiple=True, metavar="PLACE", help=_PLACE_HELP)
@type_option
@tag_option
@click.option(
    "--when", "applies_when", default="", help="A condition in words, such as 'tests fail on CI'."
)
@enforce_option
@click.option("--supersedes", metavar="NOTE", help="A note that this one replaces.")
@click.option(
    "--shared/--private",
    default=None,
    help="Write it to .kodex/notes/ for the team. Default: private, unless `notes.shared` is set.",
)
@click.option("--global", "is_global", is_flag=True, help="The note holds in every project.")
@proved_by_option
@only_from_option
@nowhere_option
@together_option
@json_option
def learn_command(
    title: str,
    message: str | None,
    targets: tuple[str, ...],
    type_: str | None,
    tags: tuple[str, ...],
    applies_when: str,
    enforce: Enforce | None,
    supersedes: str | None,
    shared: bool | None,
    is_global: bool,
    proved_by: tuple[str, ...],
    only_from: tuple[str, ...],
    no_use: bool,
    changes_together: bool | None,
    as_json: bool,
) -> None:
    """Write a note, tied to the code that it is about.

    Saying the same again reinforces the note instead of repeating it. For example:

    \b
    kodex learn "Never retry" -m "The bank bills every attempt." --at billing.py::charge
    """
    if extra := click.get_current_context().args:
        raise UsageError(
            f"{extra[0]!r} is not expected. Put the title in quotes, the text after -m, and the "
            "code after --at."
        )
    with in_haste(command_context(), Stage.NAMED, writes=True) as context:
        if not is_global and context.checkout_if_any is None:
            raise UsageError(f"{context.folder} is not a project. Go into one, or use --global.")
        result = learn(
            context,
            title,
            message or "",
            type=type_,
            related_nodes=[from_working_folder(context, name) for name in targets],
            tags=list(tags),
            supersedes=supersedes,
            applies_when=applies_when,
            enforce=enforce,
            shared=shared,
            global_=is_global,
            proved_by=[from_working_folder(context, name) for name in proved_by],
            only_from=_allowed(context, only_from, no_use=no_use),
            changes_together=changes_together,
        )
        result = marked(context, result)
    if as_json:
        return print_json(result)
    _print_outcome("Reinforced" if result["reinforced"] else "Learned", result, hint=False)
    if "partial" in result and result["anchors"]:
        say("It is saved with its code as it is now. `kodex run` finishes the index and checks it.")
    if not result["anchors"] and not (is_global or applies_when):
        warn(f"It is tied to no code. To tie it: kodex edit {short_id(result)} --reanchor PLACE")
    if result.get("path"):
        say(f"  in {result['path']}")
    if warning := result.get("warning"):
        warn(warning)
    if test := result.get("suggested_proved_by"):
        say(f"If {test} proves it: kodex edit {short_id(result)} --proved-by {shlex.quote(test)}")
    for conflict in result.get("conflicts", ()):
        warn(f"In conflict: {conflict['description']}. Settle it with `kodex review`.")
    for other in result.get("merge_candidates", ()):
        warn(f"Much like {short_id(other)}: {other['title']}")
    return None


@click.command("recall")
@click.argument("words", nargs=-1)
@type_option
@json_option
def recall_command(words: tuple[str, ...], type_: str | None, as_json: bool) -> None:
    """Find notes by their words, best first. With none, list all notes."""
    from kodex.operations.tools.recall import recall

    result = recall(command_context(), " ".join(words), type=type_)
    if as_json:
        print_json(result)
    elif words:
        print_notes(
            result, "No note matches. `kodex recall` lists all, and `kodex search` finds code."
        )
    else:
        print_notes(result, "No note matches. `kodex learn` writes one.")


@click.command("show")
@click.argument("name", metavar="NOTE|PLACE", required=False)
@click.option("--history", is_flag=True, help="Also what the note said before each change.")
@click.option("--forgotten", is_flag=True, help="List the notes that can still be brought back.")
@json_option
def show_command(name: str | None, history: bool, forgotten: bool, as_json: bool) -> None:
    """Show a note, or the notes on a symbol, file or folder.

    A NOTE is its id or the start of it, its slug, or a decision's number such as D-004.
    """
    if forgotten == bool(name):
        raise UsageError(
            "Name a note or a symbol, or use --forgotten. `kodex recall` lists all notes."
        )
    context = command_context()
    if not name:
        return _show_forgotten(context, as_json)
    try:
        note = tools.get_knowledge(context, name, history=history)
    except UnknownNoteError as no_note:
        notes = _notes_on(context, name, no_note)
        return print_json(notes) if as_json else print_notes(notes, f"No note is on {name}.")
    return print_json(note) if as_json else print_note(note)


def _show_forgotten(context: Context, as_json: bool) -> None:
    result = tools.list_forgotten(context)
    if as_json or result["items"]:
        lines = (f"{short_id(n)}  {n['forgotten_at'][:10]}  {n['title']}" for n in result["items"])
        print_result(result, as_json, "\n".join(lines))
    else:
        warn(f"No note was forgotten in the last {UNDO_DAYS} days.")


def _notes_on(context: Context, name: str, no_note: UnknownNoteError) -> Page[NoteJson]:
    try:
        return tools.notes_for(context, from_working_folder(context, name))
    except UnknownSymbolError as no_symbol:
        if " " in name and "::" not in name:
            raise KodexError(
                f"{no_symbol}\nTo find a note by its words, use `kodex recall`."
            ) from None
        could_be_a_note = re.fullmatch(r"[\w-]+", name) and not context.index.matches(name)
        raise KodexError(f"{no_note}\n{no_symbol}" if could_be_a_note else str(no_symbol)) from None


def _uuid_of(context: Context, reference: str) -> str:
    return find_note(context, reference, partial(from_working_folder, context)).uuid


@click.command("edit")
@click.argument("reference", metavar="NOTE")
@click.option("--title", help="A new title.")
@message_option
@type_option
@tag_option
@click.option(
    "--reanchor", metavar="PLACE", help="Tie it to this code, in place of its lost or only code."
)
@click.option("--obsolete", is_flag=True, help="Retire the note.")
@proved_by_option
@enforce_option
@only_from_option
@nowhere_option
@click.option("--unrestricted", is_flag=True, help="Lift --only-from or --no-use.")
@together_option
@json_option
def edit_command(
    reference: str,
    title: str | None,
    message: str | None,
    type_: str | None,
    tags: tuple[str, ...],
    reanchor: str | None,
    obsolete: bool,
    proved_by: tuple[str, ...],
    enforce: Enforce | None,
    only_from: tuple[str, ...],
    no_use: bool,
    unrestricted: bool,
    changes_together: bool | None,
    as_json: bool,
) -> None:
    """Change a note: in $EDITOR, or by the options given.

    --tag, --proved-by and --only-from replace the note's whole list. `kodex show --history` has
    the earlier text.
    """
    context = command_context()
    uuid = _uuid_of(context, reference)
    result = None
    if reanchor:
        place = from_working_folder(context, reanchor)
        if not tools.get_knowledge(context, uuid)["anchors"]:
            link_knowledge_to_nodes(context, uuid, [place])
        result = tools.reanchor(context, uuid, place)
    if obsolete or tags or any(field is not None for field in (title, message, type_)):
        fields = title, message, type_, list(tags) or None
        result = tools.update_knowledge(context, uuid, *fields, "obsolete" if obsolete else None)
    if tests := [from_working_folder(context, name) for name in proved_by]:
        result = tools.update_knowledge(context, uuid, proved_by=tests)
    allowed = _allowed(context, only_from, no_use=no_use)
    if enforce or unrestricted or allowed is not None or changes_together is not None:
        result = tools.update_knowledge(
            context,
            uuid,
            enforce=enforce,
            only_from=allowed,
            changes_together=changes_together,
            unrestricted=unrestricted,
        )
    result = result or edit_draft(context, draft_of(context, uuid), uuid)
    if as_json:
        print_json(result or {"status": "unchanged", "uuid": uuid})
    elif result:
        _print_outcome("Updated", result)
    else:
        warn("Nothing changed.")


@click.command("validate")
@click.argument("references", metavar="NOTE...", nargs=-1, required=True)
@click.option("-m", "--message", default="", help="How you checked; kept as evidence.")
@json_option
def validate_command(references: tuple[str, ...], message: str, as_json: bool) -> None:
    """Confirm that notes hold for the code as it is now.

    Exits with 1 if a note's code is missing: that needs `kodex edit --reanchor`.
    """
    context = command_context()
    uuids = [_uuid_of(context, reference) for reference in references]
    results = [tools.validate_knowledge(context, uuid, message) for uuid in uuids]
    stale = {u for u in uuids if tools.get_knowledge(context, u)["status"] == "needs_review"}
    if as_json:
        print_json(results[0] if len(results) == 1 else {"items": results, "total": len(results)})
    else:
        for result in results:
            _print_outcome("Could not confirm" if result["uuid"] in stale else "Confirmed", result)
    if stale:
        sys.exit(1)


@click.command("forget")
@click.argument("references", metavar="[NOTE]...", nargs=-1)
@click.option("--title", default="", help="Notes whose title holds this text.")
@click.option("--type", "type_", default="", help="Notes of this type.")
@click.option("--project", default="", help="Notes of, or tagged with, this project.")
@click.option("--below", type=click.FloatRange(0, 1), help="Notes with a confidence below this.")
@click.option("--undo", is_flag=True, help="Bring NOTE back.")
@json_option
def forget_command(
    references: tuple[str, ...],
    title: str,
    type_: str,
    project: str,
    below: float | None,
    undo: bool,
    as_json: bool,
) -> None:
    """Remove these notes, or those that match every filter. It can be undone for 30 days."""
    context = command_context()
    named = [reference for reference in references if reference.strip()]
    if undo and len(named) != 1:
        raise UsageError(
            "Name the note to bring back, one at a time. `kodex show --forgotten` lists them."
        )
    if below is None and not named and not (title + type_ + project).strip():
        raise UsageError("forget needs a filter: a NOTE, --title, --type, --project or --below.")
    if undo:
        outcome = tools.unforget(context, named[0])
        return print_json(outcome) if as_json else _print_outcome("Restored", outcome)
    # All are looked up first, so that a typo removes none.
    first, *others = dict.fromkeys(_uuid_of(context, name) for name in named) or [""]
    result = tools.forget(context, first, title, type_, project, below)
    for uuid in others:
        more = tools.forget(context, uuid, title, type_, project, below)
        result["items"] += more["items"]
        result["removed"] += more["removed"]
    text = "".join(f"{short_id(note)}  {note['title']}\n" for note in result["items"])
    undoing = f" `kodex forget --undo NOTE` works for {UNDO_DAYS} days." if text else ""
    text += f"Forgot {counted(result['removed'], 'note')}.{undoing}"
    return print_result(result, as_json, text)


def _print_outcome(verb: str, result: Outcome, *, hint: bool = True) -> None:
    say(f"{verb} {short_id(result)}: {result['title']}")
    for anchor in result["anchors"]:
        print_anchor(anchor)
    print_rule(result)
    if count := result.get("broken_count"):
        say(f"Broken already in {count:,} place{'s' * (count > 1)}:")
        for each in result["broken_rules"]:
            say(f"  {each['source_file']}:{each['line']}{' (probable)' * ('certainty' in each)}")
    if hint and result.get("hint"):
        warn(_next_step(result))


def _next_step(result: Outcome) -> str:
    """The tool's hint, with the commands that it means."""
    note = short_id(result)
    if any(anchor["state"] == "missing" for anchor in result["anchors"]):
        return f"Its code is gone: kodex edit {note} --reanchor PLACE, or --obsolete"
    return f"It is not confirmed for this code yet. If it holds: kodex validate {note}"
