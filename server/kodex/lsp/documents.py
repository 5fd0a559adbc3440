"""A file that an editor has open."""

import logging
import threading
from collections.abc import Sequence

from kodex.lsp.snapshot import Snapshot
from kodex.lsp.text import Text
from kodex_analysis.extraction import ParseRefusedError
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.content import MAX_FILE_BYTES, read_content
from kodex_analysis.files.notebooks import NOTEBOOK_SUFFIX
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.lifecycle.conflicts import Conflict, conflicts_among
from kodex_knowledge.notes import Note

logger = logging.getLogger(__name__)


class Document:
    """The loop replaces `text` as the user types; everything else is for worker threads."""

    def __init__(self, uri: str, text: Text, version: int) -> None:
        self.uri = uri
        self.text = text
        self.version = version
        self.opened_text = text
        self.saved: str | None = None


class Buffer:
    """A document that belongs to a project: its parse, and how it differs from the index."""

    def __init__(self, document: Document, checkout: Checkout, path: str) -> None:
        self.document = document
        self.checkout = checkout
        self.path = path
        # An editor holds a notebook's JSON, which shares only its line numbers with the code.
        self._is_notebook = path.lower().endswith(NOTEBOOK_SUFFIX)
        self.is_code = language_for(path) is not None and not self._is_notebook
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._indexed: tuple[str, bytes | None] | None = None
        self._conflicts: tuple[object, list[Conflict]] = (None, [])
        self._notes: tuple[object, dict[int, Note]] = (None, {})

    def snapshot(self) -> Snapshot | None:
        """None for a file that is not code, or that is past the limits of the parser."""
        with self._lock:
            text = self.document.text
            if not self.is_code or len(text.source) > MAX_FILE_BYTES:
                return None
            try:
                self._snapshot = self._caught_up(text)
            except ParseRefusedError as reason:
                logger.debug("%s is not parsed: %s", self.path, reason)
                return None
            return self._snapshot

    def may_differ_from_index(self) -> bool:
        """Cheap enough to ask of every open file: those that are only read are never parsed."""
        half_typed = self._snapshot is not None and self._snapshot.half_typed
        return self.is_code and (half_typed or self.differs_from_index(self.document.text.source))

    def unsaved_text(self) -> bytes | None:
        """Of a file that is not code. One that the index skips may hold secrets, and has none."""
        indexed = None if self.is_code or self._is_notebook else self._indexed_source()
        source = self.document.text.source.removeprefix("\ufeff".encode())
        return source if indexed not in (None, source) and len(source) <= MAX_FILE_BYTES else None

    def differs_from_index(self, source: bytes) -> bool:
        indexed = self._indexed_source()
        if indexed is not None:
            return indexed != source.removeprefix("\ufeff".encode())
        # An ignored file that is only being read must not become a home for lost notes.
        edited = self.document.text is not self.document.opened_text
        return edited or not (self.checkout.root / self.path).exists()

    def is_ahead_of_disk(self) -> bool:
        """The file holds what was typed here, so the editor's text is at least as new."""
        text, root = self.document.text, self.checkout.root
        if text is self.document.opened_text or self.snapshot() is None:
            return False
        try:
            status = (root / self.path).lstat()
        except OSError:
            return False
        on_disk = read_content(root, self.path, status, is_code=True).source
        # An editor writes the file a moment before it says that it has.
        typed = {text.content, self.document.saved or text.content}
        return any(on_disk == content.removeprefix("\ufeff").encode() for content in typed)

    def notes_by_id(self, ids: set[int]) -> dict[int, Note]:
        """Kept between keystrokes, as conflicts are."""
        checkout, known = self.checkout, self._notes
        if known[0] != (state := (checkout, checkout.store.revision, ids)):
            known = self._notes = state, checkout.notes.by_ids(ids)
        return known[1]

    def conflicts_among(self, notes: Sequence[Note]) -> list[Conflict]:
        """Kept between keystrokes: typing does not change what notes say."""
        state = (self.checkout.store.revision, {note.id for note in notes})
        known = self._conflicts
        if known[0] != state:
            known = self._conflicts = state, conflicts_among(self.checkout, notes)
        return known[1]

    def _caught_up(self, text: Text) -> Snapshot:
        snapshot = self._snapshot
        if snapshot is None:
            baseline = self._indexed_source() or self.document.opened_text.source
            snapshot = Snapshot.first(text, self.path, baseline)
        elif snapshot.text is not text:
            snapshot = snapshot.after(text)
        return snapshot.accepted() if self._errors_are_here_to_stay(snapshot) else snapshot

    def _errors_are_here_to_stay(self, snapshot: Snapshot) -> bool:
        """They came from the disk, or were saved in a file that the grammar never could read."""
        if not snapshot.half_typed or self.differs_from_index(snapshot.text.source):
            return False
        return snapshot.text.content != self.document.saved or snapshot.last_good.has_errors

    def _indexed_source(self) -> bytes | None:
        index = self.checkout.index
        generation = index.generation
        indexed = self._indexed
        if indexed is None or indexed[0] != generation:
            indexed = self._indexed = generation, index.source(self.path)
        return indexed[1]


def is_ignored(checkout: Checkout, path: str) -> bool:
    """On the disk but not in the index: an ignored file, unless it is brand new."""
    index = checkout.index
    return index.is_complete and index.place(path) is None and (checkout.root / path).exists()
