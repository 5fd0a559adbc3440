"""From a shared note's records to its anchors, and back.

An anchor has one record, which each confirmation replaces by a file of another name. So two
branches never touch the same lines, and their merge has both records until the next one.
"""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kodex_analysis.system.address import Address
from kodex_knowledge.anchors.anchor import ALLOWED
from kodex_knowledge.anchors.exchange import DEFAULT_RELATION, MAX_ANCHORS
from kodex_knowledge.anchors.merges import merged_versions
from kodex_knowledge.anchors.verdict import SPAN
from kodex_knowledge.anchors.versions import ASSUMED, MAX_VERSIONS, MOMENT, NAMED, checked_version
from kodex_knowledge.sharing.folder import FIRST_RELEASE, Folder, NoteFileError
from kodex_knowledge.sharing.inline_records import inline_records
from kodex_knowledge.sharing.note_file import RELATION_KEYS, Listed, NoteFile
from kodex_knowledge.sharing.record_file import Data, Record, parse_record, short_digest

_OPTIONS = ("relation", "tracked")
_MAX_RECORDS = 4 * MAX_ANCHORS  # a merge leaves an anchor with one from each branch


@dataclass
class Lineage:
    """All that the repository holds about one anchor."""

    listed: Listed
    key: str = ""
    versions: list[Data] = field(default_factory=list)  # oldest first
    step: int = 0
    options: Data = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)  # of its records

    @property
    def entry(self) -> Data:
        """What `Anchors.load` takes."""
        return self.options | {"symbol": self.listed.name, "versions": self.versions}


class Layout(NamedTuple):
    listed: list[Listed]
    new_records: list[tuple[Record, bool]]  # each with whether it holds newly confirmed code
    kept_paths: set[str]


def read_lineages(file: NoteFile, texts: Mapping[str, str]) -> list[Lineage]:
    """One for each anchor, from the texts of the files under the note's uuid.

    What the note's file no longer names is left out: a person has removed it.
    """
    old = {path: text for path, text in texts.items() if path.endswith(FIRST_RELEASE)}
    records = [(path, parse_record(path, texts[path])) for path in sorted(texts.keys() - old)]
    records += [("", record) for record in inline_records(file, old)]
    lineages: list[Lineage] = []
    own = {it: [item for item in records if _answers_to(item[1], it.name)] for it in file.listed}
    strays = [item for item in records if not any(item in items for items in own.values())]
    for listed, found in own.items():
        # One branch may have renamed the code that another confirmed under its old name.
        found += [it for it in strays if any(_answers_to(r, it[1].name) for _, r in found)]
        found = [item for item in found if _listing_key(item[1].options) == listed.key] or found
        # A record for other words is from a branch that had not seen the rewriting.
        current = [item for item in found if item[1].wording == file.wording]
        by_key: dict[str, list[tuple[str, Record]]] = {}
        for item in current or found:
            by_key.setdefault(item[1].key, []).append(item)
        for each in [_joined(listed, items, bool(current)) for items in by_key.values()] or [
            Lineage(listed, options=_options_under(listed, {}))
        ]:
            if not (each.versions and any(each.entry == _renamed(o, each) for o in lineages)):
                lineages.append(each)
    return lineages


def read_texts(folder: Folder, paths: Sequence[str] | None) -> dict[str, str]:
    if paths and len(paths) > _MAX_RECORDS:
        raise NoteFileError(
            f"{posixpath.dirname(paths[0])} has {len(paths):,} records; the limit is "
            f"{_MAX_RECORDS:,}. Delete the older ones."
        )
    return {path: folder.read(path) for path in paths or ()}


def lay_out(
    wording: str, exported: Sequence[Data], before: Sequence[Lineage], *, anew: bool
) -> Layout:
    """The smallest change to `before` that holds the exported anchors of a note."""
    layout, keys = Layout([], [], set()), set()
    for anchor, lineage in _paired(exported, before):
        # What a shallow clone assumed is left to a clone with the history, which knows better.
        versions = [
            v for v in anchor.get("versions", []) if _has(v, MOMENT) or not _has(v, ASSUMED)
        ]
        is_still_named = lineage and (not versions or _still_names(lineage, versions[-1]))
        name = lineage.listed.name if lineage and is_still_named else anchor["symbol"]
        listed = Listed(name, _listing_key(anchor))
        if listed not in layout.listed:
            layout.listed.append(listed)
        lineage = lineage or Lineage(listed)
        key = lineage.key if (listed, lineage.key) not in keys else _digest(versions)
        keys.add((listed, key))
        options = {name: lineage.options[name] for name in lineage.options if name not in _OPTIONS}
        options |= {name: anchor[name] for name in _OPTIONS if name in anchor}
        held = {_digest(_as_exported(version)): version for version in lineage.versions}
        same = [*map(_digest, versions)] == [*held] and not anew
        if same and (key, _plain(options)) == (lineage.key, _plain(lineage.options)):
            layout.kept_paths.update(lineage.paths)
        elif versions:
            # As they were read, they may hold a newer kodex's keys.
            kept = [held.get(_digest(version), version) for version in versions]
            is_final = not all(_has(version, MOMENT) for version in lineage.versions)
            step = max(lineage.step + is_final, len(kept))
            record = Record(name, kept, step, wording, key, options)
            layout.new_records.append((record, _digest(versions[-1]) not in held))
    return layout


def is_named(version: Data, name: str) -> bool:
    path, symbol = version.get("path"), version.get("symbol")
    if isinstance(details := version.get("details"), dict) and details.get(NAMED) == name:
        return True
    if not symbol:
        return path == name.rstrip("/")
    in_file, inner = Address.parse(name)
    in_file, inner = (in_file, inner) if inner else ("", in_file)
    return in_file in ("", path) and (
        f".{symbol}".endswith(f".{inner}") or inner.endswith(f".{symbol}")
    )


def _has(version: Data, detail: str) -> bool:
    return detail in version.get("details", ())


def _joined(listed: Listed, items: list[tuple[str, Record]], is_current: bool) -> Lineage:
    records = sorted((record for _, record in items), key=lambda record: record.step)
    steps = [(r.step - n, v) for r in records for n, v in enumerate(reversed(r.versions))]
    ordered = [version for _, version in sorted(steps, key=lambda step: step[0])]
    versions = [*{_digest(version): version for version in ordered}.values()][-MAX_VERSIONS:]
    if not is_current:
        # The text was rewritten by hand, so it speaks of the code that was confirmed last.
        merges = merged_versions([*map(checked_version, versions)]) if records[1:] else []
        versions = [merges[-1].as_data()] if merges else versions[-1:]
    options = {name: value for record in records for name, value in record.options.items()}
    last, paths = records[-1], [path for path, _ in items]
    return Lineage(listed, last.key, versions, last.step, _options_under(listed, options), paths)


def _options_under(listed: Listed, options: Data) -> Data:
    """The key that lists an anchor decides its relation."""
    if listed.key == _listing_key(options):
        return options
    relation = RELATION_KEYS.get(listed.key, DEFAULT_RELATION)
    others = {name: value for name, value in options.items() if name not in _OPTIONS}
    return others | {"relation": relation} | ({"tracked": False} if relation == ALLOWED else {})


def _listing_key(options: Data) -> str:
    return next((key for key, it in RELATION_KEYS.items() if it == options.get("relation")), "at")


def _answers_to(record: Record, name: str) -> bool:
    return record.name == name or any(is_named(version, name) for version in record.versions)


def _renamed(lineage: Lineage, like: Lineage) -> Data:
    return lineage.entry | {"symbol": like.listed.name}


def _paired(
    exported: Sequence[Data], before: Sequence[Lineage]
) -> Iterator[tuple[Data, Lineage | None]]:
    """Each anchor with the lineage that shares code with it, or else that has its name."""

    def shares_code(anchor: Data, lineage: Lineage) -> bool:
        return any(_as_exported(v) in anchor.get("versions", ()) for v in lineage.versions)

    def shares_name(anchor: Data, lineage: Lineage) -> bool:
        versions, name = anchor.get("versions", ()), lineage.listed.name
        return anchor["symbol"] == name or any(
            is_named(version, name) or _still_names(lineage, version) for version in versions
        )

    unclaimed, pairs = list(before), {}
    for fits in (shares_code, shares_name):
        for n, anchor in enumerate(exported):
            kin = (each for each in unclaimed if each.listed.key == _listing_key(anchor))
            if n not in pairs and (found := next((e for e in kin if fits(anchor, e)), None)):
                pairs[n] = unclaimed.pop(unclaimed.index(found))
    return ((anchor, pairs.get(n)) for n, anchor in enumerate(exported))


def _still_names(lineage: Lineage, version: Data) -> bool:
    """A span's own name changes with its words, and two branches must not both rewrite it."""

    def home(each: Data) -> tuple[object, str]:
        symbol = each.get("symbol", "")
        return each.get("path"), symbol.rpartition("@")[0] if each.get("kind") == SPAN else symbol

    name = lineage.listed.name
    named = [each for each in lineage.versions if is_named(each, name)] or lineage.versions[-1:]
    return is_named(version, name) or home(version) in map(home, named)


def _as_exported(version: Data) -> Data:
    return checked_version(version).as_data()


def _plain(options: Data) -> dict[str, str]:
    """A file gives every value as text."""
    return {name: str(it).lower() for name, it in options.items() if it != DEFAULT_RELATION}


def _digest(data: object) -> str:
    return short_digest(json.dumps(data, sort_keys=True))
