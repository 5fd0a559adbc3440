"""Whether a span is as it was confirmed, and if not, whether that is likely to matter."""

import re
from collections.abc import Sequence
from textwrap import dedent

from rapidfuzz.distance import LCSseq

from kodex_analysis.equivalence.companions import Companion
from kodex_analysis.equivalence.statements import statements_shape
from kodex_analysis.parts import format_of
from kodex_analysis.renames.excerpts import Excerpt, Excerpts
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import Symbol
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code, Definition
from kodex_knowledge.anchors.relevance.edits import has_small_turn
from kodex_knowledge.anchors.relevance.words import term_of, terms_of
from kodex_knowledge.anchors.spans.imprints import Imprint
from kodex_knowledge.anchors.spans.texts import Span, split_words, words_in
from kodex_knowledge.anchors.symbols.comparison import Comparison
from kodex_knowledge.anchors.verdict import Difference
from kodex_knowledge.anchors.versions import Version

IF, UNLESS = "if ", "unless "

_A_GOOD_PART = 0.3
_FEW_LINES = 10
_DECISIVE = re.compile(r"\d\w*|[<>]=?|[=!]==?|!|not|true|false", re.IGNORECASE)
_RESPELT = {"var": "let", "const": "let", "self": "this"}
_QUALIFIER = re.compile(r"(\w+)\s*(?:\??\.|::|->)(?=[^\W\d])")
_INDENTED = ("yaml", "makefile")


class _Narrowed(Excerpts):
    """A file in which one symbol has only a span's text, for all that reads symbols."""

    def __init__(self, file: Excerpts, span: Span, excerpt: Excerpt) -> None:
        vars(self).update(vars(file))
        position = span.region.holder.position
        if position is None:
            position, (line, end_line) = len(self.symbols), span.lines
            top = Symbol(
                "", "", "span", line, line, end_line, -1, span.start, span.end, None, "", ""
            )
            self.symbols = [*self.symbols, top]
        self.position, self._span, self._own = position, span, excerpt

    def __getitem__(self, position: int) -> Excerpt:
        return self._own if position == self.position else super().__getitem__(position)

    def own_spans(self, position: int) -> list[tuple[int, int]]:
        if position != self.position:
            return super().own_spans(position)
        span = self._span
        return [*(condition.bytes for condition in span.conditions), (span.start, span.end)]


def as_definition(span: Span, excerpt: Excerpt) -> Definition:
    assert span.file.excerpts is not None
    file = _Narrowed(span.file.excerpts, span, excerpt)
    return Definition(file, file.position)


def conditions_of(span: Span) -> tuple[str, ...]:
    return tuple(
        (UNLESS if each.is_negated else IF) + span.region.code(*each.bytes).rstrip(" :{")
        for each in span.conditions
    )


class SpanComparison(Comparison):
    """Its `members` are the conditions around a span, so they count as part of its code."""

    def __init__(self, code: Code, span: Span, now: Version, anchor: Anchor) -> None:
        super().__init__(code, as_definition(span, now), anchor)
        self._span, self._locals = span, span.local_names
        #: By a version's holder, the conditions there around the call of the span's new function.
        self.calls: dict[str, Sequence[Span]] = {}

    def is_likely(self, difference: Difference, claim: str) -> bool:
        """What was removed tells most: an insertion seldom makes a note on a few lines false."""
        version, renames = difference.confirmed, dict(self.renames.followed)
        old, now = (words_in(each.path, each.text, False) for each in (version, self._now))
        gone = Imprint(version).local_names - self._locals
        new = self._locals - Imprint(version).local_names

        def before(words: Sequence[str]) -> list[str]:
            return ["" if w in gone else _RESPELT.get(w, renames.get(w, w)) for w in words]

        def after(words: Sequence[str]) -> list[str]:
            return ["" if w in new and w not in old.all else _RESPELT.get(w, w) for w in words]

        lost = [split_words(each.encode()) for each in difference.members_removed]
        gained = [split_words(each.encode()) for each in difference.members_added]
        if difference.constants or (lost and lost == gained):
            return True
        was, is_now = (
            {"this", *_QUALIFIER.findall(" ".join((*each.members, each.text)))}
            for each in (version, self._now)
        )
        openings = zip(
            map(before, (*lost, old.header)), map(after, (*gained, now.header)), strict=False
        )
        if len(lost) != len(gained) or not all(
            _say_the_same(a, b, was, is_now) for a, b in openings
        ):
            return True
        if difference.text and old.all == now.all:
            return True  # so its brackets moved, or a string changed in what is no word
        lost_much = _has_lost_much(before(old.all), after(now.all), claim)
        return lost_much or has_small_turn(claim, version, self._now)

    @cached_property
    def companions(self) -> list[Companion]:
        return []

    @staticmethod
    def _name_in(version: Version) -> str:
        return Imprint(version).holder

    def _difference(self, version: Version) -> Difference:
        is_same = self._between(version, version.text, self._now.text)
        removed, added = min(
            (self._condition_changes(version, each) for each in self._ways_here(version)),
            key=lambda changes: sum(map(len, changes)),
        )
        constants = tuple(self._constant_changes(version))
        if not is_same:  # a constant that it no longer reads is part of that change
            constants = tuple(each for each in constants if each.before.name in self._span.words)
        return Difference(version, not is_same, is_same is not None, added, removed, constants)

    def _ways_here(self, version: Version) -> list[tuple[str, ...]]:
        """Extracted code still runs under the conditions around its call."""
        calls, own = self.calls.get(Imprint(version).home, ()), self._now.members
        return [(*conditions_of(call), *own) for call in calls] or [own]

    def _condition_changes(
        self, version: Version, conditions: Sequence[str]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        removed, added = [], list(conditions)
        for old in version.members:
            same = next((new for new in added if self._is_same_condition(version, old, new)), None)
            if same is None:
                removed.append(old)
            else:
                added.remove(same)
        return tuple(removed), tuple(added)

    def _is_same_condition(self, version: Version, old: str, new: str) -> bool:
        (old_word, _, before), (new_word, _, after) = old.partition(" "), new.partition(" ")
        return old_word == new_word and bool(self._between(version, before, after))

    def _between(self, version: Version, before: str, after: str) -> bool | None:
        """Whether they are the same. None if more than names differ.

        A variable was renamed only if its old name has left the function and the new one has come:
        `return low` is not `return high`.
        """
        if before == after:
            return True
        old = Imprint(version).local_names
        is_same, none = None, frozenset[str]()
        for gone, new in dict.fromkeys([(none, none), (old - self._locals, self._locals - old)]):
            shapes = (
                statements_shape(version.path, dedent(before), gone),
                statements_shape(self._now.path, dedent(after), new),
            )
            if is_same := self._explain(version, *shapes, self._own):
                break
        return is_same


def text_difference(versions: Sequence[Version], now: Version) -> Difference:
    """For lines that are no statements. Empty if any version matches."""
    if any(essence_of(version) == essence_of(now) for version in versions):
        return Difference(now)
    return Difference(versions[-1], text=True)


def is_likely_in_text(old: Version, now: Version, claim: str) -> bool:
    """With no grammar to say what matters, only a small change deep in a long passage does not."""
    before, after = (words_in(each.path, each.text, True) for each in (old, now))
    is_short = old.text.count("\n") < _FEW_LINES
    return is_short or before.header != after.header or _has_lost_much(before.all, after.all, claim)


def essence_of(version: Version) -> list[str]:
    """Without the breaks between lines, and without comments unless that is all there is."""
    file_format = format_of(version.path)
    lines = [line for line in version.text.split("\n") if line.strip()]
    if file_format:
        lines = [
            each for each in lines if not each.lstrip().startswith(file_format.comments)
        ] or lines
    if file_format and file_format.name in _INDENTED:
        depths = sorted({len(line) - len(line.lstrip()) for line in lines})
        lines = [f"{depths.index(len(line) - len(line.lstrip()))} {line}" for line in lines]
    return " ".join(lines).split()


def _say_the_same(before: list[str], after: list[str], was: set[str], is_now: set[str]) -> bool:
    """Whether names only gained or lost a qualifier, as `Scope.EMPTY` for `EMPTY`.

    `was` and `is_now` hold the qualifiers of each side. One put for another is a change.
    """
    edits = LCSseq.editops(before, after)
    removed = {before[edit.src_pos] for edit in edits if edit.tag == "delete"}
    added = {after[edit.dest_pos] for edit in edits if edit.tag == "insert"}
    return removed <= was and added <= is_now and not (removed - {"this"} and added - {"this"})


def _has_lost_much(before: Sequence[str], after: Sequence[str], claim: str) -> bool:
    """A good part of its words, a value that decides, or something that the note names."""
    removed = [
        before[edit.src_pos] for edit in LCSseq.editops(before, after) if edit.tag == "delete"
    ]
    if len(removed) >= _A_GOOD_PART * len(before):
        return True
    named = terms_of(claim)
    return any(
        _DECISIVE.fullmatch(word) or (word and word not in after and term_of(word) in named)
        for word in removed
    )
