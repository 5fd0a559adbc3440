"""Why code is as it is: from its history, its notes and its comments."""

import re
from typing import Annotated

from kodex.operations.context import Context
from kodex.operations.reasons import Why, reasons_for
from kodex.operations.registry import operation
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.symbols import FOLDER_KINDS

_LINES = re.compile(r"(.+):(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?")


@operation(early=Stage.NAMED)
def why(
    context: Context,
    target: Annotated[str, "path:FIRST-LAST, a symbol or a key"],
    full: bool = False,
) -> Why:
    """The commits behind some code, with their reasons and tests; then its notes and comments.

    Ask before you remove or simplify what looks odd.
    """
    numbered = _LINES.fullmatch(target.strip())
    name, first, last = numbered.groups() if numbered else (target, None, None)
    # Lines are taken as given: an anchor on them would begin and end with a statement.
    (found,) = context.locate([name if last else target])
    path, source = found.source_file, context.index.source(found.source_file)
    if source is None or found.kind in FOLDER_KINDS:
        raise UsageError(f"{target!r} is not in one text file. Name lines, a symbol or a key.")
    length = len(source.removesuffix(b"\n").split(b"\n"))
    lines = range(found.line, found.end_line + 1)
    if first and last:
        lines = range(int(first), min(int(last), length) + 1)
        if not lines or not lines.start:
            raise UsageError(f"{path} has lines 1 to {length:,}; name some as {path}:FIRST-LAST.")
    focus = int(first) if first and not last else None
    return reasons_for(context, path, source.decode(), lines, focus=focus, full=full)
