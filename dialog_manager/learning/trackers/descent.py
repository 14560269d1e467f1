"""Two ways down an objective that is a mean over turns. Each gives the cost after every pass."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from dialog_manager.compiled import Floats
from dialog_manager.learning.trackers.examples import Episode

FIRST_STEP, STEP_CUT, LAST_STEP = 0.5, 0.1, 1e-3
_MOMENTUM, _MEMORY, _SMALL = 0.9, 0.995, 1e-6


class Problem(Protocol):
    weights: Floats
    """Changed in place."""

    def cost(self, episodes: list[Episode]) -> float: ...

    def gradient(self, episodes: list[Episode]) -> tuple[Floats, float]:
        """And the cost."""


Descent = Callable[[Problem, list[Episode], int, int, np.random.Generator], Iterator[float]]


def _batches(episodes: list[Episode], size: int, rng: np.random.Generator) -> Iterator[list[Episode]]:
    order = rng.permutation(len(episodes))
    for part in np.array_split(order, max(1, len(order) // size)):
        yield [episodes[at] for at in part]


def step_rule(
    problem: Problem, episodes: list[Episode], passes: int, batch: int, rng: np.random.Generator
) -> Iterator[float]:
    """The paper's: the step starts at 0.5, and falls to a tenth whenever the overall cost rises.

    The pass that raised it is undone.
    """
    step, lowest, best = FIRST_STEP, problem.cost(episodes), problem.weights.copy()
    for _ in range(passes):
        for some in _batches(episodes, batch, rng):
            problem.weights -= step * problem.gradient(some)[0]
        if (cost := problem.cost(episodes)) < lowest:
            lowest, best = cost, problem.weights.copy()
        else:
            problem.weights[:], step = best, step * STEP_CUT
        yield lowest
        if step < LAST_STEP:
            break


def adam(
    first_step: float,
    decay: float,
    problem: Problem,
    episodes: list[Episode],
    passes: int,
    batch: int,
    rng: np.random.Generator,
) -> Iterator[float]:
    """With decoupled decay towards the first weights, and a step that falls in a line to zero."""
    weights, start = problem.weights, problem.weights.copy()
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    taken, steps = 0, passes * max(1, len(episodes) // batch)
    for _ in range(passes):
        costs = []
        for some in _batches(episodes, batch, rng):
            gradient, cost = problem.gradient(some)
            costs.append(cost)
            step, taken = first_step * (1 - taken / steps), taken + 1
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (gradient**2 - square)
            direction = mean / (1 - _MOMENTUM**taken) / (np.sqrt(square / (1 - _MEMORY**taken)) + _SMALL)
            weights -= step * (direction + decay * (weights - start))
        yield float(np.mean(costs))
