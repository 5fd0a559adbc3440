"""Answering before a large project's first index is complete."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TypeVar, cast

from kodex.operations.context import Context
from kodex_analysis.index import Index, UnknownSymbolError
from kodex_analysis.index.stages import Stage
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
            if haste.index is None or haste.index.stage > Stage.NAMED:
                raise
            raise UnknownSymbolError(f"{_how_far(haste.index)} {error}") from error


def marked(context: Context, result: Result) -> Result:
    """A tool's answer, which begins by saying what it lacks if it came early."""
    index = context.haste.index if context.haste else None
    if index is None:
        return result
    notice = f"{_how_far(index)} {_LACKING[index.stage]} {_UNCHECKED}"
    if isinstance(result, str):
        return cast(Result, f"{notice}\n\n{result}")
    figures = {"indexing": step._asdict()} if (step := index.step()) else {}
    return cast(Result, {"partial": notice, **figures, **cast(Mapping[str, object], result)})


class Haste:
    """One call's hold on an incomplete index, which then does not move on under it."""

    def __init__(self, held: ExitStack, stage: Stage | None, writes: bool) -> None:
        self._held, self._stage, self._writes = held, stage, writes
        self.index: Index | None = None  # set once the call goes on without all of it

    def goes_on(self, context: Context, checkout: Checkout) -> bool:
        """False if the call is to catch up with the whole index, as usual."""
        session, stage = context.session, self._stage
        # A process that ends with its answer leaves nobody to build, so only a write hurries.
        hurries = session.builds_in_background or (self._writes and stage is not None)
        if not (hurries and checkout.index.is_slow_to_complete()):
            return False
        session.wait_briefly(checkout, Stage.EDGES if stage is None else stage, context.progress)
        self._held.enter_context(checkout.index.db.sole_writer())
        if checkout.index.is_complete:
            self._held.close()
            return False
        if stage is None:
            raise StillIndexingError(
                f"{_how_far(checkout.index)} This needs the whole index, so nothing was done. "
                "Try again shortly, or call `index_project`, which waits for it."
            )
        checkout.read_first()
        self.index = checkout.index
        return True

    def read_first(self, checkout: Checkout, names: Iterable[str]) -> set[str]:
        wanted = [name for name in names if not name.startswith(LIBRARY_PREFIX)]
        return checkout.read_first(wanted) if self.index and wanted else set()


def _how_far(index: Index) -> str:
    step = index.step()
    if step is None:
        return "kodex has not finished indexing this project."
    count = f": {step.done:,} of {step.total:,} files" if step.total else ""
    return f"kodex is still indexing this project ({step.work.lower()}{count})."
