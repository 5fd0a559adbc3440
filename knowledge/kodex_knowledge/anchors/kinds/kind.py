"""What each kind of anchor must know. The judge does the rest, for all of them alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple, TypeVar

from kodex_knowledge.anchors.anchor import Anchor
from kodex_knowledge.anchors.code import Code
from kodex_knowledge.anchors.inventory import Inventory
from kodex_knowledge.anchors.verdict import Candidate, Guess, Target, Verdict
from kodex_knowledge.anchors.versions import Version

MAX_CANDIDATES = 5

#: A kind's own handle on code that it has located.
Found = TypeVar("Found")


class Match(NamedTuple, Generic[Found]):
    """Where an anchor's code is now, or else what it may have become."""

    found: Found | None = None
    candidates: tuple[Candidate, ...] = ()
    taken: tuple[str, ...] = ()  # the addresses of successors that other code has won
    guess: Guess | None = None


class Kind(ABC, Generic[Found]):
    """Good for one state of the code. It stores nothing.

    `hints` say, by anchor id, where an editor's buffer last showed code that has left its address.
    """

    #: The values of `Target.kind` and `Version.kind` that are this kind's.
    names: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, code: Code, inventory: Inventory, hints: Mapping[int, Version]) -> None:
        self.code, self.inventory, self.hints = code, inventory, hints

    @abstractmethod
    def capture(self, target: Target, *, tracked: bool) -> Verdict:
        """A fresh verdict, whose `code` is enough to follow and judge it in a new clone."""

    @abstractmethod
    def locate(self, anchors: Sequence[Anchor]) -> Mapping[int, Match[Found]]:
        """By anchor id. They come together because two may compete for one successor."""

    @abstractmethod
    def compare(self, anchor: Anchor, found: Found) -> Verdict:
        """Fresh, or changed and how. An anchor that is not tracked is always fresh."""

    @abstractmethod
    def target_of(self, anchor: Anchor) -> Target | None:
        """The code that its verdict found, to be captured again."""

    def in_place(self, anchor: Anchor) -> Match[Found] | None:
        """What `locate` would find, where that is known without regard to the other anchors."""
        return None

    def resolve(self, name: str) -> Target | None:
        """What a user means by `name`. None leaves it to the other kinds, and then the index.

        Raises `UnknownSymbolError` for a name in this kind's form that means nothing.
        """
        return None

    def is_on(self, anchor: Anchor, target: Target) -> bool:
        code = anchor.latest
        return (code.path, code.qualified_name) == (target.source_file, target.qualified_name)

    def rests_on(self, anchor: Anchor) -> set[str]:
        """The files whose text can alter its verdict."""
        return anchor.paths | {constant.path for constant in anchor.latest.constants}

    def half_typed_file(self, last: Verdict, found: Found | None) -> str | None:
        """The file whose new syntax error may be all that is wrong with the code."""
        return None

    def why_absent(self, version: Version) -> str:
        """Empty for the usual words, that it is gone from its file."""
        return ""

    def pathspecs(self, version: Version) -> list[str]:
        """Where git is to look for it."""
        return [f":(literal){version.path}"]

    def keyword(self, version: Version) -> str:
        """Text by which git finds the commits that added or removed it. Empty for a whole path."""
        return version.text.strip().partition("\n")[0]

    def is_in(self, version: Version, source: bytes) -> bool:
        """Whether a text of its file, from some commit, holds it."""
        return version.text.strip().encode() in source
