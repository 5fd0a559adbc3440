"""Which node is which: first uuids, and the same symbols in two versions of a file."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from hashlib import blake2b

from kodex_analysis.system.symbols import FIELD, Node, Symbol


def uuid_of(address: str) -> str:
    """The same for an address in every build and checkout. A version 8 UUID."""
    h = blake2b(address.encode(), digest_size=16).hexdigest()
    return f"{h[:8]}-{h[8:12]}-8{h[13:16]}-a{h[17:20]}-{h[20:]}"


def random_uuid() -> str:
    return uuid_of(os.urandom(16).hex())


def first_uuids(path: str, symbols: Sequence[Symbol | Node]) -> list[str]:
    seen: dict[str, int] = defaultdict(int)
    uuids = []
    for symbol in symbols:
        name = symbol.qualified_name + "\0field" * (
            symbol.kind == FIELD
        )  # a method may have it too
        uuids.append(uuid_of(f"{path}\0{name}\0{seen[name]}"))
        seen[name] += 1
    return uuids


def same_symbols(before: Sequence[Node], after: Sequence[Symbol]) -> dict[int, Node]:
    """By position in `after`, the node of that name. Overloads go by signature, then by order."""
    keys: tuple[Callable[[Node | Symbol], Hashable], ...] = (
        lambda symbol: (symbol.qualified_name, symbol.signature),
        lambda symbol: (symbol.qualified_name, symbol.kind == FIELD),
    )
    kept: dict[int, Node] = {}
    for key in keys:
        taken = {node.id for node in kept.values()}
        waiting: dict[Hashable, list[Node]] = {}
        for node in reversed(before):
            if node.id not in taken:
                waiting.setdefault(key(node), []).append(node)
        for position, symbol in enumerate(after):
            if position not in kept and (namesakes := waiting.get(key(symbol))):
                kept[position] = namesakes.pop()
    return kept
