"""The learnt choices of an errand: a log-linear model that ranks the options of a question.

An option's score is the sum of a weight for each pair of a trait and one of the option's senses. Senses are
such as "departure" or "the task in hand". No weight belongs to a task or a slot, so any table is served.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache
from importlib import resources
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

WEIGHTS = resources.files(__package__) / "weights.npz"
TOPICS = ("task", "role", "name")
STEP = 0.01
"""Weights are stored as whole multiples of this."""
_WORTH_A_READING = 0.15  # the least probability of a second answer
_MOST_DOUBTS = 2  # in one utterance, since each doubles its readings

Result = TypeVar("Result")
Odds = list[tuple[Any, float]]


class Option(NamedTuple):
    answer: Hashable
    """Several options may have the same one."""
    senses: tuple[str, ...]
    traits: Sequence[str] = ()


class Question(NamedTuple):
    topic: str
    text: str
    span: tuple[int, int]
    """The part of the text that it is about."""
    traits: Sequence[str]
    """Those that all its options share."""
    options: Sequence[Option]

    @property
    def key(self) -> Hashable:
        return self.topic, self.text, self.span, tuple(option.answer for option in self.options)


class Ranker:
    def __init__(self, traits: Sequence[str], senses: Sequence[str], weights: NDArray[np.floating]) -> None:
        self._rows = {trait: at for at, trait in enumerate(traits)}
        self._columns = {sense: at for at, sense in enumerate(senses)}
        self._weights = weights

    def _summed(self, traits: Sequence[str]) -> NDArray[np.floating]:
        return self._weights[[self._rows[each] for each in set(traits) if each in self._rows]].sum(axis=0)

    def odds(self, question: Question) -> Odds:
        """Each answer with its probability, the likeliest first."""
        shared, scores = self._summed(question.traits), []
        for option in question.options:
            own = shared + self._summed(option.traits) if option.traits else shared
            scores.append(sum(own[self._columns[sense]] for sense in option.senses))
        shares = np.exp(STEP * (np.array(scores) - max(scores)))
        odds: dict[Hashable, float] = {}
        for option, share in zip(question.options, (shares / shares.sum()).tolist()):
            odds[option.answer] = odds.get(option.answer, 0.0) + share
        return sorted(odds.items(), key=lambda each: -each[1])


@cache
def shipped(topic: str) -> Ranker:
    with WEIGHTS.open("rb") as file, np.load(file) as arrays:
        traits, senses = (arrays[f"{topic} {part}"].tobytes().decode() for part in ("traits", "senses"))
        return Ranker(traits.split("\n"), senses.split("\n"), arrays[f"{topic} weights"].astype(np.float64))


class Judge:
    """Answers the questions that come up in one reading of an utterance, with the likeliest unless `told`."""

    def __init__(self, told: Mapping[Hashable, Any] | None = None) -> None:
        self._told = told or {}
        self.doubts: dict[Hashable, Odds] = {}

    def is_sure(self, question: Question, least: float) -> bool:
        return shipped(question.topic).odds(question)[0][1] >= least

    def choose(self, question: Question) -> Any:
        if (key := question.key) in self._told:
            return self._told[key]
        odds = shipped(question.topic).odds(question)[:2]
        if odds[1:] and odds[1][1] >= _WORTH_A_READING:
            self.doubts[key] = [(answer, p / (odds[0][1] + odds[1][1])) for answer, p in odds]
        return odds[0][0]


def each_way(read: Callable[[Judge], Result]) -> Iterator[tuple[Result, float]]:
    """What `read` gives by the likeliest answers, and then by those in doubt, each with its probability."""
    first = read(judge := Judge())
    keys = sorted(judge.doubts, key=lambda key: judge.doubts[key][0][1])[:_MOST_DOUBTS]
    for at, choice in enumerate(product(*(judge.doubts[key] for key in keys))):
        told = {key: answer for key, (answer, _) in zip(keys, choice)}
        yield read(Judge(told)) if at else first, prod(p for _, p in choice)
