"""How long the first answer takes in a project that has no index, in units of F. Unix only.

    python benchmarks/first_answer.py DJANGO_FOLDER [--large FOLDER PATH::FUNCTION] [--rounds 3]

Each time runs from the start of the process, with no service running, in an empty home.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from floors import QUERY_FILE, floor_f
from service_latency import Agent

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.lsp_client import Editor
from support.project import Project

TITLE = "Callers rely on the order"


def learn_by_command(project: Project, symbol: str) -> Callable[[], object]:
    project.cli("learn", TITLE, "--at", symbol)
    return lambda: None


def learn_as_agent(project: Project, symbol: str) -> Callable[[], object]:
    agent = Agent(project.root)
    agent.call("learn", title=TITLE, description=TITLE, related_nodes=[symbol])
    return agent.close


def hover(project: Project, symbol: str) -> Callable[[], object]:
    path, name = symbol.split("::")
    editor = Editor(project.root)
    editor.open(path)
    assert TITLE in editor.hover(path, f"{name.rpartition('.')[2]}(")
    return editor.quit


def in_empty_home(project: Project, work: Callable[[], Callable[[], object]]) -> float:
    """`work` gives what ends its processes, which is not timed."""
    shutil.rmtree(os.environ["KODEX_HOME"], ignore_errors=True)
    started = time.perf_counter()
    close = work()
    seconds = time.perf_counter() - started
    close()
    project.cli("stop")
    return seconds


def report(work: str, times: list[float], f: float) -> None:
    seconds = statistics.median(times)
    print(f"  {work:36}{seconds / f:6.2f} F {seconds:7.2f} s", flush=True)


def measure(source: Path, scratch: Path, symbol: str, rounds: int, f: float) -> None:
    print(source.name)
    project = Project(shutil.copytree(source, scratch / source.name, symlinks=True))
    project.commit()

    def timed(work: Callable[[Project, str], Callable[[], object]], name: str) -> list[float]:
        return [in_empty_home(project, lambda: work(project, name)) for _ in range(rounds)]

    report("kodex learn", timed(learn_by_command, symbol), f)
    report("learn, as an agent", timed(learn_as_agent, symbol), f)
    report("the same by a bare name", timed(learn_as_agent, symbol.split("::")[1]), f)
    shutil.rmtree(os.environ["KODEX_HOME"])
    started = time.perf_counter()
    project.cli("run", "--no-embed")
    report("kodex run", [time.perf_counter() - started], f)
    project.learn(TITLE, symbol, shared=True)
    project.commit()
    for command in (("update",), ("run", "--no-embed")):
        times = []
        for _ in range(rounds):
            project.git("worktree", "add", "--detach", str(folder := scratch / "worktree"))
            started = time.perf_counter()
            Project(folder).cli(*command)
            times.append(time.perf_counter() - started)
            Project(folder).checkout().index.delete()
            project.git("worktree", "remove", "--force", str(folder))
        report(f"kodex {command[0]} in a second worktree", times, f)
    report("hover on a shared note", timed(hover, symbol), f)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("django", type=Path, help="Django's unpacked source distribution")
    parser.add_argument("--large", nargs=2, metavar=("FOLDER", "PATH::FUNCTION"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    f = floor_f(options.django)
    print(f"F = {f:.2f} s")
    projects = [(options.django, f"{QUERY_FILE}::QuerySet.bulk_update"), options.large]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, KODEX_HOME=f"{scratch}/home", PYTHONDONTWRITEBYTECODE="")
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "t@example.com"})
        for folder, symbol in filter(None, projects):
            measure(Path(folder), Path(scratch).resolve(), symbol, options.rounds, f)


if __name__ == "__main__":
    main()
