"""The dialogue manager in a Pipecat pipeline, where a language model would stand."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pipecat.frames.frames import (
    EndWorkerFrame,
    Frame,
    InputDTMFFrame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    LLMTextFrame,
    StartFrame,
    SystemFrame,
    TranscriptionFrame,
    TTSTextFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from dialog_manager.engine.reply import Reply
from dialog_manager.engine.session import Session
from dialog_manager.errors import DialogManagerError, LogError
from dialog_manager.frontends.speech.listening import PATIENCE_SECONDS
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.protocol import parse_request

KEY_SECONDS = 2.0
"""To wait for another key. `#` ends the keys at once."""
TRANSCRIPT_SECONDS = 1.5
"""To wait for the words of a sound that has ended."""

_OVER = {"asr": [], "utterance": "ended"}


@dataclass
class HintsFrame(SystemFrame):
    """Goes upstream after each reply, with the phrases for the recogniser to favour."""

    hints: tuple[str, ...] = ()


class DialogueProcessor(FrameProcessor):
    """Holds one call. It goes between the recogniser and the synthesiser, and `playback` after the output.

    Its events get the processor and a `Reply`: `on_reply` for each, and `on_handover` once a reply that hands
    the call over has been spoken. After that one, as after a goodbye, the pipeline ends.
    """

    def __init__(
        self,
        session: Session,
        *,
        log: LogWriter | None = None,
        barge_in: bool = True,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        """Without `barge_in`, nothing is heard during a reply. `patience` is a silence in seconds."""
        super().__init__()
        self.playback = _Playback(self)
        self._session, self._writer, self._barge_in, self._patience = session, log, barge_in, patience
        self._inbox: asyncio.Queue[Mapping[str, Any]] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._last: Reply | None = None
        self._spoken: list[str] | None = None  # of the reply that is being played
        self._interrupted: str | None = None
        self._played = asyncio.Event()
        self._silent_at = 0.0
        self._is_speaking = self._is_muted = False  # the caller
        self._keys = ""
        self._key_timer: asyncio.TimerHandle | None = None
        for event in ("on_reply", "on_handover"):
            self._register_event_handler(event, sync=True)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, TranscriptionFrame):
            if not self._is_muted:
                self._hear(_result_in(frame))
            return
        await self.push_frame(frame, direction)
        if isinstance(frame, StartFrame):
            self._task = self.create_task(self._converse())
        elif isinstance(frame, InterruptionFrame):
            self._note_cut()
        elif isinstance(frame, VADUserStartedSpeakingFrame):
            self._is_speaking, self._is_muted = True, self._spoken is not None and not self._barge_in
            if not self._is_muted:
                self._set_timer(None)
                await self._cut()
        elif isinstance(frame, VADUserStoppedSpeakingFrame):
            self._is_speaking = False
            if not self._is_muted:
                self._set_timer(_OVER, TRANSCRIPT_SECONDS)
        elif isinstance(frame, InputDTMFFrame):
            await self._cut()
            self._press(frame.button.value)

    async def cleanup(self) -> None:
        await super().cleanup()
        self._set_timer(None)
        if self._task:
            await self.cancel_task(self._task)

    def _press(self, key: str) -> None:
        """Keys have a timer of their own, since their tones may be taken for speech."""

        def entered() -> None:
            self._inbox.put_nowait({"dtmf": self._keys})
            self._keys = ""

        if not self._is_speaking:
            self._set_timer(None)
        if self._key_timer:
            self._key_timer.cancel()
        self._keys += key
        self._key_timer = self.get_event_loop().call_later(0 if key == "#" else KEY_SECONDS, entered)

    def _hear(self, asr: Any) -> None:
        """A sound with no words in it is no turn: only the clock makes a silence."""
        self._set_timer(None)
        if self._is_speaking:
            self._inbox.put_nowait({"asr": asr, "utterance": "continues"})
        else:
            self._inbox.put_nowait({"asr": asr, "utterance": None} if asr else _OVER)

    async def _converse(self) -> None:
        await self._say(await asyncio.to_thread(self._session.start))
        while not self._is_closing:
            fields = await self._inbox.get()
            if fields is not _OVER:
                await self._cut()
            request = {"session": self._session.id, **fields, "interrupted": self._interrupted}
            try:
                reply = await asyncio.to_thread(self._session.handle, parse_request(request))
            except Exception as error:  # a plug-in's fault, too, must not leave the line open and deaf
                await self.push_error(f"the turn was refused: {error}", error)
                self._await_caller()
                continue
            await self._log_turn()
            if reply.speech or reply.passed == "unfinished":  # otherwise the cut still stands
                self._interrupted = None
            await self._say(reply)
        await self._played.wait()
        if self._last and self._last.handover:
            await self._call_event_handler("on_handover", self._last)
        await self.push_frame(EndWorkerFrame())

    async def _log_turn(self) -> None:
        try:
            if self._writer:
                await asyncio.to_thread(self._writer.write, self._session.turns[-1:])
        except LogError as error:  # the turn is taken, so the caller must still hear of their booking
            await self.push_error(str(error), error)

    async def _say(self, reply: Reply) -> None:
        self._last = reply
        await self._call_event_handler("on_reply", reply)
        await self.push_frame(HintsFrame(reply.hints), FrameDirection.UPSTREAM)
        if not reply.speech:
            return self._await_caller()
        if self._is_speaking and not self._is_muted and not self._is_closing:  # they have gone on meanwhile
            self._interrupted = ""
            return None
        self._spoken = []
        self._played.clear()
        for frame in (LLMFullResponseStartFrame(), LLMTextFrame(reply.speech), LLMFullResponseEndFrame()):
            await self.push_frame(frame)

    @property
    def _is_closing(self) -> bool:
        return self._last is not None and not self._last.listen

    async def _cut(self) -> None:
        if self._spoken is not None and not self._is_closing:
            self._note_cut()
            await self.broadcast_interruption()

    def _note_cut(self) -> None:
        if self._spoken is not None:
            self._interrupted, self._spoken = " ".join(self._spoken), None
            self._played.set()

    def note_played(self, frame: Frame) -> None:
        """A frame has left the output, so all sound before it has been played."""
        if self._spoken is not None and isinstance(frame, TTSTextFrame):
            self._spoken.append(frame.text)
        elif self._spoken is not None and isinstance(frame, LLMFullResponseEndFrame):
            self._spoken, self._silent_at = None, self.get_event_loop().time() + self._patience
            self._played.set()
            self._await_caller()

    def _await_caller(self) -> None:
        """Noises do not put the silence off, or a noisy line would never be given up."""
        if self._spoken is None and not self._keys and (self._is_muted or not self._is_speaking):
            self._set_timer(
                {"asr": []}, max(self._silent_at - self.get_event_loop().time(), self._patience / 4)
            )

    def _set_timer(self, fields: Mapping[str, Any] | None, seconds: float = 0.0) -> None:
        """What to take as the caller's turn if nothing else comes first."""
        if self._timer:
            self._timer.cancel()
        self._timer = (
            self.get_event_loop().call_later(seconds, self._inbox.put_nowait, fields) if fields else None
        )


class _Playback(FrameProcessor):
    def __init__(self, dialogue: DialogueProcessor) -> None:
        super().__init__()
        self._dialogue = dialogue

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        self._dialogue.note_played(frame)
        await self.push_frame(frame, direction)


def _result_in(frame: TranscriptionFrame) -> Any:
    """The recogniser's own result, which has the alternatives; or just the text, if it cannot be read."""
    result: Any = frame.result
    with suppress(DialogManagerError):
        if hasattr(result, "model_dump"):  # Deepgram's
            result = result.model_dump()
        elif hasattr(kind := type(result), "to_dict"):  # Google's
            result = kind.to_dict(result)
        result = getattr(getattr(result, "result", None), "json", result)  # Azure's
        if result is not None and (heard := parse_request({"session": "call", "asr": result}).asr):
            return list(heard)
    return [{"transcript": frame.text}] if frame.text.strip() else []
