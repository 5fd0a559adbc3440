"""From a checkout's note files to the store."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kodex_analysis.git.head import head_mark
from kodex_analysis.git.runner import git_folder
from kodex_analysis.index import Index
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.anchors import Anchors
from kodex_knowledge.notes import Note, Notes
from kodex_knowledge.notes.links import REVERSE
from kodex_knowledge.notes.note import is_personal
from kodex_knowledge.notes.twins import add_twin
from kodex_knowledge.sharing.folder import (
    Folder,
    NoteFileError,
    Problem,
    is_note_path,
    misplacement,
)
from kodex_knowledge.sharing.ledger import Known, Ledger, joined_stamp, stamp_until_commit
from kodex_knowledge.sharing.lineages import Lineage, read_lineages, read_texts
from kodex_knowledge.sharing.note_file import SHARED_FIELDS, NoteFile, parse_note_file, uuid_of_path
from kodex_knowledge.sharing.own_lines import remember_lines
from kodex_knowledge.sharing.privacy import public_links
from kodex_knowledge.sharing.record_file import Record, parse_record

if TYPE_CHECKING:
    from kodex_knowledge.sharing.baseline import Baseline

Records = Mapping[str, list[str]]  # paths by uuid

_BATCH = 500
# A writer that waits for SQLite's lock tries again at least this often.
_TURN_SECONDS = 0.1


class _Loaded(NamedTuple):
    file: NoteFile
    lineages: list[Lineage]


class Reader:
    def __init__(self, index: Index, notes: Notes, anchors: Anchors) -> None:
        self._index, self._notes, self._anchors = index, notes, anchors
        self._db = notes.db
        self._folder = Folder(index.root)
        self._ledger = Ledger(notes)

    def read_changes(self, *, with_baseline: bool) -> None:
        """Files are read, and git is asked, before the store is locked."""
        while any(changes := self._changed_files(ledger := self._ledger.select())):
            stamps, gone = changes
            # A copy of a file was refused for its uuid, which may now be free.
            retried = self._ledger.problems().keys() - gone if gone else set()
            records, head = self._folder.confirmations(), self._head()
            loaded = self._load(sorted({*stamps, *retried}), gone, records, with_baseline)
            if (self._changed_files(ledger), self._folder.confirmations()) != (changes, records):
                continue
            batches = _in_batches(loaded, ledger)
            for batch in batches:
                with self._db.transaction():
                    if self._ledger.select() != ledger:
                        break  # someone else has read or written files meanwhile
                    for path in gone if batch is batches[-1] else ():
                        self._ledger.drop(path)
                    for path in batch:
                        self._store(path, loaded[path], stamps.get(path), records, head)
                    self._notes.store.next_revision()
                    if batch is batches[-1]:
                        self._put_away_notes_without_a_file()
                        return
                    ledger = self._ledger.select()
                time.sleep(_TURN_SECONDS)

    def _changed_files(self, ledger: list[Known]) -> tuple[dict[str, str], set[str]]:
        """The stamps of those that differ from the ledger, and the paths of those that are gone."""
        stamps = self._folder.note_stamps()
        confirmations = self._folder.confirmations() if stamps else {}
        known = {each.path: each for each in ledger}
        head = self._head()
        changed = {
            path: stamp
            for path, stamp in stamps.items()
            if path not in known
            or not known[path].is_current(
                joined_stamp(stamp, confirmations.get(known[path].uuid or "")), head
            )
        }
        return changed, known.keys() - stamps.keys()

    def _head(self) -> str:
        folder = git_folder(self._index.root)
        return head_mark(self._index.root, folder) if folder else ""

    def _load(
        self, paths: Iterable[str], gone: set[str], records: Records, with_baseline: bool
    ) -> dict[str, _Loaded | KodexError]:
        files: dict[str, NoteFile] = {}
        loaded: dict[str, _Loaded | KodexError] = {}
        for path in paths:
            try:
                files[path] = parse_note_file(path, self._folder.read(path))
            except KodexError as error:
                loaded[path] = error
        unmoved = (k for k in self._ledger.select() if k.path not in gone and k.path not in files)
        owners = {known.uuid for known in unmoved} | {file.note.uuid for file in files.values()}
        orphans = {uuid: self._readable(records[uuid]) for uuid in sorted(records.keys() - owners)}
        baseline = cache(lambda: self._baseline(files))
        unrecorded: dict[str, list[Lineage]] = {}
        for path, file in files.items():
            try:
                if orphans and file.note.uuid == uuid_of_path(path) not in records:
                    file = self._as_before_its_move(path, file, orphans, baseline())
                    orphans.pop(file.note.uuid, None)
                texts = read_texts(self._folder, records.get(file.note.uuid))
                loaded[path] = _Loaded(file, lineages := read_lineages(file, texts))
                if bare := [lineage for lineage in lineages if not lineage.versions]:
                    unrecorded[path] = bare
            except KodexError as error:
                loaded[path] = error
        if unrecorded and with_baseline:
            baseline().fill(unrecorded)
        return dict(sorted(loaded.items()))

    def _as_before_its_move(
        self, path: str, file: NoteFile, orphans: Mapping[str, list[Record]], baseline: "Baseline"
    ) -> NoteFile:
        """A file with no `uuid` is known by its path. When it moves, its records stay its own."""
        names = {each.name for each in file.listed}
        same_words = (
            uuid
            for uuid, records in orphans.items()
            if any(each.wording == file.wording and each.name in names for each in records)
        )
        former = (uuid for uuid in baseline.former_uuids(path) if uuid in orphans)
        uuid = next(same_words, None) or next(former, file.note.uuid)
        return replace(file, note=replace(file.note, uuid=uuid))

    def _readable(self, paths: list[str]) -> list[Record]:
        records = []
        for path in paths:
            with suppress(NoteFileError):  # its owner will report it, if it has one
                records.append(parse_record(path, self._folder.read(path)))
        return records

    def _baseline(self, files: Mapping[str, NoteFile]) -> "Baseline":
        from kodex_knowledge.sharing.baseline import Baseline  # it loads the parsers

        return Baseline(self._index, self._anchors, files)

    def _store(
        self,
        path: str,
        loaded: _Loaded | KodexError,
        stamp: str | None,
        confirmations: Records,
        head: str,
    ) -> None:
        before = next(iter(self._ledger.select("path = ?", path)), Known(path, None, "", 0))
        try:
            if isinstance(loaded, KodexError):
                raise loaded
            with self._db.transaction():
                uuid = loaded.file.note.uuid
                for twin in self._ledger.select("uuid = ? AND path != ?", uuid, path):
                    raise NoteFileError(f"{twin.path} has the same uuid. Delete one `uuid` line.")
                note = self._mirror(*loaded)
                known = Known(path, note.uuid, "", note.revision)
        except KodexError as error:
            line, message = error.problem if isinstance(error, NoteFileError) else (1, str(error))
            mirrored = self._row(before.uuid or "")
            known = Known(path, before.uuid, "", getattr(mirrored, "revision", 0), message, line)
        stamp = joined_stamp(stamp or self._folder.stamp(path), confirmations.get(known.uuid or ""))
        if isinstance(loaded, _Loaded) and not all(each.versions for each in loaded.lineages):
            stamp = stamp_until_commit(stamp, head)
        self._ledger.save(known._replace(stamp=stamp))

    def _mirror(self, file: NoteFile, lineages: list[Lineage]) -> Note:
        notes = self._notes
        note = self._row(file.note.uuid)
        if note is None:
            note = add_twin(
                notes, replace(file.note, source="repository", checkout_id=self._notes.checkout_id)
            )
        else:
            fields = {name: getattr(file.note, name) for name in SHARED_FIELDS}
            personal = [line for line in note.evidence.splitlines() if is_personal(line)]
            lines = dict.fromkeys([*file.note.evidence.splitlines(), *personal])
            if lines.keys() != set(note.evidence.splitlines()):
                note = replace(note, evidence="\n".join(lines))
            fields |= {"evidence": note.evidence, "checkout_id": self._notes.checkout_id}
            note = notes.change(note, "read from its file", forgotten_at=None, **fields)
        self._mirror_links(note, file)
        remember_lines(notes, note, file)
        self._anchors.load(note, [lineage.entry for lineage in lineages])
        return notes.reread(note)

    def _mirror_links(self, note: Note, file: NoteFile) -> None:
        for relation, target, _ in public_links(self._db, note):
            sql = "DELETE FROM links WHERE (note_id, target_uuid, relation) = (?, ?, ?)"
            self._db.run(sql, (note.id, target, relation))
        self._db.run_many(
            "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)",
            [
                (note.id, target, relation, mutual and relation in REVERSE)
                for relation, target, mutual in file.links
                if target != note.uuid
            ],
        )

    def _put_away_notes_without_a_file(self) -> None:
        """Only hidden: another branch may have the file, or it may never have been committed."""
        orphaned = (
            "checkout_id = ?1 AND uuid NOT IN "
            "(SELECT uuid FROM shared_files WHERE checkout_id = ?1 AND uuid IS NOT NULL)"
        )
        for note in self._notes.where(orphaned, (self._notes.checkout_id,)):
            self._notes.change(note, "its file was removed", forgotten_at=time.time())

    def _row(self, uuid: str) -> Note | None:
        """This project's note of that uuid. A repository cannot take over a global one."""
        condition, bindings = "uuid = ? AND project_id IS NOT NULL", (uuid,)
        found = self._notes.where(condition, bindings) + self._notes.forgotten(condition, bindings)
        return next(iter(found), None)


def _in_batches(loaded: Mapping[str, _Loaded | KodexError], ledger: list[Known]) -> list[list[str]]:
    """The paths for each transaction, so that a large clone does not keep other writers waiting.

    Only new notes go ahead. What moves, changes or goes is in the last, and so is seen all at once.
    """
    known = {name for each in ledger for name in (each.path, each.uuid)}
    new = [
        path
        for path, content in loaded.items()
        if isinstance(content, _Loaded) and known.isdisjoint((path, content.file.note.uuid))
    ]
    ahead = [new[end - _BATCH : end] for end in range(_BATCH, len(new), _BATCH)]
    return [*ahead, sorted(set(loaded).difference(*ahead))]


def problems_in(path: str, text: str) -> list[Problem]:
    """What is wrong with the text of a note file, which need not be saved."""
    if not is_note_path(path):
        return [*filter(None, [misplacement(path)])]
    try:
        read_lineages(parse_note_file(path, text), {})
    except NoteFileError as error:
        return [error.problem]
    return []
