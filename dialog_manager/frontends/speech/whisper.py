"""The default recogniser: Whisper on CTranslate2, whose beam search gives a true N-best list."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax

from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.frontends.speech.activity import speech_in
from dialog_manager.frontends.speech.audio import MAX_SECONDS, RATE, Audio
from dialog_manager.frontends.speech.vocabulary import Vocabulary
from dialog_manager.frontends.speech.whisper_model import model_folder
from dialog_manager.language.english import key_of
from dialog_manager.language.turn_taking import without_sounds
from dialog_manager.language.vendors import Transcripts

MODEL = "openai/whisper-base.en"
BEAMS, HYPOTHESES = 8, 16
MAX_LISTED = 10
_FRAMES_A_SECOND = 100
_LEAST_WINDOW = 15  # seconds: the model was trained on 30 and does as well on half, but on less it stammers
_PROMPT_TOKENS, _MOST_TOKENS = 150, 448
_TOKENS_A_SECOND = 8  # more than anyone says; it cuts short the loops that Whisper falls into in noise
_NO_SPEECH = 0.6
_LEAST_LOG_PROBABILITY = -1.0
_NEGLIGIBLE = 1e-3


class Hypothesis(NamedTuple):
    text: str
    log_probability: float
    tokens: int

    @property
    def a_token(self) -> float:
        """The log probability of a token on average, with the one that ends the text."""
        return self.log_probability / (self.tokens + 1)


class Calibration(NamedTuple):
    """From scores to probabilities. `python -m benchmarks.audio --fit` finds these numbers."""

    acoustic: float = 1.56
    domain: float = 0.38
    bias: float = 4.65
    fit: float = 5.56

    def probabilities(self, found: Sequence[Hypothesis], scores: Sequence[float]) -> np.ndarray:
        """They share the chance that what was meant is listed, which falls as they fit the sound worse."""
        logs = np.array([each.log_probability for each in found])
        shares = softmax(self.acoustic * logs + self.domain * np.array(scores))
        a_token = shares @ [each.a_token for each in found]
        return expit(self.bias + self.fit * a_token) * shares


class Whisper:
    """Several threads may use one at a time."""

    def __init__(self, domain: Domain, model: str = MODEL) -> None:
        """`model` is a name on the Hugging Face hub, a folder of such a model, or a CTranslate2 folder."""
        self._model, self._features, self._tokens = _load(model)
        self.vocabulary = Vocabulary(domain)

    def recognise(self, audio: Audio, hints: Sequence[str] = ()) -> Transcripts:
        return self.rescored(self.decode(audio, self.prompt(hints)))

    def prompt(self, hints: Sequence[str]) -> list[int]:
        """The phrases are given as the text that came before, which steers words and their spelling."""
        tokens = self._tokens
        context: list[int] = []
        for phrase in islice(self.vocabulary.prompt(hints), _PROMPT_TOKENS):
            if len(context) + len(more := tokens.encode(f" {phrase},")) <= _PROMPT_TOKENS:
                context += more
        before = [tokens.sot_prev, *context[:-1], *tokens.encode(".")] if context else []
        return [*before, *tokens.sot_sequence, tokens.no_timestamps]

    def decode(self, audio: Audio, prompt: list[int]) -> list[Hypothesis]:
        if not len(samples := speech_in(audio)):
            return []
        seconds = len(samples) / RATE
        window = min(MAX_SECONDS, max(_LEAST_WINDOW, math.ceil(seconds) + 1))
        padded = np.pad(samples, (0, max(0, window * RATE - len(samples))))
        features = np.ascontiguousarray(self._features(padded)[None, :, : window * _FRAMES_A_SECOND])
        most = 10 + int(_TOKENS_A_SECOND * seconds)
        (result,) = self._model.generate(
            import_extra("ctranslate2", "speech").StorageView.from_array(features),
            [prompt],
            beam_size=BEAMS,
            patience=HYPOTHESES / BEAMS,
            num_hypotheses=HYPOTHESES,
            max_length=min(_MOST_TOKENS, most + max(most, len(prompt))),  # of which it generates half at most
            return_scores=True,
            return_no_speech_prob=True,
        )
        texts = (self._tokens.decode(ids).strip() for ids in result.sequences_ids)
        found = [
            Hypothesis(text, score * len(ids), len(ids))
            for text, score, ids in zip(texts, result.scores, result.sequences_ids)
        ]
        is_doubtful = max(each.a_token for each in found) < _LEAST_LOG_PROBABILITY
        return [] if is_doubtful and result.no_speech_prob > _NO_SPEECH else found

    def rescored(self, found: Sequence[Hypothesis]) -> Transcripts:
        """Texts that differ only in capitals or punctuation add up."""
        if not found:
            return []
        chances = Calibration().probabilities(found, [self.vocabulary.score(each.text) for each in found])
        merged: dict[str, tuple[str, float]] = {}
        for chance, each in sorted(zip(chances.tolist(), found), reverse=True):
            key = key_of(text := without_sounds(each.text)) or text.lower().strip(".,!? ")
            first, so_far = merged.get(key, (text, 0.0))
            merged[key] = first, so_far + chance
        best = sorted(merged.items(), key=lambda entry: -entry[1][1])
        if not best[0][0]:
            return []
        return [entry for key, entry in best[:MAX_LISTED] if key and entry[1] > _NEGLIGIBLE * best[0][1][1]]


@cache
def _load(model: str) -> tuple[Any, Any, Any]:
    library, folder = import_extra("faster_whisper", "speech"), model_folder(model)
    # One thread finishes the default model within the pause, and more would spin on a busy machine.
    threads = 1 if model == MODEL else 0
    try:
        loaded = library.WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
    except (RuntimeError, ValueError) as error:
        raise DialogManagerError(f"cannot load the Whisper model in {folder}: {error}") from error
    features = library.feature_extractor.FeatureExtractor(feature_size=loaded.model.n_mels)
    tokens = library.tokenizer.Tokenizer(
        loaded.hf_tokenizer, loaded.model.is_multilingual, "transcribe", "en"
    )
    return loaded.model, features, tokens
