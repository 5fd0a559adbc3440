"""Turns syntax nodes into expressions. A language's forms build on the methods here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from tree_sitter import Node

from kodex_analysis.extraction.bindings import HOISTED, Binding, ever_holding, reaching
from kodex_analysis.extraction.facts import (
    CONSTRUCTOR,
    NO_SCOPE,
    NOTHING,
    Expression,
    Op,
    Scope,
    fingerprint,
    unlabelled,
)
from kodex_analysis.extraction.outline import Outline
from kodex_analysis.extraction.regions import CLASS_KINDS, LOCAL_KINDS, SHARED_KINDS, Region
from kodex_analysis.extraction.syntax import Syntax

# An expression that builds on more steps than this counts as unknown.
MAX_HEIGHT = 48
Form = Callable[["Reader", Node], int]


class Reader:
    def __init__(
        self,
        path: str,
        outline: Outline,
        rules: Syntax,
        forms: Mapping[str, Form],
        namespace: str | None,
    ) -> None:
        self.path, self.outline, self.rules, self._forms = path, outline, rules, forms
        self.expressions: list[Expression] = [(Op.UNKNOWN, "", NO_SCOPE)]
        self.scopes: list[Scope] = []
        self.imports: list[tuple[Node, int]] = []
        self.published: dict[str, tuple[int, ...]] = {}  # by global name
        self._numbers: dict[Expression, int] = {}
        self._heights = [0]
        self._read: dict[int, int] = {}
        self._lookup_scopes: dict[Region, int] = {}
        self._depth = 0
        self._header: Region | None = None
        self._open_scopes(namespace)

    def _open_scopes(self, namespace: str | None) -> None:
        namesakes: dict[int, int] = defaultdict(int)
        for region in self.outline.regions:
            region.bindings, region.fields = {}, {}  # An earlier reader may have left its own.
            parent = region.parent.scope if region.parent else NO_SCOPE
            if region.kind == "block":
                region.scope = parent
                continue
            region.scope = len(self.scopes)
            within = self.scopes[parent].key if region.parent else fingerprint(self.path)
            key = fingerprint(f"{region.kind} {namespace} {region.prefix}", within)
            namesakes[key] += 1
            key = fingerprint(str(namesakes[key]), key)
            name = self._global_name(region, namespace)
            marks = tuple(sorted(region.marks))
            self.scopes.append(
                Scope(region.kind, region.name, parent, region.position, key, name, marks)
            )

    def _global_name(self, region: Region, namespace: str | None) -> str | None:
        if region.parent is None or namespace is None:
            return namespace
        if region.kind in LOCAL_KINDS or not region.name:
            return None
        if self.scopes[region.parent.scope].global_name is None:
            return None
        return f"{namespace}.{region.prefix[:-1]}".removeprefix(".")

    def add(self, op: int, detail: str | int = "", *operands: int, scope: int = NO_SCOPE) -> int:
        expression = (op, detail, scope, *operands)
        number = self._numbers.get(expression)
        if number is None:
            heights, height = self._heights, 0
            for operand in operands:
                if heights[operand] > height:
                    height = heights[operand]
            if height >= MAX_HEIGHT:
                return NOTHING
            number = self._numbers[expression] = len(heights)
            heights.append(height + 1)
            self.expressions.append(expression)
        return number

    def read(self, node: Node | None) -> int:
        """The expression for a value or a type; NOTHING if the language has no form for it."""
        if node is None:
            return NOTHING
        form = self._forms.get(node.type)
        if form is Reader.identifier:
            return self.name(self.outline.text(node), node)
        identity = node.id
        number = self._read.get(identity)
        if number is not None:
            return number
        region = self.outline.by_node.get(identity)
        if region and region.kind not in ("block", "constant"):
            return self.add(Op.DEFINITION, scope=region.scope)
        if form is None or self._depth > MAX_HEIGHT:
            return NOTHING
        self._depth += 1
        number = self._read[identity] = form(self, node)
        self._depth -= 1
        return number

    def read_header(self, region: Region, node: Node) -> int:
        """A base or an owner, which cannot refer to the members that it brings."""
        self._header = region
        number = self.read(node)
        self._header = None
        return number

    def read_type(self, node: Node | None) -> int:
        """A value of the type that the node names."""
        return self.instance(self.read(node))

    def member(self, owner: int, *names: str) -> int:
        for name in names:
            owner = self.add(Op.MEMBER, name, owner)
        return owner

    def call(self, callee: int, arguments: Sequence[Node] = ()) -> int:
        values = [self.read(argument) for argument in arguments if not argument.is_extra]
        call = self.add(Op.CALL, "", callee, *values)
        if self.rules.labels_arguments or self.rules.ordered_labels:
            values = [unlabelled(self.expressions, value) for value in values]
        for position, value in enumerate(values):
            if self.expressions[value][0] == Op.DEFINITION:
                self.expect(value, self.add(Op.ARGUMENT, position, call))
        return call

    def callee(self, written: int, name: Node, arguments: Sequence[Node], type_count: int) -> int:
        """What a name or a member means when it is called with these arguments."""
        values = map(self.read, arguments)
        spelled, scope = self.rules.symbol_name(name), self._lookup_scope(name)
        return self.add(Op.CALLEE, f"{type_count} {spelled}", written, *values, scope=scope)

    def receive(self, region: Region, value: int) -> None:
        """See Scope.receiver."""
        self.scopes[region.scope].receiver = value
        self._lookup_scopes.clear()

    def expect(self, value: int, expected: int) -> None:
        """Tell a callback or an object literal which type it is used as."""
        op, _, number, *_ = self.expressions[value]
        if op == Op.DEFINITION and not self.scopes[number].context:
            self.scopes[number].context = expected

    def instance(self, type_: int) -> int:
        return self.add(Op.INSTANCE, "", self.as_type(type_)) if type_ else NOTHING

    def as_type(self, expression: int) -> int:
        op, name, scope, *_ = self.expressions[expression]
        if op == Op.NAME and self.rules.implicit_self:
            return self.add(Op.TYPE_NAME, name, scope=scope)
        return expression

    def generic(self, base: int, arguments: Iterable[int]) -> int:
        return self.add(Op.GENERIC, "", *map(self.as_type, (base, *arguments)))

    def either(self, alternatives: Iterable[int]) -> int:
        known = [number for number in dict.fromkeys(alternatives) if number]
        return self.add(Op.EITHER, "", *known) if len(known) > 1 else next(iter(known), NOTHING)

    def builtin(self, type_name: str, *contents: int) -> int:
        return self.add(Op.BUILTIN, type_name, *contents)

    def module(self, specifier: str, node: Node) -> int:
        """What ResolutionRules.find_module makes of the specifier, seen from the node's scope."""
        return self.add(Op.MODULE, specifier, scope=self._lookup_scope(node))

    def absolute(self, *names: str) -> int:
        """A name given from the root of the shared namespaces."""
        return self.member(self.add(Op.NAMESPACE), *names)

    def enclosing_type(self, node: Node) -> Region | None:
        region: Region | None = self.outline.region_at(node.start_byte)
        inside_method = False
        while region and ("owner" not in region.captures or "arrow" in region.marks):
            if region.kind in CLASS_KINDS and (region.kind != "object" or inside_method):
                break
            if "constructor" in region.marks:
                break
            inside_method = region.kind == "method" and "arrow" not in region.marks
            if "unbound" in region.marks and not inside_method:
                return None
            region = region.parent
        return region

    def self_at(self, node: Node, op: int = Op.SELF) -> int:
        """`this`, or with Op.SUPER, `super`."""
        region = self.enclosing_type(node)
        return self.add(op, scope=region.scope) if region else NOTHING

    def identifier(self, node: Node) -> int:
        return self.name(self.outline.text(node), node)

    def name(self, name: str, node: Node) -> int:
        """What the name means where the node stands."""
        byte = node.start_byte
        innermost = self.outline.region_at(byte)
        region: Region | None = innermost
        same_flow = True
        while region:
            if name in region.bindings:
                number = self._bound_in(region, name, byte, same_flow)
                if number is not None:
                    return number
            same_flow = same_flow and region.kind in ("block", "constant", "object")
            region = region.parent
        return self.add(Op.NAME, name, scope=self._lookup_scope_from(innermost))

    def nonlocal_name(self, name: str, node: Node) -> int:
        """The same, for a name that no variable can hide."""
        return self.add(Op.NAME, name, scope=self._lookup_scope(node))

    def _lookup_scope(self, node: Node) -> int:
        """The innermost scope that the resolver has to look at."""
        return self._lookup_scope_from(self.outline.region_at(node.start_byte))

    def _lookup_scope_from(self, start: Region) -> int:
        if self._header or start not in self._lookup_scopes:
            scope = self._find_lookup_scope(start)
            if self._header:
                return scope
            self._lookup_scopes[start] = scope
        return self._lookup_scopes[start]

    def _find_lookup_scope(self, region: Region) -> int:
        while region.parent:
            is_type = region.kind in CLASS_KINDS or "owner" in region.captures
            has_names = region.kind == "namespace" or (is_type and self.rules.implicit_self)
            scope = self.scopes[region.scope]
            if (has_names or scope.opened or scope.receiver) and region is not self._header:
                break
            region = region.parent
        return region.scope

    def _bound_in(self, region: Region, name: str, byte: int, same_flow: bool) -> int | None:
        """None if the name is not bound there, or is left to the resolver."""
        bindings, rules = region.bindings[name], self.rules
        if len(bindings) == 1:  # as most are
            only = bindings[0]
            if region.kind in LOCAL_KINDS and only.visible_from <= byte and not only.holds_until:
                return self.value_of(only) if only.expression is None else only.expression
        if region.kind in LOCAL_KINDS or name in self.scopes[region.scope].type_parameters:
            found = (
                reaching(bindings, byte, rules.blocks)
                if same_flow or rules.statically_typed
                else ever_holding(bindings, byte)
            )
            if not found and rules.function_scoped and region.body:
                return NOTHING if byte >= region.body.start_byte else None
        elif region.kind in SHARED_KINDS:
            is_reassigned = len(bindings) > 1 and bindings[-1].visible_from != HOISTED
            found = reaching(bindings, byte, rules.blocks) if same_flow and is_reassigned else []
        elif rules.function_scoped and same_flow and region is not self._header:
            found = reaching(bindings, byte, rules.blocks)
        else:
            return None
        if len(found) == 1:
            return self.value_of(found[0])
        return self.either(map(self.value_of, found)) if found else None

    def value_of(self, binding: Binding) -> int:
        if binding.expression is None:
            binding.expression = NOTHING  # while it is being read
            binding.expression = self._read_binding(binding)
        return binding.expression

    def _read_binding(self, binding: Binding) -> int:
        value = self.read(binding.source)
        if binding.how == "type":
            value = self.instance(value)
        elif binding.how == "guard" and binding.target:
            value = self.add(Op.GUARDED, "", value, self.read(binding.target))
        elif binding.how == "element" and value:
            value = self.add(Op.ELEMENT, "", value)
        value = self.take_apart(value, binding.steps)
        if binding.constant is not None:
            return self.add(Op.CONSTANT, "", value, scope=binding.constant)
        return value

    def take_apart(self, value: int, steps: Iterable[str | int]) -> int:
        for step in steps if value else ():
            value = self.add(Op.MEMBER if isinstance(step, str) else Op.ITEM, step, value)
        return value

    def member_name(self, region: Region, type_name: str) -> str:
        """A constructor that bears the name of its type must not hide that type."""
        is_namesake = region.kind == "method" and region.name == type_name
        return CONSTRUCTOR if is_namesake and self.rules.implicit_self else region.name

    def region_for(self, node: Node) -> Region:
        """Where a name that is bound at the node lives."""
        region = self.outline.region_at(node.start_byte)
        while region.kind == "constant" and region.parent:
            region = region.parent
        return region

    def bind(self, node: Node, name: str, value: int, *, exported: bool = True) -> None:
        """Give the name a value throughout the node's scope."""
        self.bind_in(self.region_for(node), name, value, exported=exported)

    def bind_in(self, region: Region, name: str, value: int, *, exported: bool = True) -> None:
        region.bindings.setdefault(name, []).insert(0, Binding(HOISTED, value, hidden=not exported))

    def publish(self, global_name: str, value: int) -> None:
        """Let other files find the value by the name, without an import."""
        known = self.published.get(global_name, ())
        if value not in known:
            self.published[global_name] = (*known, value)

    def import_name(self, node: Node, name: str, value: int, *, exported: bool = False) -> None:
        self.bind(node, name, value, exported=exported)
        self.import_only(node, value)

    def import_all(self, node: Node, value: int, *, exported: bool = False) -> None:
        """A wildcard: the members of `value` become visible in the node's scope."""
        scope = self.scopes[self.region_for(node).scope]
        scope.opened += (value,)
        self._lookup_scopes.clear()
        if exported:
            scope.passed_on += (value,)
        self.import_only(node, value)

    def import_only(self, node: Node, value: int) -> None:
        """An `imports` edge that binds no name."""
        self.imports.append((node, value))
