"""Comparing two bodies of code, in one project or in two."""

from dataclasses import replace
from typing import Annotated, NotRequired

from kodex.operations.context import Context
from kodex.operations.graph_views import open_graph
from kodex.operations.parameters import Count, Offset
from kodex.operations.registrations import find_registration
from kodex.operations.registry import operation
from kodex.operations.replies import Rest, compact, page
from kodex.operations.shapes import NodeJson, node_json
from kodex_analysis.graph.comparison import NamesByWord, gaps, is_public, normal_name
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.symbols import Node
from kodex_knowledge.checkout import Checkout

OtherProject = Annotated[str, "A registered project's name, id or folder; by default this one"]
_NO_EFFECT = "Has no effect; for clients of the Rust kodex"


class Lookalike(NodeJson):
    jaccard: float


class Gap(NodeJson):
    norm: str
    degree: int
    is_public: bool
    priority_score: float
    candidate_matches: list[Lookalike]
    signature: NotRequired[str]


class Gaps(Rest):
    gaps: list[Gap]
    count: int
    warning: NotRequired[str]


@operation()
def compare_graphs(
    context: Context,
    left_pattern: Annotated[str, "Part of the paths on the left; empty for all"] = "",
    right_pattern: Annotated[str, "Part of the paths on the right"] = "",
    left_project: OtherProject = "",
    right_project: OtherProject = "",
    file_type: Annotated[str, "Only this language or extension on the left"] = "",
    pattern: Annotated[str, "Part of the name"] = "",
    min_norm_len: Offset = 3,
    min_degree: Offset = 0,
    public_only: bool = False,
    skip_file_nodes: bool = True,
    with_signature: bool = False,
    semantic_threshold: Annotated[float, "The least share of words for a look-alike"] = 0.5,
    semantic_top_per_gap: Offset = 3,
    top_n: Count = 200,
    offset: Offset = 0,
    public_pattern: Annotated[str, "Part of the paths that count as public"] = "",
    internal_weight: Annotated[float, "In priority_score, of a name that is not public"] = 0,
    compose_priority: Annotated[bool, "Order by priority_score"] = False,
    signature_max_top: Annotated[int | None, "Give signatures for only this many"] = None,
    signature_lines_above: Annotated[int | None, _NO_EFFECT] = None,
    signature_lines_below: Annotated[int | None, _NO_EFFECT] = None,
    semantic_embedding: Annotated[bool, _NO_EFFECT] = False,
    embedding_threshold: Annotated[float | None, _NO_EFFECT] = None,
    embedding_top_per_gap: Annotated[int | None, _NO_EFFECT] = None,
) -> Gaps:
    """The names that the left side defines and the right side lacks, as when porting code.

    Names are compared by their letters and digits, so `parse_date` equals `parseDate`.
    """
    if (left_pattern, left_project) == (right_pattern, right_project):
        raise UsageError("Both sides are the same. Give two patterns, or a `right_project`.")
    left_side, right_side = (_checkout(context, name) for name in (left_project, right_project))
    right = _side(right_side, right_pattern, "", skip_file_nodes)
    with open_graph(left_side) as graph:
        left = _side(left_side, left_pattern, file_type, skip_file_nodes)
        degrees = graph.degrees({node.id for node in left})
    if left_side is right_side:
        left, right = _without_overlap(left, right)

    def public(node: Node) -> bool:
        return public_pattern in node.source_file if public_pattern else is_public(node)

    def priority(node: Node) -> float:
        return (1 + degrees[node.id]) * (1 if public(node) else internal_weight)

    left.sort(key=lambda node: (node.is_test, not public(node), -degrees[node.id]))
    if compose_priority:
        left.sort(key=priority, reverse=True)
    missing = [
        node
        for node in gaps(left, right)
        if len(normal_name(node.label)) >= min_norm_len
        and pattern.lower() in node.label.lower()
        and degrees[node.id] >= min_degree
        and (public(node) or not public_only)
    ]
    names = NamesByWord(right)
    signed = set(missing[:signature_max_top] if with_signature else ())

    def gap_json(node: Node) -> Gap:
        alike = names.like(node.label, semantic_threshold)[:semantic_top_per_gap]
        gap = compact(
            Gap,
            **node_json(node),
            norm=normal_name(node.label),
            degree=degrees[node.id],
            is_public=public(node),
            priority_score=priority(node),
            candidate_matches=[{**node_json(m.node), "jaccard": m.jaccard} for m in alike],
        )
        return {**gap, "signature": node.signature} if node in signed else gap

    listing = page(missing, lambda shown: list(map(gap_json, shown)), offset, top_n)
    warning = "Look-alikes are found by their words alone; `semantic_embedding` has no effect."
    return compact(
        Gaps,
        gaps=listing["items"],
        count=len(missing),
        next_offset=listing.get("next_offset", 0),
        warning=warning * semantic_embedding,
    )


def _checkout(context: Context, project: str) -> Checkout:
    if not project:
        return context.checkout
    return replace(context, folder=find_registration(context, project).root).checkout


def _side(checkout: Checkout, path_part: str, file_type: str, skip_files: bool) -> list[Node]:
    nodes = checkout.index.code_under(path_part, file_type.lower().removeprefix("."))
    if not nodes:
        kind = f"{file_type} code" if file_type else "code"
        raise UsageError(f"{checkout.name} has no {kind} in a path that holds {path_part!r}.")
    return [node for node in nodes if node.kind != "file" or not skip_files]


def _without_overlap(left: list[Node], right: list[Node]) -> tuple[list[Node], list[Node]]:
    """`api` also matches `api_v2`: what both patterns match belongs to the narrower one."""
    if len(left) > len(right):
        shared = set(right)
        return [node for node in left if node not in shared], right
    shared = set(left)
    return left, [node for node in right if node not in shared]
