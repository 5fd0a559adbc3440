"""PHP: files share namespaces, and a function sees no variable from outside it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from kodex_analysis.extraction import forms, variables
from kodex_analysis.extraction.facts import NOTHING, Op
from kodex_analysis.extraction.forms import each
from kodex_analysis.extraction.nodes import child, child_text, children, parent_type, text
from kodex_analysis.extraction.reader import Reader
from kodex_analysis.extraction.regions import Region
from kodex_analysis.extraction.rules import HiddenUse
from kodex_analysis.extraction.syntax import words
from kodex_analysis.extraction.written_types import written_type
from kodex_analysis.languages.base import Rules
from kodex_analysis.resolution import load_paths
from kodex_analysis.resolution.project import Definition
from kodex_analysis.resolution.resolver import Resolver
from kodex_analysis.resolution.rules import Library
from kodex_analysis.resolution.values import Value

_DOCUMENTED = re.compile(r"@(param|return|var) +((?:[^\s<]|<[^\n$]*>)+)(?: +&?\$(\w+))?")
_KEY_TYPE = re.compile(r"<[\w|-]+, *")
_REQUIRED_PATH = re.compile(
    r"""\(? *(__DIR__ *\. *|dirname\(__FILE__\) *\. *)?["']/?([\w./-]+)["']"""
)
_COPIES = words(
    "array_values array_reverse array_filter array_slice array_unique iterator_to_array"
)
_PICKS = words("array_pop array_shift reset end current")


def _doc_type(written: str) -> str:
    return _KEY_TYPE.sub("<", written).replace("\\", ".")


def _comment(reader: Reader, node: Node) -> int:
    found = _DOCUMENTED.search(text(node))
    written = written_type(reader, node, _doc_type(found[2])) if found else NOTHING
    return reader.add(Op.HINT, "", reader.instance(written))


def _variable(reader: Reader, node: Node) -> int:
    name = node.children[-1]
    if text(name) == "this":
        return reader.self_at(node)
    return variables.variable(reader, name) or NOTHING


def _name(reader: Reader, node: Node) -> int:
    name = text(node)
    if name in ("self", "static"):
        return forms.own_type(reader, node)
    if name == "parent":
        # Not `super`, which would look in the class's own traits first.
        own = reader.enclosing_type(node)
        clauses = [c for c in children(own.node) if c.type == "base_clause"] if own else []
        return reader.read(child(clauses[0], 0)) if clauses else NOTHING
    is_variable = parent_type(node) == "variable_name"
    return NOTHING if is_variable else reader.nonlocal_name(name, node)


def _in_namespace(reader: Reader, names: list[str]) -> int:
    """In one step, as a class may bear the name of a namespace on the way."""
    *path, last = filter(None, names)
    return reader.member(reader.add(Op.NAMESPACE, ".".join(path)), last)


def _qualified_name(reader: Reader, node: Node) -> int:
    first, *rest = text(node).split("\\")
    if not any(rest):
        return NOTHING
    if not first:
        return _in_namespace(reader, rest)
    region = reader.region_for(node)
    while region.parent and region.kind != "namespace":
        region = region.parent
    for binding in region.bindings.get(first, ()):
        op, name, _, *operands = reader.expressions[binding.expression or NOTHING]
        if op == Op.MEMBER:
            return _in_namespace(reader, [reader.expressions[operands[0]][1], name, *rest])
    own = reader.scopes[region.scope].global_name or ""
    return _in_namespace(reader, [own, "" if first == "namespace" else first, *rest])


def _function_call(reader: Reader, node: Node) -> int:
    name, first = child_text(node, "function").lstrip("\\"), children(child(node, "arguments"))[:1]
    if first and name in _PICKS:
        return reader.add(Op.ITEM, -1, reader.read(first[0]))
    return reader.call(reader.read(child(node, "function")), first if name in _COPIES else ())


def _method_call(reader: Reader, node: Node) -> int:
    return reader.call(reader.member(reader.read(node.children[0]), child_text(node, "name")))


def _property(reader: Reader, node: Node) -> int:
    name = child_text(node, "name")
    is_static = node.type == "scoped_property_access_expression"
    return reader.member(reader.read(node.children[0]), name if is_static else f"${name}")


def _creation(reader: Reader, node: Node) -> int:
    class_ = child(node, 0)
    created = reader.read(class_)
    return created if class_ and class_.type == "anonymous_class" else reader.call(created)


def _binary(reader: Reader, node: Node) -> int:
    is_fallback = child_text(node, "operator") in ("??", "??=")
    return forms.either("left", "right")(reader, node) if is_fallback else NOTHING


def _filled_array(reader: Reader, equals: Node) -> int:
    """What `$this->items[] = $item` says of the array."""
    return reader.builtin("array", reader.read(equals.next_named_sibling))


def _array_item(reader: Reader, node: Node) -> int:
    """An array with keys is a record, whose items differ in type."""
    return reader.read(child(node, 0)) if node.named_child_count == 1 else NOTHING


def _use_traits(reader: Reader, class_: Region, use: Node) -> None:
    for part in children(use):
        if part.type != "use_list":
            reader.scopes[class_.scope].bases += (reader.read(part),)
    for clause in children(child(use, -1)):
        method, last = child(clause, 0), child(clause, -1)
        if method is None or last is None or last.type == "visibility_modifier":
            continue
        if clause.type == "use_instead_of_clause":
            reader.bind(use, child_text(method, -1), reader.read(method))
        elif clause.type == "use_as_clause":
            trait = reader.read(child(method, 0) or child(use, 0))
            reader.bind(
                use, text(last), reader.member(trait, child_text(method, -1) or text(method))
            )


FORMS = {
    "variable_name": _variable,
    "comment": _comment,
    "=": _filled_array,
    "array_element_initializer": _array_item,
    "function_call_expression": _function_call,
    "object_creation_expression": _creation,
    "class_constant_access_expression": forms.member(0, -1),
    "subscript_expression": forms.item_at(0, 1),
    "assignment_expression": forms.inner("right"),
    "array_creation_expression": forms.tuple_of("array"),
    "conditional_expression": forms.either(-2, -1),
    "enum_case": forms.this,
    "primitive_type": forms.primitive_type,
    **each("name relative_scope", _name),
    **each("qualified_name relative_name", _qualified_name),
    **each("binary_expression augmented_assignment_expression", _binary),
    **each("union_type intersection_type type_list", forms.union),
    **each(
        "member_call_expression nullsafe_member_call_expression scoped_call_expression",
        _method_call,
    ),
    **each(
        "member_access_expression nullsafe_member_access_expression"
        " scoped_property_access_expression",
        _property,
    ),
    **each(
        "named_type optional_type parenthesized_expression clone_expression argument",
        forms.inner(-1),
    ),
}


class Php(Rules):
    surroundings = (("<?php\n", ""), ("<?php class K {\n", "\n}"), ("<?php enum K {\n", "\n}"))
    vague_types = words("mixed object null array")
    forms = FORMS
    blocks = words("compound_statement colon_block case_statement default_statement")
    identifiers = words("name")
    wrapping_patterns = words("variable_name by_ref")
    sequence_patterns = words("list_literal")
    labelled = words("argument")
    shares_namespaces = True
    constructors = words("__construct")
    call_member = "__invoke"
    item_member = "offsetGet"
    loop_member = "getIterator"
    passing_functions = _COPIES
    library_types = Library.ANY.of("mixed object null") | Library.TUPLE.of("array")
    common_methods = words(
        "count current key next rewind valid getIterator offsetGet offsetSet offsetExists format"
        " offsetUnset getMessage getCode getFile getLine getPrevious getTrace getName getValue"
        " getParameters getFileName getType getTimestamp getTimezone setTimezone getPathname"
        " getMethod getProperty getAttributes isStatic isPublic execute prepare query fetch"
        " jsonSerialize __toString __invoke"
    )

    def symbol_name(self, node: Node) -> str:
        """A property keeps its `$`, as a method may have its name."""
        is_property = parent_type(node) == "member_access_expression"
        return f"${text(node)}" if is_property else super().symbol_name(node)

    def outermost(self, node: Node) -> Node:
        parent = node.parent
        if (
            node.type == "function_call_expression"
            and parent
            and parent.type == "expression_statement"
        ):
            return parent
        is_alone = parent and sum(each.type == "const_element" for each in parent.children) == 1
        return parent if parent and node.type == "const_element" and is_alone else node

    def documented_types(self, doc: str) -> dict[str, str]:
        return {
            name if tag == "param" else "": _doc_type(written)
            for tag, written, name in _DOCUMENTED.findall(doc)
            if tag == "return" or name
        }

    def describe(self, reader: Reader, region: Region) -> None:
        variables.set_variables_apart(reader, region)
        if region.body and region.body.type in ("declaration_list", "enum_declaration_list"):
            for member in region.body.named_children:
                if member.type == "use_declaration":
                    _use_traits(reader, region, member)

    def read_import(self, reader: Reader, node: Node) -> None:
        if node.type != "namespace_use_clause":
            if required := _REQUIRED_PATH.match(child_text(node, 0)):
                start = "./" if required[1] else ""
                reader.import_only(node, reader.module(start + required[2], node))
            return
        names, group = child_text(node, 0).split("\\"), node.parent
        if group and group.parent and group.type == "namespace_use_group":
            names = child_text(group.parent, 0).split("\\") + names
        if any(names):
            alias = child_text(node, "alias") or names[-1]
            reader.import_name(node, alias, _in_namespace(reader, names))

    def hidden_uses(self, reader: Reader) -> Iterator[HiddenUse]:
        """The callables `[Oven::class, 'heat']` and `[$this, 'heat']`."""
        for captures in reader.outline.references.get("method_name", ()):
            owner, name = captures["object"][0], captures["method_name"][0]
            is_class = text(owner).endswith("::class")
            if is_class or owner.type == "variable_name":
                holder = reader.read_type(child(owner, 0)) if is_class else reader.read(owner)
                yield HiddenUse(name.start_byte, text(name), reader.member(holder, text(name)))

    def find_module(self, resolver: Resolver, scope: Definition, specifier: str) -> Value | None:
        found = load_paths.beside(resolver, scope.file.path, specifier)
        return found or resolver.module(specifier)
