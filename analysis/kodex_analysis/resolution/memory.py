"""Remembers answers together with what was read to reach them.

A file's edges must be the same whichever files were resolved before it. So an answer that was
cut short, by a cycle or by the limit on depth, is not kept beyond the question that met it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import chain
from operator import attrgetter
from typing import Any, TypeVar

T = TypeVar("T")

MAX_DEPTH = 40

_reads, _uses = attrgetter("reads"), attrgetter("uses")


class Answer:
    __slots__ = ("height", "is_cut", "reads", "uses", "value")

    def __init__(self) -> None:
        self.value: Any = None
        self.reads: list[int] = []  # fingerprints
        self.uses: list[Answer] = []
        self.height = 0
        self.is_cut = False


class Memory:
    def __init__(self) -> None:
        self._settled: dict[Hashable, Answer] = {}
        self.begin_file()

    def __len__(self) -> int:
        return len(self._settled)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._settled

    def begin_file(self) -> None:
        self._current = self._file = Answer()
        self._asking: set[Hashable] = set()
        self._cut_inside: dict[Hashable, Answer] = {}
        self._cut_at_top: dict[Hashable, Answer] = {}
        # For answers too cheap to track. It lasts as long as the question being answered.
        self.scratch: dict[Hashable, Any] = {}

    def note(self, fingerprint: int) -> None:
        self._current.reads.append(fingerprint)

    def recall(self, key: Hashable, in_a_cycle: T, compute: Callable[..., T], *arguments: Any) -> T:
        depth = len(self._asking)
        answer = self._settled.get(key)
        if answer is None or answer.height + depth > MAX_DEPTH:
            if key in self._asking or depth >= MAX_DEPTH:
                self._current.is_cut = True
                return in_a_cycle
            cut = self._cut_inside if depth else self._cut_at_top
            answer = cut.get(key)
            if answer is None:
                answer = self._compute(key, compute, arguments)
                (cut if answer.is_cut else self._settled)[key] = answer
        current = self._current
        current.uses.append(answer)
        current.is_cut |= answer.is_cut
        if answer.height > current.height:
            current.height = answer.height
        value: T = answer.value
        return value

    def recall_plain(self, key: Hashable, compute: Callable[..., T], *arguments: Any) -> T:
        """For a question that evaluates nothing, so has no cycle to meet and adds no depth."""
        answer = self._settled.get(key)
        if answer is None:
            outer = self._current
            answer = self._current = Answer()
            try:
                answer.value = compute(*arguments)
            finally:
                self._current = outer
            self._settled[key] = answer
        self._current.uses.append(answer)
        value: T = answer.value
        return value

    def _compute(
        self, key: Hashable, compute: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> Answer:
        outer = self._current, self.scratch
        answer = self._current = Answer()
        self.scratch = {}
        self._asking.add(key)
        try:
            answer.value = compute(*arguments)
        finally:
            self._current, self.scratch = outer
            self._asking.remove(key)
            if not self._asking:
                self._cut_inside.clear()
        answer.height += 1
        return answer

    def reads_of_file(self) -> set[int]:
        seen = waiting = {self._file}
        while waiting:
            waiting = set(chain.from_iterable(map(_uses, waiting))) - seen
            seen |= waiting
        return set(chain.from_iterable(map(_reads, seen)))
