"""The microphone and the loudspeaker."""

from collections.abc import Sequence
from contextlib import closing
from types import ModuleType
from typing import Any

from dialog_manager.errors import import_extra
from dialog_manager.frontends.speech.activity import FRAME_SECONDS
from dialog_manager.frontends.speech.audio import Audio, AudioError
from dialog_manager.frontends.speech.engines import Recogniser
from dialog_manager.frontends.speech.listening import PATIENCE_SECONDS, Listener


class Microphone:
    def __init__(self) -> None:
        self._sound = _sounddevice()
        self._rate = _rate(
            self._sound, "input", "no microphone was found: plug one in, or give WAV files after --voice"
        )

    def listen(self, recogniser: Recogniser, hints: Sequence[str]) -> Any:
        """The result for one utterance. It is open only meanwhile, so the system does not hear itself."""
        block, waited = int(FRAME_SECONDS * self._rate), 0.0
        try:
            with (
                closing(Listener(recogniser, self._rate)) as listener,
                self._sound.InputStream(self._rate, channels=1, dtype="float32") as stream,
            ):
                listener.hints = hints
                while listener.is_hearing or waited < PATIENCE_SECONDS:
                    waited += FRAME_SECONDS
                    for result in listener.feed(stream.read(block)[0][:, 0]):
                        if heard := result.result():  # a sound with no words in it is no turn
                            return heard
                return []
        except self._sound.PortAudioError as error:
            raise AudioError(f"cannot use the microphone: {error}") from error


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
