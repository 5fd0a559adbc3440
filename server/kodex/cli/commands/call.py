"""`kodex call`: any tool, from a shell."""

import json

import click

from kodex.cli.invocation import command_context, read_stdin
from kodex.cli.output import say
from kodex.operations.dispatch import call_operation
from kodex.operations.replies import encode_reply
from kodex_analysis.system.errors import UsageError


@click.command("call")
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
def call_command(tool: str, arguments: str) -> None:
    """Run TOOL with a JSON object of arguments (`-` reads it from stdin), and print its answer.

    `kodex call more_tools` lists the tools.
    """
    try:
        parsed = json.loads(read_stdin() if arguments == "-" else arguments)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f"The arguments are not valid JSON: {error}. "
            """Write them as in: kodex call recall '{"query": "retry"}'"""
        ) from error
    if not isinstance(parsed, dict):
        raise UsageError('The arguments must be a JSON object, such as {"query": "retry"}.')
    result = call_operation(command_context(), tool, parsed)
    if isinstance(result, str):
        say(result)
    else:
        click.echo(encode_reply(result))
