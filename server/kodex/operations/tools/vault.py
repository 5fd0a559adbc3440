"""Notes that are also pages of the Obsidian vault in the kodex home."""

from typing import Annotated, Any

from kodex.operations.context import Context
from kodex.operations.registry import operation
from kodex.operations.shapes import Status
from kodex_analysis.index.stages import Stage
from kodex_analysis.system.errors import UsageError
from kodex_analysis.system.home import private_folder
from kodex_knowledge.anchors.freshness import read_notes
from kodex_knowledge.lifecycle.lessons import Lesson, learn
from kodex_knowledge.notes import Note


class Saved(Status):
    uuid: str
    path: str


class SavedNote(Saved):
    title: str


class SavedInsight(Saved):
    label: str


@operation(writes=True, early=Stage.NAMED)
def save_note(
    context: Context, title: str, content: str, related_nodes: list[str] | None = None
) -> SavedNote:
    """Save free-form Markdown as a page of the user's Obsidian vault. It can be recalled too."""
    note = Note(title=title, description=content, type="note", source="vault")
    return {**_save(context, note, related_nodes or [], {}), "title": title}


@operation(writes=True, early=Stage.NAMED)
def save_insight(
    context: Context,
    label: str,
    nodes: Annotated[list[str], "The symbols or files that belong together"],
    description: str = "",
    pattern: Annotated[str, "What kind of group it is, such as pipeline or facade"] = "observation",
) -> SavedInsight:
    """Name a group of symbols. The insight shows on each of them, and in the Obsidian vault."""
    if not nodes:
        raise UsageError("An insight needs `nodes`: the symbols that it groups.")
    pattern = pattern.strip() or "observation"
    note = Note(
        title=label,
        description=description,
        type="insight",
        tags=(f"pattern/{pattern}",),
        source="vault",
    )
    return {**_save(context, note, nodes, {"pattern": pattern}), "label": label}


def _save(context: Context, note: Note, names: list[str], fields: dict[str, Any]) -> Saved:
    from kodex_knowledge.sources.vault import save_page, tag_name

    checkout, folder = context.checkout_if_any, private_folder("vault")
    lesson = Lesson(
        statement=note,
        targets=context.locate(names),
        buffers=context.buffers,
        is_global=not checkout,
    )
    note = learn(context.notes, checkout, lesson).note
    fields = {
        "type": note.type,
        **fields,
        "created_by": "ai" if context.author == "agent" else "user",
        "tags": [tag_name(tag) for tag in (f"kodex/{note.type}", *note.tags)],
    }
    (report,) = read_notes(checkout, [note], context.buffers)
    path = save_page(folder, report, f"_{note.type.upper()}", fields)
    return {"status": "saved", "uuid": note.uuid, "path": str(path)}
