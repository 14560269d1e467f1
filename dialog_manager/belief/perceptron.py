"""A network with one hidden layer, on arrays that it is handed.

Its weights are [input + 1, HIDDEN] and then [HIDDEN + 1, output], the last row of each a bias. Its units
are its inputs and then its hidden layer.
"""

import math

import numpy as np
from numpy.typing import NDArray

from dialog_manager.compiled import Floats, jitable

Vector = NDArray[np.float32]
Units = Vector | Floats

HIDDEN = 16


def weight_count(inputs: int, outputs: int) -> int:
    return (inputs + 1) * HIDDEN + (HIDDEN + 1) * outputs


def silent_weights(generator: np.random.Generator, inputs: int, outputs: int) -> Floats:
    """A random hidden layer, and outputs that are all zero."""
    hidden = generator.normal(0, 2 / math.sqrt(inputs), (inputs + 1) * HIDDEN)
    return np.concatenate([hidden, np.zeros((HIDDEN + 1) * outputs)])


@jitable
def forward(theta: Floats, units: Units, logits: Floats) -> None:
    inputs, outputs = len(units) - HIDDEN, len(logits)
    hidden = units[inputs:]
    for unit in range(HIDDEN):
        hidden[unit] = theta[inputs * HIDDEN + unit]
    for at in range(inputs):
        signal = float(units[at])
        if signal != 0:
            row = theta[at * HIDDEN :]
            for unit in range(HIDDEN):
                hidden[unit] += signal * row[unit]
    for unit in range(HIDDEN):
        total = float(hidden[unit])
        hidden[unit] = total / math.sqrt(1 + total * total)  # like tanh, and quicker
    second = (inputs + 1) * HIDDEN
    for output in range(outputs):
        total = theta[second + HIDDEN * outputs + output]
        for unit in range(HIDDEN):
            total += float(hidden[unit]) * theta[second + unit * outputs + output]
        logits[output] = total


@jitable
def backward(
    theta: Floats, units: Units, probabilities: Units, taken: int, scale: float, score: Vector
) -> None:
    """Add the outputs' share of ∇ log P(taken), for a softmax that they are some of the logits of."""
    inputs, outputs = len(units) - HIDDEN, len(probabilities)
    second = (inputs + 1) * HIDDEN
    for output in range(outputs):
        score[second + HIDDEN * outputs + output] += scale * ((output == taken) - probabilities[output])
    for unit in range(HIDDEN):
        activity, error = units[inputs + unit], 0.0
        for output in range(outputs):
            share = scale * ((output == taken) - probabilities[output])
            score[second + unit * outputs + output] += share * activity
            error += share * theta[second + unit * outputs + output]
        slope = 1 - activity * activity
        error *= slope * math.sqrt(slope)
        for at in range(inputs):
            score[at * HIDDEN + unit] += error * units[at]
        score[inputs * HIDDEN + unit] += error
