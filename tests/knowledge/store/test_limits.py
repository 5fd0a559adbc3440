"""Input past a stated limit is refused by a process that could not hold it."""

import json
import os
import resource
import subprocess

import pytest

from kodex_analysis.system.errors import UsageError
from support.project import KODEX
from support.service import RawClient, processes_in_group, service, wait_until

MEMORY = 512 * 2**20
HUGE = 4 * MEMORY


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def capped(project, *arguments, status):
    done = project.cli(*arguments, status=status, preexec_fn=cap_memory, timeout=60)
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def make_huge(file):
    """Sparse, so it takes no room. It starts as text, so it is not just taken for binary."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("word " * 20_000)
    os.truncate(file, HUGE)
    return file


def test_huge_and_deep_files_are_skipped_with_a_reason(project):
    project.write("sound.py", "def charge(): ...\n")
    project.write("deep.js", "[\n" * 200_000)
    for path in ("huge.py", "README.md", "CLAUDE.md", "package.json"):
        make_huge(project.root / path)
    result = json.loads(project.cli("run", "--json", preexec_fn=cap_memory).stdout)
    assert (result["symbols"], result["skipped"]) == (1, 5)


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (".kodex/notes/huge.md", ["check"]),
        (".kodex/config.toml", ["config", "get"]),
        ("huge.md", ["tables", "import", "huge.md"]),
        ("huge.md", ["add", "huge.md"]),
        ("huge.jsonl", ["restore", "huge.jsonl"]),
        (".cursor/mcp.json", ["install", "cursor", "--project"]),
    ],
)
def test_a_huge_file_is_refused_by_name(project, path, command):
    make_huge(project.root / path)
    assert path in capped(project, *command, status=1)


@pytest.mark.parametrize("command", [["learn", "Long", "-m", "-"], ["call", "learn", "-"]])
def test_huge_standard_input_is_refused(project, tmp_path, command):
    with make_huge(tmp_path / "huge").open("rb") as stdin:
        done = subprocess.run(
            [KODEX, *command],
            cwd=project.root,
            stdin=stdin,
            capture_output=True,
            text=True,
            preexec_fn=cap_memory,
        )
    assert done.returncode == 2 and "limit" in done.stderr, done.stderr


OLD_BLOCK = """\
<details><summary>The code as it was confirmed (kodex keeps this)</summary>

```yaml
confirmed:
{}```

</details>
"""


@pytest.mark.parametrize(
    ("header", "body", "records", "cause"),
    [
        ("".join(f"key{number}: a\n" for number in range(300)), "", 0, "the limit is 200"),
        ("", OLD_BLOCK.format("- versions: []\n" * 501), 0, "damaged"),
        ("", "", 2001, "the limit is 2,000"),
    ],
    ids=["keys", "old block", "records"],
)
def test_a_note_file_with_too_many_parts_is_refused(project, header, body, records, cause):
    uuid = "11111111-1111-4111-8111-111111111111"
    project.write(".kodex/notes/a.md", f"---\nuuid: {uuid}\n{header}---\n# Title\n\n{body}")
    project.write_all({f".kodex/confirmed/{uuid}/{n}.record": b"" for n in range(records)})
    (found,) = project.call("check_knowledge")["items"]
    assert cause in found["message"]


def test_too_many_names_are_refused_before_any_is_looked_up(project):
    with pytest.raises(UsageError, match="25,000 places; the limit is 500"):
        project.learn("Everywhere", *(f"unknown{number}" for number in range(25_000)))


def test_a_huge_diff_is_refused(project):
    project.write("data.txt", "")
    project.commit()
    project.write("data.txt", b"a line of data\n" * 3_000_000)
    assert "limit" in capped(project, "call", "analyze_change", '{"auto": true}', status=None)


def test_clients_that_leave_mid_index_leave_no_process(project):
    body = "".join(f"def f{n}(a):\n    return f{n + 1}(a) + {n}\n" for n in range(60))
    project.write_all({f"m{number}.py": body for number in range(200)})
    pids = set()
    for _ in range(20):
        with RawClient(project.root, KODEX_IDLE_SECONDS="2") as agent:
            agent.initialize()
            pids.add(service()["pid"])
            agent.send("tools/call", name="index_project")
    wait_until(lambda: not any(map(processes_in_group, pids)))
