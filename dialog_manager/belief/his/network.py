"""A linear model, with one layer of hidden units beside it if it is given any."""

import math
from typing import NamedTuple

from dialog_manager.compiled import Floats, jitable

_SATURATED = 40.0  # so that no product of sigmoids is zero


class Network(NamedTuple):
    first: Floats
    """[feature, output and then hidden unit]."""
    second: Floats
    """[hidden unit, output]."""


@jitable
def run(network: Network, own: Floats, slot: Floats, turn: Floats, units: Floats) -> None:
    """The features are the three vectors end to end. `units` gets the outputs, then the hidden units."""
    hidden, outputs = network.second.shape
    for unit in range(outputs + hidden):
        units[unit] = 0.0
    row = 0
    for features in (own, slot, turn):
        for feature in features:
            if feature != 0:
                add_scaled(units, feature, network.first[row])
            row += 1
    for unit in range(hidden):
        units[outputs + unit] = active = max(0.0, units[outputs + unit])
        if active > 0:
            add_scaled(units, active, network.second[unit])


@jitable
def add_scaled(total: Floats, scale: float, vector: Floats) -> None:
    for at in range(len(vector)):
        total[at] += scale * vector[at]


@jitable
def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(min(-logit, _SATURATED)))


@jitable
def softmax(logits: Floats) -> None:
    """In place."""
    peak, total = logits[0], 0.0
    for logit in logits:
        peak = max(peak, logit)
    for at in range(len(logits)):
        logits[at] = math.exp(logits[at] - peak)
        total += logits[at]
    for at in range(len(logits)):
        logits[at] /= total
