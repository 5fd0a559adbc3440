"""The folders and files that one editor has open, and the projects that they belong to."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lsprotocol.types import LogMessageParams, MessageType
from pygls.uris import to_fs_path

from kodex.lsp.client import Client
from kodex.lsp.documents import Buffer, Document, is_ignored
from kodex.lsp.view import FileView
from kodex.operations.context import Context
from kodex.session.shared import ServiceSession
from kodex_analysis.files.paths import as_git_spells
from kodex_analysis.system.database import storage_errors
from kodex_analysis.system.home import kodex_home
from kodex_knowledge.anchors.verdict import Buffers
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.store.projects import is_too_broad

Result = TypeVar("Result")

DRAFTS_FOLDER = "drafts"

# Neovim shows no hover until every server has answered.
_INDEX_WAIT_SECONDS = 3


@dataclass
class _OpenProject:
    checkout: Checkout
    release: Callable[[], None]
    catching_up: asyncio.Task[None]
    deadline: float


class Workspace:
    """Its coroutines run on the loop; `view`, `buffers` and `context` in worker threads."""

    def __init__(
        self,
        session: ServiceSession,
        client: Client,
        environment: Mapping[str, str],
        on_change: Callable[[], None],
    ) -> None:
        self.session = session
        self.folders: list[Path] = []
        self.documents: dict[str, Document] = {}
        self._client = client
        self._environment = environment
        self._on_change = on_change
        self._projects: dict[Path, _OpenProject] = {}
        self._attachments: dict[str, asyncio.Task[None]] = {}
        self._buffers: dict[str, Buffer] = {}
        self._views: dict[str, tuple[object, FileView]] = {}
        self._epoch = 0
        self._unsubscribe = session.subscribe(self._changed)

    async def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        def guarded() -> Result:
            with storage_errors():
                return function(*arguments)

        return await self.session.run(guarded)

    def add_folder(self, folder: Path) -> None:
        self.folders.append(folder)
        self._client.spawn(self._open_folder(folder))
        for uri in self.documents.keys() - self._buffers.keys():
            self.open(self.documents[uri])

    def remove_folder(self, folder: Path) -> None:
        self.folders = [kept for kept in self.folders if kept != folder]
        self._client.spawn(self._release_unused())

    def open(self, document: Document) -> None:
        self.close(document.uri)
        self.documents[document.uri] = document
        self._attachments[document.uri] = self._client.spawn(self._attach(document))

    def close(self, uri: str) -> None:
        if task := self._attachments.pop(uri, None):
            task.cancel()
        for held in (self.documents, self._buffers, self._views):
            held.pop(uri, None)

    def shut(self) -> None:
        self._unsubscribe()
        for root in list(self._projects):
            self._release(root)

    async def with_view(self, uri: str, use: Callable[[FileView], Result]) -> Result | None:
        """None for a document outside any project, or while a quick first build runs late."""
        buffer = await self.buffer(uri)
        project = self._projects.get(buffer.checkout.root) if buffer else None
        if buffer is None or project is None:
            return None
        index = buffer.checkout.index
        if not (project.catching_up.done() or await self.run(index.is_slow_to_complete)):
            timeout = project.deadline - asyncio.get_running_loop().time()
            await asyncio.wait([project.catching_up], timeout=max(timeout, 0))
            if not await self.run(lambda: index.is_complete):
                return None
        return await self.run(self._use_view, buffer, use)

    async def buffer(self, uri: str) -> Buffer | None:
        task = self._attachments.get(uri)
        if task and task.done() and uri not in self._buffers:
            # `kodex run`, or an agent, may have made a project of its folder since it was opened.
            task = self._attachments[uri] = self._client.spawn(self._attach(self.documents[uri]))
        if task and not task.done():
            await asyncio.wait([task])
        return self._buffers.get(uri)

    async def announce_unsaved(self) -> None:
        """Let agents know that their line numbers are not the ones on the user's screen."""
        for root, project in list(self._projects.items()):
            if project.catching_up.done():
                paths = await self.run(self._unsaved_paths, project.checkout)
                if root in self._projects:
                    self.session.set_unsaved(self, project.checkout, paths)

    async def files_moved(self, files: list[Path]) -> None:
        """Both ends of a move go into one update, so that the notes follow without a gap."""
        for root, project in list(self._projects.items()):
            paths = await self.run(_paths_under, root, files)
            if paths and (checkout := await self.run(self._current, project.checkout)):
                await self.run(checkout.refresh, paths)
                self._changed(checkout)

    def notes_changed(self) -> None:
        self._changed(None)
        self.session.notes_may_have_changed()

    def view(self, buffer: Buffer) -> FileView | None:
        checkout, uri = self._current(buffer.checkout), buffer.document.uri
        if checkout is None:
            return None
        buffer.checkout = checkout
        if checkout.index.is_slow_to_complete():
            checkout.read_first([buffer.path])
        state = (self._epoch, checkout, checkout.index.generation, checkout.store.revision)
        view = FileView(
            buffer,
            buffer.snapshot(),
            self.buffers(checkout),
            self._half_typed(checkout),
            lambda path: self._was_saved_here(checkout, path),
        )
        key = (state, view.text, view.snapshot, view.buffers, view.half_typed)
        known = self._views.get(uri)
        if known and known[0] == key:
            return known[1]
        if uri in self._buffers:
            self._views[uri] = key, view
        return view

    def buffers(self, checkout: Checkout) -> Buffers:
        """What stands in for the disk: for half-typed code, the last text that parsed."""
        opened = self._buffers_in(checkout)
        texts = {each.path: text for each in opened if (text := each.unsaved_text()) is not None}
        return texts | {
            buffer.path: snapshot.last_good
            for buffer in opened
            if buffer.may_differ_from_index()
            and (snapshot := buffer.snapshot())
            and buffer.differs_from_index(snapshot.last_good.source)
        }

    def context(self, folder: Path) -> Context:
        context = Context(self.session, folder, environment=self._environment)
        known = self.session.projects.at(self.session.projects.root_of(folder))
        if known and (unfinished := self.session.checkout(folder)).index.is_slow_to_complete():
            context.checkout = unfinished  # each command says how much of the index it needs
        if checkout := context.checkout_if_any:
            context.buffers = self.buffers(checkout)
        return context

    def _half_typed(self, checkout: Checkout) -> Buffers:
        return {
            buffer.path: snapshot.current
            for buffer in self._buffers_in(checkout)
            if buffer.may_differ_from_index() and (snapshot := buffer.snapshot())
            if snapshot.half_typed
        }

    def _use_view(self, buffer: Buffer, use: Callable[[FileView], Result]) -> Result | None:
        view = self.view(buffer)
        return use(view) if view else None

    def _was_saved_here(self, checkout: Checkout, path: str) -> bool:
        return any(b.path == path and b.is_ahead_of_disk() for b in self._buffers_in(checkout))

    def _buffers_in(self, checkout: Checkout) -> list[Buffer]:
        return [b for b in list(self._buffers.values()) if b.checkout.root == checkout.root]

    def _unsaved_paths(self, checkout: Checkout) -> frozenset[str]:
        return frozenset(
            buffer.path
            for buffer in self._buffers_in(checkout)
            if (buffer.is_code and buffer.differs_from_index(buffer.document.text.source))
            or buffer.unsaved_text() is not None
        )

    def _changed(self, checkout: Checkout | None) -> None:
        if checkout is None or checkout.root in self._projects:
            self._epoch += 1
            self._on_change()

    def _current(self, checkout: Checkout) -> Checkout | None:
        """A pull may have brought the team's project id. None if the user has unregistered it."""
        now = self.session.projects.at(checkout.root)
        if now and (now.id, now.project_id) != (checkout.id, checkout.project_id):
            return self.session.checkout(checkout.root)
        return checkout if now else None

    async def _open_folder(self, folder: Path) -> None:
        checkout = await self.run(self._checkout_of_folder, folder)
        if checkout and folder in self.folders:
            self._keep_open(checkout)

    async def _attach(self, document: Document) -> None:
        if (file := file_of(document.uri)) and (found := await self.run(self._place_of, file)):
            self._buffers[document.uri] = Buffer(document, *found)
            self._keep_open(found[0])

    def _checkout_of_folder(self, folder: Path) -> Checkout | None:
        drafts = kodex_home().resolve() / DRAFTS_FOLDER
        if not folder.is_dir() or folder.resolve().is_relative_to(drafts):
            return None
        root = self.session.projects.root_of(folder)
        unasked = is_too_broad(root) and not self.session.projects.at(root)
        return None if unasked else self.session.checkout(root)

    def _place_of(self, named: Path) -> tuple[Checkout, str] | None:
        file = named.resolve()
        checkout = self._checkout_of_file(file)
        if checkout is None:
            return None
        path = _path_in(checkout, file)
        if checkout.root in self._projects and is_ignored(checkout, path):
            self.session.make_current(checkout)  # it may have been moved here a moment ago
        return checkout, path

    def _checkout_of_file(self, file: Path) -> Checkout | None:
        """A library that the user merely jumps into is no project, even if it is under git."""
        folders = [folder.resolve() for folder in self.folders]
        holder = max((folder for folder in folders if file.is_relative_to(folder)), default=None)
        outer = self._checkout_of_folder(holder) if holder else None
        nearest = next(folder for folder in file.parents if folder.is_dir())
        root = self.session.projects.root_of(nearest)
        if self.session.projects.at(root):
            return self._checkout_of_folder(nearest)
        if outer and not is_ignored(outer, _path_in(outer, file)):
            return outer  # a submodule is part of the project around it
        welcome = (root / ".git").exists() and (holder or not folders)
        return self._checkout_of_folder(nearest) if welcome else None

    def _keep_open(self, checkout: Checkout) -> None:
        if checkout.root not in self._projects:
            self._projects[checkout.root] = _OpenProject(
                checkout,
                self.session.watch(checkout),
                self._client.spawn(self._catch_up(checkout)),
                asyncio.get_running_loop().time() + _INDEX_WAIT_SECONDS,
            )

    async def _catch_up(self, checkout: Checkout) -> None:
        async with AsyncExitStack() as stack:
            progress = None
            if not await self.run(lambda: checkout.index.is_complete):
                bar = self._client.progress(f"Indexing {checkout.name}")
                progress = await stack.enter_async_context(bar)
            await self.run(self.session.make_current, checkout, progress)
        self._changed(checkout)
        self._client.spawn(self._harvest(checkout))

    async def _harvest(self, checkout: Checkout) -> None:
        """Once the index is there, and with nothing waiting for it."""

        def problems() -> list[str]:
            from kodex_knowledge.sources.harvest import harvest

            return harvest(checkout).problems

        for problem in await self.run(problems):
            self._client.server.window_log_message(LogMessageParams(MessageType.Warning, problem))

    async def _release_unused(self) -> None:
        kept = [await self.run(self._checkout_of_folder, folder) for folder in list(self.folders)]
        kept += [buffer.checkout for buffer in self._buffers.values()]
        for root in self._projects.keys() - {checkout.root for checkout in kept if checkout}:
            self._release(root)

    def _release(self, root: Path) -> None:
        project = self._projects.pop(root)
        self.session.set_unsaved(self, project.checkout, frozenset())
        project.release()


def file_of(uri: str | None) -> Path | None:
    path = to_fs_path(uri) if uri else None
    return Path(path) if path and "\0" not in path else None


def _path_in(checkout: Checkout, file: Path) -> str:
    """By depth, since on some disks the editor may spell the root in another case."""
    return as_git_spells(Path(*file.parts[len(checkout.root.parts) :]).as_posix())


def _paths_under(root: Path, files: list[Path]) -> list[str]:
    resolved = (file.resolve() for file in files)
    return [file.relative_to(root).as_posix() for file in resolved if file.is_relative_to(root)]
