"""Doc comments, without their markers."""

import re

from tree_sitter import Node

from kodex_analysis.extraction.nodes import text

_MARKERS = re.compile(
    r"^[ \t]*(?:/\*+!?|\*+(?!/)|//[/!]?|#+|--+(?:\[\[)?) ?|[ \t]*\*+/\s*$", re.MULTILINE
)


def comment_above(node: Node, skipping: frozenset[str]) -> str:
    """The comments that end right above the node, or above the `skipping` nodes before it."""
    comments: list[str] = []
    row, previous = node.start_point[0], _previous(node)
    if previous and "comment" in previous.type and text(previous).startswith("/**"):
        row = min(row, previous.end_point[0] + 1)  # It says that it documents what follows.
    while previous and previous.end_point[0] >= row - 1:
        is_comment = "comment" in previous.type
        if not is_comment and previous.type not in skipping:
            break
        before = _previous(previous)
        if is_comment:
            if before and _ends_on_row(before, previous.start_point[0]):
                break  # It trails other code.
            comments.append(text(previous).rstrip("\n"))
        row, previous = previous.start_point[0], before
    return _MARKERS.sub("", "\n".join(reversed(comments))).strip() if comments else ""


def _previous(node: Node) -> Node | None:
    """A comment above the first statement of a body may lie outside that body."""
    previous = node.prev_named_sibling
    if previous is None and (parent := node.parent) and parent.start_byte == node.start_byte:
        return parent.prev_named_sibling
    return previous


def _ends_on_row(node: Node, row: int) -> bool:
    return node.end_point[0] == row and node.end_point[1] > 0
