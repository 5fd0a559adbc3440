"""What an operation runs against."""

import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from kodex_analysis.index import Index, Progress, UnknownSymbolError
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.home import kodex_home
from kodex_knowledge.anchors import Target
from kodex_knowledge.anchors.exchange import MAX_ANCHORS
from kodex_knowledge.anchors.verdict import Buffers
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Notes
from kodex_knowledge.notes.twins import inherit
from kodex_knowledge.store import Store
from kodex_knowledge.store.projects import NoProjectError, Projects, is_too_broad
from kodex_knowledge.store.snapshots import BACKUP_FOLDER, PENDING_RESTORE

if TYPE_CHECKING:
    from kodex.operations.early import Haste


class Session:
    """What outlives one call: the open store and checkouts. Safe to share between threads."""

    builds_in_background = False

    def __init__(self) -> None:
        self._checkouts: dict[Path, Checkout] = {}
        self._lock = threading.Lock()

    @cached_property
    def store(self) -> Store:
        if (kodex_home() / BACKUP_FOLDER / PENDING_RESTORE).exists():
            from kodex_knowledge.backups.restore import finish_interrupted_restore

            finish_interrupted_restore()
        return Store()

    @cached_property
    def projects(self) -> Projects:
        return Projects(self.store)

    def checkout(self, folder: Path, *, asked: bool = False) -> Checkout:
        """The checkout that holds `folder`, registered if new. A home folder needs `asked`."""
        root = self.projects.root_of(folder)
        if not asked and is_too_broad(root) and not self.projects.at(root):
            raise NoProjectError(
                f"{root} is not a project. Run kodex inside one; a tool also takes its folder "
                "as `project_dir`."
            )
        registration = self.projects.register(root)
        with self._lock:
            known = self._checkouts.get(root)
            if not known or (known.id, known.project_id) != registration[:2]:
                known = self._checkouts[root] = Checkout(self.store, registration)
        for departed in self.projects.departed_siblings(registration):
            inherit(known.notes, departed)
        return known

    def make_current(self, checkout: Checkout, progress: Progress | None = None) -> None:
        """Catch up with the disk before an answer. The service, which watches, does less."""
        checkout.refresh(progress=progress)

    def build_briefly(self, checkout: Checkout, stage: Stage, progress: Progress | None) -> None:
        """Have a first build run in the background, and give it a few seconds to reach `stage`."""

    def build_failure(self, checkout: Checkout) -> str:
        """Why the last such build failed, if it did."""
        return ""

    def unsaved_paths(self, checkout: Checkout) -> frozenset[str]:
        """The files for which an editor holds other text than the disk."""
        return frozenset()


@dataclass
class Context:
    """One call: who makes it, and from where."""

    session: Session
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)  # the client's, not the service's
    author: str = "user"  # the `source` of the notes that it writes: "user" or "agent"
    client: str = field(default="", kw_only=True)  # the name that an MCP client gave
    buffers: Buffers = field(default_factory=dict)
    progress: Progress | None = None
    warn: Callable[[str], None] = warnings.warn  # for `local/`; a tool warns in its result
    haste: "Haste | None" = field(default=None, kw_only=True)  # None waits for the index

    @cached_property
    def checkout(self) -> Checkout:
        """The project, up to date with the disk."""
        checkout = self.session.checkout(self.folder)
        if not (self.haste and self.haste.goes_on(self, checkout)):
            self.session.make_current(checkout, self.progress)
        return checkout

    @cached_property
    def checkout_if_any(self) -> Checkout | None:
        """None in a home folder, where global notes still work."""
        root = self.session.projects.root_of(self.folder)
        outside = is_too_broad(root) and not self.session.projects.at(root)
        return None if outside else self.checkout

    @property
    def index(self) -> Index:
        return self.checkout.index

    @property
    def unsaved(self) -> frozenset[str]:
        checkout = self.checkout_if_any
        return self.session.unsaved_paths(checkout) if checkout else frozenset()

    def locate(self, names: Sequence[str]) -> list[Target]:
        """The code that each name means, in the caller's buffers or on disk."""
        if len(names) > MAX_ANCHORS:
            raise UsageError(
                f"That names {len(names):,} places; the limit is {MAX_ANCHORS}. Use a glob."
            )
        self.check_readable(names)
        return [self.checkout.anchors.locate(name, self.buffers) for name in names]

    def check_readable(self, names: Sequence[str]) -> None:
        if unknown := self.read_first(names):
            raise UnknownSymbolError(
                f"It cannot tell yet what {min(unknown)[:200]!r} means. Name the file too, as in "
                "path::Class.method, or try again shortly."
            )

    def read_first(self, names: Sequence[str]) -> set[str]:
        """Ahead of a first build. Gives the names that cannot be looked up yet."""
        return self.haste.read_first(self.checkout, names) if self.haste and names else set()

    @property
    def notes(self) -> Notes:
        checkout = self.checkout_if_any
        return checkout.notes if checkout else Notes(self.session.store, None, None)
