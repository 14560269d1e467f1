"""Reading and scoring the DSTC2 test set, against the time that the standard library takes to parse it.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.scoring
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.scoring.schedules import method_of
from dialog_manager.logs.tracker_output import TurnOutput, write_tracker_output

RUNS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    """The best of a few runs, child processes included."""

    def now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(RUNS):
        started = now()
        work()
        times.append(now() - started)
    return min(times)


def everything_heard(dialogue: Dialogue) -> Iterator[TurnOutput]:
    """A load, not a tracker: it never drops a value, so its output is as long as a real one's gets."""
    goal: dict[str, dict[str, float]] = {}
    method: dict[str, float] = {}
    requested: dict[str, float] = {}
    for turn in dialogue.turns:
        for hypothesis in turn.heard or ():
            method[method_of(hypothesis.acts)] = hypothesis.score
            for item in (item for act in hypothesis.acts for item in act.items if item.slot):
                if item.value is None:
                    requested[item.slot] = hypothesis.score
                else:
                    goal.setdefault(item.slot, {})[item.value] = hypothesis.score
        yield TurnOutput({slot: dict(values) for slot, values in goal.items()}, dict(method), dict(requested))


def main() -> None:
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    root = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "dstc2/dstc2_test"
    flist = root / "scripts/config/dstc2_test.flist"
    files = list(root.glob("data/*/*/*.json"))
    with tempfile.TemporaryDirectory() as folder:

        def scoring(copies: int, *options: str) -> Callable[[], object]:
            track = Path(folder) / f"{copies}.json"
            with write_tracker_output(track) as write:
                for dialogue in read_logs([flist] * copies):
                    write(dialogue.id, everything_heard(dialogue))
            command = [sys.executable, "-m", "dialog_manager", "score", track, *[flist] * copies, *options]
            return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

        jobs = {
            "json.loads of the logs and labels": lambda: sum(len(json.loads(f.read_bytes())) for f in files),
            "read_logs": lambda: sum(1 for _ in read_logs(flist)),
            "read_logs with labels": lambda: sum(1 for _ in read_logs(flist, labels=True)),
            "score": scoring(1),
            "score --csv": scoring(1, "--csv", f"{folder}/table.csv"),
            "score, ten times the corpus": scoring(10),
        }
        times = {name: cpu_seconds(job) for name, job in jobs.items()}
    baseline = next(iter(times.values()))
    for name, seconds in times.items():
        print(f"{name:<36}{seconds:6.2f} CPU s {seconds / baseline:6.1f} x")


if __name__ == "__main__":
    main()
