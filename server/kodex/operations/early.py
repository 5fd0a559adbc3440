"""Answering before a large project's first index is complete."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from kodex.operations.context import Context
from kodex_analysis.index import UnknownSymbolError
from kodex_analysis.index.stages import Stage, Step, first_step
from kodex_analysis.system.errors import KodexError
from kodex_knowledge.anchors.verdict import LIBRARY_PREFIX
from kodex_knowledge.checkout import Checkout

Result = TypeVar("Result")

_LACKING = {
    Stage.NAMED: "It has read only the files that were named, and no calls.",
    Stage.SYMBOLS: "All symbols are known; search is incomplete, and there are no calls yet.",
    Stage.SEARCH: "Symbols and search are complete; calls are not.",
}
_UNCHECKED = "No note or rule is checked against the code until it is done."


class StillIndexingError(KodexError):
    """Nothing was done, and the same call will work later."""

    def __init__(self, how_far: str) -> None:
        super().__init__(
            f"{how_far} This needs the whole index, so nothing was done. Try again shortly, or "
            "call `index_project`, which waits for it."
        )
        self.how_far = how_far


@contextmanager
def in_haste(context: Context, stage: Stage | None, *, writes: bool = False) -> Iterator[Context]:
    """A context that waits a few seconds for `stage`, and then goes on without it.

    With no stage, the work needs the whole index and is refused instead.
    """
    with ExitStack() as held:
        haste = Haste(held, stage, writes)
        own = replace(context, haste=haste)
        if (known := vars(context).get("checkout")) and known.is_settled:
            own.checkout = known
        try:
            yield own
        except UnknownSymbolError as error:
            if haste.lack is None or haste.lack.stage > Stage.NAMED:
                raise
            raise UnknownSymbolError(f"{haste.lack.how_far} {error}") from error


def marked(context: Context, result: Result) -> Result:
    """A tool's answer, which begins by saying what it lacks if it came early."""
    lack = context.haste.lack if context.haste else None
    if lack is None:
        return result
    notice = f"{lack.how_far} {_LACKING[lack.stage]} {_UNCHECKED}"
    if isinstance(result, str):
        return cast(Result, f"{notice}\n\n{result}")
    figures = {"indexing": lack.step._asdict()} if lack.step else {}
    return cast(Result, {"partial": notice, **figures, **cast(Mapping[str, object], result)})


class Lack(NamedTuple):
    """The index as a call found it."""

    stage: Stage
    step: Step | None
    failure: str  # of the last attempt to build it

    @property
    def how_far(self) -> str:
        if self.failure:
            return f"kodex could not index this project, and is trying again: {self.failure}"
        if (step := self.step) is None:
            return "kodex has not finished indexing this project."
        count = f": {step.done:,} of {step.total:,} files" if step.total else ""
        return f"kodex is still indexing this project ({step.work.lower()}{count})."


class Haste:
    """One call's way past a first build."""

    def __init__(self, held: ExitStack, stage: Stage | None, writes: bool) -> None:
        self._held, self._stage, self._writes = held, stage, writes
        self.lack: Lack | None = None  # set once the call goes on without the whole index

    def goes_on(self, context: Context, checkout: Checkout) -> bool:
        """False if the call is to catch up with the whole index, as usual."""
        session, index, stage = context.session, checkout.index, self._stage
        # A process that ends with its answer leaves nobody to build, so only a write hurries.
        hurries = session.builds_in_background or (self._writes and stage is not None)
        if not (hurries and index.is_slow_to_complete()):
            return False
        if stage == Stage.NAMED:  # the build begins after the answer, and does not slow it down
            self._held.callback(session.build_briefly, checkout, stage, None)
        else:
            session.build_briefly(checkout, stage or Stage.EDGES, context.progress)
        with ExitStack() as turn:
            turn.enter_context(index.db.sole_writer())
            if index.is_complete:
                return False
            step = index.step() or (
                first_step(index.stage) if session.builds_in_background else None
            )
            lack = Lack(index.stage, step, session.build_failure(checkout))
            if stage is None:
                raise StillIndexingError(lack.how_far)
            checkout.read_first()
            if self._writes:  # or the build could end between a note's moment and its storing
                self._held.enter_context(turn.pop_all())
        self.lack = lack
        return True

    def read_first(self, checkout: Checkout, names: Iterable[str]) -> set[str]:
        wanted = [name for name in names if not name.startswith(LIBRARY_PREFIX)]
        return checkout.read_first(wanted) if self.lack and wanted else set()
