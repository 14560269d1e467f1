"""Fitting a simulator to logged calls by the method of simulated moments (McFadden, 1989).

Gauss-Newton steps seek the point whose calls have the logs' statistics. The slopes come from a regression
over small blocks of calls at points scattered round the present one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats
from dialog_manager.learning.calls.logged import Calls
from dialog_manager.learning.calls.statistics import count
from dialog_manager.learning.calls.unknowns import UNKNOWNS, simulator_at
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import IDLE, Seed, Simulator
from dialog_manager.simulation.tape import Tape
from dialog_manager.simulation.workers import Map, Workers

STEPS = 12
FITTING = 3  # beside TRAINING and EVALUATION, in a seed

_SCATTERED, _BLOCK = 200, 50  # points in a step, and calls at each
_CENTRAL = 2000  # calls at the present point
_JOBS = 8
_WIDEST, _NARROWEST = 0.7, 0.4  # the scatter in the first and last steps, in the prior's deviations
_MEMORY = 0.6  # what a step's points count for in the next
_LONGEST_STEP = 1.0
_FEWEST_CHANCES = 15  # in the logs, for a rate to count
_LIKENESS = 2000  # no simulator is more like real calls than two samples of this size are alike
_SHRINKAGE = 0.3  # of the statistics' covariance towards its diagonal
_FAR = 3.0  # standard errors, beyond which a statistic is taken to be one that the simulator cannot meet


class Fit(NamedTuple):
    point: Floats
    covariance: Floats
    """Of the point, from the last step. Noise in the slopes makes it too narrow where the logs say little."""
    statistics: int
    met_before: int
    met: int
    """How many of the logs' statistics the simulator meets, at the origin and at the point."""


def simulated(simulator: Simulator, contender: Contender, seed: Seed, dialogues: int) -> Calls:
    batch = simulator.batch(seed, dialogues, sampling=False)
    tape = Tape.empty(int(batch.profiles["most_turns"].sum()), simulator.index.goals)
    tracker, policy = contender.tracker.make(simulator.domain), contender.policy.make(simulator.domain)
    turns = simulator.run(tracker, policy, batch, IDLE._replace(tape=tape))["turns"]
    return Calls(tape.first(turns.sum()), turns, np.ones(dialogues, np.bool_))


@dataclass(frozen=True)
class _Misses:
    """For each call, how much more often each thing happened than the logs' rates would have it."""

    simulator: Simulator
    contender: Contender
    kept: Sequence[int]
    rates: Floats

    def of(self, calls: Calls) -> Floats:
        happened, chances = count(calls)
        return happened[:, self.kept] - self.rates * chances[:, self.kept]

    def __call__(self, job: tuple[Seed, Floats, int]) -> Floats:
        seed, points, dialogues = job
        blocks = [
            simulated(simulator_at(self.simulator, point), self.contender, [*seed, at], dialogues)
            for at, point in enumerate(points)
        ]
        turns = np.concatenate([block.turns for block in blocks])
        return self.of(Calls(Tape.joined([block.tape for block in blocks]), turns, turns > 0))


def fit_simulator(
    simulator: Simulator,
    contender: Contender,
    calls: Calls,
    *,
    seed: int = 0,
    steps: int = STEPS,
    workers: Workers | None = None,
    progress: Callable[[], None] = lambda: None,
) -> Fit:
    """`contender` is the manager that held the calls."""
    happened, chances = (each.sum(axis=0) for each in count(calls))
    kept = np.flatnonzero(chances >= _FEWEST_CHANCES)
    misses = _Misses(simulator, contender, kept.tolist(), happened[kept] / chances[kept])
    logged, generator = misses.of(calls), np.random.default_rng([seed, FITTING])
    point, slopes, met = np.zeros(len(UNKNOWNS)), _Slopes(len(kept)), []
    in_python = simulator.needs_processes(contender)
    with (workers or Workers()).running(misses, in_python=in_python) as run:
        for step, scatter in enumerate(np.linspace(_WIDEST, _NARROWEST, steps)):
            central = _gather(run, [seed, FITTING, step, 0], np.tile(point, (_JOBS, 1)), _CENTRAL // _JOBS)
            miss, noise, near = _weighed(central, logged)
            met.append(near)
            offsets = scatter * generator.standard_normal((_SCATTERED // 2, len(point)))
            offsets = np.concatenate([offsets, -offsets])
            blocks = _gather(run, [seed, FITTING, step, 1], point + offsets, _BLOCK)
            slope = slopes.with_more(offsets, blocks.reshape(_SCATTERED, _BLOCK, -1).mean(axis=1))
            weighted = np.linalg.solve(noise, slope.T)
            covariance = np.linalg.inv(slope @ weighted + np.eye(len(point))).astype(float)
            change = -covariance @ (miss @ weighted + point)
            point = point + change.clip(-_LONGEST_STEP, _LONGEST_STEP)
            progress()
        central = _gather(run, [seed, FITTING, steps], np.tile(point, (_JOBS, 1)), _CENTRAL // _JOBS)
    return Fit(point, covariance, len(kept), met[0], _weighed(central, logged)[2])


def _gather(run: Map, seed: Seed, points: Floats, dialogues: int) -> Floats:
    jobs = (([*seed, at], some, dialogues) for at, some in enumerate(np.array_split(points, _JOBS)))
    return np.concatenate(list(run(jobs)))


def _weighed(central: Floats, logged: Floats) -> tuple[Floats, Floats, int]:
    """The mean miss; the covariance that chance would give it, widened where it is far; how many are near."""
    miss = central.mean(axis=0)
    spread = (np.cov(central.T) + np.cov(logged.T)) / 2
    variances = spread.diagonal() + 1 / len(logged)
    share = 1 / len(logged) + 1 / len(central) + 1 / _LIKENESS
    distance = miss**2 / (variances * share) / _FAR**2
    noise = (1 - _SHRINKAGE) * spread + np.diag(variances * (_SHRINKAGE + distance))
    return miss, noise * share, int((distance < 1).sum())


class _Slopes:
    """[unknown, statistic], by a regression in which earlier steps fade."""

    def __init__(self, statistics: int) -> None:
        self._squares = np.zeros((len(UNKNOWNS), len(UNKNOWNS)))
        self._products = np.zeros((len(UNKNOWNS), statistics))

    def with_more(self, offsets: Floats, misses: Floats) -> Floats:
        """The offsets come in opposite pairs, so the regression needs no constant."""
        self._squares = _MEMORY * self._squares + offsets.T @ offsets
        self._products = _MEMORY * self._products + offsets.T @ misses
        return np.linalg.solve(self._squares, self._products).astype(float)
