"""What each note file was like when it was last read or written."""

from typing import NamedTuple

from kodex_knowledge.notes import Notes
from kodex_knowledge.sharing.folder import Problem


class Known(NamedTuple):
    path: str
    uuid: str | None
    stamp: str
    revision: int
    problem: str | None = None
    problem_line: int | None = None

    @property
    def file_stamp(self) -> str:
        return self.stamp.partition("\n")[0]

    def is_current(self, file_stamp: str, head: str) -> bool:
        return self.stamp in (file_stamp, stamp_until_commit(file_stamp, head))


class Ledger:
    def __init__(self, notes: Notes) -> None:
        self._db, self._checkout_id = notes.db, notes.checkout_id

    def file_of(self, uuid: str) -> Known | None:
        return next(iter(self.select("uuid = ?", uuid)), None)

    def problems(self) -> dict[str, Problem]:
        return {
            known.path: Problem(known.problem_line or 1, known.problem or "")
            for known in self.select("problem IS NOT NULL")
        }

    def select(self, condition: str = "1", *bindings: object) -> list[Known]:
        rows = self._db.rows(
            f"SELECT {', '.join(Known._fields)} FROM shared_files "
            f"WHERE checkout_id = ? AND {condition}",
            (self._checkout_id, *bindings),
        )
        return [Known(*row) for row in rows]

    def save(self, known: Known) -> None:
        sql = "INSERT OR REPLACE INTO shared_files VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._db.run(sql, (self._checkout_id, *known))

    def expire(self) -> None:
        """Have every file read again, though it has not changed."""
        self._db.run(
            "UPDATE shared_files SET stamp = stamp || char(10) WHERE checkout_id = ?",
            (self._checkout_id,),
        )

    def drop(self, path: str) -> None:
        sql = "DELETE FROM shared_files WHERE checkout_id = ? AND path = ?"
        self._db.run(sql, (self._checkout_id, path))


def joined_stamp(stamp: str, confirmations: list[str] | None) -> str:
    """Differs when the file does, or the set of its confirmations."""
    return " ".join([stamp, *(path.rpartition("/")[2] for path in confirmations or ())])


def stamp_until_commit(file_stamp: str, head: str) -> str:
    """For a file that names code and is not committed: its commit will say which code that is."""
    return f"{file_stamp}\n{head}"
