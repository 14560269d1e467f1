"""The default learner: the shared policy and a model that is shared between slots, learnt together.

The policy takes a trust-region natural step on each turn's advantage: its return, less what a critic
expects from how the dialogue really stands. The model starts from the hand-crafted one, and each dialogue
perturbs it.
"""

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import BudsModel, handcrafted_tables
from dialog_manager.learning import recording
from dialog_manager.learning.learner import Arrays, Shard, Task, added, tally
from dialog_manager.learning.regression import Regression, design, moments
from dialog_manager.learning.tied_model import TiedModel
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.shared import WEIGHTS, SharedPolicy, first_weights
from dialog_manager.simulation.episode import SUCCESS_REWARD, rewards
from dialog_manager.simulation.insight import Insight

BLOCK = 500
_PRODUCTS = np.triu_indices(len(Insight))
_CRITIC_WEIGHTS = len(Insight) + len(_PRODUCTS[0])


class SharedLearner:
    def __init__(self, task: Task) -> None:
        task.refuse("policy", "tracker")
        self._task, self._model = task, TiedModel(task.simulator.index)
        self._settings = task.tuned(
            trust=0.05,  # the KL divergence of the policy's first step
            decay=0.04,  # what is left of it by the last
            ridge=0.001,
            critic_ridge=0.001,
            model_step=3.0,
            perturbation=0.4,  # of the model's log-probabilities
            honesty=2.0,  # the reward that the model gives up for each unit of the belief's L2 error
            anchor=0.015,  # the pull back to the hand-crafted model, which keeps it good on real calls
        )
        self.policy_parameters, self.model_parameters = WEIGHTS, len(self._model.handcrafted)
        self.iterations, self.dialogues = task.iterations or 96, task.dialogues or 2000

    def start(self) -> Arrays:
        return {
            "theta": first_weights(np.random.default_rng(self._task.seed)),
            "critic": np.zeros(_CRITIC_WEIGHTS + 1),
            "model": self._model.handcrafted,
        }

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        return added(self._collect_block(state, shard, start) for start in range(0, shard.dialogues, BLOCK))

    def _collect_block(self, state: Arrays, shard: Shard, start: int) -> Arrays:
        """Dialogues come in twins: the same user and errors, under opposite perturbations of the model."""
        simulator, seed = self._task.simulator, [*shard.seed, start]
        count, index = min(BLOCK, shard.dialogues - start), simulator.index
        twin, signs = np.arange(count) // 2, 1 - 2 * (np.arange(count) % 2)
        batch = simulator.batch(seed, count, sampling=True)
        batch = batch._replace(profiles=batch.profiles[twin], streams=batch.streams[twin])
        noise = np.random.default_rng([*seed, 3]).standard_normal((twin[-1] + 1, self.model_parameters))
        draws = self._model.untied(
            state["model"] + self._settings["perturbation"] * signs[:, None] * noise[twin]
        )
        policy = SharedPolicy.create(index, state["theta"])
        tracker = BudsTracker.create(index, BudsModel.of(index, handcrafted_tables()))
        outcomes, decisions = recording.run(simulator, tracker, policy, batch, draws, policy.features)

        # Reward alone teaches a model to believe faint hypotheses, which nobody could then rely on.
        dialogue = np.repeat(np.arange(count), outcomes["turns"])
        errors = np.bincount(dialogue, decisions.insights[:, Insight.SQUARED_ERROR]) / outcomes["turns"]
        differences = np.bincount(twin, signs * (rewards(outcomes) - self._settings["honesty"] * errors))
        differences[-1] *= count % 2 == 0

        critic = _critic_design(decisions.insights)
        remaining = outcomes["turns"].cumsum()[dialogue] - np.arange(len(dialogue))
        critic[:, -1] = SUCCESS_REWARD * outcomes["success"][dialogue] - remaining
        advantages = critic[:, -1] - critic[:, :-1] @ state["critic"]

        free = decisions.probabilities.max(axis=1) < 1
        actor = design(int(free.sum()), WEIGHTS)
        recording.add_scores(policy, decisions, np.where(free, free.cumsum() - 1, -1), actor)
        actor[:, -1] = advantages[free]
        return {
            "actor": moments(actor),
            "critic": moments(critic),
            "model": differences @ noise,
            "tally": tally(outcomes),
        }

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        settings = self._settings
        fade = settings["decay"] ** (iteration / self.iterations / 2)
        critic, actor = Regression(sums["critic"]), Regression(sums["actor"])
        value_weights, direction = critic.weights(settings["critic_ridge"]), actor.weights(settings["ridge"])
        divergence = max(direction @ (actor.fisher @ direction) / 2, 1e-12)
        ascent = sums["model"] / sums["tally"][0] - settings["anchor"] * (
            state["model"] - self._model.handcrafted
        )
        return {
            "theta": state["theta"] + fade * np.sqrt(settings["trust"] / divergence) * direction,
            "critic": np.append(value_weights, critic.constant(value_weights)),
            "model": state["model"] + fade * settings["model_step"] * ascent,
        }

    def result(self, state: Arrays) -> ParameterFile:
        """It names no slots, since it fits any domain."""
        policy = Part(kind="shared", tables={"theta": state["theta"]})
        return ParameterFile(
            policy=policy, tracker=Part(kind="buds", tables=self._model.tables(state["model"]))
        )


def _critic_design(insights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The value of a state is quadratic in its insights."""
    matrix = design(len(insights), _CRITIC_WEIGHTS)
    matrix[:, : len(Insight)] = insights
    matrix[:, len(Insight) : -2] = insights[:, _PRODUCTS[0]] * insights[:, _PRODUCTS[1]]
    return matrix
