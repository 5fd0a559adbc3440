"""C: all files share one namespace, and a file sees of it what its headers declare."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from kodex_analysis.equivalence.rules import BARE, Parts
from kodex_analysis.extraction import forms
from kodex_analysis.extraction.bindings import Steps
from kodex_analysis.extraction.facts import NOTHING, Op
from kodex_analysis.extraction.forms import each
from kodex_analysis.extraction.nodes import Captures, child, child_text, children, parent_type, text
from kodex_analysis.extraction.reader import Reader
from kodex_analysis.extraction.rules import HiddenUse
from kodex_analysis.languages.base import Rules
from kodex_analysis.languages.c import declarations, headers, repair
from kodex_analysis.resolution.project import Definition, File
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.values import Value

_IN_STRUCT = ("struct K {\n", "\n};"), ("struct K {\n", ";\n};")
_PLAIN_NAMES = ("identifier", "field_identifier", "type_identifier")
_NAME = re.compile(rb"(?:(\.|->|::)|(?<![\w#])(?<!## ))([A-Za-z_]\w*)(\()?")


def _function_pointer_or_field(reader: Reader, node: Node) -> int:
    """C has no methods, so a field that is called must not be taken for one of C++."""
    if parent_type(node) == "call_expression":
        return NOTHING
    return reader.member(reader.read(child(node, "argument")), child_text(node, "field"))


def _call(reader: Reader, node: Node) -> int:
    """C has no overloads or generics, so only the number of the arguments matters."""
    arguments = [NOTHING] * len(children(child(node, "arguments")))
    return reader.add(Op.CALL, "", reader.read(child(node, "function")), *arguments)


FORMS = {
    **each("identifier type_identifier", forms.name),
    **each("struct_specifier union_specifier enum_specifier", forms.inner("name")),
    **each("primitive_type sized_type_specifier", forms.primitive_type),
    **each("cast_expression compound_literal_expression", forms.cast("type")),
    "type_descriptor": forms.inner("type"),
    "field_expression": _function_pointer_or_field,
    "call_expression": _call,
    "subscript_expression": forms.item("argument"),
    "pointer_expression": forms.inner("argument"),
    "parenthesized_expression": forms.inner(),
    "conditional_expression": forms.either("consequence", "alternative"),
}


class C(Rules):
    surroundings = (BARE, ("", ";"), *_IN_STRUCT, ("enum K {\n", "\n};"))
    advice = re.compile(rb"\[\[(nodiscard|maybe_unused)\]\]$")
    numbers_members = True
    forms = FORMS
    blocks = frozenset()
    shares_namespaces = True
    statically_typed = True
    indexes_pointers = True

    def symbol_name(self, node: Node) -> str:
        if node.type in _PLAIN_NAMES:
            return text(node)
        declarator = declarations.unwrap(node)
        if node.type == "operator_cast":
            return f"operator {child_text(node, 'type')}"
        if declarator.name is None or declarator.parameters:
            return ""
        return "".join(text(declarator.name).split()).replace("::", ".")

    def judge_match(self, role: str, captures: Captures) -> str:
        return declarations.judge_match(role, captures)

    def doc(self, node: Node, body: Node | None) -> str:
        parent = node.parent
        is_part = parent and parent.type in ("type_definition", "field_declaration", "declaration")
        return super().doc(parent if parent and is_part else node, body)

    def is_misread(self, root: Node) -> bool:
        return True  # `class EXPORT Oven {}` reads as a function, and with no error.

    def repair(self, source: bytes, root: Node) -> bytes:
        return repair.repaired(source, has_errors=root.has_error)

    def targets(self, pattern: Node, steps: Steps = ()) -> Iterator[tuple[Node, Steps]]:
        name, _, parameters, _ = declarations.unwrap(pattern)
        if name and name.type == "structured_binding_declarator":
            yield from ((part, (position,)) for position, part in enumerate(children(name)))
        elif name and name.type == "identifier" and (not parameters or self._constructs(pattern)):
            yield name, steps

    def _constructs(self, declarator: Node) -> bool:
        """Whether what reads as a function's declarator is a variable's, with its arguments."""
        return False

    def hidden_uses(self, reader: Reader) -> Iterator[HiddenUse]:
        for macro in reader.outline.symbol_regions:
            body = child(macro.node, "value") if "macro" in macro.marks else None
            if body is None:
                continue
            parameters = set(map(text, children(child(macro.node, "parameters"))))
            for found in _NAME.finditer(repair.code_of(body.text or b"")):
                is_member, name, is_call = bool(found[1]), found[2].decode(), bool(found[3])
                if name not in parameters and name not in declarations.KEYWORDS:
                    value = (
                        reader.member(NOTHING, name)
                        if is_member
                        else reader.nonlocal_name(name, macro.node)
                    )
                    yield HiddenUse(
                        body.start_byte + found.start(2), name, value, is_call and not is_member
                    )

    def read_import(self, reader: Reader, node: Node) -> None:
        reader.import_only(node, reader.module(child_text(node, "path").strip(), node))

    def find_module(self, resolver: Resolver, scope: Definition, specifier: str) -> Value | None:
        return headers.find(resolver, scope.file.path, specifier)

    def library_name(self, specifier: str) -> str:
        return specifier[1:-1]

    def visible(self, resolver: Resolver, seen_from: File, name: str) -> list[tuple[File, Value]]:
        return headers.visible(resolver, seen_from, name)

    def is_public(self, name: str, modifiers: set[str]) -> bool:
        is_internal = "static" in modifiers and not self.implicit_self
        return not is_internal and super().is_public(name, modifiers)

    def respelled(self, node: Node, source: bytes) -> Parts | None:
        if node.type != "preproc_arg":
            return None
        body = source[node.start_byte : node.end_byte].decode(errors="replace")
        if '"' not in body:
            body = body.partition("//")[0].replace("\\\n", " ")
        return [" ".join(body.split())] if body.strip() else []
