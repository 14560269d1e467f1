"""Which of a table's phrases a recogniser may have garbled: "left bay" for "Left Bank"."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from jellyfish import metaphone
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

_MOST_FOUND = 6
_LONGEST_RUN, _MOST_WORDS = 6, 40
_BY_CHANCE = 0.5  # the likeness of words that have nothing to do with each other
_LEAST_EVIDENCE = 0.45


class SoundAlikes:
    def __init__(self, phrases: Mapping[str, Sequence[str]]) -> None:
        """Each phrase with its words."""
        self._phrases = list(phrases)
        self._letters, self._sounds = _forms(phrases.values())
        self._weights = np.sqrt([len(letters) for letters in self._letters])

    def in_texts(self, texts: Iterable[Sequence[str]]) -> list[str]:
        """Those most like some run of the texts' words, the best first. A long likeness counts for more."""
        runs = {
            tuple(words[start : start + length])
            for words in texts
            for start in range(min(len(words), _MOST_WORDS))
            for length in range(1, _LONGEST_RUN + 1)
        }
        if not (runs and self._phrases):
            return []
        letters, sounds = _forms(runs)
        likeness = (
            cdist(letters, self._letters, scorer=ratio) + cdist(sounds, self._sounds, scorer=ratio)
        ) / 200
        evidence = (likeness.max(axis=0) - _BY_CHANCE) * self._weights
        best = np.argsort(-evidence, kind="stable")[:_MOST_FOUND]
        return [self._phrases[at] for at in best if evidence[at] > _LEAST_EVIDENCE]


def _forms(phrases: Iterable[Sequence[str]]) -> tuple[list[str], list[str]]:
    """The letters and the sounds of each, without spaces, since a recogniser puts those anywhere."""
    texts = [" ".join(words) for words in phrases]
    return [text.replace(" ", "") for text in texts], [metaphone(text).replace(" ", "") for text in texts]
