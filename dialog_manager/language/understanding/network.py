"""The learnt model. It is written once, for NumPy's arrays in use and for torch's in training.

Shapes: B utterances of W words and C candidates. No weight belongs to a slot or a value.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import resources
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from dialog_manager.language.understanding.candidates import Role
from dialog_manager.language.understanding.encoder import WIDTH

# fmt: off
GISTS = (
    "null", "ack", "affirm", "negate", "reqalts", "reqmore", "bye", "thankyou", "hello", "repeat", "restart",
    "help", "options", "count", "unsupported", "unsupported(name)",
)
# fmt: on
"""What an utterance may be in which nothing else is found."""
ACTS = ("reqalts", "reqmore", "bye", "repeat", "restart", "help", "count", "unsupported", "unsupported(name)")
"""What it may be beside anything else."""
REACH = 9
"""Words farther than this from a candidate are all alike to it."""
WORD_MEASURES, PAIR_MEASURES, MEASURES = 6, 8, 11
_HIDDEN, _PAIR, _KEY = 96, 48, 32
_STRIDES = (1, 2, 4)

Array = Any


class Inputs(NamedTuple):
    word_traits: Array
    """B×W×n places in the vocabulary, where 0 is none."""
    word_measures: Array
    vectors: Array
    """B×W×384, or zeros without the encoder."""
    words: Array
    """B×W, 1 where there is a word."""
    turn_traits: Array
    traits: Array
    """B×C×n."""
    measures: Array
    labels: Array
    """B×C×384, the vector of the slot's label."""
    offsets: Array
    """B×C×W, where the word stands from the candidate."""
    pairs: Array
    """B×C×W×n; the first is 1 for the candidate's own words."""
    rivals: Array
    """B×2×C×C, 1 for others of the same slot, and for others of the same words."""
    roles: Array
    """B×C×roles, the logits by the grammar alone. The network learns only how to correct them, so a
    sentence unlike any that it was trained on is still read as the grammar reads it."""
    unmet: Array
    """B×W, and"""
    acts: Array
    """B×acts, likewise."""


class Outputs(NamedTuple):
    """Logits."""

    roles: Array
    unmet: Array
    """B×W: the word is part of a wish that the table has nothing for."""
    acts: Array
    gist: Array


def shapes(vocabulary: int) -> dict[str, tuple[int, int]]:
    h, p = _HIDDEN, _PAIR
    return {
        "traits": (vocabulary, h),
        "offsets": (2 * REACH + 2, p),
        "vectors": (WIDTH, h),
        "word_measures": (WORD_MEASURES, h),
        **{f"window{stride}": (3 * h, h) for stride in _STRIDES},
        "queries": (h, _KEY),
        "keys": (h, _KEY),
        "attended": (2 * h, h),
        "whole": (h, h),
        "sentence": (WIDTH, h),
        "labels": (WIDTH, 16),
        "measures": (MEASURES + 16, h),
        "word_to_pair": (h, p),
        "candidate_to_pair": (h, p),
        "pairs": (PAIR_MEASURES, p),
        "pair": (p, p),
        "seen": (3 * h + p, h),
        "rivals": (3 * h, h),
        "roles": (h, len(Role)),
        "unmet_hidden": (2 * h + 1, p),
        "unmet": (p, 1),
        "gist_hidden": (3 * h, h),
        "acts": (h, len(ACTS)),
        "gist": (h, len(GISTS)),
    }


def forward(
    xp: ModuleType, weights: Mapping[str, Array], x: Inputs, drop: Callable[[Array], Array] = lambda a: a
) -> Outputs:
    def linear(name: str, *parts: Array) -> Array:
        joined = xp.concatenate(parts, axis=-1) if parts[1:] else parts[0]
        return joined @ weights[name] + weights[f"{name} bias"]

    def layer(name: str, *parts: Array) -> Array:
        return linear(name, *parts).clip(min=0)

    def bag(places: Array) -> Array:
        return ((places > 0)[..., None] * weights["traits"][places]).sum(axis=-2)

    def normed(a: Array) -> Array:
        return a / ((a * a).mean(axis=-1, keepdims=True) + 1e-4) ** 0.5

    # Each word, in the light of those around it.
    present, turn = x.words[..., None], bag(x.turn_traits)[:, None]
    words = bag(x.word_traits) + linear("vectors", drop(x.vectors) * 8) + turn
    words = normed(words + linear("word_measures", x.word_measures)) * present
    for stride in _STRIDES:
        edge = xp.concatenate([words[:, :1] * 0] * stride, axis=1)
        padded = xp.concatenate([edge, words, edge], axis=1)
        window = layer(f"window{stride}", padded[:, : -2 * stride], words, padded[:, 2 * stride :])
        words = normed(words + drop(window)) * present
    affinity = linear("queries", words) @ linear("keys", words).swapaxes(1, 2) * _KEY**-0.5
    attention = xp.exp(affinity.clip(min=-30, max=30)) * x.words[:, None]
    attended = attention / attention.sum(axis=-1, keepdims=True) @ words
    words = normed(words + drop(layer("attended", words, attended))) * present
    whole = xp.amax(layer("whole", words) * present, axis=1, keepdims=True)
    length = present.sum(axis=1, keepdims=True)
    sentence = layer("sentence", drop(x.vectors.sum(axis=1, keepdims=True) / length) * 12)
    mean = words.sum(axis=1, keepdims=True) / length + sentence

    # Each candidate looks at every word, and then at its rivals.
    own = x.pairs[..., 0]
    own = (own / own.sum(axis=-1, keepdims=True).clip(min=1)) @ words
    found = normed(
        bag(x.traits) + turn + linear("measures", x.measures, drop(linear("labels", x.labels * 4)))
    )
    pairs = linear("word_to_pair", words)[:, None] + linear("candidate_to_pair", found)[:, :, None]
    pairs = (pairs + weights["offsets"][x.offsets] + linear("pairs", x.pairs)).clip(min=0)
    seen = xp.amax(layer("pair", pairs) * present[:, None], axis=2)
    found = normed(found + drop(layer("seen", found, own, seen, mean + 0 * own)))
    shares = x.rivals / x.rivals.sum(axis=-1, keepdims=True).clip(min=1)
    found = found + layer("rivals", found, shares[:, 0] @ found, shares[:, 1] @ found)

    roles = linear("roles", drop(found)) + x.roles

    # What the candidates take up is no unmet wish, and says something of the turn as a whole.
    odds = xp.exp((roles[..., 1:] - roles[..., :1]).clip(min=-30, max=30)).sum(axis=-1, keepdims=True)
    meant = odds / (1 + odds)
    taken = xp.amax(meant * x.pairs[..., 0], axis=1)[..., None]
    turn = drop(layer("gist_hidden", whole, mean, xp.amax(meant * found, axis=1, keepdims=True)))
    return Outputs(
        roles,
        linear("unmet", layer("unmet_hidden", words, whole + 0 * words, 3 * taken))[..., 0] + x.unmet,
        linear("acts", turn)[:, 0] + x.acts,
        linear("gist", turn)[:, 0],
    )


class Model(NamedTuple):
    vocabulary: Mapping[str, int]
    weights: Mapping[str, Array]

    @classmethod
    def of(cls, vocabulary: Sequence[str], weights: Mapping[str, Array]) -> "Model":
        places = {trait: place for place, trait in enumerate(vocabulary)}
        return cls(places, {name: array.astype(np.float32) for name, array in weights.items()})

    def judge(self, inputs: Inputs) -> Outputs:
        """Of one utterance."""
        return Outputs(*(each[0] for each in forward(np, self.weights, inputs)))


WEIGHTS = resources.files(__package__).joinpath("weights.npz")


@cache
def shipped() -> Model:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        arrays = dict(stored)
    return Model.of(arrays.pop("vocabulary").tobytes().decode().split("\n"), arrays)
