"""The parameters of the HIS tracker. None belongs to a slot, so one file fits every domain."""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from dialog_manager.belief.his import workspace as ws
from dialog_manager.belief.his.network import Network
from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING
from dialog_manager.errors import ParameterError, explain
from dialog_manager.parameters import Part

KIND = "his"
MAX_HIDDEN = 512
MAX_WEIGHT = 1e6


class Term(IntEnum):
    """The outputs of the observation model: the weights of its logit on what differs between partitions."""

    BASE = 0
    BELIEF = 1  # the partition's, before the turn
    SURPRISE = 2  # −log of the belief in its values, for the slots that the hypothesis mentions


class Step(IntEnum):
    """What can become of a value. These are the outputs of the model of goal change."""

    KEEP = 0
    DROP = 1  # from it to the rest
    ENTER = 2  # from the rest to it
    SWITCH = 3  # from another value to it


class Settings(BaseModel):
    """The defaults are the paper's model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    goal_change: bool = False
    hidden: int = Field(default=0, ge=0, le=MAX_HIDDEN)
    two_lists: bool = False
    """Whether it has learnt to tell a list made from ASR from the first. If not, the two are pooled."""
    occurrences: dict[str, dict[str, NonNegativeInt]] = {}
    """By slot, the training turns in which each value was the goal; under "", those in which none was."""


class HisModel(NamedTuple):
    """The weights are views of `flat`. After a change to them, call `derive`."""

    observation: Network
    change: Network
    method: Network
    request: Network
    habit: Floats
    """[Standing, Voice]: logits of the user-action model,"""
    response: Floats
    """and [Prompt, Standing, Voice] those added to them."""
    mixture: Floats
    """[1]: the logit of the weight on the empirical distribution in the refinement model."""
    flat: Floats
    voice: Floats
    """[Prompt, Standing, Voice]: the user-action model."""
    frequency: Floats
    """[a slot's `first` + value]: the empirical distribution."""
    goal_change: bool
    two_lists: bool

    @staticmethod
    def zeros(settings: Settings, frequency: Floats) -> "HisModel":
        shapes = _shapes(settings).values()
        sizes = [math.prod(shape) for shape in shapes]
        flat = np.zeros(sum(sizes))
        *layers, habit, response, mixture = (
            part.reshape(shape) for part, shape in zip(np.split(flat, np.cumsum(sizes)[:-1]), shapes)
        )
        networks = map(Network, layers[::2], layers[1::2])
        derived = np.zeros_like(response), frequency, settings.goal_change, settings.two_lists
        return HisModel._make([*networks, habit, response, mixture, flat, *derived])

    @staticmethod
    def of(domain: Domain, part: Part) -> "HisModel":
        settings = settings_of(part)
        model = HisModel.zeros(settings, frequencies(domain, settings.occurrences))
        for name, view in model.tables(settings).items():
            table = part.tables.get(name, np.empty(0))
            if table.shape != view.shape or np.abs(table).max() > MAX_WEIGHT:
                raise ParameterError(f"the table {name!r} should hold weights in the shape {view.shape}")
            view[:] = table
        model.derive()
        return model

    def derive(self) -> None:
        logits = self.habit + self.response
        odds = np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -40))
        self.voice[:] = odds / odds.sum(axis=-1, keepdims=True)

    def tables(self, settings: Settings) -> dict[str, Floats]:
        networks = self.observation, self.change, self.method, self.request
        views = *(layer for network in networks for layer in network), self.habit, self.response, self.mixture
        return {name: view for name, view in zip(_shapes(settings), views) if view.size}


def settings_of(part: Part) -> Settings:
    try:
        return Settings.model_validate(part.settings)
    except ValidationError as error:
        raise ParameterError(f"the tracker's settings: {explain(error)}") from error


def _shapes(settings: Settings) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    for name, features, outputs in (
        ("observation", ws.GUESS_FEATURES, len(Term)),
        ("change", ws.ROW_FEATURES + ws.SLOT_FEATURES, len(Step) * settings.goal_change),
        ("method", ws.METHOD_FEATURES, ws.METHODS + 1),
        ("request", ws.REQUEST_FEATURES + ws.SLOT_FEATURES, 3),
    ):
        hidden = settings.hidden if outputs else 0
        shapes[name] = (features + ws.TURN_FEATURES, outputs + hidden)
        shapes[f"{name}_hidden"] = (hidden, outputs)
    voices = len(ws.Standing), len(ws.Voice)
    return shapes | {"habit": voices, "response": (len(ws.Prompt), *voices), "mixture": (1,)}


def frequencies(domain: Domain, occurrences: Mapping[str, Mapping[str, int]]) -> Floats:
    """A slot's counts apply if it has every value that was counted. Otherwise its values are equally likely.

    What they leave below 1 is the frequency of wanting nothing of the slot.
    """
    codec = Codec(domain)
    tables = []
    for slot, size in enumerate(codec.index.slots["values"][: codec.index.goals]):
        counts = occurrences.get(codec.slots[slot], {})
        counted = {codec.value(slot, value): count for value, count in counts.items() if value}
        if counts and NOTHING not in counted:
            tables.append(np.zeros(size))
            tables[-1][list(counted)] = np.array(list(counted.values()), float) / (sum(counts.values()) + 1)
        else:
            tables.append(np.full(size, 1 / (size + 1)))
    return np.concatenate(tables)
