"""Labelled turns as the integers that a tracker is given."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from dialog_manager.compiled import Flags, Ints
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Observation


class Error(IntEnum):
    """What is measured on a turn. The first three are DSTC's L2, which is twice the paper's E."""

    GOAL = 0
    METHOD = 1
    REQUESTED = 2
    SLOTS = 3  # the L2 of each goal slot's marginal, summed
    MISSED = 4  # the likeliest partition is the wrong one


class Truth(NamedTuple):
    goal: Ints
    """[goal slot]: a value, or NOTHING."""
    method: int
    """NOTHING if it is not labelled."""
    requested: Flags
    """[slot], or empty if requests are not labelled."""


class Example(NamedTuple):
    observation: Observation
    truth: Truth
    said: Observation | None
    """The true act, where it is labelled, as the only hypothesis."""


@dataclass
class Episode:
    """The tracked turns between one `reset` and the next."""

    index: Index
    examples: list[Example] = field(default_factory=list)

    def without_requests(self) -> "Episode":
        truths = (each.truth._replace(requested=each.truth.requested[:0]) for each in self.examples)
        return Episode(self.index, [each._replace(truth=truth) for each, truth in zip(self.examples, truths)])
