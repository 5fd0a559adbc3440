"""Text to search terms: stemmed words, and each compound identifier also as a whole."""

import threading
from functools import cache, lru_cache

import apsw

from kodex_analysis.system.words import is_unspaced, split_words

_STOP_WORDS = """
    a about after all also am an and any are as at be because been before being between both but
    by can could did do does doing done each for from had has have he her here his how i if in
    into is it its just may me might more most must my no nor not of on only or other our own s
    same self shall she should so some such t than that the their them then there these they this
    those through to too until us very via was we were what when where whether which while who
    whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

MAX_QUERY_WORDS = 48
#: A word of a query that nothing holds is taken for the start of one, if it is this long.
SHORTEST_PREFIX = 4
_LONGEST_TERM = 64
_MOST_PARTS = 4  # longer names are told apart by their words alone
_REMEMBERED_TOKENS = 200_000

# Cutting at ASCII punctuation runs at the speed of C; only new tokens get a closer look.
_PUNCTUATION_TO_SPACE = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256)
)
_stemmer_lock = threading.Lock()


@cache
def _stemmer() -> apsw.FTS5Tokenizer:
    arguments = ["unicode61", "remove_diacritics", "2", "categories", "L* N* M* Co"]
    return apsw.Connection(":memory:").fts5_tokenizer("porter", arguments)


def _stem(word: str) -> str:
    """A lower-case word without its English ending and its accents."""
    with _stemmer_lock:
        tokens = _stemmer()(
            word.encode(),
            apsw.FTS5_TOKENIZE_DOCUMENT,
            None,
            include_offsets=False,
            include_colocated=False,
        )
    return "".join(map(str, tokens))


stem = lru_cache(maxsize=_REMEMBERED_TOKENS)(_stem)


def tokens_of(text: bytes) -> list[bytes]:
    """The identifiers and words of UTF-8 text, as written."""
    return text.translate(_PUNCTUATION_TO_SPACE).split()


def compound_term(words: list[str]) -> str | None:
    """One term for a whole identifier, the same for `get_user`, `getUser` and `getuser`."""
    if 1 < len(words) <= _MOST_PARTS and (whole := "".join(words)).isascii():
        return _stem(whole)  # its token is remembered, and no other is likely to spell it
    return None


def _terms_of_token(token: bytes) -> str:
    if token.isalpha() and (token.islower() or token.istitle()):  # one plain word, as most are
        return _term_of_word(token.decode().lower())
    words = split_words(token.decode("utf-8", "replace"))
    terms = "".join(map(_term_of_word, words))
    whole = compound_term(words) if len(token) <= _LONGEST_TERM else None
    return f"{terms}{whole} " if whole else terms


@lru_cache(maxsize=_REMEMBERED_TOKENS)
def _term_of_word(word: str) -> str:
    return "" if word in STOP_WORDS or len(word) > _LONGEST_TERM else f"{stem(word)} "


class _TermsByToken(dict[bytes, str]):
    def __missing__(self, token: bytes) -> str:
        if len(self) >= _REMEMBERED_TOKENS:
            self.clear()
        terms = self[token] = _terms_of_token(token)
        return terms


_terms_of = _TermsByToken().__getitem__


def text_terms(text: bytes) -> str:
    """The terms of UTF-8 code or prose, each followed by a space."""
    return "".join(map(_terms_of, tokens_of(text)))


def name_terms(name: str) -> str:
    """The same for a name or path, where a stop word counts: a function may be called `all`."""
    tokens = tokens_of(name.encode(errors="replace"))
    return "".join([_terms_of(token) or _stop_word_terms(token) for token in tokens])


def _stop_word_terms(token: bytes) -> str:
    return "".join(
        f"{stem(word)} " for word in split_words(token[:_LONGEST_TERM].decode(errors="ignore"))
    )


def query_words(query: str) -> list[str]:
    """The distinct words that a query is about; its stop words only if it has no others."""
    words = split_words(query)
    # The last character of an unspaced run is already in the pair before it.
    words = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not (len(word) == 1 and is_unspaced(word) and before[1:] == word)
    ]
    meaningful = [word for word in words if word not in STOP_WORDS] or words
    return list({stem(word): word for word in meaningful if stem(word)}.values())[:MAX_QUERY_WORDS]


def match_phrase(term: str) -> str:
    """`term` in the syntax of FTS5, where it can never act as an operator."""
    quoted = '"' + term.replace('"', '""') + '"'
    # A lone character of an unspaced script is stored as the start of a pair.
    return f"{quoted}*" if len(term) == 1 and is_unspaced(term) else quoted
