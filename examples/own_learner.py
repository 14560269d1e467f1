"""A learner of one's own: REINFORCE with momentum, for the softmax policy.

dialog-manager train --learner examples.own_learner:Reinforce --out reinforce.json
"""

import numpy as np

from dialog_manager.engine.plugins import find_tracker
from dialog_manager.learning import recording
from dialog_manager.learning.learner import Arrays, Shard, Task, tally
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.softmax import SoftmaxPolicy
from dialog_manager.simulation.episode import rewards


class Reinforce:
    model_parameters = 0

    def __init__(self, task: Task) -> None:
        self.task, self.step = task, task.tuned(step=0.1)["step"]
        self.iterations, self.dialogues = task.iterations or 100, task.dialogues or 2000
        self.policy_parameters = len(SoftmaxPolicy.create(task.simulator.index).theta)

    def start(self) -> Arrays:
        return {"theta": np.zeros(self.policy_parameters), "momentum": np.zeros(self.policy_parameters)}

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        simulator, domain = self.task.simulator, self.task.simulator.domain
        policy = SoftmaxPolicy.create(simulator.index, state["theta"])
        tracker = find_tracker(domain, "buds").make(domain)
        batch = simulator.batch(shard.seed, shard.dialogues, sampling=True)
        outcomes, decisions = recording.run(simulator, tracker, policy, batch, features=policy.features)
        scores = np.zeros((shard.dialogues, self.policy_parameters), np.float32)
        recording.add_scores(
            policy, decisions, np.repeat(np.arange(shard.dialogues), outcomes["turns"]), scores
        )
        return {"gradient": (rewards(outcomes) - rewards(outcomes).mean()) @ scores, "tally": tally(outcomes)}

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        momentum = 0.8 * state["momentum"] + sums["gradient"] / self.dialogues
        return {"theta": state["theta"] + self.step * momentum, "momentum": momentum}

    def result(self, state: Arrays) -> ParameterFile:
        return self.task.file(Part(kind="softmax", tables={"theta": state["theta"]}), tracker=None)
