"""Capturing code as it was in a commit. The old texts stand in for the disk, as buffers do."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from kodex_analysis.extraction.parsed_file import parse_if_code
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.git.blobs import read_blobs
from kodex_analysis.git.partial import fetch_for
from kodex_analysis.git.runner import ask_git
from kodex_analysis.index import Index
from kodex_analysis.index.neighbours import files_between
from kodex_analysis.system.address import Address
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code
from kodex_knowledge.anchors.early_verdicts import EarlyVerdict
from kodex_knowledge.anchors.follower import Follower
from kodex_knowledge.anchors.relevance.claims import with_surroundings
from kodex_knowledge.anchors.relevance.surroundings import Surroundings
from kodex_knowledge.anchors.symbols.constants import constants_read, read_by
from kodex_knowledge.anchors.verdict import Target, Verdict
from kodex_knowledge.anchors.versions import Constant, Version

if TYPE_CHECKING:
    from kodex_knowledge.anchors.judge import Judge

_ROUNDS = 6
_FILES_SEARCHED = 30
_LINES = re.compile(r"(?::L?|#L)\d[\d\sL:\u2013-]*$")


class Question(NamedTuple):
    commit: str  # empty for the disk
    name: str
    relation: str
    claim: str


class Answer(NamedTuple):
    version: Version | None  # None for a name that meant nothing then
    early: EarlyVerdict | None  # if that code is fresh today, and where it was


@dataclass
class _Search:
    """Each round learns of more files that the code rested on."""

    question: Question
    paths: set[str]
    homes: list[str] = field(default_factory=list)  # where a bare name was spelt then
    constants: set[str] = field(default_factory=set)  # that it reads in any round, or today
    searched: set[str] = field(default_factory=set)
    differing: tuple[str, ...] | None = None  # of `paths`, at the last capture
    version: Version | None = None
    is_judged: bool = False
    early: EarlyVerdict | None = None


class Past:
    """git runs once a round for all the questions, and again only for code that has moved."""

    def __init__(self, index: Index, follower: Follower) -> None:
        self._index, self._judging, self._head = index, follower.judging, follower.history().head
        self._differing: dict[tuple[str, str], bytes | None] = {}  # None if it is as today
        self._source = lru_cache(64)(index.source)
        self._files_between = cache(partial(files_between, index))
        self._buffer = lru_cache(32)(lambda path, source: parse_if_code(path, source) or source)

    def answers(self, questions: Sequence[Question]) -> list[Answer]:
        searches = [_Search(each, files_named(self._index, each.name)) for each in questions]
        for _ in range(_ROUNDS):
            self._read((s.question.commit, path) for s in searches for path in s.paths)
            pending = [s for s in searches if s.differing != self._differing_of(s)]
            pending.sort(key=lambda s: (self._texts_of(s), sorted(s.paths)))
            for texts, group in groupby(pending, self._texts_of):
                with self._judging({path: self._buffer(path, it) for path, it in texts}) as judge:
                    for search in group:
                        self._advance(search, judge)
                        if not texts:
                            self._judge(search, judge)
        with self._judging({}) as judge:
            for search in sorted(searches, key=lambda s: s.version.path if s.version else ""):
                self._judge(search, judge)
        return [Answer(search.version, search.early) for search in searches]

    def _judge(self, search: _Search, today: "Judge") -> None:
        """While its files are parsed. Code that has gone may compete with others, so it waits."""
        version, is_judged, search.is_judged = search.version, search.is_judged, True
        if version and not is_judged and today.code.named(version.path, version.qualified_name):
            (anchor,) = today.judge([_as_anchor(search.question, version)])
            is_plain = anchor.verdict and not anchor.verdict.depends_on_other_files
            if anchor.is_fresh and is_plain and anchor.latest.address == version.address:
                search.early = EarlyVerdict(anchor, self._index.generation, self._head)

    def _read(self, wanted: Iterable[tuple[str, str]]) -> None:
        unread = sorted(set(wanted) - self._differing.keys(), key=lambda each: each[1])
        asked = (":".join(each) for each in unread if each[0] and not each[1].startswith("../"))
        blobs = read_blobs(self._index.root, asked)
        for commit, path in unread:
            then, now = blobs.get(f"{commit}:{path}"), self._source(path)
            self._differing[commit, path] = (then or b"") if commit and then != now else None

    def _differing_of(self, search: _Search) -> tuple[str, ...]:
        commit = search.question.commit
        return tuple(sorted(p for p in search.paths if self._differing[commit, p] is not None))

    def _texts_of(self, search: _Search) -> list[tuple[str, bytes]]:
        commit = search.question.commit
        texts = ((path, self._differing.get((commit, path))) for path in sorted(search.paths))
        return [(path, text) for path, text in texts if text is not None]

    def _advance(self, search: _Search, judge: "Judge") -> None:
        search.differing, search.version = self._differing_of(search), None
        search.is_judged, search.early = False, None
        question, code = search.question, judge.code
        verdict = self._capture(judge, question.name, search.homes)
        if verdict is None:
            if not Address.parse(question.name).name:
                search.homes += self._spelling(search, question.name.rpartition(".")[2])
            return
        search.version = version = with_surroundings(code, _as_anchor(question), verdict).code
        search.paths.update(constant.path for constant in version.constants)
        search.constants.update(constant.name for constant in version.constants)
        if version.terms:
            (around := Surroundings(code, verdict)).holders(version.terms)
            search.paths |= around.paths
        if code.unsaved_texts:
            version = self._without_hindsight(search, code, version)
        constants = (self._as_exported(search, code, version, each) for each in version.constants)
        search.version = replace(version, constants=tuple(constants))

    def _as_exported(
        self, search: _Search, code: Code, reader: Version, found: Constant
    ) -> Constant:
        """The index follows today's re-exports, which may have led to another module then."""
        if found.path == reader.path or _names_module(code.source(reader.path), found.path):
            return found
        between = self._files_between(reader.path, found.path)
        search.paths.update(between)
        for text in filter(None, map(code.unsaved_texts.get, between)):
            if not _names_module(text, found.path):
                self._spelling(search, found.name)
                homes = (path for path in sorted(search.paths) if _names_module(text, path))
                then = [each for path in homes for each in code.named(path, found.qualified_name)]
                if len(then) == 1:
                    return read_by(then[0], then[0], numbered=bool(found.companions)).constant
        return found

    def _capture(self, judge: "Judge", name: str, homes: Sequence[str]) -> Verdict | None:
        def captured(target: Target) -> Verdict:
            return judge.kind_of(target).capture(target, tracked=True)

        with suppress(KodexError):  # it was not there then
            return captured(judge.resolve(name) or self._index.lookup(name))
        with suppress(KodexError):
            found = [*filter(None, (judge.resolve(str(Address(path, name))) for path in homes))]
            return captured(found[0]) if len(found) == 1 else None
        return None

    def _without_hindsight(self, search: _Search, code: Code, version: Version) -> Version:
        """The index knows only today's names, so it misses old constants and sees new twins."""
        if version.path in code.unsaved and not search.searched:
            search.searched.add(version.path)
            search.constants |= self._read_today(version)
        lost = search.constants - {constant.name for constant in version.constants}
        constants = [*version.constants]
        for name in sorted(lost.intersection(re.findall(r"\w+", version.text))):
            self._spelling(search, name)
            found = [each for path in sorted(search.paths) for each in code.named(path, name)]
            if len(found) == 1 and found[0].symbol.kind == "constant":
                constants.append(read_by(found[0], found[0], numbered=False).constant)
        twins = {each: Address.parse(each) for each in version.lookalikes}
        search.paths.update(path for path, _ in twins.values())
        lookalikes = (
            each
            for each, (path, name) in twins.items()
            if code.source(path) != b""
            if path not in code.unsaved or "@" in name or code.named(path, name)
        )
        return replace(version, constants=tuple(constants), lookalikes=tuple(lookalikes))

    def _read_today(self, version: Version) -> set[str]:
        """The names of the constants that its code reads now, if the old version lacks some."""
        words = set(re.findall(r"\w+", version.text)) - {each.name for each in version.constants}
        if not any(
            n.kind == "constant" for w in words if not w.islower() for n in self._index.named(w)
        ):
            return set()
        today = Code(self._index)
        heirs = today.named(version.path, version.qualified_name) or [
            *filter(None, map(today.definition, self._index.matches(version.qualified_name)[:1]))
        ]
        return {read.constant.name for each in heirs for read in constants_read(today, each, ())}

    def _spelling(self, search: _Search, word: str) -> list[str]:
        """Takes in the code files that had that word then."""
        commit = search.question.commit
        if word in search.searched or not commit or not word.isprintable():
            return []
        search.searched.add(word)
        fetch_for(self._index.root, "ls-tree", commit)
        grep = ("grep", "-z", "-l", "-I", "-F", "-w", "-e", word, commit, "--")
        listed = os.fsdecode(ask_git(self._index.root, *grep) or "").split("\0")
        paths = [path for each in listed if language_for(path := each.partition(":")[2])]
        search.paths.update(paths := paths[:_FILES_SEARCHED])
        return paths


def files_named(index: Index, name: str) -> set[str]:
    address = Address.parse(_LINES.sub("", name))
    if address.name and index.digest(address.path):
        return {address.path}
    return {address.path, *(node.source_file for node in index.matches(str(address)))}


def _as_anchor(question: Question, *versions: Version) -> Anchor:
    return Anchor(0, 0, question.relation, True, True, 1, versions, None, question.claim)


def _names_module(source: bytes | None, path: str) -> bool:
    file = PurePosixPath(path)
    name = file.parent.name if file.stem in ("index", "__init__", "mod") else file.stem
    return re.search(rb"\b%s\b" % re.escape(os.fsencode(name)), source or b"") is not None
