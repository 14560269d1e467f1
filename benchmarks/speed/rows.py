"""The rows of the table."""

from collections.abc import Callable
from typing import NamedTuple

from benchmarks.speed import commands
from benchmarks.speed.inputs import LARGE_ROWS, REPORTED_TURNS, SIMULATED_CALLS, Inputs
from benchmarks.speed.services import (
    OPEN_DIALOGUES,
    STEADY_RATE,
    http,
    http_audio,
    pipe,
    terminal,
    under_load,
    websocket,
    wyoming,
)
from benchmarks.timing import Cost

_LISTS = 3_000  # turns of act lists, which are quick


class Row(NamedTuple):
    title: str
    measure: Callable[[Inputs], Cost]
    since: str = "0.1"
    """The first release that can do this work."""


ROWS = {
    "first": Row("`chat`, from start to first reply", commands.first_reply),
    "typed": Row("A typed turn through `pipe`", lambda given: pipe(given, given.town())),
    "asr": Row("Ten alternatives", lambda given: pipe(given, given.recognised(), 150)),
    "acts": Row("An act list", lambda given: pipe(given, given.acts(), _LISTS)),
    "booking": Row("A booking's turn", lambda given: pipe(given, given.bookings()), "0.3"),
    "tables": Row("Four tables, MultiWOZ's turns", lambda given: pipe(given, given.several_tables()), "0.3"),
    "large": Row(f"A table of {LARGE_ROWS:,} rows", lambda given: pipe(given, given.large())),
    "terminal": Row("A typed turn in a terminal", terminal),
    "wyoming": Row("Through `wyoming`", wyoming),
    "http": Row("Through `serve`", lambda given: http(given, given.town())),
    "http-acts": Row("An act list through `serve`", lambda given: http(given, given.acts(), _LISTS)),
    "websocket": Row("Over its WebSocket", lambda given: websocket(given, given.acts(), _LISTS)),
    "bare": Row("FastAPI and a commit alone", lambda given: http(given, given.acts(), _LISTS, "bare"), "0.3"),
    "load": Row(f"{OPEN_DIALOGUES:,} dialogues in rotation", under_load),
    "wait": Row(
        f"99th percentile, {STEADY_RATE} turns a second", lambda given: under_load(given, STEADY_RATE)
    ),
    "voice": Row("A second of speech, heard and answered", http_audio, "0.3"),
    "replay": Row("`replay` of DSTC2 dev", commands.replay),
    "score": Row("`score` of that", commands.score),
    "report": Row(f"`report`, {REPORTED_TURNS:,} turns", commands.report, "0.3"),
    "fit": Row(f"`fit`, one pass, {SIMULATED_CALLS:,} calls", commands.fit),
    "evaluate": Row("`evaluate`, 50,000 dialogues", commands.evaluate),
    "train": Row("`train`, 5 iterations", lambda given: commands.train(given, "shared", "--iterations=5")),
    "nabc": Row("NABC, 3 iterations", lambda given: commands.train(given, "nabc", "--iterations=3")),
    "init": Row(f"`domain init`, {LARGE_ROWS:,} rows", commands.domain_init),
    "csv": Row("Loading that table", commands.load_table),
    "compile": Row("Filling an empty cache", commands.compiling),
}
ON_REQUEST = {
    "train-whole": Row("`train`, the whole run", lambda given: commands.train(given, "shared")),
    "nabc-whole": Row("NABC, the whole run", lambda given: commands.train(given, "nabc")),
}
"""These take minutes."""
