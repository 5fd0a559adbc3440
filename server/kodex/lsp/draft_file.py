"""A draft on disk. What it needs to be stored lies beside it, and so outlasts every process."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kodex.lsp.pages import new_file
from kodex.lsp.workspace import DRAFTS_FOLDER
from kodex.operations.context import Context
from kodex.operations.drafts import DraftConflictError, save_draft
from kodex.operations.early import StillIndexingError
from kodex_analysis.system.atomic import write_atomically
from kodex_analysis.system.errors import KodexError
from kodex_analysis.system.home import kodex_home
from kodex_analysis.system.locks import holding
from kodex_analysis.system.text import decode_text

_RECORD = ".record.json"
_LOCK_SECONDS = 120
_KEPT_SECONDS = 30 * 86_400
_VERSION = re.compile(r"^draft: *(\w+)", re.MULTILINE)

Stamp = list[int]


@dataclass
class Record:
    name: str  # of the draft's file
    root: str  # of its project
    uuid: str | None
    targets: list[str]
    #: By the `draft:` line of a text, what it was edited from. An editor may hold an older text
    #: than the file does, and only the writer's own changes may reach the note.
    bases: dict[str, str] = field(default_factory=dict)
    stamp: Stamp | None = None  # of the file, when it was last written or read here
    message: str = ""  # what came of that
    refused: bool = False


@dataclass(frozen=True)
class DraftFile:
    """All but `stamp` is for worker threads."""

    path: Path

    @classmethod
    def open(
        cls, root: Path, name: str, text: str, uuid: str | None, targets: Sequence[str]
    ) -> "DraftFile":
        """The note's one draft, brought up to date unless it holds text that is not stored."""
        known = (d for d, record in all_drafts() if (record.root, record.uuid) == (str(root), uuid))
        if uuid and (draft := next(known, None)):
            with draft._changing() as record:
                stamp = draft.stamp()
                is_stored = stamp == record.stamp and not record.refused
                if not stamp or (is_stored and text != [*record.bases.values()][-1]):
                    draft._write(record, text, text)
            return draft
        draft = cls(new_file(name, ".md"))
        record = Record(draft.path.name, str(root), uuid, list(targets))
        draft._write(record, text, text)
        draft._keep(record)
        return draft

    @classmethod
    def at(cls, file: Path) -> "DraftFile | None":
        file = file.resolve()
        if file.parent.parent != _drafts_folder():
            return None
        record = _record_in(file.parent)
        if record is None or record.name != file.name:
            raise KodexError(f"{file} is no draft that kodex knows, so no note was stored.")
        return cls(file)

    def stamp(self) -> Stamp | None:
        """None while a save is under way: the file is empty or absent then."""
        with suppress(FileNotFoundError):
            status = self.path.stat()
            return [status.st_mtime_ns, status.st_size] if status.st_size else None
        return None

    def store(self, context_in: Callable[[Path], Context]) -> Record:
        """Once for each save, however many editors watch it."""
        with self._changing() as record:
            if (stamp := self.stamp()) and stamp != record.stamp:
                record.stamp = stamp
                try:
                    self._store(record, context_in(Path(record.root)))
                except StillIndexingError as error:
                    record.message = f"{error.how_far} Save {self.path} again when it is done."
                    record.refused = True
                except KodexError as error:
                    if isinstance(error, DraftConflictError):
                        self._write(record, error.text, error.base)
                    record.message = f"{error} Mend {self.path} and save it again."
                    record.refused = True
            return record

    def _store(self, record: Record, context: Context) -> None:
        text = decode_text(self.path.read_bytes())
        named = _VERSION.search(text)
        version = named[1] if named and named[1] in record.bases else [*record.bases][-1]
        saved = save_draft(
            context, text, record.uuid, base=record.bases[version], targets=record.targets
        )
        record.uuid, record.bases[version], record.refused = saved["uuid"], text, False
        is_retired = context.notes.find(saved["uuid"]).status == "obsolete"
        remark = "It has been retired, and shows nowhere." if is_retired else ""
        record.message = f"The note is saved. {remark}".strip()

    def _write(self, record: Record, text: str, base: str) -> None:
        version = os.urandom(4).hex()
        write_atomically(
            self.path, text.replace("\n---\n", f"\ndraft: {version}\n---\n", 1).encode()
        )
        record.bases[version], record.stamp = base, self.stamp()
        record.message, record.refused = "", False

    def _keep(self, record: Record) -> None:
        write_atomically(self.path.with_name(_RECORD), json.dumps(asdict(record)).encode())

    @contextmanager
    def _changing(self) -> Iterator[Record]:
        with holding(self.path.with_name(".lock"), _LOCK_SECONDS) as is_ours:
            if not is_ours:
                raise KodexError(f"Another kodex is busy with {self.path}. Save it again.")
            if (record := _record_in(self.path.parent)) is None:
                raise KodexError(f"The record beside {self.path} is gone, so no note was stored.")
            yield record
            self._keep(record)


def all_drafts() -> Iterator[tuple[DraftFile, Record]]:
    """Clears away those that have long been stored. Any other stays until it is deleted."""
    for kept in _drafts_folder().glob(f"*/{_RECORD}"):
        if record := _record_in(kept.parent):
            draft = DraftFile(kept.with_name(record.name))
            stamp = draft.stamp()
            is_new = not record.uuid and not [*record.bases.values()][-1].endswith("\n# \n")
            holds_text = stamp and (record.refused or stamp != record.stamp or is_new)
            if not holds_text and time.time() - kept.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(kept.parent, ignore_errors=True)
            else:
                yield draft, record


def _drafts_folder() -> Path:
    return (kodex_home() / DRAFTS_FOLDER).resolve()


def _record_in(folder: Path) -> Record | None:
    with suppress(FileNotFoundError):
        return Record(**json.loads((folder / _RECORD).read_bytes()))
    return None
