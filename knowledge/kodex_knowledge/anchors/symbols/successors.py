"""Where each anchor's symbol is now."""

import time
from collections.abc import Mapping, Sequence

from kodex_analysis.equivalence.companions import implied, texts
from kodex_analysis.renames.excerpts import Position, family
from kodex_analysis.renames.likeness import FOLLOW, Likeness, likeness, sketch_of, stood_beside
from kodex_analysis.renames.matcher import (
    MARGIN,
    TWIN_MARGIN,
    Contest,
    Rival,
    decide,
    pick_overload,
)
from kodex_analysis.system.address import Address
from kodex_analysis.system.symbols import FIELD
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code, Definition
from kodex_knowledge.anchors.kinds.kind import MAX_CANDIDATES, Match
from kodex_knowledge.anchors.symbols.eligibility import Eligibility
from kodex_knowledge.anchors.symbols.take_overs import body_elsewhere
from kodex_knowledge.anchors.verdict import Candidate, Guess
from kodex_knowledge.anchors.versions import Version

_OFFERED = 0.3
_VERSIONS_SEARCHED = 3
# New code that appears long after a deletion is more likely a coincidence than a paste.
_RECENT_SECONDS = 3600
_BEYOND_DOUBT = 0.85
_GUESS_SECONDS = 600


class Successors:
    """Good for one state of the code."""

    def __init__(self, code: Code, eligibility: Eligibility, hints: Mapping[int, Version]) -> None:
        self._code, self._eligibility, self._hints = code, eligibility, hints
        self._inventory = eligibility.inventory

    def find(self, anchors: Sequence[Anchor]) -> dict[int, Match[Definition]]:
        """By anchor id. Two different symbols never become the same one."""
        matches = {anchor.id: self._traced(anchor) for anchor in anchors}
        # Anchors on one symbol do not compete with each other.
        groups: dict[tuple[str, str], list[Anchor]] = {}
        for anchor in anchors:
            if matches[anchor.id].found is None or matches[anchor.id].guess:
                origin = _origin(anchor, matches[anchor.id])
                groups.setdefault((origin.address, origin.text), []).append(anchor)
        contests = [self._contest(first, matches[first.id]) for first, *_ in groups.values()]
        winners = decide(contests)
        taken = {winner.position for winner in winners.values()}
        for number, (group, (_, rivals)) in enumerate(zip(groups.values(), contests, strict=True)):
            winner = winners.get(number)
            for anchor in group:
                matches[anchor.id] = self._outcome(
                    anchor, matches[anchor.id], winner, rivals, taken
                )
        return matches

    def uncontested(self, anchor: Anchor) -> Match[Definition] | None:
        """For one whose address is still in use, unless it has to compete in `find`."""
        match = self._traced(anchor) if self.at_address(anchor.latest) else None
        return match if match and match.found and not match.guess else None

    def at_address(self, version: Version) -> Definition | None:
        """The symbol that has its name in its file; of overloads, the one that it was."""
        definitions = self._code.named(version.path, version.qualified_name, version.kind)
        akin = [
            definition
            for definition in definitions
            if family(definition.symbol.kind) == family(version.kind)
        ]
        # A getter that is gone has not become the field that it read.
        is_method = version.kind == "method"
        definitions = akin or [d for d in definitions if not (is_method and d.symbol.kind == FIELD)]
        if version.overloads and version.companions:  # the same method of several traits
            alike = [d for d in definitions if _implied(d) == version.companions[:1]]
            if len(alike) == 1:
                return alike[0]
        if len(definitions) < 2 and not version.overloads:
            return next(iter(definitions), None)
        number = pick_overload(
            version, version.overloads, [definition.excerpt for definition in definitions]
        )
        return None if number is None else definitions[number]

    def _traced(self, anchor: Anchor) -> Match[Definition]:
        """The ways of finding it that take no search."""
        last, guess = anchor.latest, _open_guess(anchor)
        stayed = self.at_address(last)
        definition = stayed or self._followed(anchor)
        home = self._back_home(anchor)
        if home and (definition is None or _fit(anchor, home) > _fit(anchor, definition)):
            return Match(home)
        if definition is None:
            return Match(self._back_on_trail(anchor))
        if not stayed:
            return Match(definition, guess=_guess(last, likeness(last, definition.excerpt).score))
        if renamed := self._body_elsewhere(anchor, stayed):
            return Match(renamed)
        return Match(definition, guess=guess)

    def _body_elsewhere(self, anchor: Anchor, holder: Definition | None) -> Definition | None:
        def newcomers(old: Version) -> list[Definition]:
            among, is_known = self._eligibility, anchor.verdict is not None
            pool = among.latecomers(anchor, old) if is_known else among.heirs(anchor)
            return [self._code.at(rival.position) for rival in pool.rivals(old)]

        return body_elsewhere(self._code, anchor, holder, newcomers)

    def _back_home(self, anchor: Anchor) -> Definition | None:
        """An undo or a branch switch brings the code back to where it was confirmed."""
        since = self._inventory.last_scan_with(anchor.verdict)
        elsewhere = {v.address: v for v in anchor.versions if v.address != anchor.latest.address}
        homes = [
            home
            for version in elsewhere.values()
            if (home := self.at_address(version))
            # Not if other code took that address, and has stood beside this since.
            if anchor.verdict is None
            or home.excerpt.text == version.text
            or home.key
            in (
                definition.key
                for definition in self._eligibility.new_in(home.path, since, or_back=True)
            )
        ]
        return max(homes, key=lambda home: _fit(anchor, home), default=None)

    def _followed(self, anchor: Anchor) -> Definition | None:
        """Whoever saw the whole edit knows best: the index, or a buffer compared with it."""
        code, seen = self._code, anchor.verdict
        node = code.index.node(seen.uuid) if seen and seen.uuid else None
        if node is None or seen is None or family(node.kind) != family(seen.code.kind):
            return None
        saved_at = (node.source_file, node.line, node.label)
        for before, after in code.unsaved_moves:
            if (before.path, before.symbol.line, before.symbol.name) == saved_at:
                return after
        definition = code.definition(node) if node.address != seen.code.address else None
        return (
            definition if definition and not stood_beside(seen.code, definition.excerpt) else None
        )

    def _back_on_trail(self, anchor: Anchor) -> Definition | None:
        """An address that it has had before is in use again: a redo, or a branch switch."""
        inventory, seen, hint = self._inventory, anchor.verdict, self._hints.get(anchor.id)
        trail = [
            (address, inventory.last_scan_with(seen)) for address in (seen.trail if seen else ())
        ]
        if hint:
            trail.append((hint.address, inventory.first_scan_with(seen)))
        for address, since in reversed(trail):
            new = self._eligibility.new_in(Address.parse(address).path, since, or_back=True)
            definitions = [
                definition for definition in new if definition.excerpt.address == address
            ]
            if len(definitions) == 1:
                return definitions[0]
        return None

    def _contest(self, anchor: Anchor, traced: Match[Definition]) -> Contest:
        definition, guess = traced.found, traced.guess
        if definition is None or guess is None:
            return Contest(anchor.latest, self._rivals(anchor))
        # A change that is saved file by file may bring the true successor after a likely one.
        holder = Rival(definition.key, definition.excerpt, Likeness(max(guess.score, FOLLOW)))
        challengers = [
            rival
            for rival in self._eligibility.latecomers(anchor, guess.origin).rivals(guess.origin)
            if rival.score > holder.score - MARGIN
            # A copy of the holder must be far better placed.
            if sketch_of(rival.excerpt).body != sketch_of(definition.excerpt).body
            or rival.score > holder.score + TWIN_MARGIN
        ]
        return Contest(guess.origin, sorted([holder, *challengers], key=lambda each: -each.score))

    def _rivals(self, anchor: Anchor) -> list[Rival]:
        """Each newcomer at its best, measured against every form in which the code is known."""
        last, taken = anchor.latest, anchor.verdict.taken if anchor.verdict else ()
        newcomers = self._eligibility.heirs(anchor)
        known = (*anchor.versions[-_VERSIONS_SEARCHED:], last, self._hints.get(anchor.id, last))
        forms = {(version.address, version.text): version for version in known}
        rivals = [rival for form in forms.values() for rival in newcomers.rivals(form)]
        best: dict[Position, Rival] = {}
        for rival in sorted(rivals, key=lambda rival: -rival.score):
            if rival.excerpt.address not in taken:
                best.setdefault(rival.position, rival)
        return list(best.values())

    def _outcome(
        self,
        anchor: Anchor,
        traced: Match[Definition],
        winner: Rival | None,
        rivals: Sequence[Rival],
        taken: set[Position],
    ) -> Match[Definition]:
        seen, code = anchor.verdict, self._code
        if traced.found and (len(rivals) == 1 or (winner and winner.position == traced.found.key)):
            return traced
        long_gone = seen and seen.lost_at and time.time() - seen.lost_at > _RECENT_SECONDS
        if winner and not (long_gone and winner.score < _BEYOND_DOUBT):
            return Match(
                code.at(winner.position), guess=_guess(_origin(anchor, traced), winner.score)
            )
        if not (long_gone or traced.found) and (sibling := self._body_elsewhere(anchor, None)):
            return Match(sibling)
        offered = [rival for rival in rivals[:MAX_CANDIDATES] if rival.score >= _OFFERED]
        return Match(
            candidates=tuple(
                Candidate(code.node(code.at(position)), alike.confidence, alike.signals)
                for position, _, alike in offered
            ),
            taken=tuple(r.excerpt.address for r in offered if r.position in taken and r != winner),
        )


def _implied(definition: Definition) -> tuple[str, ...]:
    return texts(implied(definition.file, definition.position))


def _origin(anchor: Anchor, traced: Match[Definition]) -> Version:
    guess = traced.guess or _open_guess(anchor)
    return guess.origin if guess else anchor.latest


def _open_guess(anchor: Anchor) -> Guess | None:
    guess = anchor.verdict.guess if anchor.verdict else None
    return guess if guess and guess.until > time.time() else None


def _guess(origin: Version, score: float) -> Guess:
    return Guess(origin, score, until=time.time() + _GUESS_SECONDS)


def _fit(anchor: Anchor, definition: Definition) -> tuple[bool, float]:
    """How well the symbol answers to what was confirmed."""
    excerpt = definition.excerpt
    is_exact = any((v.address, v.text) == (excerpt.address, excerpt.text) for v in anchor.versions)
    return is_exact, max(likeness(version, excerpt).score for version in anchor.versions)
