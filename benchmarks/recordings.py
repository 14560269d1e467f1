"""Coffee orders in human voices, noise to mix them with, and a cache of what Whisper makes of them."""

import hashlib
import inspect
import io
import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import platformdirs
import soundfile
from scipy.signal import butter, sosfilt

from dialog_manager.domain.domain import Domain
from dialog_manager.files import replacing
from dialog_manager.frontends.speech import activity, sound_alikes, whisper_network
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.frontends.speech.engines import Synthesiser, find_synthesiser
from dialog_manager.frontends.speech.whisper import Whisper
from dialog_manager.frontends.speech.whisper_network import Hypothesis

CACHE = platformdirs.user_cache_path("dialog-manager") / "benchmark-audio"
NOISES = ("kitchen", "street", "telephone")
DRINKS = 600
_LOUDNESS_FRAME = 2048
_TALKERS = 12


class Order(NamedTuple):
    path: Path
    slots: dict[str, str]

    @property
    def is_set_aside(self) -> bool:
        """Two in three are. Nothing is chosen or fitted on them."""
        return hashlib.sha256(self.path.stem.encode()).digest()[0] % 3 != 0


def folder() -> Path:
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    return Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "coffee"


@cache
def orders() -> list[Order]:
    labels = orjson.loads((folder() / "labels.json").read_bytes())
    return [
        Order(folder() / name, {slot.lower(): value for slot, value in slots.items()})
        for name, slots in sorted(labels.items())
    ]


def menu() -> Domain:
    """Random drinks from the labels' values, through an unedited `domain init`."""
    slots = sorted({slot for order in orders() for slot in order.slots})
    values = [sorted({order.slots[slot] for order in orders() if slot in order.slots}) for slot in slots]
    chance = random.Random(0)
    rows = [["name", *slots], *([f"Item {1000 + n}", *map(chance.choice, values)] for n in range(DRINKS))]
    (made := CACHE / "menu").mkdir(parents=True, exist_ok=True)
    (made / "drinks.csv").write_text("\n".join(map(",".join, rows)))
    init = [sys.executable, "-m", "dialog_manager", "domain", "init", "drinks.csv", "--out", "drinks"]
    subprocess.run(init, cwd=made, check=True, capture_output=True)
    return Domain.load(made / "drinks")


@cache
def noise(kind: str) -> np.ndarray:
    """A minute of the publisher's `kitchen`, or of a `street`: engines that come and go, and a far crowd."""
    if kind == "kitchen":
        return Audio.read(folder() / "kitchen-noise.flac", 600).at(RATE).samples
    chance, length = np.random.default_rng(0), 60 * RATE
    seconds = np.arange(length) / RATE
    swell = np.interp(seconds, np.arange(0, 62, 2), chance.uniform(0.3, 1, 31))
    tyres = sosfilt(butter(1, 500, fs=RATE, output="sos"), chance.normal(size=length))
    turns = np.cumsum(np.interp(seconds, np.arange(0, 63, 3), chance.uniform(35, 110, 21))) / RATE
    engine = sum(np.sin(2 * np.pi * n * turns) / n for n in range(1, 16))
    # Backwards, the orders are human voices that hold no word.
    voices = np.concatenate([activity.speech_in(Audio.read(o.path)) for o in orders() if not o.is_set_aside])
    crowd = sum(np.roll(voices[::-1], chance.integers(len(voices)))[:length] for _ in range(_TALKERS))
    parts = (swell * tyres, swell * engine, crowd)
    return (0.05 * sum(part / part.std() for part in parts)).astype(np.float32)


def recorded(order: Order, kind: str, snr: float) -> Audio:
    return in_noise(Audio.read(order.path), kind, snr, order.path.stem)


def in_noise(said: Audio, kind: str, snr: float, seed: str) -> Audio:
    """As the publisher mixes: the ratio is that of the loudest frames. A `telephone` is in the kitchen."""
    speech, sound = said.at(RATE).samples, noise("kitchen" if kind == "telephone" else kind)
    start = random.Random(f"{seed} {snr:g}").randrange(len(sound) - len(speech))
    sound = sound[start : start + len(speech)]
    mix = speech + sound * np.sqrt(_loudest(speech) / _loudest(sound) / 10 ** (snr / 10))
    audio = Audio((mix / (2 * np.abs(mix).max())).astype(np.float32))
    return _on_a_line(audio) if kind == "telephone" else audio


def _loudest(samples: np.ndarray) -> float:
    frames = samples[: len(samples) // _LOUDNESS_FRAME * _LOUDNESS_FRAME].reshape(-1, _LOUDNESS_FRAME)
    return float((frames**2).sum(axis=1).max())


def _on_a_line(audio: Audio) -> Audio:
    """300 to 3,400 Hz, in μ-law at 8 kHz."""
    band = sosfilt(butter(4, (300, 3400), "bandpass", fs=8000, output="sos"), audio.at(8000).samples)
    soundfile.write(file := io.BytesIO(), band, 8000, "ULAW", format="WAV")
    return Audio.read(file.getvalue())


def synthetic(text: str, voice: str = "en_US-ljspeech-medium") -> Audio:
    """Kept, because Piper never says a sentence the same way twice."""
    if not (path := CACHE / f"{hashlib.sha256(f'{voice} {text}'.encode()).hexdigest()[:32]}.wav").exists():
        with replacing(path) as file:
            file.write(_piper(voice).speak(text).at(RATE).wav())
    return Audio(np.pad(Audio.read(path).samples, RATE))


@cache
def _piper(voice: str) -> Synthesiser:
    return find_synthesiser(f"piper:{voice}")


def decoded(
    whisper: Whisper, name: str, audio: Audio, hints: Sequence[str]
) -> tuple[list[Hypothesis], float]:
    """With its CPU seconds. It is kept before rescoring, which can then change at no cost."""
    code = map(inspect.getsource, (Whisper.decode, whisper_network, sound_alikes, activity))
    key = repr((name, list(whisper.vocabulary.prompt(hints)), *code))
    if not (path := CACHE / f"{hashlib.sha256(key.encode() + audio.pcm()).hexdigest()[:32]}.json").exists():
        began = time.process_time()
        whisper.rescored(found := whisper.decode(audio, hints), hints)
        with replacing(path) as file:
            file.write(orjson.dumps([list(map(list, found)), time.process_time() - began]))
    found, seconds = orjson.loads(path.read_bytes())
    return [Hypothesis(*each) for each in found], seconds
