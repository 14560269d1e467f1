"""Programs that run to their end, on one unit of work and on many. The difference is the warm cost."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence

import typer.main

from benchmarks.speed.inputs import LOGGED_DIALOGUES, Figures, Input, MadeUp
from benchmarks.timing import COMMAND, Cost, cost, cpu_seconds
from dialog_manager.cli.main import app


def _once(used: Cost) -> Figures:
    return Figures(used.seconds, None, used.megabytes)


def repeated(one: Sequence[object], many: Sequence[object], further: float) -> Figures:
    """`one` twice and then `many`, in one process: start-ups differ by more than some of the work takes."""
    runs = [json.dumps([str(word) for word in words[len(COMMAND) :]]) for words in (one, one, many)]
    command = [sys.executable, "-m", "benchmarks.speed.repeater", *runs]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if "Compiling" in done.stderr:  # which has rows of its own
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{runs} failed: {done.stderr}")
    first, second, last = (Cost(*map(float, line.split())) for line in done.stdout.splitlines())
    fixed = second.seconds - first.seconds
    return Figures(first.seconds, (last.seconds - second.seconds - fixed) / further, last.megabytes)


def _by_size(command: Callable[[int], Sequence[object]], many: int, further: float) -> Figures:
    return repeated(command(1), command(many), further)


def imports(_: Input) -> Figures:
    return _once(
        cost(sys.executable, "-c", "import numpy, prompt_toolkit, pydantic.main, sqlalchemy", runs=3)
    )


def slowest_help(_: Input) -> Figures:
    def paths(command: object) -> list[list[str]]:
        inner = getattr(command, "commands", {})
        return [[], *([name, *path] for name, each in inner.items() for path in paths(each))]

    commands = [(*COMMAND, *path, "--help") for path in paths(typer.main.get_command(app))]
    return _once(cost(*max(commands, key=lambda command: cost(*command)), runs=3))


def compiling(given: Input, *arguments: str) -> Figures:
    """From an empty cache."""
    cache = given.folder / f"cache-{len(list(given.folder.glob('cache-*')))}"
    return _once(cost(sys.executable, "-m", *arguments, env={"DIALOG_MANAGER_CACHE": str(cache)}))


def voice(given: Input) -> Figures:
    files, seconds = list(given.recordings), list(given.recordings.values())
    one, many = (
        given.command("chat", "--voice", *some, "--replies", given.folder / "replies")
        for some in (files[:1], files * 2)
    )
    return repeated(one, many, 2 * sum(seconds) - seconds[0])


def parse_log(given: Input) -> Figures:
    lines = given.log().read_bytes().splitlines()
    return Figures(None, cpu_seconds(lambda: list(map(json.loads, lines))) / _further_turns(given))


def _further_turns(given: Input) -> int:
    return len(given.logged_turns()) - len(given.logged_turns(1))


def replay(given: Input) -> Figures:
    return _by_size(
        lambda n: given.command("replay", given.log(n), "--out", given.folder / f"{n}.json"),
        LOGGED_DIALOGUES,
        _further_turns(given),
    )


def score(given: Input) -> Figures:
    def command(dialogues: int) -> Sequence[object]:
        if not (track := given.folder / f"{dialogues}.json").exists():
            given.run("replay", given.log(dialogues), "--out", track)
        return [*COMMAND, "score", track, given.log(dialogues)]

    return _by_size(command, LOGGED_DIALOGUES, _further_turns(given))


def fit(given: Input) -> Figures:
    out = given.folder / "tracker.json"
    return _by_size(
        lambda n: given.command("fit", given.log(n), "--passes", 1, "--out", out),
        LOGGED_DIALOGUES,
        _further_turns(given),
    )


def simulate(given: Input) -> Figures:
    return _by_size(lambda n: given.command("simulate", "--text", "--dialogues", n), 301, 300)


def evaluate(given: Input) -> Figures:
    fixed = "--error-rate", 0.3, "--workers", 1
    return _by_size(lambda n: given.command("evaluate", *fixed, "--dialogues", n), 5001, 5000)


def train(given: Input) -> Figures:
    """One iteration of the default learner."""
    fixed = "--iterations", 1, "--workers", 1, "--out", given.folder / "policy.json"
    return _by_size(lambda n: given.command("train", *fixed, "--dialogues", n + 1), 4001, 4000)


def parse_table(given: MadeUp) -> Figures:
    code = "import csv, sys; list(csv.DictReader(open(sys.argv[1], encoding='utf-8')))"
    return _once(cost(sys.executable, "-c", code, given.table()))


def domain_init(given: MadeUp) -> Figures:
    return _once(cost(*COMMAND, "domain", "init", given.table(), "--out", given.folder / "init"))


def domain_check(given: MadeUp) -> Figures:
    return _once(cost(*given.command("domain", "check")))
