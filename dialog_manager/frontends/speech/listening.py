"""A stream of sound as utterances. Recognition starts early in a pause, so it is done when the pause is."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from dialog_manager.errors import import_extra
from dialog_manager.frontends.speech.activity import (
    FRAME,
    FRAME_SECONDS,
    LEAD_FRAMES,
    Detector,
    Samples,
)
from dialog_manager.frontends.speech.audio import MAX_SECONDS, RATE, Audio
from dialog_manager.frontends.speech.engines import Recogniser

PATIENCE_SECONDS = 8
"""For speech to begin."""
PAUSE_SECONDS = 0.6
"""That ends an utterance. The detector takes a further 0.15 s or so to notice it."""
_EARLY_FRAMES = 3


class Listener:
    """Feed it from one thread. It keeps time by the sound that it is fed."""

    def __init__(self, recogniser: Recogniser, rate: int = RATE) -> None:
        self.hints: Sequence[str] = ()
        self._recogniser, self._detector, self._worker = recogniser, Detector(), ThreadPoolExecutor(1)
        self._resampler = (
            import_extra("soxr", "speech").ResampleStream(rate, RATE, 1) if rate != RATE else None
        )
        self._sound = np.empty(0, np.float32)
        self._judged = 0  # frames of `_sound`
        self._quiet = 0
        self._early: Future[Any] | None = None
        self.is_hearing = False
        """Whether an utterance is under way."""

    def feed(self, samples: Samples) -> list[Future[Any]]:
        """The recogniser's results, perhaps still on their way, for the utterances that these samples end."""
        samples = self._resampler.resample_chunk(samples) if self._resampler else samples
        self._sound, ended = np.concatenate([self._sound, samples]), []
        for speaking in self._detector.judge(samples):
            self._judged += 1
            self._quiet = 0 if speaking else self._quiet + 1
            if speaking:
                self.is_hearing = True
                self._forget_early()
            elif self.is_hearing and self._quiet == _EARLY_FRAMES:
                self._early = self._recognition()
            too_long = (self._judged + 1) * FRAME_SECONDS > MAX_SECONDS
            if self.is_hearing and (self._quiet * FRAME_SECONDS >= PAUSE_SECONDS or too_long):
                ended.append(self._early or self._recognition())
                self._early, self.is_hearing = None, False
                self._keep_last(min(self._quiet, LEAD_FRAMES))
            elif not self.is_hearing:
                self._keep_last(LEAD_FRAMES)
        return ended

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _recognition(self) -> Future[Any]:
        audio = Audio(self._sound[: self._judged * FRAME])
        return self._worker.submit(self._recogniser.recognise, audio, self.hints)

    def _forget_early(self) -> None:
        if self._early:
            self._early.cancel()
        self._early = None

    def _keep_last(self, frames: int) -> None:
        dropped = max(0, self._judged - frames)
        self._sound, self._judged = self._sound[dropped * FRAME :], self._judged - dropped
