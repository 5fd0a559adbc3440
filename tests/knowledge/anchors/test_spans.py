"""Notes on a few lines."""

from textwrap import indent

import pytest

from kodex import KodexError
from support.anchoring import buffers
from support.project import Project

PAY = """\
LIMIT = 5

def charge(order, gateway):
    total = sum(line.price for line in order.lines)
    if order.is_new:
        receipt = gateway.submit(order.card, total, retries=LIMIT)
        ledger.record(receipt.reference, "paid")
    audit(order)
    return total
"""
SUBMIT = "        receipt = gateway.submit(order.card, total, retries=LIMIT)\n"
RECORD = '        ledger.record(receipt.reference, "paid")\n'
TWINS = """\
def sync(store, queue):
    store.open(timeout=3)
    store.flush(force=True)
    queue.drain(limit=10)
    queue.report("drained")
    store.flush(force=True)
    store.close()
"""


def at(project, note):
    anchor = project.anchor(note)
    if anchor["state"] in ("missing", "other_branch"):
        return anchor["state"]
    return "{state} {source_file}:{line}-{end_line}".format(**anchor)


@pytest.fixture
def note(project):
    project.write("pay.py", PAY)
    return project.learn("The ledger is written only after the gateway answers", "pay.py:6-7")


def test_it_says_what_it_is_on(project, note):
    anchor = project.anchor(note)
    assert (anchor["kind"], anchor["label"]) == ("span", "lines 6-7 of charge")
    for target in ("charge", "pay.py", "pay.py:7-8", f"pay.py::{anchor['qualified_name']}"):
        assert project.call("notes_for", target=target)["total"] == 1
    assert project.call("notes_for", target="pay.py:8-9")["total"] == 0


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("    audit(order)\n", "    audit(order, loudly=True)\n", "fresh pay.py:6-7"),
        ("    total =", "    check(order)\n    total =", "fresh pay.py:7-8"),
        ('reference, "paid")', "reference,\n   'paid',  # as agreed\n)", "fresh pay.py:6-9"),
        ("receipt", "answer", "fresh pay.py:6-7"),
        ("order", "purchase", "fresh pay.py:6-7"),
        ("charge", "bill", "fresh pay.py:6-7"),
        (
            SUBMIT + RECORD,
            "        with lock:\n" + indent(SUBMIT + RECORD, "  "),
            "fresh pay.py:7-8",
        ),
        ("card, total", "card, order", "changed pay.py:6-7"),
        (RECORD, "", "changed pay.py:6-6"),
        (RECORD, "        wait()\n" + RECORD, "changed pay.py:6-8"),
        (SUBMIT + RECORD, "        queue.push(job)\n", "changed pay.py:6-6"),
        ("LIMIT = 5", "LIMIT = 6", "changed pay.py:6-7"),
        ("order.is_new", "order.is_old", "changed pay.py:6-7"),
        ("is_new:\n", "is_new:\n        pass\n    else:\n", "changed pay.py:8-9"),
        ("    if order.is_new:\n" + SUBMIT + RECORD, "", "missing"),
    ],
)
def test_an_edit(project, note, old, new, expected):
    project.replace("pay.py", old, new)
    assert at(project, note) == expected
    project.write("pay.py", PAY)
    assert at(project, note) == "fresh pay.py:6-7"


@pytest.mark.parametrize(
    ("old", "new", "relevance"),
    [
        ("gateway.submit", "gateway.reserve", "likely"),
        ("gateway.submit", "order.submit", "likely"),
        ("if order", "if not order", "likely"),
        ("LIMIT = 5", "LIMIT = 6", "likely"),
        ("ledger.record", "journal.record", "likely"),
        ('"paid"', '"settled"', "unlikely"),
        (RECORD, "        log(receipt)\n" + RECORD, "unlikely"),
        ("order.is_new", "order.state.is_new", "unlikely"),
    ],
)
def test_how_likely_a_change_is_to_matter(project, note, old, new, relevance):
    project.replace("pay.py", old, new)
    assert project.anchor(note)["relevance"] == relevance


def test_the_reason_names_the_condition_and_confirming_settles_it(project, note):
    project.replace("pay.py", "is_new", "is_old")
    reason = "a condition around it changed from `order.is_new` to `order.is_old`"
    assert project.anchor(note)["reason"] == reason
    project.call("validate_knowledge", uuid=note)
    assert at(project, note) == "fresh pay.py:6-7"
    project.write("pay.py", PAY)
    assert at(project, note) == "fresh pay.py:6-7"


@pytest.mark.parametrize("path", ["pay.py", "settle.py"])
def test_it_follows_an_extraction_and_still_watches_the_call(project, note, path):
    project.replace("pay.py", SUBMIT + RECORD, "        settle(order, gateway, total)\n")
    helper = "def settle(sale, bank, amount):\n" + (SUBMIT + RECORD).replace(" " * 8, " " * 4)
    helper = helper.replace("order", "sale").replace("gateway", "bank").replace("total", "amount")
    top = project.read(path) if path == "pay.py" else "from pay import LIMIT\n"
    project.write(path, top + helper)
    line = top.count("\n") + 2
    assert at(project, note) == f"fresh {path}:{line}-{line + 1}"
    project.replace("pay.py", "is_new", "is_old")
    assert at(project, note) == f"changed {path}:{line}-{line + 1}"


@pytest.mark.parametrize("is_call_first", [True, False])
def test_an_extraction_may_be_saved_in_either_order(project, note, is_call_first):
    steps = [
        ("pay.py", PAY.replace(SUBMIT + RECORD, "        settle(order, gateway, total)\n")),
        ("new.py", "from pay import LIMIT\ndef settle(order, gateway, total):\n" + SUBMIT + RECORD),
    ]
    for path, text in steps if is_call_first else steps[::-1]:
        project.write(path, text)
        found = at(project, note)
    assert found == "fresh new.py:3-4"


def test_plain_lines_do_not_pass_to_a_function_that_was_always_called(project):
    code = "def bump(a, b):\n    a += b\n\ndef run(x, y):\n    bump(x, 1)\n    x += y\n"
    project.write("count.py", code)
    note = project.learn("In place", "count.py:6-6")
    project.replace("count.py", "    x += y\n", "")
    assert at(project, note) == "missing"


def test_it_follows_its_file(project, note):
    (project.root / "pay.py").rename(project.root / "billing.py")
    assert at(project, note) == "fresh billing.py:6-7"


@pytest.mark.parametrize(("line", "other"), [(3, 6), (6, 3)])
def test_it_never_jumps_to_a_twin(project, line, other):
    project.write("sync.py", TWINS)
    note, lines = project.learn("Flush", f"sync.py:{line}-{line}"), TWINS.splitlines(True)

    def edit(number, text):
        project.write("sync.py", "".join([*lines[: number - 1], text, *lines[number:]]))
        return at(project, note)

    assert edit(other, "    store.flush(force=False)\n") == f"fresh sync.py:{line}-{line}"
    assert edit(line, "    store.flush(force=False)\n") == f"changed sync.py:{line}-{line}"
    assert edit(other, "") == "fresh sync.py:{0}-{0}".format(line - (other < line))
    assert edit(line, "") == "missing"
    (twin,) = project.anchor(note)["candidates"]
    project.call("reanchor", uuid=note, target=twin["uuid"])
    assert at(project, note) == "fresh sync.py:{0}-{0}".format(other - (line < other))


@pytest.mark.parametrize("path", ["pay.py", "copy.py"])
@pytest.mark.parametrize("is_older", [True, False])
def test_a_copy_in_another_function_inherits_nothing(project, path, is_older):
    copy = PAY.replace("charge", "recharge").replace("LIMIT = 5\n", "")
    with_copy = {"pay.py": PAY} | {path: PAY * (path == "pay.py") + copy}
    project.write_all(with_copy if is_older else {"pay.py": PAY})
    note = project.learn("The order matters", "pay.py:6-7")
    project.write_all(with_copy)
    assert at(project, note) == "fresh pay.py:6-7"
    project.write(
        "pay.py", with_copy["pay.py"].replace("    if order.is_new:\n" + SUBMIT + RECORD, "", 1)
    )
    assert at(project, note) == "missing"


@pytest.mark.parametrize("line", [2, 3, 4])
def test_a_deleted_line_does_not_pass_to_a_like_neighbour(project, line):
    lines = ["def test_rows():\n", *(f"    assert nests('tr', '{tag}')\n" for tag in "abc")]
    project.write("rows.py", "".join(lines))
    note = project.learn("Allowed", f"rows.py:{line}-{line}")
    project.replace("rows.py", lines[line - 1], "")
    assert at(project, note) == "missing"


def test_two_spans_of_one_note_stay_apart(project):
    project.write("sync.py", TWINS)
    note = project.learn("Both", "sync.py:3-3", "sync.py:6-6", "sync.py:3-3")
    assert [anchor["line"] for anchor in project.note(note)["anchors"]] == [3, 6]


LANGUAGES = {
    "a.js": "function f(x) {\nif (x > 1) {\nconst n = send(x,\n40);\n}\ndone();\n}\n",
    "a.go": "package a; func f(x int) {\nif x > 1 {\nn := send(x,\n40)\n}\ndone()\n}\n",
    "A.java": "class A { void f(int x) {\nif (x > 1) {\nint n = send(x,\n40);\n}\ndone();\n}}\n",
    "a.rs": "fn f(x: u8) {\nif x > 1 {\nlet n = send(x,\n40);\n}\ndone();\n}\n",
    "a.c": "void f(int x) {\nif (x > 1) {\nint n = send(x,\n40);\n}\ndone();\n}\n",
    "A.cs": "class A { void F(int x) {\nif (x > 1) {\nvar n = send(x,\n40);\n}\ndone();\n}}\n",
    "a.kt": "fun f(x: Int) {\nif (x > 1) {\nval n = send(x,\n40)\n}\ndone()\n}\n",
    "a.rb": "def f(x)\nif x > 1\nn = send(x,\n40)\nend\ndone()\nend\n",
    "a.php": "<?php function f($x) {\nif ($x > 1) {\n$n = send($x,\n40);\n}\ndone();\n}\n",
    "a.lua": "function f(x)\nif x > 1 then\nlocal n = send(x,\n40)\nend\ndone()\nend\n",
    "a.vue": "<script>function f(x) {\nif (x > 1) {\nlet n = send(x,\n40)\n}\ndone()\n}</script>",
}


def test_in_each_language(project):
    project.write_all(LANGUAGES)
    note = project.learn("Forty", *(f"{path}:4-4" for path in LANGUAGES))

    def after(old, new):
        project.write_all({path: text.replace(old, new) for path, text in LANGUAGES.items()})
        anchors = project.note(note)["anchors"]
        return {a["source_file"]: (a["state"], a["line"], a["end_line"]) for a in anchors}

    assert after("done", "finish") == dict.fromkeys(LANGUAGES, ("fresh", 3, 4))
    assert after("x,\n", "x, ") == dict.fromkeys(LANGUAGES, ("fresh", 3, 3))
    assert after("n = ", "count = ") == dict.fromkeys(LANGUAGES, ("fresh", 3, 4))
    assert after("40", "90") == dict.fromkeys(LANGUAGES, ("changed", 3, 4))
    assert after("> 1", "> 2") == dict.fromkeys(LANGUAGES, ("changed", 3, 4))


def test_an_entry_of_a_long_table_stands_for_itself(project):
    rows = "".join(f"    'port{n}': {n},\n" for n in range(30))
    project.write("ports.py", f"PORTS = {{\n{rows}}}\n")
    note = project.learn("Reserved", "ports.py:12-12")
    project.replace("ports.py", "'port3': 3,", "'port3': 4,\n    'extra': 1,")
    assert at(project, note) == "fresh ports.py:13-13"
    project.replace("ports.py", "': 10,", "': 11,")
    assert at(project, note) == "changed ports.py:13-13"


def test_the_only_statement_of_a_function_is_not_its_body(project):
    project.write("a.kt", "fun f() {\n  send(40)\n}\n")
    note = project.learn("Forty", "a.kt:2-2")
    project.replace("a.kt", "fun", "\nfun")
    assert at(project, note) == "fresh a.kt:3-3"


def test_in_plain_text(project):
    project.write("nginx.conf", "listen 80;\nroot /srv;\nclient_max_body_size 8m;\ngzip on;\n")
    note = project.learn("Uploads", "nginx.conf:3")
    project.replace("nginx.conf", "listen 80;\n", "listen 80;\nlisten 443;\n  ")
    assert at(project, note) == "fresh nginx.conf:4-4"
    project.replace("nginx.conf", "8m", "1m")
    assert at(project, note) == "changed nginx.conf:4-4"
    project.replace("nginx.conf", "client_max_body_size 1m;\n", "")
    assert at(project, note) == "missing"


def test_the_same_lines_under_another_key_are_a_twin(project):
    service = "  {}:\n    restart: always\n    replicas: 1\n"
    project.write("c.yaml", "services:\n" + service.format("db") + service.format("web"))
    note = project.learn("One only", "c.yaml:6-7")
    project.write("c.yaml", "services:\n" + service.format("web") + service.format("db"))
    assert at(project, note) == "fresh c.yaml:3-4"
    project.write("c.yaml", "services:\n" + service.format("site") + service.format("db"))
    assert at(project, note) == "fresh c.yaml:3-4"
    project.write("c.yaml", "services:\n" + service.format("db"))
    assert at(project, note) == "missing"


def test_in_unsaved_text(project, note):
    project.write("todo.txt", "first\nwater the plants\n")
    project.learn("Daily", "todo.txt:2-2")
    anchors = project.checkout().anchors

    def shown(path, unsaved):
        return [(each.state, each.line) for each in anchors.in_file(path, unsaved)]

    assert shown("pay.py", buffers({"pay.py": "import os\n" + PAY})) == [("fresh", 7)]
    edited = PAY.replace("retries", "tries")
    assert shown("pay.py", buffers({"pay.py": edited})) == [("changed", 6)]
    assert shown("todo.txt", {"todo.txt": b"water the big plants\n"}) == [("changed", 1)]
    assert at(project, note) == "fresh pay.py:6-7"


def test_half_typed_code_is_not_judged(project, note):
    project.replace("pay.py", "retries=LIMIT)", "retries=(")
    assert project.anchor(note)["state"] == "fresh"
    assert "syntax error" in project.anchor(note)["reason"]


def test_lines_of_another_branch_are_not_missing(project):
    project.write("pay.py", PAY.replace("    if order.is_new:\n" + SUBMIT + RECORD, ""))
    project.commit()
    project.git("switch", "-qc", "feature")
    project.write("pay.py", PAY)
    project.commit()
    note = project.learn("The order matters", "pay.py:6-7")
    project.git("switch", "-q", "main")
    assert at(project, note) == "other_branch"


@pytest.mark.parametrize(
    ("name", "text", "line", "label"),
    [
        ("a.py", "import os\n\nrun(\n    1)\n", "4", "lines 3-4"),
        ("a.py", "import os\n\nrun(\n    1)\n", "2", "lines 3-4"),
        ("a.py", "# Why\nrun(1)\n", "1", "line 2"),
        ("a.py", "# A licence\n\nrun(1)\n", "1", "line 1"),
        ("a.py", "@cached\ndef f():\n    'Doc.'\n    return 1\n", "1-1", "f"),
        ("a.py", "@cached\ndef f():\n    'Doc.'\n    return 1\n", "3-3", "f"),
        ("a.py", "def f():\n    go()\n    return 1\n", "1-3", "f"),
        ("a.py", "def f():\n    go()\n    return 1\n", "2-3", "lines 2-3 of f"),
        ("a.go", "package a\n\n// F is\n// good.\nfunc F() {}\n", "3", "F"),
        ("A.java", "class A {\n  /**\n   * Doc.\n   */\n  @Timed\n  void f() {}\n}\n", "3", "f"),
        ("a.rs", "/// Doc.\n#[inline]\nfn f() {}\n", "1", "f"),
        ("a.rs", "/// Doc.\n#[inline]\nfn f() {}\n", "2", "f"),
        ("a.rs", "/// Doc.\n#[inline]\nfn f() {}\n", "1-3", "f"),
        ("a.ts", "/** Doc. */\nexport const f = () => 1;\n", "1", "f"),
        ("a.ts", "class A {\n  @Get()\n  f() {}\n}\n", "2", "f"),
        ("a.js", "function f() {\n  a();\n  b();\n}\n", "3-4", "line 3 of f"),
        ("a.rb", "module A\n  X = 1\nend\n", "1-1", "A"),
        ("a.vue", "<template>\n  <b>{{ a }}</b>\n</template>\n", "2", "line 2"),
        ("a.yaml", "# A licence\n\na: 1\n", "1", "line 1"),
    ],
)
def test_what_lines_mean(project, name, text, line, label):
    project.write(name, text)
    assert project.anchor(project.learn("A note", f"{name}:{line}"))["label"] == label


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "#\n@overload\ndef f(a: int): ...\ndef f(a):\n    return 1\n"),
        (
            "a.ts",
            "//\nexport function f(a: 1): void;\nexport function f(a) {\nreturn 1;\n}\n",
        ),
        ("a.ts", "class A {\n  f(a: string): void;\n  f(a) {\n    return 1;\n  }\n}\n"),
    ],
)
def test_the_signature_of_an_overload_means_its_function(project, name, text):
    project.write(name, text)
    note = project.learn("A note", f"{name}:2")
    project.replace(name, "return 1", "return 2")
    assert (project.anchor(note)["label"], project.anchor(note)["state"]) == ("f", "changed")


@pytest.mark.parametrize(
    ("lines", "message"),
    [("7-3", "is no range"), ("0-1", "is no range"), ("8-40", "ends at line 9"), ("2-2", "blank")],
)
def test_lines_that_mean_nothing_are_refused(project, lines, message):
    project.write("pay.py", PAY)
    with pytest.raises(KodexError, match=message):
        project.learn("A note", f"pay.py:{lines}")


def clone_of(project, folder):
    project.commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(folder))
    return Project(folder)


def test_a_shallow_clone_finds_a_shared_span_that_has_moved(project, tmp_path):
    project.write_all({"pay.py": PAY, "copy.py": PAY.replace("charge", "recharge")})
    note = project.learn("The order matters", "pay.py:6-7", shared=True)
    (project.root / "pay.py").unlink()
    project.write("billing.py", "import os\n" + PAY.replace("charge", "bill"))
    assert at(clone_of(project, tmp_path / "moved"), note) == "fresh billing.py:7-8"
    project.replace("billing.py", "is_new", "is_old")
    assert at(clone_of(project, tmp_path / "changed"), note) == "changed billing.py:7-8"
    project.call("validate_knowledge", uuid=note)
    assert at(clone_of(project, tmp_path / "confirmed"), note) == "fresh billing.py:7-8"
    (project.root / "billing.py").unlink()
    assert at(clone_of(project, tmp_path / "gone"), note) == "missing"


def test_it_does_not_take_in_a_line_that_was_put_after_it(project):
    first = "RUN --mount=type=cache,target=/root/.cache/uv \\\n"
    project.write("build.txt", f"COPY app /app\n{first}  uv sync\nCMD serve --workers 4\n")
    note = project.learn("Cached", "build.txt:2-3")
    project.replace("build.txt", "uv sync\n", "--mount=type=bind \\\n  uv sync --frozen\nUSER me\n")
    assert at(project, note) == "changed build.txt:2-4"


def test_lines_in_a_note_file_mean_what_they_held_when_it_was_written(project):
    project.write_all({"pay.py": PAY, ".kodex/notes/a.md": "---\nat: pay.py:6-7\n---\n# Order\n"})
    project.commit()
    project.write("pay.py", "import os\nimport re\n" + PAY)
    (found,) = project.call("notes_for", target="pay.py")["items"]
    assert at(project, found["uuid"]) == "fresh pay.py:8-9"
    project.replace(".kodex/notes/a.md", "---\n#", "tags: [money]\n---\n#")
    assert at(project, found["uuid"]) == "fresh pay.py:8-9"


def test_only_the_constants_on_its_own_lines_count(project):
    project.write("pay.py", PAY)
    on_submit, on_record = (project.learn(f"Line {n} stays", f"pay.py:{n}-{n}") for n in (6, 7))
    project.write("pay.py", PAY.replace("LIMIT = 5", "LIMIT = 50"))
    assert at(project, on_submit) == "changed pay.py:6-6"
    assert at(project, on_record) == "fresh pay.py:7-7"
