"""What hooks remember from one event of a session to the next."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from zlib import crc32

from kodex_analysis.system.caching import cached_property
from kodex_analysis.system.home import kodex_home, private_folder
from kodex_analysis.system.locks import holding

KEPT_SECONDS = 14 * 86_400

_FOLDER = "sessions"

Entry = tuple[str, ...]


class SessionLog:
    """A set in a file that is only appended to, since the hooks of parallel tools run at once."""

    def __init__(self, session: str, topic: str) -> None:
        readable = "".join(filter(str.isalnum, session))[:40]
        name = f"{readable}-{crc32(ascii((session, topic)).encode()):08x}.jsonl"
        self._file = kodex_home() / _FOLDER / name

    @cached_property
    def _lines(self) -> set[str]:
        # A line with no end is still being written.
        return set(self._file.read_text("ascii").split("\n")[:-1] if self._file.exists() else ())

    def __contains__(self, entry: Entry) -> bool:
        return json.dumps(entry) in self._lines

    def all(self, kind: str) -> list[Entry]:
        """The rest of each entry that starts with `kind`."""
        start = json.dumps([kind])[:-1]
        return [tuple(json.loads(line)[1:]) for line in self._lines if line.startswith(start)]

    def add(self, entries: Iterable[Entry]) -> None:
        if new := set(map(json.dumps, entries)) - self._lines:
            self._lines.update(new)
            private_folder(_FOLDER)
            with self._file.open("ab", buffering=0) as file:
                file.write("".join(f"{line}\n" for line in new).encode())

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """To look and add as one step. After a second's wait, saying a thing twice is better."""
        with holding(private_folder(_FOLDER) / f"{self._file.stem}.lock", timeout=1):
            vars(self).pop("_lines", None)
            yield

    def forget(self) -> None:
        """Start anew, and drop the files of sessions long over."""
        self._lines.clear()
        for file in self._file.parent.glob("*"):
            # Another session may be tidying up too.
            with suppress(FileNotFoundError):
                if file == self._file or file.stat().st_mtime < time.time() - KEPT_SECONDS:
                    file.unlink()
