"""Dates, times and opening hours, as a person says them."""

import re

from dialog_manager.domain.kinds.date import MONTHS, WEEKDAYS
from dialog_manager.language.numerals import in_words

_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth", "twenty": "twentieth", "thirty": "thirtieth"}

_DASH = r" ?[-–—] ?"
_SHORT_DAY = r"(?:Mon|Tues?|Weds?|Thu(?:rs?)?|Fri|Sat|Sun)"
_ANY_DAY = rf"(?:{'|'.join(WEEKDAYS)}|{_SHORT_DAY}|Mo|Tu|We|Th|Fr|Sa|Su)"
_MONTH = rf"(?:{'|'.join(MONTHS)}|(?:{'|'.join(month[:3] for month in MONTHS)}|Sept)\b\.?)"
_HALF = r" ?([apAP])(?:\.[mM]\b(?:\.(?! [A-Z]|$))?|[mM]\b)"
_HOUR = r"(?<![\w.:,£$€])(2[0-4]|[01]?\d)"
_WITH_HALF = re.compile(rf"{_HOUR}(?:[:.]([0-5]\d))?{_HALF}")
_ON_THE_CLOCK = re.compile(rf"{_HOUR}:([0-5]\d)(?::[0-5]\d)?(?![\d:])")
_TIME = r"(?:\d\d?(?::\d\d)?(?: ?[ap]\.?m\.?)?|noon|midnight)"
_SPAN = re.compile(rf"(?<![\w.:-])({_TIME}){_DASH}({_TIME})(?![\w-])", re.I)


def said_hours(cell: str) -> str:
    """A cell of opening hours, in which "Sun" is no star, "10.30" no decimal and "9-5" no sum."""
    cell = re.sub(r"(?<![\d.])(\d\d?)[.h]([0-5]\d)\b(?!\.\d)", r"\1:\2", cell)
    cell = re.sub(rf"\b([0-2]\d)([0-5]\d){_DASH}([0-2]\d)([0-5]\d)\b", r"\1:\2-\3:\4", cell)
    cell = re.sub(rf"\b({_ANY_DAY})\b\.?", lambda match: _in_full(match[1], WEEKDAYS), cell, flags=re.I)
    return re.sub(rf"(?<=\w){_DASH}(?=\w)", " to ", re.sub(r"(?<=day)/(?=\w)", " and ", cell))


def said_times(text: str) -> str:
    """Those that their shape gives away, in any text."""
    if not re.search(r"[-–—\d]", text):  # as in most replies
        return text
    text = re.sub(r"\b24 ?[/x] ?7\b", "twenty-four seven", text)
    text = re.sub(r"\b(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(T|\b)", _iso_date, text)
    text = re.sub(r"(?<![\d/.])(\d\d?)([/.])(\d\d?)\2(\d{4})\b", _figures_date, text)
    text = re.sub(
        rf"(?<![\d:.])([12]?\d|3[01])(?:st|nd|rd|th)? ({_MONTH})(?: (\d{{4}}))?(?!\w)", _day_first, text
    )
    text = re.sub(
        rf"\b({_MONTH}) ([12]?\d|3[01])(?:st|nd|rd|th)?\b(?![:.]\d)(?:, (\d{{4}})\b)?", _month_first, text
    )
    text = re.sub(rf"\b({_ANY_DAY})\.?{_DASH}({_ANY_DAY})\b", _days_span, text)
    text = _SPAN.sub(lambda m: m[0] if (m[1] + m[2]).isdecimal() else f"{m[1]} to {m[2]}", text)
    text = _WITH_HALF.sub(lambda m: _clock(int(m[1]), int(m[2] or 0), m[3].lower()), text)
    return _on_the_clock(text)


def in_pairs(digits: str) -> str:
    """Four digits as a year or a house number is said."""
    first, last = digits[:2], digits[2:]
    if digits[1:3] == "00" and (digits[0] == "2" or last == "00"):
        return _number(int(digits))
    return f"{_number(int(first))} {'hundred' if last == '00' else _minutes(int(last))}"


def _on_the_clock(text: str) -> str:
    """An hour up to 12 is of the morning only if the text shows that it counts to 24."""
    counts_on = any(int(hour) > 12 or hour.startswith("0") for hour, _ in _ON_THE_CLOCK.findall(text))

    def said(match: re.Match[str]) -> str:
        half = "p" if 12 <= int(match[1]) < 24 else "a"
        return _clock(int(match[1]), int(match[2]), half if counts_on else "")

    return _ON_THE_CLOCK.sub(said, text)


def _clock(hour: int, minute: int, half: str) -> str:
    if not minute and half and hour % 12 == 0:
        return "noon" if half == "p" else "midnight"
    said = f"{_number(hour % 12 or 12)} {_minutes(minute)}".strip()
    return f"{said} {half.upper()}M" if half else said if minute else f"{said} o'clock"


def _minutes(minute: int) -> str:
    return "" if not minute else f"{'oh ' * (minute < 10)}{_number(minute)}"


def _iso_date(match: re.Match[str]) -> str:
    return _date(int(match[3]), MONTHS[int(match[2]) - 1], match[1]) + (" at " if match[4] else "")


def _figures_date(match: re.Match[str]) -> str:
    """Where the day cannot be told from the month, the figures are read as they stand."""
    first, second = int(match[1]), int(match[3])
    day, month = max(first, second), min(first, second)
    if 1 <= month <= 12 and (12 < day <= 31 or day == month):
        return _date(day, MONTHS[month - 1], match[4])
    return f"{_number(first)}, {_number(second)}, {in_pairs(match[4])}"


def _day_first(match: re.Match[str]) -> str:
    if re.match(r" [A-Z]", match.string[match.end() :]) and not match[0].endswith("."):
        return match[0]  # "12 May Street"
    date = _date(int(match[1]), _in_full(match[2], MONTHS), match[3])
    date += "." * (match[0].endswith(".") and match.end() == len(match.string))
    return date.removeprefix("the ") if match.string.endswith("the ", 0, match.start()) else date


def _month_first(match: re.Match[str]) -> str:
    year = f", {in_pairs(match[3])}" if match[3] else ""
    return f"{_in_full(match[1], MONTHS)} {_ordinal(int(match[2]))}{year}"


def _days_span(match: re.Match[str]) -> str:
    return f"{_in_full(match[1], WEEKDAYS)} to {_in_full(match[2], WEEKDAYS)}"


def _date(day: int, month: str, year: str | None) -> str:
    return f"the {_ordinal(day)} of {month}" + (f" {in_pairs(year)}" if year else "")


def _ordinal(number: int) -> str:
    *tens, last = _number(number).split()
    return " ".join((*tens, _ORDINALS.get(last, f"{last}th")))


def _number(number: int) -> str:
    return " ".join(in_words(str(number)).split())


def _in_full(short: str, names: tuple[str, ...]) -> str:
    return next((name for name in names if name.lower().startswith(short.lower()[:3])), short)
