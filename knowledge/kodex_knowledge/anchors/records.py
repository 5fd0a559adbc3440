"""Reading and writing one checkout's anchors and verdicts."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache

from kodex_analysis.system.database import ANY_OF, Bindings, Row, json_list
from kodex_knowledge.anchors.anchor import ALLOWED, PROOF, Anchor
from kodex_knowledge.anchors.verdict import Verdict
from kodex_knowledge.anchors.verdict_json import dump_verdict, load_verdict
from kodex_knowledge.anchors.versions import MOMENT, Version
from kodex_knowledge.notes import Notes

_COLUMNS = (
    "anchors.id, note_id, relation, tracked, notes.checkout_id IS NOT NULL, anchors.edition, "
    "versions, details, notes.title || char(10) || notes.description, "
    "notes.enforce = 'required', restricted, changes_together"
)


class Records:
    def __init__(self, notes: Notes) -> None:
        self._db = notes.db
        self._notes = notes
        self._id = notes.checkout_id
        # CROSS JOIN fixes the order, so that no query starts by reading every note.
        self._from_notes = (
            "notes CROSS JOIN anchors ON note_id = notes.id LEFT JOIN anchor_sightings AS seen "
            f"ON seen.anchor_id = anchors.id AND seen.checkout_id = {self._id}"
        )
        self._from_verdicts = (
            "anchor_sightings AS seen CROSS JOIN anchors ON anchors.id = seen.anchor_id "
            f"CROSS JOIN notes ON notes.id = note_id WHERE seen.checkout_id = {self._id}"
        )
        # A note is not about the places that its rule allows.
        self._about = f"{notes.live} AND relation != '{ALLOWED}'"
        # A forgotten note is followed too, so that it comes back in the right place.
        self._in_reach = f"notes.project_id = ? AND ifnull(notes.checkout_id = {self._id}, 1)"

    def of_notes(self, note_ids: Iterable[int]) -> list[Anchor]:
        return self._read(f"{self._from_notes} WHERE notes.id IN {ANY_OF}", (json_list(note_ids),))

    def proofs_of(self, note_ids: Iterable[int]) -> list[Anchor]:
        return self._read(
            f"{self._from_notes} WHERE notes.id IN {ANY_OF} AND relation = ?",
            (json_list(note_ids), PROOF),
        )

    def of_restrictions(self) -> list[Anchor]:
        return self._read(f"{self._from_notes} WHERE restricted AND {self._notes.live}")

    def any(self) -> bool:
        sql = f"SELECT 1 FROM {self._from_notes} WHERE {self._in_reach} LIMIT 1"
        return bool(self._db.value(sql, (self._notes.project_id,)))

    def unjudged(self, since_revision: int) -> list[Anchor]:
        """Those that were made or confirmed elsewhere since this checkout last judged them.

        Also the changed ones of any edited note, as its words decide their relevance, and
        all of one that may just have become a `changes_together` rule.
        """
        return self._read(
            f"{self._from_notes} WHERE revision > ? AND +{self._in_reach} "
            "AND (seen.edition IS NOT anchors.edition OR seen.state = 'changed' "
            "OR changes_together)",
            (since_revision, self._notes.project_id),
        )

    def all(self) -> list[Anchor]:
        return self._read(f"{self._from_notes} WHERE {self._in_reach}", (self._notes.project_id,))

    def awaiting_their_moment(self) -> list[Anchor]:
        is_early = f"versions ->> '$[#-1].details.{MOMENT}' IS NOT NULL"
        sql = f"{self._from_notes} WHERE {self._in_reach} AND {is_early}"
        return self._read(sql, (self._notes.project_id,))

    def watching(self, paths: Iterable[str]) -> list[Anchor]:
        return self._read(
            f"{self._from_verdicts} AND seen.anchor_id IN (SELECT anchor_id FROM anchor_watches "
            f"WHERE checkout_id = {self._id} AND path IN {ANY_OF})",
            (json_list(paths),),
        )

    def depending_on_other_files(self) -> list[Anchor]:
        return self._read(f"{self._from_verdicts} AND restless")

    def live_in(self, path: str) -> list[Anchor]:
        return self._read(f"{self._from_verdicts} AND path = ? AND {self._about}", (path,))

    def live_patterns(self) -> list[Anchor]:
        """Those on globs and library names, and a few others whose paths look like them."""
        is_pattern = "node_uuid IS NULL AND (path GLOB '*[*?[{]*' OR path GLOB 'library:*')"
        return self._read(f"{self._from_verdicts} AND {is_pattern} AND {self._about}")

    def live_unsettled(self) -> list[Anchor]:
        unsettled = "state IN ('changed', 'missing')"
        unsettled += " AND (tracked OR state = 'missing' AND source = 'memory')"
        return self._read(f"{self._from_verdicts} AND {unsettled} AND {self._about}")

    def live_note_ids(self, note_ids: Iterable[int]) -> set[int]:
        sql = f"SELECT id FROM notes WHERE id IN {ANY_OF} AND {self._notes.live}"
        return set(self._db.column(sql, (json_list(note_ids),)))

    def notes_on(self, node_uuids: Iterable[str]) -> list[Row]:
        """Pairs of a node's uuid and a live note's id."""
        return self._db.rows(
            f"SELECT DISTINCT node_uuid, note_id FROM {self._from_verdicts} "
            f"AND node_uuid IN {ANY_OF} AND {self._about} ORDER BY note_id",
            (json_list(node_uuids),),
        )

    def notes_between(self, first: str, last: str) -> list[int]:
        """The live notes in a range of paths."""
        return self._db.column(
            f"SELECT DISTINCT note_id FROM {self._from_verdicts} AND path BETWEEN ? AND ? "
            f"AND +state != 'other_branch' AND {self._about}",
            (first, last),
        )

    def subjects(self, note_ids: Iterable[int]) -> list[Row]:
        """The note, path and name of each. One test may prove notes on different code."""
        return self._db.rows(
            "SELECT note_id, path, ifnull(details ->> '$.code.symbol', path) "
            f"FROM {self._from_notes} WHERE notes.id IN {ANY_OF} AND details IS NOT NULL "
            "AND relation NOT IN (?, ?)",
            (json_list(note_ids), PROOF, ALLOWED),
        )

    def not_fresh(self) -> list[int]:
        """The notes with an anchor in any other state."""
        others = "state IN ('changed', 'missing', 'other_branch')"
        return self._db.column(
            "SELECT note_id FROM anchor_sightings CROSS JOIN anchors ON id = anchor_id "
            f"WHERE checkout_id = {self._id} AND {others}"
        )

    def counts(self) -> list[Row]:
        """Each note that has anchors to report, with their number."""
        return self._db.rows(
            "SELECT note_id, count(*) FROM anchor_sightings CROSS JOIN anchors ON id = anchor_id "
            f"WHERE checkout_id = {self._id} AND relation != ? GROUP BY note_id",
            (ALLOWED,),
        )

    def add(self, note_id: int, relation: str, tracked: bool, versions: Sequence[Version]) -> int:
        sql = (
            "INSERT INTO anchors (note_id, relation, tracked, edition, versions) "
            "VALUES (?, ?, ?, 1, ?) RETURNING id"
        )
        return int(self._db.value(sql, (note_id, relation, tracked, _encode(versions))))

    def revise(self, anchor: Anchor) -> Anchor:
        """Store the anchor's own fields. Every checkout will judge it again."""
        edition = self._db.value(
            "UPDATE anchors SET note_id = ?, relation = ?, tracked = ?, versions = ?, "
            "edition = edition + 1 WHERE id = ? RETURNING edition",
            (anchor.note_id, anchor.relation, anchor.tracked, _encode(anchor.versions), anchor.id),
        )
        return anchor._replace(edition=edition)

    def remove(self, anchor_ids: Iterable[int]) -> int:
        return self._db.run(f"DELETE FROM anchors WHERE id IN {ANY_OF}", (json_list(anchor_ids),))

    def save_verdicts(self, anchors: Sequence[Anchor]) -> None:
        self._db.run_many(
            f"INSERT OR REPLACE INTO anchor_sightings VALUES ({self._id}, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    a.id,
                    a.edition,
                    s.state,
                    s.code.path,
                    uuid,
                    s.depends_on_other_files,
                    dump_verdict(s),
                )
                for a in anchors
                if (s := a.verdict)
                for uuid in [s.uuid if s.present else None]
            ),
        )
        self._db.run_many(
            f"DELETE FROM anchor_watches WHERE anchor_id = ? AND +checkout_id = {self._id}",
            ((anchor.id,) for anchor in anchors),
        )
        self._db.run_many(
            f"INSERT INTO anchor_watches VALUES ({self._id}, ?, ?)",
            ((path, anchor.id) for anchor in anchors for path in anchor.watched_paths),
        )

    def _read(self, source: str, bindings: Bindings = ()) -> list[Anchor]:
        rows = sorted(self._db.rows(f"SELECT {_COLUMNS} FROM {source}", bindings))
        return [
            Anchor(id_, note, relation, bool(tracked), bool(shared), edition, *stored, text, *flags)
            for id_, note, relation, tracked, shared, edition, versions, seen, text, *more in rows
            for stored, flags in [(_decode(versions, seen), map(bool, more))]
        ]


def _encode(versions: Sequence[Version]) -> str:
    return json.dumps([version.as_data() for version in versions])


# An editor asks for the same rows after each keystroke.
@lru_cache(maxsize=512)
def _decode(versions: str, details: str | None) -> tuple[tuple[Version, ...], Verdict | None]:
    verdict = load_verdict(details) if details else None
    return tuple(map(Version.from_data, json.loads(versions))), verdict
