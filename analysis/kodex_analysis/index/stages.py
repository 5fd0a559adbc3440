"""How far a first build has come. That of a large project can be read before it is done."""

import json
import time
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from kodex_analysis.index.results import Progress
from kodex_analysis.system.database import Database

_NOTED_EVERY_SECONDS = 0.2


class Stage(IntEnum):
    """What an index holds. Each stage adds to the one before."""

    NAMED = 0  # only the files that someone has named
    SYMBOLS = 1
    SEARCH = 2
    EDGES = 3


#: The work that leads to each stage, as a progress bar names it.
WORK = {
    Stage.SYMBOLS: "Reading files",
    Stage.SEARCH: "Indexing words",
    Stage.EDGES: "Linking calls",
}


class Step(NamedTuple):
    """The work under way, counted in files."""

    work: str
    done: int
    total: int


def first_step(stage: Stage) -> Step:
    """Of a build from that stage on, before it has counted its files."""
    return Step(WORK[Stage(min(stage + 1, Stage.EDGES))], 0, 0)


def stage_of(db: Database) -> Stage:
    return Stage(db.value("SELECT value FROM meta WHERE key = 'stage'") or 0)


class StepFile:
    """Tells other threads and processes what the builder is doing."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "step.json"
        self._noted_at = 0.0

    def noting(self, progress: Progress) -> Progress:
        def note(work: str, done: int, total: int) -> None:
            if done in (0, total) or time.monotonic() > self._noted_at + _NOTED_EVERY_SECONDS:
                self._noted_at = time.monotonic()
                # Of one length and in one write, so that a reader never meets half of it.
                with self._path.open("r+" if self._path.exists() else "w") as file:
                    file.write(f"{json.dumps([work, done, total]):80}")
            progress(work, done, total)

        return note

    def read(self) -> Step | None:
        """None before the builder has counted the files."""
        try:
            return Step(*json.loads(self._path.read_bytes()))
        except (OSError, ValueError):
            return None

    def clear(self) -> None:
        if self._path.exists():
            self._path.write_bytes(b"")
