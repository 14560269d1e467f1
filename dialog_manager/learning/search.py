"""Random search over log α under a fixed policy: SPSA and CMA-ES (section 5.5 of Jurčíček et al. 2011).

A candidate is judged by the mean reward of its prior's mean. An iteration's candidates meet the same users.
"""

import warnings
from typing import Any

import numpy as np

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import FLOOR
from dialog_manager.compiled import Floats
from dialog_manager.engine.plugins import find_policy
from dialog_manager.learning.gradient import first_prior, mean_model, new_model, part_of
from dialog_manager.learning.learner import Arrays, Shard, Task, tally
from dialog_manager.learning.prior import DirichletPrior
from dialog_manager.parameters import ParameterFile

_REACH = 14.0  # of log α. Only the mean is used, so small α does no harm here.


class _Search:
    """The state holds `log_alpha` and the `candidates` around it: [candidate, parameter]."""

    policy_parameters = 0

    def __init__(self, task: Task, candidates: int) -> None:
        task.refuse("tracker")
        self._task, self._rows = task, new_model(task).row_sizes()
        self._policy = find_policy(task.simulator.domain, task.policy or "handcrafted")
        self.plugins = [self._policy]
        self.model_parameters = int(self._rows.sum())
        self.iterations, self.dialogues = task.iterations or 120, task.dialogues or 16_000
        self._candidates = max(2, min(candidates, self.dialogues // 2 * 2))

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        simulator, model = self._task.simulator, new_model(self._task)
        tracker, policy = BudsTracker.create(simulator.index, model), self._policy.make(simulator.domain)
        tallies, totals = np.zeros((self._candidates, 4)), np.zeros(self._candidates)
        for number, log_alpha in enumerate(state["candidates"]):
            mean = DirichletPrior(np.clip(log_alpha, -_REACH, _REACH), self._rows).mean()
            model.flat[:] = np.maximum(mean, FLOOR)
            share = len(range(number, shard.dialogues, self._candidates))
            outcomes = simulator.run(tracker, policy, simulator.batch(shard.seed, share, sampling=False))
            tallies[number], totals[number] = tally(outcomes), outcomes["reward"].sum()
        return {"tally": tallies.sum(axis=0), "dialogues": tallies[:, 0], "rewards": totals}

    def result(self, state: Arrays) -> ParameterFile:
        model = mean_model(self._task, np.clip(state["log_alpha"], -_REACH, _REACH))
        return self._task.file(part_of(self._policy, "policy"), model)

    @staticmethod
    def _fitness(sums: Arrays) -> Floats:
        fitness: Floats = sums["rewards"] / np.maximum(sums["dialogues"], 1)
        return fitness


class Spsa(_Search):
    """Simultaneous perturbation, averaged over several pairs, with Spall's decay of step and perturbation."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, candidates=32)
        self._settings = task.tuned(model_step=0.333, perturbation=0.4)

    def start(self) -> Arrays:
        return self._around(first_prior(self._task), 0)

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        offsets = state["candidates"] - state["log_alpha"]
        fitness = self._fitness(sums)
        gradient = ((fitness - fitness.mean())[:, None] / offsets).mean(axis=0)
        step = self._settings["model_step"] / (1 + iteration / 10) ** 0.602
        return self._around(state["log_alpha"] + step * gradient, iteration + 1)

    def _around(self, log_alpha: Floats, iteration: int) -> Arrays:
        generator = np.random.default_rng([self._task.seed, iteration])
        signs = generator.choice([-1.0, 1.0], (self._candidates // 2, len(log_alpha)))
        offsets = signs * self._settings["perturbation"] / (1 + iteration) ** 0.101
        return {"log_alpha": log_alpha, "candidates": log_alpha + np.concatenate([offsets, -offsets])}


class CmaEs(_Search):
    """Hansen's `cma` package. The state holds the rewards so far, from which its strategy is made again."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, candidates=64)
        self._settings = task.tuned(perturbation=1.0)
        self._strategy: Any = None
        self._asked: list[Floats] = []

    def __getstate__(self) -> dict[str, Any]:
        """Workers only collect."""
        return vars(self) | {"_strategy": None, "_asked": []}

    def start(self) -> Arrays:
        return self._after(np.empty((0, self._candidates)))

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        return self._after(np.vstack([state["fitness"].reshape(-1, self._candidates), self._fitness(sums)]))

    def _after(self, fitness: Floats) -> Arrays:
        if self._strategy is None or self._strategy.countiter > len(fitness):
            self._strategy = self._new_strategy()
            self._asked = self._strategy.ask()
        for generation in fitness[self._strategy.countiter :]:
            self._strategy.tell(self._asked, (-generation).tolist())
            self._asked = self._strategy.ask()
        return {
            "log_alpha": np.array(self._strategy.mean),
            "candidates": np.array(self._asked),
            "fitness": fitness,
        }

    def _new_strategy(self) -> Any:
        with warnings.catch_warnings(action="ignore"):  # that it could not plot without matplotlib
            import cma

        generator = np.random.default_rng(self._task.seed)
        options = {
            "popsize": self._candidates,
            "randn": lambda *shape: generator.standard_normal(shape),
            "seed": np.nan,
            "verbose": -9,
            # Its default for so many dimensions, two-point adaptation, draws from numpy's global generator.
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,
            "CMA_mirrors": 0,
        }
        return cma.CMAEvolutionStrategy(first_prior(self._task), self._settings["perturbation"], options)
