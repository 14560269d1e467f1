"""A record of the turn log: a request of the turn protocol, with what came of it."""

from collections.abc import Mapping
from dataclasses import field
from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple, get_args

import orjson
from pydantic import ConfigDict

from dialog_manager.acts import Acts, NBest, format_acts, parse_acts, parse_logged_acts
from dialog_manager.errors import DialogManagerError, LogError, newer_format
from dialog_manager.language.turn_taking import Passed
from dialog_manager.language.vendors import Utterance
from dialog_manager.logs.dialogue import Label
from dialog_manager.logs.effect import Effect, EffectFields
from dialog_manager.logs.protocol import (
    MAX_REQUEST_BYTES,
    ActEntries,
    AsrList,
    Line,
    Request,
    RequestFields,
    TextEntries,
    Wire,
    read_field,
    read_moment,
    read_nbest,
    read_object,
    request_fields,
    validated,
)
from dialog_manager.records import value_class

FORMAT = 2
RATED = "rating"
"""The `passed` of the reply to a rating."""
MAX_RECORD_BYTES = 16 * MAX_REQUEST_BYTES


class Chosen(NamedTuple):
    """A decision as it is logged."""

    action: str
    options: tuple[tuple[str, float], ...]
    reason: str


@value_class
class Turn:
    """Turn 0 is the greeting. In a bare request or a captured reply, what the line lacks is None."""

    session: str
    turn: int | None = None
    text: str | None = None
    """What the user typed. What the system said is `reply`."""
    asr: AsrList | None = None
    acts: NBest | None = None
    system: Acts | None = None
    """What the user was asked, only where the caller stated it."""
    heard: NBest | None = None
    """The list that was tracked."""
    act: Acts | None = None
    reply: str | None = None
    venue: str | None = None
    """The key of the venue offered."""
    ended: bool = False
    policy: str | None = None
    tracker: str | None = None
    label: Label | None = None
    time: str | None = field(default=None, compare=False)
    """When the turn was taken, in ISO 8601."""
    understood: NBest | None = None
    """The list before its references were resolved, if it had any."""
    decision: Chosen | None = None
    said: Acts | None = None
    """The acts with their remarks, if there were any."""
    parameters: str | None = None
    """A hash of the policy's and the tracker's numbers."""
    interrupted: str | None = None
    utterance: Utterance | None = None
    words: AsrList | None = None
    """The texts as turn-taking left them, if it changed them."""
    delivered: Acts | None = None
    """What the user heard of the last reply, if they cut it short."""
    passed: str | None = None
    """Why this was no turn of the dialogue, if it was none."""
    dtmf: str | None = None
    now: datetime | None = None
    """Only where the caller stated it."""
    position: tuple[float, float] | None = None
    effect: Effect | None = None
    rating: float | None = None
    """A verdict on the dialogue, given with this turn or after it."""

    @property
    def taken(self) -> datetime | None:
        try:
            return read_moment(self.time) if self.time else None
        except DialogManagerError:  # another logger may write its own kind of time
            return None

    @property
    def moment(self) -> datetime | None:
        """What "today" and "now" meant in this turn."""
        return self.now or self.taken

    @property
    def has_input(self) -> bool:
        return self.text is not None or self.asr is not None or self.acts is not None or self.dtmf is not None

    @property
    def is_silent(self) -> bool:
        """Whether the user gave no words and no acts."""
        if self.acts or self.dtmf or self.passed or (self.text or "").strip():
            return False
        return not any(text.strip() for text, _ in (self.asr if self.words is None else self.words) or ())

    def answers(self, request: Request) -> bool:
        """Whether the request has the body that this turn was made from, as a retry does."""
        mine = (self.text, self.asr, self.acts, self.system)
        same_cut = (self.interrupted, self.utterance) == (request.interrupted, request.utterance)
        return (
            same_cut
            and self.dtmf == request.dtmf
            and mine == (request.text, request.asr, request.acts, request.system)
        )

    def to_dict(self) -> dict[str, Any]:
        acts = _list_json(self.acts)
        decision = self.decision
        fields = {
            "format": FORMAT,
            "session": self.session,
            "turn": self.turn,
            "start": self.turn == 0 or None,
            "time": self.time,
            "text": self.text,
            "asr": texts_json(self.asr),
            "acts": acts,
            "system": _notation(self.system),
            "dtmf": self.dtmf,
            "now": self.now and self.now.isoformat(),
            "position": self.position and list(self.position),
            "interrupted": self.interrupted,
            "utterance": self.utterance,
            "words": texts_json(self.words),
            "delivered": _notation(self.delivered),
            "passed": self.passed,
            "understood": _list_json(self.understood),
            "heard": acts if self.heard is self.acts else _list_json(self.heard),
            "decision": decision and decision._asdict() | {"options": dict(decision.options)},
            "act": _notation(self.act),
            "said": _notation(self.said),
            "effect": self.effect and self.effect.to_dict(),
            "reply": self.reply,
            "venue": self.venue,
            "ended": self.ended,
            "rating": self.rating,
            "policy": self.policy,
            "tracker": self.tracker,
            "parameters": self.parameters,
            "label": self.label and _label_json(self.label),
        }
        return _present(fields)

    def to_json(self) -> bytes:
        """One line, without its line break."""
        return orjson.dumps(self.to_dict())

    @classmethod
    def from_json(cls, line: Line) -> "Turn":
        """Read a record, a bare request or a reply of the turn protocol."""
        try:
            return _read(read_object(line, MAX_RECORD_BYTES))
        except DialogManagerError as error:
            raise LogError(str(error)) from error


def nbest_json(hypotheses: NBest) -> list[dict[str, Any]]:
    """An N-best list as the protocol writes it."""
    return [{"act": format_acts(each.acts), "score": float(each.score)} for each in hypotheses]


def _list_json(hypotheses: NBest | None) -> list[dict[str, Any]] | None:
    return None if hypotheses is None else nbest_json(hypotheses)


def texts_json(texts: AsrList | None) -> list[dict[str, Any]] | None:
    return None if texts is None else [{"text": text, "score": score} for text, score in texts]


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _notation(acts: Acts | None) -> str | None:
    return None if acts is None else format_acts(acts)


def _label_json(label: Label) -> dict[str, Any]:
    goal, acts = dict(label.goal) if label.states_goal else None, _notation(label.acts)
    fields = {"goal": goal, "method": label.method, "requested": label.requested, "acts": acts}
    return _present(fields | {"transcription": label.transcription})


class _LabelFields(Wire):
    model_config = ConfigDict(strict=False, coerce_numbers_to_str=True)  # people write "stars": 4

    goal: dict[str, str | None] = {}  # noqa: RUF012 (pydantic copies it)
    method: str | None = None
    requested: tuple[str, ...] = ()
    acts: str | None = None
    transcription: str | None = None

    def converted(self) -> Label:
        acts = read_field("acts", self.acts, parse_acts)
        stated = "goal" in self.model_fields_set
        return Label(_present(self.goal), self.method, self.requested, acts, self.transcription, stated)


class _DecisionFields(Wire):
    action: str
    options: dict[str, float]
    reason: str

    def converted(self) -> Chosen:
        return Chosen(self.action, tuple(self.options.items()), self.reason)


class _RecordFields(RequestFields):
    format: int = FORMAT
    heard: ActEntries | None = None
    act: str | None = None
    reply: str | None = None
    venue: str | None = None
    ended: bool = False
    policy: str | None = None
    tracker: str | None = None
    label: _LabelFields | None = None
    time: str | None = None
    understood: ActEntries | None = None
    decision: _DecisionFields | None = None
    said: str | None = None
    parameters: str | None = None
    words: TextEntries | None = None
    delivered: str | None = None
    passed: str | None = None
    effect: EffectFields | None = None


_KEYS = frozenset(_RecordFields.model_fields)
_OF_TURN_TAKING = ("words", "delivered", "passed", "interrupted", "utterance")
_SINCE_FORMAT_2 = (
    "time",
    "understood",
    "decision",
    "said",
    "parameters",
    "effect",
    "dtmf",
    "now",
    "position",
    "rating",
    *_OF_TURN_TAKING,
)


def _migrated(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """In the present format. Before it, keys of these names could only be another logger's own."""
    if data.get("format") == FORMAT:
        return data
    return {
        key: value
        for key, value in data.items()
        if key not in _SINCE_FORMAT_2 or ("format" not in data and _is_of_request(key, value))
    }


def _is_of_request(key: str, value: Any) -> bool:
    """A bare request and a captured reply state no format, and may hold these."""
    if key in ("interrupted", "dtmf"):
        return isinstance(value, str)
    if key == "now":
        return isinstance(value, str) and Turn("", time=value).moment is not None
    if key == "rating":
        return type(value) in (int, float) and 0 <= value <= 1
    if key == "position":
        return isinstance(value, list) and len(value) == 2
    return value in {"utterance": get_args(Utterance), "passed": get_args(Passed)}.get(key, ())


def logged_session(data: Mapping[str, Any]) -> Any:
    """Other systems number their sessions."""
    return str(session) if type(session := data.get("session")) is int else session


def _own_keys(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """Without what a logger adds, such as the time. A key that may be a misspelling stays, to be refused."""
    if _KEYS.issuperset(data) and isinstance(data.get("session"), str):
        return data
    kept = {
        key: value
        for key, value in data.items()
        if key in _KEYS or ((meant := _likely_meant(key[:40])) is not None and meant not in data)
    }
    return kept | {"session": logged_session(data)} if "session" in data else kept


@lru_cache(maxsize=256)
def _likely_meant(key: str) -> str | None:
    return next(iter(get_close_matches(key.lower(), _KEYS.difference(_SINCE_FORMAT_2), 1, 0.75)), None)


def _read(data: Mapping[str, Any]) -> Turn:
    if fault := newer_format(data.get("format"), FORMAT):
        raise LogError(fault)
    data = _migrated(data)
    if "act" in data and "heard" in data and "format" not in data and "reply" not in data:
        # A captured reply: its `text` is the system's, and its belief follows from the rest.
        known = {key: value for key, value in data.items() if key in _KEYS}
        data = known | {"text": None, "reply": data.get("text"), "venue": None}
    data = _own_keys(data)
    fields = validated(_RecordFields, data)
    if fields.heard is not None or (fields.turn == 0 and fields.act is not None):
        request = fields.normalised(parse_logged_acts)
    else:
        request = request_fields({k: data[k] for k in RequestFields.model_fields if k in data}).normalised()
    words = fields.words
    turn = Turn(
        session=request.session,
        turn=0 if request.start else request.turn,
        text=request.text,
        asr=request.asr,
        acts=request.acts,
        system=request.system,
        heard=read_field("heard", fields.heard, read_nbest, "probability", parse_logged_acts),
        time=fields.time,
        understood=read_field("understood", fields.understood, read_nbest, "probability", parse_logged_acts),
        decision=fields.decision.converted() if fields.decision else None,
        said=read_field("said", fields.said, parse_logged_acts),
        parameters=fields.parameters,
        interrupted=request.interrupted,
        utterance=request.utterance,
        words=None if words is None else tuple((each["text"], each.get("score") or 0.0) for each in words),
        delivered=read_field("delivered", fields.delivered, parse_logged_acts),
        passed=fields.passed,
        dtmf=request.dtmf,
        now=request.now,
        position=request.position,
        rating=request.rating,
        effect=fields.effect.converted() if fields.effect else None,
        act=read_field("act", fields.act, parse_logged_acts),
        reply=fields.reply,
        venue=fields.venue,
        ended=fields.ended,
        policy=fields.policy,
        tracker=fields.tracker,
        label=read_field("label", fields.label, _LabelFields.converted),
    )
    if turn.turn == 0 and turn.has_input:
        raise LogError("turn 0 is the greeting and takes no input; the user's turns count from 1")
    return turn
