"""Saying what became of a span, for a person."""

from collections.abc import Iterator, Sequence
from textwrap import dedent

from kodex_analysis.equivalence.shapes import value_of
from kodex_analysis.equivalence.statements import statements_shape
from kodex_analysis.system.copies import replace
from kodex_knowledge.anchors.reasons import (
    constant_change,
    other_texts,
    shown_constant,
    unified_diff,
)
from kodex_knowledge.anchors.spans.comparison import IF, UNLESS, essence_of
from kodex_knowledge.anchors.spans.imprints import Imprint
from kodex_knowledge.anchors.verdict import Difference, Verdict
from kodex_knowledge.anchors.versions import Constant, Version
from kodex_knowledge.formats.digests import digest_of

_QUOTED = 60
_LISTED = 3


def as_changed_span(verdict: Verdict, difference: Difference, is_likely: bool) -> Verdict:
    old, now, constants = difference.confirmed, verdict.code, difference.constants
    removed, added = difference.members_removed, difference.members_added
    before = _shown(old, removed, [each.before for each in constants])
    after = _shown(now, added, [each.after for each in constants if each.after])
    clauses = [*_own_changes(difference), *(constant_change(*c) for c in constants[:_LISTED])]
    if Imprint(old).home != Imprint(now).home:
        clauses.append(f"it was in {Imprint(old).home}")
    return replace(
        verdict,
        state="changed",
        difference=difference,
        relevance="likely" if is_likely else "unlikely",
        why="" if is_likely else "its first statement and most of the rest still stand",
        # Made of shapes, so that reformatting a dismissed change does not bring it back.
        cause=digest_of(
            _shape(now),
            [condition.replace(" ", "") for condition in (*removed, *added)],
            [new and value_of(new.path, new.text) for _, new in constants],
            *other_texts(difference, now),
        ),
        reason="; ".join(clauses),
        diff=unified_diff(old, before, now, after),
        confirmed_text=before,
        current_text=after,
    )


def why_gone(version: Version) -> str:
    first_line = version.text.strip().partition("\n")[0]
    return f"{_quoted(first_line)} is gone from {Imprint(version).home}"


def _shape(version: Version) -> Sequence[str]:
    now = Imprint(version)
    if now.by_lines:
        return essence_of(version)
    return statements_shape(version.path, dedent(version.text), now.local_names)


def _own_changes(difference: Difference) -> Iterator[str]:
    if difference.text:
        yield f"its {'text' if Imprint(difference.confirmed).by_lines else 'code'} changed"
    removed, added = difference.members_removed, difference.members_added
    if removed and added:
        old, new = _condition(removed[0]), _condition(added[0])
        yield f"a condition around it changed from {old} to {new}"
    elif removed or added:
        yield f"it is {'now' if added else 'no longer'} under {_condition((*added, *removed)[0])}"


def _condition(condition: str) -> str:
    if condition.startswith(UNLESS):
        return f"the `else` of {_quoted(condition.removeprefix(UNLESS))}"
    return _quoted(condition.removeprefix(IF))


def _quoted(code: str) -> str:
    return f"`{code if len(code) <= _QUOTED else code[:_QUOTED] + '…'}`"


def _shown(version: Version, conditions: Sequence[str], constants: Sequence[Constant]) -> str:
    around = [f"… under {_condition(condition)}" for condition in conditions]
    own = "\n".join([*around, dedent(version.text)])
    return "\n\n".join([*map(shown_constant, constants), own]) + "\n"
