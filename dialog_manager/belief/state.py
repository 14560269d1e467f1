"""The belief that every tracker writes and every policy reads, and the contract of a tracker."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from dialog_manager.compiled import Floats, Ints, jitable, kernel
from dialog_manager.domain.index import NOTHING, Index, is_set
from dialog_manager.domain.observation import Observation

# The groups of a goal slot. From FIRST_VALUE on, each holds one value that has been mentioned.
UNSTATED = 0  # the user has wanted nothing of this slot yet
INAPPLICABLE = 1
UNMENTIONED = 2  # all other values, equally likely
FIRST_VALUE = 3
MENTIONS = 48  # values that a slot keeps apart. Beyond that, the least likely rejoins the unmentioned.


class History(IntEnum):
    NOTHING_SAID = 0
    REQUESTED = 1
    INFORMED = 2


class Method(IntEnum):
    NONE = 0
    BYCONSTRAINTS = 1
    BYNAME = 2
    BYALTERNATIVES = 3
    FINISHED = 4


class Discourse(IntEnum):
    """What the user's last turn does to the conversation."""

    NONE = 0
    REPEAT = 1
    RESTART = 2
    MORE = 3
    CHECK = 4
    ALTERNATIVE = 5
    THANKS = 6


class Belief(NamedTuple):
    goal: Floats
    """[goal slot, group]: each row sums to 1 over the groups in use."""
    value: Ints
    """[goal slot, group]: the group's value, or NOTHING."""
    groups: Ints
    """[goal slot]: how many groups are in use."""
    unmentioned: Ints
    """[goal slot]: how many values the UNMENTIONED group holds."""
    history: Floats
    """[slot, History]."""
    method: Floats
    discourse: Floats

    @staticmethod
    def empty(index: Index) -> "Belief":
        """To be `reset` by a tracker before use."""
        types = index.slots["values"][index.parent] if index.parent != NOTHING else 0
        shape = (index.goals, FIRST_VALUE + MENTIONS + types)
        return Belief(
            goal=np.zeros(shape),
            value=np.full(shape, NOTHING),
            groups=np.zeros(index.goals, np.int64),
            unmentioned=np.zeros(index.goals, np.int64),
            history=np.zeros((len(index.slots), len(History))),
            method=np.zeros(len(Method)),
            discourse=np.zeros(len(Discourse)),
        )


class Tracker(Protocol):
    """One dialogue's tracker. It is made by calling its class, or another factory, with the Domain."""

    def reset(self, index: Index, belief: Belief) -> None:
        """Begin a dialogue. `clear` gives the usual first belief."""

    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        """Take one turn into the belief, in place, leaving each distribution finite and normalised."""


@kernel
def clear(index: Index, belief: Belief) -> None:
    """Nothing has been said."""
    for slot in range(index.goals):
        belief.groups[slot], belief.unmentioned[slot] = FIRST_VALUE, index.slots[slot].values
        set_certain(belief.goal[slot, :FIRST_VALUE], UNSTATED)
    for slot in range(len(index.slots)):
        set_certain(belief.history[slot], History.NOTHING_SAID.value)
    set_certain(belief.method, Method.NONE.value)
    set_certain(belief.discourse, Discourse.NONE.value)


@jitable
def set_certain(distribution: Floats, outcome: int) -> None:
    for other in range(len(distribution)):
        distribution[other] = other == outcome


@jitable
def group_of(belief: Belief, slot: int, value: int) -> int:
    for group in range(FIRST_VALUE, belief.groups[slot]):
        if belief.value[slot, group] == value:
            return group
    return UNMENTIONED


@jitable
def mention(index: Index, belief: Belief, slot: int, value: int) -> int:
    """The value's own group, split from the unmentioned with its share of their probability if need be."""
    group = group_of(belief, slot, value)
    if group != UNMENTIONED:
        return group
    if belief.groups[slot] == belief.goal.shape[1]:
        _merge_least_likely(index, belief, slot)
    group = belief.groups[slot]
    share = 0.0
    if not is_set(index, slot, value):
        share = belief.goal[slot, UNMENTIONED] / belief.unmentioned[slot]
        belief.goal[slot, UNMENTIONED] -= share
        belief.unmentioned[slot] -= 1
    belief.goal[slot, group], belief.value[slot, group] = share, value
    belief.groups[slot] += 1
    return group


@jitable
def _merge_least_likely(index: Index, belief: Belief, slot: int) -> None:
    """Make room. A parent's values are spared, and so is the newer half, with this turn's mentions."""
    first = FIRST_VALUE + (index.slots[slot].values if slot == index.parent else 0)
    last = belief.groups[slot] - 1
    least = first
    for group in range(first, last - MENTIONS // 2):
        if belief.goal[slot, group] < belief.goal[slot, least]:
            least = group
    if is_set(index, slot, belief.value[slot, least]):
        belief.goal[slot, UNSTATED] += belief.goal[slot, least]
    else:
        belief.goal[slot, UNMENTIONED] += belief.goal[slot, least]
        belief.unmentioned[slot] += 1
    for group in range(least, last):
        belief.goal[slot, group] = belief.goal[slot, group + 1]
        belief.value[slot, group] = belief.value[slot, group + 1]
    belief.groups[slot] = last
