"""The shared policy: one set of weights that fits any domain.

A small network gives the logits of the global actions, and another, run on each slot in turn, gives those of
the slot's three questions. Each has one hidden layer.
"""

import math
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats, jitable, kernel
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.errors import ParameterError
from dialog_manager.policy.actions import GLOBAL_ACTIONS, SLOT_KINDS
from dialog_manager.policy.features import Vector
from dialog_manager.policy.inputs import CONTEXT, Input, SlotInput, read_dialogue, read_slot
from dialog_manager.policy.mask import FAINT
from dialog_manager.policy.situation import Situation, rate_questions
from dialog_manager.policy.softmax import exponentiate

HIDDEN = 16
_QUESTIONS, _INPUTS, _OWN_INPUTS = len(SLOT_KINDS), len(Input), len(SlotInput)
_SLOT_INPUTS = _OWN_INPUTS + CONTEXT
# A network's weights are [input + 1, HIDDEN] and then [HIDDEN + 1, output], the last row of each a bias.
_GLOBAL_WEIGHTS = (_INPUTS + 1) * HIDDEN + (HIDDEN + 1) * GLOBAL_ACTIONS
WEIGHTS = _GLOBAL_WEIGHTS + (_SLOT_INPUTS + 1) * HIDDEN + (HIDDEN + 1) * _QUESTIONS
# Its units are its inputs and then its hidden layer.
_GLOBAL_UNITS, _SLOT_UNITS = _INPUTS + HIDDEN, _SLOT_INPUTS + HIDDEN


class SharedPolicy(NamedTuple):
    theta: Floats
    features: Vector
    """The units last computed: the global network's, then those for each slot that can be asked about."""

    @staticmethod
    def create(index: Index, theta: Floats | None) -> "SharedPolicy":
        if theta is None or theta.shape != (WEIGHTS,):
            raise ParameterError(f"the policy should have {WEIGHTS} weights")
        units = _GLOBAL_UNITS + _SLOT_UNITS * int(index.slots["askable"].sum())
        return SharedPolicy(theta, np.zeros(units, np.float32))

    @kernel
    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        _keep_best_request(index, situation)
        allowed, units = situation.allowed, self.features[:_GLOBAL_UNITS]
        read_dialogue(index, situation, units)
        _forward(self.theta[:_GLOBAL_WEIGHTS], units, weights[:GLOBAL_ACTIONS])
        for number in range((len(weights) - GLOBAL_ACTIONS) // _QUESTIONS):
            first, start = GLOBAL_ACTIONS + _QUESTIONS * number, _GLOBAL_UNITS + _SLOT_UNITS * number
            if allowed[first] or allowed[first + 1] or allowed[first + 2]:
                own = self.features[start : start + _SLOT_UNITS]
                read_slot(index, situation, situation.actions[first].slot, own)
                for at in range(CONTEXT):
                    own[_OWN_INPUTS + at] = units[at]
                _forward(self.theta[_GLOBAL_WEIGHTS:], own, weights[first : first + _QUESTIONS])
        exponentiate(weights, allowed)

    @kernel
    def add_score(self, features: Vector, probabilities: Vector, taken: int, score: Vector) -> None:
        """Add ∇ log π(a | b) for a decision that was recorded."""
        theta, split = self.theta, _GLOBAL_WEIGHTS
        _backward(
            theta[:split], features[:_GLOBAL_UNITS], probabilities[:GLOBAL_ACTIONS], taken, score[:split]
        )
        for number in range((len(probabilities) - GLOBAL_ACTIONS) // _QUESTIONS):
            first, start = GLOBAL_ACTIONS + _QUESTIONS * number, _GLOBAL_UNITS + _SLOT_UNITS * number
            own = probabilities[first : first + _QUESTIONS]
            if own[0] + own[1] + own[2] > 0:
                _backward(
                    theta[split:], features[start : start + _SLOT_UNITS], own, taken - first, score[split:]
                )


def first_weights(generator: np.random.Generator) -> Floats:
    """Random hidden layers and silent outputs: all allowed actions are equally likely."""
    parts = []
    for inputs, outputs in ((_INPUTS, GLOBAL_ACTIONS), (_SLOT_INPUTS, _QUESTIONS)):
        parts += [
            generator.normal(0, 2 / math.sqrt(inputs), (inputs + 1) * HIDDEN),
            np.zeros((HIDDEN + 1) * outputs),
        ]
    return np.concatenate(parts)


@jitable
def _keep_best_request(index: Index, situation: Situation) -> None:
    """Of the slots that nothing is known of, only the parent, or the one that narrows most, may be asked for.

    Simulated users care about all slots alike, so no reward would teach this order.
    """
    best, most, rated = NOTHING, 0.0, False
    for action in range(GLOBAL_ACTIONS, len(situation.actions), _QUESTIONS):
        slot = situation.actions[action].slot
        unknown = situation.goals[slot].first < FAINT and situation.memory.state[0].slot != slot
        if situation.allowed[action] and unknown:
            if not rated:
                rate_questions(index, situation)
            rated, situation.allowed[action] = True, False
            worth = 2.0 if slot == index.parent else situation.goals[slot].narrowing
            worth /= 1 + situation.memory.notes[slot].asked
            if best == NOTHING or worth > most:
                best, most = action, worth
    if best != NOTHING:
        situation.allowed[best] = True


@jitable
def _forward(theta: Floats, units: Vector, logits: Floats) -> None:
    inputs, outputs = len(units) - HIDDEN, len(logits)
    for unit in range(HIDDEN):
        total = theta[inputs * HIDDEN + unit]
        for at in range(inputs):
            total += float(units[at]) * theta[at * HIDDEN + unit]
        units[inputs + unit] = total / math.sqrt(1 + total * total)  # like tanh, and quicker
    second = (inputs + 1) * HIDDEN
    for output in range(outputs):
        total = theta[second + HIDDEN * outputs + output]
        for unit in range(HIDDEN):
            total += float(units[inputs + unit]) * theta[second + unit * outputs + output]
        logits[output] = total


@jitable
def _backward(theta: Floats, units: Vector, probabilities: Vector, taken: int, score: Vector) -> None:
    inputs, outputs = len(units) - HIDDEN, len(probabilities)
    second = (inputs + 1) * HIDDEN
    for output in range(outputs):
        score[second + HIDDEN * outputs + output] += (output == taken) - probabilities[output]
    for unit in range(HIDDEN):
        activity, error = units[inputs + unit], 0.0
        for output in range(outputs):
            share = (output == taken) - probabilities[output]
            score[second + unit * outputs + output] += share * activity
            error += share * theta[second + unit * outputs + output]
        slope = 1 - activity * activity
        error *= slope * math.sqrt(slope)
        for at in range(inputs):
            score[at * HIDDEN + unit] += error * units[at]
        score[inputs * HIDDEN + unit] += error
