"""Simulated errands: a caller, the fitted errors and a real session."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import NAME, Acts, Hypothesis, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.observation import ITEM, Move
from dialog_manager.domain.ontology import Slot
from dialog_manager.domain.venues import Column
from dialog_manager.engine.reply import Reply
from dialog_manager.engine.session import Session
from dialog_manager.engine.setup import Setup
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import find, merged
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.chance import seeds
from dialog_manager.simulation.channel import Channel, arbitrary_rivals
from dialog_manager.simulation.errand_caller import INPUT_VALUES, NOW, ErrandCaller, Habits
from dialog_manager.simulation.fitted_errors import ErrorModel, recognise
from dialog_manager.simulation.simulator import shipped_errors

MOST_TURNS = 30


class Outcome(NamedTuple):
    success: bool
    actions: int
    wrong: int
    """Actions with a value that the caller did not want."""
    turns: int


class Line:
    """The fitted errors, on a table in which each input is one more slot with a list of values."""

    def __init__(self, domain: Domain, errors: str, error_rate: float) -> None:
        inputs = {
            name: Slot(values=tuple(INPUT_VALUES[slot.kind])) for name, slot in domain.ontology.inputs.items()
        }
        blank = {name: Column.of(slot, [""] * len(domain.venues)) for name, slot in inputs.items()}
        ontology = domain.ontology.model_copy(update={"slots": {**domain.ontology.slots, **inputs}})
        self._codec = Codec(
            Domain(ontology, replace(domain.venues, columns={**domain.venues.columns, **blank}))
        )
        self._model = ErrorModel.of(shipped_errors().tables)
        self._channel = Channel.empty(arbitrary_rivals(self._codec.index))
        self._callers = Callers.named("standard", errors).at(error_rate)

    def connect(self, generator: np.random.Generator) -> None:
        self._profile, self._stream = self._callers.draw(generator, 1)[0], seeds(generator)

    def heard(self, said: Acts, system: Acts) -> NBest:
        codec, channel = self._codec, self._channel
        asked = codec.system_items(system[-1:]) or [(Move.REQMORE, NOTHING, NOTHING, False)]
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
        acts = (Hypothesis(heard[0].acts),) if top_only and for_form else heard
        reply = session.take(Request(session.id, acts=acts, now=NOW))
        if watch:
            watch(caller, reply)
    if reply.action is None:
        return Outcome(success=False, actions=0, wrong=0, turns=reply.turn)
    wrong = reply.action["values"] != {NAME: caller.venue, **caller.inputs}
    return Outcome(success=caller.is_served and not wrong, actions=1, wrong=wrong, turns=reply.turn)
