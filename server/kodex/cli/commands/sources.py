"""`kodex ingest`, `import`, `export` and `add`: notes from elsewhere, and to elsewhere."""

import os
from pathlib import Path

import click

from kodex.cli.invocation import command_context
from kodex.cli.output import counted, json_option, print_result, warn
from kodex.operations.local import sources
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.sources.source_notes import Tally

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("ingest")
@click.argument("path", type=_FOLDER, default=".")
@click.option(
    "--max-commits",
    type=click.IntRange(0, 1_000_000),
    default=100,
    show_default=True,
    help="How many of the latest commits to read.",
)
@json_option
def ingest_command(path: Path, max_commits: int, as_json: bool) -> None:
    """Make notes of the commits that say something, the README, decision records and rules."""
    tally = sources.ingest(command_context(path), max_commits)
    _report(tally, "Notes from history and documents", as_json)


@click.command("import")
@click.argument("folder", type=click.Path(path_type=Path), required=False)
@click.option("--legacy", is_flag=True, help="Read the Rust kodex's data, in FOLDER or ~/.kodex.")
@json_option
def import_command(folder: Path | None, legacy: bool, as_json: bool) -> None:
    """Make notes of Claude Code's memory for this project. Its files are only read."""
    if legacy:
        _import_legacy(folder, as_json)
    elif folder:
        raise UsageError("FOLDER goes with --legacy. To read a document, use `kodex add FILE`.")
    else:
        _report(sources.import_memory(command_context()), "Notes from memory", as_json)


@click.command("export")
@click.option(
    "--vault",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write an Obsidian vault there instead.",
)
@json_option
def export_command(vault: Path | None, as_json: bool) -> None:
    """Write this project's notes to Claude Code's memory. Other files there stay as they are."""
    if vault:
        pages = sources.export_vault(command_context(), vault.expanduser().absolute())
        return _report(pages, f"Pages in {pages.folder}", as_json)
    files = sources.export_memory(command_context())
    if files.unlisted:
        notes = counted(files.unlisted, "note")
        warn(f"MEMORY.md has no room to list {notes}; their files were written.")
    return _report(files, f"Files in {files.folder}", as_json)


@click.command("add")
@click.argument("location", metavar="URL|FILE")
@click.option("--author", help="Who wrote it.")
@click.option("--contributor", help="Who found it.")
@click.option("--dir", "folder", type=_FOLDER, help="The project to add it to.")
@json_option
def add_command(
    location: str, author: str | None, contributor: str | None, folder: Path | None, as_json: bool
) -> None:
    """Make a web page, a text file, a PDF or a recording searchable with `recall`."""
    if " " in location and not Path(location).suffix and not os.path.lexists(location):
        raise UsageError(f"There is no file {location!r}. To write a note, use `kodex learn`.")
    people = {"author": author, "contributor": contributor}
    credits = [f"{role}: {name}" for role, name in people.items() if name]
    added = sources.add_document(command_context(folder), location, credits)
    _report(added, f"Notes from “{added.title}”", as_json)


def _import_legacy(folder: Path | None, as_json: bool) -> None:
    report = sources.import_legacy(command_context(), folder)
    text = (
        f"Imported {counted(report.created, 'note')}, with {counted(report.anchors, 'anchor')} "
        f"and {counted(report.links, 'link')}. Passed over: {report.unchanged:,} imported "
        f"before, {counted(report.duplicates, 'duplicate')}, "
        f"{counted(report.guessed_links, 'guessed link')}."
    )
    for item in report.unresolved:
        text += f"\nNot found: {item['target']}  (for “{item['title']}”, {item['uuid'][:8]})"
    print_result(report, as_json, text)
    _finish(report.problems)


def _report(tally: Tally, subject: str, as_json: bool) -> None:
    counts = {"updated": tally.updated, "unchanged": tally.unchanged, "retired": tally.retired}
    others = "".join(f", {count:,} {word}" for word, count in counts.items() if count)
    print_result(tally, as_json, f"{subject}: {tally.created:,} new{others}.")
    _finish(tally.problems)


def _finish(problems: list[str]) -> None:
    for problem in problems:
        warn(f"kodex: {problem}")
    if problems:
        raise SystemExit(1)
