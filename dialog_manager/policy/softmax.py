"""The softmax policy: π(a | b) ∝ exp θ·Φ_a(b), equation 2 of Jurčíček et al. (2011)."""

import math
from typing import NamedTuple

import numpy as np

from dialog_manager.belief.perceptron import Vector
from dialog_manager.compiled import Flags, Floats, Ints, Records, jitable, kernel, record
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.errors import ParameterError
from dialog_manager.policy.actions import Kind, summary_actions
from dialog_manager.policy.grid import (
    LEVELS,
    SLOT_LEVELS,
    SLOT_USUAL,
    USUAL,
    Feature,
    SlotFeature,
    extract,
    position,
)
from dialog_manager.policy.situation import Situation, has_choice

TERM = record(
    feature=np.int64,
    levels=np.int64,
    usual=np.int64,
    weights=np.int64,  # where the weights of its levels begin in θ
)


class SoftmaxPolicy(NamedTuple):
    theta: Floats
    terms: Records
    """The TERMs of all the actions, in order."""
    first_term: Ints
    """[action + 1]."""
    features: Vector
    """The levels last seen."""

    @staticmethod
    def create(index: Index, theta: Floats | None = None) -> "SoftmaxPolicy":
        """With no θ, all allowed actions are equally likely."""
        by_action = [_features_of(index, kind, slot) for kind, slot in summary_actions(index).tolist()]
        terms = np.array([(*term, 0) for terms in by_action for term in terms], TERM)
        terms["weights"], size = terms["levels"].cumsum() - terms["levels"], terms["levels"].sum()
        if theta is not None and theta.shape != (size,):
            raise ParameterError(f"the policy should have {size} weights, not {theta.size}")
        return SoftmaxPolicy(
            theta=np.zeros(size) if theta is None else theta,
            terms=terms,
            first_term=np.cumsum([0, *map(len, by_action)]),
            features=np.zeros(position(index.goals, 0), np.float32),
        )

    @kernel
    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        if not has_choice(situation):
            return
        extract(index, situation, self.features)
        for action in range(len(weights)):
            if situation.allowed[action]:
                for term in self.terms[self.first_term[action] : self.first_term[action + 1]]:
                    weights[action] += self.theta[term.weights + int(self.features[term.feature])]
        exponentiate(weights, situation.allowed)

    @kernel
    def add_score(self, features: Vector, probabilities: Vector, taken: int, score: Vector) -> None:
        """Add ∇ log π(a | b) = Φ_a(b) − Σ π(a' | b) Φ_a'(b), for a decision that was recorded."""
        for action in range(len(probabilities)):
            share = (action == taken) - probabilities[action]
            if share != 0:
                for term in self.terms[self.first_term[action] : self.first_term[action + 1]]:
                    score[term.weights + int(features[term.feature])] += share


@jitable
def exponentiate(weights: Floats, allowed: Flags) -> None:
    """From the allowed actions' logits to weights that are proportional to their probabilities."""
    peak = -np.inf
    for action in range(len(weights)):
        if allowed[action]:
            peak = max(peak, weights[action])
    for action in range(len(weights)):
        weights[action] = math.exp(weights[action] - peak) if allowed[action] else 0.0


def _features_of(index: Index, kind: int, slot: int) -> list[tuple[int, int, int]]:
    """Of each feature that an action looks at: its position, its number of levels, and its usual level."""

    def of_slot(slot: int, feature: SlotFeature) -> tuple[int, int, int]:
        return position(slot, feature.value), SLOT_LEVELS[feature], SLOT_USUAL[feature]

    general = list(zip(range(len(Feature)), LEVELS, USUAL))
    if slot != NOTHING:
        return general[: Feature.UNSEEN] + [of_slot(slot, feature) for feature in SlotFeature]
    searched = range(index.goals) if kind in (Kind.OFFER, Kind.ALTERNATIVE) else [index.name]
    return general + [of_slot(each, SlotFeature.GRID) for each in searched]
