"""The whole graph as JSON arrays. SQLite writes them, as a large project has a million rows."""

from collections.abc import Iterable

from kodex_analysis.index import Index
from kodex_analysis.system.database import json_list


def nodes_json(index: Index, also: Iterable[int]) -> bytes:
    """[id, parent, name, kind, line, signature] of folders, code less fields, and `also`."""
    return _array(
        index,
        "nodes.id, parent_id, qualified_name, kind, line, substr(signature, 1, 160)",
        "nodes LEFT JOIN files ON files.id = file_id WHERE file_id IS NULL "
        "OR (language IS NOT NULL AND kind != 'field') "
        "OR nodes.id IN (SELECT value FROM json_each(?))",
        json_list(also),
    )


def edges_json(index: Index) -> bytes:
    """[source, target, relation, first line, certain], once for each pair and relation."""
    return _array(
        index,
        "source_id, target_id, relation, line, certain",
        "(SELECT source_id, target_id, relation, min(line) AS line, "
        "max(evidence IS NULL) AS certain "
        "FROM edges WHERE source_id != target_id "
        "AND target_id NOT IN (SELECT id FROM nodes WHERE kind = 'field') GROUP BY 1, 2, 3)",
    )


def unresolved_json(index: Index) -> bytes:
    """[source, name, first line] of the unbound uses that spell the name of some symbol."""
    # `+` keeps SQLite off the indexes, with which it would read every field of a name for each use.
    return _array(
        index,
        "source_id, name, line",
        "(SELECT source_id, name, min(line) AS line FROM unresolved WHERE NOT external "
        "AND +name IN (SELECT +label FROM nodes WHERE kind != 'field') GROUP BY 1, 2)",
    )


def _array(index: Index, columns: str, rows: str, *bindings: str) -> bytes:
    sql = f"SELECT CAST(json_group_array(json_array({columns})) AS BLOB) FROM {rows}"
    return bytes(index.db.value(sql, bindings))
