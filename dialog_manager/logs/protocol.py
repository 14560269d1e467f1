"""The requests of the turn protocol, checked and normalised."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from difflib import get_close_matches
from itertools import starmap
from operator import itemgetter
from typing import Annotated, Any, NotRequired, TypeVar

import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, with_config
from typing_extensions import TypedDict  # the only one that pydantic takes before Python 3.12

from dialog_manager.acts import (
    MAX_HYPOTHESES,
    MAX_TEXT_LENGTH,
    Acts,
    Hypothesis,
    NBest,
    Said,
    Scale,
    parse_acts,
    ranked,
)
from dialog_manager.errors import DialogManagerError, LimitError, explain
from dialog_manager.language.vendors import Utterance, is_vendor_result, log_offset, read_result, utterance_in
from dialog_manager.records import value_class

MAX_REQUEST_BYTES = 1_000_000
MAX_TOTAL_LENGTH = 50_000
"""Characters in all the texts and acts of a request, which is what the cost of a turn grows with."""
MAX_SESSION_LENGTH = 256
MAX_TURN = 2**31 - 1

_ROUNDING = 1e-12
_SURROGATE = re.compile("[\ud800-\udfff]")
_text_of, _act_of = itemgetter("text"), itemgetter("act")

Parser = Callable[[str], Acts]
Line = bytes | str | Mapping[str, Any]
AsrList = tuple[tuple[str, float], ...]
"""Distinct texts with their probabilities, best first."""


@value_class
class Request:
    """Holds exactly one of `start`, `text`, `dtmf`, and a list: `asr`, `acts` or both."""

    session: str
    text: str | None = None
    asr: AsrList | None = None
    acts: NBest | None = None
    start: bool = False
    system: Acts | None = None
    """What the user was really asked last, if the caller states it."""
    turn: int | None = None
    interrupted: str | None = None
    """The part of the last reply that was spoken before the caller cut in."""
    utterance: Utterance | None = None
    dtmf: str | None = None
    now: datetime | None = None
    position: tuple[float, float] | None = None
    rating: float | None = None
    """A verdict on the dialogue, from 0 to 1. It may also come alone."""
    weighed: bool = False
    """The acts are what an understander made of words that were certain."""

    @property
    def is_weighed(self) -> bool:
        """Whether any doubt is about what the words meant, and none about which they were."""
        certain = self.text is not None or [score for _, score in self.asr or ()] == [1]
        return self.weighed or (certain and self.acts is None)

    @property
    def only_rates(self) -> bool:
        inputs = self.text, self.asr, self.acts, self.dtmf
        return self.rating is not None and all(each is None for each in inputs)


class Wire(BaseModel):
    """JSON as it is written: no key is ignored and no type is guessed."""

    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


@with_config(Wire.model_config)
class _TextEntry(TypedDict):
    text: str
    score: NotRequired[float | None]


@with_config(Wire.model_config)
class _ActEntry(TypedDict):
    act: str
    score: NotRequired[float | None]


def _entries(key: str) -> BeforeValidator:
    """Let a bare string stand for an entry without a score, or for a list of one; and a pair for an entry."""

    def entry_of(entry: Any) -> Any:
        if isinstance(entry, (list, tuple)) and 1 <= len(entry) <= 2:
            return dict(zip((key, "score"), entry))
        return {key: entry} if isinstance(entry, str) else entry

    def spelt_out(entries: Any) -> Any:
        if isinstance(entries, (list, tuple)):
            return [entry if type(entry) is dict else entry_of(entry) for entry in entries]
        return [{key: entries}] if isinstance(entries, str) else entries

    return BeforeValidator(spelt_out)


TextEntries = Annotated[list[_TextEntry], _entries("text")]
ActEntries = Annotated[list[_ActEntry], _entries("act")]
_Latitude = Annotated[float, Field(ge=-90, le=90)]
_Longitude = Annotated[float, Field(ge=-180, le=180)]


class RequestFields(Wire):
    session: str = Field(min_length=1, max_length=MAX_SESSION_LENGTH)
    text: str | None = None
    asr: TextEntries | None = None
    acts: ActEntries | None = None
    start: bool | None = None
    scale: Scale | None = None
    system: str | None = None
    turn: int | None = Field(default=None, ge=0, le=MAX_TURN)
    interrupted: str | None = None
    utterance: Utterance | None = None
    dtmf: str | None = Field(default=None, pattern=r"^[0-9A-D*#]*$", max_length=64)
    now: str | None = Field(default=None, max_length=64)
    position: Annotated[tuple[_Latitude, _Longitude], Field(strict=False)] | None = None
    rating: float | None = Field(default=None, ge=0, le=1)

    def normalised(self, parse: Parser = parse_acts, most: float = math.inf) -> Request:
        """`most` limits the characters of all its texts and acts."""
        self._check_strings(most)
        scale = self.scale or "probability"
        return Request(
            self.session,
            self.text,
            read_field("asr", self.asr, _read_texts, scale),
            read_field("acts", self.acts, read_nbest, scale, parse),
            bool(self.start),
            read_field("system", self.system, parse),
            self.turn,
            interrupted=self.interrupted,
            utterance=self.utterance,
            dtmf=self.dtmf,
            now=read_field("now", self.now, read_moment),
            position=self.position,
            rating=self.rating,
        )

    def _check_strings(self, most: float) -> None:
        texts = [self.text or ""]
        texts += map(_text_of, self.asr or ())
        strings = [*texts, self.system or "", self.interrupted or "", *map(_act_of, self.acts or ())]
        if len(whole := "".join(strings)) > most:
            raise LimitError(
                f"the request's texts and acts have {len(whole):,} characters in all; "
                f"the limit is {most:,}, so send fewer hypotheses"
            )
        if len(whole) > MAX_TEXT_LENGTH and (longest := max(map(len, texts))) > MAX_TEXT_LENGTH:
            raise LimitError(f"a text has {longest:,} characters; the limit is {MAX_TEXT_LENGTH:,}")
        if not whole.isascii() and (broken := next(filter(_SURROGATE.search, strings), None)):
            raise DialogManagerError(f"{broken[:40]!r} holds bytes that are not text in UTF-8")


def parse_request(line: Line) -> Request:
    """Raises a `DialogManagerError` that names the key and the cause."""
    return request_fields(line).normalised(most=MAX_TOTAL_LENGTH)


def request_fields(line: Line) -> RequestFields:
    """With no limit on their total length, as a request that is already in a log needs."""
    fields = validated(RequestFields, read_object(line))
    given = [key for key in ("text", "asr", "acts", "dtmf") if getattr(fields, key) is not None]
    given += ["start"] if fields.start else []
    if fields.start and fields.rating is not None:
        raise DialogManagerError("a request holds start and rating; send the rating first")
    if not given and fields.rating is None:
        raise DialogManagerError('a request needs one of "text", "asr", "acts", "dtmf" or "start": true')
    if len(given) > 1 and given != ["asr", "acts"]:
        raise DialogManagerError(f"a request holds {' and '.join(given)}; send one of them")
    return fields


def session_of(line: Line) -> str | None:
    """The session id of a request, however bad the rest is; None if it cannot be read."""
    try:
        return RequestFields(session=read_object(line).get("session", "")).session
    except (DialogManagerError, ValidationError):
        return None


def read_object(line: Line, limit: int = MAX_REQUEST_BYTES) -> Mapping[str, Any]:
    if isinstance(line, (bytes, str)):
        if len(line) > limit:
            raise LimitError(f"more than {limit:,} bytes in one line, which is the limit")
        line = line.removeprefix(b"\xef\xbb\xbf") if isinstance(line, bytes) else line.removeprefix("\ufeff")
        try:
            line = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise DialogManagerError(f"not JSON: {error.msg} at column {error.pos + 1}") from error
    if not isinstance(line, (dict, Mapping)):  # a dict is told far sooner
        raise DialogManagerError('expected a JSON object, such as {"session": "a", "text": "hello"}')
    return line


Model = TypeVar("Model", bound=Wire)


def validated(model: type[Model], data: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(_with_own_asr(data) if "asr" in data else dict(data))
    except ValidationError as error:
        # A misspelt key also leaves one missing; the misspelling is the cause.
        for fault in error.errors(include_url=False):
            if fault["type"] == "extra_forbidden":
                raise DialogManagerError(_unknown_key(fault["loc"], model.model_fields)) from error
        raise DialogManagerError(explain(error)) from error


def _with_own_asr(data: Mapping[str, Any]) -> dict[str, Any]:
    """A vendor's result becomes the protocol's own list, which is what gets logged."""
    asr = data.get("asr")
    if isinstance(asr, str) and asr.lstrip().startswith("{"):  # as Vosk's and Azure's libraries give it
        asr = read_field("asr", asr, read_object)
    if not is_vendor_result(asr):
        return dict(data)
    if data.get("scale") == "log":
        raise DialogManagerError("scale: a vendor's result has a scale of its own; leave the key out")
    entries = [{"text": text, "score": score} for text, score in read_field("asr", asr, read_result) or ()]
    return {"utterance": utterance_in(asr), **data, "asr": entries}


def _unknown_key(path: Sequence[int | str], known: Collection[str]) -> str:
    key = str(path[-1])[:40]
    if len(path) > 1:
        return f"{'.'.join(map(str, path[:-1]))}: unknown key {key!r}"
    if close := get_close_matches(key.lower(), known, n=1):
        return f"unknown key {key!r}; did you mean {close[0]!r}?"
    return f"unknown key {key!r}; the keys are {', '.join(known)}"


Read = TypeVar("Read")


def read_field(key: str, raw: object, read: Callable[..., Read], *more: Any) -> Read | None:
    """Read an optional field, and name it in any error. `more` is passed on after it."""
    if raw is None:
        return None
    try:
        return read(raw, *more)
    except DialogManagerError as error:
        raise type(error)(f"{key}: {error}") from error


def read_moment(text: str) -> datetime:
    try:
        if (moment := datetime.fromisoformat(text)).tzinfo is not None and 1900 < moment.year < 9000:
            return moment
    except ValueError:
        pass
    raise DialogManagerError(f"{text[:40]!r} is not a time with an offset, such as 2027-03-13T10:00:00+00:00")


def read_nbest(entries: ActEntries, scale: Scale, parse: Parser) -> NBest:
    pairs = _settled([(parse(entry["act"]), entry.get("score")) for entry in entries], scale)
    return tuple(starmap(Hypothesis, pairs))


def _read_texts(entries: TextEntries, scale: Scale) -> AsrList:
    return _settled([(entry["text"], entry.get("score")) for entry in entries], scale)


def _settled(entries: list[tuple[Said, float | None]], scale: Scale) -> tuple[tuple[Said, float], ...]:
    """`ranked`, but a list that it has been through stays as it is, to the last bit.

    A rescaled sum can still be a hair above 1. Rescaled again, a logged list would differ from the one
    that was tracked, and a retry from its first try.
    """
    if scale == "log":
        offset = log_offset([score for _, score in entries if score is not None])
        entries = [(said, None if score is None else score + offset) for said, score in entries]
    elif len(entries) == 1 and entries[0][1] == 1:  # typed words, as in most of a long log
        return ((entries[0][0], 1.0),)
    else:
        scored = {said: score for said, score in entries if score is not None and 0 <= score <= 1}
        if len(scored) == len(entries) <= MAX_HYPOTHESES and sum(scored.values()) <= 1 + _ROUNDING:
            return tuple(sorted(scored.items(), key=itemgetter(1), reverse=True))
    return tuple(ranked(entries, scale))
