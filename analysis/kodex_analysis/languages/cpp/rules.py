"""C++: C with classes, namespaces and overloads. Headers are read as C++ too."""

from tree_sitter import Node

from kodex_analysis.extraction import forms
from kodex_analysis.extraction.facts import NOTHING, Op
from kodex_analysis.extraction.forms import each
from kodex_analysis.extraction.nodes import Captures, child, child_text, children, parent_type, text
from kodex_analysis.extraction.reader import Reader
from kodex_analysis.extraction.regions import Region
from kodex_analysis.extraction.syntax import words
from kodex_analysis.languages.c import declarations, rules
from kodex_analysis.resolution.project import Definition
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.rules import Library

_CASTS = words("static_cast dynamic_cast reinterpret_cast const_cast")
_POINTER_MAKERS = words(
    "make_unique make_shared static_pointer_cast dynamic_pointer_cast const_pointer_cast"
)
_TEMPLATES = words("template_function template_type template_method")


def _named(reader: Reader, owner: int | None, node: Node | None) -> int:
    """A name with its qualifiers and type arguments; a member, if there is an owner."""
    while node and node.type == "qualified_identifier":
        scope = child(node, "scope")
        owner = reader.as_type(_named(reader, owner, scope)) if scope else reader.absolute()
        node = child(node, "name")
    if node is None:
        return NOTHING
    if node.type == "dependent_name":
        return _named(reader, owner, child(node, 0))
    if node.type in _TEMPLATES:
        types = map(reader.read, children(child(node, "arguments")))
        return reader.generic(_named(reader, owner, child(node, "name")), types)
    return reader.name(text(node), node) if owner is None else reader.member(owner, text(node))


def _name(reader: Reader, node: Node) -> int:
    return _named(reader, None, node)


def _qualifiers(node: Node) -> list[Node]:
    """`a` and `b`, given `b` in `a::b::heat`."""
    scopes, link = [node], node.parent
    while link and link.parent and link.parent.type == "qualified_identifier":
        link = link.parent
        scopes += filter(None, [child(link, "scope")])
    return scopes[::-1]


def _qualifier(reader: Reader, node: Node) -> int:
    value = None
    for scope in _qualifiers(node):
        value = reader.as_type(_named(reader, value, scope))
    return value or NOTHING


def _template_type(reader: Reader, node: Node) -> int:
    is_qualifier = parent_type(node) == "qualified_identifier"
    return (_qualifier if is_qualifier else _name)(reader, node)


def _field(reader: Reader, node: Node) -> int:
    owner = reader.read(child(node, "argument"))
    if child_text(node, "operator") == "->":
        owner = reader.add(Op.AWAIT, "", owner)
    return _named(reader, owner, child(node, "field"))


def _array(reader: Reader, declarator: Node) -> int:
    held = reader.read_type(child(declarator.parent or declarator, "type"))
    return reader.add(Op.TYPE_OF, "", reader.builtin("array", held))


def _pointer(reader: Reader, node: Node) -> int:
    operand = reader.read(child(node, "argument"))
    return reader.add(Op.AWAIT, "", operand) if child_text(node, "operator") == "*" else operand


def _call(reader: Reader, node: Node) -> int:
    function = last = child(node, "function")
    while last and last.type == "qualified_identifier":
        last = child(last, "name")
    if last and last.type == "template_function" and (given := child(last, "arguments")):
        if child_text(last, "name") in _CASTS:
            return reader.read_type(child(given, 0))
        if child_text(last, "name") in _POINTER_MAKERS:
            return reader.builtin("unique_ptr", reader.read_type(child(given, 0)))
    return reader.call(reader.read(function), children(child(node, "arguments")))


FORMS = rules.FORMS | {
    **each("qualified_identifier template_function", _name),
    **each("string_literal concatenated_string raw_string_literal", forms.literal("char")),
    **each("true false", forms.literal("bool")),
    "number_literal": lambda reader, node: reader.builtin("double" if "." in text(node) else "int"),
    "namespace_identifier": _qualifier,
    "template_type": _template_type,
    "class_specifier": forms.inner("name"),
    "dependent_type": forms.inner(),
    "array_declarator": _array,
    "this": forms.this,
    "field_expression": _field,
    "pointer_expression": _pointer,
    "call_expression": _call,
    "new_expression": forms.construction("type", "arguments"),
}


class Cpp(rules.C):
    forms = FORMS
    wrappers = words("template_declaration")
    implicit_self = True
    sees_parent_namespaces = True
    overloads = True
    call_member = "operator()"
    item_member = "operator[]"
    await_member = "operator->"
    # Following a pointer is read as awaiting it.
    library_types = (
        Library.PROMISE.of("unique_ptr shared_ptr weak_ptr optional iterator")
        | Library.MAP.of("map unordered_map multimap")
        | Library.TUPLE.of("pair tuple")
    )
    library_methods = (
        Library.ITEM.of("get release front back at top value load")
        | Library.SAME.of("lock")
        | Library.CURSOR.of("begin cbegin rbegin find lower_bound upper_bound")
        | Library.KEY.of("first")
        | Library.VALUE.of("second")
    )
    library_properties = words("first second")
    passing_functions = words("move forward")
    common_methods = frozenset(library_methods) | words(
        "size empty end clear data c_str push_back emplace_back pop_back insert erase"
        " count reset swap resize reserve append substr length unlock store has_value value_or"
    )

    def judge_match(self, role: str, captures: Captures) -> str:
        """What lies in a namespace with no name is as private as what is `static`."""
        may_be_linked = role.startswith("definition") and role != "definition.field"
        holder = captures[role][0].parent if may_be_linked else None
        while holder and (holder.type != "namespace_definition" or child(holder, "name")):
            holder = holder.parent
        if holder:
            captures["mark.internal"] = [holder]
        return super().judge_match(role, captures)

    def describe(self, reader: Reader, region: Region) -> None:
        if "macro" in region.marks and region.kind != "constant":  # No namespace holds a macro.
            reader.publish(region.name, reader.add(Op.DEFINITION, scope=region.scope))

    def owner_name(self, node: Node) -> str:
        return ".".join(filter(None, map(super().owner_name, _qualifiers(node))))

    def _constructs(self, declarator: Node) -> bool:
        """Inside a function, `Oven oven(size);` is no prototype."""
        return declarations.is_local(declarator)

    def read_import(self, reader: Reader, node: Node) -> None:
        if node.type == "preproc_include":
            super().read_import(reader, node)
            return
        path = child(node, -1)
        first, *names = [name.strip() for name in text(path).split("::")] if path else [""]
        start = reader.as_type(reader.nonlocal_name(first, node)) if first else reader.absolute()
        value = reader.member(start, *names)
        if node.type == "namespace_alias_definition":
            reader.bind(node, child_text(node, "name"), value)
        elif any(part.type == "namespace" for part in node.children):
            reader.import_all(node, value)
        elif names and reader.region_for(node).kind not in ("class", "struct"):
            reader.bind(node, names[-1], value)

    def is_overridable(self, resolver: Resolver, parent: Definition, name: str) -> bool:
        line = (parent, *(base.definition for base in resolver.members.ancestry(parent)))
        members = (resolver.names.own(type_, name) for type_ in line if type_)
        return any(
            held.definition and "virtual" in held.definition.marks
            for member in filter(None, members)
            for held in member.alternatives
        )
