"""`train --logs`: fit, train, compare, and replace the policy in use only if it is beaten."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import Source, names
from dialog_manager.learning.calls.logged import Logged, read_calls
from dialog_manager.learning.calls.matching import STEPS, Fit, fit_simulator
from dialog_manager.learning.calls.unknowns import simulator_at, values_at
from dialog_manager.learning.calls.verdict import Pairs, Verdict, compare
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import DEFAULT_LEARNER, Training, find_learner
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.parameters import TRAINED, ParameterFile
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.workers import Workers

SETTINGS = {"typed": 0.05}  # the logs say how many calls are free of errors

_log = logging.getLogger(__name__)


class Improvement:
    """Call `fit`, run the `Training` that it gives, and then call `conclude`."""

    def __init__(self, task: Task, dialogues: Iterable[Dialogue], out: Path, workers: Workers) -> None:
        """The policy in use is `task.policy`, or else the file `out`, or else the domain's default."""
        TRAINED.check(out)
        domain = task.simulator.domain
        self.in_use = Contender.find(domain, task.policy or (out if out.exists() else None), task.tracker)
        settings = SETTINGS | dict(task.settings)
        self.steps = max(1, round(settings.pop("fitting_steps", STEPS)))
        # Its model is kept, but not its weights: a trained policy explores too little to go on from.
        file = self.in_use.policy.file
        own = file and file.tracker and file.policy and file.policy.kind == DEFAULT_LEARNER
        tracker = task.tracker or (self.in_use.policy.name if own else None)
        self._task = replace(task, policy=None, tracker=tracker, settings=settings)
        self._dialogues = find_learner(DEFAULT_LEARNER, self._task).dialogues
        self.logged = read_calls(domain, dialogues, task.seed)
        self._out, self._candidate = out, out.with_name(out.name + ".candidate")
        self._workers = workers
        self.fitted: Fit

    def fit(self, progress: Callable[[], None] = lambda: None, *, afresh: bool = False) -> Training:
        task = self._task
        self.fitted = fit_simulator(
            task.simulator,
            _holder(task.simulator.domain, self.logged, self.in_use),
            self.logged.calls,
            seed=task.seed,
            steps=self.steps,
            workers=self._workers,
            progress=progress,
        )
        task = replace(task, simulator=simulator_at(task.simulator, self.fitted.point))
        return Training(DEFAULT_LEARNER, task, self._candidate, afresh=afresh)

    def conclude(self) -> Verdict:
        simulator = self._task.simulator
        new = Contender.find(simulator.domain, self._candidate)
        pairs = Pairs(simulator, (self.in_use, new), max(20, self._dialogues // 5), self._task.seed)
        verdict = compare(pairs, self.fitted, self._workers)
        if verdict.is_better:
            file = ParameterFile.load(self._candidate)
            # The logs' paths are private, and without them no command makes this file again.
            recipe = {key: value for key, value in file.recipe.items() if key != "command"}
            recipe["logs"] = {"calls": len(self.logged.calls.turns), "fitted": values_at(self.fitted.point)}
            file.model_copy(update={"recipe": recipe}).save(self._out, TRAINED)
        self._candidate.unlink()
        return verdict


def _holder(domain: Domain, logged: Logged, in_use: Contender) -> Contender:
    """Who held the calls. A log is never trusted to name a file or code, so only a known name is followed."""
    if logged.policy in (None, in_use.policy.name):
        return in_use
    if logged.policy in names("policy"):
        own = logged.tracker != logged.policy and logged.tracker in names("tracker")
        tracker: Source | None = logged.tracker if own else None
        return Contender.find(domain, logged.policy, tracker)
    if Path(str(logged.policy)).name != Path(in_use.policy.name).name:
        _log.warning(
            "Most of these calls were held by %s. They are fitted as if by %s; --policy names another.",
            logged.policy,
            in_use.policy.name,
        )
    return in_use
