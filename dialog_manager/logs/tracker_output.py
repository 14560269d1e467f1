"""DSTC tracker output: a tracker's belief after each turn of each dialogue."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from dialog_manager.errors import LogError
from dialog_manager.files import FileKind, decoded, replacing
from dialog_manager.logs.dstc_calls import member, read_json

Scores = Mapping[str, float]
Joint = Sequence[tuple[Mapping[str, str], float]]

_NUMBERS = (float, int)
_ROUNDING = 1e-9
_OPENING = re.compile(r'(?<!\\)"sessions"\s*:\s*\[\s*(\]|\{.*?"(session-id|goal-labels)")', re.DOTALL)

TRACKER_OUTPUT = FileKind(
    "tracker output", lambda opening: _OPENING.search(decoded(opening)), private=True, refusal=LogError
)


class TurnOutput(NamedTuple):
    """What a distribution leaves below 1 is "no value"."""

    goal: Mapping[str, Scores]
    method: Scores
    requested: Scores
    joint: Joint | None = None
    """(value of each slot, score) pairs. None: the product of the marginals."""


class DialogueOutput(NamedTuple):
    id: str
    turns: Sequence[TurnOutput]


@contextmanager
def write_tracker_output(
    path: Path, dataset: str = ""
) -> Iterator[Callable[[str, Iterable[TurnOutput]], None]]:
    """Gives `write(dialogue_id, turns)`. Nothing is held back, and the file appears only once it is whole."""
    started, separator = time.perf_counter(), b"\n"

    def write(dialogue_id: str, turns: Iterable[TurnOutput]) -> None:
        nonlocal separator
        session = {"session-id": dialogue_id, "turns": [_turn_json(turn) for turn in turns]}
        file.write(separator + orjson.dumps(session, option=orjson.OPT_SERIALIZE_NUMPY))
        separator = b",\n"

    with replacing(path, TRACKER_OUTPUT) as file:
        file.write(b'{"dataset":%b,"sessions":[' % orjson.dumps(dataset))
        yield write
        file.write(b'\n],"wall-time":%.6f}\n' % (time.perf_counter() - started))


def _turn_json(turn: TurnOutput) -> dict[str, Any]:
    written: dict[str, Any] = {
        "goal-labels": turn.goal,
        "method-label": turn.method,
        "requested-slots": turn.requested,
    }
    if turn.joint is not None:
        # An empty hypothesis never matches the empty goal; the mass that is left unassigned does.
        written["goal-labels-joint"] = [{"slots": goal, "score": score} for goal, score in turn.joint if goal]
    return written


def read_tracker_output(path: Path) -> list[DialogueOutput]:
    document = read_json(path)
    place = f"{path}: not DSTC tracker output"
    try:
        dialogues = []
        for position, session in enumerate(member(document, "sessions", list), 1):
            place = f"{path}: session {position}"
            dialogue_id, turns = member(session, "session-id", str), []
            for number, turn in enumerate(member(session, "turns", list), 1):
                place = f"{path}: dialogue {dialogue_id}, turn {number}"
                turns.append(_read_turn(turn))
            dialogues.append(DialogueOutput(dialogue_id, turns))
    except LogError as error:
        raise LogError(f"{place}: {error}") from error
    return dialogues


def _read_turn(turn: Any) -> TurnOutput:
    joint = None
    goal = member(
        turn, "goal-labels", dict, required=type(turn) is not dict or "goal-labels-joint" not in turn
    )
    if turn.get("goal-labels-joint") is not None:
        joint = [_read_joint(entry) for entry in member(turn, "goal-labels-joint", list)]
    return TurnOutput(
        {slot: _read_scores(goal, slot) for slot in goal},
        _read_scores(turn, "method-label"),
        _read_scores(turn, "requested-slots"),
        joint,
    )


def _read_scores(parent: dict[str, Any], key: str) -> Scores:
    scores = member(parent, key, dict, required=False)
    for name, score in scores.items():
        if type(score) not in _NUMBERS or score < -_ROUNDING:
            raise LogError(f"{key}: the score of {name!r} is {score!r:.40}, not a probability")
    return scores


def _read_joint(entry: Any) -> tuple[dict[str, str], float]:
    goal, score = member(entry, "slots", dict), entry.get("score")
    if type(score) not in _NUMBERS or score < -_ROUNDING:
        raise LogError(f"goal-labels-joint: a score is {score!r:.40}, not a probability")
    if not all(type(value) is str for value in goal.values()):
        raise LogError("goal-labels-joint: 'slots' must give one string for each slot")
    return goal, score
