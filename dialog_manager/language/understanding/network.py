"""The learnt model. It is written once, for NumPy's arrays in use and for torch's in training.

Shapes: B utterances of W words and C candidates. No weight belongs to a slot or a value.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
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
_PLAINER = 1.0
"""In logits, for the grammar. It is right more often with callers than with the tricky turns of training."""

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
    """B×C×W, where the word stands from the candidate, or 0 if that has no words."""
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


class Library(NamedTuple):
    """NumPy or torch, with the steps for which torch has a quicker way than to spell them out."""

    module: ModuleType
    relu: Callable[[Array], Array]
    normed: Callable[[Array], Array]
    bag: Callable[[Array, Array], Array]
    """The sums of a table's rows, of which the first is zeros."""
    drop: Callable[[Array], Array]


def _normed(a: Array) -> Array:
    a = a - a.sum(axis=-1, keepdims=True) / a.shape[-1]
    return a / np.sqrt((a * a).sum(axis=-1, keepdims=True) / a.shape[-1] + 1e-5)


NUMPY = Library(np, lambda a: np.maximum(a, 0), _normed, lambda table, rows: table[rows].sum(-2), lambda a: a)


def forward(library: Library, weights: Mapping[str, Array], x: Inputs) -> Outputs:
    xp, relu, normed, _, drop = library
    bag = partial(library.bag, weights["traits"])

    def linear(name: str, *parts: Array) -> Array:
        joined = xp.concatenate(parts, axis=-1) if parts[1:] else parts[0]
        return joined @ weights[name] + weights[f"{name} bias"]

    def layer(name: str, *parts: Array) -> Array:
        return relu(linear(name, *parts))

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
    pairs = relu(pairs + library.bag(weights["offsets"], x.offsets[..., None]) + linear("pairs", x.pairs))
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
    """Networks that were fitted apart. Each has oddities of its own, and their mean has fewer."""

    vocabulary: Mapping[str, int]
    members: Sequence[Mapping[str, Array]]

    @classmethod
    def of(cls, vocabulary: Sequence[str], stacked: Mapping[str, Array]) -> "Model":
        places = {trait: place for place, trait in enumerate(vocabulary)}
        members = zip(*(array.astype(np.float32) for array in stacked.values()))
        return cls(places, [dict(zip(stacked, arrays)) for arrays in members])

    def judge(self, inputs: Inputs) -> Outputs:
        """Of one utterance."""
        verdicts = [forward(NUMPY, weights, inputs) for weights in self.members]
        mean = Outputs(*(np.concatenate(each).sum(axis=0) / len(each) for each in zip(*verdicts)))
        proposed = inputs.roles[0] > 0
        return mean._replace(roles=mean.roles + _PLAINER * proposed)


WEIGHTS = resources.files(__package__).joinpath("weights.npz")


@cache
def shipped() -> Model:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        arrays = dict(stored)
    return Model.of(arrays.pop("vocabulary").tobytes().decode().split("\n"), arrays)
