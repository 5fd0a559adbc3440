"""The names in a symbol's code, and which symbols they stand for."""

import posixpath
import re
from collections.abc import Iterable

import tree_sitter

from kodex_analysis.equivalence.assignments import Span
from kodex_analysis.equivalence.qualifiers import SELF_WORDS, Qualifier, qualifier_of
from kodex_analysis.equivalence.rules import rules_of
from kodex_analysis.extraction.registry import language_for
from kodex_analysis.renames.sketches import name_words
from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.symbols import FIELD, PLACE_KINDS, TYPE_KINDS, Node
from kodex_knowledge.anchors.code import Code, Definition

_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_WORD_WITH_DOLLARS = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*[?!]?")
_SIGIL = re.compile(rb"[$?!]")
_LAST_WORD = re.compile(r"[\w$]*\Z")
_NOT_CODE = re.compile("comment|string|content|text")
_NEAREST = 3


class Mention:
    def __init__(self, reader: Definition, name: str, offset: int) -> None:
        self.reader, self.name, self.offset = reader, name, offset

    @cached_property
    def token(self) -> tree_sitter.Node | None:
        root = self.reader.file.parsed.tree.root_node
        return root.descendant_for_byte_range(self.offset, self.offset + 1)

    @cached_property
    def qualifier(self) -> Qualifier | None:
        token = self.token
        return qualifier_of(token) if token and token.type != "preproc_arg" else None

    @property
    def is_code(self) -> bool:
        """Not a word of a comment or a string."""
        token, parsed = self.token, self.reader.file.parsed
        if token is None:
            return False
        inline = rules_of(parsed.language).inline_names
        if inline and "comment" not in token.type:
            around = parsed.source[self.offset - 1 : self.offset + 100].decode(errors="replace")
            if inline.match(around, 1):
                return True
        is_macro_body = token.type == "preproc_arg"
        return is_macro_body or (token.is_named and not _NOT_CODE.search(token.type))


def offsets_of_words(reader: Definition, more: Iterable[Span] = ()) -> dict[str, list[int]]:
    """Each word of the symbol's own text, and of `more` of its file."""
    found: dict[str, list[int]] = {}
    source, own_name = reader.file.parsed.source, reader.symbol.name_byte
    for start, end in (*reader.file.own_spans(reader.position), *more):
        spans = [word.span() for word in _WORD.finditer(source, start, end)]
        if _SIGIL.search(source, start, end):
            longer = (word.span() for word in _WORD_WITH_DOLLARS.finditer(source, start, end))
            spans = sorted({*spans, *longer})
        for first, last in spans:
            if first != own_name:
                found.setdefault(source[first:last].decode(errors="replace"), []).append(first)
    return found


def mentions_in(reader: Definition, more: Iterable[Span] = ()) -> dict[str, list[Mention]]:
    return {
        name: [Mention(reader, name, offset) for offset in offsets]
        for name, offsets in offsets_of_words(reader, more).items()
    }


def meanings(code: Code, mention: Mention) -> list[Node]:
    """Empty for a variable, for a library's name, and for a member of an unknown object."""
    from kodex_analysis.index.definitions import resolve_at

    reader, name, offset = mention.reader, mention.name, mention.offset
    parsed, qualifier = reader.file.parsed, mention.qualifier
    # A parameter's default may be the constant that it is named after.
    is_default = parsed.source[max(0, offset - 3) : offset].rstrip().endswith(b"=")
    if qualifier is None and not is_default and name in parsed.parameter_names(reader.symbol):
        return []
    if node := resolve_at(code.index, parsed, offset, certain=True):
        return [node]
    # The index may not have it yet, it may be a field, or its language may have no resolver.
    if qualifier is None:
        if name in parsed.local_names(reader.symbol) or is_label(mention):
            return []
        return in_scope(code, mention) or _out_of_sight(code, mention)
    if qualifier.is_implied:
        return nearest(mention, _enum_members(code, name))
    if qualifier.text in SELF_WORDS:
        return in_scope(code, mention)
    return _members(code, mention, qualifier) if qualifier.text else []


def in_scope(code: Code, mention: Mention) -> list[Node]:
    """What the name means in the scopes around it, innermost first, leaving imports aside."""
    reader, is_bare = mention.reader, mention.qualifier is None
    sees_members = not is_bare or reader.file.parsed.language.rules.implicit_self
    scope = reader.symbol.qualified_name
    while scope or is_bare:
        found = code.named(reader.path, f"{scope}.{mention.name}" if scope else mention.name)
        if scope and not sees_members:
            found = [each for each in found if each.symbol.kind not in ("method", FIELD)]
        if found or not scope:
            return [code.node(each) for each in found[:1]]
        scope = scope.rpartition(".")[0]
    return []


def is_label(mention: Mention) -> bool:
    """`limit` in `f(limit=3)`."""
    token, labelled = mention.token, mention.reader.file.parsed.language.rules.labelled
    parent = token.parent if token else None
    return bool(parent and parent.type in labelled and parent.children[:-1][:1] == [token])


def _members(code: Code, mention: Mention, qualifier: Qualifier) -> list[Node]:
    word = (_LAST_WORD.search(qualifier.text) or [""])[0]
    owner = Mention(mention.reader, word, qualifier.last_byte + 1 - len(word.encode()))
    for node in meanings(code, owner) if word[:1].isupper() else ():
        if node.kind in TYPE_KINDS:
            found = code.named(node.source_file, f"{node.qualified_name}.{mention.name}")
            return [code.node(each) for each in found[:1]]
    parsed, symbol = mention.reader.file.parsed, mention.reader.symbol
    is_variable = word in parsed.parameter_names(symbol) | parsed.local_names(symbol)

    is_path = parsed.source.endswith(b"::", 0, mention.offset)

    def fits(node: Node) -> bool:
        if holder := node.qualified_name.rpartition(".")[0].rpartition(".")[2]:
            # An object of no known type is taken for what it is called: `gateway`, a `Gateway`.
            return node.kind == "method" and bool(word) and name_words(word) <= name_words(holder)
        if node.kind == "constant" and node.label.isupper() and is_path:
            # Within a macro, a path may be beyond the resolver.
            return word in posixpath.splitext(node.source_file)[0].split("/")
        is_module = word == qualifier.text and not is_variable and _is_unlinked(code, node)
        return is_module and posixpath.basename(node.source_file).startswith(f"{word}.")

    return nearest(mention, filter(fits, code.labelled(mention.name)))


def _out_of_sight(code: Code, mention: Mention) -> list[Node]:
    """What a bare name may mean in another file, where the resolver cannot tell."""
    found = [
        node
        for node in code.labelled(mention.name)
        if node.qualified_name == mention.name and _is_unlinked(code, node)
    ]
    if not mention.reader.file.parsed.language.rules.imports_constants:
        found += _enum_members(code, mention.name) if mention.name[0].isupper() else ()
    return nearest(mention, found)


def _is_unlinked(code: Code, node: Node) -> bool:
    language = language_for(node.source_file)
    has_resolver = bool(language and language.rules.forms)
    return node.kind not in PLACE_KINDS and (node.source_file in code.unsaved or not has_resolver)


def _enum_members(code: Code, name: str) -> list[Node]:
    fields = code.index.named(name, fields=True)
    parents = code.index.nodes_by_id(node.parent_id for node in fields if node.parent_id)
    return [
        node
        for node in fields
        if node.qualified_name == name or parents[node.parent_id or 0].kind == "enum"
    ]


def nearest(mention: Mention, nodes: Iterable[Node]) -> list[Node]:
    path, family = mention.reader.path, mention.reader.file.parsed.language.family

    def distance(node: Node) -> tuple[int, str]:
        return -len(posixpath.commonpath([path, node.source_file])), node.address

    akin = (n for n in nodes if (other := language_for(n.source_file)) and other.family == family)
    return sorted(akin, key=distance)[:_NEAREST]
