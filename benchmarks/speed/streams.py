"""Programs that answer each line of their input: a caller of the API, `pipe`, and a piped chat."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence

import orjson

from benchmarks.speed.inputs import TURNS, Figures, Input
from benchmarks.speed.services import timed


def _line_by_line(
    command: Sequence[object], lines: Sequence[bytes], echoed: bool = False, **env: str
) -> Figures:
    """A chat has `echoed` what it was told, after the greeting, before it replies."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | env}
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(list(map(str, command)), stderr=errors, **options) as process,
    ):

        def send(line: bytes) -> None:
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            if echoed:
                next((each for each in process.stdout if each.startswith(b"You:")), None)
            if not (reply := process.stdout.readline()) or b'"error":' in reply:
                errors.seek(0)
                raise RuntimeError(f"{command} failed: {reply!r} {errors.read().decode()}")

        return timed(process.pid, send, lines)


def api(given: Input, method: str, *tracker: str) -> Figures:
    """`hear` gets ten alternatives, each but the first with a word changed. `act` gets simulated lists."""
    turns: list[tuple[str, object]] = [(each["session"], each["text"]) for each in given.requests()]
    if method == "hear":
        turns = [(name, _alternatives(str(text).split())) for name, text in turns]
    if method == "act":
        turns = [(turn["session"], turn["heard"]) for turn in given.logged_turns()[: TURNS + 1]]
    command = [sys.executable, "-m", "benchmarks.speed.caller", method, given.domain, *tracker]
    return _line_by_line(command, list(map(orjson.dumps, turns)))


def _alternatives(words: list[str]) -> list[str]:
    changes = [(-at % len(words), other) for other in ("", "the", "north") for at in (1, 2, 3)]
    return [" ".join(words), *(" ".join([*words[:at], other, *words[at + 1 :]]) for at, other in changes)]


def pipe(given: Input) -> Figures:
    return _line_by_line(given.command("pipe"), list(map(orjson.dumps, given.requests())))


def interpreted_pipe(given: Input, ten_best: bool = False) -> Figures:
    """An empty cache, and few turns: the compiler that they start has too little time to matter."""
    requests: list[dict] = given.requests(50)
    for request in requests if ten_best else ():
        request["asr"] = _alternatives(request.pop("text").split())
    lines = list(map(orjson.dumps, requests))
    return _line_by_line(
        given.command("pipe"), lines, DIALOG_MANAGER_CACHE=str(given.folder / f"empty-{ten_best}")
    )


def chat(given: Input) -> Figures:
    """One long conversation."""
    return _line_by_line(
        given.command("chat"), [each["text"].encode() for each in given.requests()], echoed=True
    )
