"""The training runs behind the NABC paper's figures. A finished run is kept, and a broken one resumes."""

import json
import sys
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from dialog_manager.domain.domain import Domain
from dialog_manager.errors import ParameterError
from dialog_manager.files import replacing
from dialog_manager.learning.gradient import METHODS, GradientLearner
from dialog_manager.learning.learner import Arrays, Task
from dialog_manager.learning.training import Training, default_users
from dialog_manager.simulation.evaluation import contenders, evaluate
from dialog_manager.simulation.simulator import Simulator

RATES = tuple(percent / 100 for percent in range(0, 51, 5))
SEARCH_SEED = 100  # no figure uses it, in training or in evaluation
FACTOR, REACH = 3.0, 4
# A short run flatters a large step, so the smallest step that earns within this of the best is taken.
TIE = 0.1
# Where each learner's search begins. It multiplies all of a learner's steps by the same power of FACTOR.
FIRST_STEPS: Mapping[str, Mapping[str, float]] = {
    "nabc": {"policy_step": 0.3, "model_step": 3.0},
    "enac": {"policy_step": 0.3},
    "nbc": {"model_step": 3.0},
    "pgtab": {"policy_step": 0.5, "model_step": 1.0},
    "pgtb": {"model_step": 1.0},
    "pgtb-alpha": {"model_step": 3.0},
    "cmaes": {"perturbation": 1.0},
    "spsa": {"model_step": 1.0},
}


class PlainInAlpha(GradientLearner):
    """PGTB as the paper states it: the plain gradient is that of α, where ours is that of log α."""

    def __init__(self, task: Task) -> None:
        super().__init__(METHODS["pgtb"], task)

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        # The gradient of α is that of log α over α, and a change of α is one of log α times α.
        sums["moments"][:, :-2] /= np.exp(2 * state["log_alpha"])
        return super().improve(state, sums, iteration)


@dataclass(frozen=True)
class Budget:
    seeds: int
    rival_seeds: int
    """Of the learners that only figures 4 and 5 show."""
    iterations: int
    search_iterations: int
    dialogues: int | None
    """In an iteration. None: the paper's number for the learner."""
    evaluated: int
    shared_iterations: int


PAPER = Budget(
    5, 1, iterations=120, search_iterations=30, dialogues=None, evaluated=5000, shared_iterations=100
)
QUICK = Budget(2, 1, iterations=16, search_iterations=4, dialogues=4000, evaluated=1000, shared_iterations=24)


@dataclass(frozen=True)
class Run:
    rewards: list[float]
    """At each of RATES. Empty if the run diverged."""
    successes: list[float]
    curve: list[float] = field(default_factory=list)
    """The mean reward of each iteration's training dialogues."""
    dialogues: int = 0
    """In an iteration."""
    cpu_seconds: float = 0.0
    file: str = "handcrafted"


class Runs:
    def __init__(self, folder: Path, budget: Budget) -> None:
        self.folder, self.budget, self._town = folder, budget, Domain.load()
        self._seconds: dict[str, float] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def search(self, learner: str) -> dict[int, float]:
        """The mean reward of each power tried. It moves outward for as long as the best is at an end."""
        tried: dict[int, float] = {}
        waiting = [0, -1, 1]
        while waiting:
            power = waiting.pop(0)
            run = self._run(learner, SEARCH_SEED, self.budget.search_iterations, _steps(learner, power))
            tried[power] = float(np.mean(run.rewards)) if run.rewards else -np.inf
            best = max(tried, key=tried.__getitem__)
            if not waiting and abs(best) < REACH:
                waiting = [power for power in (best - 1, best + 1) if power not in tried]
        return dict(sorted(tried.items()))

    def steps(self, learner: str) -> dict[str, float]:
        tried = self.search(learner)
        return _steps(learner, min(power for power in tried if tried[power] >= max(tried.values()) - TIE))

    def full(self, learner: str, seed: int, *, masked: bool = True) -> Run:
        if learner == "handcrafted":
            return self._evaluated("handcrafted", seed, masked)
        if learner == "shared":
            return self._run(learner, seed, self.budget.shared_iterations, {}, dialogues=4000)
        return self._run(learner, seed, self.budget.iterations, self.steps(learner), masked=masked)

    def cpu_seconds(self) -> float:
        """Of all the runs that have been asked for."""
        return sum(self._seconds.values())

    def _run(
        self,
        learner: str,
        seed: int,
        iterations: int,
        steps: Mapping[str, float],
        *,
        dialogues: int | None = None,
        masked: bool = True,
    ) -> Run:
        dialogues = dialogues or self.budget.dialogues
        words = [learner, *steps.values(), f"{iterations}x{dialogues or 'paper'}", f"seed{seed}"]
        name = "_".join(map(str, words + ([] if masked else ["no-mask"])))
        parameters, record = self.folder / f"{name}.json", self.folder / f"{name}.run"
        if not record.exists():
            print(time.strftime("%H:%M:%S"), name, file=sys.stderr, flush=True)
            simulator = replace(Simulator.named(self._town, default_users(learner)), masked=masked)
            code = f"{__name__}:PlainInAlpha" if learner == "pgtb-alpha" else learner
            training = Training(
                code, Task(simulator, iterations, dialogues, seed, settings=steps), parameters
            )
            with replacing(record) as file:
                file.write(json.dumps(asdict(self._trained(training, parameters, seed, masked))).encode())
        run = Run(**json.loads(record.read_bytes()) | {"file": str(parameters)})
        self._seconds[name] = run.cpu_seconds
        return run

    def _trained(self, training: Training, parameters: Path, seed: int, masked: bool) -> Run:
        began, done = time.process_time(), len(training.history)
        try:
            list(training.run())
        except ParameterError:
            return Run([], [])
        # A resumed run is charged for its earlier iterations at the rate of its later ones.
        seconds = (time.process_time() - began) * len(training.history) / max(1, len(training.history) - done)
        run, curve = self._evaluated(parameters, seed, masked), [each.reward for each in training.history]
        return Run(run.rewards, run.successes, curve, training.learner.dialogues, seconds)

    def _evaluated(self, policy: str | Path, seed: int, masked: bool) -> Run:
        """Runs of one seed meet the same users. Without the mask, actions are sampled, as in the paper."""
        simulator, chosen = Simulator(self._town, masked=masked), contenders(self._town, [policy], [])
        results = evaluate(simulator, chosen, RATES, self.budget.evaluated, seed=seed, sampling=not masked)
        return Run([each.reward for each in results], [each.success for each in results])


def _steps(learner: str, power: int) -> dict[str, float]:
    return {name: float(f"{step * FACTOR**power:.3g}") for name, step in FIRST_STEPS[learner].items()}
