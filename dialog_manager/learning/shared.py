"""The default learner: the network policy, under a model that `fit` has learnt.

It takes a trust-region natural step on each turn's advantage: its return, less what a critic expects from how
the dialogue really stands.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Floats, Ints, Singles
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import find_tracker
from dialog_manager.learning import recording
from dialog_manager.learning.gradient import part_of
from dialog_manager.learning.learner import Arrays, Shard, Task, added, tally
from dialog_manager.learning.regression import Regression, design, moments
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.network import WEIGHTS, NetworkPolicy, first_weights
from dialog_manager.simulation.insight import Insight
from dialog_manager.simulation.made_up import made_up_domain

MODEL = "buds-plus"
BLOCK = 250
_TABLES = 64
_PRODUCTS = np.triu_indices(len(Insight))
_CRITIC_WEIGHTS = len(Insight) + len(_PRODUCTS[0])


class SharedLearner:
    def __init__(self, task: Task) -> None:
        task.refuse("policy")
        self._task, self._tracker = task, find_tracker(task.simulator.domain, task.tracker or MODEL)
        self.plugins = [self._tracker]
        self._settings = task.tuned(
            trust=0.008,  # the KL divergence of the policy's first step
            decay=0.1,  # what is left of it by the last
            ridge=0.001,
            critic_ridge=0.001,
            horizon=0.8,  # λ: how far an advantage looks past the next turn's value
            typed=0.2,  # the share of the dialogues that have no errors
            variety=0.0,  # the share of the dialogues that are about made-up tables
        )
        self.policy_parameters, self.model_parameters = WEIGHTS, 0
        self.iterations, self.dialogues = task.iterations or 100, task.dialogues or 4000

    def start(self) -> Arrays:
        generator = np.random.default_rng(self._task.seed)
        return {
            "theta": first_weights(generator),
            "critic": np.zeros(_CRITIC_WEIGHTS + 1),
        }

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        return added(self._collect_block(state, shard, start) for start in range(0, shard.dialogues, BLOCK))

    def _collect_block(self, state: Arrays, shard: Shard, start: int) -> Arrays:
        simulator, generator = self._task.simulator, np.random.default_rng([*shard.seed, start, 0])
        if generator.random() < self._settings["variety"]:
            simulator = replace(simulator, domain=_table(int(generator.integers(_TABLES))), rivals=None)
        index = simulator.index
        batch = simulator.batch([*shard.seed, start], min(BLOCK, shard.dialogues - start), sampling=True)
        batch.profiles["error_rate"] *= generator.random(len(batch.profiles)) >= self._settings["typed"]
        policy = NetworkPolicy.create(index, state["theta"])
        tracker = self._tracker_for(simulator.domain)
        outcomes, decisions = recording.run(
            simulator, tracker, policy, batch, features=policy.features, for_critic=True
        )

        dialogue = np.repeat(np.arange(len(outcomes)), outcomes["turns"])
        critic = _critic_design(decisions.insights)
        critic[:, -1] = outcomes["reward"][dialogue] - simulator.reward(decisions.so_far)
        surprises = np.asarray(critic[:, -1] - critic[:, :-1] @ state["critic"], float)
        advantages = _advantages(surprises, dialogue, self._settings["horizon"])

        free = decisions.probabilities.max(axis=1) < 1
        actor = design(int(free.sum()), WEIGHTS)
        recording.add_scores(policy, decisions, np.where(free, free.cumsum() - 1, -1), actor)
        actor[:, -1] = advantages[free]

        return {"actor": moments(actor), "critic": moments(critic), "tally": tally(outcomes)}

    def _tracker_for(self, domain: Domain) -> Tracker:
        own = domain is self._task.simulator.domain
        return (self._tracker if own else find_tracker(domain, self._task.tracker or MODEL)).make(domain)

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        settings = self._settings
        fade = settings["decay"] ** (iteration / self.iterations / 2)
        critic, actor = Regression(sums["critic"]), Regression(sums["actor"])
        values, ascent = critic.weights(settings["critic_ridge"]), actor.weights(settings["ridge"])
        return {
            "theta": state["theta"] + fade * actor.reach(ascent, settings["trust"]) * ascent,
            "critic": np.append(values, critic.constant(values)),
        }

    def result(self, state: Arrays) -> ParameterFile:
        """It names no slots, since it fits any domain; unless its model does not."""
        policy, file = Part(kind="shared", tables={"theta": state["theta"]}), self._tracker.file
        return ParameterFile(
            slots=file.slots if file else None, policy=policy, tracker=part_of(self._tracker, "tracker")
        )


@cache
def _table(number: int) -> Domain:
    return made_up_domain(np.random.default_rng(number))


def _advantages(surprises: Floats, dialogue: Ints, horizon: float) -> Floats:
    """Generalised advantages (Schulman et al., 2016), from each turn's return less its value."""
    goes_on = np.append(dialogue[1:] == dialogue[:-1], False)
    errors = advantages = surprises - goes_on * np.roll(surprises, -1)
    for _ in range(int(np.bincount(dialogue).max())):
        advantages = errors + horizon * goes_on * np.roll(advantages, -1)
    return advantages


def _critic_design(insights: Singles) -> Singles:
    """The value of a state is quadratic in its insights."""
    matrix = design(len(insights), _CRITIC_WEIGHTS)
    matrix[:, : len(Insight)] = insights
    matrix[:, len(Insight) : -2] = insights[:, _PRODUCTS[0]] * insights[:, _PRODUCTS[1]]
    return matrix
