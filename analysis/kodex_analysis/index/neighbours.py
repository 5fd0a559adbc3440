"""Symbols that are near one: by name, by the words of their bodies, or by an edge."""

from array import array
from collections.abc import Iterable, Sequence

from kodex_analysis.index.index import Index
from kodex_analysis.index.search_tables import CHUNK_BITS
from kodex_analysis.index.terms import match_phrase, text_terms
from kodex_analysis.system.database import json_list
from kodex_analysis.system.symbols import Node

_COMMON_TERM = 100


def namesakes(index: Index, name: str, qualified_name: str, limit: int) -> list[Node]:
    """Those with the same qualified name come first."""
    order = "ORDER BY qualified_name != ?, files.path LIMIT ?"
    return index.select(f"label = ? {order}", (name, qualified_name, limit))


def used_by(index: Index, node: Node) -> list[Node]:
    targets = "SELECT target_id FROM edges WHERE source_id = ?"
    return index.select(f"nodes.id IN ({targets}) AND position IS NOT NULL", (node.id,))


def files_between(index: Index, reader: str, home: str) -> list[str]:
    """Those that import `home`, and that `reader` imports, directly or through one other."""
    return index.db.column(
        """WITH RECURSIVE imported(id, steps) AS (
            SELECT id, 0 FROM files WHERE path = ?1
            UNION SELECT nodes.file_id, steps + 1 FROM imported
            JOIN edges ON edges.file_id = imported.id AND relation = 'imports'
            JOIN nodes ON nodes.id = target_id WHERE steps < 2
        ) SELECT DISTINCT path FROM imported JOIN files ON files.id = imported.id
        JOIN edges ON edges.file_id = files.id AND relation = 'imports'
        JOIN nodes ON nodes.id = target_id
        WHERE nodes.file_id = (SELECT id FROM files WHERE path = ?2) AND path != ?1""",
        (reader, home),
    )


def chunks_with(index: Index, term: str) -> Sequence[int]:
    """Only the first of them, for a common search term."""
    sql = f"SELECT rowid FROM chunk_search WHERE chunk_search MATCH ? LIMIT {_COMMON_TERM}"
    return array("q", index.db.column(sql, (match_phrase(term),)))


def sharing_terms(index: Index, chunks_by_term: Iterable[Sequence[int]], limit: int) -> list[Node]:
    """A rare search term counts for more."""
    votes: dict[int, float] = {}
    for chunks in filter(None, chunks_by_term):
        vote = 1 / len(chunks)
        for chunk in chunks:
            votes[chunk] = votes.get(chunk, 0) + vote
    return index.select(
        f"(nodes.file_id, nodes.position) IN (SELECT id >> {CHUNK_BITS}, position FROM chunks "
        "WHERE id IN (SELECT value FROM json_each(?)))",
        (json_list(sorted(votes, key=votes.__getitem__, reverse=True)[:limit]),),
    )


def files_holding(index: Index, words: Iterable[str], limit: int) -> list[str]:
    """The searchable files that hold every one of the identifiers."""
    # The last term of an identifier stands for the whole of it.
    terms = [term for word in words for term in text_terms(word.encode()).split()[-1:]]
    if not terms:
        return []
    return index.db.column(
        "SELECT files.path FROM file_search JOIN files ON files.id = file_search.rowid "
        "WHERE file_search MATCH ? LIMIT ?",
        (f"body: ({' AND '.join(map(match_phrase, terms))})", limit),
    )
