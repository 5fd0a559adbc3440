"""What a commit's message says: whether it is a fix, its reason, and what it refers to."""

import re
from itertools import islice
from typing import NamedTuple

from kodex_analysis.history.commits import Commit, is_product

#: A commit that changes more of the product than this is about no one place.
MOST_PRODUCT_FILES = 10


def whole_words(alternatives: str) -> re.Pattern[str]:
    """Whole words: neither `prefix` nor `fix_up` nor `fixed-width` is a fix."""
    return re.compile(rf"(?<![\w-])(?:{alternatives})(?![\w-])", re.IGNORECASE | re.VERBOSE)


_PREFIX = re.compile(r"([\w./-]+)(?:\(([^)]*)\))?(!)?\s*[:：]\s*(.+)")
_TICKET = re.compile(
    r"^(?:\[[^\]]*\]\s*|[A-Z]{2,}-\d+\W*|(?i:fix\w* #\d+\W+(?=add))|:\w+:\s*|[^\w`\"'\[]+)+"
)
_CHORE_AREAS = whole_words(r"chore|docs?|tests?|ci|build|style|deps(?:-dev)?|release|wip|examples?")
_CHORE_START = whole_words(
    r"""merge\s(?:branch|pull|remote|tag|pr)|merged?\s\S+\sinto|release\w*\sv?(?:ersion|\d+)
    |initial\scommit|fixup|squash|amend|document(?:s|ed)?|tests?|doc"""
)
_CHORE_WORDS = whole_words(
    r"""typos?|spelling|grammar|docs|documentation|docstrings?|changelog|readme|wip
    |lint(?:er|ing)?|mypy|pyright|flake8|ruff|eslint|prettier|clippy|codespell|pep\s?8
    |typing|type\s(?:hints?|annotations?|checking|errors)|annotations?(?:$|\sfor)|typehints?
    |tox|code\sstyle|style\s(?:issues|clean\s?up)|(?:by|using|with)\sblack|test\sfailures?|test_\w+
    |unused\s(?:imports?|code|functions?|variables?)|^remove\w*\b.*\bworkarounds?
    |fix\w*\s(?:\w+\s)?(?:tests?|types|formatting|whitespace|indentation|warnings)$
    |(?:update|upgrade)\w*\s(?:\w+\s)?(?:dependencies|deps|requirements)
    |^bump\w*|^(?:update|upgrade)\w*\b.*(?:@|\bto\s[v^~]?)\d+\.[\w.]+"""
)
_FIX_PREFIXES = ("fix", "bug", "bugfix", "hotfix", "security")
_OTHER_PREFIXES = ("feat", "feature", "refactor", "types", "workflow")
_FIX = whole_words(
    r"""fix(?:e[sd]|ing)?|bug(?:s|fix)?|hotfix|crash(?:e[sd]|ing)?|regression|deadlock|segfault
    |race\scondition|leaks?|work\s?around|^prevent(?:s|ed)?|^correct(?:s|ed|ly)?"""
)
_SECURITY = re.compile(
    r"\b(?:CVE-\d{4}-\d+|GHSA(?:-\w{4}){3}|ReDoS|XSS|vulnerab\w+|denial.of.service"
    r"|(?:path|directory) traversal|from fork$)",
    re.IGNORECASE | re.MULTILINE,
)
# These announce a fix only together with a test.
_REMEDY = whole_words(
    r"""^(?:avoid|handle|guard|ensure|make\ssure|do\snot|don['’]t|never|escape|saniti[sz]e|reject
    |restore|limit|preserve|respect|validate|check|stop|only|properly)"""
)
_CLOSES = re.compile(r"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):? +\S*(?:#|issues/)\d+", re.I)
_ADDITION = whole_words(r"^(?:add|implement|introduc|support|deprecat|remov|drop|refactor)\w*")
_REVERT = whole_words(r"^revert(?:s|ed)?")
_REVERTED = re.compile(r"\b[Rr]everts(?: commit)? ([0-9a-f]{7,64})\b")
_PULL_REQUEST = re.compile(
    r"\(#(\d+)\)$|^Merge pull request #(\d+)|\(pull request #(\d+)\)"
    r"|^(?:See merge request \S*!|PR-URL: \S+/)(\d+)$",
    re.MULTILINE,
)
_BOT = re.compile(r"\[bot\]|\bbot\b|dependabot|renovate|github-actions|weblate", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NO_REASON = re.compile(
    r"""(?: [a-z]+(?:-[a-z]+)*-(?:by|id|on|url|to|with|revid|hash|source|queue|position)
        | (?:differential|phabricator)\ revision | reviewers? | reviewed\ by | subscribers | cc
        | refs? | link | bug | issue | ticket | pull\ request\ resolved | release-notes? ) :\ .*
    | darcs-hash:.*
    | (?: \(? (?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see|related(?:\ to)?)? :?\ *
        (?: [\w/.-]*\#\d+ | https?://\S+ | gh-\d+ ) [,.;)\ ]* (?:and\ )? )+
    | \(cherry\ picked\ from\ .* | This\ reverts\ commit\ \w+[.,]? | \W*Generated\ with\ \[.*
    | [-*]\ \[[\ x]\].* | [-=_*]{3,} | n/?a\.? | \[(?:ci\ skip|skip\ ci)\]
    | \#\ .*(?:commit\ message|conflicts:).* | \#\t.*""",
    re.IGNORECASE | re.VERBOSE,
)
_HEADING = re.compile(r"#{1,4} +\S.*|\*\*[^*]+\*\*:?|(?:Summary|Test Plan):")
_FORM_HEADING = re.compile(r"check ?list|test(?:ing|ed|s| plan)\b|type of|screenshot", re.I)
_ASIDE = whole_words(
    r"review|feedback|comments?|nits?|format\w*|oops|^update\s\S+$|^add\w*.*tests?"
)


class Subject(NamedTuple):
    prefix: str  # as in `fix(cart): ...` or `cart: ...`, in lower case
    is_breaking: bool
    text: str  # less the prefix
    whole: str  # less only tickets and emoji


def read_subject(subject: str) -> Subject | None:
    """None for a chore: documents, tests, style, releases and dependencies."""
    whole = _TICKET.sub("", subject[:500])
    prefix = _PREFIX.fullmatch(whole)
    kind, area, bang, text = prefix.groups("") if prefix else ("", "", "", whole)
    if _CHORE_AREAS.fullmatch(kind.partition("/")[0]) or _CHORE_AREAS.fullmatch(area):
        return None
    is_declared = kind.lower() in (*_FIX_PREFIXES, *_OTHER_PREFIXES, "perf", "revert") or bang
    if _CHORE_WORDS.search(text) or (not is_declared and _CHORE_START.match(text)):
        return None
    return Subject(kind.lower(), bool(bang), text, whole)


def is_remedy(commit: Commit) -> bool:
    """Whether it is a fix or a revert, in one part of the product."""
    # An import or a reformatting has thousands of files, and is behind many lines.
    too_many = islice(
        (c for c in commit.changes if is_product(c.new_path)), MOST_PRODUCT_FILES, None
    )
    if any(too_many) or is_bot(commit.author):
        return False
    return may_be_remedy(commit.subject, commit.body, has_tests=bool(commit.tests))


def may_be_remedy(subject: str, body: str, *, has_tests: bool = True) -> bool:
    """As far as the message tells."""
    if _SECURITY.search(subject) or is_revert(subject, body):
        return True
    read = read_subject(subject)
    if read is None or read.prefix in _OTHER_PREFIXES:
        return False
    if read.prefix in _FIX_PREFIXES or _FIX.search(read.text) or _FIX.match(subject):
        return True
    closes = _CLOSES.search(f"{subject}\n{body}") and not _ADDITION.match(read.text)
    return bool(closes or _SECURITY.search(body) or (has_tests and _REMEDY.match(read.text)))


def is_about_security(commit: Commit) -> bool:
    return bool(_SECURITY.search(f"{commit.subject}\n{commit.body}"))


def is_revert(subject: str, body: str) -> bool:
    return bool(_REVERT.match(_TICKET.sub("", subject[:500])) or "This reverts commit" in body)


def is_bot(author: str) -> bool:
    return bool(_BOT.search(author))


def reverted_commits(body: str) -> list[str]:
    """Their ids, perhaps abbreviated."""
    return _REVERTED.findall(body)


def pull_request(subject: str, body: str = "") -> int | None:
    found = _PULL_REQUEST.search(subject) or _PULL_REQUEST.search(body.replace("(#", "("))
    return int("".join(found.groups(""))) if found else None


def explanation(commit: Commit) -> str:
    """The body, less trailers, a pull request's form, and the chores of a squashed branch."""
    kept = []
    in_form = False
    for line in _COMMENT.sub("", commit.body[:20_000]).splitlines():
        said = line.strip()[:300]
        if _HEADING.fullmatch(said) and not _NO_REASON.fullmatch(said):
            in_form = bool(_FORM_HEADING.search(said))
        elif not (
            in_form or _NO_REASON.fullmatch(said) or _is_squashed_chore(said, commit.subject)
        ):
            kept.append(line.rstrip())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def _is_squashed_chore(line: str, subject: str) -> bool:
    """GitHub lists the subjects of a squashed branch, each after a star."""
    if not line.startswith("* ") or not pull_request(subject):
        return False
    return line[2:] in subject or not read_subject(line[2:]) or bool(_ASIDE.search(line[2:]))
