"""Which of the owner's own answers a question asks for, if any.

Two sentences are alike by their spelling and, where there is an encoder, by their meaning. Kernel ridge
regression on that likeness chooses among the answers. Whether to give one rests on its vote and on the plain
likeness to its examples, which means the same for one answer as for a hundred. Where the words also make
sense to the errand, what they share with that sense is first taken out: "thank you in Chinese" is still about
translation without "Chinese", and "a Chinese place" is not.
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

from dialog_manager.acts import THIS, Act, Acts
from dialog_manager.domain.ontology import AnswerSection
from dialog_manager.language.english import FUNCTION_WORDS
from dialog_manager.moves import items_of

Floats = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Floats]

MOST_WORDS = 60  # of a question, for the encoder

_MEANING = 0.85  # its share of the likeness
_RIDGE, _RIVAL_RIDGE = 0.4, 0.3
_NEAREST = 3
_ENOUGH = {True: 0.24, False: 0.16}  # with and without an encoder; chosen on CLINC150's validation set
_CONTESTED, _ASIDE, _IDLE = {True: 0.08, False: 0.2}, 0.15, 0.06  # how much more it then takes
_GUESSES = frozenset({"unknown", "ack", "help", "options", "count"})  # as which many a stray question is read
_COURTESIES, _REPLIES = frozenset({"hello", "thankyou"}), frozenset({"affirm", "negate", "ack", "repeat"})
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
    score: float
    beyond: float
    """The score without what the words share with the errand's reading of them."""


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
        # An answer's name is one more example of it.
        examples = [(*each.examples, name.replace("_", " ")) for name, each in answers.items()]
        texts = [_plain(text) for own in examples for text in own]
        self._owners = np.repeat(np.arange(len(answers)), list(map(len, examples)))
        # A word or two may as well be the reply to a question of ours.
        self._quoted = {text: self._names[at] for text, at in zip(texts, self._owners) if text.count(" ") > 1}
        counts = Counter(piece for text in texts for piece in _pieces(text))
        self._columns = {piece: at for at, piece in enumerate(counts)}
        # With few examples, a piece is not common just because all of them have it.
        self._rarity = lambda piece: log((len(texts) + 50) / (counts[piece] + 1))
        self._examples = self._described(texts)
        kernel = _sharpened(self._examples.likeness(self._examples)) + _RIDGE * np.eye(len(texts))
        self._weights = np.linalg.solve(kernel, np.eye(len(answers))[self._owners])
        self._one = lru_cache(1024)(lambda text: self._described([text]))
        self._several = lru_cache(1024)(self._described)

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

    def nearest(self, text: str, reading: Acts = ()) -> Match:
        if (name := self._quoted.get(_plain(text))) is not None:
            return Match(name, 1.0, 1.0)
        own = self._one(_plain(text))
        likeness = self._examples.likeness(own)[:, 0]
        votes = _sharpened(likeness) @ self._weights
        best = int(np.argmax(votes))
        near = self._closeness(likeness, best)
        score = beyond = (near + float(votes[best])) / 2
        if words := tuple(map(_plain, _in_words(reading))):
            rivals = self._several(words)
            among = rivals.likeness(rivals)
            np.fill_diagonal(among, 1 + _RIVAL_RIDGE)
            explained = self._examples.likeness(rivals) @ np.linalg.solve(among, rivals.likeness(own)[:, 0])
            beyond -= near - self._closeness(likeness - explained, best)
        return Match(self._names[best], score, beyond)

    def _closeness(self, likeness: Floats, answer: int) -> float:
        own = np.sort(likeness[self._owners == answer])[-_NEAREST:]
        return float(own[-1] + own.mean()) / 2

    def asked_for(self, text: str, reading: Acts, alone: bool = True, opening: bool = False) -> str | None:
        """`reading` is what the words mean to the errand. It stands unless they are like an answer's
        examples in some other way as well.

        A sentence that is not `alone` may be mere preamble, so it has to be more like them.
        At the `opening` of a call nothing has been asked, so a yes or a no is as idle as a hello.
        """
        business = {act.type for act in reading if _in_words((act,))}
        if business and not opening:  # a yes is often read as the wish that it agrees to
            reading = (*reading, Act("affirm"), Act("negate"))
        match, encoded = self.nearest(text, reading), self._embed is not None
        needed = _ENOUGH[encoded] + _ASIDE * (not alone)
        if business <= (_COURTESIES | _REPLIES if opening else _COURTESIES):
            enough = match.beyond >= needed or match.score >= needed + _IDLE
        else:
            enough = match.beyond >= needed + _CONTESTED[encoded] * (not business <= _GUESSES | _COURTESIES)
        return match.name if enough else None


def _sharpened(likeness: Floats) -> Floats:
    """Squared, so that an example counts for much only near itself."""
    return likeness * np.abs(likeness)


def _in_words(reading: Acts) -> list[str]:
    """A value that the table lacks is a wish all the same, if its slot is known."""
    items = [item for act in reading for item in act.items if act.type != "unsupported" and item.slot != THIS]
    slots = " and ".join(item.slot.rpartition(".")[2] for item in items if item.value is None)
    values = " ".join("any" if i.value == "dontcare" else i.value for i in items if i.value is not None)
    labelled = " ".join(f"{i.value} {i.slot.rpartition('.')[2]}" for i in items if i.value is not None)
    said = [text for act in reading for text in _MOVES.get(act.type, ())]
    if any(item.slot == THIS for item in items_of(reading, "inform")):
        said += ["any", "i don't mind"]
    if values:
        said += [values, f"i am looking for a {labelled}", f"i want a {values} {slots}"]
    if slots:
        said += [slots, f"what is the {slots} {values}", f"can i have their {slots}"]
    return said
