"""Fits the network's weights with torch, and then the temperatures that make its scores probabilities."""

import logging
import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, embedding, layer_norm

from dialog_manager.language.understanding.features import HINT, UNPROPOSED, WORD
from dialog_manager.language.understanding.network import (
    NUMPY,
    Array,
    Inputs,
    Library,
    Outputs,
    forward,
    shapes,
)
from dialog_manager.learning.understanding.examples import UNLABELLED, Labels
from dialog_manager.learning.understanding.lessons import Lesson

_MEMBERS = 2
_BATCH = 48
_RATE = 3e-3
_DROPOUT = 0.16
_WITHOUT_WORDS = 0.3  # at most, of an utterance, so that it is not merely learnt by heart
_WITHOUT_GRAMMAR = 0.15  # of the utterances, so that the network learns to read for itself
_RESTRAINT = 0.0015  # the cost of correcting the grammar
_MISSED_WISH = 2.0  # how much worse it is to pass over an unmet wish than to name one in vain
_LEAST_COUNT = 5

_log = logging.getLogger(__name__)


def vocabulary_of(lessons: Sequence[Lesson]) -> list[str]:
    """The traits that are met with several tables, so that none stands for one slot or value."""
    counts, tables = Counter[str](), defaultdict(set)
    for lesson in lessons:
        rows = (*lesson.features.word_traits, lesson.features.turn_traits, *lesson.features.traits)
        for trait in {trait for row in rows for trait in row}:
            counts[trait] += lesson.repeats
            tables[trait].add(lesson.table.partition(" ")[0])
    return ["", *sorted(t for t, count in counts.items() if count >= _LEAST_COUNT and len(tables[t]) > 1)]


def fit(lessons: Sequence[Lesson], epochs: int) -> dict[str, Array]:
    """The members' weights, stacked, with the vocabulary."""
    torch.set_flush_denormal(True)
    vocabulary = vocabulary_of(lessons)
    members = [_member(lessons, vocabulary, epochs, seed) for seed in range(_MEMBERS)]
    stored = {name: np.stack([each[name] for each in members]).astype(np.float16) for name in members[0]}
    return stored | {"vocabulary": np.frombuffer("\n".join(vocabulary).encode(), np.uint8)}


def _member(lessons: Sequence[Lesson], vocabulary: Sequence[str], epochs: int, seed: int) -> dict[str, Array]:
    torch.manual_seed(seed)
    rng = random.Random(seed)
    places = {trait: place for place, trait in enumerate(vocabulary)}
    coded = [(lesson.features.inputs(places), lesson.labels) for lesson in lessons]
    held = [each.is_held_back for each in lessons]
    shown = [pair for pair, each, out in zip(coded, lessons, held) for _ in range(each.repeats * (not out))]
    weights = _initial(vocabulary)
    words, hints = (torch.tensor([trait.startswith(kind) for trait in vocabulary]) for kind in (WORD, HINT))
    optimiser = torch.optim.AdamW(weights.values(), _RATE, weight_decay=0.05, fused=True)
    steps = epochs * -(-len(shown) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, total_steps=steps, pct_start=0.1)
    for epoch in range(epochs):
        total = np.zeros(len(Outputs._fields))
        for whole, labels in _batches(shown, rng):
            inputs = _without_grammar(_without_words(whole, words), hints)
            outputs = forward(_TORCH, weights, inputs)
            losses = _losses(outputs, labels)
            optimiser.zero_grad()
            corrections = (outputs.roles - inputs.roles)[labels.roles != UNLABELLED]
            ((losses.sum() + _RESTRAINT * corrections.square().sum()) / _BATCH).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
            optimiser.step()
            schedule.step()
            total += losses.detach().numpy()
        _log.info("epoch %d: losses %s", epoch + 1, (total / len(shown)).round(4))
    with torch.no_grad():
        _calibrate(weights, list(_batches([pair for pair, out in zip(coded, held) if out], rng)))
    return {name: array.detach().numpy() for name, array in weights.items()}


def _initial(vocabulary: Sequence[str]) -> dict[str, torch.Tensor]:
    weights = {}
    for name, (rows, columns) in shapes(len(vocabulary)).items():
        looked_up = name in ("traits", "offsets")
        weights[name] = torch.randn(rows, columns) * (0.15 if looked_up else 0.7 * rows**-0.5)
        if looked_up:
            weights[name][0] = 0
        else:
            weights[f"{name} bias"] = torch.zeros(columns)
    return {name: array.requires_grad_() for name, array in weights.items()}


def _dropout(array: torch.Tensor) -> torch.Tensor:
    """One draw serves all the words or candidates of an utterance, since drawing is slow."""
    kept = torch.rand(len(array), 1, array.shape[-1]) > _DROPOUT
    return array * (kept / (1 - _DROPOUT))


def _bag(table: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return embedding(rows, table, padding_idx=0).sum(dim=-2)


_TORCH = Library(torch, torch.relu, lambda array: layer_norm(array, array.shape[-1:]), _bag, _dropout)


def _without_words(inputs: Inputs, words: torch.Tensor) -> Inputs:
    hidden = torch.rand(*inputs.words.shape, 1) < _WITHOUT_WORDS * torch.rand(len(inputs.words), 1, 1)
    return inputs._replace(word_traits=inputs.word_traits * ~(hidden & words[inputs.word_traits]))


def _without_grammar(inputs: Inputs, hints: torch.Tensor) -> Inputs:
    hidden = torch.rand(len(inputs.words), 1, 1) < _WITHOUT_GRAMMAR
    priors = torch.cat([inputs.roles[..., :1], inputs.roles[..., 1:].clamp(max=UNPROPOSED)], dim=-1)
    return inputs._replace(
        word_traits=inputs.word_traits * ~(hidden & hints[inputs.word_traits]),
        traits=inputs.traits * ~(hidden & hints[inputs.traits]),
        turn_traits=inputs.turn_traits * ~(hidden[:, 0] & hints[inputs.turn_traits]),
        roles=torch.where(hidden, priors, inputs.roles),
        acts=torch.where(hidden[:, 0], UNPROPOSED, inputs.acts),
    )


def _batches(coded: Sequence[tuple[Inputs, Labels]], rng: random.Random) -> Iterator[tuple[Inputs, Labels]]:
    """Of utterances with about as many words and candidates, so that little is padding."""

    def size(pair: tuple[Inputs, Labels]) -> tuple[int, float]:
        _, candidates, words = pair[0].offsets.shape
        return round(7 * math.log(words) + rng.random()), candidates + 3 * rng.random()

    ordered = sorted(coded, key=size)
    starts = list(range(0, len(ordered), _BATCH))
    for start in rng.sample(starts, len(starts)):
        inputs, labels = zip(*ordered[start : start + _BATCH])
        yield (
            Inputs(*(_padded([array[0] for array in arrays], 0) for arrays in zip(*inputs))),
            Labels(*(_padded([np.asarray(a) for a in arrays], UNLABELLED) for arrays in zip(*labels))),
        )


def _padded(arrays: Sequence[Array], filler: int) -> torch.Tensor:
    shape = tuple(map(max, zip(*(array.shape for array in arrays))))
    padded = np.full((len(arrays), *shape), filler, np.int64 if arrays[0].dtype.kind == "i" else np.float32)
    for row, array in enumerate(arrays):
        padded[row, ...][tuple(slice(size) for size in array.shape)] = array
    return torch.from_numpy(padded)


def _losses(outputs: Outputs, labels: Labels) -> torch.Tensor:
    def binary(logits: torch.Tensor, true: torch.Tensor, miss: float = 1.0) -> torch.Tensor:
        known, cost = true != UNLABELLED, torch.tensor(miss)
        return binary_cross_entropy_with_logits(
            logits[known], true[known].float(), reduction="sum", pos_weight=cost
        )

    return torch.stack(
        [
            cross_entropy(outputs.roles.flatten(0, 1), labels.roles.flatten(), reduction="sum"),
            binary(outputs.unmet, labels.unmet, _MISSED_WISH),
            binary(outputs.acts, labels.acts),
            cross_entropy(outputs.gist, labels.gist, reduction="sum"),
        ]
    )


def _calibrate(weights: dict[str, torch.Tensor], batches: Sequence[tuple[Inputs, Labels]]) -> None:
    """Scales each output by the factor that is best on what was held back."""
    factors = np.linspace(0.4, 1.4, 21)
    results = [
        (forward(_TORCH._replace(drop=NUMPY.drop), weights, inputs), inputs, labels)
        for inputs, labels in batches
    ]

    def scaled(outputs: Outputs, inputs: Inputs, factor: float) -> Outputs:
        priors = (inputs.roles, inputs.unmet, inputs.acts, 0)
        return Outputs(*(prior + factor * (output - prior) for output, prior in zip(outputs, priors)))

    losses = np.array(
        [
            sum(_losses(scaled(outputs, given, factor), labels).numpy() for outputs, given, labels in results)
            for factor in factors.tolist()
        ]
    )
    for name, best in zip(Outputs._fields, losses.argmin(axis=0)):
        weights[name] *= factors[best]
        weights[f"{name} bias"] *= factors[best]
    _log.info("held back: losses %s at factors %s", losses.min(axis=0), factors[losses.argmin(axis=0)])
