"""A logged call as a script, whose checks are what happened in it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from dialog_manager.acts import NAME, NONE, NULL, Act, format_acts
from dialog_manager.errors import DialogManagerError
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.logs.entry import read_entry
from dialog_manager.logs.protocol import Request
from dialog_manager.logs.turn_log import nbest_json
from dialog_manager.moves import find, items_of
from dialog_manager.review.player import misses

_PINNED = ("answer", "handover", "help", "options", "count", "cancel")


def script_lines(dialogue: Dialogue, label: str) -> Iterator[str]:
    yield f"[{re.sub(r'[^A-Za-z0-9_-]+', '-', label)}] Call {_one_line(dialogue.id)}"
    day = None
    for turn in dialogue.turns:
        if turn.now and turn.now.date() != day:
            day = turn.now.date()
            yield f"  @now {turn.now.isoformat(timespec='seconds')}"
        checks = "; ".join(each for each in _checks(turn) if ";" not in each and each.isprintable())
        yield f"  {_stated(turn)}{_entry(turn)}" + (f" => {checks}" if checks else "")
        if turn.reply_text:
            yield f"  # {_one_line(turn.reply_text)}"
    yield ""


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)


def _stated(turn: LoggedTurn) -> str:
    """The question that was answered, so that the script outlives a policy that asks in another order."""
    prompt = turn.prompt or ()
    asks = (
        len(prompt) == 1 and prompt[0].type in ("request", "confirm", "select") and len(prompt[0].items) < 3
    )
    text = format_acts(prompt)
    return f"{{{text}}} " if (asks or turn.prompt_stated) and ")}" not in text and text.isprintable() else ""


def _entry(turn: LoggedTurn) -> str:
    """Plain words where they would be read back as just that, and otherwise a request in JSON."""
    text = turn.text
    if text and text.isprintable() and not re.search(r"=>|^[#@{]", text.strip()) and not turn.position:
        with suppress(DialogManagerError):
            if read_entry(text, "-") == Request("-", text):
                return text
    worded = text is not None or turn.dtmf is not None or (turn.asr is not None and turn.asr_use != "beside")
    fields: dict[str, Any] = {
        "text": text,
        "asr": turn.asr,
        "acts": None if worded else nbest_json(turn.understood or turn.heard or ()),
        "dtmf": turn.dtmf,
        "position": turn.position,
    }
    line = orjson.dumps({key: value for key, value in fields.items() if value is not None}).decode()
    return line.replace("=>", r"=\u003e")


def _checks(turn: LoggedTurn) -> Iterator[str]:
    moves = turn.reply or ()
    said = turn.said or moves
    if turn.heard and turn.heard[0].acts != NULL:
        yield f"hears {format_acts(turn.heard[0].acts)}"
    names = [item for item in items_of(moves, "inform") if item.slot.rpartition(".")[2] == NAME]
    if names and names[-1].value == NONE:
        yield f"act {Act('inform', (names[-1],))}"
    elif names and turn.venue is not None:
        yield f"offers {names[-1]}"
    yield from misses(moves, said)
    yield from (f"act {act if act.type == 'answer' else act.type}" for act in moves if act.type in _PINNED)
    if done := items_of(moves, "done"):
        yield f"does {done[0].slot} {', '.join(map(str, items_of(said, 'agreed')))}".rstrip()
    if find(moves, "bye"):
        yield "ends"
