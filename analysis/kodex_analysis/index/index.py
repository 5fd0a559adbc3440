"""One checkout's index, kept true to the disk."""

from collections.abc import Iterable

from kodex_analysis.index import lookup
from kodex_analysis.index.reader import IndexReader
from kodex_analysis.index.results import Progress, UpdateSummary
from kodex_analysis.index.stages import Step, StepFile, first_step
from kodex_analysis.system.symbols import Node


class Index(IndexReader):
    """Cheap to make and safe to share between threads. Reads never wait for an update."""

    def update(
        self, paths: Iterable[str] | None = None, progress: Progress | None = None
    ) -> UpdateSummary:
        """Catch up with the disk: all of it, or the files and folders in `paths`.

        Afterwards it is complete, however long a first build takes.
        """
        if paths == [] and self.is_complete:  # hooks ask this, and have no time to import more
            return self.summary()
        from kodex_analysis.index.updater import update

        return update(self, paths, progress)

    def read_first(self, names: Iterable[str]) -> set[str]:
        """Instead of waiting for a first build. Gives the names that only that can look up."""
        from kodex_analysis.index.named_files import read_first

        return read_first(self, names)

    def is_slow_to_complete(self) -> bool:
        if self.generation:  # a quick build takes over only when it is done
            return not self.is_complete
        from kodex_analysis.index.plan import plan_build

        return not plan_build(self).is_quick

    def step(self) -> Step | None:
        """What its builder is doing. None if nobody is building it."""
        if not self.db.has_builder():
            return None
        return StepFile(self.db.folder).read() or first_step(self.stage)

    def rebuild(self, progress: Progress | None = None) -> UpdateSummary:
        """Read every file again. The old index answers until the new one is whole."""
        from kodex_analysis.index.updater import update

        return update(self, None, progress, afresh=True)

    def delete(self) -> None:
        self.db.delete()

    def matches(self, name: str) -> list[Node]:
        """Every node that a uuid, address, line, path, imported name or bare name can mean."""
        return lookup.matches(self, name)

    def lookup(self, name: str) -> Node:
        """The one node that `name` means, or an `UnknownSymbolError` that lists candidates."""
        return lookup.lookup(self, name)
