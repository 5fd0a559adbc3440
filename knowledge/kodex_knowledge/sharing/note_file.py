"""The Markdown file of a shared note."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from hashlib import blake2b
from typing import Any, NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid5

from kodex_analysis.system.address import Address
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.anchors.anchor import ALLOWED, PROOF
from kodex_knowledge.anchors.exchange import MAX_ANCHORS
from kodex_knowledge.formats.front_matter import (
    FrontMatterError,
    read_front_matter,
    split_front_matter,
    write_front_matter,
)
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.links import tidy_relation
from kodex_knowledge.notes.note import check_note, tidy_note
from kodex_knowledge.sharing.folder import NoteFileError

#: The fields of a note that its file decides. The rest, such as confidence, are each person's.
_WORDED_FIELDS = (
    "title",
    "description",
    "type",
    "status",
    "tags",
    "scope",
    "applies_when",
    "enforce",
    "evidence",
    "superseded_by",
)
SHARED_FIELDS = (*_WORDED_FIELDS, "changes_together", "restricted")
#: The keys that list anchors of one relation. All other anchors are under `at`.
RELATION_KEYS = {"proved_by": PROOF, "only_from": ALLOWED}
_ANCHOR_KEYS = ("at", "anchor", "anchors", "symbol", "symbols", "related_nodes")
_FILE_KEYS = ("file", "files", "path")
_TOGETHER = "changes_together"
_KEYS = (*_WORDED_FIELDS, *_ANCHOR_KEYS, *_FILE_KEYS, *RELATION_KEYS, _TOGETHER, "uuid", "links")
_DEFAULTS = Note(title="")
_MAX_KEYS = 200

# The first release kept the confirmed code in a block that opens so.
_CODE_SUMMARY = "<summary>The code as it was confirmed (kodex keeps this)</summary>"
# Formatters may break the line, and pasting may bring no-break spaces.
_OPENING_AS_SAVED = re.compile(
    r"^<details(?: open)?>\s*" + r"\s+".join(map(re.escape, _CODE_SUMMARY.split())), re.M
)
_CODE_BLOCK = re.compile(r"\s*(`{3,})yaml[ \t]*\n(.*?)^\1\s*</details>", re.DOTALL | re.MULTILINE)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_STRAY_FIELD = re.compile(
    r"^(?:at|anchors?|uuid|proved_by|only_from|changes_together)[ \t]*[:=][ \t]*\S+[ \t]*$",
    re.I | re.MULTILINE,
)
_TOP_KEY = re.compile(r"""([\w"'][^:]*):""")
_OPENING_COMMENTS = re.compile(r"\A(?:\s*+<!--.*?-->)*+", re.DOTALL)


class Listed(NamedTuple):
    """An anchor as a note's file names it."""

    name: str
    key: str = "at"


@dataclass(frozen=True)
class NoteFile:
    note: Note  # only its uuid and SHARED_FIELDS count
    listed: list[Listed]
    links: list[tuple[str, str, bool]]  # relation, uuid, two-way
    confirmed: Sequence[Any] = ()  # the block of the first release
    other_lines: str = ""  # of the front matter: comments, people's keys, a newer kodex's
    preamble: str = ""  # comments above the title

    @property
    def wording(self) -> str:
        """A digest of what it claims, whatever the line breaks."""
        words = (self.note.description or self.note.title).split()
        return blake2b(" ".join(words).encode(), digest_size=6).hexdigest()


def render_note_file(file: NoteFile) -> str:
    note = file.note
    fields: dict[str, Any] = {"uuid": note.uuid, "type": note.type}
    for name in _WORDED_FIELDS[2:]:
        if (value := getattr(note, name)) != getattr(_DEFAULTS, name):
            fields[name] = value
    if note.changes_together:
        fields[_TOGETHER] = True
    links = [
        {"relation": relation, "to": uuid} | ({} if mutual else {"one_way": True})
        for relation, uuid, mutual in file.links
    ]
    # `at` changes with a rename. Last, it is furthest from what another branch may edit.
    names = {k: [it.name for it in file.listed if it.key == k] for k in (*RELATION_KEYS, "at")}
    kept_empty = ("only_from",) * note.restricted  # it allows no use
    last = {k: v for k, v in ({"links": links} | names).items() if v or k in kept_empty}
    header = dump_yaml(fields) + file.other_lines + (dump_yaml(last) if last else "")
    parts = [f"---\n{header}---", file.preamble, f"# {note.title}", note.description]
    if file.confirmed or _OPENING_AS_SAVED.search(note.description):
        data = dump_yaml({"confirmed": [*file.confirmed]})
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"(?m)^`+", data))])
        parts.append(f"<details>{_CODE_SUMMARY}\n\n{fence}yaml\n{data}{fence}\n\n</details>")
    return "\n\n".join(filter(None, parts)).rstrip() + "\n"


def parse_note_file(path: str, text: str) -> NoteFile:
    """Takes what kodex writes and what a person would. Raises `NoteFileError`."""
    if conflict := _CONFLICT.search(text):
        line = text.count("\n", 0, conflict.start()) + 1
        raise NoteFileError("This note has a merge conflict. Keep one side of it.", line)
    try:
        fields, body, body_line = read_front_matter(text, path)
        if not fields:
            _refuse_stray_fields(text)
        prose, confirmed = _split_body(body, body_line)
        note = _note_of(path, fields, prose)
        listed = _listed(fields)
        note = _with_rules(note, fields, listed)
        links = sorted(set(map(_link, _items(fields, "links"))))
    except FrontMatterError as error:
        raise NoteFileError(f"{error.cause[0].upper()}{error.cause[1:]}.", error.line) from error
    except _FieldError as error:
        key = re.search(rf"(?im)^{re.escape(error.key)}\s*:", text)
        line = text.count("\n", 0, key.start()) + 1 if key else 1
        raise NoteFileError(f"`{error.key}` {error}.", line) from error
    comments = _OPENING_COMMENTS.match(prose)
    # Under a `title` key they may be part of the description instead.
    preamble = (
        comments[0].strip() if comments and comments[0].strip() not in note.description else ""
    )
    other_lines = _other_lines(split_front_matter(text).header or "", fields)
    return NoteFile(note, listed, links, confirmed or (), other_lines, preamble)


def uuid_of_path(path: str) -> str:
    return str(uuid5(NAMESPACE_URL, path))


def dump_yaml(fields: dict[str, Any]) -> str:
    return write_front_matter(fields, "").removeprefix("---\n").removesuffix("---\n")


def load_yaml(text: str) -> dict[str, Any]:
    return read_front_matter(f"---\n{text.rstrip(' ')}\n---\n", "").fields


class _FieldError(Exception):
    def __init__(self, key: str, complaint: str) -> None:
        super().__init__(complaint)
        self.key = key


def _other_lines(header: str, fields: dict[str, Any]) -> str:
    """As they were typed: written anew, `draft: true` would turn into text for other programs."""
    others = {key: value for key, value in fields.items() if key not in _KEYS}
    lines, is_other = [], False
    for line in header.split("\n")[:-1]:
        if key := _TOP_KEY.match(line):
            is_other = key[1].strip("\"' ").lower() not in _KEYS
        if is_other or line.startswith("#"):
            lines.append(f"{line}\n")
    try:
        is_faithful = load_yaml("".join(lines)) == others
    except FrontMatterError:
        is_faithful = False
    # A header that is indented, or in braces, cannot be taken apart by lines.
    return "".join(lines) if is_faithful else dump_yaml(others) if others else ""


def _refuse_stray_fields(text: str) -> None:
    """Read as prose, they would leave a note with no anchor, which no check ever fails."""
    if stray := _STRAY_FIELD.search(text):
        raise NoteFileError(
            "This line belongs in the front matter: `key: value` lines between two `---` lines, "
            "at the very top of the file.",
            text.count("\n", 0, stray.start()) + 1,
        )


def _split_body(body: str, first_line: int) -> tuple[str, list[Any]]:
    openings = list(_OPENING_AS_SAVED.finditer(body))
    if not openings:
        return body, []
    start, end = openings[-1].span()
    damaged = NoteFileError(
        "The record of the confirmed code is damaged. Restore it from git, or delete it from "
        "<details> to </details> and validate the note.",
        first_line + body.count("\n", 0, start),
    )
    block = _CODE_BLOCK.match(body, end)
    if not block:
        raise damaged
    try:
        confirmed = load_yaml(block[2]).get("confirmed")
    except FrontMatterError as error:
        raise damaged from error
    if not isinstance(confirmed, list) or len(confirmed) > MAX_ANCHORS:
        raise damaged
    return f"{body[:start].rstrip()}\n\n{body[block.end() :].strip()}", confirmed


def _note_of(path: str, fields: dict[str, Any], prose: str) -> Note:
    if len(fields) > _MAX_KEYS:
        raise NoteFileError(f"The front matter has {len(fields):,} keys; the limit is {_MAX_KEYS}.")
    for key in (key for key in fields if key not in _KEYS):
        # Two swapped letters in a short word leave too little in common to count as close.
        swapped = [known for known in _KEYS if sorted(known) == sorted(key)]
        if close := swapped or get_close_matches(key, _KEYS, n=1, cutoff=0.8):
            raise _FieldError(key, f"is not a field of a note, but `{close[0]}` is")
    texts = {name: _text(fields, name) for name in _WORDED_FIELDS if name != "tags"}
    first, _, rest = _OPENING_COMMENTS.sub("", prose).strip().partition("\n")
    heading = re.sub(r"^#+(?:\s+|(?=[^\W\d]))", "", first)
    if texts["title"] in ("", heading):
        texts["title"], prose = heading, re.sub(r"\A[ \t]*=+[ \t]*(\n|\Z)", "", rest)
    if not texts["title"]:
        raise NoteFileError("This note has no title. Start its text with a line such as `# Title`.")
    texts["description"] = "\n\n".join(filter(None, [texts["description"], prose.strip()]))
    for name in ("status", "scope", "enforce"):
        texts[name] = texts[name].lower()
    given: dict[str, Any] = {name: value for name, value in texts.items() if value}
    if "superseded_by" in given:
        given["superseded_by"] = _uuid("superseded_by", given["superseded_by"])
    listed = fields.get("tags")
    items = listed.split(",") if isinstance(listed, str) else _items(fields, "tags")
    tags = [_word("tags", item) for item in items]
    # A file without a uuid gets the same one in every clone.
    uuid = _uuid("uuid", _text(fields, "uuid") or uuid_of_path(path))
    note = tidy_note(Note(**given, tags=tuple(tags), uuid=uuid))
    try:
        check_note(note)
    except KodexError as error:
        raise NoteFileError(str(error)) from error
    return note


def _with_rules(note: Note, fields: dict[str, Any], listed: list[Listed]) -> Note:
    """A rule that nothing could break would pass every check."""
    said, subjects = _text(fields, _TOGETHER).lower(), sum(it.key == "at" for it in listed)
    together, restricted = said in ("true", "yes"), "only_from" in fields
    if _TOGETHER in fields and not together and said not in ("false", "no"):
        raise _FieldError(_TOGETHER, "must be true or false. List the places under `at`")
    if together and subjects < 2:
        raise _FieldError(_TOGETHER, "needs two or more places under `at`")
    if restricted and not subjects:
        raise _FieldError("only_from", "needs `at`, to name the code that it restricts")
    if restricted and fields["only_from"] != [] and not _items(fields, "only_from"):
        raise _FieldError("only_from", "is empty. List some places, or write [] to allow no use")
    return replace(note, restricted=restricted, changes_together=together)


def _text(fields: dict[str, Any], key: str) -> str:
    return _word(key, fields.get(key, ""))


def _word(key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise _FieldError(key, "must be plain text. Quote a value that holds `: ` or brackets")
    return value.strip()


def _items(fields: dict[str, Any], key: str) -> list[Any]:
    value = fields.get(key) or []
    return [item for item in (value if isinstance(value, list) else [value]) if item]


def _uuid(key: str, text: str) -> str:
    try:
        return str(UUID(text))
    except ValueError as error:
        raise _FieldError(key, "needs a whole uuid; ids such as D-004 are local") from error


def _listed(fields: dict[str, Any]) -> list[Listed]:
    listed = [Listed(name) for name in _names(fields)]
    listed += [Listed(name, key) for key in RELATION_KEYS for name in _names_under(fields, (key,))]
    if len(listed := list(dict.fromkeys(listed))) > MAX_ANCHORS:
        complaint = f"names {len(listed):,} places, and a note may have {MAX_ANCHORS}. Use a glob"
        raise _FieldError("at", complaint)
    return listed


def _names(fields: dict[str, Any]) -> list[str]:
    """One `file` beside bare symbols says where they are. Otherwise a file is an anchor too."""
    names, files = _names_under(fields, _ANCHOR_KEYS), _names_under(fields, _FILE_KEYS)
    if len(files) == 1 and names and not any(re.search("[:/]", name) for name in names):
        return [str(Address.of(files[0], name)) for name in names]
    return names + files


def _names_under(fields: dict[str, Any], keys: tuple[str, ...]) -> list[str]:
    items: list[Any] = []
    for key in keys:
        value = fields.get(key)
        items += re.split(r",\s+", value) if isinstance(value, str) else _items(fields, key)
    return [_name(item) for item in items if item]


def _name(item: Any) -> str:
    if isinstance(item, dict):
        parts = (item.get("path") or item.get("file"), item.get("symbol"))
        item = str(Address(*(_word("at", part) if part else "" for part in parts)))
    if not (name := _word("at", item)):
        raise _FieldError("at", "takes names such as path::Class.method")
    return name.replace("\\", "/").removeprefix("./")


def _link(item: Any) -> tuple[str, str, bool]:
    link = item if isinstance(item, dict) else {"to": item}
    target = _uuid("links", _word("links", link.get("to", "")))
    try:
        relation = tidy_relation(_word("links", link.get("relation") or "related_to"))
    except KodexError as error:
        raise _FieldError("links", "has a relation that is too long") from error
    return relation, target, _word("links", link.get("one_way", "")).lower() != "true"
