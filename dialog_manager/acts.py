"""Dialogue acts, their Cambridge notation, and N-best lists."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NoReturn, TypeVar

from dialog_manager.errors import ActError, LimitError
from dialog_manager.records import value_class

DONTCARE = "dontcare"
NONE = "none"  # in a system act: `name=none` is "nothing matches", `phone=none` an empty cell
NAME = "name"
BOTH = " + "  # in a value: `drinks=beer + wine` is a venue that has each of them
THIS = ""  # the slot of `inform(=dontcare)`: whichever was just asked about

MAX_HYPOTHESES = 200
MAX_ACT_LENGTH = 10_000
MAX_ITEMS = MAX_ACT_LENGTH // 2  # all that an act of that length can hold
MAX_TEXT_LENGTH = 10_000

# fmt: off
USER_ACT_TYPES = (
    "hello", "inform", "request", "confirm", "affirm", "negate", "deny", "reqalts", "reqmore", "repeat",
    "restart", "help", "ack", "thankyou", "bye", "null", "silence",
    "options", "count", "unknown", "unsupported", "pick",
    "perform", "cancel", "handover", "prefer", "about", "later",
)
REMARKS = frozenset((
    "lead", "noted", "ignored", "inapplicable", "new", "asked", "yes", "no", "unmet", "mark", "namesakes",
    "relax", "unrecorded", "examples", "kept", "total", "continued", "attempt", "standing",
    "focus", "next", "distance", "nobody", "acting", "again", "agreed", "because", "besides",
    "dated", "doubt", "dropped", "unfinished", "unusable",
))
"""What the system says around its moves. `language/message.py` gives the meaning of each."""
OUTCOMES = ("done", "failed", "unconfirmed", "propose", "invalid", "cannot", "lacking")
# fmt: on
ACT_TYPES = frozenset((*USER_ACT_TYPES, "select", "confreq", "answer", *OUTCOMES, *REMARKS))
RANGE_OPERATORS = ("<", "<=", ">", ">=")

Scale = Literal["probability", "log"]


@dataclass(frozen=True, slots=True)
class Item:
    """`food=thai`, `stars>=3`, or with no value the bare `phone`."""

    slot: str
    value: str | None = None
    op: str = "="

    def __str__(self) -> str:
        return _written(self.slot, self.op, self.value)


@dataclass(frozen=True, slots=True)
class Act:
    type: str
    items: tuple[Item, ...] = ()

    def __str__(self) -> str:
        return format_acts((self,))


Acts = tuple[Act, ...]
"""All that one speaker does in a turn."""


@value_class
class Hypothesis:
    acts: Acts
    score: float = 1.0


NBest = tuple[Hypothesis, ...]
"""Distinct hypotheses, best first. What their scores leave below 1 is "something else was said"."""

NULL: Acts = (Act("null"),)
GREETING: Acts = (Act("hello"),)

_PLAIN = re.compile(r"[\w.+-]+(?: [\w.+-]+)*|\d\d:\d\d")
_QUOTED = r""" "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+'(?=\s*[,)=!<>]) """
_OPENING = re.compile(r"\s*([\w.-]++)\s*\(\s*")
_ITEM = re.compile(
    rf"""\s*+ (?P<slot> {_QUOTED} | [^,()|"=!<>]*+ ) \s*+
         (?: (?P<op> != | <= | >= | = | < | > ) \s*+ (?P<value> {_QUOTED} | [^,()|"=]*+ ) \s*+ )?""",
    re.VERBOSE | re.DOTALL,
)
_JOINT = re.compile(r"\s*(\||\Z)")


def _quoted(text: str, always: bool = False) -> str:
    if not always and _PLAIN.fullmatch(text):
        return text
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


@lru_cache(maxsize=4096)
def _written(slot: str, op: str, value: str | None) -> str:
    if value is None:
        return _quoted(slot)
    always = slot.rpartition(".")[2] == NAME and value not in (NONE, DONTCARE)
    return f"{slot and _quoted(slot)}{op}{_quoted(value, always)}"


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return re.sub(r"\\(.)", r"\1", text[1:-1], flags=re.DOTALL)
    return text


def format_acts(acts: Acts) -> str:
    texts = []
    for act in acts or NULL:  # a turn writes a dozen acts, and `str` on each part would cost twice as much
        texts.append(f"{act.type}({','.join([_written(i.slot, i.op, i.value) for i in act.items])})")
    return "|".join(texts)


@lru_cache(maxsize=4096)
def parse_acts(text: str) -> Acts:
    """Read `type(slot=value,slot!=value,slot)|...`. An empty text is `null()`."""
    if len(text) > MAX_ACT_LENGTH:
        raise LimitError(f"an act has {len(text):,} characters; the limit is {MAX_ACT_LENGTH:,}")
    return _parse(text)


def parse_logged_acts(text: str) -> Acts:
    """What we wrote may be longer than what we take: quotes are added, and an answer holds a whole cell."""
    if len(text) <= MAX_ACT_LENGTH:
        return parse_acts(text)
    acts = _parse(text)
    if (size := sum(len(act.items) or 1 for act in acts)) > MAX_ITEMS:
        raise LimitError(f"an act has {size:,} items; the limit is {MAX_ITEMS:,}")
    return acts


def _parse(text: str) -> Acts:
    if not text.strip():
        return NULL
    acts, at = [], 0
    while True:
        act, at = _parse_act(text, at)
        acts.append(act)
        if not (joint := _JOINT.match(text, at)):
            _fail(text, at, "expected '|' or the end")
        if not joint[1]:
            return tuple(acts)
        at = joint.end()


def _parse_act(text: str, at: int) -> tuple[Act, int]:
    if not (opening := _OPENING.match(text, at)):
        _fail(text, at, "expected an act such as inform(slot=value)")
    if (act_type := opening[1].lower()) not in ACT_TYPES:
        _fail(text, opening.start(1), f"unknown act type {opening[1][:40]!r}")
    items, at = [], opening.end()
    while not text.startswith(")", at):
        match = _ITEM.match(text, at)
        assert match, "every part of the pattern is optional"
        slot, at = _unquoted(match["slot"]), match.end()
        if text.startswith('"', at):
            _fail(text, at, "a quote is not closed, or stands inside a word")
        if match["op"] and not match["value"].strip():
            _fail(text, at, f"expected a value after {match['op']!r}")
        if match["op"]:
            items.append(Item(THIS if slot == "this" else slot, _unquoted(match["value"]), match["op"]))
        elif slot:
            items.append(Item(slot))
        if text.startswith(",", at):
            at += 1
        elif not text.startswith(")", at):
            _fail(text, at, "expected ',' or ')'")
    return Act(act_type, tuple(items)), at + 1


def _fail(text: str, at: int, cause: str) -> NoReturn:
    shown = text if len(text) <= 80 else f"...{text[max(0, at - 40) : at + 40]}..."
    raise ActError(f"{cause} at column {at + 1} of {shown!r}")


Said = TypeVar("Said", bound=Hashable)


def ranked(
    entries: Sequence[tuple[Said, float | None]], scale: Scale = "probability"
) -> list[tuple[Said, float]]:
    """A recogniser's list, of acts or of texts, as distinct entries with probabilities, best first.

    Repeats add up and a sum above 1 is rescaled. Entries without a score share what the others leave,
    each half as much as the one before.
    """
    if len(entries) > MAX_HYPOTHESES:
        raise LimitError(f"an N-best list has {len(entries):,} hypotheses; the limit is {MAX_HYPOTHESES}")
    given = _probabilities([score for _, score in entries if score is not None], scale)
    unscored = len(entries) - len(given)
    share = max(0.0, 1 - sum(given)) / (1 - 0.5**unscored) if unscored else 0.0
    scores = iter(given)
    merged: dict[Said, float] = {}
    for said, score in entries:
        if score is None:
            share /= 2
        merged[said] = merged.get(said, 0.0) + (share if score is None else next(scores))
    return sorted(((said, min(p, 1.0)) for said, p in merged.items()), key=lambda entry: -entry[1])


def _probabilities(scores: list[float], scale: Scale) -> list[float]:
    for score in scores:
        if math.isnan(score) or score == math.inf:
            raise ActError(f"a score is {score}; scores must be finite numbers")
        if score < 0 and scale != "log":
            raise ActError(f'a score is {score}, below 0; for natural logs add "scale": "log"')
    if scale == "log":
        peak = max([0.0, *scores])
        scores = [math.exp(score - peak) for score in scores]
    elif (peak := max([1.0, *scores])) > 1:
        scores = [score / peak for score in scores]
    total = max(1.0, sum(scores))
    return [score / total for score in scores]


def nbest(entries: Iterable[tuple[str | Acts, float | None]], scale: Scale = "probability") -> NBest:
    """An N-best list from (acts or their notation, score) pairs as they come."""
    parsed = [(parse_acts(acts) if isinstance(acts, str) else acts or NULL, s) for acts, s in entries]
    return tuple(Hypothesis(acts, score) for acts, score in ranked(parsed, scale))
