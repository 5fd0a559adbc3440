"""The tests that prove a note. kodex watches them, and never runs them."""

from collections.abc import Sequence

from kodex_analysis.graph.calls import USES, callers
from kodex_analysis.graph.edges import Graph
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.symbols import CALLABLE_KINDS, Node
from kodex_knowledge.anchors import Target, Write
from kodex_knowledge.anchors.anchor import PROOF, TOO_WIDE_FOR_A_PROOF
from kodex_knowledge.anchors.relevance.words import words_of
from kodex_knowledge.anchors.verdict import Buffers
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note

_STEPS = 4
_MOST_READ = 300
_LEAST_WORDS = 2


def checked_proofs(targets: Sequence[Target]) -> Sequence[Target]:
    for target in targets:
        if target.kind in TOO_WIDE_FOR_A_PROOF:
            raise UsageError(
                f"`proved_by` takes single tests, and {target.address} is a {target.kind}. "
                "Name a test function, or its lines as path:FIRST-LAST."
            )
    return targets


def prepare_proofs(
    checkout: Checkout, note: Note, tests: Sequence[Target], buffers: Buffers | None
) -> Write:
    """To make these the note's proofs, as they are now, in place of those that it had."""
    anchors = checkout.anchors
    attach = anchors.prepare_attach(note, checked_proofs(tests), buffers, relation=PROOF)
    return anchors.replacing(PROOF, attach)


def suggest_proof(checkout: Checkout, note: Note, code: Sequence[Node]) -> Node | None:
    """The test that reaches the code and shares most of the note's words."""
    index, wanted = checkout.index, words_of(note.claim)
    # Every test of a function spells its name.
    wanted -= {word for node in code for word in words_of(node.qualified_name)}
    graph, start = Graph(index), [node for node in code if node.id]
    tests = [each.node for each in callers(graph, start, _STEPS, USES) if _is_test(each.node)]
    if tests and all(node.kind in CALLABLE_KINDS for node in start):
        # A test may only list a function, among so many others that it shares words by chance.
        calling = {each.node.id for each in callers(graph, start, _STEPS)}
        tests = [test for test in tests if test.id in calling or wanted & words_of(test.label)]
    tests = tests[:_MOST_READ]
    lines = {path: index.lines(path) for path in {t.source_file for t in tests}}

    def shared(test: Node) -> tuple[int, int]:
        text = b" ".join(lines[test.source_file][test.start_line - 1 : test.end_line])
        in_name = len(wanted & words_of(test.label))
        return in_name + len(wanted & words_of(text.decode(errors="replace"))), in_name

    best = max(tests, key=shared, default=None)
    return best if best and shared(best)[0] >= _LEAST_WORDS else None


def _is_test(node: Node) -> bool:
    is_named_so = "test" in node.qualified_name.lower()
    return (
        node.kind in CALLABLE_KINDS and is_named_so and (node.is_test or "tests." in node.address)
    )
