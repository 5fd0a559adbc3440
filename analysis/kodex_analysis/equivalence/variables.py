"""A function's variables. They rest on its text alone, and so outlast edits around it."""

from functools import lru_cache
from hashlib import blake2b

from kodex_analysis.extraction import ParsedFile
from kodex_analysis.system.symbols import Symbol

Variables = tuple[frozenset[str], frozenset[str]]


def variables_of(parsed: ParsedFile, function: Symbol) -> Variables:
    """Its locals, and its parameters."""
    start, end = function.start_byte, function.end_byte
    known: dict[int, Variables] = {}
    if parsed.is_read_piecewise:
        digest = blake2b(parsed.source[start:end]).digest()
        known = _known_by_text(parsed.path, function.qualified_name, digest)
    if (name := function.name_byte - start) not in known:
        part = parsed.narrowed_to(start, end)
        known[name] = part.local_names(function), part.parameter_names(function)
    return known[name]


@lru_cache(maxsize=4096)
def _known_by_text(_path: str, _name: str, _digest: bytes) -> dict[int, Variables]:
    """By the offset of the function's name in that text."""
    return {}
