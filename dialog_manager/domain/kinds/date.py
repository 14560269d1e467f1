"""A day of the calendar, as `2027-03-13`."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.kinds.protocol import COMPARE, Parsed
from dialog_manager.domain.kinds.time import date_and_time
from dialog_manager.errors import DomainError

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column

# Not from `calendar`, whose names follow the machine's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
_FIGURES = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d(?:\d\d)?")


def day_of(value: str) -> date | None:
    """Of a value in canonical form."""
    try:
        return date.fromisoformat(value) if len(value) == len("2027-03-13") else None
    except ValueError:
        return None


def _day_part(text: str) -> str:
    return apart[0] if (apart := date_and_time(text)) else text.strip()


def read_date(text: str, day_first: bool) -> date | None:
    """None unless the text gives the day, the month and the year."""
    text = _day_part(text)
    if found := day_of(text):
        return found
    from dateutil import parser

    day_first = day_first and not text[:4].isdecimal()
    try:
        one, other = (
            parser.parse(text[:60], default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return one.date() if one == other and not (one.hour or one.minute) else None


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a column writes the day before the month. None if that matters and its cells do not tell."""
    pairs = {(int(m[1]), int(m[2])) for text in texts if (m := _FIGURES.fullmatch(_day_part(text)))}
    days, months = any(first > 12 for first, _ in pairs), any(second > 12 for _, second in pairs)
    return days if days != months or all(first == second for first, second in pairs) else None


def said(day: date, year: bool = False) -> str:
    return f"{WEEKDAYS[day.weekday()]} {day.day} {MONTHS[day.month - 1]}" + f" {day.year}" * year


class Date(Parsed):
    title = "date"
    expected = "a date such as 2027-03-13"

    def __init__(self, reader: "Reader") -> None:
        super().__init__(reader)
        stated = reader.slot.day_first
        if (day_first := is_day_first(reader.texts) if stated is None else stated) is None:
            raise DomainError("its dates may have the day or the month first; set day_first = true or false")
        self._day_first = day_first

    def parse(self, text: str) -> str | None:
        return day.isoformat() if (day := read_date(text, self._day_first)) else None

    @staticmethod
    def canonical(text: str) -> str | None:
        return day.isoformat() if (day := day_of(text.strip())) else None

    @staticmethod
    def is_test(op: str, bound: str) -> bool:
        return op in COMPARE and day_of(bound) is not None

    @staticmethod
    def meeting(column: "Column", op: str, bound: str) -> NDArray[np.bool_]:
        return COMPARE[op](np.array(column.values, np.str_), bound)

    @staticmethod
    def nearest(values: Sequence[str], bound: str) -> list[str]:
        wanted = day_of(bound) or date.min
        return sorted(values, key=lambda value: abs(date.fromisoformat(value) - wanted))

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        return said(day, year=True) if (day := day_of(value)) else value
