"""What the review tools cost on Django with many notes, in CPU time and in P (see floors.py).

    python benchmarks/review_latency.py DJANGO_FOLDER [--notes 1000] [--keep FOLDER]

The folder is copied first. Each note is a paragraph of Django's manual. A tenth are on no code,
a third are overdue, and one in fifty repeats or contradicts another. The code of one in twenty
is then changed or removed. Calls are timed as the service makes them: the index is current.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from floors import floor_p

from kodex.operations.context import Context, Session
from kodex.operations.tools import review, upkeep
from kodex_analysis.index import Progress
from kodex_analysis.system.symbols import CALLABLE_KINDS, Node
from kodex_knowledge.anchors.freshness import DAY
from kodex_knowledge.checkout import Checkout
from kodex_knowledge.notes import Note

TOOLS = (
    review.get_review_queue,
    upkeep.review_notes,
    review.knowledge_health,
    review.detect_conflicts,
    review.find_duplicates,
    review.detect_stale,
)
TYPES = ("pattern", "decision", "convention", "lesson", "api", "bug_pattern")


class Watched(Session):
    def make_current(self, checkout: Checkout, progress: Progress | None = None) -> None:
        """The benchmark refreshes after each change, as the service's watcher would."""


def paragraphs(root: Path) -> Iterator[Note]:
    for file in sorted(root.glob("docs/**/*.txt")):
        for block in file.read_text(encoding="utf-8").split("\n\n"):
            text = " ".join(re.sub(r":\w+:|[`~]", "", block).split()).removeprefix("* ")
            if re.fullmatch(r"[A-Z].{50,1500}[.:]", text) and "==" not in text:
                title = " ".join(text.partition(". ")[0].split()[:10])[:200]
                yield Note(title=title, description=text)


def add_notes(checkout: Checkout, count: int) -> list[Node]:
    """Gives the functions that are to be changed or removed."""
    chance, anchors = random.Random(0), checkout.anchors
    texts = list({note.title: note for note in paragraphs(checkout.root)}.values())
    texts = chance.sample(texts, min(count, len(texts)))
    while len(texts) < count:  # the manual has too few
        one, other = chance.sample(texts, 2)
        words = [*dict.fromkeys(f"{one.description} {other.description}".split())]
        words = chance.sample(words, min(30, len(words)))
        texts.append(Note(title=" ".join(words[:8])[:200], description=" ".join(words[8:])))
    functions = [node for node in checkout.index.select("1") if node.kind in CALLABLE_KINDS]
    chosen = sorted(chance.sample(functions, count), key=lambda node: node.source_file)
    anchors.warm_up()
    with checkout.store.db.transaction():
        for number, (text, node) in enumerate(zip(texts, chosen, strict=True)):
            if number % 50 == 1:
                denied = texts[number - 1].description.replace(" is ", " is not ", 1)
                text, node = replace(texts[number - 1], description=denied), chosen[number - 1]
            written = time.time() - chance.uniform(0, 135) * DAY
            kind = TYPES[len(text.title) % len(TYPES)]
            note = checkout.notes.add(replace(text, type=kind, created_at=written))
            if number % 10 != 5:
                anchors.attach(note, node, tracked=number % 20 == 7)
        # Capturing all that a tracked anchor holds would make this take many minutes.
        checkout.store.db.run("UPDATE anchors SET tracked = 1")
    return chosen[7::20]


def edit(root: Path, node: Node, line: str | None) -> None:
    """Add a line to a function, or with None remove it."""
    lines = (root / node.source_file).read_text(encoding="utf-8").splitlines(keepends=True)
    head = lines[node.line - 1]
    indent = head[: len(head) - len(head.lstrip())]
    if line:
        lines.insert(node.end_line, f"{indent}    {line}\n")
    else:
        lines[node.start_line - 1 : node.end_line] = [f"{indent}pass\n"]
    (root / node.source_file).write_text("".join(lines), encoding="utf-8")


def prepare(django: Path, root: Path, count: int) -> None:
    shutil.copytree(django, root)
    checkout = Context(Session(), root).checkout
    doomed = sorted(add_notes(checkout, count), key=lambda node: -node.line)
    for number, node in enumerate(doomed):
        if node.source_file.endswith(".py"):
            edit(root, node, "return None" if number % 5 else None)


def cpu(work: Callable[[], object], before: Callable[[], object] = int, rounds: int = 5) -> float:
    """The median, in seconds. `before` prepares each round, and is not timed."""
    times = []
    for _ in range(rounds):
        before()
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return statistics.median(times)


def command_cpu(root: Path, *arguments: str) -> float:
    before = sum(os.times()[2:4])
    command = [Path(sys.executable).with_name("kodex"), *arguments]
    subprocess.run(command, cwd=root, capture_output=True, check=True)
    return sum(os.times()[2:4]) - before


def measure(root: Path) -> Iterator[tuple[str, float]]:
    context, counter = Context(Watched(), root), itertools.count()
    checkout, queue = context.checkout, partial(review.get_review_queue, context)
    checkout.refresh()
    notes = checkout.notes.all_live()
    shutil.rmtree(checkout.store.db.path.parent / "lookalikes", ignore_errors=True)
    yield "the queue, the first time", cpu(queue, rounds=1)
    print(review.knowledge_health(context), f"queue: {queue()['total']}")
    for tool in TOOLS:
        yield f"{tool.__name__}, nothing changed", cpu(partial(tool, context))

    def reword() -> None:
        one, other = random.Random(next(counter)).sample(notes, 2)
        checkout.notes.change(one, "edited", description=other.description)

    def change_code() -> None:
        nodes = checkout.index.nodes_in("django/db/models/query.py")
        node = next(node for node in nodes if node.kind in CALLABLE_KINDS)
        edit(root, node, f"step = {next(counter)}")
        checkout.refresh([node.source_file])

    yield "the queue, after one note changed", cpu(queue, reword)
    yield "the queue, after one file changed", cpu(queue, change_code)
    checkout.refresh()
    yield "`kodex review --json`", command_cpu(root, "review", "--json")
    yield (
        "`kodex call get_knowledge`, to compare",
        command_cpu(root, "call", "get_knowledge", f'{{"uuid": "{notes[0].uuid}"}}'),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("django", type=Path)
    parser.add_argument("--notes", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="make the project there, or use it again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        os.environ["KODEX_HOME"] = str(folder / "home")
        if not (folder / "project").exists():
            prepare(arguments.django, folder / "project", arguments.notes)
        p = floor_p(arguments.django)
        print(f"P = {1000 * p:.1f} ms")
        for name, seconds in measure(folder / "project"):
            print(f"{name:42} {1000 * seconds:7.0f} ms {seconds / p:7.1f} P")


if __name__ == "__main__":
    main()
