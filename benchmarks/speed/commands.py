"""Programs that run to their end, on one unit of work and on many. The difference is the warm cost."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import orjson
import typer.main
from filelock import FileLock

from benchmarks.speed.inputs import LOGGED_DIALOGUES, Figures, Input, MadeUp
from benchmarks.timing import COMMAND, Cost, cost, cpu_seconds
from dialog_manager import compiled
from dialog_manager.cli.main import app


def _once(used: Cost) -> Figures:
    return Figures(used.seconds, None, used.megabytes)


def _figures(one: Cost, many: Cost, further: float) -> Figures:
    return Figures(one.seconds, (many.seconds - one.seconds) / further, many.megabytes)


def _by_size(command: Callable[[int], Sequence[object]], many: int, further: float) -> Figures:
    """The first run may compile, so the cold figure is the better of two."""
    return _figures(cost(*command(1), runs=2), cost(*command(many)), further)


def _by_lines(command: Sequence[object], lines: Sequence[bytes], **env: str) -> Figures:
    one, many = (cost(*command, typed=b"\n".join(some), env=env) for some in (lines[:1], lines))
    return _figures(one, many, len(lines) - 1)


def _turns_in(log: Path) -> list[dict]:
    return [turn for turn in map(orjson.loads, log.read_bytes().splitlines()) if turn["turn"]]


def imports(_: Input) -> Figures:
    return _once(
        cost(sys.executable, "-c", "import numpy, prompt_toolkit, pydantic.main, sqlalchemy", runs=3)
    )


def slowest_help(_: Input) -> Figures:
    def paths(command: object) -> list[list[str]]:
        inner = getattr(command, "commands", {})
        return [[], *([name, *path] for name, each in inner.items() for path in paths(each))]

    return _once(max(cost(*COMMAND, *path, "--help", runs=2) for path in paths(typer.main.get_command(app))))


def compiling(given: Input, *arguments: str) -> Figures:
    """From an empty cache."""
    cache = given.folder / f"cache-{len(list(given.folder.glob('cache-*')))}"
    return _once(cost(sys.executable, "-m", *arguments, env={"DIALOG_MANAGER_CACHE": str(cache)}))


def api(given: Input, method: str, *tracker: str) -> Figures:
    """`hear` gets five alternatives, each but the first with a word left out. `act` gets simulated lists."""
    turns: list[tuple[str, object]] = [(each["session"], each["text"]) for each in given.requests()]
    if method == "hear":
        turns = [(name, _alternatives(str(text).split())) for name, text in turns]
    if method == "act":
        turns = [(turn["session"], turn["heard"]) for turn in _turns_in(given.log())]
    command = [sys.executable, "-m", "benchmarks.speed.caller", method, given.domain, *tracker]
    return _by_lines(command, list(map(orjson.dumps, turns)))


def _alternatives(words: list[str]) -> list[str]:
    return [" ".join(words[:at] + words[at + 1 :]) for at in (len(words), *range(4))]


def pipe(given: Input) -> Figures:
    return _by_lines(given.command("pipe"), list(map(orjson.dumps, given.requests())))


def interpreted_pipe(given: Input) -> Figures:
    """The lock keeps the background compiler from filling the cache."""
    (empty := given.folder / "empty" / compiled.cache_folder().name).mkdir(parents=True)
    with FileLock(empty / "warm.lock"):
        lines = list(map(orjson.dumps, given.requests(100)))
        return _by_lines(given.command("pipe"), lines, DIALOG_MANAGER_CACHE=str(empty.parent))


def piped_chat(given: Input) -> Figures:
    """One long conversation."""
    return _by_lines(given.command("chat"), [each["text"].encode() for each in given.requests(900)])


def voice(given: Input) -> Figures:
    files, seconds = list(given.recordings), list(given.recordings.values())
    one, many = (
        cost(*given.command("chat", "--voice", *some, "--replies", given.folder / "replies"))
        for some in (files[:1], files * 4)
    )
    return _figures(one, many, 4 * sum(seconds) - seconds[0])


def parse_log(given: Input) -> Figures:
    lines = given.log().read_bytes().splitlines()
    return Figures(None, cpu_seconds(lambda: list(map(json.loads, lines))) / _further_turns(given))


def _further_turns(given: Input) -> int:
    return len(_turns_in(given.log())) - len(_turns_in(given.log(1)))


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
