"""Finds names in the declarators of C and C++, and tells what a declaration declares."""

import re
from typing import NamedTuple

from tree_sitter import Node

from kodex_analysis.extraction.nodes import Captures, child, child_text, children, parent_type, text
from kodex_analysis.extraction.syntax import words
from kodex_analysis.languages.c.headers import SYSTEM_FUNCTIONS

_MACRO_NAME = re.compile(r"[A-Z][A-Z\d_]{3,}")
KEYWORDS = words("if else for while switch do return catch namespace class struct sizeof int void")
_TAGS = {"struct_specifier": "struct", "union_specifier": "struct", "enum_specifier": "enum"}
_SPECIFIERS = words("storage_class_specifier type_qualifier virtual")
_OUTSIDE_FUNCTIONS = words("translation_unit field_declaration_list declaration_list")


class Declarator(NamedTuple):
    name: Node | None
    qualifier: Node | None = None  # its last part, as in `a::Oven::heat`
    parameters: Node | None = None  # if it declares a function, and not a pointer to one
    is_callable: bool = False


def unwrap(node: Node | None) -> Declarator:
    parameters, qualifier, is_callable = None, None, False
    while node and (kind := node.type).endswith(("declarator", "parameter_declaration")):
        if kind == "structured_binding_declarator":
            break
        if kind == "function_declarator":
            parameters, is_callable = child(node, "parameters"), True
        elif kind == "pointer_declarator":
            parameters = None
        inner = node.child_by_field_name("declarator")
        if inner is None and kind.endswith("declarator") and not kind.startswith("abstract"):
            inner = child(node, 0 if kind == "attributed_declarator" else -1)
        node = inner
    while node and node.type in ("qualified_identifier", "template_function", "template_type"):
        qualifier, node = child(node, "scope") or qualifier, child(node, "name")
    if node and node.type == "operator_cast" and (rest := child(node, "declarator")):
        parameters = child(rest, "parameters") or rest
    return Declarator(node, qualifier, parameters, is_callable)


def is_local(node: Node) -> bool:
    holder = node.parent
    while holder and holder.type != "compound_statement":
        if holder.type in _OUTSIDE_FUNCTIONS:
            return False
        holder = holder.parent
    return holder is not None


def judge_match(role: str, captures: Captures) -> str:
    node = captures[role][0]
    if node.type == "parameter_list":
        return "" if _belongs_to_function(node) else role
    if "name" not in captures or role == "definition.namespace":
        return role
    if "mark.macro" in captures:
        captures["body"] = node.children_by_field_name("value")
        return "" if text(captures["name"][0]) in SYSTEM_FUNCTIONS - {"min", "max"} else role
    declarator = unwrap(captures["name"][0])
    if declarator.name is None or text(declarator.name) in KEYWORDS:
        return ""
    captures["name"] = [declarator.name]
    if role.endswith(".function"):
        return _function(role, captures, declarator)
    if role == "definition.field":
        return "" if declarator.parameters else role
    if role == "definition.constant":
        return role if _is_constant(node) and not declarator.parameters else ""
    if node.type == "type_definition":
        return _typedef(role, captures, declarator)
    if declarator.qualifier:
        captures["qualifier"] = captures["mark.nameless"] = [declarator.qualifier]
    return role


def _specifiers(node: Node) -> set[str]:
    return {text(part) for part in node.children if part.type in _SPECIFIERS}


def _is_constant(node: Node) -> bool:
    specifiers = _specifiers(node)
    is_shared = "static" in specifiers if node.type == "field_declaration" else not is_local(node)
    return is_shared and bool(specifiers & {"const", "constexpr"})


def _belongs_to_function(parameters: Node) -> bool:
    """Otherwise they are those of a function's type, or the arguments in `Oven oven(a, b);`."""
    outer, holder = parameters, parameters.parent
    while holder and holder.type.endswith(("declarator", "_cast", "d_identifier")):
        outer, holder = holder, holder.parent
    if holder is None or holder.type == "lambda_expression":
        return True
    is_prototype = holder.type in ("declaration", "field_declaration") and not is_local(holder)
    is_function = is_prototype or holder.type == "function_definition"
    return is_function and unwrap(outer).parameters == parameters


def _function(role: str, captures: Captures, declarator: Declarator) -> str:
    node, name = captures[role][0], captures["name"][0]
    result, specifiers = child(node, "type"), _specifiers(node)
    is_defined = node.type == "function_definition"
    if is_local(node) or (not is_defined and _stands_in_for_system(node, name)):
        return ""
    if is_defined and _name_block_after_macro(captures, node, declarator):
        return role
    if declarator.parameters is None:
        return ""
    if declarator.qualifier:
        captures["owner"] = [declarator.qualifier]
    if result and result.type != "placeholder_type_specifier":
        captures["type"] = [result]
    if "virtual" in specifiers:
        captures["mark.virtual"] = [name]
    if not is_defined:
        captures["mark.bodiless"] = [name]
    if "static" in specifiers:
        captures["mark.internal"] = [name]
    if not is_defined and parent_type(node) == "friend_declaration":
        return ""
    is_deleted = is_defined and node.children[-1].type == "delete_method_clause"
    return "declaration.function" if is_deleted else role


def _stands_in_for_system(prototype: Node, name: Node) -> bool:
    """As `snprintf` does under an `#if` other than the header's guard."""
    holder = prototype.parent
    if text(name) not in SYSTEM_FUNCTIONS or not holder or not holder.type.startswith("preproc"):
        return False
    first = child(holder, 1)
    return not first or first.type != "preproc_def" or holder.type != "preproc_ifdef"


def _name_block_after_macro(captures: Captures, node: Node, declarator: Declarator) -> bool:
    """`TEST(Oven, Heats) {}` is `Oven.Heats`, and `TEST_F` makes it a method of its fixture."""
    result, name = child_text(node, "type"), captures["name"][0]
    if declarator.parameters is None:
        is_bracketed = child_text(node, "declarator").startswith("(")
        if not is_bracketed or not _MACRO_NAME.fullmatch(result):
            return False
    else:
        arguments = [child(each, "type") or each for each in children(declarator.parameters)]
        is_member = declarator.qualifier or "field" in parent_type(node)
        if result or is_member or not _MACRO_NAME.fullmatch(text(name)):
            return False
        if arguments and all(text(argument).isidentifier() for argument in arguments[:2]):
            captures["name"] = arguments[:2][-1:]
            if len(arguments) > 1:
                is_fixture = text(name) in ("TEST_F", "TEST_P", "TYPED_TEST")
                captures["owner" if is_fixture else "qualifier"] = arguments[:1]
    captures["mark.nameless"] = [name]
    return True


def _typedef(role: str, captures: Captures, declarator: Declarator) -> str:
    """`typedef struct {} Oven` and `typedef struct Oven {} Oven` are one symbol each."""
    node, name = captures[role][0], captures["name"][0]
    aliased = child(node, "type")
    if aliased is None or declarator.is_callable:
        return role
    tag, body = child_text(aliased, "name"), child(aliased, "body")
    if aliased.type in _TAGS and tag == text(name):
        return "" if body else "declaration.struct"
    if body and not tag and unwrap(child(node, "declarator")).name == name:
        captures["body"], captures["value"] = [body], [aliased]
        return f"definition.{_TAGS.get(aliased.type, 'class')}"
    if body:
        captures[role] = [name]  # The type that it names is a symbol too, and not inside it.
    captures["type"] = [aliased]
    return role
