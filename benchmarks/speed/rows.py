"""The rows of the table, and what each is set against."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from benchmarks.speed import commands, services, streams
from benchmarks.speed.inputs import Figures

TOWN, SIZES = ("town",), ("small", "large")
EVERY = (*TOWN, *SIZES)

PEERS = {"PyDial": 9.8e-3, "Plato": 1 / 202, "real time": 1.0}
"""Seconds for a unit of work. These are stated, not measured in the run: docs/speed.md says how."""


class Row(NamedTuple):
    title: str
    measure: Callable[[Any], Figures]
    inputs: tuple[str, ...]
    unit: str = ""
    baseline: str = ""
    """A peer, or another row on the same input. Warm figures are compared where there are any."""


def _api(title: str, *arguments: str, inputs: tuple[str, ...] = SIZES, baseline: str = "say") -> Row:
    return Row(title, lambda given: streams.api(given, *arguments), inputs, "turn", baseline)


def _compiling(title: str, *arguments: str) -> Row:
    return Row(title, lambda given: commands.compiling(given, *arguments), TOWN, baseline="imports")


_OPEN = f"{services.OPEN_DIALOGUES:,} open dialogues"
_RATE = f"at {services.STEADY_RATE} turns a second"

ROWS = {
    "imports": Row("Importing the core libraries", commands.imports, TOWN),
    "help": Row("`--help`, of the slowest command", commands.slowest_help, TOWN, baseline="imports"),
    "prompt": Row("`chat`, to its prompt", partial(services.terminal, prompt_only=True), TOWN, "", "imports"),
    "compile-live": _compiling("Compiling for every kind of live dialogue", "dialog_manager.engine.warm"),
    "compile-simulation": _compiling(
        "Compiling for `evaluate` or `train`", "dialog_manager", "evaluate", "--dialogues=1"
    ),
    "say": _api("`Session.say`", "say", inputs=EVERY, baseline="PyDial"),
    "say-his": _api("The same with `his-plus`", "say", "his-plus"),
    "hear": _api("`Session.hear`, ten alternatives", "hear"),
    "act": _api("`Session.act`", "act"),
    "pipe": Row("`pipe`", streams.pipe, EVERY, "turn", "say"),
    "pipe-interpreted": Row("`pipe`, nothing compiled yet", streams.interpreted_pipe, EVERY, "turn", "say"),
    "hear-interpreted": Row(
        "The same with ten alternatives",
        partial(streams.interpreted_pipe, ten_best=True),
        TOWN,
        "turn",
        "say",
    ),
    "chat": Row("`chat`, piped", streams.chat, SIZES, "turn", "say"),
    "chat-terminal": Row("`chat`, in a terminal", services.terminal, EVERY, "turn", "say"),
    "http": Row("`serve`, HTTP", services.http, EVERY, "turn", "say"),
    "websocket": Row("`serve`, WebSocket", services.websocket, SIZES, "turn", "say"),
    "wyoming": Row("`wyoming`", services.wyoming, SIZES, "turn", "say"),
    "bare": Row("FastAPI and a commit alone", lambda given: services.load(given, "bare").full, TOWN, "turn"),
    "bare-median": Row("Its median reply", lambda given: services.load(given, "bare").median, TOWN, "reply"),
    "bare-99": Row(
        "Its 99th percentile", lambda given: services.load(given, "bare").slowest_percent, TOWN, "reply"
    ),
    "load": Row(f"`serve`, {_OPEN}", lambda given: services.load(given).full, TOWN, "turn", "bare"),
    "load-median": Row(
        f"Its median reply, {_RATE}", lambda given: services.load(given).median, TOWN, "reply", "bare-median"
    ),
    "load-99": Row(
        "Its 99th percentile", lambda given: services.load(given).slowest_percent, TOWN, "reply", "bare-99"
    ),
    "export": Row("`dialogues export`", lambda given: services.load(given).export, TOWN, "turn", "json"),
    "voice": Row(
        "`chat --voice`, from files", commands.voice, ("town", "large"), "second of audio", "real time"
    ),
    "voice-http": Row("`serve`, audio in and out", services.http_audio, TOWN, "second of audio", "real time"),
    "json": Row("`json.loads` of a log", commands.parse_log, EVERY, "turn"),
    "replay": Row("`replay --out`", commands.replay, SIZES, "turn", "json"),
    "score": Row("`score`", commands.score, SIZES, "turn", "json"),
    "fit": Row("`fit`, one pass", commands.fit, SIZES, "turn", "json"),
    "simulate": Row("`simulate --text`", commands.simulate, SIZES, "dialogue", "Plato"),
    "evaluate": Row("`evaluate`", commands.evaluate, SIZES, "dialogue", "Plato"),
    "train": Row("`train`", commands.train, SIZES, "dialogue", "Plato"),
    "csv": Row("`csv.DictReader`", commands.parse_table, SIZES),
    "init": Row("`domain init`", commands.domain_init, SIZES, baseline="csv"),
    "check": Row("`domain check`", commands.domain_check, SIZES, baseline="csv"),
}
