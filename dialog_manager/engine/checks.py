"""Why the values given for an action cannot be used."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds import hours
from dialog_manager.domain.kinds.protocol import COMPARE
from dialog_manager.domain.kinds.time import minutes
from dialog_manager.domain.ontology import Slot

Fault = tuple[str, Item]
"""The input to ask for again, and the reason."""


def fault_in(action: Action, values: Mapping[str, str], now: datetime, week: hours.Week | None) -> Acts:
    """The first, as `invalid(time=23:30)|because(closed="Su 12:00-22:00")`."""
    for slot, reason in (*_out_of_range(action, values), *_untimely(action, values, now, week)):
        return Act("invalid", (Item(slot, values[slot]),)), Act("because", (reason,))
    return ()


def _out_of_range(action: Action, values: Mapping[str, str]) -> Iterator[Fault]:
    for name, slot in action.inputs.items():
        measure: Callable[[str], Any] = (
            float if slot.kind == "number" else minutes if slot.kind == "time" else str
        )
        for key, limit, op in (("min", slot.min, "<"), ("max", slot.max, ">")):
            if name in values and limit and COMPARE[op](measure(values[name]), measure(limit)):
                yield name, Item(key, limit)


def _is_ahead(slot: Slot, value: str | None, today: str) -> bool:
    """Whether an input is a day on which something is to happen, as a date of birth or of purchase is not.

    A `max` that has passed asks for an earlier day, and a `min` that has passed allows one.
    """
    if slot.kind != "date" or (slot.max and slot.max <= today):
        return False
    return not slot.min or slot.min >= today or (value or "") > today


def _untimely(
    action: Action, values: Mapping[str, str], now: datetime, week: hours.Week | None
) -> Iterator[Fault]:
    earliest = now.date()
    dates = [
        name
        for name, slot in action.inputs.items()
        if _is_ahead(slot, values.get(name), earliest.isoformat())
    ]
    for name in (name for name in dates if name in values):
        if (own := date.fromisoformat(values[name])) < earliest:
            yield name, Item("past") if own < now.date() else Item("min", earliest.isoformat())
        earliest = own
    timed = action.of_kind("time") or ""
    day = date.fromisoformat(values[dates[0]]) if dates and dates[0] in values else None
    at = minutes(values.get(timed, ""))
    if day and at is not None:
        from dateutil.tz import datetime_exists

        moment = datetime.combine(min(day, date(9998, 1, 1)), time(), now.tzinfo) + timedelta(minutes=at)
        if moment < now.replace(second=0, microsecond=0):
            yield timed, Item("past")
        if not datetime_exists(moment):
            yield timed, Item("skipped")
    if week and day and not hours.is_open(week, day.weekday(), at):
        yield timed if week[day.weekday()] else dates[0], Item("closed", hours.of_day(week, day.weekday()))
