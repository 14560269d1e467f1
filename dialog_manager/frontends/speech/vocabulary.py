"""The domain's words: a prompt that steers a recogniser towards them, and a score for texts with them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise, zip_longest

from dialog_manager.acts import DONTCARE, NAME
from dialog_manager.domain.domain import Domain
from dialog_manager.frontends.speech.sound_alikes import SoundAlikes
from dialog_manager.importing.headings import frequencies
from dialog_manager.language.hints import MAX_HINT_LENGTH, commonest, phrases_of
from dialog_manager.language.numerals import in_digits, in_words
from dialog_manager.language.slots import profiles
from dialog_manager.language.speakable import spoken_words

MAX_VALUES = 5_000
"""Of one slot. Its rarer values add nothing to a score."""
_LABEL = 0.2  # its weight, where all the values of a slot weigh 1
_RAREST = 1e-7  # the probability in English of a word that the dictionary lacks


class Vocabulary:
    def __init__(self, domain: Domain) -> None:
        self._words: dict[str, float] = defaultdict(float)
        self._pairs: dict[tuple[str, str], float] = defaultdict(float)
        phrases: dict[str, list[str]] = {}
        searchable = []
        for task in domain.tasks.values():
            self._add([words_in(task.ontology.entity)], _LABEL)
            for name, profile in profiles(task).items():
                labels = sorted({profile.label, profile.subject, *profile.slot.aliases})
                self._add(list(map(words_in, labels)), _LABEL)
                if profile.kind == "near":  # these words come with each of its values
                    self._add([["near", "the"]], 1)
                if profile.slot.is_goal and not profile.is_yes_no and not profile.is_number:
                    values = commonest(task, name, MAX_VALUES)
                    values = [each for each in values if each != DONTCARE and len(each) <= MAX_HINT_LENGTH]
                    said = {each: words_in(each) for each in chain(values, *profile.slot.synonyms.values())}
                    self._add(said.values(), 1)
                    phrases |= {value: said[value] for value in values}
                    searchable += [phrases_of(task, profile)] * (name != NAME)
        self._total = sum(self._words.values())
        self._commonest = [value for values in zip_longest(*searchable) for value in values if value]
        self._sound_alikes = SoundAlikes(phrases)
        _all_words()  # which reads the dictionary, so that the first caller does not wait for it

    def prompt(self, hints: Sequence[str]) -> Iterator[str]:
        """The hints, and then other values. Room is scarce, so each phrase must bring a new word."""
        seen: set[str] = set()
        for phrase in (*hints, *self._commonest):
            if any(map(str.isalpha, phrase)) and not seen.issuperset(words := words_in(phrase)):
                seen.update(words)
                yield phrase

    def sounding_like(self, texts: Iterable[str]) -> list[str]:
        """The phrases that these texts may be garbled forms of, the likeliest first."""
        return self._sound_alikes.in_texts(map(words_in, texts))

    def score(self, text: str) -> float:
        """How much likelier the words are from a caller, who draws on the domain, than in English.

        A word adds `log(1 + P(word | the one before, domain) / P(word | English))`. That is much for a rare
        name or the second word of a phrase, and little for "the". A stammer counts once.
        """
        score, words = 0.0, ["", "", *words_in(text)]
        for _, before, word in dict.fromkeys(zip(words, words[1:], words[2:])):
            if word in self._words and word != before:
                goes_on = (
                    self._pairs[before, word] / self._words[before] if (before, word) in self._pairs else 0.0
                )
                score += math.log1p(max(goes_on, self._words[word] / self._total) / _in_english(word))
        return score

    def _add(self, phrases: Collection[list[str]], weight: float) -> None:
        for words in phrases:
            for word in words:
                self._words[word] += weight / len(phrases)
            for pair in pairwise(words):
                self._pairs[pair] += weight / len(phrases)


def words_in(text: str) -> list[str]:
    """The same however numbers are written."""
    return in_digits(spoken_words(text))


def _in_english(word: str) -> float:
    said = in_words(word).split()[0] if word[0].isdigit() else word
    return max(frequencies().get(said, 0) / _all_words(), _RAREST)


@cache
def _all_words() -> int:
    return sum(frequencies().values())
