"""Saying what changed, for a person."""

import difflib
from collections.abc import Iterator, Sequence
from textwrap import dedent

from kodex_analysis.equivalence.shapes import shape_of, value_of
from kodex_analysis.equivalence.token_diff import respelt_as_now
from kodex_analysis.renames.excerpts import Excerpt
from kodex_analysis.system.copies import replace
from kodex_analysis.system.prose import first_few
from kodex_analysis.system.symbols import FIELD
from kodex_knowledge.anchors.verdict import Candidate, Difference, Verdict
from kodex_knowledge.anchors.versions import UNSEEN, Constant, Version
from kodex_knowledge.formats.digests import digest_of

MAX_DIFF_LINES = 200

_LISTED = 4
_SHORT_VALUE = 40
_TIE = 0.6


def as_changed(verdict: Verdict, difference: Difference) -> Verdict:
    """The verdict on code that differs, with the difference in words."""
    now, old, constants = verdict.code, difference.confirmed, difference.constants
    if not difference.companions:
        old, now = (replace(each, companions=()) for each in (old, now))
    before = _shown(old, [constant for constant, _ in constants])
    after = _shown(now, [constant for _, constant in constants if constant])
    respelt = replace(old, text=respelt_as_now(old, now) if difference.text else now.text)
    # Made of shapes, so that reformatting a dismissed change does not bring it back.
    cause = digest_of(
        shape_of(now.path, now.text).tokens,
        now.members,
        [new and value_of(new.path, new.text) for _, new in constants],
        *(shape_of(now.path, text).tokens for text in other_texts(difference, now)),
    )
    clauses = [*_own_changes(difference, now), *(constant_change(*c) for c in constants[:_LISTED])]
    if len(constants) > _LISTED:
        clauses.append(f"{len(constants) - _LISTED} more constants changed")
    return replace(
        verdict,
        state="changed",
        difference=difference,
        cause=cause,
        reason="; ".join(filter(None, (*clauses, move_between(old, now)))),
        diff=unified_diff(old, _shown(respelt, [c for c, _ in constants]), now, after),
        confirmed_text=before,
        current_text=after,
    )


def other_texts(difference: Difference, now: Version) -> Iterator[str]:
    """What differs besides its own text and the values of its constants."""
    yield from now.companions if difference.companions else ()
    for old, new in difference.constants:
        if new and _has_same_value(old, new):
            yield new.text
        yield from new.companions if new and new.companions != old.companions else ()


def _has_same_value(old: Constant, new: Constant) -> bool:
    return value_of(old.path, old.text) == value_of(new.path, new.text)


def move_between(old: Excerpt, now: Excerpt) -> str:
    if old.path != now.path:
        return f"it was {old.address}"
    return f"it was {old.qualified_name}" if old.qualified_name != now.qualified_name else ""


def reason_for_absence(code: Version, candidates: Sequence[Candidate]) -> str:
    if code.kind == UNSEEN:
        gone = f"nothing is named {code.qualified_name}" + (f" in {code.path}" * bool(code.path))
    elif not code.place.name:
        gone = f"{code.path} is gone"
    else:
        gone = f"{code.qualified_name} is gone from {code.path}"
    likely = [c.node.address for c in candidates if c.confidence >= _TIE]
    return f"{gone}; it may have become {' or '.join(likely[:_LISTED])}" if likely else gone


def _own_changes(difference: Difference, now: Version) -> Iterator[str]:
    if difference.text:
        yield f"its {_changed_part(difference.confirmed, now)} changed"
    if difference.companions and not difference.text:
        yield _companion_change(difference.confirmed, now)
    if difference.wrapper:
        yield f"{difference.wrapper} now adds logic around it"
    if difference.members_added:
        yield f"it gained {first_few(difference.members_added, _LISTED)}"
    if difference.members_removed:
        yield f"it lost {first_few(difference.members_removed, _LISTED)}"


def _companion_change(old: Version, now: Version) -> str:
    if now.kind in ("constant", FIELD):
        return "its value changed"
    if old.has_all_overloads:
        return "one of its overloads changed"
    is_namesake = any(old.name in text for text in (*old.companions, *now.companions))
    return f"another definition of {now.name} changed" if is_namesake else "its trait changed"


def _changed_part(old: Excerpt, now: Excerpt) -> str:
    if now.kind == "constant":
        return "value"
    if now.kind == FIELD:
        return "declaration"
    if now.kind not in ("function", "method"):
        return "header or fields"
    before, after = (shape_of(e.path, e.text) for e in (old, now))
    unhinted = {shape_of(e.path, e.text, hints=False).tokens for e in (old, now)}
    if len(unhinted) == 1 and before.tokens != after.tokens:
        return "type hints"
    if not (before.body_start or after.body_start):
        return "declaration"
    if before.header == after.header:
        return "logic"
    return "signature" if before.body == after.body else "signature and logic"


def constant_change(old: Constant, new: Constant | None) -> str:
    if new is None:
        return f"the constant {old.name}, which it reads, is gone"
    values = [_value(constant) for constant in (old, new)]
    how = " from {} to {}".format(*values) if all(values) and not _has_same_value(old, new) else ""
    return f"the constant {new.name}, which it reads, changed{how}"


def _value(constant: Constant) -> str:
    """Empty unless it is short."""
    after_name = constant.text.partition(constant.name)[2]
    value = after_name.split("=", 1)[-1].strip().removesuffix(";")
    return value if len(value) <= _SHORT_VALUE and "\n" not in value else ""


def _shown(code: Version, constants: Sequence[Constant]) -> str:
    members = [f"    {name} …" for name in code.members]
    own = "\n".join([dedent(code.text), *members])
    return "\n\n".join([*map(shown_constant, constants), own, *code.companions]) + "\n"


def shown_constant(constant: Constant) -> str:
    return "\n".join([dedent(constant.text), *constant.companions])


def unified_diff(old: Excerpt, before: str, now: Excerpt, after: str) -> str:
    lines = list(
        difflib.unified_diff(
            before[:-1].split("\n"),
            after[:-1].split("\n"),
            f"{old.address} (confirmed)",
            f"{now.address} (now)",
            lineterm="",
        )
    )
    if len(lines) > MAX_DIFF_LINES:
        lines[MAX_DIFF_LINES:] = [f" … and {len(lines) - MAX_DIFF_LINES} more lines"]
    return "\n".join(lines) + "\n"
