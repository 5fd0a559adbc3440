"""What kodex does at each moment of an agent's session."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from kodex.hooks.event import Event
from kodex.operations.local.delivery.session_log import SessionLog
from kodex.operations.local.opt_in import existing_store, opted_in_checkout

if TYPE_CHECKING:
    from kodex.operations.context import Session
    from kodex_knowledge.checkout import Checkout

_Finder = Callable[[Path], "Checkout | None"]

# Over 10,000, Claude Code shows the agent only a preview.
BRIEFING_CHARACTERS = 9_000
_FULL_CHARACTERS = 3_000  # after this much, the notes of further files wait for their next turn
_NO_INDEX = "This project has kodex notes. The knowledge_context tool gives a briefing on them."


def answer(event: Event, session: "Session | None" = None) -> str:
    """The text to add to the agent's context; mostly none."""
    store = session.store if session else existing_store()
    if store is None or not event.moment:
        return ""
    handler = _Handler(event, cache(partial(opted_in_checkout, store, session=session)))
    handle = {"start": handler.start, "subagent": handler.subagent, "stop": handler.stop}
    return "\n\n".join(filter(None, handle.get(event.moment, handler.tool)()))


class _Handler:
    def __init__(self, event: Event, find: _Finder) -> None:
        self._event = event
        self._find = find
        self._told = SessionLog(event.session, f"told {event.agent}")
        # What subagents edit is the session's work too, and a compaction undoes none of it.
        self._work = SessionLog(event.session, "work")

    def start(self) -> Iterator[str]:
        event, told = self._event, self._told
        if not event.resumed:
            told.forget()
        if (checkout := self._find(event.folder)) is None:
            return
        self._work.add([("start", str(time.time()))])
        if not checkout.index.is_complete:
            yield _NO_INDEX
            return
        from kodex.operations.local.delivery.briefings import brief_session

        yield brief_session(checkout, event.client, event.environment, told, BRIEFING_CHARACTERS)

    def subagent(self) -> Iterator[str]:
        if checkout := self._indexed(self._event.folder):
            from kodex.operations.local.delivery.briefings import brief_subagent

            self._told.forget()  # Copilot CLI names a subagent only by its type
            yield brief_subagent(checkout, self._told)

    def tool(self) -> Iterator[str]:
        event, size = self._event, 0
        if event.failure:
            yield self._failure()
        if event.is_edit and event.moment == "after":
            for file in event.files:
                self._import_memory(file)
        for checkout, paths in self._by_checkout(event.files).items():
            for path in paths:
                for text in self._file(checkout, path, with_notes=size < _FULL_CHARACTERS):
                    size += len(text)
                    yield text if size < BRIEFING_CHARACTERS else ""

    def stop(self) -> Iterator[str]:
        edited = self._by_checkout({Path(file) for file, _ in self._work.all("edit")})
        for checkout, paths in edited.items():
            from kodex.operations.local.delivery.stop import open_findings, question

            yield open_findings(checkout, paths, self._work)
            yield question(checkout, self._work)

    def _file(self, checkout: "Checkout", path: str, *, with_notes: bool) -> Iterator[str]:
        event, anchors = self._event, checkout.anchors
        if event.is_edit:
            from kodex.operations.local.delivery.edits import after_edit, before_edit

            if event.moment == "before":
                before_edit(checkout, path, self._work)
            else:
                yield from after_edit(checkout, path, self._work, self._told)
        # Most files have no notes, and need not be parsed for a read.
        if (
            event.tells_notes
            and with_notes
            and (anchors.note_ids_under(path) or anchors.note_ids_around(path))
        ):
            from kodex.operations.local.delivery.file_notes import describe_notes

            yield describe_notes(checkout, path, event.edited_texts, event.client, self._told)

    def _failure(self) -> str:
        if (checkout := self._indexed(self._event.folder)) is None:
            return ""
        from kodex.operations.local.delivery.failures import explain_failure

        return explain_failure(checkout, self._event.command, self._event.failure, self._told)

    def _import_memory(self, file: Path) -> None:
        if file.suffix != ".md" or (checkout := self._indexed(self._event.folder)) is None:
            return
        from kodex.operations.local.memory import import_if_memory

        import_if_memory(checkout, file, self._event.environment)

    def _by_checkout(self, files: Iterable[Path]) -> dict["Checkout", list[str]]:
        checkouts: dict[Path, Checkout] = {}
        paths = defaultdict(list)
        for file in map(Path.resolve, files):
            if (found := self._find(file.parent)) and found.index.is_complete:
                if found.root not in checkouts:
                    checkouts[found.root] = found
                    found.refresh([])
                path = Path(*file.parts[len(found.root.parts) :]).as_posix()
                paths[checkouts[found.root]].append(path)
        return paths

    def _indexed(self, folder: Path) -> "Checkout | None":
        checkout = self._find(folder)
        if checkout is None or not checkout.index.is_complete:
            return None
        checkout.refresh([])
        return checkout
