"""The default recogniser: Whisper on CTranslate2, whose beam search gives a true N-best list."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from dialog_manager.domain.domain import Domain
from dialog_manager.frontends.speech.activity import speech_in
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.frontends.speech.vocabulary import Vocabulary, words_in
from dialog_manager.frontends.speech.whisper_network import MODEL, Hypothesis, load_network
from dialog_manager.language.english import key_of
from dialog_manager.language.turn_taking import without_sounds
from dialog_manager.language.vendors import Transcripts

MAX_LISTED = 10
_SURE = -0.15  # the log probability of a token, above which a text is not heard again
_TEXTS_LOOKED_UP = 3
_OVERHEAD = 30
"""Tokens added to a text's length. Its first word and its stop are unlikely, however well it is heard."""
_NEGLIGIBLE = 1e-3


class Evidence(NamedTuple):
    """For each hypothesis of a list."""

    log_probability: NDArray[np.float64]
    tokens: NDArray[np.float64]
    domain: NDArray[np.float64]
    """`Vocabulary.score`."""
    is_hint: NDArray[np.float64]
    """1 if the whole text is one of the phrases that the caller was expected to say."""


class Calibration(NamedTuple):
    """From evidence to probabilities. `python -m benchmarks.audio_fit` finds these numbers."""

    acoustic: float = 0.69
    domain: float = 0.17
    hint: float = 2.13
    bias: float = 6.27
    fit: float = 37.46

    def probabilities(self, evidence: Evidence) -> NDArray[np.float64]:
        """They share the chance that what was meant is listed, which falls as they fit the sound worse."""
        shares = softmax(
            self.acoustic * evidence.log_probability
            + self.domain * evidence.domain
            + self.hint * evidence.is_hint
        )
        fits = evidence.log_probability / (evidence.tokens + _OVERHEAD)
        return expit(self.bias + self.fit * (shares @ fits)) * shares


class Whisper:
    """Several threads may use one at a time."""

    def __init__(self, domain: Domain, model: str = MODEL) -> None:
        """`model` is a name on the Hugging Face hub, a folder of such a model, or a CTranslate2 folder."""
        self._network = load_network(model)
        self.vocabulary = Vocabulary(domain)

    def recognise(self, audio: Audio, hints: Sequence[str] = ()) -> Transcripts:
        return self.rescored(self.decode(audio, hints), hints)

    def decode(self, audio: Audio, hints: Sequence[str]) -> list[Hypothesis]:
        """A prompt has no room for a large table. So a doubtful text that sounds like phrases which were left
        out is heard again, with those as the prompt, and the surer hearing stands."""
        if not len(samples := speech_in(audio)):
            return []
        speech, prompt = self._network.encode(samples), self._network.fitting(self.vocabulary.prompt(hints))
        found = self._network.decode(speech, prompt)
        if not found or max(each.a_token for each in found) > _SURE:
            return found
        alike = self.vocabulary.sounding_like(islice(_distinct_texts(found), _TEXTS_LOOKED_UP))
        known = {word for text in (*prompt, found[0].text) for word in words_in(text)}
        if all(known.issuperset(words_in(phrase)) for phrase in alike[:2]):
            return found
        again = self._network.decode(speech, self._network.fitting(alike))
        return max(
            found, again, key=lambda some: max((each.log_probability for each in some), default=-np.inf)
        )

    def evidence(self, found: Sequence[Hypothesis], hints: Sequence[str]) -> Evidence:
        expected, score = [words_in(hint) for hint in hints], self.vocabulary.score
        rows = [(log, tokens, score(text), words_in(text) in expected) for text, log, tokens in found]
        return Evidence(*np.array(rows, np.float64).T)

    def rescored(self, found: Sequence[Hypothesis], hints: Sequence[str] = ()) -> Transcripts:
        """Texts that differ only in capitals or punctuation add up."""
        if not found:
            return []
        chances = Calibration().probabilities(self.evidence(found, hints))
        merged: dict[str, tuple[str, float]] = {}
        for chance, each in sorted(zip(chances.tolist(), found), reverse=True):
            key = key_of(text := without_sounds(each.text)) or text.lower().strip(".,!? ")
            first, so_far = merged.get(key, (text, 0.0))
            merged[key] = first, so_far + chance
        best = sorted(merged.items(), key=lambda entry: -entry[1][1])
        if not best[0][0]:
            return []
        return [entry for key, entry in best[:MAX_LISTED] if key and entry[1] > _NEGLIGIBLE * best[0][1][1]]


def _distinct_texts(found: Sequence[Hypothesis]) -> Iterable[str]:
    return {key_of(each.text): each.text for each in found}.values()
