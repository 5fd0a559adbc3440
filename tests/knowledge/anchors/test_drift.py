"""Which edits unsettle a note, and how they are explained."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kodex_knowledge.anchors.judge import Judge
from support.anchoring import CHARGE, REFUND, where

TILL = """
class Till(Device):
    currency = "EUR"

    def open(self, key):
        self.drawer.unlock(key.serial)

    def close(self):
        self.drawer.lock()
"""


def test_a_change_carries_its_reason_and_diff_and_an_undo_heals_it(project):
    project.write("pay.py", CHARGE)
    note = project.learn("Never retry", "charge")
    project.replace("pay.py", " > ", " >= ")
    anchor = project.anchor(note)
    assert (anchor["state"], anchor["reason"]) == ("changed", "its logic changed")
    assert "-    if total > order" in anchor["diff"]
    assert "+    if total >= order" in anchor["diff"]
    project.write("pay.py", CHARGE)
    assert where(project, note) == "fresh pay.py::charge"


def test_comments_quotes_and_the_names_of_locals_do_not_count(project):
    project.write("pay.py", CHARGE)
    note = project.learn("Never retry", "charge")
    for old, new in [('"', "'"), ("total)", "total)  # cents"), ("receipt", "answer")]:
        project.replace("pay.py", old, new)
        assert where(project, note) == "fresh pay.py::charge"


def test_a_new_parameter_in_java_is_no_change_of_logic(project):
    project.write("Till.java", "class Till { int pay(int a) { int b = a; return b; } }")
    note = project.learn("In cents", "pay")
    project.replace("Till.java", "(int a)", "(int tip, int a)")
    assert project.anchor(note)["reason"] == "its signature changed"


@pytest.mark.parametrize("header", ["(order, gateway, retries=0):", "(order, gateway=None):"])
def test_a_change_of_signature(project, header):
    project.write("pay.py", CHARGE)
    note = project.learn("Never retry", "charge")
    project.replace("pay.py", "(order, gateway):", header)
    assert project.anchor(note)["reason"] == "its signature changed"


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("def f(a, b=1, *c)", "def f(a: A, b: int = 1, *c: str) -> None", False),
        ("def f(a: dict)", "def f(a: dict[str, int])", False),
        ("def f(a: t.Optional[t.Callable])", "def f(a: Callable[[], int] | None)", False),
        ("def f(a: list[Any]) -> Any", "def f(a: list[int]) -> Result", False),
        ("@cache\ndef f(a)", "@cache\ndef f(a: int)", False),
        ("def f(a: int)", "def f(a: str)", True),
        ("def f(a: int)", "def f(a: int | None)", True),
        ("def f(a: list[int])", "def f(a: list[str])", True),
        ("def f(a: int, b)", "def f(a, b: int)", True),
        ("def f(a)", "def f(a: Annotated[int, Query(gt=0)])", True),
        ("@app.get('/')\ndef f(a)", "@app.get('/')\ndef f(a: int)", True),
    ],
)
def test_type_hints_count_unless_they_only_say_more(project, old, new, counts):
    project.write("pay.py", f"{old}:\n    return send(a)\n")
    note = project.learn("Sends at once", "f")
    project.write("pay.py", f"{new}:\n    return send(a)\n")
    assert project.anchor(note).get("reason") == ("its type hints changed" if counts else None)


def test_new_type_hints_hide_no_other_change(project):
    project.write("pay.py", CHARGE)
    note = project.learn("Never retry", "charge")
    project.write("pay.py", CHARGE.replace("gateway):", "gateway) -> str:").replace(" > ", " >= "))
    assert project.anchor(note)["state"] == "changed"


def test_every_confirmed_version_is_fresh_until_the_note_is_rewritten(project):
    project.write("pay.py", CHARGE)
    note = project.learn("Never retry", "charge")
    project.replace("pay.py", " > ", " >= ")
    project.call("validate_knowledge", uuid=note)
    assert project.anchor(note)["state"] == "fresh"
    project.write("pay.py", CHARGE)
    assert project.anchor(note)["state"] == "fresh"
    project.call("update_knowledge", uuid=note, description="The limit itself is allowed.")
    project.replace("pay.py", " > ", " >= ")
    assert project.anchor(note)["state"] == "changed"


def test_learning_again_does_not_confirm(project):
    project.write("pay.py", CHARGE)
    note = project.learn("Never retry", "charge")
    project.replace("pay.py", " > ", " >= ")
    assert project.learn("Never retry", "charge") == note
    assert project.anchor(note)["state"] == "changed"


@pytest.mark.parametrize(
    ("head", "use"),
    [
        ("from limits import LIMIT", "LIMIT"),
        ("from limits import LIMIT as cap", "cap"),
        ("import limits", "limits.LIMIT"),
        ("from limits import LIMIT\nDOUBLE = 2 * LIMIT", "DOUBLE"),
    ],
)
def test_a_constant_that_it_reads(project, head, use):
    project.write("limits.py", "LIMIT = 3\nOTHER = 4\n")
    project.write("pay.py", f"{head}\n\ndef allowed(tries):\n    return tries < {use}  # OTHER\n")
    note = project.learn("Three tries", "allowed")
    project.write("limits.py", "OTHER = 5\nLIMIT = (3)  # tries\n")
    assert project.anchor(note)["state"] == "fresh"
    project.write("limits.py", "LIMIT = 5\n")
    anchor = project.anchor(note)
    assert anchor["reason"] == "the constant LIMIT, which it reads, changed from 3 to 5"
    assert "-LIMIT = 3\n+LIMIT = 5" in anchor["diff"]


def test_a_constant_that_is_renamed_or_moved_keeps_its_readers_fresh(project):
    project.write("pay.py", "LIMIT = 3\n\ndef allowed(tries):\n    return tries < LIMIT\n")
    note = project.learn("Three tries", "allowed")
    project.replace("pay.py", "LIMIT", "MAX_TRIES")
    assert project.anchor(note)["state"] == "fresh"
    project.write("limits.py", "MAX_TRIES = 3\n")
    project.replace("pay.py", "MAX_TRIES = 3", "from limits import MAX_TRIES")
    assert project.anchor(note)["state"] == "fresh"
    project.write("limits.py", "MAX_TRIES = 4\n")
    assert project.anchor(note)["state"] == "changed"


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "class A:\n    LIMIT = 3\n    def allowed(self): return self.LIMIT\n"},
        {
            "a.py": "class A:\n    LIMIT = 3\n",
            "b.py": "from a import A\ndef allowed(n):\n    return n < A.LIMIT\n",
        },
        {"a.js": "class A {\n  static LIMIT = 3;\n  allowed(n) { return n < A.LIMIT; }\n}\n"},
        {"a.ts": "class A {\n  readonly LIMIT = 3;\n  allowed() { return this.LIMIT; }\n}\n"},
        {
            "a.ts": "export const LIMIT = 3;\n",
            "b.ts": "import { LIMIT } from './a';\nfunction allowed(n: N) { return n < LIMIT; }\n",
        },
        {
            "A.java": "class A { static final int LIMIT = 3; }",
            "B.java": "class B { boolean allowed(int n) { return n < A.LIMIT; } }",
        },
    ],
)
def test_a_constant_of_a_class_or_another_file(project, files):
    project.write_all(files)
    note = project.learn("Three tries", "allowed")
    project.replace(next(iter(files)), "= 3", "= 5")
    assert (
        project.anchor(note)["reason"] == "the constant LIMIT, which it reads, changed from 3 to 5"
    )


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.js", "const api = {limit: 3, get() { return old() }}\nfunction pay() { api.get() }"),
        ("A.java", "enum A { API(3) { void get() { old(); } }; void pay() { API.get(); } }"),
    ],
)
def test_the_methods_of_a_constant_are_not_part_of_its_value(project, path, source):
    project.write(path, source)
    note = project.learn("Never retry", "pay")
    project.replace(path, "old()", "newer()")
    assert project.anchor(note)["state"] == "fresh"
    project.replace(path, "3", "5")
    assert project.anchor(note)["state"] == "changed"


def test_a_parameter_that_hides_a_constant(project):
    project.write("pay.py", "LIMIT = 3\n\ndef allowed(tries, LIMIT):\n    return tries < LIMIT\n")
    note = project.learn("The caller decides", "allowed")
    project.replace("pay.py", "= 3", "= 4")
    assert project.anchor(note)["state"] == "fresh"


@pytest.fixture
def caller(project):
    project.write("pay.py", CHARGE + REFUND)
    project.write("web.py", "import pay\n\ndef buy(order):\n    return pay.charge(order, None)\n")
    return project.learn("Buys at once", "buy")


@pytest.mark.parametrize("keep_index", [True, False])
def test_renaming_a_helper_does_not_unsettle_its_callers(project, caller, keep_index):
    if not keep_index:
        project.checkout().index.delete()
    for path in ("pay.py", "web.py"):
        project.replace(path, "charge", "bill")
    assert project.anchor(caller)["state"] == "fresh"


def test_the_caller_may_be_saved_before_its_renamed_helper(project, caller):
    project.replace("web.py", "charge", "bill")
    assert project.anchor(caller)["state"] == "changed"
    project.write("pay.py", CHARGE.replace("charge", "bill").replace(" > ", " >= ") + REFUND)
    assert project.anchor(caller)["state"] == "fresh"
    project.checkout().index.delete()
    assert project.anchor(caller)["state"] == "fresh"


def test_calling_another_helper_is_a_change(project, caller):
    project.replace("web.py", "charge", "refund")
    project.write("pay.py", REFUND)
    assert project.anchor(caller)["state"] == "changed"


def test_a_renamed_class_with_a_dollar_in_its_name(project):
    helper = "class $Types { static int size(List items) { return items.count(); } }"
    project.write_all(
        {"T.java": helper, "B.java": "class B { int f() { return $Types.size(x); } }"}
    )
    note = project.learn("Counts", "B.f")
    project.write("T.java", helper.replace("$Types", "Old$Types"))
    project.replace("B.java", "$Types", "Old$Types")
    assert project.anchor(note)["state"] == "fresh"


def test_a_recursive_function_renamed(project):
    project.write("tree.py", "def depth(node):\n    return 1 + max(map(depth, node.children))\n")
    note = project.learn("Fails on leaves", "depth")
    project.replace("tree.py", "depth", "height")
    assert where(project, note) == "fresh tree.py::height"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("key.serial", "key.number", None),
        ("def open", "def unlock", None),
        ("    def close", "    # Last.\n    def close", None),
        ("class Till", "@final\nclass Till", "its header or fields changed"),
        ("    def open", "    @locked\n    def open", None),
        ("(Device)", "(Machine)", "its header or fields changed"),
        ('"EUR"', '"USD"', "its header or fields changed"),
        ("    def close", "    def count(self): ...\n    def close", "it gained count"),
        ("    def close(self):\n        self.drawer.lock()", "", "it lost close"),
    ],
)
def test_a_class_changes_by_its_header_fields_and_members(project, old, new, reason):
    project.write("till.py", TILL)
    note = project.learn("One for each shop", "Till")
    project.replace("till.py", old, new)
    anchor = project.anchor(note)
    assert (anchor["state"], anchor.get("reason")) == ("changed" if reason else "fresh", reason)


def test_the_cause_names_the_change_and_not_its_layout(project):
    project.write("pay.py", CHARGE)
    project.learn("Never retry", "charge")
    causes = []
    for old, new in [(" > ", " >= "), (" >= ", ">="), (">=", " < ")]:
        project.replace("pay.py", old, new)
        causes += [report.cause for report in project.checkout().anchors.unsettled()]
    assert causes[0] == causes[1] != causes[2]


def test_no_edit_is_missed_when_the_index_has_taken_several_steps(project):
    project.write_all({"pay.py": CHARGE, "refund.py": REFUND})
    note, index = project.learn("Never retry", "charge"), project.checkout().index
    project.replace("pay.py", " > ", " >= ")
    index.update(["pay.py"])
    project.write("refund.py", f"{REFUND}\nLIMIT = 3\n")
    index.update(["refund.py"])
    assert project.anchor(note)["state"] == "changed"


def test_threads_that_see_one_edit_judge_it_once(project, monkeypatch):
    project.write("pay.py", CHARGE)
    note, checkout = project.learn("Never retry", "charge"), project.checkout()
    checkout.refresh()
    project.replace("pay.py", " > ", " >= ")
    checkout.index.update(["pay.py"])
    judge, calls = Judge.judge, []
    monkeypatch.setattr(Judge, "judge", lambda *given: calls.append(given) or judge(*given))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: checkout.anchors.follow(), range(4)))
    assert len(calls) == 1
    assert project.anchor(note)["state"] == "changed"
