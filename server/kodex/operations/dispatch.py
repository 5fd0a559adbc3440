"""Running an operation by name, with arguments as a client sent them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kodex.operations.context import Context
from kodex.operations.early import in_haste, marked
from kodex.operations.parameters import read_arguments
from kodex.operations.registry import Json, find_operation
from kodex.operations.replies import fit_reply
from kodex_analysis.index.storage import DamagedIndexError
from kodex_analysis.system.database import storage_errors


def call_operation(context: Context, name: str, arguments: Mapping[str, Any]) -> Json | str:
    """The operation's answer, cut to the size of a reply. Fails with a `KodexError`."""
    operation = find_operation(name)
    keywords = read_arguments(name, operation.parameters, arguments)
    if project_dir := keywords.pop("project_dir", None):
        context = replace(context, folder=context.folder / Path(project_dir).expanduser())

    def answer(caller: Context) -> Any:
        with in_haste(caller, operation.early, writes=operation.writes) as own:
            return marked(own, operation.function(own, **keywords))

    with storage_errors():
        try:
            result = answer(context)
        except DamagedIndexError:
            if operation.writes:
                raise
            # The index has been discarded, and a new context builds it again.
            result = answer(replace(context))
    return fit_reply(result, offset=keywords.get("offset", 0))
