"""Random draws for compiled code, the same when it is interpreted.

Each dialogue has streams of its own, so it does not depend on which worker runs it or on what ran before,
and two policies meet the same users. The generator is xoshiro128** (Blackman and Vigna), in 32-bit words
that never overflow a Python or a machine integer.
"""

import math

import numpy as np

from dialog_manager.compiled import Ints, jitable

_MASK = 0xFFFFFFFF


def seeds(generator: np.random.Generator, *shape: int) -> Ints:
    """The states of independent streams: [*shape, 4]."""
    return generator.integers(1, _MASK, (*shape, 4), dtype=np.int64)


@jitable
def _rotate(word: int, bits: int) -> int:
    return ((word << bits) | (word >> (32 - bits))) & _MASK


@jitable
def uniform(stream: Ints) -> float:
    """In (0, 1)."""
    result = (_rotate((stream[1] * 5) & _MASK, 7) * 9) & _MASK
    shifted = (stream[1] << 9) & _MASK
    stream[2] ^= stream[0]
    stream[3] ^= stream[1]
    stream[1] ^= stream[2]
    stream[0] ^= stream[3]
    stream[2] ^= shifted
    stream[3] = _rotate(stream[3], 11)
    return (result + 0.5) / (_MASK + 1)


@jitable
def happens(stream: Ints, probability: float) -> bool:
    return uniform(stream) < probability


@jitable
def has_quirk(stream: Ints, probability: float) -> bool:
    """As `happens`, but callers who never have it draw nothing, so it leaves their dialogues as they are."""
    return probability > 0 and happens(stream, probability)


@jitable
def below(stream: Ints, stop: int) -> int:
    return int(uniform(stream) * stop)


@jitable
def _normal(stream: Ints) -> float:
    while True:
        x, y = 2 * uniform(stream) - 1, 2 * uniform(stream) - 1
        radius = x * x + y * y
        if radius < 1:
            return x * math.sqrt(-2 * math.log(radius) / radius)


@jitable
def gamma(stream: Ints, shape: float) -> float:
    """By the method of Marsaglia and Tsang (2000)."""
    if shape <= 0:
        return 0.0
    scale = uniform(stream) ** (1 / shape) if shape < 1 else 1.0
    d = shape + (1 if shape < 1 else 0) - 1 / 3
    while True:
        x = _normal(stream)
        v = (1 + x / math.sqrt(9 * d)) ** 3
        if v > 0:
            u = uniform(stream)
            if u < 1 - 0.0331 * x**4 or math.log(u) < x * x / 2 + d * (1 - v + math.log(v)):
                return scale * d * v
