"""What one checkout's index knows."""

import zlib
from functools import lru_cache
from pathlib import Path

from kodex_analysis.files.stamps import stamp_of
from kodex_analysis.index.nodes import NodeReader
from kodex_analysis.index.results import Former, SkippedFile, UpdateSummary
from kodex_analysis.index.stages import Stage, stage_of
from kodex_analysis.index.storage import DamagedIndexError, IndexDatabase
from kodex_analysis.system.symbols import Node

# An editor compares its text with the indexed one several times for each keystroke.
_decompressed = lru_cache(maxsize=4)(zlib.decompress)


class IndexReader(NodeReader):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.db = IndexDatabase(root)
        super().__init__(self.db)

    @property
    def stage(self) -> Stage:
        return stage_of(self.db)

    @property
    def is_complete(self) -> bool:
        return self.stage == Stage.EDGES

    @property
    def generation(self) -> str:
        """Differs after every change and after a rebuild. Empty before the first build."""
        return self.db.value("SELECT value FROM meta WHERE key = 'generation'") or ""

    def summary(self) -> UpdateSummary:
        totals: dict[str, int] = dict(self.db.rows("SELECT key, value FROM meta"))
        files, symbols, edges, skipped = (totals.get(key, 0) for key in UpdateSummary._fields[:4])
        return UpdateSummary(files, symbols, edges, skipped)

    def is_sound(self) -> bool:
        """Reads every page, to find damage that no query has met yet."""
        try:
            return bool(self.db.value("PRAGMA quick_check(1)") == "ok")
        except DamagedIndexError:
            return False

    def is_current(self, path: str) -> bool:
        """Whether the index holds the file as it is on the disk, or rightly lacks it."""
        row = self.db.row("SELECT stamp, digest, language FROM files WHERE path = ?", (path,))
        try:
            status = (self.root / path).lstat()
        except (OSError, ValueError):
            return row is None and self.is_complete
        if row is None:
            return False
        stamp, digest, language = row
        if stamp is not None:
            return bool(stamp == stamp_of(status))
        from kodex_analysis.files.content import read_content

        return bool(read_content(self.root, path, status, is_code=bool(language)).digest == digest)

    def digest(self, path: str) -> bytes | None:
        """Of the indexed text. None for a file that is skipped or unknown."""
        digest: bytes | None = self.db.value("SELECT digest FROM files WHERE path = ?", (path,))
        return digest

    def source(self, path: str) -> bytes | None:
        """The indexed text, as UTF-8 with `\\n` line ends."""
        sql = "SELECT compressed FROM files JOIN sources ON file_id = id WHERE path = ?"
        compressed = self.db.value(sql, (path,))
        try:
            return None if compressed is None else _decompressed(compressed)
        except zlib.error as error:
            raise self.db.discard(error) from error

    def text(self, path: str) -> str:
        """The same, decoded. Empty for a file that is skipped or unknown."""
        return (self.source(path) or b"").decode()

    def lines(self, path: str) -> list[bytes]:
        return (self.source(path) or b"").split(b"\n")

    def paths(self) -> list[str]:
        """The files that were read."""
        return self.db.column("SELECT path FROM files WHERE skip_reason IS NULL ORDER BY path")

    def symbols_named(self, label: str, limit: int) -> list[Node]:
        condition = "label = ? AND position IS NOT NULL AND kind != 'field' LIMIT ?"
        return self.select(condition, (label, limit))

    def nodes_under(self, path_part: str) -> list[Node]:
        """Those whose path holds the text, less skipped files, in the order of the files."""
        return self.select(
            "skip_reason IS NULL AND instr(ifnull(path, qualified_name), ?) "
            "ORDER BY ifnull(path, qualified_name), position",
            (path_part,),
        )

    def code_under(self, path_part: str, language_or_suffix: str = "") -> list[Node]:
        return self.select(
            "language IS NOT NULL AND kind != 'field' AND instr(path, ?1) "
            "AND (?2 IN ('', 'code', language) OR substr(path, -length(?2) - 1) = '.' || ?2) "
            "ORDER BY path, position",
            (path_part, language_or_suffix),
        )

    def doc_comment(self, node: Node) -> str:
        return self.db.value("SELECT doc FROM nodes WHERE id = ?", (node.id,)) or ""

    def node_count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM nodes"))

    def code_paths(self) -> list[str]:
        return self.db.column("SELECT path FROM files WHERE language IS NOT NULL")

    def documents(self) -> list[tuple[str, bytes | None, str | None]]:
        """The path, digest and reason for skipping of each link, and of what may be prose."""
        from kodex_analysis.files.content import LINK

        return self.db.rows(
            "SELECT path, digest, skip_reason FROM files WHERE language IS NULL "
            "AND (path LIKE '%.md%' OR path LIKE '%.markdown' OR path LIKE '%rules' "
            "OR path LIKE '%.rst' OR path LIKE '%.a%doc' OR path LIKE 'readme%' "
            "OR skip_reason = ?) ORDER BY path",
            (LINK,),
        )

    def unlinked(self) -> list[SkippedFile]:
        """Files whose symbols are known, and whose calls are not."""
        sql = "SELECT path, failure FROM dependencies JOIN files ON id = file_id WHERE failure > ''"
        return sorted(SkippedFile(*row) for row in self.db.rows(sql))

    def skipped(self) -> list[SkippedFile]:
        """Code first, and binary files, which surprise nobody, last."""
        from kodex_analysis.files.content import BINARY

        rows = self.db.rows(
            "SELECT path, skip_reason FROM files WHERE skip_reason IS NOT NULL "
            "ORDER BY language IS NULL, skip_reason = ?, path",
            (BINARY,),
        )
        return [SkippedFile(*row) for row in rows]

    def successors(self, name: str) -> list[Node]:
        """What the code that had this name has become."""
        nodes = (self.node(old.successor) for old in self.former(name) if old.successor)
        return [node for node in nodes if node]

    def former(self, name: str) -> list[Former]:
        """What this index saw vanish under a label, a dotted name, an address or a path."""
        path, _, dotted = name.removesuffix("()").rpartition("::")
        rows = self.db.rows(
            "SELECT path, qualified_name, kind, (SELECT uuid FROM nodes WHERE uuid = former.uuid) "
            "FROM former WHERE label IN (?, ?) ORDER BY path, qualified_name",
            (dotted.rpartition(".")[2], dotted.rpartition("/")[2]),
        )
        return [
            former
            for former in map(Former._make, rows)
            if path in ("", former.path)
            and f"/{former.qualified_name}".endswith((f"/{dotted}", f".{dotted}"))
        ]
