"""What a note's text has in common with code: words, and whole names and values."""

import re
from functools import lru_cache

from kodex_analysis.index.terms import STOP_WORDS, stem
from kodex_analysis.system.words import split_words

MAX_TERMS = 60
#: A claim that something is absent is made false by an addition.
NEGATIVE = re.compile(r"\b(?:not?|never|only|cannot|without|ignore[sd]?)\b|n't\b", re.IGNORECASE)

_TERM = re.compile(r"(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?|[^\W\d]\w*")
_QUOTED = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|(?<!\w)'[^'\n]+'(?!\w)")
_SPELT_AS_CODE = re.compile(r"_|[a-z][A-Z]|[A-Za-z]\d|^[A-Z]{3,}$")
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Prose is full of these, and so is all code.
_EVERYWHERE = frozenset(
    {"0", "1", "return", "else", "new", "try", "let", "var", "use", "get", "set", "class", "type"}
)


@lru_cache(maxsize=20_000)
def words_of(text: str) -> frozenset[str]:
    """Stems, so that `retries` meets `maxRetry`."""
    words = (word for word in split_words(text) if len(word) > 1 or word.isdigit())
    return frozenset(stem(word) for word in words if word not in STOP_WORDS)


@lru_cache(maxsize=512)
def terms_of(text: str) -> dict[str, bool]:
    """Each word or number that could be a whole token, and whether it is written as code."""
    quoted = {term_of(word) for span in _QUOTED.findall(text) for word in _TERM.findall(span)}
    terms: dict[str, bool] = {}
    for found in _TERM.finditer(text):
        term = term_of(found[0])
        if term in _NUMBERS:
            terms.setdefault(str(_NUMBERS.index(term) + 2), False)
        elif term not in STOP_WORDS and term not in _EVERYWHERE:
            is_called = text[found.end() : found.end() + 1] == "("
            is_code = term in quoted or is_called or term[0].isdigit()
            if (is_code := is_code or bool(_SPELT_AS_CODE.search(found[0]))) or len(term) > 2:
                terms[term] = terms.get(term, False) or is_code
    return dict(sorted(terms.items(), key=lambda item: not item[1])[:MAX_TERMS])


@lru_cache(maxsize=4096)
def terms_in(token: str) -> frozenset[str]:
    """Those that a token of code spells. A string may spell several."""
    return frozenset(map(term_of, _TERM.findall(token)))


def term_of(word: str) -> str:
    """One spelling for `Timeout`, `_timeout` and `timeout`, and for `5.0` and `5`."""
    if word[0].isdigit():
        return re.sub(r"[,_]|\.0+$", "", word)
    return word.casefold().lstrip("_") or word
