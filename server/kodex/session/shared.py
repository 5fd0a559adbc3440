"""What all connections share: open checkouts, their watchers, and worker threads."""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from kodex.operations.context import Session
from kodex.session.watcher import Watcher
from kodex_analysis.index import Progress, UpdateSummary
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.database import storage_errors
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.checkout import Checkout

log = logging.getLogger(__name__)

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Subscriber = Callable[[Checkout | None], None]

# Calls on a project that is being indexed each keep a thread waiting, so there are many.
_THREADS = 128
_POLL_SECONDS = 0.25
_LINGER_SECONDS = 30 * 60
_STAGE_POLL_SECONDS = 0.05

BRIEF_WAIT_SECONDS = 4


class ServiceSession(Session):
    builds_in_background = True

    def __init__(self) -> None:
        super().__init__()
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="call")
        self._calls = 0
        self._guard = threading.Lock()
        self._watchers: dict[Path, Watcher] = {}
        self._holders: Counter[Path] = Counter()
        self._used_at: dict[Path, float] = {}
        self._unsaved: dict[tuple[object, Path], frozenset[str]] = {}
        self._subscribers: dict[Subscriber, asyncio.AbstractEventLoop] = {}
        self._revision: int | None = None
        self._poll_now = asyncio.Event()

    async def run(self, function: Callable[[*Arguments], Result], *args: *Arguments) -> Result:
        """Run blocking work off the loop."""
        self._calls += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, function, *args)
        finally:
            self._calls -= 1

    async def finish_calls(self, seconds: float) -> None:
        """Give the calls that are under way a moment to end and be answered."""
        deadline = time.monotonic() + seconds
        while self._calls and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        await asyncio.sleep(0.02)

    def make_current(self, checkout: Checkout, progress: Progress | None = None) -> None:
        """Blocks, so call it through `run`. The checkout stays watched for a while after."""
        self._watcher_of(checkout).catch_up(checkout, progress)

    def build_briefly(self, checkout: Checkout, stage: Stage, progress: Progress | None) -> None:
        build = self._watcher_of(checkout).catch_up_in_background(checkout)
        deadline = time.monotonic() + BRIEF_WAIT_SECONDS
        while checkout.index.stage < stage and time.monotonic() < deadline:
            if progress and (step := checkout.index.step()):
                progress(*step)
            build.join(_STAGE_POLL_SECONDS)
            if not build.is_alive():
                break

    def build_failure(self, checkout: Checkout) -> str:
        watcher = self._watchers.get(checkout.root)
        return watcher.failure if watcher else ""

    def watch(self, checkout: Checkout) -> Callable[[], None]:
        """Keep the checkout current in the background until the result is called."""
        self._watcher_of(checkout)
        holds = [checkout.root]
        with self._guard:
            self._holders.update(holds)

        def release() -> None:
            with self._guard:
                self._holders -= Counter(holds)
                holds.clear()

        return release

    def watched(self) -> list[dict[str, Any]]:
        with self._guard:
            return [{"root": str(root), "method": w.method} for root, w in self._watchers.items()]

    def subscribe(self, callback: Subscriber) -> Callable[[], object]:
        """Have `callback` called on this loop: with a checkout whose code changed, or with
        None when any note did. The result unsubscribes."""
        self._subscribers[callback] = asyncio.get_running_loop()
        return lambda: self._subscribers.pop(callback, None)

    def notes_may_have_changed(self) -> None:
        """Tell subscribers now rather than at the next poll. Call it on the loop."""
        self._poll_now.set()

    def set_unsaved(self, owner: object, checkout: Checkout, paths: Iterable[str]) -> None:
        """The files for which `owner` holds other text than the disk; none when it leaves."""
        with self._guard:
            if unsaved := frozenset(paths):
                self._unsaved[owner, checkout.root] = unsaved
            else:
                self._unsaved.pop((owner, checkout.root), None)

    def unsaved_paths(self, checkout: Checkout) -> frozenset[str]:
        with self._guard:
            held = [paths for (_, root), paths in self._unsaved.items() if root == checkout.root]
        return frozenset().union(*held)

    async def notice_changes(self) -> None:
        """Runs as long as the service: other processes write notes too, and tell nobody."""
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._poll_now.wait(), _POLL_SECONDS)
            self._poll_now.clear()
            self.drop_unused_watchers()
            if self._subscribers:
                revision = await self.run(self._read_revision)
                if revision != self._revision:
                    self._revision = revision
                    self._announce(None)

    def drop_unused_watchers(self) -> None:
        with self._guard:
            for root, used_at in list(self._used_at.items()):
                if not self._holders[root] and time.monotonic() - used_at > _LINGER_SECONDS:
                    del self._used_at[root]
                    self._watchers.pop(root).stop()

    def stop_watching(self) -> None:
        with self._guard:
            for watcher in self._watchers.values():
                watcher.stop()

    def _read_revision(self) -> int | None:
        try:
            with storage_errors():
                return self.store.revision
        except KodexError:
            return None  # every call on the store reports this to its own client

    def _watcher_of(self, checkout: Checkout) -> Watcher:
        with self._guard:
            self._used_at[checkout.root] = time.monotonic()
            if checkout.root not in self._watchers:
                self._watchers[checkout.root] = Watcher(self, checkout.root, self._code_changed)
                self._watchers[checkout.root].start()
            return self._watchers[checkout.root]

    def _code_changed(self, checkout: Checkout, summary: UpdateSummary | None) -> None:
        self._announce(checkout)

    def _announce(self, checkout: Checkout | None) -> None:
        for callback, loop in self._subscribers.copy().items():
            loop.call_soon_threadsafe(self._deliver, callback, checkout)

    def _deliver(self, callback: Subscriber, checkout: Checkout | None) -> None:
        if callback in self._subscribers:
            callback(checkout)
