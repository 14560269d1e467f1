"""Synthetic speech in noise, and what a recogniser makes of it. Both are kept, so a rerun costs little."""

import hashlib
import inspect
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import orjson
import platformdirs

from dialog_manager.acts import Acts
from dialog_manager.files import replacing
from dialog_manager.frontends.speech import denoising, lattice
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.frontends.speech.engines import find_synthesiser
from dialog_manager.frontends.speech.sphinx import Decoding, Sphinx, _conditioned
from dialog_manager.language.understanding import Understanding

CACHE = platformdirs.user_cache_path("dialog-manager") / "benchmark-audio"
VOICES = ("piper:en_US-ljspeech-medium", "piper:en_US-john-medium")
MARGIN_SECONDS = 0.3

_CODE = [inspect.getsource(part) for part in (Sphinx, Audio.is_steady, _conditioned, denoising, lattice)]
_synthesiser = cache(find_synthesiser)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def meaning(understanding: Understanding, text: str, prompt: Acts = ()) -> frozenset[object]:
    """What understanding makes of a text, in whatever order it was said."""
    return frozenset(
        (act.type, item) for act in understanding.text(text, prompt)[0].acts for item in act.items or [None]
    )


class Recordings:
    def __init__(self, folder: Path = CACHE) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self.cpu_seconds = self.audio_seconds = 0.0
        """Of the recognitions that were not in the cache."""

    def said(self, text: str, voice: str, snr: float | None, seed: Sequence[int]) -> Audio:
        """With white noise `snr` dB below the speech, whose level is taken without its pauses."""
        path = self._folder / f"{digest(text, voice)}.wav"
        if not path.exists():  # Piper never says a sentence the same way twice
            with replacing(path) as file:
                file.write(_synthesiser(voice).speak(text).at(RATE).wav())
        samples = np.pad(Audio.read(path).samples, int(MARGIN_SECONDS * RATE))
        if snr is None:
            return Audio(samples)
        power = (samples[: len(samples) // 320 * 320].reshape(-1, 320) ** 2).mean(axis=1)
        level = power[power > power.max() / 1000].mean()
        noisy = samples + np.random.default_rng(seed).normal(
            0, np.sqrt(level / 10 ** (snr / 10)), len(samples)
        )
        return Audio((noisy / max(1.0, np.abs(noisy).max())).astype(np.float32))

    def decoded(self, sphinx: Sphinx, audio: Audio) -> Decoding | None:
        """Before calibration, which can then change without a new recognition."""
        path = (
            self._folder / f"{digest(hashlib.sha256(audio.pcm()).digest(), sphinx.fingerprint, _CODE)}.json"
        )
        if not path.exists():
            began = time.process_time()
            decoding = sphinx.decode(audio)
            self.cpu_seconds += time.process_time() - began
            self.audio_seconds += audio.seconds
            with replacing(path) as file:
                file.write(orjson.dumps(decoding and list(decoding)))
        fields = orjson.loads(path.read_bytes())
        return fields and Decoding(*fields)
