"""The public contract checks hold for everything built in, and catch what breaks a contract."""

import random

import pytest

from dialog_manager import DialogManager
from dialog_manager.engine.plugins import names
from dialog_manager.errors import DialogManagerError, ParameterError
from dialog_manager.learning.contracts import check_learner, check_policy, check_tracker, check_user
from dialog_manager.learning.training import LEARNERS
from dialog_manager.parameters import FITTED, ParameterFile, Part
from dialog_manager.policy.agent import Agent
from dialog_manager.simulation.callers import RECOGNISERS, USERS
from examples.own_tracker import TopOnly
from examples.own_user import Hasty


class LastAllowed(Agent):
    def act(self, observation, mask):
        assert observation.shape == (28 + 9 * 9,)
        return mask.nonzero()[0][-1]


@pytest.mark.parametrize("tracker", [*names("tracker"), "examples.own_tracker:TopOnly"])
def test_trackers(town, tracker):
    check_tracker(tracker, town)


@pytest.mark.parametrize("policy", [*names("policy"), "examples.own_policy:Careful", LastAllowed])
def test_policies(town, policy):
    check_policy(policy, town)


@pytest.mark.parametrize("learner", [*LEARNERS, "examples.own_learner:Reinforce"])
def test_learners(town, learner):
    check_learner(learner, town)


@pytest.mark.parametrize("users", [*USERS, "examples.own_user:Hasty"])
def test_users(town, users):
    check_user(users, town)


@pytest.mark.parametrize("errors", [*RECOGNISERS, "examples.own_user:Deaf"])
def test_recognisers(town, errors):
    check_user("population", town, errors)


class Unforgetting(TopOnly):
    def reset(self, index, belief):
        if belief.groups[0] == 0:
            super().reset(index, belief)


class Unmasking:
    def __init__(self, domain):
        pass

    def weigh(self, index, situation, weights):
        situation.allowed[:] = True


class Unseeded(Hasty):
    def respond(self, system):
        return super().respond(system) if random.random() < 0.7 else None


@pytest.mark.parametrize(
    ("check", "part", "breach"),
    [
        (check_tracker, Unforgetting, "those before it"),
        (check_policy, Unmasking, "changes the mask"),
        (check_user, Unseeded, "depends on chance"),
    ],
)
def test_a_breach_is_named(town, check, part, breach):
    with pytest.raises(DialogManagerError, match=breach):
        check(part, town)


class Table:
    """A policy of a kind that only its own learner knows."""

    def __init__(self, domain, part):
        self.liking = part.tables["liking"]

    def weigh(self, index, situation, weights):
        weights[:] = self.liking


def test_a_file_of_another_kind_loads_with_its_plug_in_named_beside_it(town, tmp_path):
    liking = [float(action == 12) for action in range(33)]
    ParameterFile(policy=Part(kind="table", tables={"liking": liking})).save(
        file := tmp_path / "own.json", FITTED
    )
    with pytest.raises(ParameterError, match=r"unknown kind 'table'.*own\.json@module:attribute"):
        DialogManager(town, file)
    reply = DialogManager(town, f"{file}@{__name__}:Table").session().act([("inform(area=north)", 0.6)])
    assert reply.act == "request(area)"
