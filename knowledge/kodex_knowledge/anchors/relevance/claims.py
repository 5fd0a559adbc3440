"""A verdict weighed against its note, and against what the note mentions nearby."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from kodex_analysis.system.address import Address
from kodex_analysis.system.copies import replace
from kodex_analysis.system.symbols import CALLABLE_KINDS
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code
from kodex_knowledge.anchors.relevance.edits import judge_edit, named
from kodex_knowledge.anchors.relevance.skips import hiding_name, skips_around
from kodex_knowledge.anchors.relevance.surroundings import Shift, Surroundings, terms_to_watch
from kodex_knowledge.anchors.relevance.words import terms_in, terms_of
from kodex_knowledge.anchors.verdict import Verdict
from kodex_knowledge.formats.digests import digest_of

_LISTED = 3
_SKIPS = "skipped by"


def with_surroundings(code: Code, anchor: Anchor, verdict: Verdict) -> Verdict:
    """A verdict that was just captured, with what `weighed` will compare."""
    version, around = verdict.code, Surroundings(code, verdict)
    if anchor.is_proof:
        marks = " ".join(skips_around(code, verdict))
        details = {**version.details, _SKIPS: marks} if marks else version.details
        return replace(verdict, code=replace(version, details=details))
    if not (terms := terms_to_watch(anchor, version)):
        return verdict
    version = replace(version, terms=terms, holders=tuple(around.holders(terms)))
    watched = around.paths if version.holders else {version.path}
    return replace(verdict, code=version, rests_on=tuple(watched))


def weighed(code: Code, anchor: Anchor, verdict: Verdict) -> Verdict:
    if not anchor.tracked:
        return verdict
    if anchor.is_proof:
        return _as_proof(code, anchor, verdict)
    if verdict.difference and not verdict.relevance:
        is_likely, why = judge_edit(anchor.claim, verdict.difference, verdict.code)
        verdict = replace(verdict, relevance="likely" if is_likely else "unlikely", why=why)
    if (
        verdict.relevance == "likely"
        and not verdict.why
        and verdict.code.kind not in CALLABLE_KINDS
    ):
        gone = terms_in(verdict.confirmed_text) - terms_in(verdict.current_text)
        if term := next((term for term in terms_of(anchor.claim) if term in gone), None):
            verdict = replace(verdict, why=named(term, "was removed"))
    versions = [version for version in reversed(anchor.versions) if version.terms]
    if not versions:
        return verdict
    around, mentioned = Surroundings(code, verdict), terms_of(anchor.claim)
    # One from before the note named a value would vouch for any.
    watched = mentioned.keys() & versions[0].terms
    versions = [version for version in versions if watched.issubset(version.terms)]
    shifts = min((around.shifts(version, anchor.claim) for version in versions), key=len)
    verdict = replace(verdict, rests_on=(*verdict.rests_on, *around.paths))
    if broken := around.half_typed_file(shifts):
        return replace(verdict, unchecked=f"{broken} has a syntax error")
    return _with_shifts(verdict, around, shifts) if shifts else verdict


def _as_proof(code: Code, anchor: Anchor, verdict: Verdict) -> Verdict:
    if verdict.state == "changed":
        return replace(verdict, relevance="likely", why="it is the test that proves the note")
    known = {mark for v in anchor.versions for mark in v.details.get(_SKIPS, "").split()}
    if marks := [mark for mark in skips_around(code, verdict) if mark not in known]:
        reason = f"the test that proves the note may be skipped by `{marks[0]}`"
        return replace(verdict, state="changed", reason=reason, cause=digest_of(marks))
    if all(names := [hiding_name(version, verdict.code) for version in anchor.versions]):
        reason = f"the test that proves the note may not be run under the name `{names[-1]}`"
        return replace(verdict, state="changed", reason=reason, cause=digest_of(names[-1]))
    return verdict


def _with_shifts(verdict: Verdict, around: Surroundings, shifts: Sequence[Shift]) -> Verdict:
    mentioned = {shift.before.address: shift for shift in reversed(shifts)}
    why = "; ".join(
        named(shift.term, f"{'entered' if shift.entered else 'left'} {_short(shift)}")
        for shift in shifts[:_LISTED]
    )
    diff, before, after = [], [], []
    for address, first in sorted(mentioned.items())[:_LISTED]:
        old, new = _lines(around, first, [s for s in shifts if s.before.address == address])
        diff += [f"--- {address} (confirmed)", f"+++ {address} (now)"]
        diff += [f"@@ -1,{len(old)} +1,{len(new)} @@", *(f"-{line}" for line in old)]
        diff += [f"+{line}" for line in new]
        before += [f"{address}:", *old]
        after += [f"{address}:", *new]
    return replace(
        verdict,
        state="changed",
        relevance="likely",
        why=why,
        cause=digest_of(verdict.cause, [(s.term, s.before.address, s.entered) for s in shifts]),
        diff=verdict.diff + "\n".join(diff) + "\n",
        confirmed_text=verdict.confirmed_text + "\n".join(before) + "\n",
        current_text=verdict.current_text + "\n".join(after) + "\n",
        depends_on_other_files=True,
    )


def _short(shift: Shift) -> str:
    return Address.parse(shift.before.address).name or "the file"


def _lines(
    around: Surroundings, first: Shift, shifts: Sequence[Shift]
) -> tuple[list[str], list[str]]:
    """The lines that lost a term, and those that gained one or took their place."""

    def spelling(lines: str, entered: bool) -> Iterator[str]:
        terms = {shift.term for shift in shifts if shift.entered == entered}
        return (line for line in lines.split("\n") if terms & terms_in(line))

    old = list(spelling(first.before.lines, entered=False))
    present = [line.strip() for line in around.present_lines(first)] if old else []
    successors = (match for line in old for match in get_close_matches(line, present, n=1))
    return old, list(dict.fromkeys([*successors, *spelling(first.after.lines, entered=True)]))
