"""How often `report` is right about simulated calls, and what reading a long log costs.

python -m benchmarks.report accuracy
python -m benchmarks.report speed --turns 100000
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import replace
from itertools import count, product
from pathlib import Path

from dialog_manager import DialogManager
from dialog_manager.domain.domain import Domain
from dialog_manager.logs.entry import read_entry
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.review.outcome import Course
from dialog_manager.review.scripts import NOW, find_scripts
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts

ROOT = Path(__file__).parent.parent
SEED = 1000  # the rules were written on the calls of seeds 1 to 6


def accuracy(dialogues: int) -> None:
    """The truth is the simulated caller's own success, of which the log holds nothing."""
    town = Domain.load()
    for users, error_rate in product(("standard", "population"), (0.15, 0.35)):
        simulator = Simulator.named(town, users, None, None)
        simulator = replace(simulator, callers=simulator.callers.at(error_rate))
        pairs = []
        for call in transcripts(simulator, Contender.find(town, None), dialogues, SEED):
            course = Course()
            for turn in call.turns:
                course.add(turn.heard or (), turn.said or turn.act or ())
            pairs.append((not call.success, course.outcome.is_lost))
        print(
            f"{users}, {error_rate:.0%} errors: right about {sum(a == b for a, b in pairs)} of {dialogues}; "
            f"found {sum(a and b for a, b in pairs)} of {sum(a for a, _ in pairs)} failures"
        )


def write_log(path: Path, turns: int) -> None:
    """The town's scripted calls over and over. One call in five has a turn of words never seen before."""
    manager, calls = DialogManager.load(actions={"book": lambda _: None}), []
    scripts = find_scripts([ROOT / "tests/conversations/scripts", ROOT / "examples/scripts.txt"])
    for script in [each for each in scripts if each.table == "town"][::-3]:
        session = manager.session()
        for line in script.turns:
            session.handle(replace(read_entry(line.text, session.id), now=NOW))
        calls.append(session.turns)
    (session := manager.session()).say("blorp")
    rng = random.Random(0)
    with LogWriter(path) as log:
        for number in count():
            call = rng.choice(calls)
            if number % 5 == 0:
                words = " ".join("".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(3))
                call = (replace(session.turns[0], text=words), *call)
            log.write(replace(turn, session=f"call {number}", turn=at) for at, turn in enumerate(call, 1))
            if (turns := turns - len(call)) <= 0:
                return


def speed(turns: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_log(path := keep or Path(folder) / "calls.jsonl", turns)
        command = [sys.executable, "-m", "dialog_manager", "report", str(path)]
        usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
        print(f"{turns:,} turns: {usage.ru_utime + usage.ru_stime:.1f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["accuracy", "speed"])
    parser.add_argument("--dialogues", type=int, default=99)
    parser.add_argument("--turns", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="Keep the log here.")
    given = parser.parse_args()
    accuracy(given.dialogues) if given.what == "accuracy" else speed(given.turns, given.keep)
