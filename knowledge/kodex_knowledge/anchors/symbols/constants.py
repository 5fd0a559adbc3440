"""The constants that a symbol's code reads, each with all that gives it its value."""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kodex_analysis.equivalence.assignments import Span, is_plain_value
from kodex_analysis.equivalence.companions import Companion, assigned, companions, texts
from kodex_analysis.equivalence.qualifiers import SELF_WORDS, Qualifier
from kodex_analysis.equivalence.rules import rules_of
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.files.paths import folder_of
from kodex_analysis.index.listings import kinds_labelled
from kodex_analysis.renames.excerpts import Excerpts, Position
from kodex_analysis.system.symbols import FIELD, Node
from kodex_knowledge.anchors.code import (
    Code,
    Definition,
    cached_with_code,
    cached_with_file,
    cached_with_index,
)
from kodex_knowledge.anchors.symbols.mentions import (
    Mention,
    in_scope,
    is_label,
    meanings,
    nearest,
    offsets_of_words,
)
from kodex_knowledge.anchors.versions import Constant

MAX_CONSTANTS = 100

_TEXTS_KEPT = 512
_USES_TRIED = 3  # of one name under one qualifier
_WORD = re.compile(r"\w+")
_ALIAS = re.compile(r"(\w+)[ \t]+as[ \t]+(\w+)")
_IMPORT = re.compile(
    rb"\n[ \t]*+(?:import|from|use|using|package|\#include"
    rb"|(?:const|let|var|local)(?=.*require\b))\b"
    rb"(?:[^\n({]|\([^()]*\)|\{[^{}]*\})*"
)
_AS_NUMBER = re.compile(rb"\s+as\s|\.(?:ordinal|index|rawValue|id)\b")
_kinds_labelled = cached_with_index(kinds_labelled)

_Uses = list[tuple[Position, bool]]


class Read(NamedTuple):
    """A constant, as one reader sees it."""

    definition: Definition
    companions: Sequence[Companion]  # in its own file
    local_writes: Sequence[Companion] = ()  # in the reader's, after an import

    @property
    def constant(self) -> Constant:
        found, others = self.definition, texts((*self.companions, *self.local_writes))
        return Constant(found.path, found.symbol.qualified_name, found.excerpt.text, others)


class _Names(NamedTuple):
    constants: set[str]  # that the file defines
    fields: set[str]
    imported: set[str]  # every word of its imports
    aliases: dict[str, str]  # the real names of what it imports under another
    imports_all: bool  # `from settings import *`
    checksum: int


def constants_read(code: Code, reader: Definition, others: Sequence[Companion]) -> list[Read]:
    """By the symbol and its companions. Also those that they are defined by, nearest first."""
    found = {reader.key: Read(reader, others)}
    pending = list(found.values())
    for each in pending:
        spans = tuple(companion.span for companion in each.companions)
        for position, is_numbered in _read_directly(code, each.definition, spans):
            if position in found or len(found) > MAX_CONSTANTS:
                continue
            constant = code.at(position)
            read = read_by(reader, constant, numbered=is_numbered)
            if _has_value(read):
                found[constant.key] = read
                if is_plain_value(constant.symbol.name, constant.excerpt.text):
                    pending.append(read)
    return [*found.values()][1:]


def read_by(reader: Definition, constant: Definition, *, numbered: bool) -> Read:
    file, name = constant.file, constant.symbol.name
    known = _companions_in(file)
    if (key := (constant.position, numbered)) not in known:
        known[key] = companions(file, constant.position, numbered=numbered)
    if constant.path == reader.path or name != constant.symbol.qualified_name:
        return Read(constant, known[key])
    if name not in (writes := _companions_in(reader.file)):
        writes[name] = assigned(reader.file.parsed, name)
    return Read(constant, known[key], writes[name])


def bindings_checksum(file: Excerpts) -> int:
    """While this and the other files stay the same, the file's names mean the same constants."""
    return _names_in(file).checksum


def _has_value(read: Read) -> bool:
    """A field counts if it is declared with one, and an enum's member if it has a number."""
    found, symbol = read.definition, read.definition.symbol
    if symbol.kind != FIELD:
        return True
    if symbol.parent is None or found.file.symbols[symbol.parent].kind == "enum":
        return bool(read.companions) or bool(re.search(r"=|\(\s*[-\d\"']", found.excerpt.text))
    head, equals, _ = found.excerpt.text.partition("=")
    is_declared = bool(equals) and not re.search(r"[.@]" + re.escape(symbol.name), head)
    return is_declared and (
        is_plain_value(symbol.name, found.excerpt.text) or "auto()" in found.excerpt.text
    )


def _read_directly(code: Code, reader: Definition, more: tuple[Span, ...]) -> _Uses:
    """The constants of a symbol and its companions, and whether each is used as a number."""
    if reader.file is code.file(reader.path):
        return _uses_at(code, (reader.key, more))
    return _uses(code, reader, more)  # a span, whose position is only that of its holder


@cached_with_code
def _uses_at(code: Code, text: tuple[Position, tuple[Span, ...]]) -> _Uses:
    return _uses(code, code.at(text[0]), text[1])


def _uses(code: Code, reader: Definition, more: Sequence[Span]) -> _Uses:
    source = reader.file.parsed.source
    return [
        (constant.key, bool(_AS_NUMBER.match(source, use.offset + len(use.name.encode()))))
        for use in _likely_uses(code, reader, more)
        for constant in _constants_meant(code, use)
    ]


def _likely_uses(code: Code, reader: Definition, more: Sequence[Span]) -> Iterator[Mention]:
    """Resolving a name is slow, so it is tried only where it may be a constant's."""
    names = _names_in(reader.file)
    rules, source = rules_of(reader.file.parsed.language), reader.file.parsed.source
    for name, offsets in offsets_of_words(reader, more).items():
        real_name = names.aliases.get(name, name)
        is_known = name in names.constants or "constant" in _kinds_labelled(code, real_name)
        is_field = name in names.fields or FIELD in _kinds_labelled(code, name)
        if not (is_known or is_field or name in names.imported or name.isupper()):
            # It can only be a member of an imported module.
            offsets = [offset for offset in offsets if source[offset - 1] == ord(".")]
        tried: dict[str | None, int] = {}
        for offset in offsets:
            mention = Mention(reader, name, offset)
            if not (mention.token and mention.is_code) or rules.is_in_hint(mention.token):
                continue
            if _may_be_constant(mention, is_known, is_field):
                qualifier = mention.qualifier.text if mention.qualifier else None
                tried[qualifier] = tried.get(qualifier, 0) + 1
                if tried[qualifier] <= _USES_TRIED:
                    yield mention


def _may_be_constant(mention: Mention, is_known: bool, is_field: bool) -> bool:
    """Most words such as `name` and `value` are some far file's constant, and not this one's."""
    name, qualifier, file = mention.name, mention.qualifier, mention.reader.file
    names, needs_import = _names_in(file), file.parsed.language.rules.imports_constants
    root = qualifier.text.partition(".")[0] if qualifier else name
    if is_known:
        if name in names.constants or root in names.imported:
            return True
        if names.imports_all and not qualifier:
            return True
        if not (needs_import and name.islower()):
            return True
    is_far = not (is_known or name in names.fields or name in names.imported or names.imports_all)
    if needs_import and is_far and not qualifier:
        return False  # a variable that is named like some other file's field
    if is_field and (
        not qualifier or qualifier.is_implied or root in SELF_WORDS or root[:1].isupper()
    ):
        return True
    if is_field and qualifier and (not name.islower() or root in names.constants):
        return True
    # A default export, or one that is passed on under another name.
    is_called = file.parsed.source.startswith(b"(", mention.offset + len(name.encode()))
    return root in names.imported and not is_called and (needs_import or name.isupper())


def _constants_meant(code: Code, mention: Mention) -> Iterator[Definition]:
    from kodex_analysis.index.definitions import field_at

    nodes = meanings(code, mention)
    if not nodes and (field := field_at(code.index, mention.reader.file.parsed, mention.offset)):
        nodes = [field]
    nodes = nodes or _unbound(code, mention)
    for node in list(nodes):
        nodes += _variants(code, node)
        if node.label != mention.name:
            nodes += _aliases(code, mention, node)
        elif node.kind == "method":  # in Java, a constant may have its name
            nodes += map(code.node, code.named(node.source_file, node.qualified_name))
        if node.source_file != mention.reader.path and mention.qualifier is None:
            nodes += in_scope(code, mention)  # it stands in for an import that fails
    own = mention.reader.symbol
    for node in nodes:
        found = code.definition(node) if node.kind in ("constant", FIELD) else None
        is_inside = found and found.path == mention.reader.path and found.symbol.kind == FIELD
        if found and not (is_inside and own.start_byte <= found.symbol.name_byte < own.end_byte):
            yield found


def _unbound(code: Code, mention: Mention) -> list[Node]:
    """Where a name needs no import, it may be defined in a file that nothing here leads to."""
    reader, name = mention.reader, mention.name
    parsed, qualifier = reader.file.parsed, mention.qualifier
    if parsed.language.rules.imports_constants or name in _names_in(reader.file).imported:
        return []
    if qualifier:
        return _of_module(code, mention, qualifier)
    if name in parsed.local_names(reader.symbol) | parsed.parameter_names(reader.symbol):
        return []
    found = (node for node in code.labelled(name) if node.kind == "constant" and not node.is_test)
    return (
        []
        if is_label(mention)
        else nearest(mention, (n for n in found if n.qualified_name == name))
    )


def _of_module(code: Code, mention: Mention, qualifier: Qualifier) -> list[Node]:
    """`config.limit`, where the module hands out a table that was given a `limit`."""
    if qualifier.text not in _names_in(mention.reader.file).imported:
        return []
    start = qualifier.last_byte + 1 - len(qualifier.text.encode())
    owners = meanings(code, Mention(mention.reader, qualifier.text, start))
    names = {(owner.source_file, f"{owner.qualified_name}.{mention.name}") for owner in owners}
    return [n for n in code.labelled(mention.name) if (n.source_file, n.qualified_name) in names]


def _variants(code: Code, node: Node) -> list[Node]:
    """Those of one package for other platforms, as in `limits_linux.go` and `limits_windows.go`."""
    language = language_for(node.source_file)
    if node.kind != "constant" or not (language and language.rules.has_file_variants):
        return []
    return [
        other
        for other in code.labelled(node.label)
        if (other.kind, other.qualified_name, other.is_test)
        == ("constant", node.qualified_name, False)
        if folder_of(other.source_file) == folder_of(node.source_file)
    ]


def _aliases(code: Code, mention: Mention, target: Node) -> list[Node]:
    """The resolver sees through `HANDLER = retry`, but its readers depend on that line."""
    return [
        node
        for node in code.labelled(mention.name)
        if node.kind == "constant" and target.label in _WORD.findall(node.signature)
    ][:_USES_TRIED]


@cached_with_file
def _companions_in(file: Excerpts) -> dict[object, list[Companion]]:
    """They outlast the parse, unless its tree may depend on how an editor came by the text."""
    parsed = file.parsed
    if parsed.has_errors or parsed.is_repaired:
        return {}
    return _companions_by_text(parsed.path, hashlib.sha256(parsed.source).digest())


@lru_cache(_TEXTS_KEPT)
def _companions_by_text(_path: str, _digest: bytes) -> dict[object, list[Companion]]:
    return {}


@cached_with_file
def _names_in(file: Excerpts) -> _Names:
    imports = b"".join(_IMPORT.findall(b"\n" + file.parsed.source)).decode(errors="replace")
    values = [symbol for symbol in file.symbols if symbol.kind in ("constant", FIELD)]
    return _Names(
        {symbol.name for symbol in values if symbol.kind != FIELD},
        {symbol.name for symbol in values if symbol.kind == FIELD},
        set(_WORD.findall(imports)),
        {alias: name for name, alias in _ALIAS.findall(imports)},
        bool(re.search(r"import\s+\*(?!\s*as\b)", imports)),
        zlib.crc32(" ".join((imports, *(each.qualified_name for each in values))).encode()),
    )
