"""The N-best list that a simulated recogniser writes, and the steps that both error models take."""

from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats, Ints, Records, jitable
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import HYPOTHESIS, ITEM, Move, put
from dialog_manager.simulation.agenda import MOST_ITEMS
from dialog_manager.simulation.callers import MAX_HYPOTHESES
from dialog_manager.simulation.chance import below, happens

RIVALS = 4  # entries in a value's row of usual confusions
ROOM = MOST_ITEMS + 4  # for the items of one hypothesis


class Channel(NamedTuple):
    rivals: Ints
    """[a goal slot's value, RIVALS]: what it is usually mistaken for, each entry equally often."""
    items: Records
    hypotheses: Records
    confidences: Floats

    @staticmethod
    def empty(rivals: Ints) -> "Channel":
        items = np.zeros(MAX_HYPOTHESES * ROOM, ITEM)
        return Channel(rivals, items, np.zeros(MAX_HYPOTHESES, HYPOTHESIS), np.zeros(MAX_HYPOTHESES + 1))


def arbitrary_rivals(index: Index) -> Ints:
    """Where no logs say otherwise, a value is usually mistaken for the next one."""
    sizes = index.slots["values"][: index.goals].tolist()
    following = np.concatenate([np.arange(1, size + 1) % size for size in sizes])
    return np.repeat(following[:, None], RIVALS, axis=1)


@jitable
def copy_act(act: Records, items: Records, at: int) -> int:
    for item in act:
        at = put(items, at, item.move, item.slot, item.value)
    return at


@jitable
def equal(one: Records, other: Records) -> bool:
    if len(one) != len(other):
        return False
    for at in range(len(one)):
        if (
            one[at].move != other[at].move
            or one[at].slot != other[at].slot
            or one[at].value != other[at].value
        ):
            return False
    return True


@jitable
def find(channel: Channel, count: int, start: int, stop: int) -> int:
    for number in range(count):
        known = channel.hypotheses[number]
        if equal(channel.items[known.start : known.stop], channel.items[start:stop]):
            return number
    return NOTHING


@jitable
def other_value(index: Index, profile: np.record, stream: Ints, rivals: Ints, item: np.record) -> int:
    slot = index.slots[item.slot]
    if happens(stream, profile.confusable):
        return rivals[slot.first + item.value, below(stream, RIVALS)]
    return (item.value + 1 + below(stream, slot.values - 1)) % slot.values


@jitable
def tidy(items: Records) -> int:
    """Leave only what the notation can say, so that a logged list is tracked as the simulated one was."""
    kept = 0
    for at in range(len(items)):
        item = items[at]
        if item.move == Move.DENY:
            if not (
                at + 1 < len(items) and items[at + 1].move == Move.INFORM and items[at + 1].slot == item.slot
            ):
                item.move = Move.EXCLUDE.value
        if item.value != ANY or item.move == Move.INFORM:
            items[kept] = item
            kept += 1
    return kept
