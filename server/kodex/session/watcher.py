"""One checkout, kept current in the background and on demand."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from kodex.operations.context import Session
from kodex.session.changes import Changes, ChangeSource, SystemEvents
from kodex_analysis.index import Progress, UpdateSummary
from kodex_analysis.system.database import storage_errors
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.store.disks import network_file_system

log = logging.getLogger(__name__)

#: Gets no summary when another process brought the index up to date.
Listener = Callable[[Checkout, UpdateSummary | None], None]

_WAIT_SECONDS = 0.5
# A save or a branch switch is a burst of writes; reading in the middle would see half of it.
_SETTLE_SECONDS = 0.25
_LONGEST_BURST_SECONDS = 5


class Watcher:
    def __init__(self, session: Session, root: Path, on_change: Listener) -> None:
        self._session = session
        self._root = root
        self._on_change = on_change
        self._source = _best_source(root)
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._gathered = Changes()
        self._onlookers: list[Progress] = []
        # What was last brought up to date. None until then, and after a failure.
        self._checkout: Checkout | None = None
        self._generation = ""
        self._background: threading.Thread | None = None
        #: Why the last `catch_up_in_background` failed, if it did.
        self.failure = ""

    @property
    def method(self) -> str:
        return self._source.method

    def start(self) -> None:
        threading.Thread(target=self.run, name=f"watch {self._root}", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def run(self) -> None:
        """Follow the disk until stopped."""
        self._follow(stirred=True)
        while not self._stopped.is_set():
            stirred = self._source.wait(_WAIT_SECONDS)
            if stirred:
                self._let_burst_end()
            if not self._stopped.is_set():
                self._follow(stirred=stirred)
        with self._lock:
            self._replace_source()

    def catch_up(self, checkout: Checkout, progress: Progress | None = None) -> None:
        """Return when every write that ended before this call is in the index."""
        onlookers = [progress] if progress else []
        # The work may already be under way in another thread, whose progress is ours too.
        self._onlookers.extend(onlookers)
        try:
            with self._lock:
                self._refresh(checkout)
        finally:
            for onlooker in onlookers:
                self._onlookers.remove(onlooker)

    def catch_up_in_background(self, checkout: Checkout) -> threading.Thread:
        """One at a time, in a thread that does not keep the service from stopping."""

        def work() -> None:
            try:
                with storage_errors():
                    self.catch_up(checkout)
                self.failure = ""
            except Exception as error:
                log.exception("Cannot index %s.", self._root)
                self.failure = f"{str(error).rstrip('.')}."

        thread = self._background
        if thread is None or not thread.is_alive():
            thread = threading.Thread(target=work, name=f"index {self._root}", daemon=True)
            thread.start()
            self._background = thread
        return thread

    def _let_burst_end(self) -> None:
        """Code that moves between files is followed best when both are read in one update."""
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while time.monotonic() < deadline and not self._stopped.is_set():
            with self._lock:
                self._gathered = self._take()
            if not self._source.wait(_SETTLE_SECONDS):
                return

    def _follow(self, *, stirred: bool) -> None:
        try:
            with storage_errors():
                if not stirred and not self._was_updated_elsewhere():
                    return
                if self._root.is_dir() and self._session.projects.at(self._root):
                    self.catch_up(self._session.checkout(self._root, asked=True))
                    return
        except KodexError as error:
            log.warning("Cannot update %s: %s", self._root, error)
        except Exception:
            log.exception("Cannot update %s.", self._root)
        # Deleted, unregistered or failing: wait for the next change, then look at everything.
        with self._lock:
            self._checkout = None
            self._take()

    def _was_updated_elsewhere(self) -> bool:
        checkout = self._checkout
        if checkout is None or not checkout.index.is_complete:
            return False
        return checkout.index.generation != self._generation

    def _refresh(self, checkout: Checkout) -> None:
        changes = self._take()
        if checkout is not self._checkout or not checkout.is_settled:
            changes.everything = changes.history = True
        summary = None
        if changes:
            self._checkout = None
            paths = None if changes.everything else sorted(changes.paths)
            summary = checkout.refresh(paths, self._report)
            self._checkout = checkout
        else:
            checkout.anchors.follow()  # another checkout of the project may have added a note
        generation = checkout.index.generation
        if generation != self._generation or changes.history:
            self._generation = generation
            self._on_change(checkout, summary)

    def _take(self) -> Changes:
        gathered, self._gathered = self._gathered, Changes()
        try:
            return gathered | self._source.take()
        except OSError as error:
            log.warning("Polling %s: %s. Raise fs.inotify.max_user_watches.", self._root, error)
            self._replace_source()
            return gathered | self._source.take()

    def _replace_source(self) -> None:
        source, self._source = self._source, ChangeSource()
        source.close()

    def _report(self, stage: str, done: int, total: int) -> None:
        for onlooker in self._onlookers.copy():
            onlooker(stage, done, total)


def _best_source(root: Path) -> ChangeSource:
    if network_file_system(root):
        return ChangeSource()  # no event tells of what another machine writes
    if sys.platform == "linux":
        from kodex.session.inotify import Inotify

        try:
            return Inotify(root)
        except OSError as error:
            log.warning("Polling %s: %s. Raise fs.inotify.max_user_instances.", root, error)
            return ChangeSource()
    return SystemEvents(root)
