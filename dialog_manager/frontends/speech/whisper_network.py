"""Whisper's encoder and decoder, run without paying for the 30 seconds that they were trained to hear.

The encoder copes with a few seconds. The decoder does not: unless it sees the silence that fills the rest of
the window, it says the words again and again. So that silence is encoded once, and put after each utterance.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.frontends.speech.activity import Samples
from dialog_manager.frontends.speech.audio import RATE
from dialog_manager.frontends.speech.whisper_model import model_folder

MODEL = "openai/whisper-base.en"
_FRAMES_A_SECOND = 100
_LEAST_WINDOW, _WHOLE_WINDOW, _MARGIN = 5, 30, 1  # seconds
_SILENCE_STEP = 3  # a third of its states do as well as all, and the decoder reads each for every token
_PROMPT_TOKENS, _MOST_TOKENS = 150, 448
_TOKENS_A_SECOND = 8  # more than anyone says; it cuts short the loops that Whisper falls into in noise
_BEAM_SECONDS = 25  # a short utterance has less context to go by and takes fewer steps, so it gets more beams
_LEAST_BEAMS, _MOST_BEAMS = 6, 16
_PATIENCE = 1.5  # texts finished for each beam
_NO_SPEECH, _LEAST_LOG_PROBABILITY = 0.6, -1.0


class Hypothesis(NamedTuple):
    text: str
    log_probability: float
    tokens: int

    @property
    def a_token(self) -> float:
        """The log probability of a token on average, with the one that ends the text."""
        return self.log_probability / (self.tokens + 1)


class Speech(NamedTuple):
    states: NDArray[np.float32]
    """The encoder's: [1, time, the model's width]."""
    seconds: float


class WhisperNetwork:
    def __init__(self, model: str) -> None:
        library, folder = import_extra("faster_whisper", "speech"), model_folder(model)
        # One thread finishes the default model within the pause, and more would spin on a busy machine.
        threads = 1 if model == MODEL else 0
        try:
            loaded = library.WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
        except (RuntimeError, ValueError) as error:
            raise DialogManagerError(f"cannot load the Whisper model in {folder}: {error}") from error
        self._model = loaded.model
        self._features = library.feature_extractor.FeatureExtractor(feature_size=loaded.model.n_mels)
        self._tokens = library.tokenizer.Tokenizer(
            loaded.hf_tokenizer, loaded.model.is_multilingual, "transcribe", "en"
        )
        self._silence = self._encoded(np.zeros(0, np.float32), _WHOLE_WINDOW)

    def encode(self, samples: Samples) -> Speech:
        seconds = len(samples) / RATE
        window = math.ceil(2 * seconds) / 2 + _MARGIN
        heard = self._encoded(samples, min(max(_LEAST_WINDOW, window), _WHOLE_WINDOW))
        silence = self._silence[:, heard.shape[1] :: _SILENCE_STEP]
        return Speech(np.concatenate([heard, silence], axis=1), seconds)

    def fitting(self, phrases: Iterable[str]) -> list[str]:
        """Those for which a prompt has room."""
        kept, room = [], _PROMPT_TOKENS
        for phrase in islice(phrases, _PROMPT_TOKENS):
            if (size := len(self._tokens.encode(f" {phrase},"))) <= room:
                kept.append(phrase)
                room -= size
        return kept

    def decode(self, speech: Speech, phrases: Sequence[str]) -> list[Hypothesis]:
        """The phrases are given as the text that came before, which steers words and their spelling."""
        tokens = self._tokens
        before = [tokens.sot_prev, *tokens.encode(f" {', '.join(phrases)}.")] if phrases else []
        prompt = [*before, *tokens.sot_sequence, tokens.no_timestamps]
        beams = min(max(_LEAST_BEAMS, round(_BEAM_SECONDS / speech.seconds)), _MOST_BEAMS)
        most = 10 + int(_TOKENS_A_SECOND * speech.seconds)
        (result,) = self._model.generate(
            _stored(speech.states),
            [prompt],
            beam_size=beams,
            patience=_PATIENCE,
            num_hypotheses=int(_PATIENCE * beams),
            max_length=min(_MOST_TOKENS, most + max(most, len(prompt))),  # of which it generates half at most
            return_scores=True,
            return_no_speech_prob=True,
        )
        found = [
            Hypothesis(tokens.decode(ids).strip(), score * len(ids), len(ids))
            for score, ids in zip(result.scores, result.sequences_ids)
        ]
        is_doubtful = max(each.a_token for each in found) < _LEAST_LOG_PROBABILITY
        return [] if is_doubtful and result.no_speech_prob > _NO_SPEECH else found

    def _encoded(self, samples: Samples, seconds: float) -> NDArray[np.float32]:
        padded = np.pad(samples, (0, max(0, int(seconds * RATE) - len(samples))))
        features = self._features(padded)[None, :, : int(seconds * _FRAMES_A_SECOND)]
        return np.array(self._model.encode(_stored(features)))


load_network = cache(WhisperNetwork)


def _stored(array: NDArray[np.float32]) -> Any:
    return import_extra("ctranslate2", "speech").StorageView.from_array(np.ascontiguousarray(array))
