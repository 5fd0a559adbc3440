"""What is known of a project's index. Asking registers and indexes nothing."""

from typing import TypedDict

from kodex.operations.context import Context
from kodex_analysis.index import Index
from kodex_analysis.system.home import kodex_home
from kodex_knowledge.notes import Notes
from kodex_knowledge.notes.twins import inherit, stranded
from kodex_knowledge.store.store import STORE_NAME


class IndexStatus(TypedDict):
    name: str
    id: str
    root: str
    indexed: bool
    files: int
    symbols: int
    edges: int
    skipped: list[dict[str, str]]
    stranded_notes: list[dict[str, str]]


def index_status(context: Context) -> IndexStatus | None:
    if not (kodex_home() / STORE_NAME).exists():
        return None
    projects = context.session.projects
    registration = projects.at(projects.root_of(context.folder))
    if registration is None:
        return None
    notes = Notes(context.session.store, registration.project_id, registration.id)
    for departed in projects.departed_siblings(registration):
        inherit(notes, departed)
    index = Index(registration.root)
    summary = index.summary()
    return {
        "name": registration.name,
        "id": registration.project_id,
        "root": str(registration.root),
        "indexed": index.is_complete,
        "files": summary.files,
        "symbols": summary.symbols,
        "edges": summary.edges,
        "skipped": [skipped._asdict() for skipped in index.unlinked() + index.skipped()],
        "stranded_notes": [{"uuid": note.uuid, "title": note.title} for note in stranded(notes)],
    }
