"""The loop that every learner runs in: shards on the workers, a step, and a checkpoint."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from dialog_manager import compiled
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.migrations import migrated
from dialog_manager.engine.plugins import DEFAULT_POLICY, DOMAIN_POLICY, find_code
from dialog_manager.errors import ParameterError
from dialog_manager.learning.gradient import METHODS, GradientLearner
from dialog_manager.learning.learner import Arrays, Learner, Shard, Task, added
from dialog_manager.learning.recipe import differences, recipe_of
from dialog_manager.learning.search import CmaEs, Spsa
from dialog_manager.learning.shared import SharedLearner
from dialog_manager.parameters import TRAINED, ParameterFile, Part
from dialog_manager.simulation.evaluation import contenders, evaluate
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.workers import Workers

DEFAULT_LEARNER = "shared"
LEARNERS: Mapping[str, Callable[[Task], Learner]] = {
    "shared": SharedLearner,
    **{name: partial(GradientLearner, method) for name, method in METHODS.items()},
    "spsa": Spsa,
    "cmaes": CmaEs,
}
SHARD = 4000  # dialogues at most: it bounds a worker's memory
_HISTORY = "history of the run"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Iteration:
    """Means over the iteration's training dialogues, with a full penalty for each turn."""

    reward: float
    success: float
    turns: float
    seconds: float


def find_learner(name: str, task: Task) -> Learner:
    factory = LEARNERS.get(name) or find_code("dialog_manager.learners", name)
    if factory is None:
        raise ParameterError(f"no learner {name!r}: give module:attribute or one of {', '.join(LEARNERS)}")
    learner: Learner = factory(task)
    return learner


def default_users(learner: str) -> str:
    """The paper's learners train on the standard user alone."""
    return "population" if learner == "shared" else "standard"


def default_out(domain: Domain) -> Path:
    if domain.folder is None:
        raise ParameterError("give --out FILE: only a domain folder has a place for its own policy")
    return domain.folder / DOMAIN_POLICY


def shortfall(simulator: Simulator, file: Path) -> float:
    """The reward by which a file is clearly worse than the shipped default, at 30% errors; otherwise 0."""
    pair = contenders(simulator.domain, [DEFAULT_POLICY, file], [])
    _, own = evaluate(simulator, pair, [0.3], 2000)
    return -own.gain if own.gain + (own.gain_ci95 or 0) < 0 else 0.0


def shards_of(seed: int, iteration: int, dialogues: int) -> list[Shard]:
    """They depend on the number of dialogues alone, so the workers do not change the result."""
    count = min(dialogues, 2 * math.ceil(dialogues / (2 * SHARD)))
    sizes = [len(range(number, dialogues, count)) for number in range(count)]
    return [Shard(seed, iteration, number, size) for number, size in enumerate(sizes)]


class Training:
    """A run. Where a checkpoint of the same run stands beside `out`, it goes on from there."""

    def __init__(self, learner: str, task: Task, out: Path, *, afresh: bool = False) -> None:
        self.learner = find_learner(learner, task)
        self.checkpoint = out.with_name(out.name + ".checkpoint")
        self.history: list[Iteration] = []
        self._task, self._out = task, out
        self._recipe = recipe_of(learner, self.learner, task)
        TRAINED.check(out)
        TRAINED.check(self.checkpoint)
        if self.checkpoint.exists() and not afresh:
            self._resume()
        else:
            self.state = self.learner.start()
            self._save_checkpoint()

    def run(self, workers: Workers | None = None) -> Iterator[Iteration]:
        """Yields after each iteration's checkpoint. `out` is written only when all are done."""
        compiled.enable()
        in_python = self._task.simulator.needs_processes(getattr(self.learner, "plugins", []))
        with (workers or Workers()).running(partial(_collect, self.learner), in_python=in_python) as run:
            while (iteration := len(self.history)) < self.learner.iterations:
                began = time.perf_counter()
                shards = shards_of(self._task.seed, iteration, self.learner.dialogues)
                sums = added(run((self.state, shard) for shard in shards))
                state = self.learner.improve(self.state, sums, iteration)
                if not self._is_sound(state):
                    raise ParameterError(
                        f"the run diverged in iteration {iteration + 1}; try a smaller step. "
                        f"The last good parameters are in {self.checkpoint}"
                    )
                success, turns, reward = (sums["tally"][1:] / sums["tally"][0]).tolist()
                self.state = state
                seconds = time.perf_counter() - began
                self.history.append(Iteration(reward, success, turns, seconds))
                self._save_checkpoint()
                yield self.history[-1]
        self._file().save(self._out, TRAINED)
        self.checkpoint.unlink(missing_ok=True)

    def _is_sound(self, state: Arrays) -> bool:
        """Finite numbers may still give a model that is not."""
        try:
            with np.errstate(all="ignore"):
                self.learner.result(state)
        except ValidationError:
            return False
        return all(np.isfinite(array).all() for array in state.values())

    def _file(self, **more: Any) -> ParameterFile:
        return self.learner.result(self.state).model_copy(update={"recipe": self._recipe, **more})

    def _save_checkpoint(self) -> None:
        history = np.array([astuple(iteration) for iteration in self.history])
        self._file(training=Part(kind="checkpoint", tables=self.state | {_HISTORY: history})).save(
            self.checkpoint, TRAINED
        )

    def _resume(self) -> None:
        file = migrated(ParameterFile.load(self.checkpoint))
        changed = differences(file.recipe, self._recipe)
        if file.training is None or _HISTORY not in file.training.tables:
            raise ParameterError(f"{self.checkpoint} is not a checkpoint: move it away, or give --afresh")
        first = self.learner.start()
        self.state = first | file.training.tables
        self.history = [Iteration(*row) for row in self.state.pop(_HISTORY).tolist()]
        if changed and self.history:
            raise ParameterError(
                f"{self.checkpoint} is of an unfinished run that differs in {', '.join(changed)}: "
                "repeat that run's options to finish it, or give --afresh to discard it"
            )
        if changed:
            self.state = first
        elif self.history:
            _log.info("Resuming after iteration %d from %s.", len(self.history), self.checkpoint)


def _collect(learner: Learner, job: tuple[Arrays, Shard]) -> Arrays:
    compiled.enable()
    return learner.collect(*job)
