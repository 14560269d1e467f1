"""The local recogniser and synthesiser as Pipecat services."""

import asyncio
from collections.abc import AsyncGenerator
from concurrent.futures import Future
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from pipecat.frames.frames import (
    Frame,
    StartFrame,
    TranscriptionFrame,
    TTSAudioRawFrame,
    TTSTextFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameDirection
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.utils.time import time_now_iso8601

from dialog_manager.frontends.pipeline.dialogue import HintsFrame
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.frontends.speech.engines import Recogniser, Synthesiser, request_for
from dialog_manager.frontends.speech.listening import PAUSE_SECONDS, Listener


class LocalSTTService(STTService):
    """It finds the speech itself, so the pipeline needs no other voice-activity detector.

    A transcription's `result` is the N-best list. Many calls may share one recogniser.
    """

    def __init__(self, recogniser: Recogniser) -> None:
        super().__init__(settings=STTSettings(model=None, language=None), ttfs_p99_latency=1.0)
        self._recogniser = recogniser
        self._results: asyncio.Queue[Future[Any]] = asyncio.Queue()
        self._listener: Listener | None = None
        self._announced = False

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        self._listener = Listener(self._recogniser, self.sample_rate)
        self._reporter = self.create_task(self._report(self._listener))

    async def cleanup(self) -> None:
        await super().cleanup()
        if self._listener:
            self._listener.close()
            await self.cancel_task(self._reporter)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, HintsFrame) and self._listener:
            self._listener.hints = frame.hints

    async def run_stt(self, audio: bytes) -> AsyncGenerator[Frame | None, None]:
        if self._listener:
            ended = self._listener.feed((np.frombuffer(audio, "<i2") / 32768).astype(np.float32))
            if (ended or self._listener.is_hearing) and not self._announced:
                self._announced = True
                await self.broadcast_frame(VADUserStartedSpeakingFrame)
            for result in ended:
                self._results.put_nowait(result)
        yield None

    async def _report(self, listener: Listener) -> None:
        """The caller has stopped only once their words are known, and they have not begun again meanwhile."""
        while True:
            result, heard = await self._results.get(), []
            try:
                heard = list(request_for(await asyncio.wrap_future(result), "call").asr or ())
            except Exception as error:  # a plug-in's fault, too, need not end the call
                await self.push_error(f"the recogniser failed: {error}", error)
            if not listener.is_hearing and self._results.empty():
                self._announced = False
                await self.broadcast_frame(VADUserStoppedSpeakingFrame, stop_secs=PAUSE_SECONDS)
            text = heard[0][0] if heard else ""
            await self.push_frame(
                TranscriptionFrame(text, "", time_now_iso8601(), result=heard, finalized=True)
            )


class LocalTTSService(TTSService):
    """Speaks a sentence at a time. Each word follows its share of the sound, to show where it was cut."""

    def __init__(self, synthesiser: Synthesiser) -> None:
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(
            push_start_frame=True, push_stop_frames=True, push_text_frames=False, settings=settings
        )
        self._synthesiser = synthesiser

    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        audio = (await asyncio.to_thread(self._synthesiser.speak, text)).at(self.sample_rate)
        sound, words = np.flatnonzero(np.abs(audio.samples) > 0.01), text.split()
        letters = [0, *accumulate(len(word) + 1 for word in words)]
        ends = [int(sound.max(initial=0)) * count // max(letters[-1], 1) for count in letters]
        for word, (start, end) in zip([*words, None], pairwise([*ends, len(audio.samples)])):
            yield TTSAudioRawFrame(
                Audio(audio.samples[start:end]).pcm(), self.sample_rate, 1, context_id=context_id
            )
            if word:
                yield TTSTextFrame(word, text_type="word", context_id=context_id)
