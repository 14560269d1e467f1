"""The gradient learners of Jurčíček et al. (2011). They differ in what is sampled, and in the step.

Each dialogue gives one row: the scores of the actions and of the model parameters that were drawn, and
its reward. The regression of reward on scores gives the natural gradient (equations 4, 9 and 11).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import FLOOR, BudsModel, handcrafted_tables
from dialog_manager.compiled import Floats
from dialog_manager.engine.plugins import Plugin, find_policy, find_tracker
from dialog_manager.learning import recording
from dialog_manager.learning.contrasts import Contrasts, Expansion
from dialog_manager.learning.learner import Arrays, Shard, Task, tally
from dialog_manager.learning.prior import LOG_ALPHA_RANGE, DirichletPrior
from dialog_manager.learning.regression import (
    Regression,
    add_sparse_moments,
    design,
    joined,
    moments,
    plain_gradient,
    plain_moments,
)
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.softmax import SoftmaxPolicy
from dialog_manager.simulation.episode import rewards

BLOCK = 250  # dialogues whose draws and traces stay in the processor's cache together
LARGEST_STEP = 1.0  # of any one parameter in an iteration
HINT = 4.0  # how many observations the hand-crafted model is worth in each row of the first prior


@dataclass(frozen=True)
class Method:
    policy_step: float | None
    """None: the policy stays fixed."""
    model_step: float | None
    natural: bool = True


METHODS = {
    "enac": Method(policy_step=0.3, model_step=None),
    "nabc": Method(policy_step=0.3, model_step=3.0),
    "nbc": Method(policy_step=None, model_step=3.0),
    "pgtab": Method(policy_step=1.5, model_step=3.0, natural=False),
    "pgtb": Method(policy_step=None, model_step=1.0, natural=False),
}


class GradientLearner:
    def __init__(self, method: Method, task: Task) -> None:
        self._task, self._natural = task, method.natural
        domain, index = task.simulator.domain, task.simulator.index
        steps = {"policy_step": method.policy_step, "model_step": method.model_step}
        self._settings = task.tuned(ridge=0.002, **{name: step for name, step in steps.items() if step})
        task.refuse(*(part for part, step in zip(("policy", "tracker"), steps.values()) if step))
        self._policy = None if method.policy_step else find_policy(domain, task.policy or "handcrafted")
        self._tracker = None if method.model_step else find_tracker(domain, task.tracker)
        self.plugins = [plugin for plugin in (self._policy, self._tracker) if plugin]
        self._rows = new_model(task).row_sizes()
        self._contrasts = Contrasts.of(SoftmaxPolicy.create(index))
        self._width = 0 if self._policy else self._contrasts.width
        self.policy_parameters = 0 if self._policy else len(self._contrasts.columns)
        self.model_parameters = 0 if self._tracker else int(self._rows.sum())
        self.iterations = task.iterations or 120
        self.dialogues = task.dialogues or (16_000 if self._policy else 32_000)

    def start(self) -> Arrays:
        theta, log_alpha = np.zeros(self.policy_parameters), first_prior(self._task)[: self.model_parameters]
        return {"theta": theta, "log_alpha": log_alpha, "turn_penalty": np.zeros(1)}

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        """The regression's columns are the policy's contrasts, the model's scores, 1 and the reward."""
        simulator = self._task.simulator
        domain, index = simulator.domain, simulator.index
        softmax = None if self._policy else SoftmaxPolicy.create(index, state["theta"])
        prior = None if self._tracker else DirichletPrior(state["log_alpha"], self._rows)
        policy = self._policy.make(domain) if self._policy else softmax
        tracker = (
            self._tracker.make(domain) if self._tracker else BudsTracker.create(index, new_model(self._task))
        )
        assert policy is not None
        generator = np.random.default_rng(shard.seed)
        matrix, counts = design(shard.dialogues, self.model_parameters), np.zeros(4)
        columns = self._width + matrix.shape[1]
        sums = np.zeros((self._width if self._natural else 2, columns), np.float32)
        for start in range(0, shard.dialogues, BLOCK):
            rows, draws = matrix[start : start + BLOCK], None
            batch = simulator.batch([*shard.seed, start], len(rows), sampling=softmax is not None)
            if prior:
                draws = prior.sample(generator, len(rows))
                rows[:, :-2] = prior.score(draws)
                np.maximum(draws, FLOOR, out=draws)
            features = None if softmax is None else softmax.features
            outcomes, decisions = recording.run(simulator, tracker, policy, batch, draws, features)
            rows[:, -1] = rewards(outcomes, state["turn_penalty"][0])
            counts += tally(outcomes)
            # A dialogue scores only the few actions that it had a choice of, at the levels that it met.
            contrasts = np.zeros((len(rows), self._width), np.float32)
            if softmax is not None:
                dialogue = np.repeat(np.arange(len(rows)), outcomes["turns"])
                recording.add_scores(self._contrasts, decisions, dialogue, contrasts)
            if self._natural:
                add_sparse_moments(contrasts, rows, sums)
            else:
                sums += plain_moments(np.hstack([contrasts, rows]))
        if self._natural:
            return {"sparse": sums, "moments": moments(matrix), "tally": counts}
        return {"moments": sums, "tally": counts}

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        dialogues, successes, *_ = sums["tally"]
        theta, log_alpha = self._natural_gradient(sums) if self._natural else self._plain_gradient(sums)
        return {
            "theta": state["theta"] + self._scaled(theta, "policy_step"),
            "log_alpha": np.clip(
                state["log_alpha"] + self._scaled(log_alpha, "model_step"), *LOG_ALPHA_RANGE
            ),
            # Were turns dear from the start, the cheapest dialogue would be to give up (section 5.1).
            "turn_penalty": np.array([successes / dialogues]),
        }

    def _natural_gradient(self, sums: Arrays) -> tuple[Floats, Floats]:
        # With fewer dialogues than the paper's, the regression would fit noise.
        parameters = self.policy_parameters + self.model_parameters
        ridge = self._settings["ridge"] * max(1.0, 16 * parameters / sums["tally"][0]) ** 2
        if self._policy:
            return np.zeros(0), Regression(sums["moments"]).weights(ridge)
        weights = Regression(joined(sums["sparse"], sums["moments"])).weights(ridge, self._expansion.penalty)
        return self._expansion.weights(weights[: self._width]), weights[self._width :]

    def _plain_gradient(self, sums: Arrays) -> tuple[Floats, Floats]:
        policy, model = np.split(plain_gradient(sums["moments"]), [self._width])
        return policy if self._policy else self._expansion.gradient(policy), model

    @cached_property
    def _expansion(self) -> Expansion:
        """Made at the first step, so that it is not sent to workers."""
        return Expansion(self._contrasts)

    def _scaled(self, gradient: Floats, step: str) -> Floats:
        return np.clip(self._settings.get(step, 0.0) * gradient, -LARGEST_STEP, LARGEST_STEP)

    def result(self, state: Arrays) -> ParameterFile:
        policy = Part(kind="softmax", tables={"theta": state["theta"]})
        tracker = (
            part_of(self._tracker, "tracker") if self._tracker else mean_model(self._task, state["log_alpha"])
        )
        return self._task.file(part_of(self._policy, "policy") if self._policy else policy, tracker)


def new_model(task: Task) -> BudsModel:
    return BudsModel.of(task.simulator.index, handcrafted_tables())


def first_prior(task: Task) -> Floats:
    """Log α. From the paper's α = 1 the mask serves callers unaided, and a model learns to keep out of it."""
    return np.log1p(HINT * new_model(task).flat)


def mean_model(task: Task, log_alpha: Floats) -> Part:
    """The prior's mean, which is the result of learning a model."""
    model = new_model(task)
    model.flat[:] = DirichletPrior(log_alpha, model.row_sizes()).mean()
    return Part(kind="buds", tables=model.tables())


def part_of(plugin: Plugin[Any], role: str) -> Part | None:
    """A fixed tracker or policy as a file holds it. A user's own code is never named in one, to be run."""
    if plugin.file is not None:
        part: Part = getattr(plugin.file, role)
        return part
    if plugin.name == "buds":  # the hand-crafted numbers may change between releases; the policy's must not
        return Part(kind="buds", tables=handcrafted_tables())
    return Part(kind=plugin.name) if plugin.name in ("handcrafted", "focus") else None
