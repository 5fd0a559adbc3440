"""A quick reading of a symbol's text, with no grammar: enough to measure likeness."""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

from kodex_analysis.extraction.registry import Language
from kodex_analysis.extraction.syntax import Syntax
from kodex_analysis.system.words import split_words

_TELLING_ENOUGH = 5
_MAX_TOKENS = 3000
_KEYWORDS = """
    abstract and as async auto await bool boolean break case catch char class cls const continue
    def default do double elif else elsif end enum except export extends false False final finally
    float fn for fun func function if impl implements in int interface internal is let local long
    mut new nil None not null NULL nullptr or override pass private protected pub public raise
    return self static str string String struct super switch then this throw throws true True try
    type undefined val var void when while with yield " NotImplementedError TODO todo
    unimplemented UnsupportedOperationException
"""
#: Words that so much code has that sharing them says nothing.
COMMONPLACE = frozenset(_KEYWORDS.split())


class Sketch(NamedTuple):
    parameters: tuple[str, ...]  # tokens
    body: tuple[str, ...]  # tokens
    words: frozenset[str]  # the telling names and literals of the body
    prose: frozenset[str]  # the words of its comments and docstring

    @property
    def substance(self) -> float:
        """From 0 for `return None`, to 1 for a body that nobody writes twice by chance."""
        return min(1, len(self.words) / _TELLING_ENOUGH)

    def renamed(self, old: str, new: str) -> "Sketch":
        if old not in self.words:
            return self
        body = tuple(new if token == old else token for token in self.body)
        return self._replace(body=body, words=self.words - {old} | {new})


@lru_cache(maxsize=4096)
def sketch(language: Language | None, name: str, text: str) -> Sketch:
    tokens, comments = [], []
    for comment, string, token in _lexer(language).findall(text):
        if comment:
            comments.append(comment)
        elif string:
            tokens.append('"' + string.strip("\"'`"))
        elif token not in ",;":
            tokens.append(token)
    # Typing fills the cache with versions of one text, which can share their words.
    parameters, body = _split([*map(sys.intern, tokens[:_MAX_TOKENS])], name)
    words = re.findall(r"\w{3,}", " ".join(comments))
    prose = frozenset(sys.intern(word.lower()) for word in words)
    return Sketch(parameters, body, telling(body), prose)


def telling(tokens: tuple[str, ...]) -> frozenset[str]:
    return frozenset(t for t in set(tokens) - COMMONPLACE if t[0].isalnum() or t[0] in '_"')


@lru_cache(maxsize=16_384)
def name_words(name: str) -> frozenset[str]:
    return frozenset(split_words(name))


@lru_cache(maxsize=32)
def _lexer(language: Language | None) -> re.Pattern[str]:
    rules = language.rules if language else Syntax
    comment, string = rules.comment_pattern, rules.string_pattern
    return re.compile(rf"({comment}) | ({string}) | (\w+|\S)", re.VERBOSE | re.MULTILINE)


def _split(tokens: list[str], name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What stands in the first brackets after the name, and what follows them."""
    mentions = (i for i, token in enumerate(tokens) if token == name and tokens[i - 1] != "@")
    after = tokens[next(mentions, -1) + 1 :]
    # A few tokens may stand between: `<T>`, `= async function`.
    opening = next((i for i, token in enumerate(after[:8]) if token in "({."), None)
    if opening is not None and after[opening] == "(":
        depth = 0
        for end in range(opening, len(after)):
            depth += (after[end] == "(") - (after[end] == ")")
            if not depth:
                return tuple(after[opening + 1 : end]), tuple(after[end + 1 :])
    return (), tuple(after)
