"""The paper's features: the belief seen through a grid, and counts from the database.

A feature takes one of a few levels, and stands for a vector with a single 1 at that level.
"""

from enum import IntEnum

import numpy as np

from dialog_manager.belief.perceptron import Vector
from dialog_manager.belief.state import Discourse, Method
from dialog_manager.compiled import jitable
from dialog_manager.discourse.memory import FAINT
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import Move
from dialog_manager.policy.mask import FEW
from dialog_manager.policy.situation import Situation

# The probabilities of a slot's two likeliest values.
GRID = ((1.0, 0.0), (0.8, 0.0), (0.8, 0.2), (0.6, 0.0), (0.6, 0.2), (0.6, 0.4), (0.0, 0.0))


class Feature(IntEnum):
    # For every action
    ACCEPTED = 0
    DOUBTFUL = 1
    MATCHES = 2
    OFFER = 3
    REQUESTED = 4
    LAST_ACT = 5
    # For the global actions
    UNSEEN = 6
    BY_NAME = 7
    FINISHED = 8
    REPEAT = 9
    MORE = 10
    CHECK = 11
    ALTERNATIVE = 12


class SlotFeature(IntEnum):
    GRID = 0
    VALUE = 1
    ASKED = 2


LEVELS = (5, 3, 4, 4, 5, 5, 2, 4, 4, 4, 4, 4, 4)
SLOT_LEVELS = (len(GRID), 3, 2)
# The level that each most often has when there is a choice. Only the speed of learning depends on it.
USUAL = (0, 1, 3, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0)
SLOT_USUAL = (len(GRID) - 1, 1, 0)
_FIRST_SLOT, _PER_SLOT = len(Feature), len(SlotFeature)


@jitable
def position(slot: int, feature: int) -> int:
    return _FIRST_SLOT + _PER_SLOT * slot + feature


@jitable
def nearest_grid_point(first: float, second: float) -> int:
    nearest, least = 0, np.inf
    for point in range(len(GRID)):
        distance = (first - GRID[point][0]) ** 2 + (second - GRID[point][1]) ** 2
        if distance < least:
            nearest, least = point, distance
    return nearest


@jitable
def _level(probability: float) -> int:
    return int(probability > 0.2) + int(probability > 0.5) + int(probability > 0.8)


@jitable
def last_act(situation: Situation) -> int:
    """An open prompt, a question, an offer, an answer, or an apology."""
    state = situation.memory.state[0]
    if state.move == Move.OFFER:
        return 3 if state.served else 2
    if state.move in (Move.REQUEST, Move.CONFIRM, Move.SELECT, Move.ASSUME):
        return 1
    return 4 if state.move == Move.NO_MATCH else 0


@jitable
def extract(index: Index, situation: Situation, levels: Vector) -> None:
    belief, facts, memory = situation.belief, situation.facts[0], situation.memory
    levels[Feature.ACCEPTED] = min(facts.accepted, 4)
    levels[Feature.DOUBTFUL] = min(facts.doubtful, 2)
    levels[Feature.MATCHES] = min(facts.matches, 2) + (facts.matches > FEW)
    levels[Feature.OFFER] = int(memory.state[0].venue != NOTHING) + int(facts.fits) + int(facts.suits)
    levels[Feature.REQUESTED] = int(facts.requested > 0) + _level(facts.requested)
    levels[Feature.LAST_ACT] = last_act(situation)
    levels[Feature.UNSEEN] = facts.unseen > 0
    levels[Feature.BY_NAME] = _level(belief.method[Method.BYNAME])
    levels[Feature.FINISHED] = _level(belief.method[Method.FINISHED])
    levels[Feature.REPEAT] = _level(belief.discourse[Discourse.REPEAT])
    levels[Feature.MORE] = _level(belief.discourse[Discourse.MORE])
    levels[Feature.CHECK] = _level(belief.discourse[Discourse.CHECK])
    levels[Feature.ALTERNATIVE] = _level(belief.discourse[Discourse.ALTERNATIVE])
    for slot in range(index.goals):
        goal = situation.goals[slot]
        levels[position(slot, SlotFeature.GRID.value)] = nearest_grid_point(goal.first, goal.second)
        levels[position(slot, SlotFeature.VALUE.value)] = 0 if goal.first < FAINT else 1 + (goal.value == ANY)
        levels[position(slot, SlotFeature.ASKED.value)] = memory.notes[slot].asked > 0
