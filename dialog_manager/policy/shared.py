"""The shared policy: one set of weights that fits any domain.

A small network gives the logits of the global actions, and another, run on each slot in turn, gives those of
the slot's three questions. Each has one hidden layer.
"""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.perceptron import HIDDEN, Vector, backward, forward, silent_weights, weight_count
from dialog_manager.compiled import Floats, jitable, kernel
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.errors import ParameterError
from dialog_manager.policy.actions import GLOBAL_ACTIONS, SLOT_KINDS, Kind
from dialog_manager.policy.inputs import CONTEXT, Input, SlotInput, read_dialogue, read_slot
from dialog_manager.policy.mask import FAINT
from dialog_manager.policy.memory import LIKELY, PLAUSIBLE
from dialog_manager.policy.situation import Situation, rate_questions, worth_asking
from dialog_manager.policy.softmax import exponentiate

TIED = 0.38  # a second value this likely is as good as the first
_QUESTIONS, _INPUTS, _OWN_INPUTS = len(SLOT_KINDS), len(Input), len(SlotInput)
_SLOT_INPUTS = _OWN_INPUTS + CONTEXT
_GLOBAL_WEIGHTS = weight_count(_INPUTS, GLOBAL_ACTIONS)
WEIGHTS = _GLOBAL_WEIGHTS + weight_count(_SLOT_INPUTS, _QUESTIONS)
_GLOBAL_UNITS, _SLOT_UNITS = _INPUTS + HIDDEN, _SLOT_INPUTS + HIDDEN
# Where the weights begin of the inputs that files of release 0.1.0 lack. Those files give them none.
_LATER_ROWS = (Input.UNHEARD * HIDDEN, Input.UNMET * HIDDEN, _GLOBAL_WEIGHTS + SlotInput.UNMET * HIDDEN)


class SharedPolicy(NamedTuple):
    theta: Floats
    features: Vector
    """The units last computed: the global network's, then those for each slot that can be asked about."""

    @staticmethod
    def create(index: Index, theta: Floats | None) -> "SharedPolicy":
        if theta is not None and theta.shape == (WEIGHTS - HIDDEN * len(_LATER_ROWS),):
            for row in _LATER_ROWS:
                theta = np.insert(theta, row, np.zeros(HIDDEN))
        if theta is None or theta.shape != (WEIGHTS,):
            raise ParameterError(f"the policy should have {WEIGHTS} weights")
        units = _GLOBAL_UNITS + _SLOT_UNITS * int(index.slots["askable"].sum())
        return SharedPolicy(theta, np.zeros(units, np.float32))

    @kernel
    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        _keep_best_request(index, situation)
        _rule_out_blunders(index, situation)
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
        exponentiate(weights, allowed)

    @kernel
    def add_score(self, features: Vector, probabilities: Vector, taken: int, score: Vector) -> None:
        """Add ∇ log π(a | b) for a decision that was recorded."""
        theta, split = self.theta, _GLOBAL_WEIGHTS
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
    """All allowed actions are equally likely."""
    sizes = (_INPUTS, GLOBAL_ACTIONS), (_SLOT_INPUTS, _QUESTIONS)
    return np.concatenate([silent_weights(generator, *size) for size in sizes])


@jitable
def _rule_out_blunders(index: Index, situation: Situation) -> None:
    """Simulated users forgive these at little cost, and people do not."""
    allowed, state, heard = situation.allowed, situation.memory.state[0], situation.memory.heard[0]
    if state.venue != NOTHING:  # to go on about a venue that the user has moved on from
        named = allowed[Kind.BY_NAME] and heard.name > LIKELY
        renamed = named and not matching.has(index, state.venue, index.name, state.name)
        searches = heard.constraint > LIKELY and heard.request + heard.check + heard.more < PLAUSIBLE
        if renamed or (searches and allowed[Kind.OFFER] and not situation.facts[0].suits):
            allowed[Kind.ANSWER] = allowed[Kind.VERIFY] = allowed[Kind.MORE] = False
    for action in range(GLOBAL_ACTIONS, len(situation.actions)):  # to toss a coin between two values
        goal = situation.goals[situation.actions[action].slot]
        if allowed[action] and situation.actions[action].kind == Kind.SELECT and goal.second > TIED:
            allowed[Kind.OFFER] = allowed[Kind.OFFER] and min(goal.value, goal.runner_up) == ANY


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
            worth = worth_asking(index, situation, slot)
            if best == NOTHING or worth > most:
                best, most = action, worth
    if best != NOTHING:
        situation.allowed[best] = True
