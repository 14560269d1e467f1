"""The softmax policy's score in fewer and sparser columns, which give the critic the same step for less work.

An action's score has the same total over the levels of each of its features. So the total is written once,
and each feature's usual level is left out, since it is the total less the others. If z is such a row of
contrasts, the score is T z for a fixed matrix T, which has one block for each action.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from dialog_manager.belief.perceptron import Vector
from dialog_manager.compiled import Floats, Ints, Records, kernel
from dialog_manager.policy.softmax import SoftmaxPolicy


class Contrasts(NamedTuple):
    terms: Records
    first_term: Ints
    """As the policy has them."""
    totals: Ints
    """[action + 1]: the column of each action's total, which is its first; and the number of columns."""
    columns: Ints
    """[weight]: its column. For a usual level, that of its action's total."""

    @staticmethod
    def of(policy: SoftmaxPolicy) -> "Contrasts":
        totals, columns = [0], np.zeros(len(policy.theta), np.int64)
        for start, stop in pairwise(policy.first_term):
            total = last = totals[-1]
            for term in policy.terms[start:stop]:
                for level in range(term.levels):
                    last += level != term.usual
                    columns[term.weights + level] = total if level == term.usual else last
            totals.append(last + 1)
        return Contrasts(policy.terms, policy.first_term, np.array(totals, np.int64), columns)

    @property
    def width(self) -> int:
        return int(self.totals[-1])

    @kernel
    def add_score(self, features: Vector, probabilities: Vector, taken: int, score: Vector) -> None:
        """As the policy's own, in these columns."""
        for action in range(len(probabilities)):
            share, total = (action == taken) - probabilities[action], self.totals[action]
            if share != 0:
                score[total] += share
                for term in self.terms[self.first_term[action] : self.first_term[action + 1]]:
                    column = self.columns[term.weights + int(features[term.feature])]
                    score[column] += share * (column != total)

    def blocks(self) -> list[Floats]:
        """Of T: [weight, column] for each action."""
        blocks = []
        for (start, stop), (total, end) in zip(pairwise(self.first_term), pairwise(self.totals)):
            rows = []
            for term in self.terms[start:stop]:
                levels = np.eye(end - total)[self.columns[term.weights :][: term.levels] - total]
                levels[term.usual] -= np.delete(levels, term.usual, axis=0).sum(axis=0)
                rows.append(levels)
            blocks.append(np.concatenate(rows))
        return blocks


class Expansion:
    """From a regression on contrasts to the policy's weights.

    Of all the weights w that predict as the coefficients u do, the least is T (TᵀT)⁻¹ u. A ridge on w is
    therefore one on uᵀ (TᵀT)⁻¹ u.
    """

    def __init__(self, contrasts: Contrasts) -> None:
        self._blocks, self._ends = contrasts.blocks(), contrasts.totals[1:-1]
        inverses = [np.linalg.inv(block.T @ block) for block in self._blocks]
        self.penalty: Floats = block_diag(*inverses)
        """(TᵀT)⁻¹."""

    def gradient(self, by_contrasts: Floats) -> Floats:
        """T times a vector."""
        parts = np.split(by_contrasts, self._ends)
        return np.concatenate([block @ part for block, part in zip(self._blocks, parts)])

    def weights(self, coefficients: Floats) -> Floats:
        return self.gradient(self.penalty @ coefficients)
