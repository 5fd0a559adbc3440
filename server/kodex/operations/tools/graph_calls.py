"""Who calls what."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired, TypedDict, cast

from kodex.operations.context import Context
from kodex.operations.graph_views import check_relations, open_graph
from kodex.operations.parameters import Count, Offset
from kodex.operations.registry import operation
from kodex.operations.replies import PAGE_SIZE, compact
from kodex.operations.shapes import NodeJson, node_json
from kodex_analysis.graph import calls
from kodex_analysis.graph.edges import CALLS, REFERENCES, Edge, Graph
from kodex_analysis.graph.paths import find_paths
from kodex_analysis.graph.unresolved import Unresolved, unresolved_calls_from, unresolved_uses
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.index.lookup import picks_one_overload
from kodex_analysis.index.stages import Stage
from kodex_analysis.parts.formats import PART_KINDS
from kodex_analysis.system.symbols import FOLDER_KINDS, PLACE_KINDS, Node

_DECORATOR = re.compile(r"\s*(?:@|#?\[)([\w.:]{1,80})")
_INERT_DECORATORS = ("staticmethod", "classmethod", "property", "inline", "derive", "cfg", "allow")
_LISTED_LINES = 100
_LISTED_NAMESAKES = 5
_MOST_ENDS = 200


class Subject(TypedDict):
    target: list[NodeJson]
    other_candidates: NotRequired[list[NodeJson]]


class _Reached(NodeJson):
    certainty: str
    depth: int
    evidence: NotRequired[str | None]
    via: NotRequired[str]


class ReachedJson(_Reached):
    call_lines: list[int]
    more_call_lines: NotRequired[int]


class UnresolvedCall(NodeJson):
    name: str
    call_lines: list[int]
    use: str


class Reference(_Reached):
    lines: list[int]
    more_lines: NotRequired[int]


class _Listing(TypedDict):
    count: int
    unresolved: int
    external: NotRequired[int]
    hint: NotRequired[str]
    callers: NotRequired[list[ReachedJson]]
    callees: NotRequired[list[ReachedJson]]
    unresolved_calls: NotRequired[list[UnresolvedCall]]
    references: NotRequired[list[Reference]]
    reference_count: NotRequired[int]
    next_offset: NotRequired[int]
    unlinked_files: NotRequired[list[str]]  # kodex failed on them, so their calls are not counted


class Calls(Subject, _Listing):
    depth: int


class Step(NodeJson, total=False):
    relation: str
    certainty: str
    call_line: int


class Chain(TypedDict):
    chain: str
    length: int
    certainty: str
    steps: list[Step]


_Ends = TypedDict("_Ends", {"from": str, "to": str})


class Trace(_Ends):
    paths_found: int
    paths: list[Chain]
    from_candidates: NotRequired[list[str]]
    to_candidates: NotRequired[list[str]]


@operation(early=Stage.EDGES)
def find_callers(
    context: Context,
    label: Annotated[str, "A name, Class.method, path::name or path:LINE"],
    depth: Count = 1,
    top_n: Count | None = None,
    source_pattern: str = "",
    list_unresolved: bool = False,
    offset: Offset = 0,
) -> Calls:
    """Who calls a symbol, each `certain` or `probable`; `references` use it without a call.

    `unresolved` counts other places that spell its name; `list_unresolved` lists those instead.
    """
    context.check_readable([label])
    with open_graph(context) as graph:
        start, subject = _start(graph, label, top_n, source_pattern)
        found = calls.callers(graph, start, depth)
        referring = calls.callers(graph, start, 1, [REFERENCES])
        unresolved = unresolved_uses(
            graph.index, start, [e for e in (*found, *referring) if e.depth == 1]
        )
        result = _listing(graph, "callers", found, unresolved, list_unresolved, offset)
        if unresolved and not list_unresolved:
            result["hint"] = (
                f"{len(unresolved):,} more places spell this name but could not be resolved. "
                "Pass list_unresolved=true to list them."
            )
        elif subject["target"][0]["kind"] in PART_KINDS:
            result["hint"] = (
                "Uses of a key, column or section are not tracked. Search for its name."
            )
        elif not (found or referring or unresolved) and (marks := _decorators(graph, start)):
            result["hint"] = f"It is marked {marks}, so a framework may call it."
        shown = [] if list_unresolved else referring[offset : offset + PAGE_SIZE]
        result["references"] = [_reference_json(each) for each in shown]
        if shown and offset + PAGE_SIZE < len(referring):
            result["next_offset"] = offset + PAGE_SIZE
        return {**subject, "depth": depth, **result, "reference_count": len(referring)}


@operation(early=Stage.EDGES)
def find_callees(
    context: Context,
    label: str,
    depth: Count = 1,
    top_n: Count | None = None,
    source_pattern: str = "",
    list_unresolved: bool = False,
    offset: Offset = 0,
) -> Calls:
    """What a symbol calls in this project.

    `unresolved` counts its calls with no target here, `external` of them to libraries.
    """
    context.check_readable([label])
    with open_graph(context) as graph:
        start, subject = _start(graph, label, top_n, source_pattern)
        found = calls.callees(graph, start, depth)
        unresolved = unresolved_calls_from(graph.index, start)
        result = _listing(graph, "callees", found, unresolved, list_unresolved, offset)
    result["external"] = sum(call.external for call in unresolved)
    return {**subject, "depth": depth, **result}


@operation()
def trace_call_path(
    context: Context,
    from_: str,
    to: str,
    max_depth: Count = 8,
    relations: Annotated[list[str] | None, "The kinds of edge to follow; by default calls"] = None,
) -> Trace:
    """The chains of calls by which one symbol reaches another: up to 20, shortest first.

    A name that several symbols have stands for them all: each chain says which it joins.
    """
    with open_graph(context) as graph:
        check_relations(graph, relations or ())
        sources, targets = (_ends(graph, name) for name in (from_, to))
        paths = find_paths(
            graph,
            [node.id for node in sources],
            [node.id for node in targets],
            max_depth=max_depth,
            relations=relations or [CALLS],
        )
        nodes = graph.index.nodes_by_id({end for path in paths for e in path for end in e[:2]})
    (start, starts), (end, ends) = _named(from_, sources), _named(to, targets)
    chains = [_path_json(path, nodes) for path in paths]
    result: Trace = {"from": start, "to": end, "paths_found": len(paths), "paths": chains}
    result.update({"from_candidates": starts, "to_candidates": ends})
    return compact(Trace, **result)


def _ends(graph: Graph, name: str) -> list[Node]:
    named = _start(graph, name, _MOST_ENDS)[0]
    return [node for node in named if not node.is_test] or named


def _named(as_asked: str, nodes: Sequence[Node]) -> tuple[str, list[str]]:
    """An end's address or, if it has several, the name that was asked for and the first few."""
    addresses = list(dict.fromkeys(node.address for node in nodes))
    return (addresses[0], []) if len(addresses) == 1 else (as_asked, addresses[:_LISTED_NAMESAKES])


def _start(
    graph: Graph, name: str, top_n: int | None = None, path_part: str = ""
) -> tuple[list[Node], Subject]:
    """The nodes that a question is about, and what the answer says of that choice.

    Product code wins over a namesake in the tests. Any other choice needs `top_n`.
    """
    index = graph.index
    named = index.matches(name) or [index.lookup(name)]
    if named[0].kind in FOLDER_KINDS:  # it makes no calls, but a function may share its name
        named = [node for node in index.named(name) if node.kind not in PLACE_KINDS] or named
    candidates = [node for node in named if path_part in node.source_file]
    if not candidates:
        raise UnknownSymbolError(f"{name!r} is in no path that holds {path_part!r}. It is:", named)
    chosen = [node for node in candidates if not node.is_test] or candidates
    if len(candidates) > 1 and (top_n or len(chosen) > 1):
        degrees = graph.degrees({node.id for node in candidates})
        candidates.sort(key=lambda node: (node.is_test, -degrees[node.id]))
        if not top_n:
            raise UnknownSymbolError(f"{name!r} could mean any of these. Name one:", candidates)
        chosen = candidates[:top_n]
    result: Subject = {"target": [node_json(node) for node in chosen]}
    if others := [node for node in candidates if node not in chosen]:
        result["other_candidates"] = [node_json(node) for node in others[:_LISTED_NAMESAKES]]
    if picks_one_overload(name, chosen[0]):
        return chosen, result
    return [each for node in chosen for each in calls.with_overloads(index, node)], result


def _decorators(graph: Graph, nodes: Sequence[Node]) -> str:
    lines = (
        line.decode(errors="replace")
        for node in nodes
        for line in graph.index.lines(node.source_file)[node.start_line - 1 : node.line]
    )
    marks = (found[1] for line in lines if (found := _DECORATOR.match(line)))
    return ", ".join(dict.fromkeys(mark for mark in marks if mark not in _INERT_DECORATORS))


def _listing(
    graph: Graph,
    key: Literal["callers", "callees"],
    found: Sequence[calls.Reached],
    unresolved: Sequence[Unresolved],
    list_unresolved: bool,
    offset: int,
) -> _Listing:
    shown = slice(offset, offset + PAGE_SIZE)
    listing: _Listing = {"count": len(found), "unresolved": len(unresolved)}
    listing[key] = [] if list_unresolved else [_reached_json(each) for each in found[shown]]
    if list_unresolved:
        nodes = graph.index.nodes_by_id(call.source_id for call in unresolved[shown])
        listing["unresolved_calls"] = [
            {
                **node_json(nodes[call.source_id]),
                "name": call.name,
                "call_lines": [call.line],
                "use": call.kind,
            }
            for call in unresolved[shown]
        ]
    if shown.stop < len(unresolved if list_unresolved else found):
        listing["next_offset"] = shown.stop
    if unlinked := graph.index.unlinked():
        listing["unlinked_files"] = [file.path for file in unlinked[:PAGE_SIZE]]
    return listing


def _reference_json(reached: calls.Reached) -> Reference:
    keys = {"call_lines": "lines", "more_call_lines": "more_lines"}
    return cast(Reference, {keys.get(k, k): v for k, v in _reached_json(reached).items()})


def _reached_json(reached: calls.Reached) -> ReachedJson:
    return compact(
        ReachedJson,
        **node_json(reached.node),
        certainty="probable" if reached.evidence else "certain",
        call_lines=sorted(reached.call_lines)[:_LISTED_LINES],
        depth=reached.depth,
        more_call_lines=max(0, len(reached.call_lines) - _LISTED_LINES),
        evidence=reached.evidence,
        via=reached.via.qualified_name if reached.depth > 1 else "",
    )


def _path_json(path: Sequence[Edge], nodes: dict[int, Node]) -> Chain:
    """Each step but the last says how, and on which of its lines, it reaches the next."""
    steps = [
        Step(
            **node_json(nodes[e.source_id]),
            relation=e.relation,
            certainty=e.certainty,
            call_line=e.line,
        )
        for e in path
    ]
    steps.append(compact(Step, **node_json(nodes[path[-1].target_id])))
    return {
        "chain": " → ".join(step["qualified_name"] for step in steps),
        "length": len(path),
        "certainty": "probable" if any(edge.evidence for edge in path) else "certain",
        "steps": steps,
    }
