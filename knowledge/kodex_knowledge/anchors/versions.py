"""The code that a note was confirmed for. This is the irreplaceable part of an anchor."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from kodex_analysis.renames.excerpts import Excerpt
from kodex_analysis.system.address import Address
from kodex_analysis.system.errors import KodexError

#: The kind of an anchor that only names its code, which has not been seen yet.
UNSEEN = "symbol"

MAX_VERSIONS = 200
#: A shared note's record is written whole at each confirmation. git has the older versions.
MAX_SHARED_VERSIONS = 8

#: Keys of `details`: the name that a person typed for it; why nobody may have confirmed it.
NAMED, ASSUMED = "named", "assumed"
#: Another: a digest of the text of a file, a folder or a glob.
CONTENTS = "contents"
#: Another: the moment at which it was captured from an incomplete index, to be captured again.
MOMENT = "moment"

#: A symbol's version of format 1 has no companions, outlines or twins, whatever the code had.
SYMBOL_FORMAT = 2
#: In `details`: the note is on a name, and so on all its overloads.
ALL_OVERLOADS = {"overloads": "all"}

_LISTS = ("members", "siblings", "overloads", "lookalikes", "companions", "twins", "terms")
_MAPS = ("helpers", "outlines", "details")


class Constant(NamedTuple):
    path: str
    qualified_name: str
    text: str
    companions: tuple[str, ...] = ()  # what else gives it its value

    @property
    def name(self) -> str:
        return self.qualified_name.rpartition(".")[2]


class Holder(NamedTuple):
    """Code near the anchor's own that spells some of the note's names and values."""

    address: str
    terms: tuple[str, ...]
    lines: str  # those that spell them

    @property
    def name(self) -> str:
        return Address.parse(self.address).name.rpartition(".")[2]


@dataclass(frozen=True, kw_only=True)
class Version(Excerpt):
    """It holds text and names only. What is compared is derived anew by each release."""

    constants: tuple[Constant, ...] = ()  # those that it reads
    helpers: Mapping[str, str] = field(default_factory=dict)  # fingerprints of what it names
    outlines: Mapping[str, str] = field(default_factory=dict)  # where those stood, and their words
    companions: tuple[str, ...] = ()  # the code elsewhere in its file that belongs to it
    twins: tuple[str, ...] = ()  # the siblings that resembled it
    overloads: tuple[str, ...] = ()  # the parameters of the others with its name
    lookalikes: tuple[str, ...] = ()  # addresses
    details: Mapping[str, str] = field(default_factory=dict)  # whatever else its kind needs
    terms: tuple[str, ...] = ()  # the note's, which were looked for near it
    holders: tuple[Holder, ...] = ()
    commit: str | None = None
    format: int = 1

    @property
    def is_complete(self) -> bool:
        return self.format >= SYMBOL_FORMAT

    @property
    def moment(self) -> str:
        return self.details.get(MOMENT, "")

    @property
    def has_all_overloads(self) -> bool:
        return ALL_OVERLOADS.items() <= self.details.items()

    @property
    def name(self) -> str:
        """A heading or a selector may have dots of its own."""
        return self.details.get("label") or super().name

    @property
    def place(self) -> Address:
        return Address.of(self.path, self.qualified_name)

    @property
    def other_paths(self) -> set[str]:
        """Of the constants and holders that it was confirmed with."""
        holders = (Address.parse(holder.address).path for holder in self.holders)
        return {*(constant.path for constant in self.constants), *holders}

    def without(self, paths: Collection[str]) -> "Version":
        return replace(
            self,
            constants=tuple(each for each in self.constants if each.path not in paths),
            holders=tuple(h for h in self.holders if Address.parse(h.address).path not in paths),
        )

    def typed_as(self, name: str) -> "Version":
        """Lines move, so a note's file could not find it again by a name such as `a.py:3-5`."""
        is_own = name == str(self.place)
        return self if is_own else replace(self, details={**self.details, NAMED: name})

    def equals(self, other: "Version") -> bool:
        """Whether it is the same code, whatever stood around it."""
        fields = attrgetter("address", "text", "members", "constants", "companions", "holders")
        has_same_files = self.details.get(CONTENTS) == other.details.get(CONTENTS)
        return has_same_files and bool(fields(self) == fields(other))

    def completes(self, older: "Version") -> bool:
        """Whether it says all that a version of an older format does."""
        fields = attrgetter("address", "text", "members")
        has_constants = {c[:3] for c in older.constants} <= {c[:3] for c in self.constants}
        return older.format < self.format and fields(self) == fields(older) and has_constants

    def as_data(self) -> dict[str, Any]:
        """The stored form, without what is empty."""
        data = {
            "path": self.path,
            "symbol": self.place.name,
            "kind": self.kind,
            "text": self.text,
            "constants": [
                {"path": path, "symbol": symbol, "text": text}
                | ({"companions": list(others)} if others else {})
                for path, symbol, text, others in self.constants
            ],
            "holders": [
                {"at": address, "terms": " ".join(terms), "lines": lines}
                for address, terms, lines in self.holders
            ],
            **{name: dict(getattr(self, name)) for name in _MAPS},
            **{name: list(getattr(self, name)) for name in _LISTS},
            "commit": self.commit,
            "format": str(self.format) if self.format > 1 else None,
        }
        return {key: value for key, value in data.items() if value}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Version":
        return cls(
            path=data.get("path", ""),
            qualified_name=data.get("symbol") or data.get("path", ""),
            kind=data.get("kind", UNSEEN),
            text=data.get("text", ""),
            constants=tuple(
                Constant(
                    each["path"], each["symbol"], each["text"], tuple(each.get("companions", ()))
                )
                for each in data.get("constants", ())
            ),
            holders=tuple(
                Holder(each["at"], tuple(each["terms"].split()), each["lines"])
                for each in data.get("holders", ())
            ),
            commit=data.get("commit"),
            format=int(data.get("format", 1)),
            helpers=data.get("helpers", {}),
            outlines=data.get("outlines", {}),
            details=data.get("details", {}),
            **{name: tuple(data.get(name, ())) for name in _LISTS},
        )


def checked_version(data: object) -> Version:
    """A version from a file that anyone may have written."""
    if not isinstance(data, Mapping) or not _is_well_formed(data):
        raise KodexError(
            "A confirmed version of an anchor is malformed. Restore the file from git, or "
            "replace the anchor by the name of its symbol."
        )
    version = Version.from_data({**data, "commit": None})
    for path in (version.path, *(constant.path for constant in version.constants)):
        check_path(path)
    return version


def check_path(path: str) -> None:
    parts = PurePosixPath(path.replace("\\", "/")).parts
    if ".." in parts or "\0" in path or (parts and parts[0].endswith(("/", ":"))):
        raise KodexError(f"An anchor's path must lie inside the project; {path[:200]!r} does not.")


def _is_well_formed(data: Mapping[str, Any]) -> bool:
    maps = [data.get(key, {}) for key in _MAPS]
    return (
        bool(data.get("path") or data.get("symbol"))
        and _are_texts([data.get(key, "") for key in ("path", "symbol", "kind", "text")])
        and all(_are_texts(data.get(key, [])) for key in _LISTS)
        and all(isinstance(each, Mapping) and _are_texts([*each, *each.values()]) for each in maps)
        and _are_records(data.get("constants", []), "path", "symbol", "text")
        and all(_are_texts(each.get("companions", [])) for each in data.get("constants", []))
        and str(data.get("format", 1)).isdecimal()
        and _are_records(data.get("holders", []), "at", "terms", "lines")
    )


def _are_records(values: object, *keys: str) -> bool:
    return isinstance(values, list) and all(
        isinstance(each, Mapping) and _are_texts([*map(each.get, keys)]) for each in values
    )


def _are_texts(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)
