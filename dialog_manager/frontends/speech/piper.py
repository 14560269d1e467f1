"""Piper: a far better voice than espeak-ng's. It is GPL-3.0, and so an extra."""

import re
from pathlib import Path

import numpy as np

from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.files import expanded, is_file
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.hub import download

_VOICES = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")
_PAUSE_SECONDS = 0.25


class Piper:
    def __init__(self, voice: str = "en_US-ljspeech-medium") -> None:
        """`voice` is an .onnx file with its .onnx.json beside it, or a name to download."""
        piper = import_extra("piper", "piper")
        path = _find(voice)
        try:
            self._voice = piper.PiperVoice.load(path)
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise DialogManagerError(f"cannot load the Piper voice {path}: {error}") from error

    def speak(self, text: str) -> Audio:
        rate = self._voice.config.sample_rate
        pause = np.zeros(int(_PAUSE_SECONDS * rate), np.float32)
        parts = [
            part for sentence in self._voice.synthesize(text) for part in (sentence.audio_float_array, pause)
        ]
        return Audio(np.concatenate(parts or [pause]), rate)


def _find(voice: str) -> Path:
    if is_file(path := expanded(voice)):
        return path
    if not (name := _NAME.fullmatch(voice)):
        raise DialogManagerError(
            f"no Piper voice {voice!r}: give an .onnx file, or a name in {_VOICES} like en_US-john-medium"
        )
    locale, language, speaker, quality = name.groups()
    file = f"{language}/{locale}/{speaker}/{quality}/{voice}.onnx"
    return download(_VOICES, [file, f"{file}.json"]) / file
