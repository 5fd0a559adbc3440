"""Verdicts that were reached while their anchors were captured, which saves parsing all again."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.versions import NAMED


class EarlyVerdict(NamedTuple):
    anchor: Anchor  # not stored yet
    generation: str  # of the index that it was judged by
    head: str


class EarlyVerdicts:
    def __init__(self) -> None:
        self._waiting: dict[object, EarlyVerdict] = {}

    def add(self, verdicts: Iterable[EarlyVerdict]) -> None:
        self._waiting |= {_key(each.anchor): each for each in verdicts}

    def take(
        self, anchors: Iterable[Anchor], generation: str, head: str, scan: int
    ) -> dict[int, Anchor]:
        """By id, those that were stored just as they were judged, if the code has not moved on."""
        waiting, self._waiting, judged = self._waiting, {}, {}
        for anchor in anchors if waiting else ():
            early = None if anchor.verdict else waiting.get(_key(anchor))
            if early and early[1:] == (generation, head) and (verdict := early.anchor.verdict):
                version = anchor.versions[0]
                details = {key: it for key, it in version.details.items() if key != NAMED}
                if (replace(version, details=details),) == early.anchor.versions:
                    judged[anchor.id] = anchor._replace(verdict=replace(verdict, first_scan=scan))
        return judged


def _key(anchor: Anchor) -> object:
    kind = anchor.relation, anchor.tracked, anchor.shared, len(anchor.versions)
    return anchor.claim, anchor.versions[0].address, kind
