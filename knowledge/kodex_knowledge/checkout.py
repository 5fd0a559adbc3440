"""One folder of one project: its code, its notes, and the anchors between them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from kodex_analysis.index import Index, Progress, UpdateSummary
from kodex_analysis.system.caching import cached_property
from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.store import Store
from kodex_knowledge.store.projects import Registration

if TYPE_CHECKING:
    from kodex_knowledge.anchors import Anchors
    from kodex_knowledge.sharing import SharedNotes
    from kodex_knowledge.store.added_edges import AddedEdges


class Checkout:
    """Safe to share between threads."""

    def __init__(self, store: Store, registration: Registration) -> None:
        self.store = store
        self.id = registration.id
        self.project_id = registration.project_id
        self.name = registration.name
        self.root = registration.root
        self.index = Index(self.root)
        self.notes = Notes(store, self.project_id, self.id, lambda since: self.shared.write(since))

    @cached_property
    def anchors(self) -> "Anchors":
        from kodex_knowledge.anchors import Anchors

        return Anchors(self.index, self.notes)

    @cached_property
    def shared(self) -> "SharedNotes":
        from kodex_knowledge.sharing import SharedNotes

        return SharedNotes(self.index, self.notes, self.anchors)

    @cached_property
    def added_edges(self) -> "AddedEdges":
        from kodex_knowledge.store.added_edges import AddedEdges

        return AddedEdges(self.store, self.index, self.project_id)

    @property
    def has_shared_notes(self) -> bool:
        """Most projects have none, and need not pay for loading the code that reads them."""
        return bool(
            self.store.db.value(
                "SELECT 1 FROM notes WHERE checkout_id = ?1 "
                "UNION ALL SELECT 1 FROM shared_files WHERE checkout_id = ?1 LIMIT 1",
                (self.id,),
            )
        )

    @property
    def is_settled(self) -> bool:
        """Whether its index is complete, and its notes have been judged by it."""
        return self.index.is_complete and not self.anchors.is_provisional

    def refresh(
        self, paths: Iterable[str] | None = None, progress: Progress | None = None
    ) -> UpdateSummary:
        """Catch up with the disk: all of it, or only `paths`."""
        summary = self.index.update(paths, progress)
        if self.anchors.is_provisional:
            self._settle()
        self._read_note_files()
        self.anchors.follow()
        if summary.changed or summary.removed:
            self.added_edges.follow()
        return summary

    def read_first(self, names: Iterable[str] = ()) -> set[str]:
        """For a caller that does not wait for the index. Gives the names that only it can look up.

        Until a `refresh`, notes can be read and learned, and none is judged.
        """
        with self.index.db.sole_writer():
            unknown = self.index.read_first(names)
            self.anchors.follow(even_without_anchors=True)  # which makes them provisional
            self._read_note_files()
            self.anchors.follow()
        return unknown

    def refresh_for(
        self,
        notes: Sequence[Note] = (),
        path: str | None = None,
        skip: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """Catch up with just the files that the verdicts on those notes, or in that file, rest on.

        For hooks and editors, which have no time for the whole project.
        """
        self.anchors.follow()
        if self.anchors.is_provisional:
            return
        anchors = self.anchors.stored(notes, path)
        files = {each for a in anchors if a.verdict for each in a.verdict.rests_on}
        files |= {path} if path and self.index.digest(path) else set()
        outdated = [each for each in files if not self.index.is_current(each) and not skip(each)]
        present = [anchor.latest.path for anchor in anchors if anchor.lies_in_a_path]
        if not all((self.root / each).exists() for each in {*present} - files | {*outdated}):
            self.refresh()
        elif outdated:
            self.refresh(outdated)
            if sum(a.lies_in_a_path for a in self.anchors.stored(notes, path)) < len(present):
                self.refresh()  # it may have moved to a file that was not looked at

    def _read_note_files(self) -> None:
        if (self.root / ".kodex").is_dir() or self.has_shared_notes:
            self.shared.read_changes()

    def _settle(self) -> None:
        """Do what waited for the index. A process that is killed leaves the rest to the next."""
        with self.index.db.sole_writer():
            if self.anchors.is_provisional and self.index.is_complete:
                self._read_note_files()
                # First, or a commit of the note's file would count for the code it was written for.
                self.anchors.capture_moments()
                if self.has_shared_notes:
                    self.shared.read_again()
                self.anchors.follow(settle=True)
                self.added_edges.follow()
