"""Whether a new policy beats the one in use, with callers like the logged ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from dialog_manager.compiled import Floats
from dialog_manager.learning.calls.matching import Fit
from dialog_manager.learning.calls.unknowns import simulator_at
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import EVALUATION, Simulator
from dialog_manager.simulation.workers import Workers

DRAWS = 30


class Verdict(NamedTuple):
    reward_in_use: float
    reward: float
    gain: float
    gain_ci95: float
    """Half the width of the interval. It holds the doubt about the fit, as well as the simulation's noise."""

    @property
    def is_better(self) -> bool:
        return self.gain > self.gain_ci95


@dataclass(frozen=True)
class Pairs:
    simulator: Simulator
    contenders: tuple[Contender, Contender]
    """The one in use, and the new one."""
    dialogues: int
    """In each simulator."""
    seed: int

    def __call__(self, job: tuple[int, Floats]) -> list[Floats]:
        simulator, domain = simulator_at(self.simulator, job[1]), self.simulator.domain
        return [
            simulator.run(
                tracker.make(domain),
                policy.make(domain),
                simulator.batch([self.seed, EVALUATION, job[0]], self.dialogues, sampling=False),
            )["reward"]
            for policy, tracker in self.contenders
        ]


def compare(pairs: Pairs, fit: Fit, workers: Workers) -> Verdict:
    """Both meet the same callers, in each of many simulators that the logs leave possible."""
    generator = np.random.default_rng([pairs.seed, EVALUATION])
    points = generator.multivariate_normal(fit.point, fit.covariance, DRAWS, method="cholesky")
    in_python = pairs.simulator.needs_processes([plugin for each in pairs.contenders for plugin in each])
    with workers.running(pairs, in_python=in_python) as run:
        before, after = np.array(list(run(enumerate(points)))).swapaxes(0, 1)
    gains = after - before
    between, noise = gains.mean(axis=1).var(ddof=1), gains.var(axis=1, ddof=1).mean() / pairs.dialogues
    variance = max(0.0, between - noise) + max(between, noise) / DRAWS
    reach = stdtrit(DRAWS - 1, 0.975) * np.sqrt(variance)
    return Verdict(float(before.mean()), float(after.mean()), float(gains.mean()), float(reach))
