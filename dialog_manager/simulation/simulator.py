"""Running blocks of simulated dialogues. A block's random draws depend on its seed alone."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dialog_manager import compiled
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Ints, Records
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index, index_of
from dialog_manager.engine.plugins import Plugin
from dialog_manager.engine.setup import headlines
from dialog_manager.errors import DomainError
from dialog_manager.policy.situation import Policy
from dialog_manager.simulation.chance import seeds
from dialog_manager.simulation.channel import arbitrary_rivals
from dialog_manager.simulation.episode import OUTCOME, Batch, Call, Probe, run_batch
from dialog_manager.simulation.profiles import Callers

TRAINING, EVALUATION = 1, 2

Seed = Sequence[int]
"""The run's seed, TRAINING or EVALUATION, and whatever tells the run's blocks apart."""


@dataclass(frozen=True)
class Simulator:
    domain: Domain
    callers: Callers = field(default_factory=Callers)
    masked: bool = True
    """Without the mask, as in the paper, every action is always allowed."""
    rivals: Ints | None = None
    """Each value's usual confusions, if logs have shown them."""

    def __post_init__(self) -> None:
        if not len(self.domain.venues):
            raise DomainError("simulated users need venues to look for: give --database")

    @property
    def index(self) -> Index:
        return index_of(self.domain)

    def call(self) -> Call:
        return Call.empty(
            self.index,
            headlines(self.domain),
            arbitrary_rivals(self.index) if self.rivals is None else self.rivals,
        )

    def batch(self, seed: Seed, dialogues: int, *, sampling: bool) -> Batch:
        streams = seeds(np.random.default_rng([*seed, 1]), dialogues, 3)
        profiles = self.callers.draw(np.random.default_rng([*seed, 2]), dialogues)
        return Batch(profiles, streams, sampling, self.masked, np.zeros(dialogues, OUTCOME))

    def run(self, tracker: Tracker, policy: Policy, batch: Batch, probe: Probe | None = None) -> Records:
        """The outcomes. Around a user's own tracker or policy the loop is Python, and its steps compiled."""
        compiled.enable()
        whole = compiled.is_compilable(tracker) and compiled.is_compilable(policy)
        loop = run_batch if whole else inspect.unwrap(run_batch)
        loop(self.index, tracker, policy, self.call(), batch, probe or IDLE)
        return batch.outcomes


def needs_processes(domain: Domain, plugins: Sequence[Plugin[Any]]) -> bool:
    """Whether some tracker or policy is Python, and other processes can import all that are."""
    own = [plugin for plugin in plugins if not compiled.is_compilable(plugin.make(domain))]
    return bool(own) and not any("__main__" in plugin.name or "<" in plugin.name for plugin in own)


IDLE = Probe(
    model=np.empty(0),
    draws=np.empty((0, 0)),
    features=np.empty(0, np.float32),
    trace=np.empty((0, 0), np.float32),
    weights=np.empty((0, 0), np.float32),
    actions=np.empty(0, np.int64),
    insights=np.empty((0, 0), np.float32),
    judgement=np.empty(0),
    judgements=np.empty((0, 0)),
    said=np.empty(0, np.int64),
)
