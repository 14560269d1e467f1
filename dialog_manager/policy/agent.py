"""A policy from an agent that was trained in the Gymnasium environment."""

from abc import ABC, abstractmethod

import numpy as np

from dialog_manager.belief.perceptron import Vector
from dialog_manager.compiled import Flags, Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index
from dialog_manager.policy.inputs import Input, SlotInput, read_all
from dialog_manager.policy.situation import Situation

LARGEST_INPUT = 2.0


def observe(index: Index, situation: Situation) -> Vector:
    """The inputs before `Input.UNHEARD`, and then each goal slot's before `SlotInput.UNMET`."""
    inputs = np.zeros(len(Input) + len(SlotInput) * index.goals, np.float32)
    read_all(index, situation, inputs)
    slots = inputs[len(Input) :].reshape(index.goals, -1)[:, : SlotInput.UNMET]
    return np.append(inputs[: Input.UNHEARD], slots).clip(0, LARGEST_INPUT)


class Agent(ABC):
    """Write `act` in a subclass, and give that as `--policy module:Class`."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def act(self, observation: Vector, mask: Flags) -> int:
        """The action for the environment's observation. One that the mask forbids gives the first allowed."""

    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        weights[int(self.act(observe(index, situation), situation.allowed.copy()))] = 1.0
