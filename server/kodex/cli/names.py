"""Names of code, as they are typed in a shell."""

import os
import re
from pathlib import Path

from kodex.operations.context import Context

_PATH_AND_REST = re.compile(r"(.+?)(::.*|:\d+(?:-\d+)?)?", re.DOTALL)


def from_working_folder(context: Context, name: str) -> str:
    """A path that the shell completed below the root, made relative to the root."""
    match = _PATH_AND_REST.fullmatch(name)
    if not match or not os.path.lexists(context.folder / match[1]):
        return name
    is_bare_name = not match[2] and not re.search(r"[./\\]", name)
    path, root = Path(context.folder, match[1]).resolve(), context.checkout.root
    context.read_first([name] * is_bare_name)
    if not path.is_relative_to(root) or (is_bare_name and context.index.named(name)):
        return name
    return path.relative_to(root).as_posix() + (match[2] or "")
