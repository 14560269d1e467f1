"""The contract of a learner."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dialog_manager.compiled import Records
from dialog_manager.domain.index import slot_names
from dialog_manager.engine.plugins import Source
from dialog_manager.errors import ParameterError
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.actions import action_names
from dialog_manager.simulation.simulator import TRAINING, Seed, Simulator

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Task:
    """What a learner's class, or another factory, is called with."""

    simulator: Simulator
    iterations: int | None = None
    dialogues: int | None = None
    """In an iteration. Where this or `iterations` is None, the learner has its own budget."""
    seed: int = 0
    policy: Source | None = None
    """The policy that stays fixed while a model is learnt."""
    tracker: Source | None = None
    """The tracker that stays fixed while a policy is learnt."""
    settings: Mapping[str, float] = field(default_factory=dict)
    """Step sizes and the like, in place of the learner's defaults."""

    def tuned(self, **defaults: float) -> dict[str, float]:
        if unknown := sorted(self.settings.keys() - defaults.keys()):
            raise ParameterError(f"this learner has no setting {unknown[0]!r}; it has {', '.join(defaults)}")
        return defaults | dict(self.settings)

    def refuse(self, *parts: str) -> None:
        """For a learner that learns the policy or the tracker itself."""
        for part in parts:
            if getattr(self, part) is not None:
                raise ParameterError(f"this learner learns the {part}, so it takes no --{part}")

    def file(self, policy: Part | None, tracker: Part | None) -> ParameterFile:
        """A parameter file that fits this domain only."""
        domain = self.simulator.domain
        return ParameterFile(
            slots=slot_names(domain), actions=action_names(domain), policy=policy, tracker=tracker
        )


class Shard(NamedTuple):
    """A fixed part of an iteration's dialogues, whichever worker runs it."""

    run_seed: int
    iteration: int
    number: int
    dialogues: int

    @property
    def seed(self) -> Seed:
        return [self.run_seed, TRAINING, self.iteration, self.number]


class Learner(Protocol):
    """All that changes is in the state, a few arrays. So a checkpoint is exact, and any worker will do."""

    iterations: int
    dialogues: int
    policy_parameters: int
    model_parameters: int

    def start(self) -> Arrays:
        """The first state."""

    def collect(self, state: Arrays, shard: Shard) -> Arrays:
        """Run a shard's dialogues, and give sums that include their `tally`. Several run at once."""

    def improve(self, state: Arrays, sums: Arrays, iteration: int) -> Arrays:
        """The next state, from the sums of all the shards added up."""

    def result(self, state: Arrays) -> ParameterFile:
        """What has been learnt so far."""


def tally(outcomes: Records) -> NDArray[np.float64]:
    """Dialogues, successes, turns and reward."""
    return np.array(
        [len(outcomes), *(outcomes[each].sum() for each in ("success", "turns", "reward"))], np.float64
    )


def added(parts: Iterator[Arrays]) -> Arrays:
    """Sums added up in their order, which keeps the rounding the same. The first are added to in place."""
    # What comes off a cluster's wire is read-only.
    total = {name: np.require(array, requirements="W") for name, array in next(parts).items()}
    for part in parts:
        for name, array in part.items():
            total[name] += array
    return total
