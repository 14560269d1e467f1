"""The chat by ear: a microphone or recordings in, and replies played or written."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from dialog_manager.engine.reply import SILENCES
from dialog_manager.engine.session import warm_up
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import open_private
from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.commands import spoken
from dialog_manager.frontends.chat.lines import USER, Line
from dialog_manager.frontends.speech.audio import Audio, AudioError
from dialog_manager.frontends.speech.devices import Loudspeaker, Microphone
from dialog_manager.frontends.speech.engines import Recogniser, Synthesiser, by_sentence, request_for

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ends:
    """Where the sound comes from and goes. Opened first, so that what is missing is told at once."""

    recordings: Sequence[Audio]
    microphone: Microphone | None
    loudspeaker: Loudspeaker | None
    folder: "_ReplyFolder | None" = None

    @classmethod
    def open(cls, files: Sequence[Path], replies: Path | None) -> "Ends":
        recordings = [Audio.read(file) for file in files]
        microphone = None if files else Microphone()
        if replies:
            return cls(recordings, microphone, None, _ReplyFolder(replies))
        try:
            return cls(recordings, microphone, Loudspeaker())
        except AudioError as error:
            _log.warning("replies are only printed, because %s", error)
            return cls(recordings, microphone, None)

    def say(self, synthesiser: Synthesiser, speech: str) -> None:
        if self.folder:
            self.folder.write(synthesiser.speak(speech))
        elif self.loudspeaker:
            for sentence in by_sentence(synthesiser, speech):
                self.loudspeaker.play(sentence)

    def results(self, recogniser: Recogniser, chat: Chat) -> Iterator[Any]:
        for audio in self.recordings:
            yield recogniser.recognise(audio, chat.replies[-1].hints)
        while self.microphone and chat.replies[-1].listen:
            _log.info("listening")
            yield self.microphone.listen(recogniser, chat.replies[-1].hints)
        if self.microphone and not chat.session.ended:
            _log.warning("stopped after %d silences; if you spoke, check the microphone's level", SILENCES)


def run_voice(
    chat: Chat, ends: Ends, recogniser: Recogniser, synthesiser: Synthesiser, transcript: TextIO
) -> None:
    def answer() -> None:
        print(*spoken(chat.replies[-1]), file=transcript, flush=True)
        ends.say(synthesiser, chat.replies[-1].speech)

    warm_up(chat.session.setup)
    answer()
    for result in ends.results(recogniser, chat):
        request = request_for(result, chat.session.id)
        heard = "{} ({:.0%})".format(*request.asr[0]) if request.asr else "(silence)"
        print(Line("user", heard, USER), file=transcript, flush=True)
        chat.take(request)
        chat.keep_log()
        answer()


class _ReplyFolder:
    """Numbered files, which go on from those that are there: none is ever replaced."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DialogManagerError(f"cannot make the folder {folder}: {error.strerror}") from error
        numbers = (path.stem.removeprefix("reply-") for path in folder.glob("reply-*.wav"))
        self._next = max((int(number) + 1 for number in numbers if number.isdecimal()), default=0)

    def write(self, audio: Audio) -> None:
        path, self._next = self._folder / f"reply-{self._next:03}.wav", self._next + 1
        try:
            with open(path, "xb", opener=open_private) as file:
                file.write(audio.wav())
        except OSError as error:
            raise DialogManagerError(f"cannot write {path}: {error.strerror}") from error
