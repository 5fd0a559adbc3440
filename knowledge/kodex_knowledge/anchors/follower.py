"""Keeping one checkout's stored verdicts up with its index, its notes and its git HEAD."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kodex_analysis.git.head import head_mark
from kodex_analysis.git.runner import git_folder
from kodex_analysis.index import Index
from kodex_analysis.index.listings import relinked_since
from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.early_verdicts import EarlyVerdicts
from kodex_knowledge.anchors.inventory import Inventory
from kodex_knowledge.anchors.provisional import placed, unplaced
from kodex_knowledge.anchors.records import Records
from kodex_knowledge.anchors.verdict import Buffers
from kodex_knowledge.anchors.verdict_json import FORMAT
from kodex_knowledge.anchors.versions import Version
from kodex_knowledge.notes import Notes

if TYPE_CHECKING:
    from kodex_knowledge.anchors.history import History
    from kodex_knowledge.anchors.judge import Judge

# Ends `Progress.build` from the first look at an incomplete index, until `settle`.
_PROVISIONAL = " provisional"


class Progress(NamedTuple):
    """A row of `anchor_progress`."""

    generation: str = ""
    revision: int = -1
    head: str = ""
    build: str = ""
    scan: int = -1
    due_at: float | None = None

    @property
    def is_due(self) -> bool:
        return self.due_at is not None and self.due_at <= time.time()

    @property
    def is_provisional(self) -> bool:
        return self.build.endswith(_PROVISIONAL)

    @property
    def inventoried(self) -> str:
        """The generation that the inventory is of. A provisional look takes no stock."""
        return "" if self.is_provisional else self.generation


class Follower:
    """Safe to share between threads. It holds the store's lock only briefly."""

    def __init__(self, index: Index, notes: Notes, records: Records) -> None:
        self._index, self._notes, self._records = index, notes, records
        self._db, self._id = notes.db, notes.checkout_id or 0
        self._git_folder: Path | None = None
        self._history: History | None = None
        self._overlay: tuple[object, dict[int, Anchor]] = (None, {})
        # By anchor id, where an unsaved buffer last showed code that has left its address.
        self._hints: dict[int, Version] = {}
        self._turn = threading.RLock()
        self.early = EarlyVerdicts()

    def follow(self, *, even_without_anchors: bool = False, settle: bool = False) -> None:
        while True:
            start = self.progress()
            stays = start.is_provisional and not settle
            now = self._now(is_provisional=stays)
            if not now.generation or (start[:4] == now[:4] and not start.is_due):
                return
            if not (start.generation or even_without_anchors or self._records.any()):
                return
            # Inside a caller's transaction, judging would keep every other writer waiting.
            is_writing = self._db.connection.in_transaction
            if start.generation and is_writing:
                return
            # A hook and the watcher see the same edit, and one can do the work for both. A writer
            # must not wait, as whoever has the turn needs the store; nor must an early answer.
            with nullcontext() if is_writing or now.is_provisional else self._turn:
                if self.progress() == start and self._advance(start, is_provisional=stays):
                    return

    def progress(self) -> Progress:
        columns = "generation, revision, head, build, tick, due_at"
        sql = f"SELECT {columns} FROM anchor_progress WHERE checkout_id = ?"
        return Progress(*self._db.row(sql, (self._id,)) or ())

    def unsaved(self, buffers: Buffers | None) -> dict[int, Anchor]:
        """By id, the anchors that the buffers can affect, as that editor sees them."""
        if not buffers:
            return {}
        key, overlay = (
            (self.progress(), self._notes.store.revision, *buffers.items()),
            self._overlay,
        )
        if overlay[0] != key:
            overlay = self._overlay = key, self._judge_unsaved(buffers)
        return overlay[1]

    @contextmanager
    def judging(
        self, buffers: Buffers | None = None, *, take_stock: bool = False
    ) -> Iterator["Judge"]:
        """A judge of the index as it is now, under `buffers`.

        To know which code is new, it must `take_stock` of an index that `follow` has not seen.
        """
        with self._index.db.snapshot():
            inventory = Inventory(self._db, self._id, self.progress().scan)
            if take_stock:
                inventory.take_stock(self._index, self.progress().inventoried)
            yield self._judge(inventory, buffers)

    def _judge(self, inventory: Inventory, buffers: Buffers | None = None) -> "Judge":
        # Most calls find nothing to judge, and have no time to load the grammars.
        from kodex_knowledge.anchors.code import Code
        from kodex_knowledge.anchors.judge import Judge

        code = Code(self._index, buffers)
        # What an editor showed and never saved says nothing about the disk, or another editor.
        hints = {
            anchor_id: hint
            for anchor_id, hint in self._hints.copy().items()
            if hint.path in code.unsaved_texts or _is_saved(hint, code.source_on_disk(hint.path))
        }
        return Judge(code, inventory, self.history(), hints)

    def history(self) -> "History":
        from kodex_knowledge.anchors.history import History

        head, history = self._head(), self._history
        if history is None or history.head != head:
            history = self._history = History(self._index.root, head)
        return history

    def _judge_unsaved(self, buffers: Buffers) -> dict[int, Anchor]:
        with self.judging(buffers) as judge:
            anchors = self._records.watching(judge.code.unsaved_texts)
            if judge.code.unsaved_newcomers:
                anchors += self._records.depending_on_other_files()
            saved = {a.id: a for a in anchors if a.verdict and a.verdict.rests_on}
            if self.progress().is_provisional:
                return {anchor.id: placed(judge, anchor) for anchor in saved.values()}
            judged = judge.judge(list(saved.values()))
        for anchor in judged:
            if anchor.verdict and anchor.verdict.present and not anchor.verdict.unchecked:
                if anchor.latest.address == saved[anchor.id].latest.address:
                    self._hints.pop(anchor.id, None)
                else:
                    self._hints[anchor.id] = anchor.latest
        return {anchor.id: anchor for anchor in judged}

    def _now(self, *, is_provisional: bool) -> Progress:
        generation, notes = self._index.generation, self._notes
        build = f"{notes.project_id} {Path(self._index.db.connection.filename).name} {FORMAT}"
        build += _PROVISIONAL * (is_provisional or not self._index.is_complete)
        return Progress(generation, notes.store.revision, self._head(), build)

    def _head(self) -> str:
        folder = self._git_folder = self._git_folder or git_folder(self._index.root)
        return head_mark(self._index.root, folder) if folder else ""

    def _advance(self, start: Progress, *, is_provisional: bool) -> bool:
        """Judge with no lock, then save. False if someone wrote to those anchors meanwhile."""
        with self._index.db.snapshot():
            now = self._now(is_provisional=is_provisional)
            inventory = Inventory(self._db, self._id, start.scan)
            has_moved_on = now.generation != start.generation or start.is_provisional
            if now.generation and has_moved_on and not now.is_provisional:
                anew = not start.build.endswith(f" {FORMAT}")
                inventory.take_stock(self._index, start.inventoried, anew=anew)
            before = self._to_judge(start, now, inventory) if now.generation else {}
            after = self._judged(list(before.values()), now, inventory) if before else []
        deadlines = [a.verdict.held_until for a in after if a.verdict] + [start.due_at]
        due_at = min((at for at in deadlines if at and at > time.time()), default=None)
        with self._db.transaction():
            if self.progress() != start:
                return False
            was_written = self._notes.store.revision != now.revision
            if was_written and self._to_judge(start, now, inventory) != before:
                return False
            inventory.save()
            self._records.save_verdicts([self._revised(before[a.id], a) for a in after])
            self._db.run(
                "INSERT OR REPLACE INTO anchor_progress VALUES (?, ?, ?, ?, ?, ?, ?)",
                (self._id, *now._replace(scan=inventory.scan, due_at=due_at)),
            )
        return True

    def _judged(self, anchors: list[Anchor], now: Progress, inventory: Inventory) -> list[Anchor]:
        if now.is_provisional:
            judge = self._judge(inventory)
            return [new for anchor in anchors if (new := placed(judge, anchor)) != anchor]
        anchors = [*map(unplaced, anchors)]
        known = self.early.take(anchors, now.generation, now.head, inventory.scan)
        rest = [anchor for anchor in anchors if anchor.id not in known]
        return [*known.values(), *(self._judge(inventory).judge(rest) if rest else ())]

    def _to_judge(self, start: Progress, now: Progress, inventory: Inventory) -> dict[int, Anchor]:
        records = self._records
        if now.build != start.build or now.is_provisional:
            return {anchor.id: anchor for anchor in records.all()}
        anchors = records.unjudged(start.revision) + records.watching(inventory.touched)
        if now.generation != start.generation:
            anchors += records.watching(relinked_since(self._index, start.generation))
        if inventory.has_news or now.head != start.head or start.is_due:
            anchors += records.depending_on_other_files()
        return {anchor.id: anchor for anchor in anchors}

    def _revised(self, before: Anchor, after: Anchor) -> Anchor:
        if after.present and after.latest != before.latest:
            self._hints.pop(after.id, None)
        return after if after.versions == before.versions else self._records.revise(after)


def _is_saved(hint: Version, source: bytes | None) -> bool:
    """Whitespace aside, as a formatter may run on saving."""
    saved = "".join((source or b"").decode(errors="replace").split())
    return all("".join(line.split()) in saved for line in hint.text.splitlines())
