"""Reading syntax nodes."""

from tree_sitter import Node

Captures = dict[str, list[Node]]
Match = tuple[int, Captures]
Part = str | int  # picks a child: by field name, or by position among the named children


def text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def children(node: Node | None) -> list[Node]:
    """The named ones, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def child(node: Node, part: Part) -> Node | None:
    if isinstance(part, str):
        return node.child_by_field_name(part)
    named = children(node)
    return named[part] if -len(named) <= part < len(named) else None


def child_text(node: Node, part: Part) -> str:
    found = child(node, part)
    return text(found) if found else ""


def parent_type(node: Node) -> str:
    parent = node.parent  # sought from the root each time
    return parent.type if parent else ""
