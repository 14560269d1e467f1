import math

import pytest

from dialog_manager import DialogManager
from dialog_manager.belief.state import UNSTATED
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.errors import DialogManagerError, ParameterError
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import Training
from dialog_manager.logs.corpus import read_logs
from dialog_manager.simulation.evaluation import Contender, evaluate
from dialog_manager.simulation.simulator import Simulator
from examples.own_tracker import TopOnly


def spoiling(part, place, amount):
    class Spoiling(TopOnly):
        def update(self, index, observation, belief):
            super().update(index, observation, belief)
            getattr(belief, part)[place] += amount

    return Spoiling


@pytest.mark.parametrize(
    ("part", "place", "amount", "message"),
    [
        ("goal", (0, UNSTATED), 0.5, "goal of .* sums to 1.5"),
        ("goal", (1, UNSTATED), math.nan, "goal of .* sums to nan"),
        ("history", (0, 0), 1, "history of .* sums to 2"),
        ("method", slice(3, 5), (-1, 1), "method holds a negative"),
        ("discourse", 0, -1, "discourse sums to 0"),
    ],
)
def test_a_belief_that_is_no_distribution_is_refused_in_a_dialogue(town, part, place, amount, message):
    session = DialogManager(town, "handcrafted", spoiling(part, place, amount)).session()
    with pytest.raises(ParameterError, match=f"Spoiling: after `update`, the belief's {message}"):
        session.say("a cheap restaurant")


def test_it_is_refused_in_replay_evaluation_and_training(town, tmp_path):
    tracker, simulator = spoiling("goal", (0, UNSTATED), 0.5), Simulator(town)
    (log := tmp_path / "log.jsonl").write_text('{"session": "a", "text": "a cheap restaurant"}')
    with pytest.raises(DialogManagerError, match=r"sums to 1\.5"):
        list(tracker_outputs(town, tracker, list(read_logs(log))))
    with pytest.raises(ParameterError, match=r"sums to 1\.5"):
        evaluate(simulator, [Contender.find(town, "handcrafted", tracker)], [0], 1)
    with pytest.raises(ParameterError, match=r"sums to 1\.5"):
        list(Training("enac", Task(simulator, 1, 2, tracker=tracker), tmp_path / "out.json").run())


def test_a_sound_tracker_keeps_whatever_else_it_offers(town):
    class Joint(TopOnly):
        def joint(self):
            return "mine"

    assert DialogManager(town, "handcrafted", Joint).setup.tracker.make(town).joint() == "mine"
