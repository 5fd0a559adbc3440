"""Finding nodes, and what lies around them."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, TypedDict

from kodex.operations.context import Context
from kodex.operations.graph_views import (
    MERMAID_HEADER,
    EdgeJson,
    edge_json,
    edge_line,
    mermaid_lines,
    node_line,
    open_graph,
)
from kodex.operations.parameters import Count, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import MAX_REPLY, compact, encode_reply
from kodex.operations.shapes import NodeJson, Status, node_json
from kodex_analysis.graph.communities import communities_of
from kodex_analysis.graph.edges import CONTAINS, Edge, Graph
from kodex_analysis.index.stages import Stage
from kodex_analysis.index.terms import query_words, stem
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.prose import shorten
from kodex_analysis.system.symbols import Node

if TYPE_CHECKING:
    from kodex_analysis.graph.neighbourhood import Visit

_CHARACTERS_PER_TOKEN = 4
_HUB_DEGREE = 50
_MAX_RELATION = 60
_MAX_DESCRIPTION = 2000
_MAX_QUESTION = 2000
_CUT = "Cut at the token budget. Raise token_budget, or narrow with source_pattern."


class Match(NodeJson):
    score: float
    degree: int
    signature: NotRequired[str]
    doc: NotRequired[str]


class Matches(TypedDict, total=False):
    candidates: list[Match]
    more_exact_matches: int
    members: list[NodeJson]
    members_total: int
    members_relation: str
    members_source: str


class Subgraph(TypedDict):
    nodes: list[NodeJson]
    edges: list[EdgeJson]


class Neighbourhood(Subgraph):
    truncated: bool
    hint: NotRequired[str]


class AddedEdge(Status):
    source: NodeJson
    target: NodeJson
    relation: str


@operation(early=Stage.SYMBOLS)
def get_node(
    context: Context,
    label: Annotated[str, "A name, path::name, path:LINE or a path; typos are forgiven"],
    top_n: Count = 3,
    source_pattern: str = "",
    expand: Annotated[str, "List the best match's contains, calls, imports or inherits"] = "",
    expand_top_n: Count = 20,
) -> Matches:
    """Find symbols, keys, sections, files or folders by name, best first."""
    from kodex_analysis.index.parts import parts_anywhere

    if not label.strip():
        raise UsageError("`label` is empty. Give a symbol's name or a path.")
    context.read_first([label])
    with open_graph(context) as graph:
        named = graph.index.matches(label) or parts_anywhere(graph.index, label)
        exact = [node for node in named if source_pattern in node.source_file]
        scores = dict.fromkeys(exact, 1.0)
        if len(exact) < top_n and (not exact or exact[0].label == label):
            from kodex_analysis.index.fuzzy import similar_nodes

            scores = dict(similar_nodes(graph.index, label, limit=top_n, path_part=source_pattern))
            scores |= dict.fromkeys(exact, 1.0)
        degrees = graph.degrees({node.id for node in scores})
        ranked = sorted(scores, key=lambda node: (-scores[node], node.is_test, -degrees[node.id]))
        result = Matches(
            candidates=[_match(graph, n, scores[n], degrees[n.id]) for n in ranked[:top_n]]
        )
        if len(exact) > top_n:
            result["more_exact_matches"] = len(exact) - top_n
        if expand and ranked:
            members = _members(graph, ranked[0], expand.strip().lower())
            result |= {
                "members": [node_json(member) for member in members[:expand_top_n]],
                "members_total": len(members),
                "members_relation": expand,
                "members_source": ranked[0].address,
            }
        return result


def _match(graph: Graph, node: Node, score: float, degree: int) -> Match:
    doc = graph.index.doc_comment(node)
    signature, doc = shorten(node.signature, 300), shorten(doc, 300)
    return compact(
        Match, **node_json(node), signature=signature, doc=doc, score=score, degree=degree
    )


def _members(graph: Graph, node: Node, relation: str) -> list[Node]:
    if relation in (CONTAINS, "method", "methods", "members"):
        from kodex_analysis.index.parts import parts_inside

        members = graph.index.children(node) + graph.index.members_apart(node)
        return members or parts_inside(graph.index, node)
    edges = sorted(graph.outgoing({node.id}, [relation]), key=lambda edge: edge.line)
    nodes = graph.index.nodes_by_id(edge.target_id for edge in edges)
    return list(dict.fromkeys(nodes[edge.target_id] for edge in edges))


@operation()
def query_graph(
    context: Context,
    question: Annotated[str, "Prose, or names of symbols"],
    depth: Offset = 3,
    token_budget: Count = 2000,
    format: Literal["text", "json", "mermaid"] = "text",
    mode: Annotated[Literal["bfs", "dfs"], "Breadth first, or each chain to its end"] = "bfs",
    source_pattern: str = "",
    community: Annotated[int | None, "An id from list_communities"] = None,
    exclude_hubs: Annotated[bool | int, "Do not walk through nodes above degree 50, or N"] = False,
) -> Neighbourhood | str:
    """The part of the code graph that a question is about, nearest first, within a budget."""
    from kodex_analysis.graph.neighbourhood import Walk
    from kodex_analysis.graph.seeds import seeds_for

    if not question.strip() or len(question) > _MAX_QUESTION:
        raise UsageError(f"`question` must have between 1 and {_MAX_QUESTION:,} characters.")
    budget = min(token_budget * _CHARACTERS_PER_TOKEN, MAX_REPLY) - 2 * len(_CUT)
    with open_graph(context) as graph:
        admits = _filter(graph, source_pattern, community)
        seeds = seeds_for(graph.index, question, source_pattern, admits)
        hub_degree = _HUB_DEGREE if exclude_hubs is True else exclude_hubs or None
        terms = {stem(word) for word in query_words(question)}
        visits = Walk(graph, depth, mode == "dfs", terms, admits, hub_degree).visits(seeds)
        nodes, edges, is_cut = _within(budget, visits, _RENDERERS[format])
    nothing = "No code matches the question. Try other words, a symbol's name, or semantic_search."
    remark = _CUT if is_cut else "" if nodes else nothing
    if format == "json":
        shape = _as_json(nodes.values(), edges, nodes)
        return compact(Neighbourhood, **shape, truncated=is_cut, hint=remark)
    text = _RENDERERS[format](nodes.values(), edges, nodes)
    if format == "mermaid":
        return "\n".join(filter(None, [MERMAID_HEADER, text, remark and f"  %% {remark}"]))
    return "\n".join(filter(None, [text, remark]))


def _filter(graph: Graph, path_part: str, community: int | None) -> Callable[[Node], bool]:
    if community is None:
        return lambda node: path_part in node.source_file
    communities = communities_of(graph.index)
    if not 0 <= community < len(communities.all):
        raise UsageError(f"There is no community {community}. list_communities gives their ids.")
    return lambda node: path_part in node.source_file and communities.of(node.id) == community


Renderer = Callable[[Iterable[Node], Iterable[Edge], dict[int, Node]], str]


def _within(
    budget: int, visits: Iterable["Visit"], render: Renderer
) -> tuple[dict[int, Node], list[Edge], bool]:
    """As many visits as fit, and at least one."""
    nodes: dict[int, Node] = {}
    edges: list[Edge] = []
    for node, joining in visits:
        budget -= len(render([node], joining, nodes | {node.id: node})) + 1
        if budget < 0 and nodes:
            return nodes, edges, True
        nodes[node.id] = node
        edges += joining
    return nodes, edges, False


def _as_json(shown: Iterable[Node], edges: Iterable[Edge], nodes: dict[int, Node]) -> Subgraph:
    uuids = {id_: node.uuid for id_, node in nodes.items()}
    return {
        "nodes": [node_json(node) for node in shown],
        "edges": [edge_json(edge, uuids) for edge in edges],
    }


_RENDERERS: dict[str, Renderer] = {
    "text": lambda shown, edges, nodes: "\n".join(
        [*map(node_line, shown), *(edge_line(edge, nodes) for edge in edges)]
    ),
    "json": lambda shown, edges, nodes: encode_reply(_as_json(shown, edges, nodes)),
    "mermaid": lambda shown, edges, _: "\n".join(mermaid_lines(shown, edges)),
}


@operation(writes=True)
def add_edge(
    context: Context,
    source: str,
    target: str,
    relation: Annotated[str, "Any word; `calls` also counts for find_callers"] = "related_to",
    description: str = "",
    remove: Annotated[bool, "Take back an edge that was added"] = False,
) -> AddedEdge:
    """Add an edge that no parser can see, such as a call through a queue. It is kept for good."""
    relation = "_".join(relation.lower().split())
    if not 0 < len(relation) <= _MAX_RELATION or not relation.isprintable() or relation == CONTAINS:
        raise UsageError("`relation` must be a short word other than `contains`, such as calls.")
    if len(description) > _MAX_DESCRIPTION:
        raise UsageError(f"`description` is over {_MAX_DESCRIPTION:,} characters. Write a note.")
    ends = context.index.lookup(source), context.index.lookup(target)
    if part := next((end for end in ends if not end.id), None):
        raise UsageError(f"{part.address} is no node of the graph. Name its file instead.")
    edges = context.checkout.added_edges
    if remove:
        status = "removed" if edges.remove(*ends, relation) else "not_found"
    else:
        edges.add(*ends, relation, description)
        status = "saved"
    source_json, target_json = map(node_json, ends)
    return {"status": status, "source": source_json, "target": target_json, "relation": relation}
