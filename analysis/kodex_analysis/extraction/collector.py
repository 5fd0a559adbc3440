"""Gathers a parsed file's facts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from sys import intern

from tree_sitter import Node

from kodex_analysis.extraction.bindings import HOISTED, MAX_ALTERNATIVES, Binding, ever_holding
from kodex_analysis.extraction.declarations import Declarations
from kodex_analysis.extraction.facts import (
    NOTHING,
    CallSite,
    Facts,
    FileFacts,
    Key,
    Op,
    Scope,
    pack_scopes,
)
from kodex_analysis.extraction.parsed_file import ParsedFile
from kodex_analysis.extraction.reader import Reader
from kodex_analysis.extraction.references import read_references
from kodex_analysis.extraction.regions import CLASS_KINDS, LOCAL_KINDS, SHARED_KINDS, Region
from kodex_analysis.system.symbols import CALLABLE_KINDS, FIELD

# Matched backwards from a method's name: `word.`, `word?.`, `word()->`.
_RECEIVER_WORD = re.compile(rb"(?:[.:]|>-)[?!]?(?:\)\()?(\w+)")


def extract(parsed: ParsedFile) -> FileFacts:
    collector = Collector(parsed)
    calls = [site for _, site in collector.calls]
    called = (byte for byte, _ in collector.calls)
    sites = calls, read_references(collector.reader, collector.hidden_uses, called)
    return FileFacts(parsed.symbols, parsed.path, collector.keys(), collector.facts(), sites)


class Collector:
    def __init__(self, parsed: ParsedFile) -> None:
        self._path, self._source = parsed.path, parsed.source
        self._family, self._rules = parsed.language.family, parsed.language.rules
        self._backwards = parsed.source[::-1]
        self._outline = parsed.outline
        declared = ".".join(map(self._rules.symbol_name, self._nodes("package")))
        namespace = self._rules.namespace_of(parsed.path, declared)
        self.reader = Reader(parsed.path, self._outline, self._rules, self._rules.forms, namespace)
        self._published = self.reader.published

        declarations = Declarations(self.reader, self._rules)
        declarations.declare()
        for region in self._outline.regions:
            self._rules.describe(self.reader, region)
        self._read_signatures(declarations)
        self.calls = list(self._read_calls())
        self.hidden_uses = list(self._rules.hidden_uses(self.reader))
        self.calls += self._hidden_calls()
        self._read_results(declarations)
        self._read_expectations()
        for region in self._outline.regions:
            self._read_members(region)
        for position, region in enumerate(self._outline.symbol_regions):
            if region.kind == FIELD and region.parent:
                self._scope(region.parent).fields[region.name] = position

    def _nodes(self, capture: str) -> list[Node]:
        matches = self._outline.references.get(capture, ())
        nodes = {node.id: node for captures in matches for node in captures[capture]}
        return sorted(nodes.values(), key=lambda node: node.start_byte)

    def _scope(self, region: Region) -> Scope:
        return self.reader.scopes[region.scope]

    def _read_signatures(self, declarations: Declarations) -> None:
        reader = self.reader
        for binding, name, bound in declarations.type_parameters:
            binding.expression = reader.add(Op.TYPE_PARAMETER, name, reader.read_type(bound))
        for region in self._outline.regions:
            if owner := region.capture("owner"):
                scope = self._scope(region)
                scope.owner = reader.as_type(reader.read_header(region, owner))
                scope.owner_name = self._rules.owner_name(owner).rpartition(".")[2]
        for node in self._nodes("base"):
            # A base may itself be a region, as an inline object type is.
            own = self._outline.by_node.get(node.id)
            holder = own.parent if own else self._outline.region_at(node.start_byte)
            while holder and holder.kind not in CLASS_KINDS:
                holder = holder.parent
            if holder:
                self._scope(holder).bases += (reader.as_type(reader.read_header(holder, node)),)
        for region, types in declarations.parameter_types.items():
            if any(types):
                self._scope(region).parameters = tuple(map(reader.read_type, types))

    def _read_calls(self) -> Iterator[tuple[int, CallSite]]:
        """Each with the offset of its name."""
        reader, outline, seen = self.reader, self._outline, set()
        for capture in ("call", "callee"):
            for captures in outline.references.get(capture, ()):
                name = captures["name"][0]
                byte = name.start_byte
                if byte in seen:
                    continue
                seen.add(byte)
                number = reader.read(captures[capture][0])
                is_whole = capture == "call" and reader.expressions[number][0] == Op.CALL
                if capture == "call" and number and not is_whole:
                    continue  # The language found that it is no call after all.
                holder = outline.region_at(byte).holder
                position = -1 if holder is None else holder
                spelled, line = intern(outline.text(name)), name.start_point[0] + 1
                yield byte, (number, is_whole, spelled, line, position, self._word_before(byte))

    def _hidden_calls(self) -> Iterator[tuple[int, CallSite]]:
        for byte, name, callee, is_call in self.hidden_uses:
            if is_call:
                line, holder = (
                    self._source.count(b"\n", 0, byte) + 1,
                    self._outline.region_at(byte).holder,
                )
                yield (
                    byte,
                    (callee, False, intern(name), line, -1 if holder is None else holder, ""),
                )

    def _word_before(self, byte: int) -> str:
        start = len(self._source) - byte
        found = _RECEIVER_WORD.match(self._backwards, start)
        return intern(found[1][::-1].decode()) if found else ""

    def _function_around(self, node: Node) -> Region | None:
        own = self._outline.by_node.get(node.id)
        region = own.parent if own else self._outline.region_at(node.start_byte)
        # A function type or a callback may begin where the node begins.
        while region and (region.kind not in CALLABLE_KINDS or region.start >= node.start_byte):
            region = region.parent
        return region

    def _read_results(self, declarations: Declarations) -> None:
        reader, declared = self.reader, self._declared_results()
        results = self._returned_values(declared)
        for function, documented in declarations.documented.items():
            returned = results.get(function, NOTHING)
            # A method that returns `self` is documented as returning its class, which says less.
            if "" in documented and reader.expressions[returned][0] != Op.SELF:
                results[function] = reader.add(Op.HINT, "", documented[""], returned)
        for function, result in (results | declared).items():
            self._scope(function).result = result

    def _declared_results(self) -> dict[Region, int]:
        declared: dict[Region, int] = {}
        for region in self._outline.regions:
            if region.kind != "constant" and (node := region.capture("type")):
                declared[region] = self.reader.read_type(node)
        for node in self._nodes("returns"):
            if function := self._function_around(node):
                declared[function] = self.reader.read_type(node)
        return declared

    def _returned_values(self, declared: dict[Region, int]) -> dict[Region, int]:
        reader = self.reader
        returned: dict[Region, list[int]] = defaultdict(list)
        for node in self._nodes("return"):
            function = self._function_around(node)
            if function in declared and node.id in self._outline.by_node:
                reader.expect(reader.read(node), declared[function])
            elif function and function not in declared:
                returned[function].append(reader.read(node))
        results = {f: reader.either(values[:MAX_ALTERNATIVES]) for f, values in returned.items()}
        for node in self._nodes("yield"):
            if function := self._function_around(node):
                results[function] = reader.builtin("Iterator", reader.read(node))
        return results

    def _read_expectations(self) -> None:
        for captures in self._outline.references.get("expected", ()):
            value = self.reader.read(captures["value"][0])
            self.reader.expect(value, self.reader.read_type(captures["expected"][0]))

    def _read_members(self, region: Region) -> None:
        if region.kind == "block":
            return
        scope = self._scope(region)
        if scope.owner and region.kind in CALLABLE_KINDS:
            name = self.reader.member_name(region, scope.owner_name)
            scope.members[name] = (self.reader.add(Op.DEFINITION, scope=region.scope),)
        members = {} if region.kind in LOCAL_KINDS else dict(region.bindings)
        for name, assigned in region.fields.items():
            known = members.get(name, [])
            # `self.close = self.close.bind(self)` leaves the method what it is.
            if not known or known[0].visible_from != HOISTED or self._rules.overloads:
                members[name] = known + assigned
        for name, bindings in members.items():
            if name not in scope.type_parameters:
                self._add_member(scope, name, ever_holding(bindings))
        if scope.global_name and region.kind in CLASS_KINDS and "private" not in region.marks:
            self._publish(scope.global_name, self.reader.add(Op.DEFINITION, scope=region.scope))

    def _add_member(self, scope: Scope, name: str, bindings: list[Binding]) -> None:
        values: tuple[int, ...]
        if len(bindings) == 1:
            values, is_hidden = (self.reader.value_of(bindings[0]),), bindings[0].hidden
        else:
            values = tuple(dict.fromkeys(map(self.reader.value_of, bindings))) or (NOTHING,)
            is_hidden = all(binding.hidden for binding in bindings)
        scope.members[name] = values
        if is_hidden:
            scope.hidden += (name,)
        elif scope.global_name is not None and scope.kind in SHARED_KINDS:
            for value in values:
                self._publish(f"{scope.global_name}.{name}".removeprefix("."), value)

    def _publish(self, global_name: str, value: int) -> None:
        op, _, scope, *_ = self.reader.expressions[value]
        if op != Op.DEFINITION or self.reader.scopes[scope].kind != "namespace":
            self.reader.publish(global_name, value)

    def facts(self) -> Facts:
        reader = self.reader
        imports = [(value, node.start_point[0] + 1) for node, value in reader.imports]
        lines = [symbol.line for symbol in self._outline.symbols]
        return Facts(
            reader.expressions, pack_scopes(reader.scopes), self._published, imports, lines
        )

    def keys(self) -> list[str]:
        family, scopes = self._family, self.reader.scopes
        folder, name = posixpath.split(self._path)
        keys = {Key.file(self._path), Key.basename(name)}
        keys.update(map(Key.folder, _prefixes(folder, "/")))
        keys.update(Key.global_name(family, name) for name in self._published)
        for scope in scopes:
            if scope.kind in SHARED_KINDS and scope.global_name:
                keys.update(Key.namespace(family, n) for n in _prefixes(scope.global_name, "."))
            if scope.kind == "method" and scope.position is not None:
                keys.add(Key.method(family, scope.name))
            if scope.receiver and scope.kind in CALLABLE_KINDS and scope.name:
                keys.add(Key.extension_function(family, scope.name))
            if scope.owner_name and "beside_owner" not in scope.marks:
                keys.add(Key.extension(family, scope.owner_name))
        return sorted(keys)


def _prefixes(name: str, separator: str) -> Iterator[str]:
    while name:
        yield name
        name = name.rpartition(separator)[0]
