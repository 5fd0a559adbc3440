"""Working out each anchor's verdict from the code as it is now, whatever its kind."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from kodex_analysis.files.globs import glob_matches, is_glob
from kodex_analysis.files.left_out import LeftOut
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.system.copies import replace
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code
from kodex_knowledge.anchors.history import History
from kodex_knowledge.anchors.inventory import Inventory
from kodex_knowledge.anchors.kinds.kind import MAX_CANDIDATES, Kind, Match
from kodex_knowledge.anchors.kinds.registry import KINDS
from kodex_knowledge.anchors.merges import merged_versions
from kodex_knowledge.anchors.reasons import reason_for_absence
from kodex_knowledge.anchors.relevance.claims import weighed, with_surroundings
from kodex_knowledge.anchors.verdict import Candidate, Target, Verdict
from kodex_knowledge.anchors.versions import ASSUMED, UNSEEN, Version
from kodex_knowledge.formats.digests import digest_of

#: A syntax error that is saved and left for longer is taken as it stands.
PATIENCE_SECONDS = 600

_TRAIL = 8
_CONCLUSIVE = 1.05


class Judge:
    """Good for one state of the code. It stores nothing."""

    def __init__(
        self, code: Code, inventory: Inventory, history: History, hints: Mapping[int, Version]
    ) -> None:
        self.code, self._inventory, self._history = code, inventory, history
        self._left_out = LeftOut(code.index.root)
        self._kinds = [kind(code, inventory, hints) for kind in KINDS]

    def kind_of(self, code: Version | Target) -> Kind[Any]:
        return next((kind for kind in self._kinds if code.kind in kind.names), self._kinds[-1])

    def resolve(self, name: str) -> Target | None:
        return next(filter(None, (kind.resolve(name) for kind in self._kinds)), None)

    def is_on(self, anchor: Anchor, target: Target) -> bool:
        kind = self.kind_of(target)
        return anchor.present and kind is self.kind_of(anchor.latest) and kind.is_on(anchor, target)

    def judge(self, anchors: Sequence[Anchor]) -> list[Anchor]:
        """Each with a new verdict. One that only named its code has a version once it is found."""
        anchors = sorted(map(self._resolved, anchors), key=lambda anchor: anchor.latest.path)
        known = [a for a in anchors if a.latest.kind != UNSEEN and not self._why_left_out(a.latest)]
        # File by file, so that each is parsed once and need not be kept until the end.
        done = {
            a.id: self._verdict(a, match)
            for a in known
            if (match := self.kind_of(a.latest).in_place(a))
        }
        sought = [a for a in known if a.id not in done]
        matches: dict[int, Match[Any]] = {}
        for kind in self._kinds:
            matches |= kind.locate([a for a in sought if self.kind_of(a.latest) is kind])
        return [
            self._with(a, done.get(a.id) or self._verdict(a, matches.get(a.id))) for a in anchors
        ]

    def confirmed(self, anchor: Anchor, target: Target, *, keep_earlier: bool) -> Anchor:
        """The anchor with the target's code as its newest version, and the disk's verdict on it."""
        verdict = self.kind_of(target).capture(target, tracked=anchor.tracked)
        verdict = with_surroundings(self.code, anchor, verdict)
        version, last = replace(verdict.code, commit=self._history.commit), anchor.verdict
        anchor = anchor.with_version(version, keep_earlier=keep_earlier)
        verdict = replace(
            verdict,
            code=replace(verdict.code, helpers={}, outlines={}, terms=(), holders=()),
            first_scan=self._inventory.scan,
            trail=last.trail if last and keep_earlier else (),
        )
        alone = anchor._replace(versions=(version,), verdict=verdict)
        paths = self.kind_of(version).rests_on(alone).union(verdict.rests_on)
        if paths.isdisjoint(self.code.unsaved_texts):
            return self._with(anchor, verdict)
        on_disk = Judge(Code(self.code.index), self._inventory, self._history, {})
        return on_disk.judge([anchor if keep_earlier else anchor._replace(verdict=None)])[0]

    def _with(self, anchor: Anchor, verdict: Verdict) -> Anchor:
        files = self.kind_of(verdict.code).rests_on(anchor._replace(verdict=verdict))
        files.update(verdict.rests_on)
        return anchor._replace(verdict=replace(verdict, rests_on=tuple(sorted(files - {""}))))

    def _resolved(self, anchor: Anchor) -> Anchor:
        named = anchor.versions[-1]
        if named.kind != UNSEEN:
            # A shared file may have gained versions for what it only named before.
            return anchor._replace(verdict=None) if anchor.latest.kind == UNSEEN else anchor
        name, unsaved = str(named.place), self.code.unsaved_texts
        try:
            target = None if unsaved else self.resolve(name)
        except UnknownSymbolError:
            target = None  # it is missing until the name means something
        nodes = [target] if target else self.code.index.matches(name)
        nodes = [node for node in nodes if node.source_file not in unsaved]
        if len(nodes) == 1:
            anchor = self.confirmed(anchor, nodes[0], keep_earlier=False)
            return anchor._replace(versions=(anchor.versions[-1].typed_as(name),))
        offered = tuple(Candidate(node, 0.6, ("same name",)) for node in nodes[:MAX_CANDIDATES])
        return anchor._replace(verdict=Verdict(state="missing", code=named, candidates=offered))

    def _verdict(self, anchor: Anchor, match: Match[Any] | None) -> Verdict:
        last, kind = anchor.verdict, self.kind_of(anchor.latest)
        if left_out := self._why_left_out(anchor.latest, is_absent=not (match and match.found)):
            return self._unchecked(anchor, left_out)
        if match is None:
            return self._absent(anchor, Match(candidates=last.candidates if last else ()))
        now = None if match.found is None else self._compared(anchor, match.found)
        is_fresh = bool(now and now.state == "fresh")
        if (last is None or last.present) and not is_fresh:
            earlier = last or Verdict(state="fresh", code=anchor.latest)
            broken = kind.half_typed_file(earlier, match.found)
            if broken and (held := self._held(earlier, now, broken)):
                return held
        if now is None:
            return self._absent(anchor, match)
        if match.guess and not (is_fresh and match.guess.score >= _CONCLUSIVE):
            now = replace(now, guess=match.guess, depends_on_other_files=True)
        return self._present(last, now)

    def _compared(self, anchor: Anchor, found: object) -> Verdict:
        def against(*versions: Version) -> Verdict:
            other = anchor._replace(versions=versions)
            return weighed(self.code, other, self.kind_of(anchor.latest).compare(other, found))

        versions, doubt = anchor.versions, anchor.versions[-1].details.get(ASSUMED, "")
        verdict = against(*versions)
        if verdict.state == "changed" and (merges := merged_versions(versions)):
            verdict = against(*(versions := (*merges, *versions)))
        if verdict.state == "changed" and self._left_out:
            paths = sorted({path for version in versions for path in version.other_paths})
            if left_out := {path: why for path in paths if (why := self._left_out.why(path))}:
                verdict = against(*(version.without(left_out) for version in versions))
                verdict = replace(verdict, rests_on=(*verdict.rests_on, *left_out))
                doubt = next(iter(left_out.values()))
        return replace(verdict, unchecked=doubt) if doubt and verdict.state == "fresh" else verdict

    def _why_left_out(self, code: Version, *, is_absent: bool = False) -> str:
        """Code that git has only kept off the disk is not missing, and has no successor."""
        if code.path in self.code.unsaved_texts or self.code.index.digest(code.path):
            return ""
        if is_absent and code.kind == UNSEEN and not code.path:
            return (
                self._left_out.why_any(lambda _: True)
                and "it may be in a part that is not checked out"
            )
        if is_absent and is_glob(code.path):
            return self._left_out.why_any(lambda path: glob_matches(code.path, path))
        return self._left_out.why(code.path)

    def _unchecked(self, anchor: Anchor, why: str) -> Verdict:
        last = anchor.verdict
        if not (last and last.present):
            last = Verdict(state="fresh", code=anchor.latest)
        return replace(last, unchecked=why, uuid=None, held_until=None, depends_on_other_files=True)

    def _held(self, last: Verdict, now: Verdict | None, path: str) -> Verdict | None:
        """The last verdict, for as long as the syntax error in `path` may be a passing one."""
        until, history = last.held_until or time.time() + PATIENCE_SECONDS, self._history
        if path not in self.code.unsaved_texts:
            committed = history.commit and history.text_at(history.commit, path)
            if until <= time.time() or committed == self.code.source_on_disk(path):
                return None
        if now and now.code.address == last.code.address:
            last = replace(last, line=now.line, end_line=now.end_line, uuid=now.uuid or last.uuid)
        return replace(
            last,
            unchecked=f"{path} has a syntax error",
            held_until=until,
            depends_on_other_files=True,
            last_scan=self._inventory.last_scan_with(last),
        )

    def _present(self, last: Verdict | None, now: Verdict) -> Verdict:
        first_scan = last.first_scan if last else None
        trail = (*last.trail, last.code.address) if last else ()
        return replace(
            now,
            uuid=now.uuid or (last.uuid if last and last.present else None),
            first_scan=self._inventory.scan if first_scan is None else first_scan,
            trail=tuple(old for old in dict.fromkeys(trail) if old != now.code.address)[-_TRAIL:],
        )

    def _absent(self, anchor: Anchor, match: Match[Any]) -> Verdict:
        code, history = anchor.latest, self._history
        last = anchor.verdict or Verdict(state="missing", code=code)
        cut_in_buffer = last.present and code.path in self.code.unsaved_texts
        kind = self.kind_of(code)
        elsewhere = not cut_in_buffer and history.is_elsewhere(anchor, kind)
        reason = kind.why_absent(code) or reason_for_absence(code, match.candidates)
        return replace(
            last,
            state="other_branch" if elsewhere else "missing",
            unchecked="",
            difference=None,
            relevance="",
            why="",
            cause=digest_of("missing", code.address),
            reason="" if elsewhere else reason,
            diff="",
            confirmed_text=anchor.versions[-1].text,
            current_text="",
            candidates=() if elsewhere else match.candidates,
            depends_on_other_files=True,
            last_scan=self._inventory.last_scan_with(last),
            lost_at=last.lost_at or time.time(),
            head=history.head,
            head_commit=history.commit if elsewhere else None,
            held_until=None,
            taken=(*last.taken, *match.taken),
        )
