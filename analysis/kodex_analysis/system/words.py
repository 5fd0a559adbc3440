"""Splitting prose and identifiers, in any script, into the words that search matches."""

import re
import unicodedata

# These scripts put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Accents, and the vowel signs of Hebrew, Arabic and Indic scripts, which `\w` leaves out.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
# Left for `re` to compile on first use: classes this large would slow every start by 10 ms.
_RUN = f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]+|[{_MARKS}])+)"
_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_IDENTIFIER = re.compile(r"[A-Za-z0-9_]+")


def split_words(text: str) -> list[str]:
    """Lower-case words: `parseHTTPDate` gives three, and unspaced scripts give each pair."""
    text = unicodedata.normalize("NFKC", text)
    if text.isascii():  # nearly always, and several times faster
        spaced = text if text.islower() else _CASE_BOUNDARY.sub(" ", text).lower()
        return _ASCII_WORD.findall(spaced)
    words: list[str] = []
    for unspaced, spaced in re.findall(_RUN, text):
        if spaced:
            words += _CASE_BOUNDARY.sub(" ", spaced).casefold().split()
        else:
            words += [unspaced[start : start + 2] for start in range(len(unspaced))]
    return words


def search_text(text: str) -> str:
    """`text` as it is handed to a full-text index, so that `github` finds `GitHub` too."""
    return " ".join([*split_words(text), *compounds_in(text)])


def compounds_in(text: str) -> dict[str, list[str]]:
    """Each identifier of several words, written as one word, with its parts."""
    names = (name for name in _IDENTIFIER.findall(text) if "_" in name or not name[1:].islower())
    return {"".join(words): words for words in map(split_words, names) if len(words) > 1}


def is_unspaced(word: str) -> bool:
    """Whether `word` is in a script such as Chinese, where one character can be a word."""
    return not word.isascii() and bool(re.match(f"[{_UNSPACED}]", word))
