"""Calls of compiled code without numba's check of their types, which takes five times as long as a step."""

import threading
from collections.abc import Callable
from typing import Any


class _Thread(threading.local):
    entries: dict[Any, Callable[..., Any]] | None = None


_thread = _Thread()


class KnownTypes:
    """A context within which each kernel is always given the same types, so only its first call is checked.

    Enter it only around our own trackers and policies: a wrong type would be read as if it were right.
    """

    def __init__(self) -> None:
        self._entries: dict[Any, Callable[..., Any]] = {}

    def __enter__(self) -> None:
        _thread.entries = self._entries

    def __exit__(self, *_: object) -> None:
        _thread.entries = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return KnownTypes, ()  # another process has code of its own


def call(dispatcher: Any, arguments: tuple[Any, ...]) -> Any:
    if (entries := _thread.entries) is None:
        return dispatcher(*arguments)
    if entry := entries.get(dispatcher):
        return entry(*arguments)
    result = dispatcher(*arguments)
    if len(signatures := dispatcher.signatures) == 1:  # so that is the code that ran
        entries[dispatcher] = dispatcher.get_overload(signatures[0])
    return result
