"""Which of the owner's own answers a question asks for, if any.

Two sentences are alike by their spelling and, where there is an encoder, by their meaning. Ridge regression
on that likeness chooses among the answers. Whether to give one rests on the plain likeness to its examples,
which means the same for one answer as for a hundred.
"""

import re
from collections import Counter
from collections.abc import Callable, KeysView, Mapping, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dialog_manager.acts import Acts
from dialog_manager.domain.ontology import AnswerSection
from dialog_manager.language.english import FUNCTION_WORDS

Floats = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Floats]

_MEANING = 0.85  # its share of the likeness
_RIDGE = 0.4
_NEAREST = 3
_ENOUGH = {True: 0.30, False: 0.25}  # with and without an encoder; chosen on CLINC150's validation set
_CONTESTED, _ASIDE = 0.12, 0.2  # how much more it then takes
_LEAD = 0.27  # of the way from the reading's likeness to 1
_NO_BUSINESS = ("null", "unsupported", "unknown", "silence")
_MOVES = {
    "affirm": ("yes", "yes please", "that's right"),
    "negate": ("no", "no thanks"),
    "ack": ("okay",),
    "hello": ("hello",),
    "bye": ("goodbye", "thank you goodbye"),
    "thankyou": ("thank you",),
    "reqalts": ("anything else", "is there another one"),
    "reqmore": ("tell me more",),
    "repeat": ("say that again",),
    "restart": ("start again",),
    "help": ("help",),
    "options": ("what are my options",),
    "count": ("how many are there",),
    "cancel": ("cancel that",),
    "handover": ("let me talk to a person",),
}


class Match(NamedTuple):
    name: str
    likeness: float


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower().replace("’", "'")))


def _pieces(text: str) -> KeysView[str]:
    """Its words, and the runs of four letters in those that carry meaning."""
    padded = [f" {word} " for word in text.split() if word not in FUNCTION_WORDS]
    runs = (word[at : at + 4] for word in padded for at in range(len(word) - 3))
    return dict.fromkeys([*(f"<{word}>" for word in text.split()), *runs]).keys()


class _Described(NamedTuple):
    spelling: sparse.csr_array
    meaning: Floats | None

    def likeness(self, other: "_Described") -> Floats:
        """[own text, other text], from 0 to 1."""
        spelling = (self.spelling @ other.spelling.T).toarray()
        if self.meaning is None or other.meaning is None:
            return spelling
        return (1 - _MEANING) * spelling + _MEANING * self.meaning @ other.meaning.T


class Answers:
    def __init__(self, answers: Mapping[str, AnswerSection], embed: Embed | None) -> None:
        self._names, self._embed = list(answers), embed
        texts = [_plain(text) for answer in answers.values() for text in answer.examples]
        self._owners = np.repeat(np.arange(len(answers)), [len(each.examples) for each in answers.values()])
        # A word or two may as well be the reply to a question of ours.
        self._quoted = {text: self._names[at] for text, at in zip(texts, self._owners) if text.count(" ") > 1}
        counts = Counter(piece for text in texts for piece in _pieces(text))
        self._columns = {piece: at for at, piece in enumerate(counts)}
        # With few examples, a piece is not common just because all of them have it.
        self._rarity = lambda piece: log((len(texts) + 50) / (counts[piece] + 1))
        self._examples = self._described(texts)
        kernel = self._examples.likeness(self._examples) + _RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(kernel, np.eye(len(answers))[self._owners])
        self._one = lru_cache(1024)(lambda text: self._described([text]))

    def _described(self, texts: Sequence[str]) -> _Described:
        rows, columns, values = [], [], []
        for row, text in enumerate(texts):
            weights = {piece: self._rarity(piece) for piece in _pieces(text)}
            length = sum(weight**2 for weight in weights.values()) ** 0.5
            for piece in filter(self._columns.__contains__, weights):
                rows.append(row)
                columns.append(self._columns[piece])
                values.append(weights[piece] / length)
        spelling = sparse.csr_array(
            (np.array(values, np.float32), (np.array(rows, np.intp), np.array(columns, np.intp))),
            shape=(len(texts), len(self._columns)),
        )
        return _Described(spelling, self._embed(texts) if self._embed else None)

    def nearest(self, text: str) -> Match:
        if (name := self._quoted.get(_plain(text))) is not None:
            return Match(name, 1.0)
        likeness = self._examples.likeness(self._one(_plain(text)))[:, 0]
        best = int(np.argmax(likeness @ self._weights))
        own = np.sort(likeness[self._owners == best])[-_NEAREST:]
        return Match(self._names[best], float(own[-1] + own.mean()) / 2)

    def asked_for(self, text: str, reading: Acts, alone: bool = True) -> str | None:
        """`reading` is what the words mean to the errand. It stands unless an answer's examples are much
        more like the words than the reading is, when that is put back into words.

        A sentence that is not `alone` may be mere preamble, so it has to be more like them.
        """
        match, rivals = self.nearest(text), _in_words(reading)
        contested = bool(rivals) and not any(act.type in _NO_BUSINESS for act in reading)
        if match.likeness < _ENOUGH[self._embed is not None] + max(
            _CONTESTED * contested, _ASIDE * (not alone)
        ):
            return None
        rival = max((self._between(_plain(text), _plain(each)) for each in rivals), default=None)
        return match.name if rival is None or match.likeness > rival + _LEAD * (1 - rival) else None

    def _between(self, first: str, second: str) -> float:
        """As `likeness`, but the pieces that no example has count too."""
        own, other = _pieces(first), _pieces(second)
        spelling = len(own & other) / max(1, len(own) * len(other)) ** 0.5
        one, two = self._one(first).meaning, self._one(second).meaning
        if one is None or two is None:
            return spelling
        return (1 - _MEANING) * spelling + _MEANING * float(one[0] @ two[0])


def _in_words(reading: Acts) -> list[str]:
    acts = [act for act in reading if act.type not in _NO_BUSINESS]
    items = [item for act in acts for item in act.items]
    slots = " and ".join(item.slot.rpartition(".")[2] for item in items if item.value is None)
    values = " ".join("any" if i.value == "dontcare" else i.value for i in items if i.value is not None)
    labelled = " ".join(f"{i.value} {i.slot.rpartition('.')[2]}" for i in items if i.value is not None)
    said = [text for act in acts for text in _MOVES.get(act.type, ())]
    if values:
        said += [values, f"i am looking for a {labelled}", f"i want a {values} {slots}"]
    if slots:
        said += [slots, f"what is the {slots} {values}", f"can i have their {slots}"]
    return said
