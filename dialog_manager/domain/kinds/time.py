"""A time of day, as `19:30`. A timetable may run on past midnight, as in `24:08`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.kinds.protocol import COMPARE, Parsed

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.venues import Column

NOON, DAY = 12 * 60, 24 * 60
_CLOCK = re.compile(r"(\d\d?)(?:[:.h]([0-5]\d)(?::00)?)? ?(?:([ap])\.? ?m\.?)?", re.ASCII)
_STAMP = re.compile(r"(.{5,}?\w)(?:T|,? at |,? )(\d\d?(?::\d\d){0,2} ?(?:[ap]\.?m\.?)?)", re.IGNORECASE)
_NAMED = {"noon": NOON, "midday": NOON, "midnight": 0}


def minutes(text: str) -> int | None:
    """Since midnight. A bare number is no time."""
    text = text.strip().lower()
    if not (clock := _CLOCK.fullmatch(text)) or not (clock[2] or clock[3]):
        return _NAMED.get(text)
    hour, minute = int(clock[1]), int(clock[2] or 0)
    if clock[3]:
        return (hour % 12 + 12 * (clock[3] == "p")) * 60 + minute if hour <= 12 else None
    return hour * 60 + minute if hour < 30 else None


def date_and_time(text: str) -> tuple[str, str] | None:
    """The two parts of a cell that holds both. One with an offset is not on the domain's clocks."""
    match = _STAMP.fullmatch(text.strip()[:80])
    return (match[1], match[2]) if match and minutes(match[2]) is not None else None


def clock(since_midnight: int) -> str:
    return "{:02}:{:02}".format(*divmod(since_midnight, 60))


def said(since_midnight: int) -> str:
    hour, minute = divmod(since_midnight % DAY, 60)
    if not minute and hour in (0, 12):
        return "noon" if hour else "midnight"
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour < 12 else 'pm'}"


class Time(Parsed):
    title = "time"
    expected = "a time such as 19:30"

    @staticmethod
    def canonical(text: str) -> str | None:
        return None if (found := minutes(text)) is None else clock(found)

    def parse(self, text: str) -> str | None:
        return self.canonical(apart[1] if (apart := date_and_time(text)) else text)

    @staticmethod
    def is_test(op: str, bound: str) -> bool:
        return op in COMPARE and minutes(bound) is not None

    @staticmethod
    def meeting(column: "Column", op: str, bound: str) -> NDArray[np.bool_]:
        return COMPARE[op](np.array(column.values, np.str_), Time.canonical(bound) or "")

    @staticmethod
    def nearest(values: Sequence[str], bound: str) -> list[str]:
        return sorted(values, key=lambda value: abs((minutes(value) or 0) - (minutes(bound) or 0)))

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        return value if (found := minutes(value)) is None else said(found)
