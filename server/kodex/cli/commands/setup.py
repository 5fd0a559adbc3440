"""`kodex install`, `uninstall` and `hook`."""

from collections.abc import Sequence
from pathlib import Path

import click

from kodex.cli.output import json_option, print_json, say, warn
from kodex.operations.local.opt_in import opted_in_roots
from kodex_analysis.git.runner import find_top_level
from kodex_analysis.system.errors import KodexError, UsageError
from kodex_editors import clients, predecessor
from kodex_editors.git_hooks import everywhere
from kodex_editors.git_hooks.repository import RepositoryHooks
from kodex_editors.git_hooks.scripts import EVENTS
from kodex_editors.user_files.edits import Outcome
from kodex_knowledge.store.projects import is_too_broad

_INTENTIONS = {"created": "would create", "updated": "would update", "removed": "would remove"}


def _named(context: click.Context, _argument: click.Parameter, target: str | None) -> str:
    if target is None:
        raise click.UsageError(
            f"Name your agent or editor, as in `kodex {context.info_name} claude`. "
            f"One of: {', '.join(clients.CLIENTS)}."
        )
    return target


target_argument = click.argument(
    "target",
    type=click.Choice(list(clients.CLIENTS), case_sensitive=False),
    required=False,
    callback=_named,
)
project_option = click.option(
    "--project", is_flag=True, help="Use this project's files, which can be committed."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and stop.")


@click.command("install")
@target_argument
@project_option
@dry_run_option
@json_option
def install_command(target: str, project: bool, dry_run: bool, as_json: bool) -> None:
    """Connect kodex to an agent, or add the Neovim plugin.

    An agent gets the MCP server, a page of instructions and hooks. `claude` also gets git hooks.
    Settings are edited in place and backed up. A file that cannot be read is left alone, and the
    lines to add are printed.
    """
    root = _project_root(target) if project else None
    outcomes = clients.install(target, root, dry_run=dry_run)
    if target == "claude" and root:
        outcomes += everywhere.add_hooks(root, dry_run=dry_run)
    elif target == "claude":
        outcomes += everywhere.turn_on(opted_in_roots(), by=target, dry_run=dry_run)
    _report(outcomes, dry_run, as_json)
    if not dry_run and not as_json and any(each.action != "unchanged" for each in outcomes):
        # `run` is what lets hooks act, and an editor indexes by itself.
        step = "" if target == "neovim" else ", and run `kodex run` once in each project"
        warn(f"Restart {clients.CLIENTS[target].title}{step}.")


@click.command("uninstall")
@target_argument
@project_option
@dry_run_option
@json_option
def uninstall_command(target: str, project: bool, dry_run: bool, as_json: bool) -> None:
    """Take out what `kodex install` put in. Your own changes and your notes stay."""
    root = _project_root(target) if project else None
    outcomes = clients.uninstall(target, root, dry_run=dry_run)
    if target == "claude" and root and not everywhere.turned_on_by():
        outcomes += everywhere.remove_hooks(root, dry_run=dry_run)
    elif not root and everywhere.turned_on_by() == target:
        outcomes += everywhere.turn_off(opted_in_roots(), dry_run=dry_run)
    _report(outcomes, dry_run, as_json)


@click.command("hook")
@click.argument("action", type=click.Choice(["install", "uninstall", "status"]), default="status")
@click.option("--global", "globally", is_flag=True, help="For every project, now and later.")
@dry_run_option
@json_option
def hook_command(action: str, globally: bool, dry_run: bool, as_json: bool) -> None:
    """Update the index in the background after a commit, checkout, merge or rebase.

    Existing hooks keep running. The hooks act only in projects where `kodex run` was used.
    """
    if action == "status":
        return _show_hooks(globally, as_json)
    outcomes = (
        predecessor.unset_hooks_path(dry_run=dry_run) if globally or action == "install" else []
    )
    if globally:
        turn = everywhere.turn_on if action == "install" else everywhere.turn_off
        outcomes += turn(opted_in_roots(), dry_run=dry_run)
    else:
        hooks = _repository_hooks()
        change = hooks.install if action == "install" else hooks.uninstall
        outcomes += change(in_work_tree=True, dry_run=dry_run)
    return _report(outcomes, dry_run, as_json)


def _show_hooks(globally: bool, as_json: bool) -> None:
    is_on = everywhere.turned_on_by() is not None
    events = [] if globally else _repository_hooks().installed_events()
    if everywhere.in_git_config() or (globally and is_on):
        events = list(EVENTS)
    if as_json:
        print_json({"installed": len(events) == len(EVENTS), "events": events, "global": is_on})
    elif globally:
        say(f"Git hooks for all projects: {'installed' if is_on else 'not installed'}")
    else:
        for event in EVENTS:
            say(f"{event}: {'installed' if event in events else 'not installed'}")


def _repository_hooks() -> RepositoryHooks:
    root = find_top_level(Path.cwd())
    if root is None:
        raise KodexError("This folder is in no git repository. Use --global for all projects.")
    return RepositoryHooks(root)


def working_project() -> Path | None:
    """Where a client that is opened here looks for a project's settings. Needs no store."""
    candidates = (find_top_level(Path.cwd()), Path.cwd())
    return next((root for root in candidates if root and not is_too_broad(root)), None)


def _project_root(target: str) -> Path:
    if not clients.CLIENTS[target].per_project:
        raise UsageError(f"{target} is set up for the user alone. Leave out --project.")
    if root := working_project():
        return root
    raise UsageError(f"{Path.cwd()} is not a project. Go into one, or leave out --project.")


def _report(outcomes: Sequence[Outcome], dry_run: bool, as_json: bool) -> None:
    if as_json:
        items = [{k: str(v) for k, v in outcome._asdict().items() if v} for outcome in outcomes]
        print_json({"items": items, "total": len(items), "dry_run": dry_run})
    elif all(outcome.action == "unchanged" for outcome in outcomes):
        say("Nothing to change.")
    else:
        for outcome in outcomes:
            _show(outcome, dry_run)
    if any(outcome.action == "failed" for outcome in outcomes):
        raise KodexError("Some files were left as they are. Mend them and run this again.")


def _show(outcome: Outcome, dry_run: bool) -> None:
    if outcome.reason:
        warn(f"{outcome.path} was left alone: {outcome.reason}.")
        if outcome.snippet:
            say(f"To add the {outcome.what} by hand, put this in {outcome.path}:")
            say(outcome.snippet)
    elif outcome.action != "unchanged":
        action = _INTENTIONS[outcome.action] if dry_run else outcome.action
        say(f"{action} {outcome.path} ({outcome.what})")
        if outcome.backup and outcome.action == "updated":
            say(f"  backup: {outcome.backup}")
