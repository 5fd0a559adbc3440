"""Whether two notes say the same thing, or opposite things.

This reads words, not meaning, so it is built to err towards "neither": a wrong agreement
raises the confidence of a mistake, and a wrong conflict nags. Negation is recognised in English.
"""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from kodex_analysis.index.terms import STOP_WORDS, stem
from kodex_analysis.system.words import split_words
from kodex_knowledge.notes import Note

#: Stands between a description and what a later observation added to it.
ADDITION_MARK = "\n\n---\n\n"

# Search passes over these, but they change a claim.
_QUALIFIERS = "after all before between both each more most only other own same some too until"
_FILLER = STOP_WORDS.difference(_QUALIFIERS.split()) | {"always", "ever"}
_NEGATIONS = frozenset({"not", "no", "never", "none", "without", "avoid", "neither", "nothing"})
_NEGATING_PREFIXES = ("un", "non", "in", "im", "dis")
_OPPOSITES = {
    "disable": "enable",
    "disabled": "enabled",
    "false": "true",
    "forbidden": "allowed",
    "optional": "required",
}
_NUMBER_WORDS = {
    word: str(value)
    for value, word in enumerate(
        re.findall(r"\w+", "zero one two three four five six seven eight nine ten eleven twelve")
    )
} | {"once": "1", "twice": "2"}

_CONTRACTION = re.compile(r"\b(?:can['’]?t|cannot|won['’]t|dont)\b|n['’]t\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"(?<![\w-])-?\d+(?:[.,_]\d+)*|\d+(?:[.,_]\d+)*")
_THOUSANDS = re.compile(r"[,_](?=\d{3}(?!\d))")
# These numbers name a thing and measure nothing: step 1 does not contradict step 2.
_NUMBERED_THING = re.compile(
    r"(?:\b(?:note|rule|lesson|fact|decision|item|entry|case|example|step|stage|phase|part|section"
    r"|chapter|issue|bug|ticket|pr|adr|rfc|pep|migration)[ -]#?|(?<!\w)#)\d+(?:[.-]\d+)*"
    r"(?![\w%]| (?:times|ms|seconds?|minutes?|hours?|days?)\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.!?;:](?:\s|$)|[。\n]")
_BEFORE, _AFTER = map(stem, ("before", "after"))
_SENTENCE_END = re.compile(r"[.。](?:\s+|$)|\n\s*\n")
_OPENING = re.compile(r"^[A-Z][a-z]*(?= |$)")
_OPERATOR = re.compile(
    r"[<>]=?|[=!]==?|&&|\|\||[≤≥≠]|(?<=[\w)] )(?:[-+*/%]=?|and|or)(?= [\w(])|(?<![\w!)])!(?=[\w(])"
)
_SPELLED = {"and": "&&", "or": "||", "≤": "<=", "≥": ">=", "≠": "!=", "=": "=="}
_MOST_CLAUSES = 40
_PREFIXES = re.compile(rf"^(?:{'|'.join(_NEGATING_PREFIXES)})+(?=.)")

#: How much of a description counts towards similarity.
OPENING_LENGTH = 200

SAME_CLAUSE = 0.75
_SAME_CLAUSE_ON_ONE_SUBJECT = 0.5
_SAME_TEXT = 0.6


class Clause(NamedTuple):
    """A stretch of text, with its numbers and negations set apart from its other words."""

    text: str
    sequence: tuple[str, ...]
    words: frozenset[str]
    numbers: tuple[str, ...]
    negations: int
    operators: tuple[str, ...]
    # The words for what comes first and what comes next, where it says `before` or `after`.
    order: tuple[frozenset[str], frozenset[str]]
    things: frozenset[str]  # those that it names by a number


def agrees(a: Note, b: Note) -> bool:
    """One description repeats the other, in about the same words."""
    if disagreement(a, b, same_subject=True):
        return False
    if not (a.description and b.description):
        return True
    versions = (a.description, *a.description.split(ADDITION_MARK))
    return any(_repeats(_clause(version), _clause(b.description)) for version in versions)


def holds(text: str, other: str) -> bool:
    """`text` has every sentence of `other` to the letter, so that `other` need not be stored."""
    return _sentences(other) <= _sentences(text)


def _sentences(text: str) -> set[str]:
    pieces = (" ".join(piece.split()) for piece in _SENTENCE_END.split(text))
    # A capital that only opens a sentence means nothing.
    return {_OPENING.sub(lambda word: word[0].lower(), piece) for piece in pieces if piece}


def _adds_to(text: str, addition: str) -> bool:
    """`addition` has a sentence that `text` lacks, however it is inflected."""
    said = {clause[1:] for clause in _clauses(text)}
    return any(clause[1:] not in said for clause in _clauses(addition))


def says_more(text: str, than: str) -> bool:
    """`text` has a sentence that is not even a rewording of something in `than`."""
    said = _clause(than).words
    return any(len(c.words & said) < _SAME_TEXT * len(c.words) for c in _clauses(text))


def disagreement(a: Note, b: Note, *, same_subject: bool = False) -> str | None:
    """The two statements that differ in a number, an operator or a negation, quoted; else None."""
    if _name_other_things(_clause(a.title), _clause(b.title)):
        return None
    same_subject = same_subject or a.title.casefold() == b.title.casefold()
    likeness = _SAME_CLAUSE_ON_ONE_SUBJECT if same_subject else SAME_CLAUSE
    ours, theirs = _clauses(a.title, a.description), _clauses(b.title, b.description)
    # What both notes say is no disagreement, even where one sentence resembles another.
    common = {clause[1:] for clause in ours} & {clause[1:] for clause in theirs}
    only_ours = [clause for clause in ours if clause[1:] not in common][:_MOST_CLAUSES]
    only_theirs = [clause for clause in theirs if clause[1:] not in common][:_MOST_CLAUSES]
    for one, other in product(only_ours, only_theirs):
        if _opposed(one, other, likeness):
            return f"“{one.text}” against “{other.text}”"
    if not same_subject:
        return None
    whole, other_whole = _clause(a.description), _clause(b.description)
    if _numbers_differ(whole, other_whole):
        return f"{', '.join(whole.numbers[:5])} against {', '.join(other_whole.numbers[:5])}"
    return None


def are_distinct(a: Note, b: Note) -> bool:
    """However alike they read, they disagree or are about different numbered things."""
    return _name_other_things(_clause(a.title), _clause(b.title)) or bool(disagreement(a, b))


def similarity(a: Note, b: Note) -> float:
    """From 0 to 1: mostly the title, then the opening of the text, the type and the tags."""
    titles = overlap(_plain_words(a.title, 2), _plain_words(b.title, 2))
    texts = overlap(*(_plain_words(note.description[:OPENING_LENGTH], 3) for note in (a, b)))
    tags = overlap(frozenset(a.tags), frozenset(b.tags))
    return round(0.4 * titles + 0.3 * texts + 0.2 * (a.type == b.type) + 0.1 * tags, 3)


def subject_words(text: str) -> list[str]:
    """The words that say what a text is about, each once."""
    words = split_words(_CONTRACTION.sub(" ", text))
    ignored = (_FILLER, _NEGATIONS, _NUMBER_WORDS)
    return [
        word
        for word in dict.fromkeys(words)
        if not word[0].isdigit() and not any(word in group for group in ignored)
    ]


def roots_by_clause(*texts: str) -> list[frozenset[str]]:
    """The words of each clause, such that `safe` and `unsafe` are one."""
    return [frozenset(map(_root, clause.words)) for clause in _clauses(*texts)[:_MOST_CLAUSES]]


@lru_cache(maxsize=16_384)
def _root(word: str) -> str:
    # Whether a stem keeps its last `e` depends on its length.
    return _PREFIXES.sub("", word).removesuffix("e")


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    return len(a & b) / max(len(a), len(b), 1)


def _repeats(one: Clause, other: Clause) -> bool:
    if not _adds_to(one.text, other.text) or not _adds_to(other.text, one.text):
        return True
    if _name_other_things(one, other):
        return False
    if overlap(one.words, other.words) < _SAME_TEXT or bool(one.negations) != bool(other.negations):
        return False
    # The same sentence with one word swapped for another is another claim: Redis for Postgres.
    edits = SequenceMatcher(None, one.sequence, other.sequence, autojunk=False).get_opcodes()
    return {kind for kind, *_ in edits} - {"equal"} != {"replace"}


def _opposed(one: Clause, other: Clause, likeness: float) -> bool:
    if _name_other_things(one, other):
        return False
    prefixed = _negated_by_prefix(one, other) | _negated_by_prefix(other, one)
    shared = len(one.words & other.words) + len(prefixed)
    if shared < likeness * max(len(one.words), len(other.words)):
        return False
    flipped = (one.negations + other.negations + len(prefixed) + _reversed(one, other)) % 2 == 1
    swapped = one.sequence == other.sequence and len(one.numbers) == len(other.numbers)
    renumbered = one.numbers != other.numbers if swapped else _numbers_differ(one, other)
    return shared > 0 and (flipped or renumbered or _operators_differ(one, other))


def _name_other_things(one: Clause, other: Clause) -> bool:
    return bool(one.things and other.things) and one.things.isdisjoint(other.things)


def _reversed(one: Clause, other: Clause) -> bool:
    """They put the same things in opposite orders."""
    (first, second), (other_first, other_second) = one.order, other.order
    kept = len(first & other_first) + len(second & other_second)
    return len(first & other_second) + len(second & other_first) > kept


def _negated_by_prefix(plain: Clause, negated: Clause) -> set[str]:
    """Words such as `safe`, where the other clause has `unsafe` in their place."""
    extra = {word for word in negated.words - plain.words if word.startswith(_NEGATING_PREFIXES)}
    return extra and {word for word in plain.words - negated.words if extra & _negated(word)}


@lru_cache(maxsize=16_384)
def _negated(word: str) -> frozenset[str]:
    forms = [prefix + word for prefix in _NEGATING_PREFIXES]
    return frozenset([*forms, *map(stem, forms)])


def _operators_differ(one: Clause, other: Clause) -> bool:
    """The same things in the same order, with `<` for `>` or `and` for `or`."""
    same_shape = one.sequence == other.sequence and len(one.operators) == len(other.operators)
    return same_shape and one.operators != other.operators


def _numbers_differ(one: Clause, other: Clause) -> bool:
    ours, theirs = set(one.numbers), set(other.numbers)
    return bool(ours - theirs and theirs - ours)


@lru_cache(maxsize=2048)
def _clauses(*texts: str) -> tuple[Clause, ...]:
    pieces = [piece.strip() for text in texts for piece in _CLAUSE_END.split(text)]
    clauses = map(_clause, filter(None, pieces))
    return tuple(clause for clause in clauses if clause.words or clause.numbers)


@lru_cache(maxsize=4096)
def _clause(text: str) -> Clause:
    things, numbers, rest = _numbers_apart(text)
    sequence, negations = [*things], 0
    for word in split_words(_CONTRACTION.sub(" not", rest)):
        negations += word in _NEGATIONS or word in _OPPOSITES
        if word in _NUMBER_WORDS:
            numbers.append(_NUMBER_WORDS[word])
        elif word not in _NEGATIONS and word not in _FILLER:
            sequence.append(stem(_OPPOSITES.get(word, word)))
    words = frozenset(_BEFORE if word == _AFTER else word for word in sequence)
    order = _order_of(sequence)
    operators = [_SPELLED.get(operator, operator) for operator in _OPERATOR.findall(text)]
    return Clause(
        text,
        tuple(sequence),
        words,
        tuple(numbers),
        negations + operators.count("!"),
        tuple(operator for operator in operators if operator != "!"),
        order,
        frozenset(things),
    )


def _numbers_apart(text: str) -> tuple[list[str], list[str], str]:
    """The things that it names by a number, its other numbers, and the rest of it."""
    if not _DIGIT.search(text):  # as most have none, and the patterns are slow
        return [], [], text
    things = [thing.lower() for thing in _NUMBERED_THING.findall(text)]
    rest = _NUMBERED_THING.sub(" ", text)
    numbers = [_THOUSANDS.sub("", number) for number in _NUMBER.findall(rest)]
    return things, numbers, _NUMBER.sub(" ", rest)


def _order_of(sequence: list[str]) -> tuple[frozenset[str], frozenset[str]]:
    for position, word in enumerate(sequence):
        if word in (_BEFORE, _AFTER):
            left, right = frozenset(sequence[:position]), frozenset(sequence[position + 1 :])
            return (left, right) if word == _BEFORE else (right, left)
    return frozenset(), frozenset()


@lru_cache(maxsize=4096)
def _plain_words(text: str, shortest: int) -> frozenset[str]:
    return frozenset(w for w in split_words(text) if len(w) >= shortest or not w.isascii())
