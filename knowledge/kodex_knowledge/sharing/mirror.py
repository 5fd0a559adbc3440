"""Keeping the store and a checkout's note files equal."""

from kodex_analysis.git.runner import ask_git
from kodex_analysis.index import Index
from kodex_analysis.system.errors import UsageError
from kodex_knowledge.anchors import Anchors
from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.notes.links import Links
from kodex_knowledge.sharing.folder import NOTES_FOLDER, Problem, misplacement
from kodex_knowledge.sharing.ledger import Ledger
from kodex_knowledge.sharing.reader import Reader
from kodex_knowledge.sharing.writer import Writer


class SharedNotes:
    def __init__(self, index: Index, notes: Notes, anchors: Anchors) -> None:
        self._index, self._notes, self._anchors = index, notes, anchors
        self._ledger = Ledger(notes)
        self._reader = Reader(index, notes, anchors)
        self._writer = Writer(index, notes, anchors)

    def path_of(self, note: Note) -> str | None:
        known = self._ledger.file_of(note.uuid)
        return known.path if known else None

    def is_ignored(self, path: str) -> bool:
        """Whether git would leave this file out, so that nobody else ever gets it."""
        return bool(ask_git(self._index.root, "check-ignore", "--", path))

    def problems(self) -> dict[str, Problem]:
        """The files that cannot be read. Their notes stay as they last were."""
        return self._ledger.problems()

    def misplaced(self) -> dict[str, Problem]:
        """The note files in subfolders. Finding them takes a run of git."""
        root, everywhere = self._index.root, f":(glob)*/**/{NOTES_FOLDER}/**"
        listed = ask_git(root, "ls-files", "-zco", "--exclude-standard", "--", everywhere) or ""
        return {
            path: problem
            for path in listed.split("\0")
            if (problem := misplacement(path)) and (root / path).exists()
            if self._index.place(path.partition("/.kodex/")[0])
        }

    def read_changes(self) -> None:
        """Take in a pull, a hand edit, a deletion or a branch switch."""
        self._reader.read_changes(with_baseline=not self._anchors.is_provisional)

    def read_again(self) -> None:
        """Those that were read or written while the index was incomplete lack their baseline."""
        self._ledger.expire()
        self._reader.read_changes(with_baseline=True)

    def write(self, since: int) -> None:
        """Write out the notes that were changed from that revision on: all, or none."""
        self._writer.write(since)

    def give_reason(self, note: Note, reason: str) -> None:
        """For the confirmations that the validation under way will write."""
        self._writer.reasons[note.id, note.validated_at] = reason

    def share(self, note: Note) -> Note:
        """Move a note into the repository. One in an older format is written anew."""
        if note.project_id is None:
            raise UsageError(f"{note.title!r} is global; only a project's note can be shared.")
        if not note.deliberate:
            raise UsageError(
                f"{note.title!r} was harvested from a {note.source}, and is kept in step with "
                "it. Write what the team should know as a note of your own."
            )
        with self._notes.db.transaction():
            note = self._notes.change(note, "shared", checkout_id=self._notes.checkout_id)
            self._writer.to_convert.add(note.id)
            self._notes.touch(note)
            # Their references to it were held back while it was private.
            linked = self._notes.by_uuids(link.uuid for link in Links(self._notes).incoming(note))
            replaced = self._notes.where("superseded_by = ?", (note.uuid,))
            for other in (*linked.values(), *replaced):
                if other.shared:
                    self._notes.touch(other)
        return note
