"""`workspace/executeCommand`. Each command is an operation, run on the editor's unsaved text."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol.types import Position

from kodex.lsp import why
from kodex.lsp.arguments import Arguments
from kodex.lsp.drafts import Drafts
from kodex.lsp.hover import marks_at, page
from kodex.lsp.marks import marks_json
from kodex.lsp.pages import Pages
from kodex.lsp.subjects import selected_lines, subjects_in
from kodex.lsp.suggestions import places_for, places_named
from kodex.lsp.view import FileView
from kodex.lsp.workspace import Workspace, file_of
from kodex.operations.context import Context
from kodex.operations.dispatch import call_operation
from kodex.operations.drafts import draft_of
from kodex.operations.early import in_haste
from kodex.operations.registry import Json, find_operation
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import KodexError, UsageError
from kodex_knowledge.anchors.anchor import PROOF
from kodex_knowledge.anchors.freshness import read_notes
from kodex_knowledge.notes.drafts import render_draft

Result = TypeVar("Result")


class Commands:
    def __init__(self, workspace: Workspace, drafts: Drafts, pages: Pages, folder: Path) -> None:
        self._workspace = workspace
        self._drafts = drafts
        self._pages = pages
        self._started_in = folder
        self.by_name: dict[str, Callable[[Arguments], Awaitable[Any]]] = {
            "kodex.learn": self._learn,
            "kodex.validate": self._validate,
            "kodex.markObsolete": self._mark_obsolete,
            "kodex.reanchor": self._reanchor,
            "kodex.edit": self._edit,
            "kodex.showDiff": self._show_diff,
            "kodex.showNotes": self._show_notes,
            "kodex.why": self._why,
            "kodex.addProof": self._add_proof,
            "kodex.addRule": self._add_rule,
            "kodex.marks": self._marks,
            "kodex.subjects": self._subjects,
            "kodex.suggest": self._suggest,
            "kodex.call": self._call_any,
        }

    async def execute(self, name: str, sent: Any) -> Any:
        if name not in self.by_name:
            raise UsageError(f"There is no command {name!r}. There are: {', '.join(self.by_name)}.")
        return await self.by_name[name](Arguments.read(sent))

    async def _learn(self, arguments: Arguments) -> Any:
        context, view = await self._context_and_view(arguments)
        targets = await self._targets(arguments, view)
        if "title" in arguments.rest:
            given = {"description": "", "related_nodes": targets} | arguments.rest
            return await self._call(context, "learn", given)
        name = f"note on {targets[0].rpartition(':')[2] if targets else 'project'}"
        text = render_draft(None, targets, str(arguments.rest.get("text", "")))
        if selected := arguments.rest.get("description"):
            text += f"\n{selected}\n"
        file = await self._drafts.open(context, name, text, targets=targets)
        return {"status": "draft", "uri": file.as_uri()}

    async def _validate(self, arguments: Arguments) -> Any:
        tool = "complete_review" if "other_uuid" in arguments.rest else "validate_knowledge"
        return await self._call_on_note(tool, arguments)

    async def _mark_obsolete(self, arguments: Arguments) -> Any:
        return await self._call_on_note("mark_obsolete", arguments)

    async def _reanchor(self, arguments: Arguments) -> Any:
        _, view = await self._context_and_view(arguments)
        targets = await self._targets(arguments, view)
        if not targets:
            raise UsageError("This command needs `target`, or `uri` and `position`.")
        return await self._call_on_note(
            "reanchor", arguments, target=targets[0], anchor=arguments.anchor or None
        )

    async def _add_proof(self, arguments: Arguments) -> Any:
        context, _ = await self._context_and_view(arguments)
        kept = await self._run(None, _standing_proofs, context, arguments.required("uuid"))
        tests = list(dict.fromkeys([*kept, arguments.required("target")]))
        return await self._call_on_note("update_knowledge", arguments, proved_by=tests)

    async def _add_rule(self, arguments: Arguments) -> Any:
        context, _ = await self._context_and_view(arguments)
        rule, places = arguments.required("rule"), [arguments.target] * bool(arguments.target)
        note = {"uuid": arguments.required("uuid")}
        given: Json = {**note, "enforce": arguments.rest.get("enforce")}
        if rule == "only_from":
            allowed = (await self._call(context, "get_knowledge", {**note})).get(rule, [])
            given[rule] = list(dict.fromkeys(allowed + places)) if places else []
        elif rule == "changes_together":
            if places:
                await self._call(context, "link_knowledge_to_nodes", {**note, "node_uuids": places})
            given[rule] = True
        else:
            raise UsageError("`rule` must be only_from or changes_together.")
        return await self._call(context, "update_knowledge", given)

    async def _marks(self, arguments: Arguments) -> Any:
        marks = await self._workspace.with_view(arguments.required("uri"), marks_json)
        return {"marks": marks or []}

    async def _subjects(self, arguments: Arguments) -> Any:
        _, view = await self._context_and_view(arguments)
        if view is None or arguments.position is None:
            raise UsageError("This command needs a `position` in an open file of a project.")
        found = await self._workspace.run(subjects_in, view, arguments.position, arguments.end)
        return {"subjects": [subject._asdict() for subject in found]}

    async def _suggest(self, arguments: Arguments) -> Any:
        context, _ = await self._context_and_view(arguments)
        if "query" in arguments.rest:
            query = arguments.required("query")
            return {"places": await self._run(None, places_named, context, query)}
        wanted = arguments.required("uuid"), arguments.required("purpose"), arguments.anchor
        return {"places": await self._run(None, places_for, context, *wanted)}

    async def _edit(self, arguments: Arguments) -> Any:
        if arguments.rest:
            return await self._call_on_note("update_knowledge", arguments)
        context, _ = await self._context_and_view(arguments)
        note = await self._workspace.run(lambda: context.notes.find(arguments.required("uuid")))
        text = await self._workspace.run(draft_of, context, note.uuid)
        file = await self._drafts.open(context, note.title, text, uuid=note.uuid)
        return {"status": "draft", "uri": file.as_uri(), "uuid": note.uuid}

    async def _show_diff(self, arguments: Arguments) -> Any:
        context, _ = await self._context_and_view(arguments)
        changes = await self._run(None, _changes, context, arguments.required("uuid"))
        return changes | await self._present(arguments, changes["title"], ".diff", changes["diff"])

    async def _show_notes(self, arguments: Arguments) -> Any:
        position = arguments.position or Position(0, 0)

        def render(view: FileView) -> str:
            marks = marks_at(view, position)
            return page(view, marks) if marks else ""

        text = await self._workspace.with_view(arguments.required("uri"), render)
        if not text:
            raise KodexError("There are no notes here.")
        return {"markdown": text} | await self._present(arguments, "notes", ".md", text)

    async def _why(self, arguments: Arguments) -> Any:
        context, view = await self._context_and_view(arguments)
        answer = await self._run(Stage.NAMED, why.ask, context, view, arguments)
        text = why.page(answer)
        return {**answer, "markdown": text} | await self._present(arguments, "why", ".md", text)

    async def _call_any(self, arguments: Arguments) -> Any:
        given = arguments.rest.get("arguments") or {}
        if not isinstance(given, dict):
            raise UsageError("`arguments` must be an object.")
        context, _ = await self._context_and_view(arguments)
        result = await self._call(context, arguments.required("tool"), given)
        checkout = context.checkout_if_any
        return {"result": result, "root": checkout.root.as_uri() if checkout else None}

    async def _call_on_note(self, tool: str, arguments: Arguments, **more: Any) -> Any:
        context, _ = await self._context_and_view(arguments)
        given = arguments.rest | more | {"uuid": arguments.required("uuid")}
        return await self._call(context, tool, given)

    async def _call(self, context: Context, tool: str, given: Json) -> Any:
        # A thread cannot be stopped: a write that the editor cancels still happens.
        result = await asyncio.shield(self._workspace.run(call_operation, context, tool, given))
        if find_operation(tool).writes:
            self._workspace.notes_changed()
        return result

    async def _run(
        self, early: Stage | None, work: Callable[..., Result], context: Context, *more: object
    ) -> Result:
        def hurried() -> Result:
            with in_haste(context, early) as own:
                return work(own, *more)

        return await self._workspace.run(hurried)

    async def _present(self, arguments: Arguments, name: str, suffix: str, text: str) -> Json:
        """`show: false` is for a plugin that has a better way to show the result."""
        if arguments.rest.get("show") is False:
            return {}
        file = await self._pages.show(name, suffix, text)
        return {"uri": file.as_uri()}

    async def _targets(self, arguments: Arguments, view: FileView | None) -> list[str]:
        if arguments.target:
            return [arguments.target]
        start, end = arguments.position, arguments.end
        if start is None:
            return []
        if view:
            subjects = await self._workspace.run(subjects_in, view, start, end)
            return [subject.address for subject in subjects]
        if file := file_of(arguments.uri):
            first, last = selected_lines(start, end)
            return [f"{file}:{first}" + (f"-{last}" if end and end != start else "")]
        raise UsageError("`position` needs the `uri` of a file.")

    async def _context_and_view(self, arguments: Arguments) -> tuple[Context, FileView | None]:
        """The project that the arguments point at, and the open file there, if any."""
        workspace = self._workspace
        buffer = await workspace.buffer(arguments.uri)

        def look() -> tuple[Context, FileView | None]:
            if buffer is None:
                return workspace.context(self._folder_of(arguments.uri)), None
            context = workspace.context(buffer.checkout.root)
            if view := workspace.view(buffer):
                context.buffers = view.buffers_for_work_at(arguments.position)
            return context, view

        return await workspace.run(look)

    def _folder_of(self, uri: str) -> Path:
        named, folders = file_of(uri), self._workspace.folders
        if named and named.is_dir():
            return named
        holders = [folder for folder in folders if named and named.is_relative_to(folder)]
        return max(holders, default=folders[0] if folders else self._started_in)


def _standing_proofs(context: Context, uuid: str) -> list[str]:
    """To name a changed test again would vouch for it unread."""
    (report,) = read_notes(context.checkout, [context.notes.find(uuid)], context.buffers)
    return [a.address for a in report.anchors if a.relation == PROOF and not a.stale]


def _changes(context: Context, uuid: str) -> dict[str, Any]:
    (report,) = read_notes(context.checkout, [context.notes.find(uuid)], context.buffers)
    if not report.stale_anchors:
        raise KodexError("The code of this note is as it was confirmed.")
    anchors = [
        {
            "state": anchor.state,
            "label": anchor.label,
            "source_file": anchor.source_file,
            "reason": anchor.reason,
            "confirmed": anchor.confirmed_text,
            "current": anchor.current_text,
        }
        for anchor in report.stale_anchors
    ]
    diff = "\n".join(
        f"# {anchor.address}: {anchor.reason}\n"
        + (anchor.diff or "\n".join(f"-{line}" for line in anchor.confirmed_text.split("\n")))
        + "\n"
        for anchor in report.stale_anchors
    )
    return {
        "uuid": report.note.uuid,
        "title": report.note.title,
        "anchors": anchors,
        "diff": diff,
    }
