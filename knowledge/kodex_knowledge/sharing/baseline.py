"""Note files that have no record of their code, as those that people write by hand."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from kodex_analysis.git.partial import run_fetching
from kodex_analysis.git.runner import GitError, git_folder
from kodex_analysis.history.repository import shallow_boundary
from kodex_analysis.index import Index
from kodex_analysis.system.caching import cached_property
from kodex_knowledge.anchors import Anchors
from kodex_knowledge.anchors.exchange import DEFAULT_RELATION
from kodex_knowledge.anchors.past import Question
from kodex_knowledge.anchors.versions import ASSUMED, Version
from kodex_knowledge.sharing.lineages import Lineage
from kodex_knowledge.sharing.note_file import NoteFile, uuid_of_path
from kodex_knowledge.sharing.note_history import NoteHistory

_NO_HISTORY = "this clone lacks the commit that the note was written in"


class Baseline:
    """Good for one reading of the files."""

    def __init__(self, index: Index, anchors: Anchors, files: Mapping[str, NoteFile]) -> None:
        self._index, self._anchors, self._files = index, anchors, files

    def former_uuids(self, path: str) -> list[str]:
        """Those that a file with no `uuid` had before it was moved."""
        try:
            return [*map(uuid_of_path, self._history.former_paths(path))] if self._in_git else []
        except GitError:
            return []  # `fill` tells of it

    def fill(self, lineages: Mapping[str, Sequence[Lineage]]) -> None:
        """Give each anchor the code as it was when its file came to name it.

        Otherwise every new clone would take today's code for confirmed. A name that is not
        committed yet is left to be anchored as it is when first seen.
        """
        if not self._in_git:
            return
        doubt, doubted = _NO_HISTORY, shallow_boundary(self._index.root)
        try:
            asked = list(self._questions(lineages))
            versions = self._versions([question for _, question in asked])
        except GitError as error:
            asked = [
                (each, self._question(path, each, "", each.listed.name))
                for path in lineages
                for each in lineages[path]
            ]
            versions = self._anchors.as_committed([question for _, question in asked])
            doubt = f"git cannot give the code that the note was written for ({error})"
            doubted = frozenset({""})
        for (lineage, question), version in zip(asked, versions, strict=True):
            if version:
                why = doubt * (question.commit in doubted)
                lineage.versions = [_marked(version, lineage.listed.name, why).as_data()]

    @property
    def _in_git(self) -> bool:
        return git_folder(self._index.root) is not None

    @cached_property
    def _history(self) -> NoteHistory:
        return NoteHistory(self._index.root, self._files)

    def _versions(self, questions: list[Question]) -> list[Version | None]:
        """A note may be committed ahead of its code. The commit that brought the code counts."""
        versions = self._anchors.as_committed(questions)
        absent = ((n, each) for n, each in enumerate(questions) if versions[n] is None)
        later = {n: each._replace(commit=at) for n, each in absent if (at := self._arrival(each))}
        for n, version in zip(later, self._anchors.as_committed([*later.values()]), strict=True):
            versions[n] = version
        return versions

    def _arrival(self, question: Question) -> str:
        for node in self._index.matches(question.name)[:1]:
            search = ("--reverse", "--format=%H", "--no-textconv", f"-S{node.label}")
            where = (f"{question.commit}..HEAD", "--", f":(literal){node.source_file}")
            return run_fetching(self._index.root, "log", *search, *where).decode().split("\n")[0]
        return ""

    def _questions(
        self, lineages: Mapping[str, Sequence[Lineage]]
    ) -> Iterator[tuple[Lineage, Question]]:
        for path, unrecorded in lineages.items():
            names: Collection[str] = [each.listed.name for each in unrecorded]
            since = self._history.first_named(path, names, lambda it: not self._index.matches(it))
            for each in (each for each in unrecorded if each.listed.name in since):
                yield each, self._question(path, each, *since[each.listed.name])

    def _question(self, path: str, lineage: Lineage, commit: str, name: str) -> Question:
        relation = lineage.options.get("relation", DEFAULT_RELATION)
        return Question(commit, name, relation, self._files[path].note.claim)


def _marked(version: Version, name: str, doubt: str) -> Version:
    version = version.typed_as(name)
    return replace(version, details={**version.details, ASSUMED: doubt}) if doubt else version
