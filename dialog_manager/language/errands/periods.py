"""Stretches of days as callers name them: "this weekend", "next month", "in March", "since 2016"."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from dialog_manager.language.errands.dates import MONTH, SHIFTS, YEAR, month_of, year_of
from dialog_manager.language.errands.words import MEASURES, Words

_LEAD = "in|during|since|from|for|of|until|till|before|after|by|on|to|than"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_WHICH = "|".join(SHIFTS)


class Period(NamedTuple):
    start: int
    end: int
    first: date
    last: date


def _months(first: date, count: int) -> tuple[date, date]:
    return first, first + relativedelta(months=count, days=-1)


def _relative(match: re.Match[str], today: date) -> tuple[date, date]:
    shift, unit = SHIFTS.get(match["which"].lower(), 0), match["unit"].lower()
    if size := _MONTHS_IN.get(unit):
        return _months(today + relativedelta(day=1, months=shift * size - (today.month - 1) % size), size)
    monday = today + timedelta(7 * shift - today.weekday())
    return monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6)


def _named_month(match: re.Match[str], today: date, past: bool) -> tuple[date, date]:
    month, shift = month_of(match), SHIFTS.get((match["which"] or "").lower())
    if shift:
        year = today.year + shift * (shift * (month - today.month) <= 0)
    else:
        year = today.year - (month > today.month) if past else today.year + (month < today.month)
    return _months(date(year_of(match, today) or year, month, 1), 1)


def take_periods(words: Words, today: date) -> list[Period]:
    """Once the single days are taken, in the order said."""
    found = []
    for match in words.each(rf"\b(?:(?P<which>{_WHICH}) )?{MONTH}{YEAR}"):
        # "May" and "march" are also verbs.
        if match["which"] or match["year"] or words.before(match.start(), _LEAD) or len(match["month"]) > 5:
            found.append(
                Period(*match.span(), *_named_month(match, today, bool(words.before(match.start(), "since"))))
            )
            words.strike(*match.span())
    for match in words.each(
        rf"\b(?P<which>{_WHICH}|the(?= week)) (?P<unit>week(?:end)?|month|quarter|year)\b"
    ):
        found.append(Period(*match.span(), *_relative(match, today)))
        words.strike(*match.span())
    for match in words.each(rf"\b(?:19[5-9]|20[0-4])\d\b(?![:.]\d| ?{MEASURES})"):
        if words.before(match.start(), "in|during|since|on|year"):  # "by 2030" may be a time
            found.append(Period(*match.span(), *_months(date(int(match[0]), 1, 1), 12)))
            words.strike(*match.span())
    return sorted(found)
