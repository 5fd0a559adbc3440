"""`kodex share` and `kodex check`."""

import sys
from collections.abc import Callable

import click

from kodex.cli import check_formats
from kodex.cli.invocation import command_context
from kodex.cli.notes_view import short_id
from kodex.cli.output import json_option, print_json, say, warn
from kodex.operations.tools.shared_notes import Checked, FailOn, check_knowledge, share_knowledge

_FORMATS: dict[str, Callable[[Checked], None]] = {
    "text": check_formats.print_text,
    "json": print_json,
    "github": check_formats.print_github,
    "markdown": check_formats.print_markdown,
    "sarif": check_formats.print_sarif,
}


@click.command("share")
@click.argument("references", metavar="NOTE...", nargs=-1, required=True)
@json_option
def share_command(references: tuple[str, ...], as_json: bool) -> None:
    """Move notes into the repository, one Markdown file each. Commit .kodex/ to share them."""
    result = share_knowledge(command_context(), list(references))
    if as_json:
        print_json(result)
    else:
        for note in result["succeeded"]:
            say(f"Shared {short_id(note)}: {note['path']}")
            if warning := note.get("warning"):
                warn(warning)
    for failure in result["errors"]:
        warn(f"kodex: {failure['uuid']}: {failure['error']}")
    if result["errors"]:
        sys.exit(1)


@click.command("check")
@click.option("--since", metavar="REF", default="", help="Only what this branch caused since REF.")
@click.option("--shared", "shared_only", is_flag=True, help="Leave out your private notes.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(_FORMATS)),
    default="text",
    help="`github` prints workflow annotations, and `markdown` a summary for a pull request.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["all", "likely"]),
    help="With `likely`, changes that are unlikely to matter pass. Default: `check.fail_on`.",
)
@json_option
def check_command(
    since: str, shared_only: bool, format_: str, fail_on: FailOn | None, as_json: bool
) -> None:
    """Check the notes and rules against the code, for CI.

    Exits with 1 if a note's code has changed or gone, a required rule is broken, two notes
    conflict, a note file cannot be read, or a document names code that is gone.
    """
    result = check_knowledge(
        command_context(),
        since,
        shared_only,
        limit=sys.maxsize,
        fail_on=fail_on,
        detailed=format_ == "markdown",
    )
    _FORMATS["json" if as_json else format_](result)
    if result["failing"]:
        sys.exit(1)
