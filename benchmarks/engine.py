"""Start-up, turn time, replay time and memory, each against a floor that is measured in the same run.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.engine
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import pexpect

from dialog_manager import DialogManager, compiled
from dialog_manager.acts import nbest
from dialog_manager.domain.domain import Domain
from dialog_manager.engine import warm
from dialog_manager.engine.plugins import find_tracker
from dialog_manager.engine.state import DialogueState

RUNS = 3
COMMAND = [sys.executable, "-m", "dialog_manager"]
DIALOGUES = (
    ("I'm looking for somewhere to eat", "chinese or thai", "not too pricey", "what's the address?", "bye"),
    ("a bar with live jazz please", "anywhere is fine", "is it cheap?", "anything else", "thanks, goodbye"),
    ("we need a hotel with at least 3 stars", "by the river", "no, in the north", "how much is it", "bye"),
    ("tell me about Little Delhi", "phone number and address", "a resturant near the castle instead", "bye"),
)
# A child's peak memory counts its parent's at the fork, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(*command: str | Path, stdin: Path = Path(os.devnull), runs: int = RUNS) -> Cost:
    costs = []
    for _ in range(runs):
        with stdin.open() as lines:
            printed = subprocess.check_output([sys.executable, "-c", _MEASURE, *command], stdin=lines)
        costs.append(Cost(*map(float, printed.split())))
    return min(costs)


def show(name: str, value: float, unit: str, floor: float, megabytes: float | None = None) -> None:
    memory = "" if megabytes is None else f"{megabytes:6.0f} MB"
    print(f"{name:<48}{value:8.2f} {unit:<6}{value / floor:7.2f} x{memory}", flush=True)


def first_prompt(cache: Path, state: Path) -> tuple[float, float]:
    """Seconds to the prompt in a terminal, and from a line typed at once to its reply."""
    environment = os.environ | {"DIALOG_MANAGER_CACHE": str(cache), "XDG_STATE_HOME": str(state)}
    started = time.perf_counter()
    chat = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "chat"], env=environment)
    chat.delaybeforesend = None
    chat.expect("You:")
    prompted = time.perf_counter()
    chat.sendline("a cheap indian place")
    chat.expect("System:")
    answered = time.perf_counter()
    chat.close()
    return prompted - started, answered - prompted


def start_up(folder: Path) -> None:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import numpy, sqlalchemy, prompt_toolkit, pydantic"], check=True)
    floor = time.perf_counter() - started
    show("importing the libraries", floor, "s", floor)
    filled = min(first_prompt(compiled.cache_folder().parent, folder) for _ in range(RUNS))
    for name, (prompt, reply) in (("filled", filled), ("empty", first_prompt(folder / "cache", folder))):
        show(f"first prompt, {name} cache", prompt, "s", floor)
        show("  and the first reply", reply, "s", floor)
    deadline = time.monotonic() + 120
    while not any(folder.glob("cache/*/ready")) and time.monotonic() < deadline:
        time.sleep(0.5)  # the compiler that the chat started would disturb the other timings


def median_ms(steps: Iterable[Callable[[], object]]) -> float:
    times = []
    for step in steps:
        started = time.perf_counter()
        step()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def turns() -> None:
    manager = DialogManager.load()

    def steps() -> Iterable[Callable[[], object]]:
        for dialogue in DIALOGUES * 50:
            session = manager.session()
            yield from (lambda text=text, session=session: session.say(text) for text in dialogue)

    with compiled.interpreted():
        floor = median_ms(steps())
    show("text-to-text turn, interpreted", floor, "ms", floor)
    show("text-to-text turn, compiled", median_ms(steps()), "ms", floor)


def update_ms(folder: Path, size: int) -> float:
    path = folder / f"ontology_{size}.json"
    slots = {"food": [f"food {n}" for n in range(size)], "area": ["north", "south"]}
    path.write_text(
        json.dumps({"informable": slots, "requestable": [*slots], "system_requestable": [*slots]})
    )
    domain = Domain.load(path)
    lists = [nbest([(f"inform(food=food {n})", 0.5), (f"inform(food=food {n + 1})", 0.3)]) for n in range(8)]
    state = DialogueState(domain, find_tracker(domain, "buds").make(domain))

    def steps() -> Iterable[Callable[[], object]]:
        for _ in range(500):
            state.clear()
            yield from (lambda heard=heard: state.listen(heard) for heard in lists)

    return median_ms(steps())


def values(folder: Path) -> None:
    floor = update_ms(folder, 10)
    show("tracking a turn, 10 values in the slot", 1000 * floor, "us", 1000 * floor)
    show("tracking a turn, 10,000 values", 1000 * update_ms(folder, 10_000), "us", 1000 * floor)


def pipe(folder: Path) -> None:
    floor = None
    for sessions in (2_000, 20_000):
        path = folder / "requests.jsonl"
        requests = (
            {"session": str(n), "text": text} for n in range(sessions) for text in DIALOGUES[n % 4][:2]
        )
        path.write_text("\n".join(map(json.dumps, requests)))
        seconds, megabytes = cost(*COMMAND, "pipe", stdin=path, runs=1)
        show(
            f"pipe, {sessions:,} sessions of two turns",
            seconds,
            "CPU s",
            floor := floor or seconds,
            megabytes,
        )


def replay(folder: Path) -> None:
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        print("set DIALOG_MANAGER_CORPORA to the folder of the public corpora to time replay")
        return
    root = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "dstc2/dstc2_test"
    flist, out = root / "scripts/config/dstc2_test.flist", folder / "track.json"
    parse = "import json, sys\nfor path in sys.argv[1:]: json.load(open(path))"
    floor, megabytes = cost(sys.executable, "-c", parse, *root.glob("data/*/*/log.json"))
    show("json.load of the DSTC2 test logs", floor, "CPU s", floor, megabytes)
    for name, arguments, runs in (
        ("replay --out", [flist], RUNS),
        ("replay --out --tracker focus", [flist, "--tracker", "focus"], RUNS),
        ("replay --out --asr", [flist, "--asr"], 1),
        ("replay --out, ten times the corpus", [flist] * 10, 1),
    ):
        seconds, megabytes = cost(*COMMAND, "replay", *arguments, "--out", out, runs=runs)
        show(name, seconds, "CPU s", floor, megabytes)


def main() -> None:
    compiled.fill_cache(warm.exercise)
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "start": start_up,
            "turns": lambda _: turns(),
            "values": values,
            "pipe": pipe,
            "replay": replay,
        }
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
