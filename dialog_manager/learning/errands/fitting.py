"""Fits the log-linear model by penalised likelihood, and its temperature on sources that were held back."""

import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from dialog_manager.language.errands.model import STEP
from dialog_manager.learning.errands.lessons import WRITTEN, Example

Floats = NDArray[np.float64]

HELD_BACK = frozenset({"Buses_2", "Hotels_3", "Services_2", "Homes_1", "RentalCars_2", "Events_2"})
"""Services of SGD. A fifth of the other corpora is held back with them."""
_LEAST_SEEN = 3
_PENALTY, _RARE_PENALTY = 0.12, 3.0
"""On each weight, and on that of a trait seen once. Rare traits would learn the labels' errors by heart."""
_MISLABELLED = 0.02
"""A corpus's label is left out if a fit that has not seen it gives it less than this."""
_STEPS = 70
_LEAST_WEIGHT = 0.03


class Calibration(NamedTuple):
    """On the sources that were held back."""

    questions: int
    right: float
    right_above_90: float
    error: float
    """The expected calibration error, in ten bins."""
    temperature: float


def is_held_back(source: str) -> bool:
    is_service = source[:1].isupper() and source[-2:-1] == "_"
    return source in HELD_BACK if is_service else source != WRITTEN and zlib.crc32(source.encode()) % 5 == 0


def _indicators(rows: Sequence[Sequence[str]], columns: dict[str, int]) -> sparse.csr_array:
    found = [sorted({columns[each] for each in row if each in columns}) for row in rows]
    ends = np.cumsum([0, *map(len, found)])
    places = np.array([at for row in found for at in row], np.int32)
    return sparse.csr_array((np.ones(len(places)), places, ends), shape=(len(rows), len(columns)))


class Problem:
    """Q questions with N options in all, over T traits and S senses. Weights are T×S."""

    def __init__(self, examples: Sequence[Example]) -> None:
        questions = [example.question for example in examples]
        options = [option for question in questions for option in question.options]
        seen = Counter(
            trait
            for question in questions
            for trait in {*question.traits, *(each for option in question.options for each in option.traits)}
        )
        self.traits = sorted(trait for trait, count in seen.items() if count >= _LEAST_SEEN)
        self._seen = np.array([seen[trait] for trait in self.traits])
        self.senses = sorted({sense for option in options for sense in option.senses})
        rows, columns = ({name: at for at, name in enumerate(names)} for names in (self.traits, self.senses))
        self._shared = _indicators([question.traits for question in questions], rows)
        self._own = _indicators([option.traits for option in options], rows)
        self._sensed = _indicators([option.senses for option in options], columns).toarray()
        sizes = [len(question.options) for question in questions]
        self._question = np.repeat(np.arange(len(questions)), sizes)
        self._starts = np.cumsum([0, *sizes[:-1]])
        self._right = np.array([right for example in examples for right in example.right])
        self._answer = self._starts[self._question] + [
            [option.answer for option in question.options].index(each.answer)
            for question in questions
            for each in question.options
        ]
        """The first option that has the same answer."""

    def scores(self, weights: Floats) -> Floats:
        summed = (self._shared @ weights)[self._question] + self._own @ weights
        return np.einsum("ns,ns->n", summed, self._sensed)

    def _shares(self, scores: Floats) -> tuple[Floats, Floats]:
        """Of each option, and of each question's right ones together."""
        shares = np.exp(scores - np.maximum.reduceat(scores, self._starts)[self._question])
        shares /= np.add.reduceat(shares, self._starts)[self._question]
        return shares, np.add.reduceat(shares * self._right, self._starts) + 1e-30

    def likelihoods(self, weights: Floats) -> Floats:
        return self._shares(self.scores(weights))[1]

    def fitted(self, counted: NDArray[np.bool_], start: Floats, steps: int) -> Floats:
        # A common trait has a steeper slope than a rare one, and the search is far quicker for knowing it.
        uses = np.asarray(self._shared.sum(axis=0)) + np.asarray(self._own.sum(axis=0))
        penalty = _PENALTY + _RARE_PENALTY / self._seen[:, None]
        scale = 1 / np.sqrt(penalty + 0.01 * uses[:, None])

        def loss(flat: Floats) -> tuple[float, Floats]:
            weights = flat.reshape(start.shape) * scale
            shares, right = self._shares(self.scores(weights))
            slopes = shares * (1 - self._right / right[self._question]) * counted[self._question]
            by_sense = self._sensed * slopes[:, None]
            slope = self._shared.T @ np.add.reduceat(by_sense, self._starts) + self._own.T @ by_sense
            value = (penalty * weights**2).sum() / 2 - np.log(right[counted]).sum()
            return value, ((slope + penalty * weights) * scale).ravel()

        options = {"maxiter": steps, "maxcor": 6}
        found = optimize.minimize(loss, (start / scale).ravel(), jac=True, method="L-BFGS-B", options=options)  # type: ignore[call-overload]
        return found.x.reshape(start.shape) * scale

    def _squared_error(self, scores: Floats) -> Floats:
        shares, right = self._shares(scores)
        wrong = np.bincount(self._answer, shares * ~self._right, len(scores))
        return (1 - right) ** 2 + np.add.reduceat(wrong**2, self._starts)

    def calibration(self, scores: Floats, counted: NDArray[np.bool_]) -> Calibration:
        # By the squared error, since a few wrong labels would rule the likelihood.
        temperature = min(
            np.arange(0.5, 2.5, 0.05), key=lambda each: self._squared_error(scores / each)[counted].sum()
        )
        odds = np.bincount(self._answer, self._shares(scores / temperature)[0], len(scores))
        best = np.lexsort((-odds, self._question))[self._starts][counted]
        sure, right = odds[best], self._right[best]
        gaps = np.bincount((sure * 10).astype(int).clip(max=9), sure - right)
        error = np.abs(gaps).sum() / len(best)
        return Calibration(len(best), right.mean(), right[sure > 0.9].mean(), error, float(temperature))


def fit(topic: str, examples: Sequence[Example]) -> tuple[dict[str, NDArray[np.generic]], Calibration]:
    """The arrays that `model.shipped` reads. The last fit is to all the examples."""
    problem, held = Problem(examples), np.array([is_held_back(example.source) for example in examples])
    zeros = np.zeros((len(problem.traits), len(problem.senses)))
    written = np.array([example.source == WRITTEN for example in examples])
    even = np.array([zlib.crc32(example.question.text.lower().encode()) % 2 == 0 for example in examples])
    trusted = np.ones_like(held)
    for half in (even, ~even):
        weights = problem.fitted(written | (~half & ~held), zeros, _STEPS // 2)
        trusted &= written | ~half | (problem.likelihoods(weights) > _MISLABELLED)
    weights = problem.fitted(trusted & ~held, weights, _STEPS)
    calibration = problem.calibration(problem.scores(weights), held)
    weights = problem.fitted(trusted, weights, _STEPS // 2) / calibration.temperature
    weights[np.abs(weights) < _LEAST_WEIGHT] = 0
    kept = np.flatnonzero(weights.any(axis=1))
    names = {"traits": [problem.traits[at] for at in kept], "senses": problem.senses}
    arrays: dict[str, NDArray[np.generic]] = {
        f"{topic} {part}": np.frombuffer("\n".join(own).encode(), np.uint8) for part, own in names.items()
    }
    return arrays | {f"{topic} weights": np.rint(weights[kept] / STEP).astype(np.int16)}, calibration
