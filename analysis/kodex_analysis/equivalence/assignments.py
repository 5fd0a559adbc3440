"""The statements of a file that assign to a constant or alter it, apart from its definition."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from tree_sitter import Node

from kodex_analysis.equivalence.qualifiers import SELF_WORDS, qualifier_of
from kodex_analysis.equivalence.variables import variables_of
from kodex_analysis.extraction import ParsedFile
from kodex_analysis.system.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol

Span = tuple[int, int]

_BLOCK = re.compile(
    r"block|body|statements$|statement_list|compound_statement|declaration_list"
    r"|^(then|else|preproc_(if|el)\w*)$"
)
_BRANCH = re.compile(r"if|else|unless|for|while|try|except|catch|rescue|switch|case|when|match")
_FUNCTION = re.compile(r"lambda|closure|arrow_function|^function_(expression|definition)|func_lit")
_ANY_FUNCTION = re.compile(rf"{_FUNCTION.pattern}|^(function|method)_(decl|def|item)")
_LOCAL_CONSTANT = re.compile(rb"(?:[a-z]+\s+)?([A-Z][A-Z\d_]+)\s*(?::[^=\n]*)?=(?!=)")
_MUTATOR = (
    rb"(?i:add|addAll|append|assign|clear|concat|delete|discard|extend|insert|merge!?|pop|push|put"
    rb"|putAll|remove|reverse|set|setdefault|shift|sort|splice|store|unshift|update)\b"
)
_MUTATION = re.compile(rb"(?:\.\w+|\[[^\n]*?\])*\s*(?:\+\+|--|<<|(?:[.:]|->)%s)" % _MUTATOR)
_BEFORE_MUTATION = re.compile(rb"(?:\w+(?:\.|::))?")
_BEFORE_REMOVAL = re.compile(rb"(?:del|delete|unset|#\s*undef)\s+|\+\+|--|\w+\.%s\(\s*" % _MUTATOR)
_INDEX = re.compile(rb"[\w)\]]\s*\[[^\]]*\Z")
_PART = re.compile(rb"\s*(?:[.\[]|->)")
_COLLECTION = re.compile(
    r"(?i)\b(?:make|deque|array|freeze|tuple|MappingProxyType|\w*(?:map|set|list|dict))\s*[(<]"
)
_LONGEST_STATEMENT_HEAD = 300


def is_plain_value(name: str, text: str) -> bool:
    """What an `app` or a `logger` was built from is not something that its users read."""
    return name.isupper() or "(" not in text or bool(_COLLECTION.search(text))


def assignments(parsed: ParsedFile, name: str, symbol: Symbol | None) -> list[Span]:
    """In order, each after the conditions that it stands under. No `symbol` means an import."""
    source, root = parsed.source, parsed.tree.root_node
    own = root.descendant_for_byte_range(symbol.name_byte, symbol.name_byte + 1) if symbol else None
    statements = []
    for found in re.finditer(rb"%s\b" % re.escape(name.encode()), source):
        if symbol and symbol.start_byte <= found.start() < symbol.end_byte:
            continue
        if _is_state(parsed, found.start(), name, symbol):
            continue
        leaf = root.descendant_for_byte_range(*found.span())
        if leaf is None or (leaf.start_byte != found.start() and leaf.type != "preproc_arg"):
            continue
        statement = _statement_around(leaf)
        if (symbol and own and _defines_again(parsed, leaf, own, symbol)) or (
            _writes(source, leaf, statement) and _means(parsed, leaf, statement, symbol)
        ):
            statements.append(statement)
    if statements and own:
        statements.append(_statement_around(own))
    spans: list[Span] = []
    for statement in sorted(set(statements), key=lambda node: node.start_byte):
        spans += reversed([*_conditions(statement)])
        if not (own and statement.start_byte <= own.start_byte < statement.end_byte):
            spans.append(statement.byte_range)
    return spans


def captured(parsed: ParsedFile, symbol: Symbol) -> list[Span]:
    """The constants that it reads from the functions around it. They are locals, not symbols."""
    node = parsed.tree.root_node.descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
    constants = []
    while node and (block := node.parent):
        if _BLOCK.search(block.type) and _is_in_function(block, _ANY_FUNCTION):
            for each in block.named_children:
                found = _LOCAL_CONSTANT.match(parsed.source, each.start_byte, each.end_byte)
                if found and each != node:
                    constants.append((found[1], each.byte_range))
        node = block
    text = parsed.source[symbol.start_byte : symbol.end_byte] if constants else b""
    words = set(re.findall(rb"\w+", text))
    return sorted(span for name, span in constants if name in words)


def _statement_around(node: Node) -> Node:
    while (parent := node.parent) and parent.parent and not _BLOCK.search(parent.type):
        if node.type.endswith("_statement"):
            break
        node = parent
    return node


def _is_state(parsed: ParsedFile, byte: int, name: str, symbol: Symbol | None) -> bool:
    """Most uses are in an ordinary function, where only a name in capitals could count."""
    started = bisect_right(parsed.functions, byte, key=attrgetter("start_byte"))
    if not started or name == name.upper():
        return False
    function, home = parsed.functions[started - 1], symbol.qualified_name if symbol else ""
    is_its_own = f"{home}.".startswith(f"{function.qualified_name}.")
    return byte < function.end_byte and not (is_its_own or _runs_once(function, symbol))


def _runs_once(function: Symbol, constant: Symbol | None) -> bool:
    """An initialiser, or a constructor that is named after the constant's type."""
    scope = constant.qualified_name.rpartition(".")[0] if constant else ""
    return function.name in ("init", scope.rpartition(".")[2])


def _defines_again(parsed: ParsedFile, leaf: Node, own: Node, symbol: Symbol) -> bool:
    """Only the first of several definitions is a symbol, as under `#if` and `#else`."""
    if not (leaf.parent and own.parent and leaf.parent.type == own.parent.type):
        return False
    region = parsed.narrowed_to(*leaf.byte_range).outline.region_at(leaf.start_byte)
    return region.prefix == f"{symbol.qualified_name}." and region.capture("name") == leaf


def _writes(source: bytes, leaf: Node, statement: Node) -> bool:
    if leaf.start_byte - statement.start_byte > _LONGEST_STATEMENT_HEAD or "string" in leaf.type:
        return False
    before = source[statement.start_byte : leaf.start_byte]
    if _BEFORE_REMOVAL.fullmatch(before) or (
        _BEFORE_MUTATION.fullmatch(before) and _MUTATION.match(source, leaf.end_byte)
    ):
        return True
    node = leaf
    while node != statement and (parent := node.parent):
        if "assignment" in parent.type and not parent.type.endswith("list"):
            return parent.named_child(0) == node and not _INDEX.search(before)
        node = parent
    return False


def _means(parsed: ParsedFile, leaf: Node, statement: Node, symbol: Symbol | None) -> bool:
    """Whether it is that constant which is written, and not as the program's changing state."""
    name = (leaf.text or b"").decode(errors="replace").strip()
    scope = symbol.qualified_name.rpartition(".")[0] if symbol else ""
    around = [s for s in parsed.symbols if s.start_byte <= leaf.start_byte < s.end_byte]
    types = [s.qualified_name for s in around if s.kind in TYPE_KINDS]
    function = next((s for s in reversed(around) if s.kind in CALLABLE_KINDS), None)
    owner, qualifier = scope.rpartition(".")[2], qualifier_of(leaf)
    if qualifier is None:
        is_meant = scope in types if scope else bool(function or not types)
    else:
        is_meant = bool(scope) and (
            qualifier.text == owner or (qualifier.text in SELF_WORDS and scope in types)
        )
    if not is_meant or (function and qualifier is None and _is_local(parsed, function, name)):
        return False
    is_whole = "=" in statement.text.decode(errors="replace") if statement.text else False
    is_whole = is_whole and not _PART.match(parsed.source, leaf.end_byte)
    runs_once = _runs_once(function, symbol) if function else not _is_in_function(statement)
    if is_whole or not runs_once:
        return is_whole and (runs_once or name.isupper())
    # `app.get = function` and `M.LIMIT = 3` are symbols of their own.
    holds_symbol = any(
        statement.start_byte <= s.name_byte < statement.end_byte for s in parsed.symbols
    )
    text = parsed.source[symbol.start_byte : symbol.end_byte] if symbol else b"("
    return not holds_symbol and is_plain_value(name, text.decode(errors="replace"))


def _is_local(parsed: ParsedFile, function: Symbol, name: str) -> bool:
    return any(name in names for names in variables_of(parsed, function))


def _is_in_function(node: Node, function: re.Pattern[str] = _FUNCTION) -> bool:
    while node.parent and not function.search(node.type):
        node = node.parent
    return node.parent is not None


def _conditions(statement: Node) -> Iterator[Span]:
    """The heads of the branches that lead to it, and of those that were passed by. Last first."""
    node = statement
    while parent := node.parent:
        if _BRANCH.search(parent.type) and "specifier" not in parent.type:
            earlier = [each for each in parent.named_children if each.end_byte <= node.start_byte]
            passed = [each for each in earlier if re.search(r"(elif|case)_clause", each.type)]
            yield from (_head(each, each.end_byte) for each in reversed(passed))
            yield _head(parent, node.start_byte)
        node = parent


def _head(branch: Node, limit: int) -> Span:
    """`if CI:`, `else` or `#ifdef DEBUG`."""
    ends = [
        child.start_byte
        for child in branch.named_children
        if _BLOCK.search(child.type) or re.search(r"_statement$|^preproc_(def|inc)$", child.type)
    ]
    return branch.start_byte, min([*ends, limit])
