"""The microphone and the loudspeaker."""

from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from dialog_manager.errors import import_extra
from dialog_manager.frontends.speech.audio import MAX_SECONDS, RATE, Audio, AudioError

PATIENCE_SECONDS = 8
"""For speech to begin."""
PAUSE_SECONDS = 0.8
"""That ends an utterance."""
_FRAME_SECONDS = 0.03
_LEAD_FRAMES = 20
_ONSET_FRAMES = 4

Frame = NDArray[np.float32]


class Microphone:
    def __init__(self) -> None:
        self._sound = _sounddevice()
        self._rate = _rate(
            self._sound, "input", "no microphone was found: plug one in, or give WAV files after --voice"
        )

    def listen(self) -> Audio:
        """One utterance. It is open only meanwhile, so that the system does not hear itself."""
        try:
            with closing(self._frames()) as frames:
                return utterance(frames, self._rate)
        except self._sound.PortAudioError as error:
            raise AudioError(f"cannot use the microphone: {error}") from error

    def _frames(self) -> Generator[Frame, None, None]:
        with self._sound.InputStream(self._rate, channels=1, dtype="float32") as stream:
            while True:
                yield stream.read(int(_FRAME_SECONDS * self._rate))[0][:, 0]


class Loudspeaker:
    def __init__(self) -> None:
        self._sound = _sounddevice()
        self._rate = _rate(
            self._sound, "output", "no loudspeaker was found: plug one in, or give --replies FOLDER"
        )

    def play(self, audio: Audio) -> None:
        try:
            self._sound.play(audio.at(self._rate).samples, self._rate, blocking=True)
        except self._sound.PortAudioError as error:
            raise AudioError(f"cannot use the loudspeaker: {error}") from error


def utterance(frames: Iterable[Frame], rate: int = RATE) -> Audio:
    """From a little before speech begins until a pause. Empty if it does not begin in time.

    Speech is what stands out from the room's own level, which is that of the quieter frames so far.
    """
    kept: list[Frame] = []
    powers: list[float] = []
    recent: deque[bool] = deque(maxlen=2 * _ONSET_FRAMES)
    began, last = None, 0
    for at, frame in enumerate(frames):
        kept.append(frame)
        powers.append(float(frame.var()))
        room = np.percentile([power for power in powers if power > 0] or [0], 10)  # devices open with zeros
        recent.append(powers[-1] > max(3 * room, 1e-6))
        last = at if recent[-1] else last
        if began is None and sum(recent) >= _ONSET_FRAMES:
            began = max(0, at - _LEAD_FRAMES)
        if began is None and at * _FRAME_SECONDS > PATIENCE_SECONDS:
            break
        if began is not None and (
            (at - last) * _FRAME_SECONDS > PAUSE_SECONDS or (at - began + 2) * _FRAME_SECONDS > MAX_SECONDS
        ):
            break
    return Audio(np.empty(0, np.float32) if began is None else np.concatenate(kept[began:]), rate)


def _sounddevice() -> ModuleType:
    try:
        return import_extra("sounddevice", "speech")
    except OSError:
        raise AudioError(
            "PortAudio is not installed: run apt install libportaudio2, or use WAV files and --replies"
        ) from None


def _rate(sound: ModuleType, kind: str, advice: str) -> int:
    """The default device's own, which it is sure to take."""
    try:
        return int(sound.query_devices(kind=kind)["default_samplerate"])
    except (sound.PortAudioError, ValueError):
        raise AudioError(advice) from None
