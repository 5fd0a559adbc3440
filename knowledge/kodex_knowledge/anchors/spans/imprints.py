"""What is stored of a span, so that any checkout can find it again and tell it from its twins."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kodex_analysis.system.address import Address
from kodex_analysis.system.caching import cached_property
from kodex_knowledge.anchors.spans.texts import Region, Span, Unit, words_in
from kodex_knowledge.anchors.versions import Version

#: So many words on either side count as a span's surroundings.
REACH = 16
#: So many of its own words stand for a twin.
OPENING = 24
#: Among `lookalikes`: too many other files resemble it to list them.
ANY_FILE = "*"

_BETWEEN = " ; "  # which is no word
_MOST_TWINS = 12
_WORDS_IN_A_NAME = 4
_NAME = re.compile(
    r"(?P<holder>.*)@(?P<slug>[\w$-]*)(?:~(?P<nth>\d{1,6}))?(?:\+(?P<more>\d{1,6}))?"
)


class Setting(NamedTuple):
    """The opening words of some text, and those around it."""

    before: Sequence[str]
    opening: Sequence[str]
    after: Sequence[str]

    @classmethod
    def of(cls, span: Span) -> "Setting":
        return cls(span.before(REACH), span.words[:OPENING], span.after(REACH))

    @classmethod
    def parse(cls, line: str) -> "Setting":
        before, opening, after = [*line.split(_BETWEEN.strip()), "", ""][:3]
        return cls(before.split(), opening.split(), after.split())

    def __str__(self) -> str:
        return _BETWEEN.join(" ".join(words) for words in self).strip()


class Imprint:
    """A version, read as a span's."""

    def __init__(self, version: Version) -> None:
        self.version, details = version, version.details
        self.path = version.path
        self.holder = holder_in(version.qualified_name)
        self.by_lines = details.get("compared") == "as text"
        self.local_names = frozenset(details.get("locals", "").split())
        self.twins = [Setting.parse(line) for line in details.get("twins", "").splitlines()]
        #: Where it has exact copies in its holder: which it is of them, and how many there are.
        self.copy = [int(n) for n in re.findall(r"\d{1,6}", details.get("copy", ""))[:2]]

    @cached_property
    def words(self) -> list[str]:
        return words_in(self.path, self.version.text, self.by_lines).all

    @cached_property
    def setting(self) -> Setting:
        before, after = (self.version.details.get(side, "").split() for side in ("before", "after"))
        return Setting(before, self.words[:OPENING], after)

    @property
    def unit_count(self) -> int:
        parts = _NAME.fullmatch(self.version.qualified_name)
        return 1 + int((parts and parts["more"]) or 0)

    @property
    def home(self) -> str:
        return str(Address(self.path, self.holder))


def details_of(span: Span, by_lines: bool, twins: Sequence[Span]) -> dict[str, str]:
    setting, copies = Setting.of(span), [twin for twin in twins if twin.words == span.words]
    rank = 1 + sum(copy.start < span.start for copy in copies)
    nearest = sorted(twins, key=lambda twin: (twin not in copies, abs(twin.start - span.start)))
    details = {
        "compared": "as text" * by_lines,
        "before": " ".join(setting.before),
        "after": " ".join(setting.after),
        "locals": " ".join(sorted(span.local_names)),
        "twins": "\n".join(str(Setting.of(twin)) for twin in nearest[:_MOST_TWINS]),
        "copy": f"{rank} of {len(copies) + 1}" * bool(copies),
    }
    return {key: value for key, value in details.items() if value}


def name_of(span: Span) -> str:
    """`charge@if-total-limit~2+1`: in `charge`, the second unit that starts so, and one more.

    Unlike its lines, that stays the same while code is added above it.
    """
    slug = _slug(span.region, span.units[0])
    nth = 1 + sum(run[0].start < span.start for run in _runs_from(span.region, slug))
    suffixes = f"~{nth}" * (nth > 1) + f"+{len(span.units) - 1}" * (len(span.units) > 1)
    return f"{span.region.holder.name}@{slug}{suffixes}"


def holder_in(name: str) -> str:
    return name.rpartition("@")[0]


def is_span_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def span_named(region: Region, name: str) -> Span | None:
    if not (parts := _NAME.fullmatch(name)):
        return None
    nth, more = int(parts["nth"] or 1), int(parts["more"] or 0)
    runs = _runs_from(region, parts["slug"])[nth - 1 : nth]
    if not runs or len(runs[0]) <= more:
        return None
    return Span(region, tuple(runs[0][: more + 1]))


def _runs_from(region: Region, slug: str) -> list[list[Unit]]:
    """Each unit that starts so, with its later siblings."""
    runs = [
        units[number:]
        for units in region.siblings
        for number, unit in enumerate(units)
        if _slug(region, unit) == slug
    ]
    return sorted(runs, key=lambda run: (run[0].start, -run[0].end))


def _slug(region: Region, unit: Unit) -> str:
    words = region.words[unit.first : min(unit.stop, unit.first + 3 * _WORDS_IN_A_NAME)]
    names = [word for word in words if word.replace("_", "").replace("$", "").isalnum()]
    return "-".join(name[:20] for name in names[:_WORDS_IN_A_NAME])
