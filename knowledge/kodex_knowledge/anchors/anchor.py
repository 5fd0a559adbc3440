"""One tie between a note and code, as one checkout holds it."""

from typing import NamedTuple

from kodex_analysis.files.paths import name_of
from kodex_analysis.system.address import lines_label
from kodex_analysis.system.symbols import PLACE_KINDS
from kodex_knowledge.anchors.verdict import (
    LIBRARY,
    PATTERN_KINDS,
    SPAN,
    AnchorReport,
    Relevance,
    Verdict,
)
from kodex_knowledge.anchors.versions import MAX_SHARED_VERSIONS, MAX_VERSIONS, UNSEEN, Version

#: The relation of an anchor on a test that proves the note.
PROOF = "proved_by"
#: These would stand while the test in them was rewritten, so they prove nothing.
TOO_WIDE_FOR_A_PROOF = PLACE_KINDS | PATTERN_KINDS | {"class", "namespace"}
#: The relation of a place from which the note's code may be used. It is never reported.
ALLOWED = "only_from"


class Anchor(NamedTuple):
    id: int
    note_id: int
    relation: str
    tracked: bool
    shared: bool
    edition: int
    versions: tuple[Version, ...]  # oldest first; never empty
    verdict: Verdict | None  # of the checkout that read it
    claim: str = ""  # the note's title and text
    required: bool = False
    restricted: bool = False  # these two say which rules its note is
    together: bool = False

    @property
    def is_proof(self) -> bool:
        return self.relation == PROOF

    @property
    def stands(self) -> bool:
        """Whether, as a proof, it vouches for its note."""
        return self.is_fresh and self.latest.kind not in TOO_WIDE_FOR_A_PROOF

    @property
    def is_allowed(self) -> bool:
        return self.relation == ALLOWED

    @property
    def role(self) -> str:
        """Two anchors of a note may be on the same code only in different roles."""
        return self.relation if self.is_proof or self.is_allowed else ""

    @property
    def is_subject(self) -> bool:
        return not self.role

    @property
    def is_side(self) -> bool:
        """One of the places that change together."""
        return self.together and self.is_subject and self.tracked and self.latest.kind != LIBRARY

    @property
    def latest(self) -> Version:
        """The code as it was last seen here, or else as it was last confirmed."""
        return self.verdict.code if self.verdict else self.versions[-1]

    @property
    def present(self) -> bool:
        return self.verdict is not None and self.verdict.present

    @property
    def is_fresh(self) -> bool:
        """Checked, and found to be so."""
        return bool(self.verdict and self.verdict.state == "fresh" and not self.verdict.unchecked)

    @property
    def lies_in_a_path(self) -> bool:
        is_seen = self.verdict and self.verdict.present and not self.verdict.unchecked
        return bool(is_seen) and self.latest.kind not in PATTERN_KINDS

    @property
    def paths(self) -> set[str]:
        """Where its code is, was confirmed, or may have gone."""
        candidates = self.verdict.candidates if self.verdict else ()
        versions = (*self.versions, self.latest)
        return {*(v.path for v in versions), *(each.node.source_file for each in candidates)}

    @property
    def watched_paths(self) -> set[str]:
        """A change anywhere else matters only to a verdict that `depends_on_other_files`."""
        return self.paths.union(self.verdict.rests_on if self.verdict else ())

    def with_version(self, version: Version, *, keep_earlier: bool) -> "Anchor":
        earlier = self.versions if keep_earlier else ()
        kept = [
            v
            for v in earlier
            if v.kind != UNSEEN and not (v.moment or v.equals(version) or version.completes(v))
        ]
        limit = MAX_SHARED_VERSIONS if self.shared else MAX_VERSIONS
        return self._replace(versions=(*kept, version)[-limit:])

    def _relevance(self, verdict: Verdict, is_proved: bool) -> tuple[Relevance, str]:
        if verdict.state != "changed":
            return "", ""
        if self.required:
            return "likely", "" if verdict.relevance == "unlikely" else verdict.why
        if is_proved and not self.is_proof:
            return "unlikely", "the tests that prove the note are unchanged"
        return verdict.relevance or "likely", verdict.why

    def report(self, *, is_proved: bool = False) -> AnchorReport:
        verdict, code = self.verdict, self.latest
        assert verdict is not None
        relevance, why = self._relevance(verdict, is_proved)
        reason = "; ".join(filter(None, (verdict.reason, why * (relevance == "likely"))))
        reason = reason or verdict.why  # all there is to say of a cause outside its own text
        if is_proved and relevance == "unlikely":
            reason += f"; {why}"  # or a glaring change would be called unlikely with no cause given
        return AnchorReport(
            anchor_id=self.id,
            note_id=self.note_id,
            state=verdict.state,
            relation=self.relation,
            tracked=self.tracked,
            label=_label(verdict),
            qualified_name=code.qualified_name,
            kind=code.kind,
            source_file=code.path,
            line=verdict.line,
            end_line=verdict.end_line,
            node_uuid=verdict.uuid if verdict.present else None,
            lost_node_uuid=None if verdict.present else verdict.uuid,
            unchecked=verdict.unchecked,
            difference=verdict.difference,
            relevance=relevance,
            why=why,
            cause=verdict.cause,
            reason=reason or (verdict.unchecked and f"unchecked: {verdict.unchecked}"),
            diff=verdict.diff,
            confirmed_text=verdict.confirmed_text,
            current_text=verdict.current_text,
            candidates=verdict.candidates,
        )


def _label(verdict: Verdict) -> str:
    code = verdict.code
    if code.kind == SPAN:
        return lines_label(verdict.line, verdict.end_line, code.qualified_name.rpartition("@")[0])
    if code.kind in PATTERN_KINDS:
        return code.path
    return code.name if code.place.name else name_of(code.path)
