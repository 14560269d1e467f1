"""A DSTC call: a folder with log.json and, if it is labelled, label.json."""

from pathlib import Path
from typing import Any, TypeVar

import orjson

from dialog_manager.acts import MAX_HYPOTHESES, Acts, Hypothesis, NBest, nbest
from dialog_manager.errors import DialogManagerError, LimitError, LogError
from dialog_manager.files import read_text
from dialog_manager.logs.dialogue import Dialogue, Label, LoggedTurn
from dialog_manager.logs.dstc_acts import system_acts, user_acts, value_text

LOG = "log.json"
LABEL = "label.json"

_KINDS = {dict: "an object", list: "a list", str: "a string"}
_NUMBERS = (float, int)

Kind = TypeVar("Kind", dict, list, str)


def read_json(path: Path) -> Any:
    try:
        return orjson.loads(read_text(path, LogError))
    except orjson.JSONDecodeError as error:
        raise LogError(f"{path}:{error.lineno}: not JSON: {error.msg} at column {error.colno}") from error


def member(parent: Any, key: str, kind: type[Kind], required: bool = True) -> Kind:
    """`parent[key]`, which must be of this kind. An optional one that is missing is empty."""
    if type(parent) is not dict:
        raise LogError(f"expected an object with {key!r}")
    if type(value := parent.get(key)) is kind:
        return value
    if value is None and not required:
        return kind()
    raise LogError(f"{key!r} is missing" if value is None else f"{key!r} must be {_KINDS[kind]}")


def read_call(folder: Path, labels: bool) -> Dialogue:
    session, logged = _read_part(folder / LOG)
    truths = _read_labels(folder, session, len(logged)) if labels else [None] * len(logged)
    turns: list[LoggedTurn] = []
    reply: Acts | None = None
    reply_text = None
    # Backwards, since DSTC keeps what the system did next in the next turn.
    for number in range(len(logged), 0, -1):
        try:
            output = member(logged[number - 1], "output", dict)
            live = member(member(logged[number - 1], "input", dict), "live", dict)
            prompt = system_acts(member(output, "dialog-acts", list))
            prompt_text = member(output, "transcript", str, required=False) or None
            turns.append(
                LoggedTurn(
                    number=number,
                    prompt=prompt,
                    heard=_slu(live) if "slu-hyps" in live or "asr-hyps" not in live else None,
                    asr_entries=_asr(live) if "asr-hyps" in live else None,
                    asr_scale="log",
                    reply=reply,
                    reply_text=reply_text,
                    label=truths[number - 1],
                    prompt_text=prompt_text,
                    prompt_stated=True,
                )
            )
        except (DialogManagerError, orjson.JSONEncodeError) as error:
            raise LogError(f"{folder / LOG}: dialogue {session}, turn {number}: {error}") from error
        reply, reply_text = prompt, prompt_text
    return Dialogue(session, tuple(reversed(turns)), str(folder), is_call=True)


def _read_part(path: Path) -> tuple[str, list[Any]]:
    document = read_json(path)
    try:
        return member(document, "session-id", str), member(document, "turns", list)
    except LogError as error:
        raise LogError(f"{path}: {error}") from error


def _scored(live: dict[str, Any], key: str, kind: type[Kind]) -> list[tuple[Kind, float]]:
    entries = member(live, f"{key}s", list)
    if len(entries) > MAX_HYPOTHESES:
        raise LimitError(f"'{key}s' has {len(entries):,} hypotheses; the limit is {MAX_HYPOTHESES}")
    try:
        pairs = [(entry[key], entry["score"]) for entry in entries]
        if all(type(said) is kind and type(score) in _NUMBERS for said, score in pairs):
            return pairs
    except (KeyError, TypeError):
        pass
    raise LogError(f"each of '{key}s' needs {key!r}, {_KINDS[kind]}, and 'score', a number")


def _asr(live: dict[str, Any]) -> list[tuple[str, float]]:
    return _scored(live, "asr-hyp", str)


def _slu(live: dict[str, Any]) -> NBest:
    pairs = [(user_acts(acts), float(score)) for acts, score in _scored(live, "slu-hyp", list)]
    scores = [score for _, score in pairs]
    if min(scores, default=0) < 0:
        raise LogError(f"a score in 'slu-hyps' is {min(scores)}; they are probabilities")
    # Equal acts are one object, so identity spots repeats without the cost of hashing them.
    if len({id(acts) for acts, _ in pairs}) < len(pairs) or scores != sorted(scores, reverse=True):
        return nbest(pairs)
    total = max(1.0, sum(scores))
    return tuple([Hypothesis(acts, score / total) for acts, score in pairs])


def _read_labels(folder: Path, session: str, count: int) -> list[Label | None]:
    path = folder / LABEL
    if not path.exists():
        raise LogError(f"{folder}: dialogue {session} has no labels: {LABEL} is missing")
    labelled, turns = _read_part(path)
    if labelled != session:
        raise LogError(f"{path}: these are the labels of dialogue {labelled}, not of {session}")
    if len(turns) != count:
        raise LogError(f"{path}: dialogue {session} has {count} turns but labels for {len(turns)}")
    labels: list[Label | None] = []
    for number, turn in enumerate(turns, 1):
        try:
            labels.append(_label(turn))
        except (LogError, orjson.JSONEncodeError) as error:
            raise LogError(f"{path}: dialogue {session}, turn {number}: {error}") from error
    return labels


def _label(turn: Any) -> Label:
    goal, requested = member(turn, "goal-labels", dict), member(turn, "requested-slots", list)
    if not all(isinstance(value, str | int | float) for value in goal.values()):
        raise LogError("'goal-labels' must give one value for each slot")
    if not all(type(slot) is str for slot in requested):
        raise LogError("'requested-slots' must be a list of slots")
    acts = member(turn, "semantics", dict, required=False).get("json")
    return Label(
        {slot: value_text(value) for slot, value in goal.items()},
        member(turn, "method-label", str),
        tuple(requested),
        None if acts is None else user_acts(acts),
        member(turn, "transcription", str) if "transcription" in turn else None,
    )
