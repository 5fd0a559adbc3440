"""The briefing that an agent starts with."""

from typing import Annotated

from kodex.operations.context import Context
from kodex.operations.parameters import AtLeast, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import MAX_REPLY
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.recall.briefing import Extent, write_briefing
from kodex_knowledge.recall.rule_files import client_named
from kodex_knowledge.store.settings import read_setting


@operation(early=Stage.NAMED)
def knowledge_context(
    context: Context,
    max_items: Annotated[int | None, AtLeast(1)] = None,
    inline_top_k: Annotated[int, AtLeast(0), "Give this many of the first notes whole"] = 0,
    offset: Offset = 0,
) -> str:
    """A Markdown briefing on this project's notes, to read at the start of a session.

    Holds their text or, if the user chose so, a catalogue of one line each.
    """
    client = client_named(context.client)
    extent = Extent(context_mode(context), max_items, inline_top_k, offset, MAX_REPLY, client)
    return briefing_text(context, extent)


def briefing_text(context: Context, extent: Extent) -> str:
    text = write_briefing(context.notes, context.checkout_if_any, extent).text
    problem = _chosen_mode(context)[1]
    return f"{text}\n\n{problem}" if problem else text


def context_mode(context: Context) -> str:
    return _chosen_mode(context)[0]


def _chosen_mode(context: Context) -> tuple[str, str]:
    """The mode, and what is wrong with the setting. A typo must not cost an agent its briefing."""
    try:
        return str(read_setting("context.mode", environment=context.environment)), ""
    except KodexError as error:
        return "full", f"This briefing is in `full` mode, because {error}"
