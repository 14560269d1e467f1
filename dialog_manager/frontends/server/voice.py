"""The server's ears and voice. They run in a process of their own, because a recogniser would hold up every
text turn for as long as it works."""

import asyncio
import importlib.util
import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dialog_manager.acts import GREETING
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.frontends.speech.engines import Recogniser, Synthesiser, find_recogniser, find_synthesiser
from dialog_manager.language.hints import Hints

MAX_AUDIO_BYTES = 6_000_000
MAX_SPOKEN_CHARACTERS = 2_000
MAX_WAITING = 16


class NoSpeechError(DialogManagerError):
    """The recogniser or the synthesiser cannot be loaded."""

    code = "speech_unavailable"


class BusyError(DialogManagerError):
    code = "busy"


class Voice:
    """Use it from one event loop. The process starts at the first call, and again if the table changes."""

    def __init__(self, recogniser: str | None = None, synthesiser: str | None = None) -> None:
        self._names = recogniser, synthesiser
        self._pool: ProcessPoolExecutor | None = None
        self._domain: Domain | None = None
        self._waiting = 0

    @cached_property
    def is_installed(self) -> bool:
        found = all(map(importlib.util.find_spec, ("faster_whisper", "soundfile", "soxr")))
        return found and (all(self._names) or shutil.which("espeak-ng") is not None)

    def check(self, domain: Domain) -> None:
        """Load both now, so that a wrong name stops the server and not its first caller."""
        self._pool_for(domain).submit(_load).result()

    @contextmanager
    def place(self) -> Iterator[None]:
        """One in the queue. It is taken before the audio is read, which bounds the memory too."""
        if self._waiting >= MAX_WAITING:
            raise BusyError(f"{MAX_WAITING} requests for speech are waiting, which is the limit; try again")
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1

    async def load(self, domain: Domain) -> None:
        await self._call(domain, _load)

    async def hear(self, domain: Domain, audio: bytes) -> Any:
        return await self._call(domain, _hear, audio)

    async def speak(self, domain: Domain, text: str) -> bytes:
        """A WAV file."""
        return await self._call(domain, _speak, text)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False)
        self._pool = None

    async def _call(self, domain: Domain, work: Callable[..., Any], *arguments: Any) -> Any:
        pool = self._pool_for(domain)
        try:
            return await asyncio.wrap_future(pool.submit(work, *arguments))
        except BrokenExecutor:
            if pool is self._pool:
                self.close()
            raise

    def _pool_for(self, domain: Domain) -> ProcessPoolExecutor:
        if self._pool is None or domain is not self._domain:
            self.close()
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(1, context, _begin, (_Engines(domain, *self._names),))
            self._domain = domain
        return self._pool


# The rest runs in the other process.


@dataclass
class _Engines:
    domain: Domain
    recogniser: str | None
    synthesiser: str | None

    @cached_property
    def loaded(self) -> tuple[Synthesiser, Recogniser]:
        try:
            return find_synthesiser(self.synthesiser), find_recogniser(self.recogniser, self.domain)
        except DialogManagerError as error:
            raise NoSpeechError(str(error)) from None

    @cached_property
    def hints(self) -> tuple[str, ...]:
        """The same for every turn, so that a retry is heard as its first try was."""
        return Hints(self.domain).after(GREETING)


_engines: _Engines


def _begin(engines: _Engines) -> None:
    global _engines

    def follow_the_server() -> None:  # even if it is killed
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_the_server, daemon=True).start()
    _engines = engines


def _load() -> None:
    _ = _engines.loaded


def _hear(audio: bytes) -> Any:
    _, recogniser = _engines.loaded
    return recogniser.recognise(Audio.read(audio), _engines.hints)


def _speak(text: str) -> bytes:
    synthesiser, _ = _engines.loaded
    return synthesiser.speak(text).wav()
