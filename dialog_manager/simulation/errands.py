"""Simulated errands: one or two searches and then a booking, through the fitted errors and a real session."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, NULL, Act, Acts, Hypothesis, Item, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.observation import ITEM, Move
from dialog_manager.domain.ontology import Slot
from dialog_manager.domain.venues import Column
from dialog_manager.engine.reply import Reply
from dialog_manager.engine.session import Session
from dialog_manager.engine.setup import Setup
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import failed_search, find, inform, items_of, merged, offered_name
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.chance import seeds
from dialog_manager.simulation.channel import Channel, arbitrary_rivals
from dialog_manager.simulation.fitted_errors import ErrorModel, recognise
from dialog_manager.simulation.simulator import shipped_errors

NOW = datetime.fromisoformat("2027-03-01T09:00:00+00:00")
MOST_TURNS = 30
_VALUES = {
    "number": [str(count) for count in range(1, 11)],
    "date": [
        f"{NOW + timedelta(days):%F}" for days in range(1, 15) if days % 7
    ],  # some venues close on Mondays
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


class Outcome(NamedTuple):
    success: bool
    actions: int
    wrong: int
    """Actions with a value that the caller did not want."""
    turns: int


class ErrandCaller:
    """Wants a venue of another kind half of the time, and then one at which to do the domain's action."""

    def __init__(self, domain: Domain, habits: Habits, generator: np.random.Generator) -> None:
        self._domain, self._habits, self._random = domain, habits, generator
        action, parent = next(iter(domain.actions.values())), domain.ontology.parent or ""
        bookable = np.array(
            [
                domain.venues.cell(row, parent)[0] in action.section.applies_to
                for row in range(len(domain.venues))
            ]
        )
        rows = [generator.choice(np.flatnonzero(kind)) for kind in (~bookable, bookable)][
            generator.integers(2) :
        ]
        self._searches = [self._wishes(int(row), parent) for row in rows]
        self.inputs = {
            name: str(generator.choice(_VALUES[slot.kind])) for name, slot in action.inputs.items()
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

    def _told(self, values: Mapping[str, str], first: str) -> Act:
        slots = [first]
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
        wanted = {**wishes, **self.inputs, NAME: self.venue or ""} if booking else wishes
        if asked := [item.slot for item in items_of(acts, "request") if item.value is None]:
            if asked[0] in self.inputs and booking:
                return (
                    self._told(
                        {
                            slot: self.inputs[slot]
                            for slot in list(self.inputs)[list(self.inputs).index(asked[0]) :]
                        },
                        asked[0],
                    ),
                )
            if asked[0] == "change" and booking:
                return (inform(*self._wrong[:1] or [Item(NAME, self.venue)]),)
            if asked[0] in self._domain.ontology.slots:
                return (
                    self._told(wishes, asked[0]) if asked[0] in wishes else inform(Item(asked[0], DONTCARE)),
                )
        elif checked := items_of(acts, "confirm") or items_of(acts, "select"):
            return self._verdict(checked, wanted, find(acts, "select") is not None)
        if unwanted := [
            item.slot
            for item in failed_search(acts) or ()
            if item.slot != NAME and (item.op, item.value) != ("=", wishes.get(item.slot))
        ]:
            refused = {item.slot for item in failed_search(acts) or () if item.op == "!="}
            return (
                inform(
                    *(
                        Item(slot, wishes.get(slot, DONTCARE))
                        for slot in dict.fromkeys([*refused - {NAME}, *unwanted])
                    )
                ),
            )
        if booking and failed_search(acts) is not None:
            return (inform(Item(NAME, self.venue)),)
        return (
            self._told(self.inputs if booking else wishes, next(iter(self.inputs if booking else wishes))),
        )

    def _judge(self, reply: Reply) -> Acts:
        """An objection to a new offer; or they take it, and go on to what is next."""
        wishes, row = self._searches[0], reply.venue or {}
        if self.venue is not None:
            return (inform(Item(NAME, self.venue)),)
        unmet = [
            slot
            for slot, value in wishes.items()
            if value not in (cell if isinstance(cell := row.get(slot, []), list) else [cell])
        ]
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
            return Act("negate"), self._told(self._searches[0], next(iter(self._searches[0])))
        return (Act("negate"),) if self._happens(self._habits.curt) else (Act("negate"), inform(noticed[0]))


class Line:
    """The fitted errors, on a table in which each input is one more slot with a list of values."""

    def __init__(self, domain: Domain, errors: str, error_rate: float) -> None:
        inputs = {
            name: Slot(values=tuple(_VALUES[slot.kind])) for name, slot in domain.ontology.inputs.items()
        }
        blank = {name: Column.of(slot, [""] * len(domain.venues)) for name, slot in inputs.items()}
        ontology = domain.ontology.model_copy(update={"slots": {**domain.ontology.slots, **inputs}})
        self._codec = Codec(
            Domain(ontology, replace(domain.venues, columns={**domain.venues.columns, **blank}))
        )
        self._model, self._channel = (
            ErrorModel.of(shipped_errors().tables),
            Channel.empty(arbitrary_rivals(self._codec.index)),
        )
        self._callers = Callers.named("standard", errors).at(error_rate)

    def connect(self, generator: np.random.Generator) -> None:
        self._profile, self._stream = self._callers.draw(generator, 1)[0], seeds(generator)

    def heard(self, said: Acts, system: Acts) -> NBest:
        codec, channel = self._codec, self._channel
        asked = codec.system_items(system[-1:]) or [(Move.REQMORE, -1, -1, False)]
        turn = np.array(asked, ITEM), np.array(codec.user_items(said), ITEM)
        count = recognise(codec.index, self._model, self._profile, self._stream, turn, channel)
        listed = channel.hypotheses[:count].tolist()
        return merged(
            (codec.user_acts(channel.items[start:stop]), score) for start, stop, score, *_ in listed
        )


def run_errand(
    setup: Setup,
    line: Line,
    habits: Habits,
    seed: int,
    top_only: bool = False,
    watch: Callable[[ErrandCaller, Reply], None] | None = None,
) -> Outcome:
    """With `top_only`, the inputs and the yes are taken from the best hypothesis, as certain.

    That makes the manager a plain form, which reads the values back once, and again after a correction.
    `watch` is shown each reply.
    """
    domain = setup.domain
    caller = ErrandCaller(domain, habits, np.random.default_rng([seed, 0]))
    line.connect(np.random.default_rng([seed, 1]))
    session = Session(setup, f"errand {seed}")
    reply = session.start()
    while reply.turn < MOST_TURNS and not (reply.ended or reply.action):
        heard = line.heard(caller.answer(reply), reply.acts)
        for_form = find(reply.said, "acting") or any(
            item.slot in caller.inputs for act in heard[0].acts for item in act.items
        )
        reply = session.take(
            Request(
                session.id, acts=(Hypothesis(heard[0].acts),) if top_only and for_form else heard, now=NOW
            )
        )
        if watch:
            watch(caller, reply)
    wrong = reply.action is not None and reply.action["values"] != {NAME: caller.venue, **caller.inputs}
    return Outcome(
        reply.action is not None and not wrong and caller.is_served,
        reply.action is not None,
        wrong,
        reply.turn,
    )
