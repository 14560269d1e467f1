"""What a recogniser and a synthesiser must do, and how one is found by name."""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import find_code, make_part
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.language.turn_taking import sentences
from dialog_manager.logs.protocol import Request, parse_request

_HOME = "dialog_manager.frontends.speech"
RECOGNISERS = {"whisper": f"{_HOME}.whisper:Whisper"}
SYNTHESISERS = {"espeak": f"{_HOME}.espeak:Espeak", "piper": f"{_HOME}.piper:Piper"}


class Recogniser(Protocol):
    """Made by a call with the domain."""

    def recognise(self, audio: Audio, hints: Sequence[str] = ()) -> Any:
        """What `Session.hear` takes: (text, probability) pairs, or a vendor's result. Silence is []."""


class Synthesiser(Protocol):
    """Made by a call without arguments."""

    def speak(self, text: str) -> Audio: ...


def find_recogniser(name: str | None, domain: Domain) -> Recogniser:
    """`whisper`, `whisper:MODEL` or `module:attribute`."""
    return _make("recogniser", name or "whisper", RECOGNISERS, "recognise", domain)


def find_synthesiser(name: str | None) -> Synthesiser:
    """`espeak` or `piper`, either with `:VOICE`, or `module:attribute`."""
    return _make("synthesiser", name or "espeak", SYNTHESISERS, "speak")


def request_for(result: Any, session: str) -> Request:
    return parse_request({"session": session, "asr": result})


def by_sentence(synthesiser: Synthesiser, text: str) -> Iterator[Audio]:
    """The later sentences are made while the first is played."""
    with ThreadPoolExecutor(1) as worker:
        yield from worker.map(synthesiser.speak, filter(None, sentences(text)))


def _make(role: str, name: str, built_in: Mapping[str, str], method: str, *domain: Domain) -> Any:
    family, _, model = name.partition(":")
    if family in built_in:
        return pkgutil.resolve_name(built_in[family])(*domain, *filter(None, [model]))
    if (make := find_code(f"dialog_manager.{role}s", name)) is None:
        raise DialogManagerError(f"no {role} {name!r}: give {', '.join(built_in)} or module:attribute")
    return make_part(role, name, make, (method,), *domain)
