"""Checks that a tracker, policy, learner or simulated user keeps its contract. Call them from your own tests.

Each takes what the option of that name takes, and raises `DialogManagerError` with the first breach.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from dialog_manager.belief.state import Belief, Tracker
from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index
from dialog_manager.engine.checked_tracker import CheckedTracker
from dialog_manager.engine.plugins import Plugin, Source
from dialog_manager.errors import DialogManagerError
from dialog_manager.learning.learner import Shard, Task
from dialog_manager.learning.training import Training
from dialog_manager.parameters import ParameterFile
from dialog_manager.policy.situation import Policy, Situation
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import EVALUATION, Simulator

DIALOGUES = 20


def check_tracker(tracker: Source, domain: Domain | None = None) -> None:
    """Its distributions sum to 1 after each turn, and `reset` leaves nothing of the dialogue before."""
    domain = domain or Domain.load()
    policy, found = Contender.find(domain, "handcrafted", tracker)
    checked = Plugin[Tracker](found.name, lambda domain: CheckedTracker(found.name, found.make, domain))
    _check_repeatable(Simulator.named(domain), Contender(policy, checked), f"the tracker {found.name}")


def check_policy(policy: Source, domain: Domain | None = None) -> None:
    """Its weights are finite and not negative, and it changes nothing but them."""
    domain = domain or Domain.load()
    found, tracker = Contender.find(domain, policy)
    checked = Plugin[Policy](found.name, lambda domain: _CheckedPolicy(found.name, found.make(domain)))
    _check_repeatable(Simulator.named(domain), Contender(checked, tracker), f"the policy {found.name}")


def check_user(users: Source, domain: Domain | None = None, errors: Source | None = None) -> None:
    """Its callers depend on their generator alone, and the rules can serve some of them without errors."""
    simulator = Simulator.named(domain or Domain.load(), users, errors)
    rules = Contender.find(simulator.domain, "handcrafted")
    _check_repeatable(simulator, rules, f"the user {users}")
    clean = replace(simulator, callers=simulator.callers.at(0))
    _require(
        any(success for success, *_ in _outcomes(clean, rules, DIALOGUES)),
        f"the user {users} is never served",
    )


def check_learner(learner: str, domain: Domain | None = None) -> None:
    """A shard's sums depend on the state and the shard alone, hold its tally, and lead to a sound file."""
    task = Task(Simulator(domain or Domain.load()), iterations=1, dialogues=4 * DIALOGUES)
    with tempfile.TemporaryDirectory() as folder:
        training = Training(learner, task, Path(folder, "out.json"))
        state, shard = training.learner.start(), Shard(0, 0, 0, 2 * DIALOGUES)
        one, other = (training.learner.collect(state, shard) for _ in range(2))
        _require("tally" in one and one["tally"][0] == shard.dialogues, f"{learner} does not tally its shard")
        _require(all(np.array_equal(one[name], other[name]) for name in one), f"{learner} is not repeatable")
        list(training.run())
        file = ParameterFile.load(Path(folder, "out.json"))
        _require(
            file.policy is not None or file.tracker is not None, f"{learner} writes no policy or tracker"
        )


class _CheckedPolicy:
    def __init__(self, name: str, policy: Policy) -> None:
        self._name, self._policy = name, policy

    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        shown = (situation.allowed, *(getattr(situation.belief, name) for name in Belief._fields))
        before = [array.copy() for array in shown]
        self._policy.weigh(index, situation, weights)
        sound = np.isfinite(weights).all() and (weights >= 0).all()
        _require(sound, f"the policy {self._name} gives a weight that is negative or not a number")
        _require(
            all(map(np.array_equal, before, shown)), f"the policy {self._name} changes the mask or the belief"
        )


def _outcomes(
    simulator: Simulator, contender: Contender, dialogues: int, skipped: int = 0
) -> list[tuple[int, ...]]:
    batch = simulator.batch([0, EVALUATION], dialogues, sampling=False)
    batch = batch._replace(
        **{name: getattr(batch, name)[skipped:] for name in ("profiles", "streams", "outcomes")}
    )
    tracker, policy = contender.tracker.make(simulator.domain), contender.policy.make(simulator.domain)
    return simulator.run(tracker, policy, batch).tolist()


def _check_repeatable(simulator: Simulator, contender: Contender, what: str) -> None:
    """The later half of the dialogues goes the same way with and without the earlier half."""
    whole, half = (_outcomes(simulator, contender, DIALOGUES, skipped) for skipped in (0, DIALOGUES // 2))
    _require(
        whole[DIALOGUES // 2 :] == half, f"with {what}, a dialogue depends on chance or on those before it"
    )


def _require(holds: object, breach: str) -> None:
    if not holds:
        raise DialogManagerError(breach)
