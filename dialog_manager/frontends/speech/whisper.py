"""Whisper on CTranslate2, whose beam search gives a true N-best list."""

import math
from collections.abc import Sequence

import numpy as np

from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.frontends.speech.whisper_model import model_folder
from dialog_manager.language.english import key_of
from dialog_manager.language.vendors import LISTED, Transcripts

HYPOTHESES = 8
_WINDOW_FRAMES = 3000
_HINT_TOKENS = 150
_TOKENS_A_SECOND = 8  # more than anyone says; it cuts short the loops that Whisper falls into in noise
_NO_SPEECH = 0.6
_LEAST_LOG_PROBABILITY = -1.0  # of a token, on average


class Whisper:
    def __init__(self, domain: Domain, model: str = "openai/whisper-base") -> None:
        """`model` is a name on the Hugging Face hub, a folder of such a model, or a CTranslate2 folder."""
        library = import_extra("faster_whisper", "whisper")
        folder = model_folder(model)
        try:
            loaded = library.WhisperModel(str(folder), device="cpu", compute_type="int8")
        except (RuntimeError, ValueError) as error:
            raise DialogManagerError(f"cannot load the Whisper model in {folder}: {error}") from error
        self._model = loaded.model
        self._features = library.feature_extractor.FeatureExtractor(feature_size=self._model.n_mels)
        self._tokens = library.tokenizer.Tokenizer(
            loaded.hf_tokenizer, self._model.is_multilingual, "transcribe", "en"
        )
        self._array = import_extra("ctranslate2", "whisper").StorageView.from_array

    def recognise(self, audio: Audio, hints: Sequence[str] = ()) -> Transcripts:
        """The hints are given as the text that came before, which steers the spelling of names."""
        if audio.is_steady():
            return []
        samples = audio.at(RATE).samples
        features = self._features(np.pad(samples, (0, max(0, 30 * RATE - len(samples)))))[
            None, :, :_WINDOW_FRAMES
        ]
        tokens = self._tokens
        context = [tokens.sot_prev, *tokens.encode(f" {', '.join(hints)}.")[:_HINT_TOKENS]] if hints else []
        prompt = [*context, *tokens.sot_sequence, tokens.no_timestamps]
        (result,) = self._model.generate(
            self._array(np.ascontiguousarray(features)),
            [prompt],
            beam_size=HYPOTHESES,
            num_hypotheses=HYPOTHESES,
            length_penalty=0,  # so that a score is the log probability of the whole text
            max_length=min(448, 2 * (len(prompt) + 10 + int(_TOKENS_A_SECOND * audio.seconds))),
            return_scores=True,
            return_no_speech_prob=True,
        )
        a_token = result.scores[0] / (len(result.sequences_ids[0]) + 1)
        if result.no_speech_prob > _NO_SPEECH and a_token < _LEAST_LOG_PROBABILITY:
            return []
        # Most of the mass outside the beam is other spellings and punctuation, so the list's own total says
        # little. The confidence in a token stands in for it.
        weights = [math.exp(score - result.scores[0]) for score in result.scores]
        scale = max(LISTED * math.exp(a_token), math.exp(result.scores[0])) / sum(weights)
        merged: dict[str, tuple[str, float]] = {}
        for ids, weight in zip(result.sequences_ids, weights):
            text = tokens.decode(ids).strip()
            first, so_far = merged.get(key_of(text), (text, 0.0))
            merged[key_of(text)] = first, so_far + scale * weight
        return sorted((entry for key, entry in merged.items() if key), key=lambda entry: -entry[1])
