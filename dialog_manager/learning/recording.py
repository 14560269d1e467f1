"""Running dialogues while a learner draws the model and records the policy's decisions."""

from typing import NamedTuple, Protocol

import numpy as np

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.perceptron import Vector
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Floats, Ints, Records, Singles, kernel
from dialog_manager.policy.actions import summary_actions
from dialog_manager.policy.situation import Policy
from dialog_manager.simulation.episode import Batch
from dialog_manager.simulation.insight import Insight
from dialog_manager.simulation.reward import OUTCOME
from dialog_manager.simulation.simulator import IDLE, Simulator


class Differentiable(Protocol):
    def add_score(self, features: Vector, probabilities: Vector, taken: int, score: Vector) -> None: ...


class Decisions(NamedTuple):
    """By turn, for all the dialogues in a row."""

    features: Singles
    probabilities: Singles
    actions: Ints
    insights: Singles
    so_far: Records
    """The OUTCOME of the dialogue up to each turn. This and `insights` are empty unless `for_critic`."""


def run(
    simulator: Simulator,
    tracker: Tracker,
    policy: Policy,
    batch: Batch,
    draws: Floats | None = None,
    features: Vector | None = None,
    *,
    for_critic: bool = False,
) -> tuple[Records, Decisions]:
    """`draws` has a model for each dialogue of a BUDS tracker. `features` is the policy's, to be recorded."""
    probe, room = IDLE, int(batch.profiles["most_turns"].sum())
    if draws is not None:
        assert isinstance(tracker, BudsTracker)
        probe = probe._replace(model=tracker.model.flat, draws=draws)
    if features is not None:
        probe = probe._replace(
            features=features,
            trace=np.empty((room, len(features)), np.float32),
            weights=np.empty((room, len(summary_actions(simulator.index))), np.float32),
            actions=np.empty(room, np.int64),
        )
    if for_critic:
        probe = probe._replace(
            insights=np.empty((room, len(Insight)), np.float32), so_far=np.zeros(room, OUTCOME)
        )
    outcomes = simulator.run(tracker, policy, batch, probe)
    turns = outcomes["turns"].sum()
    return outcomes, Decisions._make(
        a[:turns] for a in (probe.trace, probe.weights, probe.actions, probe.insights, probe.so_far)
    )


@kernel
def add_scores(policy: Differentiable, decisions: Decisions, rows: Ints, scores: Singles) -> None:
    """Add each turn's ∇ log π to the row of `scores` that `rows` gives it, unless that is negative."""
    for turn in range(len(rows)):
        if rows[turn] >= 0:
            features, probabilities = decisions.features[turn], decisions.probabilities[turn]
            policy.add_score(features, probabilities, decisions.actions[turn], scores[rows[turn]])
