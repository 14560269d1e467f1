"""A simulated caller who makes one or two searches, and then a booking."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import dropwhile

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, NULL, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.reply import Reply
from dialog_manager.moves import by_slot, failed_search, find, inform, items_of, offered_name

NOW = datetime.fromisoformat("2027-03-01T09:00:00+00:00")
INPUT_VALUES = {
    "number": [str(count) for count in range(1, 11)],
    # Some venues close on Mondays.
    "date": [f"{NOW + timedelta(days):%F}" for days in range(1, 15) if days % 7],
    "time": [f"{hour}:{minute:02}" for hour in range(18, 22) for minute in range(0, 60, 15)],
    "person": [
        f"{first} {last}"
        for first in ("Ada", "Ben", "Cho", "Dev", "Eva")
        for last in ("Lee", "Okafor", "Ruiz", "Shah")
    ],
}


@dataclass(frozen=True)
class Habits:
    overlooks: float = 0.1
    """The chance of missing a wrong value in an offer or a read-back; a fifth of it, if checked alone."""
    curt: float = 0.5
    """The chance of a bare "no" to a wrong value."""
    talkative: float = 0.4
    """The chance of giving one more value than was asked for, and then one more."""


class ErrandCaller:
    """Wants a venue of another kind half of the time, and then one at which to do the domain's action."""

    def __init__(self, domain: Domain, habits: Habits, generator: np.random.Generator) -> None:
        self._domain, self._habits, self._random = domain, habits, generator
        action, parent = next(iter(domain.actions.values())), domain.ontology.parent or ""
        kinds = [domain.venues.cell(row, parent)[0] for row in range(len(domain.venues))]
        bookable = np.isin(kinds, action.section.applies_to)
        rows = [generator.choice(np.flatnonzero(among)) for among in (~bookable, bookable)]
        rows = rows[generator.integers(2) :]
        self._searches = [self._wishes(int(row), parent) for row in rows]
        self.inputs = {
            name: str(generator.choice(INPUT_VALUES[slot.kind])) for name, slot in action.inputs.items()
        }
        self.venue: str | None = None
        """The one that they have agreed to book at."""
        self.is_served = True
        """Whether every venue that they took meets their wishes."""
        self._wrong: list[Item] = []
        self._last: Acts = NULL

    def _wishes(self, row: int, parent: str) -> dict[str, str]:
        cells = {slot: self._domain.venues.cell(row, slot) for slot in self._domain.ontology.goal_slots}
        others = [slot for slot, cell in cells.items() if len(cell) == 1 and slot not in (NAME, parent)]
        return {
            slot: cells[slot][0]
            for slot in (parent, *map(str, self._random.choice(others, 2, replace=False)))
        }

    def _happens(self, chance: float) -> bool:
        return bool(self._random.random() < chance)

    def _told(self, values: Mapping[str, str], first: str | None = None) -> Act:
        slots = [first or next(iter(values))]
        while len(slots) < min(3, len(values)) and self._happens(self._habits.talkative):
            slots.append(next(slot for slot in values if slot not in slots))
        return inform(*(Item(slot, values[slot]) for slot in slots))

    def answer(self, reply: Reply) -> Acts:
        if not find(reply.acts, "repeat"):
            self._last = self._answer(reply)
        return self._last

    def _answer(self, reply: Reply) -> Acts:
        acts = reply.acts
        if reply.venue and offered_name(acts) not in (None, self.venue) and (objection := self._judge(reply)):
            return objection
        wishes, booking = self._searches[0], self.venue is not None
        if asked := [item.slot for item in items_of(acts, "request") if item.value is None]:
            if answer := self._asked_for(asked[0]):
                return (answer,)
        elif checked := items_of(acts, "confirm") or items_of(acts, "select"):
            wanted = {**wishes, **self.inputs, NAME: self.venue or ""} if booking else wishes
            return self._verdict(checked, wanted, find(acts, "select") is not None)
        if (search := failed_search(acts)) is not None:
            if corrections := self._corrections(search):
                return (inform(*corrections),)
            if booking:
                return (inform(Item(NAME, self.venue)),)
        return (self._told(self.inputs if booking else wishes),)

    def _asked_for(self, slot: str) -> Act | None:
        wishes, booking = self._searches[0], self.venue is not None
        if booking and slot in self.inputs:
            return self._told(dict(dropwhile(lambda entry: entry[0] != slot, self.inputs.items())))
        if booking and slot == "change":
            return inform(*self._wrong[:1] or [Item(NAME, self.venue)])
        if slot in wishes:
            return self._told(wishes, slot)
        return inform(Item(slot, DONTCARE)) if slot in self._domain.ontology.slots else None

    def _corrections(self, search: Iterable[Item]) -> list[Item]:
        """What they want of each slot that a failed search had wrong, the refusals first."""
        wishes = self._searches[0]
        wrong = [
            item for item in search if item.slot != NAME and item != Item(item.slot, wishes.get(item.slot))
        ]
        slots = by_slot(sorted(wrong, key=lambda item: item.op != "!="))
        return [Item(slot, wishes.get(slot, DONTCARE)) for slot in slots]

    def _judge(self, reply: Reply) -> Acts:
        """An objection to a new offer; or they take it, and go on to what is next."""
        wishes, row = self._searches[0], reply.venue or {}
        if self.venue is not None:
            return (inform(Item(NAME, self.venue)),)
        cells = {slot: cell if isinstance(cell, list) else [cell] for slot, cell in row.items()}
        unmet = [slot for slot, value in wishes.items() if value not in cells.get(slot, ())]
        if noticed := [slot for slot in unmet if not self._happens(self._habits.overlooks)]:
            return (inform(*(Item(slot, wishes[slot]) for slot in noticed)),)
        self.is_served &= not unmet
        if self._searches[1:]:
            self._searches.pop(0)
            return (inform(*(Item(*pair) for pair in self._searches[0].items())),)
        self.venue = offered_name(reply.acts)
        return ()

    def _verdict(self, checked: tuple[Item, ...], wanted: Mapping[str, str], selects: bool) -> Acts:
        self._wrong = [
            Item(item.slot, wanted.get(item.slot, DONTCARE))
            for item in checked
            if item.value != wanted.get(item.slot, DONTCARE)
        ]
        if selects:
            return (inform(Item(checked[0].slot, wanted.get(checked[0].slot, DONTCARE))),)
        missed = self._habits.overlooks / (1 if checked[1:] else 5)
        noticed = [item for item in self._wrong if not self._happens(missed)]
        if not noticed:
            return (Act("affirm"),)
        if self.venue is None and any(item.slot in self.inputs for item in checked):
            return Act("negate"), self._told(self._searches[0])
        return (Act("negate"),) if self._happens(self._habits.curt) else (Act("negate"), inform(noticed[0]))
