"""From examples to what the network is shown."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding.encoder import Encoder
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.features import Features, features
from dialog_manager.learning.understanding import composing, corpora, multiwoz, sgd
from dialog_manager.learning.understanding.examples import Example, Labels, labels
from dialog_manager.learning.understanding.tables import Tables

_WITHOUT_ENCODER = 0.22
_UNPUNCTUATED = 0.15
_MARKS = re.compile(r"[?!;]|[,.](?!\d)")
_LONGEST = 60  # words
HELD_BACK = (
    "garages", "salons", "headphones", "bistros", "toronto_eats", "ferries", "coffees", "spas",
    "Services_2 ", "Hotels_3 ",
)  # fmt: skip
"""Tables that are kept out of the fitting, so that the scores can be made true of a new one."""


class Source(NamedTuple):
    read: Callable[[Path, Tables], Iterable[Example]]
    repeats: int = 1
    is_pinned: bool = False
    """Each example is shown as it stands, both with and without the encoder."""


SOURCES = {
    "sgd": Source(sgd.examples),
    "multiwoz": Source(multiwoz.examples),
    "woz": Source(corpora.woz),
    "dstc2": Source(corpora.dstc2),
    "dstc3": Source(corpora.dstc3),
    "bookings": Source(corpora.bookings),
    "small talk": Source(corpora.small_talk),
    "composed": Source(composing.examples),
    "plain": Source(composing.plain),
    "terse": Source(composing.terse),
    "conversations": Source(corpora.conversations, 5, is_pinned=True),
    "written": Source(corpora.written, 3),
}


class Lesson(NamedTuple):
    table: str
    features: Features
    labels: Labels
    repeats: int
    """How often it is shown in an epoch."""
    is_held_back: bool


def lessons(source: Source, root: Path, tables: Tables, encoder: Encoder) -> Iterator[Lesson]:
    @cache
    def understanding(table: str, encoded: bool) -> Understanding:
        return Understanding(tables[table], lambda: encoder if encoded else None)

    for number, example in enumerate(source.read(root, tables)):
        rng = random.Random(number)
        if rng.random() < _UNPUNCTUATED and not source.is_pinned:
            example = replace(example, text=_MARKS.sub("", example.text.lower()), spoken=rng.random() < 0.5)
        without = rng.random() < _WITHOUT_ENCODER
        both = source.is_pinned or (without and source.repeats > 1)
        for encoded in (True, False) if both else (not without,):
            reader = understanding(example.table, encoded)
            cases = reader.cases(example.text, Expectation.of(example.system), example.spoken)
            if len(cases) != 1 or len(cases[0].utterance.words) > _LONGEST:
                break
            found = features(cases[0], reader.gatherer.nearness)
            found.arrays.update(
                {name: a.astype(np.float16) for name, a in found.arrays.items() if a.dtype.kind == "f"}
            )
            repeats = source.repeats if encoded else -(-source.repeats // 3)
            yield Lesson(example.table, found, labels(example, cases[0]), repeats, example.table in HELD_BACK)
            if cases[0].vectors is None:
                break
