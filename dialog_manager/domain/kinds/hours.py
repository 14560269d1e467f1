"""Opening hours, as people write them.

A value is the cell's own text. One that cannot be read as a week, such as "April to September", is told as
it stands, and meets no wish. A wish is a day, a time or both: `="Tu 19:00"` is open then, `>="Tu 20:00"`
open until then, and `<="Tu 09:00"` open by then.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.domain.kinds.text import Text
from dialog_manager.domain.kinds.time import DAY, NOON, clock, minutes

if TYPE_CHECKING:
    from dialog_manager.domain.venues import Column

Spell = tuple[int, int]
"""From opening to closing, in minutes since the midnight before it opened."""
Week = tuple[tuple[Spell, ...], ...]
"""Each day's spells, from Monday."""

DAYS = tuple(day[:2] for day in WEEKDAYS)
_DAY = r"\b(?:mon?|tu(?:es?)?|we(?:d(?:nes|s)?)?|th(?:u(?:rs?)?)?|fri?|sa(?:t(?:ur)?)?|sun?)(?:days?)?\b\.?"
_TIME = r"(?:(?:12 ?)?(?:noon|midday|midnight)|\d\d?(?:[:.h]?[0-5]\d)?(?: ?[ap](?:\.? ?m\b\.?|\b))?)"
_TO = r" ?(?:[-–—]|to|through|thru|until|till?) ?"
_PART = re.compile(
    rf"""(?P<always>24/7|24\ ?h(?:ou)?rs?|24h|always|all\ day) | (?P<closed>closed|off|shut)
       | (?P<every>daily|every\ ?day|all\ week|(?:7|seven)\ days(?:\ a\ week)?) | week(?P<part>day|end)s?
       | (?-x:(?P<first>{_DAY})(?:{_TO}(?P<last>{_DAY}))?)
       | (?-x:(?P<opens>{_TIME}){_TO}(?P<closes>{_TIME}))""",
    re.VERBOSE,
)
_JOINT = re.compile(r"(?:[ ,&/+]|and|on|from)*")
_FILLER = re.compile(r"\b(?:it|is|opens?|from|on|and|while|when|normally|except|but|hours|only|\w)\b|\W")
_HOLIDAYS = re.compile(r"\b(?:ph off|closed (?:on )?(?:public |bank )?holidays)\b")
_WISH = re.compile(rf"({'|'.join(DAYS)})? ?(\d\d:[0-5]\d)?")


@lru_cache(maxsize=4096)
def read_week(text: str) -> Week | None:
    """A day that is not named is closed, and what is said of a day later replaces what was said before."""
    text = _HOLIDAYS.sub("", text[:1000].lower())
    if _FILLER.sub("", _PART.sub(" ", text)) or not (groups := _groups(text)):
        return None
    week: list[tuple[Spell, ...]] = [()] * 7
    if isinstance(groups[0], tuple) and (len(groups) == 1 or isinstance(groups[1], tuple)):
        groups.insert(0, list(range(7)))  # "9-5, closed on Sunday"
    if len(groups) % 2 and "except" in text:
        groups.append(())
    for pair in zip(groups[::2], [*groups[1::2], None]):
        days, spells = pair if isinstance(pair[0], list) else pair[::-1]
        if not (isinstance(days, list) and isinstance(spells, tuple)):
            return None
        for day in days:
            week[day] = spells
    return tuple(week) if any(week) or len(groups) > 2 or len(groups[0]) == 7 else None


def _groups(text: str) -> list[list[int] | tuple[Spell, ...]]:
    """The runs of days, as lists, and of spells, as tuples."""
    groups: list[list[int] | tuple[Spell, ...]] = []
    end = 0
    for part in _PART.finditer(text):
        last = groups[-1] if groups and _JOINT.fullmatch(text, end, part.start()) else None
        if days := _days(part):
            groups[len(groups) - isinstance(last, list) :] = [last + days if isinstance(last, list) else days]
        elif part["closed"]:
            groups.append(())
        elif (spell := (0, DAY) if part["always"] else _spell(part["opens"], part["closes"])) is None:
            return []
        elif isinstance(last, tuple) and last:
            groups[-1] = (*last, _after(last[-1], spell))
        else:
            groups.append((spell,))
        end = part.end()
    return groups


def _days(part: re.Match[str]) -> list[int]:
    if part["first"]:
        first, last = (
            DAYS.index(name[:2].title()) for name in (part["first"], part["last"] or part["first"])
        )
        return [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    return list({"day": range(5), "end": range(5, 7)}.get(part["part"], range(7 if part["every"] else 0)))


def _after(before: Spell, spell: Spell) -> Spell:
    """In "12-3, 7-10" the second spell is in the evening."""
    opens, closes = spell
    if before[0] <= opens or opens < 6 * 60:
        return spell
    return opens + NOON, closes + NOON * (closes <= opens + NOON)


def _reading(text: str) -> tuple[int | None, bool]:
    """A time, and whether it is plain which half of the day it is in."""
    text = re.sub(r"^12 ?(?=[nm])", "", text)
    text = re.sub(r"(?<=[ap])$", "m", re.sub(r"^(\d\d?)(\d\d)\b", r"\1:\2", text))
    found = minutes(f"{text}:00" if text.isdecimal() else text)
    return found, text.startswith("0") or not text[-1].isdecimal() or (found or 0) >= NOON + 60


def _spell(first: str, last: str) -> Spell | None:
    (opens, opens_plain), (closes, closes_plain) = _reading(first), _reading(last)
    if opens is None or closes is None:
        return None
    whole_clock = closes_plain and last[-1].isdecimal()
    if not (opens_plain or whole_clock) and opens < 7 * 60 and not (closes_plain and opens < closes <= NOON):
        opens += NOON
    twelve_hours = not (closes_plain or (opens_plain and first[-1].isdecimal() and ":" in last))
    while closes <= opens + 60 * (twelve_hours and opens < NOON - 60):  # "8-9" is a long day
        closes += NOON if twelve_hours else DAY
    return opens, closes


def of_day(week: Week, day: int) -> str:
    """One day's hours, as a value."""
    spells = ", ".join(f"{clock(opens)}-{clock(closes % DAY)}" for opens, closes in week[day])
    return f"{DAYS[day]} {spells or 'closed'}"


def wish(day: int | None, time: int | None) -> str:
    return " ".join(([] if day is None else [DAYS[day]]) + ([] if time is None else [clock(time)]))


def read_wish(value: str) -> tuple[int | None, int | None] | None:
    if not value.strip() or not (match := _WISH.fullmatch(value)):
        return None
    return DAYS.index(match[1]) if match[1] else None, minutes(match[2] or "")


def is_open(week: Week, day: int | None, time: int | None, op: str = "=") -> bool:
    """With no day, on some day; with no time, at some time."""
    if day is None:
        return any(is_open(week, each, time, op) for each in range(7))
    if time is None:
        return bool(week[day])
    if op in ("<", "<="):
        return any(opens < time + (op == "<=") for opens, _ in week[day])
    if op != "=":  # "until two" is in the night that follows
        return any(closes > time + DAY * (time < 5 * 60) - (op == ">=") for _, closes in week[day])
    overnight = any(time + DAY < closes for _, closes in week[day - 1])
    return overnight or any(opens <= time < closes for opens, closes in week[day])


class Hours(Text):
    title = "opening hours"

    @staticmethod
    def is_test(op: str, bound: str) -> bool:
        return op != "!=" and read_wish(bound) is not None

    @staticmethod
    def meeting(column: "Column", op: str, bound: str) -> NDArray[np.bool_]:
        day, time = read_wish(bound) or (None, None)
        weeks = map(read_week, column.values)
        return np.array([week is not None and is_open(week, day, time, op) for week in weeks], np.bool_)
