"""The root command: loads a subcommand only when it is called, and reports its failure."""

import os
import sys
from importlib import import_module
from typing import Any

import click

from kodex import __version__
from kodex.cli.catalogue import COMMANDS, GUESSES, SECTIONS
from kodex_analysis.system.errors import KodexError, UsageError


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta["words"] = list(args)
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            from difflib import get_close_matches

            from kodex.cli.former_commands import hint_for_folder

            meant = GUESSES.get(cmd_name) or "".join(get_close_matches(cmd_name, COMMANDS, 1))
            hint = f" Did you mean `kodex {meant}`?" if meant else ""
            ctx.fail(f"No such command {cmd_name!r}.{hint_for_folder(cmd_name) or hint}")
        module = import_module(f"kodex.cli.commands.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                rows = [(f"{name:11}", text) for name, (_, text) in commands.items() if text]
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        from kodex.cli.output import warn
        from kodex_analysis.system.database import storage_errors

        try:
            with storage_errors():
                try:
                    return super().invoke(ctx)
                except BrokenPipeError:
                    # `kodex recall | head`: keep Python's last flush from complaining too.
                    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                    ctx.exit(1)
        except click.UsageError as error:
            from kodex.cli.former_commands import replacement_for

            if replacement := replacement_for(ctx.meta.get("words", ())):
                raise click.UsageError(f"{error.format_message()}\n{replacement}") from error
            raise
        except KodexError as error:
            warn(f"kodex: {error}")
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Notes tied to code. Start with `kodex run` in a project."""
