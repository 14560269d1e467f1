"""The network policy, which is shipped as `shared`: one set of weights that fits any domain.

A small network gives the logits of the global actions, and another, run on each slot in turn, gives those of
the slot's three questions. Each has one hidden layer. One more weight is added to the logit of the action
that the rules would take, so that learning starts from them and leaves them only where that pays.
"""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.perceptron import HIDDEN, Vector, backward, forward, silent_weights, weight_count
from dialog_manager.compiled import Floats, kernel
from dialog_manager.domain.index import Index
from dialog_manager.errors import ParameterError
from dialog_manager.policy.actions import GLOBAL_ACTIONS, SLOT_KINDS
from dialog_manager.policy.handcrafted import HandcraftedPolicy, by_the_rules
from dialog_manager.policy.inputs import CONTEXT, Input, SlotInput, read_dialogue, read_slot
from dialog_manager.policy.situation import Situation, has_choice
from dialog_manager.policy.softmax import exponentiate

_QUESTIONS, _INPUTS, _OWN_INPUTS = len(SLOT_KINDS), len(Input), len(SlotInput)
_SLOT_INPUTS = _OWN_INPUTS + CONTEXT
_GLOBAL_WEIGHTS = weight_count(_INPUTS, GLOBAL_ACTIONS)
_DEFERENCE = _GLOBAL_WEIGHTS + weight_count(_SLOT_INPUTS, _QUESTIONS)  # the place of that weight
WEIGHTS = _DEFERENCE + 1
FIRST_DEFERENCE = 3.0
_GLOBAL_UNITS, _SLOT_UNITS = _INPUTS + HIDDEN, _SLOT_INPUTS + HIDDEN


class NetworkPolicy(NamedTuple):
    theta: Floats
    features: Vector
    """The units last computed: the global network's, then those for each slot that can be asked about;
    and last the rules' action."""
    rules: HandcraftedPolicy

    @staticmethod
    def create(index: Index, theta: Floats | None) -> "NetworkPolicy":
        if theta is None or theta.shape != (WEIGHTS,):
            raise ParameterError(f"the policy should have {WEIGHTS} weights")
        units = _GLOBAL_UNITS + _SLOT_UNITS * int(index.slots["askable"].sum())
        return NetworkPolicy(theta, np.zeros(units + 1, np.float32), HandcraftedPolicy())

    @kernel
    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        if not has_choice(situation):
            return
        allowed, units = situation.allowed, self.features[:_GLOBAL_UNITS]
        read_dialogue(index, situation, units)
        forward(self.theta[:_GLOBAL_WEIGHTS], units, weights[:GLOBAL_ACTIONS])
        for number in range((len(weights) - GLOBAL_ACTIONS) // _QUESTIONS):
            first, start = GLOBAL_ACTIONS + _QUESTIONS * number, _GLOBAL_UNITS + _SLOT_UNITS * number
            if allowed[first] or allowed[first + 1] or allowed[first + 2]:
                own = self.features[start : start + _SLOT_UNITS]
                read_slot(index, situation, situation.actions[first].slot, own)
                for at in range(CONTEXT):
                    own[_OWN_INPUTS + at] = units[at]
                forward(self.theta[_GLOBAL_WEIGHTS:], own, weights[first : first + _QUESTIONS])
        self.features[-1] = advised = by_the_rules(self.rules, index, situation)
        weights[advised] += self.theta[_DEFERENCE]
        exponentiate(weights, allowed)

    @kernel
    def add_score(self, features: Vector, probabilities: Vector, taken: int, score: Vector) -> None:
        """Add ∇ log π(a | b) for a decision that was recorded."""
        theta, split, advised = self.theta, _GLOBAL_WEIGHTS, int(features[-1])
        score[_DEFERENCE] += (taken == advised) - probabilities[advised]
        backward(
            theta[:split], features[:_GLOBAL_UNITS], probabilities[:GLOBAL_ACTIONS], taken, 1.0, score[:split]
        )
        for number in range((len(probabilities) - GLOBAL_ACTIONS) // _QUESTIONS):
            first, start = GLOBAL_ACTIONS + _QUESTIONS * number, _GLOBAL_UNITS + _SLOT_UNITS * number
            own = probabilities[first : first + _QUESTIONS]
            if own[0] + own[1] + own[2] > 0:
                backward(
                    theta[split:],
                    features[start : start + _SLOT_UNITS],
                    own,
                    taken - first,
                    1.0,
                    score[split:],
                )


def first_weights(generator: np.random.Generator) -> Floats:
    """The rules' action is the likeliest, and all others are alike."""
    sizes = (_INPUTS, GLOBAL_ACTIONS), (_SLOT_INPUTS, _QUESTIONS)
    return np.concatenate([*(silent_weights(generator, *size) for size in sizes), [FIRST_DEFERENCE]])
