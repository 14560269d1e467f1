"""Times, dates, opening hours and distances in words."""

from collections.abc import Sequence
from itertools import groupby

from dialog_manager.acts import Item
from dialog_manager.domain.kinds import hours
from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.domain.kinds.time import DAY, said
from dialog_manager.language.grammar import listed

_TIME_BOUNDS = {"<": "before {}", "<=": "by {}", ">": "after {}", ">=": "at {} or later"}
_DATE_BOUNDS = {"<": "before {}", "<=": "by {}", ">": "after {}", ">=": "on {} or later"}
_OPEN = {"=": "at", "<": "before", "<=": "by", ">": "after", ">=": "until"}


def bounds(kind: str, items: Sequence[Item], shown: Sequence[str]) -> str:
    """For "leaving ...". `shown` are the items' values in words."""
    if len(items) == 2 and items[0].op[0] != items[1].op[0]:
        return "between {} and {}".format(*(shown if items[0].op[0] == ">" else shown[::-1]))
    forms = _TIME_BOUNDS if kind == "time" else _DATE_BOUNDS
    return listed([forms[item.op].format(value) for item, value in zip(items, shown)])


def opening_wish(item: Item) -> str:
    """For "open ..."."""
    day, time = hours.read_wish(item.value or "") or (None, None)
    parts = [] if time is None else [f"{_OPEN.get(item.op, 'at')} {said(time)}"]
    return " ".join(parts + ([] if day is None else [f"on {WEEKDAYS[day]}"])) or item.value or ""


def opening_hours(value: str) -> str | None:
    """For "it is ...". None if they cannot be read."""
    day, _, rest = value.partition(" ")
    if day in hours.DAYS and rest == "closed":
        return f"closed on {WEEKDAYS[hours.DAYS.index(day)]}"
    if (week := hours.read_week(value)) is None:
        return None
    days: dict[tuple[hours.Spell, ...], list[int]] = {}
    for number, spells in enumerate(week):
        days.setdefault(spells, []).append(number)
    parts = [f"{_spells(spells)} {_days(numbers)}" for spells, numbers in days.items() if spells]
    return (
        "open " + (", and ".join([", ".join(parts[:-1]), parts[-1]]) if parts[1:] else parts[0])
        if parts
        else "closed"
    )


def _spells(spells: Sequence[hours.Spell]) -> str:
    return listed(
        ["all day" if spell == (0, DAY) else f"from {said(spell[0])} to {said(spell[1])}" for spell in spells]
    )


def _days(numbers: Sequence[int]) -> str:
    if len(numbers) == 7:
        return "every day"
    names = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        days = [WEEKDAYS[number] for _, number in run]
        names += [f"{days[0]} to {days[-1]}"] if len(days) > 2 else days
    return f"on {listed(names)}"


def distance(metres: int) -> str:
    return (
        f"{max(10, round(metres, -1))} metres"
        if metres < 995
        else f"{metres / 1000:,.{int(metres < 9950)}f} kilometres"
    )
