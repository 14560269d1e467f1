"""The default learner: the shared policy and the tracker's plausibility network, learnt together.

The policy takes a trust-region natural step on each turn's advantage: its return, less what a critic
expects from how the dialogue really stands. The network takes one on the likelihood of what was really said.
"""

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief import plausibility
from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import BudsModel, handcrafted_tables
from dialog_manager.belief.perceptron import silent_weights
from dialog_manager.belief.signs import Sign
from dialog_manager.compiled import Floats
from dialog_manager.learning import recording
from dialog_manager.learning.learner import Arrays, Shard, Task, added, tally
from dialog_manager.learning.regression import Regression, design, moments
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.network import WEIGHTS, NetworkPolicy, first_weights
from dialog_manager.simulation.episode import SUCCESS_REWARD
from dialog_manager.simulation.insight import Insight

BLOCK = 500
_PRODUCTS = np.triu_indices(len(Insight))
_CRITIC_WEIGHTS = len(Insight) + len(_PRODUCTS[0])


class SharedLearner:
    def __init__(self, task: Task) -> None:
        task.refuse("policy", "tracker")
        self._task, self._model = task, BudsModel.of(task.simulator.index, handcrafted_tables())
        self._settings = task.tuned(
            trust=0.05,  # the KL divergence of the policy's first step
            decay=0.04,  # what is left of it by the last
            ridge=0.001,
            critic_ridge=0.001,
            model_step=1.0,  # the share of a Newton step, at first,
            model_trust=0.05,  # and the KL divergence that it may not exceed
            model_ridge=0.001,
        )
        self.policy_parameters, self.model_parameters = WEIGHTS, plausibility.WEIGHTS
        self.iterations, self.dialogues = task.iterations or 96, task.dialogues or 2000

    def start(self) -> Arrays:
        generator = np.random.default_rng(self._task.seed)
        return {
            "theta": first_weights(generator),
            "model": silent_weights(generator, len(Sign), 1),
            "critic": np.zeros(_CRITIC_WEIGHTS + 1),
        }

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        return added(self._collect_block(state, shard, start) for start in range(0, shard.dialogues, BLOCK))

    def _collect_block(self, state: Arrays, shard: Shard, start: int) -> Arrays:
        simulator, index = self._task.simulator, self._task.simulator.index
        batch = simulator.batch([*shard.seed, start], min(BLOCK, shard.dialogues - start), sampling=True)
        policy = NetworkPolicy.create(index, state["theta"])
        tracker = BudsTracker.create(index, self._model, state["model"])
        outcomes, decisions = recording.run(simulator, tracker, policy, batch, None, policy.features)

        dialogue = np.repeat(np.arange(len(outcomes)), outcomes["turns"])
        critic = _critic_design(decisions.insights)
        remaining = outcomes["turns"].cumsum()[dialogue] - np.arange(len(dialogue))
        critic[:, -1] = SUCCESS_REWARD * outcomes["success"][dialogue] - remaining
        advantages = critic[:, -1] - critic[:, :-1] @ state["critic"]

        free = decisions.probabilities.max(axis=1) < 1
        actor = design(int(free.sum()), WEIGHTS)
        recording.add_scores(policy, decisions, np.where(free, free.cumsum() - 1, -1), actor)
        actor[:, -1] = advantages[free]

        model = design(len(dialogue), plausibility.WEIGHTS)
        plausibility.add_scores(state["model"], decisions.judgements, decisions.said, model)
        sums = {"actor": moments(actor), "critic": moments(critic), "model": moments(model)}
        return sums | {"tally": tally(outcomes)}

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        settings = self._settings
        fade = settings["decay"] ** (iteration / self.iterations / 2)
        critic, actor, model = (Regression(sums[name]) for name in ("critic", "actor", "model"))
        values, ascent = critic.weights(settings["critic_ridge"]), actor.weights(settings["ridge"])
        newton = model.solve(model.means[:-2], settings["model_ridge"])  # the mean score is the gradient
        policy_step = fade * _reach(actor, ascent, settings["trust"])
        model_step = min(fade * settings["model_step"], _reach(model, newton, settings["model_trust"]))
        return {
            "theta": state["theta"] + policy_step * ascent,
            "model": state["model"] + model_step * newton,
            "critic": np.append(values, critic.constant(values)),
        }

    def result(self, state: Arrays) -> ParameterFile:
        """It names no slots, since it fits any domain."""
        return ParameterFile(
            policy=Part(kind="shared", tables={"theta": state["theta"]}),
            tracker=Part(kind="buds", tables=handcrafted_tables() | {"plausibility": state["model"]}),
        )


def _reach(regression: Regression, direction: Floats, divergence: float) -> float:
    """The multiple of a direction that changes a distribution by this KL divergence."""
    return float(np.sqrt(divergence / max(direction @ (regression.fisher @ direction) / 2, 1e-12)))


def _critic_design(insights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The value of a state is quadratic in its insights."""
    matrix = design(len(insights), _CRITIC_WEIGHTS)
    matrix[:, : len(Insight)] = insights
    matrix[:, len(Insight) : -2] = insights[:, _PRODUCTS[0]] * insights[:, _PRODUCTS[1]]
    return matrix
