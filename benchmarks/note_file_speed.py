"""A cold `kodex check` in a fresh clone with many hand-written notes, in F (see floors.py).

    python benchmarks/note_file_speed.py FOLDER [--notes 2000]

The folder is copied first. After the notes are committed, a tenth of its files gain a line.
The cost of the notes is the difference from the same check without them, which builds the index.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from floors import floor_f

from kodex_analysis.extraction import parse
from kodex_analysis.system.symbols import CALLABLE_KINDS

TEXT = "Callers rely on the order of its results, so it must not sort them or cache `{}`."


def commit(root: Path) -> None:
    person = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
    for command in (("init", "-q"), ("add", "-A"), (*person, "commit", "-qm", "Step")):
        # Packing in the background would take a core from what is timed next.
        subprocess.run(["git", "-c", "gc.autoDetach=false", *command], cwd=root, check=True)


def write_notes(root: Path, count: int) -> None:
    files, chance = sorted(root.rglob("*.py")), random.Random(0)
    places = {
        f"{path}::{symbol.qualified_name}"
        for file in files
        for path in [file.relative_to(root).as_posix()]
        for symbol in parse(path, file.read_bytes()).symbols
        if symbol.kind in CALLABLE_KINDS
    }
    (root / ".kodex/notes").mkdir(parents=True)
    for number, place in enumerate(chance.sample(sorted(places), count)):
        text = f"---\nat: {place}\n---\n# Note {number}\n\n{TEXT.format(f'value_{number}')}\n"
        (root / f".kodex/notes/{number}.md").write_text(text)
    commit(root)
    for file in files[::10]:
        file.write_bytes(b"# Edited.\n" + file.read_bytes())
    commit(root)


def cold_check(root: Path, home: Path) -> tuple[float, float]:
    """Its wall time and its CPU time."""
    started, before = time.perf_counter(), sum(os.times()[2:4])
    environment = os.environ | {"KODEX_HOME": str(home)}
    command = [Path(sys.executable).with_name("kodex"), "check"]
    said = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    print((said.stdout or said.stderr).splitlines()[-1])
    return time.perf_counter() - started, sum(os.times()[2:4]) - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", type=int, default=2000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(shutil.copytree(arguments.folder, Path(scratch, "project")))
        commit(root)
        f = floor_f(root)
        without = cold_check(root, Path(scratch, "first"))
        write_notes(root, arguments.notes)
        cost = cold_check(root, Path(scratch, "second"))
    notes = cost[0] - without[0], cost[1] - without[1]
    print(f"F = {f:.2f} s")
    for name, (wall, cpu) in {"the index": without, "the notes": notes, "both": cost}.items():
        print(f"{name:10} {wall:6.1f} s {wall / f:5.1f} F {cpu:6.1f} CPU s")
    print(f"{1000 * notes[1] / arguments.notes:.1f} CPU ms a note")


if __name__ == "__main__":
    main()
