"""Anchors while the index is incomplete. They are shown in their places, and none is judged."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from kodex_analysis.index import UnknownSymbolError
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.verdict import Target, Verdict
from kodex_knowledge.anchors.versions import ASSUMED, MOMENT, Version

if TYPE_CHECKING:
    from kodex_knowledge.anchors.judge import Judge

_STILL_INDEXING = "kodex is still indexing this project"
_WRITTEN_EARLY = "it was written in a checkout that kodex had not finished indexing"


def placed(judge: "Judge", anchor: Anchor) -> Anchor:
    """Unchecked. An earlier verdict stays, as the next real one builds on it."""
    anchor = unplaced(anchor)
    code, node = anchor.latest, _found(judge, anchor.latest)
    verdict = anchor.verdict
    if verdict is None:
        if node:
            code = Version(
                path=node.source_file, qualified_name=node.qualified_name, kind=node.kind
            )
        verdict = Verdict(state="fresh", code=code)
    if node and verdict.present:
        verdict = replace(verdict, line=node.line, end_line=node.end_line, uuid=node.uuid or None)
    rests_on = verdict.rests_on or tuple(filter(None, [code.path]))
    return anchor._replace(verdict=replace(verdict, unchecked=_STILL_INDEXING, rests_on=rests_on))


def unplaced(anchor: Anchor) -> Anchor:
    """Without a verdict that `placed` made up."""
    last = anchor.verdict
    is_made_up = last and last.unchecked == _STILL_INDEXING and last.first_scan is None
    return anchor._replace(verdict=None) if is_made_up else anchor


def written_at(moment: int, anchor: Anchor) -> Anchor:
    """For a new anchor. What it was taken to rest on may be wrong, as most files are unread."""
    (version,) = anchor.versions
    details = {**version.details, MOMENT: str(moment)}
    version = replace(version, details=details, constants=(), terms=(), holders=())
    return in_doubt(anchor._replace(versions=(version,), verdict=None), _WRITTEN_EARLY)


def captured_again(
    judge: "Judge", early: Sequence[Anchor], older: Sequence[Anchor]
) -> tuple[list[Anchor], list[Anchor]]:
    """For a judge of their moment. Also gives those on code that their note was on already."""
    captured, repeated = [], []
    for anchor in judge.judge([each._replace(verdict=None) for each in early]):
        target = judge.kind_of(anchor.latest).target_of(anchor) if anchor.present else None
        kin = (each for each in older if (each.note_id, each.role) == (anchor.note_id, anchor.role))
        if target and any(judge.is_on(each, target) for each in kin):
            repeated.append(anchor)
        elif target:
            (version,) = judge.confirmed(anchor, target, keep_earlier=False).versions
            version = replace(version, commit=anchor.versions[-1].commit)
            captured.append(anchor._replace(versions=(version,)))
    return captured, repeated


def in_doubt(anchor: Anchor, why: str) -> Anchor:
    """It reads as unchecked, and not as fresh, until someone confirms it."""
    *earlier, newest = anchor.versions
    newest = replace(newest, details={**newest.details, ASSUMED: why})
    return anchor._replace(versions=(*earlier, newest))


def _found(judge: "Judge", code: Version) -> Target | None:
    if code.path and code.place.name:
        if judge.code.source(code.path) is None:
            return None
        nodes = judge.code.nodes_in(code.path)  # most are symbols, and this takes no parse
        namesakes = [node for node in nodes if node.qualified_name == code.qualified_name]
        if len(namesakes) == 1:
            return namesakes[0]
    with suppress(UnknownSymbolError):  # whether it is missing is for the judge to say
        return judge.resolve(str(code.place))
    return None
