"""The default learner: the shared policy and a model that is shared between slots, learnt together.

The policy takes a trust-region natural step on each turn's advantage, which a critic estimates from how the
dialogue really stands. The model starts from the hand-crafted one. It is perturbed for each dialogue, in
opposite directions for a pair of dialogues with the same user and errors, and moves toward the better.
"""

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import FLOOR, BudsModel, handcrafted_tables
from dialog_manager.compiled import Floats, Records, kernel
from dialog_manager.learning import recording
from dialog_manager.learning.learner import Arrays, Shard, Task, tally
from dialog_manager.learning.prior import normalise_rows
from dialog_manager.learning.regression import Regression, design, moments
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.shared import WEIGHTS, SharedPolicy, first_weights
from dialog_manager.simulation.episode import SUCCESS_REWARD, rewards
from dialog_manager.simulation.insight import Insight

BLOCK = 500
_PAIRS = np.triu_indices(len(Insight))
_CRITIC = len(Insight) + len(_PAIRS[0])


class SharedLearner:
    def __init__(self, task: Task) -> None:
        task.refuse("policy", "tracker")
        self._task = task
        self._settings = task.tuned(
            trust=0.02,
            ridge=0.001,
            trace=0.5,
            critic=1,
            model_step=3.0,
            perturbation=0.4,
            decay=0.1,
            honesty=1.0,
            anchor=0.002,
        )
        self._start = {name: np.log(np.maximum(table, FLOOR)) for name, table in handcrafted_tables().items()}
        self.policy_parameters = WEIGHTS
        self.model_parameters = sum(table.size for table in self._start.values())
        self.iterations, self.dialogues = task.iterations or 96, task.dialogues or 2000
        index = task.simulator.index
        places = self._tables(np.arange(self.model_parameters))
        model = BudsModel.of(index, handcrafted_tables())
        self._spread = np.concatenate(
            [np.broadcast_to(places[n], t.shape).ravel() for n, t in model.tables().items()]
        )
        self._rows = np.concatenate(
            [np.full(t.size // t.shape[-1], t.shape[-1]) for t in self._start.values()]
        )

    def start(self) -> Arrays:
        return {
            "theta": first_weights(np.random.default_rng(self._task.seed)),
            "critic": np.zeros(_CRITIC + 1),
            "model": np.concatenate([table.ravel() for table in self._start.values()]),
        }

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        simulator, settings = self._task.simulator, self._settings
        index, generator = simulator.index, np.random.default_rng(shard.seed)
        policy = SharedPolicy.create(index, state["theta"])
        tracker = BudsTracker.create(index, BudsModel.of(index, handcrafted_tables()))
        sums: Arrays = {}
        for start in range(0, shard.dialogues, BLOCK):
            count = min(BLOCK, shard.dialogues - start)
            twin = np.arange(count) // 2
            batch = simulator.batch([*shard.seed, start], count, sampling=True)
            batch = batch._replace(profiles=batch.profiles[twin], streams=batch.streams[twin])
            noise = generator.standard_normal((twin[-1] + 1, self.model_parameters))
            signs = 1 - 2 * (np.arange(count) % 2)
            offsets = settings["perturbation"] * signs[:, None] * noise[twin]
            draws = self._probabilities(state["model"] + offsets).take(self._spread, axis=1)
            outcomes, decisions = recording.run(simulator, tracker, policy, batch, draws, policy.features)
            critic = design(len(decisions.actions), _CRITIC)
            insights = decisions.insights
            critic[:, : len(Insight)] = insights
            critic[:, len(Insight) : -2] = insights[:, _PAIRS[0]] * insights[:, _PAIRS[1]]
            values = critic[:, :-1] @ state["critic"]
            advantages = np.empty(len(values))
            estimate_advantages(outcomes, values, settings["trace"] if shard.iteration else 1.0, advantages)
            critic[:, -1] = values + advantages
            free = decisions.probabilities.max(axis=1) < 1
            actor = design(int(free.sum()), WEIGHTS)
            recording.add_scores(policy, decisions, np.where(free, free.cumsum() - 1, -1), actor)
            actor[:, -1] = advantages[free]
            dialogue = np.repeat(np.arange(count), outcomes["turns"])
            errors = np.bincount(dialogue, insights[:, Insight.SQUARED_ERROR]) / outcomes["turns"]
            differences = np.bincount(twin, signs * (rewards(outcomes) - settings["honesty"] * errors))
            differences[-1] *= count % 2 == 0
            part = {
                "actor": moments(actor),
                "critic": moments(critic),
                "model": differences @ noise,
                "tally": tally(outcomes),
            }
            sums = {name: sums[name] + part[name] for name in sums} or part
        return sums

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        settings = self._settings
        fade = settings["decay"] ** (iteration / self.iterations)
        critic, actor = Regression(sums["critic"]), Regression(sums["actor"])
        value_weights, direction = critic.weights(1e-3), actor.weights(settings["ridge"])
        divergence = direction @ (actor.fisher @ direction) / 2
        step = np.sqrt(settings["trust"] * fade / max(divergence, 1e-12)) * direction
        return {
            "theta": state["theta"] + step * (iteration > 0),
            "critic": np.append(value_weights, critic.constant(value_weights)) * settings["critic"],
            "model": state["model"]
            + settings["model_step"]
            * fade**0.5
            * (
                sums["model"] / sums["tally"][0]
                - settings["anchor"] * (state["model"] - self.start()["model"])
            ),
        }

    def result(self, state: Arrays) -> ParameterFile:
        tables = self._tables(self._probabilities(state["model"][None])[0])
        policy = Part(kind="shared", tables={"theta": state["theta"]})
        return ParameterFile(policy=policy, tracker=Part(kind="buds", tables=tables))

    def _probabilities(self, logits: Floats) -> Floats:
        draws = np.exp(logits)
        normalise_rows(draws, self._rows, FLOOR)
        return draws

    def _tables(self, vector: NDArray[np.generic]) -> Arrays:
        parts = np.split(vector, np.cumsum([table.size for table in self._start.values()])[:-1])
        return {name: part.reshape(table.shape) for (name, table), part in zip(self._start.items(), parts)}


@kernel
def estimate_advantages(outcomes: Records, values: Floats, trace: float, advantages: Floats) -> None:
    """A(t) = δ(t) + λ A(t + 1), where δ(t) = r(t) + V(t + 1) − V(t): Schulman et al. (2016)."""
    turn = 0
    for outcome in outcomes:
        following, advantage = SUCCESS_REWARD * outcome.success, 0.0
        for at in range(turn + outcome.turns - 1, turn - 1, -1):
            advantage = following - 1 - values[at] + trace * advantage
            advantages[at], following = advantage, values[at]
        turn += outcome.turns
