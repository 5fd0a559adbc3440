"""Edges that no parser can see, such as a queue between two functions. They outlive the index."""

import time

from kodex_analysis.graph.edges import Edge
from kodex_analysis.index import Index
from kodex_analysis.system.database import ANY_OF, json_list
from kodex_analysis.system.symbols import Node
from kodex_knowledge.store.store import Store


class AddedEdges:
    def __init__(self, store: Store, index: Index, project_id: str) -> None:
        self._store, self._db, self._index, self._project_id = store, store.db, index, project_id

    def add(self, source: Node, target: Node, relation: str, description: str) -> None:
        """Adding an edge again changes only its description."""
        ends = (source.address, source.uuid, target.address, target.uuid)
        earlier = self._ids_of(source, target, relation)
        with self._db.transaction():
            self._delete(earlier)
            self._db.run(
                "INSERT OR REPLACE INTO added_edges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                (self._project_id, *ends, relation, description, time.time()),
            )
            self._store.next_revision()  # makes a backup due

    def remove(self, source: Node, target: Node, relation: str) -> bool:
        return self._delete(self._ids_of(source, target, relation))

    def present(self) -> list[Edge]:
        """Those whose ends are both in this checkout. The others wait for their code to return."""
        return [
            Edge(source.id, target.id, relation, source.line, None, description)
            for _, source, target, relation, description in self._resolved()
        ]

    def follow(self) -> None:
        """Record where renamed ends now are, while the index still knows."""
        sql = "SELECT id, source_address, target_address FROM added_edges WHERE project_id = ?"
        stored = set(self._db.rows(sql, (self._project_id,)))
        self._db.run_many(
            "UPDATE OR IGNORE added_edges SET source_address = ?2, target_address = ?3 "
            "WHERE id = ?1",
            {(id_, a.address, b.address) for id_, a, b, *_ in self._resolved()} - stored,
        )

    def _ids_of(self, *wanted: Node | str) -> list[int]:
        return [id_ for id_, *edge, _ in self._resolved() if tuple(edge) == wanted]

    def _delete(self, ids: list[int]) -> bool:
        return self._db.run(f"DELETE FROM added_edges WHERE id IN {ANY_OF}", (json_list(ids),)) > 0

    def _resolved(self) -> list[tuple[int, Node, Node, str, str]]:
        rows = self._db.rows(
            "SELECT id, relation, description, source_address, source_uuid, target_address, "
            "target_uuid FROM added_edges WHERE project_id = ?",
            (self._project_id,),
        )
        return [
            (id_, source, target, relation, description)
            for id_, relation, description, *ends in rows
            if (source := self._find(*ends[:2])) and (target := self._find(*ends[2:]))
        ]

    def _find(self, address: str, uuid: str) -> Node | None:
        exact = (node for node in self._index.matches(address) if node.address == address)
        return self._index.node(uuid) or next(exact, None)
