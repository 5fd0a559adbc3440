"""Whether a change concerns its note: in its own code, around it, and under a proving test."""

import pytest

from kodex import KodexError
from support.anchoring import shown

SEND = """\
from wire import deliver

def send(message, queue):
    payload = encode(message.body, charset="utf-8")
    headers = {"id": message.id, "kind": message.kind}
    metrics.count("sent", tags=[message.kind])
    log.debug("sending %s", message.id)
    if len(payload) > 4096:
        raise TooLarge(message.id)
    return deliver(queue, payload, headers)
"""
WIRE = """\
def deliver(queue, payload, headers):
    trace(queue.name)
    return push(queue, payload, headers)

def push(queue, payload, headers):
    return queue.socket.write(payload, headers, timeout=30)
"""
LIMIT = "A payload over 4096 bytes is too large"
TEST = """\
from mail import send

class TestSend:
    def test_a_large_payload_is_refused(self):
        assert raises(TooLarge, send, big(4097), queue)
"""


@pytest.fixture
def mail(project):
    project.write_all({"mail.py": SEND, "wire.py": WIRE, "tests/test_mail.py": TEST})
    return project


def verdict(project, note):
    anchor = project.call("get_knowledge", uuid=note)["anchors"][0]
    return anchor["state"], anchor.get("relevance")


@pytest.mark.parametrize(
    ("old", "new", "relevance"),
    [
        ('"sent"', '"posted"', "unlikely"),
        ("    log.debug(", "    audit(queue)\n    log.debug(", "unlikely"),
        ("4096", "8192", "likely"),
        (" > ", " >= ", "likely"),
        ("    if len(payload) > 4096:\n        raise TooLarge(message.id)\n", "", "likely"),
    ],
)
def test_an_edit_is_judged_against_the_note(mail, old, new, relevance):
    note = mail.learn(LIMIT, "send")
    mail.replace("mail.py", old, new)
    assert verdict(mail, note) == ("changed", relevance)


def test_the_reason_names_what_went(mail):
    note = mail.learn(LIMIT, "send")
    mail.replace("mail.py", "4096", "8192")
    assert mail.anchor(note)["reason"].endswith("`4096`, which the note names, was removed")


def test_a_new_way_out_concerns_a_note_that_says_every(mail):
    note = mail.learn("Every message is counted in the metrics", "send")
    mail.replace("mail.py", "    metrics", "    if queue.dry:\n        return\n    metrics")
    assert verdict(mail, note) == ("changed", "likely")


def test_an_addition_concerns_a_note_that_rules_it_out(mail):
    note = mail.learn("`TooLarge` is not raised for headers", "send")
    mail.replace("mail.py", "    return", "    check(headers, TooLarge)\n    return")
    assert verdict(mail, note) == ("changed", "likely")


def test_an_unlikely_change_costs_no_confidence_unless_the_note_is_required(mail):
    note = mail.learn(LIMIT, "send")
    confidence = mail.call("get_knowledge", uuid=note)["confidence"]
    mail.replace("mail.py", '"sent"', '"posted"')
    assert mail.call("get_knowledge", uuid=note)["confidence"] == confidence
    mail.call("update_knowledge", uuid=note, enforce="required")
    assert verdict(mail, note) == ("changed", "likely")


def test_new_words_are_weighed_again(mail):
    note = mail.learn(LIMIT, "send")
    mail.replace("mail.py", '"sent"', '"posted"')
    assert verdict(mail, note) == ("changed", "unlikely")
    mail.call("update_knowledge", uuid=note, description="The metric is `sent`.")
    assert verdict(mail, note) == ("changed", "likely")


def test_the_diff_leaves_out_what_does_not_count(mail):
    note = mail.learn(LIMIT, "send")
    edited = SEND.replace('"', "'").replace("headers", "fields").replace("4096", "8192")
    mail.write("mail.py", edited.replace("    log.", "    # For support.\n    log."))
    changed = [line for line in mail.anchor(note)["diff"].splitlines()[2:] if line[0] in "+-"]
    assert changed == ["-    if len(payload) > 4096:", "+    if len(payload) > 8192:"]


def test_a_value_that_leaves_a_callee_is_a_change_until_confirmed(mail):
    note = mail.learn("Sending gives up after 30 seconds", "send")
    mail.replace("wire.py", "queue.name", "queue.id")
    assert verdict(mail, note) == ("fresh", None)
    mail.replace("wire.py", "timeout=30", "timeout=5")
    anchor = mail.anchor(note)
    assert (anchor["relevance"], anchor["reason"]) == (
        "likely",
        "`30`, which the note names, left push",
    )
    assert "\n+return queue.socket.write(payload, headers, timeout=5)" in anchor["diff"]
    mail.call("validate_knowledge", uuid=note)
    assert verdict(mail, note) == ("fresh", None)


@pytest.mark.parametrize(
    "wire",
    [
        WIRE.replace("push", "transmit"),
        WIRE.replace("timeout=30", "timeout=patience()") + "\ndef patience():\n    return 30\n",
        WIRE.replace("timeout=30", "timeout=SECONDS") + "\nSECONDS = 30.0\n",
    ],
    ids=["renamed", "extracted", "named"],
)
def test_refactoring_a_callee_is_silent(mail, wire):
    note = mail.learn("Pushing gives up after 30 seconds", "deliver")
    mail.write("wire.py", wire)
    assert verdict(mail, note) == ("fresh", None)


def test_a_callee_is_watched_in_a_clone_and_in_an_unsaved_buffer(mail, tmp_path):
    note = mail.learn("Sending gives up after 30 seconds", "send", shared=True)
    mail.commit()
    slower = {"wire.py": WIRE.replace("30", "90")}
    assert shown(mail.checkout(), "mail.py", slower) == [("changed", "send", 3)]
    assert verdict(mail, note) == ("fresh", None)
    mail.write_all(slower)
    mail.commit()
    mail.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert "left push" in type(mail)(tmp_path / "clone").cli("check", status=1).stdout


def test_a_class_and_a_file_watch_what_enters_and_leaves(project):
    source = "class Cart:\n    def add(self, item):\n        self.items.append(item)\n"
    project.write("cart.py", source)
    notes = [project.learn(f"A {at} takes no `lock`", at) for at in ("Cart", "cart.py")]
    project.write("cart.py", source + "        # No lock is needed.\n        self.n += 1\n")
    assert [verdict(project, note) for note in notes] == [("fresh", None)] * 2
    project.write("cart.py", source + "        self._lock.release()\n")
    assert [verdict(project, note) for note in notes] == [("changed", "likely")] * 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("4097", "9000"),
        ("    def test_a", "    @pytest.mark.skip\n    def test_a"),
        ("class TestSend", "@pytest.mark.skip\nclass TestSend"),
        ("\nclass", "pytestmark = pytest.mark.skip\nclass"),
        (TEST, ""),
    ],
    ids=["changed", "skipped", "class skipped", "file skipped", "deleted"],
)
def test_a_proof_quietens_a_note_for_as_long_as_it_stands(mail, old, new):
    note = mail.learn(LIMIT, "send", proved_by=["test_a_large_payload_is_refused"])
    mail.replace("mail.py", "4096", "4 * 1024")
    assert verdict(mail, note) == ("changed", "unlikely")
    mail.replace("tests/test_mail.py", old, new)
    code, proof = mail.call("get_knowledge", uuid=note)["anchors"]
    assert (code["relevance"], proof["relation"]) == ("likely", "proved_by")
    assert proof["state"] == "missing" or proof["relevance"] == "likely"


def test_a_test_that_only_lists_a_function_is_no_proof_of_it(mail):
    listing = "def test_exports():\n    assert EXPORTS == [send, Payload, TooLarge]\n"
    mail.write("tests/test_mail.py", f"from mail import send\n\n{listing}")
    learned = mail.call("learn", title=LIMIT, description="", related_nodes=["send"])
    assert "suggested_proved_by" not in learned


def test_a_proof_is_suggested_added_and_removed(mail):
    learned = mail.call("learn", title=LIMIT, description="", related_nodes=["send"])
    test, note = learned["suggested_proved_by"], learned["uuid"]
    assert test == "tests/test_mail.py::TestSend.test_a_large_payload_is_refused"
    mail.cli("edit", note, "--proved-by", test)
    mail.replace("mail.py", "4096", "4 * 1024")
    assert verdict(mail, note) == ("changed", "unlikely")
    with pytest.raises(KodexError, match="single tests"):
        mail.call("update_knowledge", uuid=note, proved_by=["tests/test_mail.py"])
    mail.call("update_knowledge", uuid=note, proved_by=[])
    assert verdict(mail, note) == ("changed", "likely")


def test_a_proved_note_still_says_what_changed_in_a_callee(mail):
    proof = ["test_a_large_payload_is_refused"]
    note = mail.learn("Sending gives up after 30 seconds", "send", proved_by=proof)
    mail.replace("wire.py", "30", "5")
    anchor = mail.note(note)["anchors"][0]
    assert anchor["relevance"] == "unlikely"
    assert anchor["reason"] == (
        "`30`, which the note names, left push; the tests that prove the note are unchanged"
    )


@pytest.mark.parametrize("way", ["title", "reinforced", "merged", "by hand"])
def test_a_value_that_a_note_comes_to_name_is_watched_too(mail, way):
    title, more = "Sending gives up soon", "The socket waits 30 seconds"
    note = mail.learn(title, "send", description="Mind the queue", shared=True)
    if way == "title":
        mail.call("update_knowledge", uuid=note, title=more)
    elif way == "reinforced":
        mail.learn(title, description=more, uuid=note)
    elif way == "merged":
        other = mail.learn(more, "send", shared=True)
        mail.call("merge_knowledge", keep_uuid=note, absorb_uuid=other)
    else:
        (file,) = mail.root.glob(".kodex/notes/*.md")
        mail.replace(file, "Mind the queue", more)
        mail.call("validate_knowledge", uuid=note)
    mail.replace("wire.py", "30", "5")
    assert verdict(mail, note) == ("changed", "likely")


TRANSFER = """\
async def transfer(db, src, dst, amount, user):
    if not user.is_admin:
        raise PermissionError("for admins")
    with db.transaction(timeout=5 * SECOND, label="money", isolation=db.levels.strict):
        src_row = await db.load(src, for_update=True)
        dst_row = await db.load(dst, for_update=True)
        src_row.balance -= amount
        dst_row.balance += amount
    await ledger.record("transfer", src, dst, amount)
    notify(dst_row.owner, amount)
    metrics.count("transfers", tags=[src_row.currency, dst_row.currency])
    log.info("moved %s from %s to %s", amount, src, dst)
    return sorted(db.history(src), key=by_date)
"""
LOADS = TRANSFER.split("\n")[4:6]


@pytest.mark.parametrize(
    ("claim", "old", "new"),
    [
        ("The source's balance is debited", "-=", "+="),
        ("Rows are locked as balances change", "src, for_update=True", "src, for_update=False"),
        ("The ledger has a record when the owner is notified", "await ledger", "ledger"),
        ("The owner waits 5 seconds for a row", "SECOND", "MINUTE"),
        ("Lock src before dst", "\n".join(LOADS), "\n".join(reversed(LOADS))),
        ("Only admins may transfer money", "is_admin:", "is_admin and not user.is_staff:"),
        ("Each owner is notified", "    notify", "    if amount > 9:\n        notify"),
        ("Metrics and logs must not show the password", "amount, src,", "user.password, src,"),
    ],
)
def test_a_small_edit_that_turns_the_lines_of_a_note_is_likely(project, claim, old, new):
    project.write("bank.py", TRANSFER)
    note = project.learn(claim, "transfer")
    project.replace("bank.py", "by_date", "by_time")
    assert verdict(project, note) == ("changed", "unlikely")
    project.replace("bank.py", old, new)
    assert verdict(project, note) == ("changed", "likely")


def test_a_new_title_is_not_fresh_for_the_code_of_the_old_one(mail):
    note = mail.learn(LIMIT, "send", description="The broker drops it.")
    mail.replace("mail.py", "4096", "8192")
    decision = {"uuid": note, "action": "rewrite", "title": LIMIT.replace("4096", "8192")}
    mail.call("review_notes", decisions=[decision])
    assert verdict(mail, note) == ("fresh", None)
    mail.write("mail.py", SEND)
    assert verdict(mail, note) == ("changed", "likely")


@pytest.mark.parametrize(
    ("path", "claim", "addition", "state"),
    [
        ("guide.md", "Do not make this guide long", "It takes long.", "fresh"),
        ("wire.py", "Do not edit this file by hand", "file = open(PATH)", "fresh"),
        ("wire.py", "This holds the settings of the socket", "use(settings)", "fresh"),
        ("wire.py", "There are no retries here", "use(retries=2)", "changed"),
    ],
)
def test_a_plain_word_is_news_only_in_code_said_to_lack_it(mail, path, claim, addition, state):
    mail.write("guide.md", "# Guide\n")
    note = mail.learn(claim, path)
    mail.write(path, f"{mail.read(path)}\n{addition}\n")
    assert verdict(mail, note)[0] == state


@pytest.mark.parametrize(("old", "new"), [("-=", "+="), ("await ledger", "ledger")])
def test_a_small_edit_turns_a_span_too(project, old, new):
    project.write("bank.py", TRANSFER)
    note = project.learn("The ledger records each balance that moves", "bank.py:4-9")
    project.replace("bank.py", old, new)
    assert verdict(project, note) == ("changed", "likely")
