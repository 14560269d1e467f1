"""Calls as a turn log shows them, in arrays. Simulated and logged calls are written down by the same code."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats, Ints, Records, jitable, record
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import ASKED, Move, Observation
from dialog_manager.simulation.callers import MAX_HYPOTHESES
from dialog_manager.simulation.fitted_errors import sort_of

BEST_FEW = 3
_BITS = 62


class Prompt(IntEnum):
    """What the caller is answering. A reply of several moves is the last of these that it holds."""

    OTHER = 0
    GREETING = 1
    REPEAT = 2
    CONFIRM = 3
    SELECT = 4
    REQUEST = 5
    NO_MATCH = 6
    OFFER = 7


_PROMPTS = tuple(Move[name].value for name in ("HELLO", *(prompt.name for prompt in list(Prompt)[2:])))

PROMPT = record(
    kind=np.int64,
    slot=np.int64,  # that is asked about, or NOTHING
    venue=np.int64,  # that is offered, or NOTHING
)
READING = record(
    sorts=np.int64,  # a bit for each Sort of item
    requests=np.int64,  # a bit for each slot that is asked for
    items=np.int64,
)


class Tape(NamedTuple):
    """By turn, for all the calls in a row."""

    prompts: Records
    stated: Ints
    """[turn, goal slot]: the value that the prompt names, or NOTHING."""
    scores: Floats
    """[turn, MAX_HYPOTHESES]."""
    readings: Records
    """[turn, BEST_FEW]."""
    wishes: Ints
    """[turn, BEST_FEW, goal slot]: the value that a hypothesis asks for, or NOTHING."""

    @staticmethod
    def empty(turns: int, goals: int) -> "Tape":
        return Tape(
            np.zeros(turns, PROMPT),
            np.full((turns, goals), NOTHING),
            np.zeros((turns, MAX_HYPOTHESES)),
            np.zeros((turns, BEST_FEW), READING),
            np.full((turns, BEST_FEW, goals), NOTHING),
        )

    @staticmethod
    def joined(tapes: Sequence["Tape"]) -> "Tape":
        return Tape._make(np.concatenate(parts, dtype=parts[0].dtype) for parts in zip(*tapes))

    def first(self, turns: int) -> "Tape":
        return Tape._make(array[:turns] for array in self)


@jitable
def note_turn(index: Index, reply: Records, heard: Observation, tape: Tape, turn: int) -> None:
    """Write down the system's last reply, and the list that was heard in answer, on an empty row."""
    prompt = tape.prompts[turn]
    prompt.slot = prompt.venue = NOTHING
    for item in reply:
        for at in range(len(_PROMPTS)):
            prompt.kind = max(prompt.kind, (at + 1) * (item.move == _PROMPTS[at]))
        if item.move in (Move.REQUEST, Move.CONFIRM, Move.SELECT):
            prompt.slot = item.slot
        if item.move == Move.OFFER:
            prompt.venue = item.value
        elif item.move != Move.EXCLUDE and item.move < Move.UNMET and 0 <= item.slot < index.goals:
            tape.stated[turn, item.slot] = max(tape.stated[turn, item.slot], item.value)
    for rank in range(min(len(heard.hypotheses), MAX_HYPOTHESES)):
        tape.scores[turn, rank] = heard.hypotheses[rank].score
    for rank in range(min(len(heard.hypotheses), BEST_FEW)):
        reading = tape.readings[turn, rank]
        for item in heard.items[heard.hypotheses[rank].start : heard.hypotheses[rank].stop]:
            slot = prompt.slot if item.slot == ASKED else item.slot
            reading.sorts |= 1 << sort_of(index, item.move, item.slot, item.value)
            reading.items += 1
            if item.move == Move.REQUEST:
                reading.requests |= 1 << int(slot) % _BITS
            elif item.move == Move.INFORM and 0 <= slot < index.goals:
                tape.wishes[turn, rank, slot] = max(tape.wishes[turn, rank, slot], item.value)
