"""Policies side by side, on the same simulated users."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Floats, Records
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import Plugin, Source, find_policy, find_tracker
from dialog_manager.policy.situation import Policy
from dialog_manager.simulation.simulator import EVALUATION, Simulator
from dialog_manager.simulation.workers import Workers

BLOCK = 1000
ERROR_RATES = (0.0, 0.1, 0.2, 0.3, 0.35, 0.4, 0.5)


class Contender(NamedTuple):
    policy: Plugin[Policy]
    tracker: Plugin[Tracker]

    @staticmethod
    def find(domain: Domain, policy: Source | None = None, tracker: Source | None = None) -> "Contender":
        found = find_policy(domain, policy)
        return Contender(found, find_tracker(domain, tracker, found))


def contenders(domain: Domain, policies: Sequence[Source], trackers: Sequence[Source]) -> list[Contender]:
    """Each policy with each tracker. An empty list stands for the default."""
    pairs = product(dict.fromkeys(policies) or [None], dict.fromkeys(trackers) or [None])
    return [Contender.find(domain, policy, tracker) for policy, tracker in pairs]


@dataclass(frozen=True)
class Result:
    """Means over the dialogues. Each `ci95` is half the width of a 95% interval, or None for one dialogue."""

    policy: str
    tracker: str
    error_rate: float
    dialogues: int
    reward: float
    reward_ci95: float | None
    success: float
    success_ci95: float | None
    """The distance to the further end of `success_interval`."""
    success_interval: tuple[float, float]
    turns: float
    gain: float
    """Reward over that of the first contender with the same users."""
    gain_ci95: float | None


@dataclass(frozen=True)
class _Blocks:
    simulator: Simulator
    contenders: Sequence[Contender]
    seed: int
    sampling: bool

    def __call__(self, job: tuple[int, float, int, int]) -> Records:
        number, error_rate, block, dialogues = job
        simulator = replace(self.simulator, callers=self.simulator.callers.at(error_rate))
        policy, tracker = self.contenders[number]
        batch = simulator.batch([self.seed, EVALUATION, block], dialogues, sampling=self.sampling)
        return simulator.run(tracker.make(simulator.domain), policy.make(simulator.domain), batch)


def evaluate(
    simulator: Simulator,
    contenders: Sequence[Contender],
    error_rates: Sequence[float] = ERROR_RATES,
    dialogues: int = 5000,
    *,
    seed: int = 0,
    sampling: bool = False,
    workers: Workers | None = None,
    progress: Callable[[int], None] = lambda dialogues: None,
) -> list[Result]:
    """By error rate, then by contender. No seed gives the users that training has met."""
    for error_rate in error_rates:
        simulator.callers.at(error_rate)  # refuses a bad one before any is run
    sizes = [min(BLOCK, dialogues - start) for start in range(0, dialogues, BLOCK)]
    cells = [(number, error_rate) for error_rate in error_rates for number in range(len(contenders))]
    in_python = simulator.needs_processes([plugin for each in contenders for plugin in each])
    results = []
    with (workers or Workers()).running(
        _Blocks(simulator, contenders, seed, sampling), in_python=in_python
    ) as run:
        blocks = run((*cell, block, size) for cell in cells for block, size in enumerate(sizes))
        for number, error_rate in cells:
            parts = []
            for size in sizes:
                parts.append(next(blocks))
                progress(size)
            outcomes = np.concatenate(parts)
            if number == 0:
                reference = outcomes["reward"]
            results.append(_summary(contenders[number], error_rate, outcomes, reference))
    return results


def _summary(contender: Contender, error_rate: float, outcomes: Records, reference: Floats) -> Result:
    reward, success = outcomes["reward"], float(outcomes["success"].mean())
    low, high = rate_interval(int(outcomes["success"].sum()), len(outcomes))
    return Result(
        policy=contender.policy.name,
        tracker=contender.tracker.name,
        error_rate=error_rate,
        dialogues=len(outcomes),
        reward=float(reward.mean()),
        reward_ci95=interval(reward),
        success=success,
        success_ci95=max(success - low, high - success) if len(outcomes) > 1 else None,
        success_interval=(low, high),
        turns=float(outcomes["turns"].mean()),
        gain=float((reward - reference).mean()),
        gain_ci95=interval(reward - reference),
    )


def rate_interval(successes: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval, which stays honest where all succeed or none does."""
    from scipy.special import betaincinv

    failures = trials - successes
    low = betaincinv(successes, failures + 1, 0.025) if successes else 0.0
    high = betaincinv(successes + 1, failures, 0.975) if failures else 1.0
    return float(low), float(high)


def interval(samples: Floats) -> float | None:
    """Half the width of Student's 95% interval for the mean."""
    from scipy.special import stdtrit

    count = len(samples)
    return float(stdtrit(count - 1, 0.975) * samples.std(ddof=1) / np.sqrt(count)) if count > 1 else None
