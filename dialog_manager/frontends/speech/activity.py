"""Where the speech is, by Silero's voice-activity detector."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialog_manager.errors import import_extra
from dialog_manager.frontends.speech.audio import RATE, Audio

FRAME = 512
"""Samples that the detector judges at a time."""
FRAME_SECONDS = FRAME / RATE
LEAD_FRAMES, TAIL_FRAMES = 14, 8
"""Kept around the speech, since the detector is late to a soft beginning and early to a soft end."""

_CONTEXT = 64
_BEGINS, _GOES_ON = 0.5, 0.3
_ONSET_FRAMES = 3  # a clatter is shorter, and "no" is longer

Samples = NDArray[np.float32]


class Detector:
    """Follows one stream of sound at `RATE`."""

    def __init__(self) -> None:
        self._model = _model()
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._waiting = np.zeros(_CONTEXT, np.float32)
        self._run = 0

    def judge(self, samples: Samples) -> list[bool]:
        """For each frame that these samples complete, whether someone is speaking."""
        sound = np.concatenate([self._waiting, samples], dtype=np.float32)
        count = (len(sound) - _CONTEXT) // FRAME
        self._waiting = sound[count * FRAME :]
        if not count:
            return []
        frames = np.lib.stride_tricks.sliding_window_view(sound, FRAME + _CONTEXT)[::FRAME]
        chances, self._state["h"], self._state["c"] = self._model.run(
            None, {"input": frames.copy(), **self._state}
        )
        verdicts = []
        for chance in chances.ravel().tolist():
            self._run = self._run + 1 if chance > (_GOES_ON if self._run else _BEGINS) else 0
            verdicts.append(self._run >= _ONSET_FRAMES)
        return verdicts


def speech_in(audio: Audio) -> Samples:
    """At `RATE`, from just before the first speech to just after the last. Empty if there is none."""
    samples = audio.at(RATE).samples
    spoken = np.flatnonzero(Detector().judge(samples))
    if not len(spoken):
        return samples[:0]
    # Whisper loses a first word that has no silence before it, so a recording that lacks some is given it.
    led = np.pad(samples, (LEAD_FRAMES * FRAME, 0))
    return led[spoken[0] * FRAME : (LEAD_FRAMES + spoken[-1] + 1 + TAIL_FRAMES) * FRAME]


@cache
def _model() -> Any:
    """The library's own call forgets its state, which a stream must keep."""
    return import_extra("faster_whisper.vad", "speech").get_vad_model().session
