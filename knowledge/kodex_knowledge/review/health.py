"""The state of a project's knowledge, in numbers."""

import time
from collections import Counter
from statistics import fmean

from kodex_knowledge.anchors.freshness import DAY, read_notes
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.lifecycle.conflicts import conflicts_among
from kodex_knowledge.notes.duplicates import duplicate_pairs
from kodex_knowledge.notes.links import Links
from kodex_knowledge.notes.note import STATUSES
from kodex_knowledge.review.queue import overdue_ids


def measure_health(checkout: Checkout) -> dict[str, float]:
    """Only the notes whose code is in doubt are read whole."""
    notes, now = checkout.notes, time.time()
    rows = notes.db.rows(
        f"SELECT id, status, confidence, observations, updated_at FROM notes WHERE {notes.visible}"
    )
    in_doubt = read_notes(checkout, [*notes.by_ids(checkout.anchors.note_ids_in_doubt()).values()])
    counts, overdue = checkout.anchors.counts(), overdue_ids(checkout)
    statuses = {id_: status for id_, status, _, _, _ in rows}
    statuses |= dict.fromkeys(overdue - counts.keys(), "needs_review")
    statuses |= {report.note.id: report.status for report in in_doubt}
    confidences = {id_: confidence for id_, _, confidence, _, _ in rows}
    confidences |= {report.note.id: report.confidence for report in in_doubt}
    live = [row for row in rows if row[1] != "obsolete"]
    by_status = Counter(statuses.values())
    stale = Counter(anchor.state for report in in_doubt for anchor in report.stale_anchors)
    links = Links(notes)
    note_links = len(links.everything())
    anchors = sum(counts.get(id_, 0) for id_ in statuses)
    ages = [(now - updated_at) / DAY for _, _, _, _, updated_at in rows]
    return {
        "total_knowledge": len(rows),
        **{status: by_status[status] for status in STATUSES},
        "total_links": anchors + note_links,
        "node_links": anchors,
        "knowledge_links": note_links,
        "changed_node_links": stale["changed"],
        "orphan_node_links": stale["missing"],
        "orphan_knowledge_links": links.count_dangling(),
        "duplicate_candidates": len(duplicate_pairs(notes)),
        "conflicts": len(conflicts_among(checkout)),
        "avg_confidence": _average([confidences[row[0]] for row in live]),
        "avg_observations": _average([observations for _, _, _, observations, _ in live]),
        "total_nodes": checkout.index.node_count(),
        "validation_overdue": len(overdue),
        "recently_changed_7d": sum(age <= 7 for age in ages),
        "recently_changed_30d": sum(age <= 30 for age in ages),
    }


def _average(values: list[float]) -> float:
    return round(fmean(values), 3) if values else 0
