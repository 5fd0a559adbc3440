import pytest

from kodex import KodexError
from kodex_knowledge.notes import Note
from kodex_knowledge.notes.lookalikes import Lookalikes


def queue(shop):
    return [(i["knowledge_uuid"], i["kind"]) for i in shop.call("get_review_queue")["items"]]


def conflicts(shop):
    items = shop.call("detect_conflicts")["items"]
    return [(item["uuid_a"], item["uuid_b"], item["conflict_type"]) for item in items]


def test_a_contradiction_is_reported_once_and_ends_with_an_edit(shop):
    three, five = shop.learn("retry limit is 3"), shop.learn("retry limit is 5")
    assert conflicts(shop) == [(three, five, "contradiction")]
    assert shop.call("find_duplicates")["items"] == []
    shop.call("update_knowledge", uuid=three, title="Back off", description="Wait longer.")
    assert conflicts(shop) == []


def test_notes_on_other_code_or_other_conditions_do_not_conflict(shop):
    shop.learn("retry limit is 3", "charge")
    shop.learn("retry limit is 5", "refund")
    shop.learn("pool size is 2", applies_when="tests")
    shop.learn("pool size is 20", applies_when="production")
    assert conflicts(shop) == []


def test_declared_conflicts(shop):
    a, b, c, d = (shop.learn(title) for title in ("Alpha", "Beta", "Gamma", "Delta"))
    shop.call("link_knowledge", source_uuid=b, target_uuid=a, relation="contradicts")
    shop.call("update_knowledge", uuid=c, superseded_by=d)
    assert conflicts(shop) == [(a, b, "contradiction"), (c, d, "superseded_not_obsolete")]


def test_two_decisions_on_one_subject_and_scope_overlap(shop):
    common = {"type": "decision", "scope": "project"}
    a = shop.learn("Store sessions in Redis", description="It is quick.", **common)
    b = shop.learn("Store sessions in Postgres", description="It is durable.", **common)
    assert conflicts(shop) == [(a, b, "scope_overlap")]


def test_a_conflict_is_not_masked_by_staleness(shop):
    three = shop.learn("retry limit is 3", "charge")
    shop.learn("retry limit is 5")
    shop.replace("billing.py", "attempts=3", "attempts=5")
    (item,) = shop.call("get_review_queue")["items"]
    assert (item["knowledge_uuid"], item["priority"]) == (three, 8)
    assert item["other_reasons"][0].startswith("stale: charge")


def test_a_dismissed_change_stays_dismissed_until_the_next_one(shop):
    uuid = shop.learn("Several attempts", "charge")
    shop.replace("billing.py", "attempts=3", "attempts=4")
    assert shop.call("refresh_review_queue")["enqueued"] == 1
    shop.call("complete_review", uuid=uuid)
    shop.write("billing.py", "import os\n\n\n" + shop.read("billing.py"))
    assert queue(shop) == []
    assert shop.anchor(uuid)["state"] == "changed"
    shop.replace("billing.py", "attempts=4", "attempts=0")
    assert queue(shop) == [(uuid, "stale")]


def test_a_dismissed_pair_returns_when_either_text_changes(shop):
    three, five = shop.learn("retry limit is 3"), shop.learn("retry limit is 5")
    shop.call("complete_review", uuid=five)
    assert queue(shop) == conflicts(shop) == []
    shop.call("update_knowledge", uuid=five, title="retry limit is 7")
    assert queue(shop) == [(three, "conflict")]


def test_merging_moves_everything_to_the_keeper(shop):
    keep = shop.learn("Flush the price cache", "charge", tags=["a"], scope="project")
    absorb = shop.learn("Flush the price cache nightly", "refund", tags=["b"], scope="file")
    shop.learn("Flush the price cache nightly", uuid=absorb)
    later = shop.learn("Prices are right", context_uuid=absorb)
    (pair,) = shop.call("find_duplicates")["items"]
    shop.call("merge_knowledge", keep_uuid=pair["uuid_a"], absorb_uuid=pair["uuid_b"])
    note = shop.note(keep)
    assert (note["observations"], note["confidence"]) == (3, 0.744)
    assert (note["tags"], note["scope"]) == (["a", "b"], "file")
    assert "nightly" in note["description"]
    assert {anchor["label"] for anchor in note["anchors"]} == {"charge", "refund"}
    links = {(link["uuid"], link["relation"]) for link in note["links"]}
    assert links == {(later, "leads_to"), (absorb, "supersedes")}
    assert shop.note(absorb)["status"] == "obsolete"
    assert shop.call("find_duplicates")["items"] == []


def test_a_note_is_not_merged_with_itself_or_twice(shop):
    a, b = shop.learn("Alpha"), shop.learn("Beta")
    with pytest.raises(KodexError, match="itself"):
        shop.call("merge_knowledge", keep_uuid=a, absorb_uuid=a)
    answer = shop.call("merge_knowledge", merges=[{"keep_uuid": a, "absorb_uuid": b}] * 2)
    assert (len(answer["succeeded"]), len(answer["errors"])) == (1, 1)
    assert shop.note(a)["observations"] == 2


def test_the_pairs_compared_grow_with_the_notes_not_with_their_square(shop):
    notes = shop.checkout().notes
    with notes.db.transaction():
        alike = [notes.add(Note(title=f"The worker pool of job{n} is shared")) for n in range(300)]
        twins = [notes.add(Note(title="The worker pool of mail is shared")) for _ in range(2)]
    pairs = list(Lookalikes(notes).pairs(alike + twins))
    assert tuple(twins) in pairs
    assert len(pairs) < 25 * len(alike)


def test_health_counts_what_needs_care(shop):
    shop.learn("Several attempts", "charge")
    shop.call("mark_obsolete", uuid=shop.learn("Old news"))
    shop.replace("billing.py", "attempts=3", "attempts=4")
    expected = {"total_knowledge": 2, "active": 0, "needs_review": 1, "obsolete": 1}
    assert shop.call("knowledge_health").items() >= expected.items()


def test_numbered_notes_raise_nothing(shop):
    for number in range(3):
        shop.learn(f"Bank rule {number}", "charge", description=f"See ticket {number + 40}.")
    assert not queue(shop)


def test_a_global_note_is_not_absorbed_by_one_project(shop):
    everywhere, here = shop.learn("Use tabs", **{"global": True}), shop.learn("Indent by tabs")
    with pytest.raises(KodexError, match="global"):
        shop.call("merge_knowledge", keep_uuid=here, absorb_uuid=everywhere)
