"""Any text as the tokens that carry its logic, and the edits between two such texts.

Patterns do the work, not grammars: one question reads dozens of versions of a file, in any format.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from posixpath import splitext
from typing import NamedTuple

from kodex_analysis.system.caching import cached_property

Position = tuple[int, int]  # a line from 1, and a token on it from 0

_LONGEST_LINE = 2_000  # nobody typed a longer one
_LARGEST_COMPARISON = 10**9  # it takes a bit for each pair; beyond it, all counts as rewritten
_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_IMPORT = r"""^[ \t]*(?:
    (?:from\ [\w.]+\ )?import(?:\ type)?\ [\w, ]*(?:\([^()]*\)|\{[^{}]*\})?.*
    | (?:pub\ )?(?:use|using)\ [\w.:{},*\s\\]+; | \#\s*include\b.* )"""
_SLASHES = r"(?<![:\\])//.*|(?<![^\s(,])/\*[\s\S]*?\*/"
_HASH = r"(?<!\S)\#.*"
_DOCSTRING = r"""(?<![(,]\n)^[ \t]*r?(?:\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?''')"""
_LONG_STRING = r"""\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''"""
_COMMENTS = {
    suffix: pattern
    for suffixes, pattern in (
        (".py .pyi", f"{_HASH}|{_DOCSTRING}"),
        (".rb .sh .bash .ex .exs .pl .r .yaml .yml .toml .cfg .ini .mk .rake .ru", _HASH),
        (".php .tf .hcl", rf"{_SLASHES}|(?<!\S)\#\ .*"),
        (".lua .sql .hs", r"--.*"),
        (".md .html .xml", r"<!--[\s\S]*?-->"),
        ("", _HASH),
    )
    for suffix in suffixes.split(" ")
}
_TOKEN = re.compile(rf"({_STRING})|(\w+|[^\w\s;,{{}}])")
_IN_STRING = re.compile(r"\w+|\S")
_WORD = re.compile(r"\w")


class Text:
    """One version of a file. Layout, quotes and separators are not tokens."""

    def __init__(self, path: str, source: str, *, whole: bool = False) -> None:
        """Comments, docstrings and imports count only with `whole`."""
        self.path = path
        self.source = source
        self._whole = whole
        self._tokens: dict[int, list[str]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return (self.source if self._whole else _logic(self.path, self.source)).split("\n")

    @cached_property
    def keys(self) -> list[str]:
        """Lines with equal keys differ in nothing but spaces."""
        return ["".join(line.split()) for line in self.lines]

    def on(self, line: int) -> list[str]:
        if line in self._tokens:
            return self._tokens[line]
        tokens = self._tokens[line] = []
        for string, other in _TOKEN.findall(self.lines[line - 1][:_LONGEST_LINE]):
            tokens += (_IN_STRING.findall(string[1:-1]) or ['""']) if string else [other]
        return tokens

    def tokens(self, lines: Iterable[int]) -> list[str]:
        return [token for line in lines for token in self.on(line)]

    def positions(self, lines: Iterable[int]) -> list[Position]:
        return [(line, at) for line in lines for at in range(len(self.on(line)))]


class Edit(NamedTuple):
    """Lines that were replaced by others. Either side may be empty."""

    old: range
    new: range


def edits_between(old: Text, new: Text) -> list[Edit]:
    """Edits with only blank lines and brackets between them are one."""
    edits: list[Edit] = []
    for tag, old_start, old_end, new_start, new_end in opcodes(old.keys, new.keys):
        if tag == "equal":
            continue
        if edits and not has_word(new.keys[edits[-1].new.stop - 1 : new_start]):
            last = edits.pop()
            old_start, new_start = last.old.start - 1, last.new.start - 1
        edits.append(Edit(range(old_start + 1, old_end + 1), range(new_start + 1, new_end + 1)))
    return edits


def opcodes(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, int, int, int, int]]:
    """As difflib gives them, but with only `equal`, `delete` and `insert`, and far sooner."""
    from rapidfuzz.distance import Indel, Postfix, Prefix

    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    old_end, new_end = len(old) - end, len(new) - end
    if (old_end - start) * (new_end - start) <= _LARGEST_COMPARISON:
        found = Indel.opcodes(old, new)
        return [(op.tag, op.src_start, op.src_end, op.dest_start, op.dest_end) for op in found]
    return [
        ("equal", 0, start, 0, start),
        ("delete", start, old_end, start, start),
        ("insert", old_end, old_end, start, new_end),
        ("equal", old_end, len(old), new_end, len(new)),
    ]


def line_before(edits: Sequence[Edit], line: int) -> int:
    """Where a line that no edit touched used to be."""
    return line + sum(len(edit.old) - len(edit.new) for edit in edits if edit.new.stop <= line)


def words_lost(old: Text, new: Text) -> set[str]:
    """Those on the lines that went, comments too. Far quicker to tell than the edits."""
    gone = set(old.source.split("\n")).difference(new.source.split("\n"))
    return set(re.findall(r"\w+", "\n".join(gone)))


def has_word(tokens: Iterable[str]) -> bool:
    return any(map(_WORD.search, tokens))


def words_in(tokens: Iterable[str]) -> list[str]:
    return list(filter(_WORD.match, tokens))


@lru_cache(maxsize=4)  # each edit of a file is compared with the same commit
def _logic(path: str, source: str) -> str:
    comment = _COMMENTS.get(splitext(path)[1].lower(), _SLASHES)
    pattern = f"(?mx)({comment}|{_IMPORT})|{_LONG_STRING}|{_STRING}"
    return re.sub(
        pattern, lambda found: "\n" * found[1].count("\n") if found[1] else found[0], source
    )
