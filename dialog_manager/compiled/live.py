"""Kernels in live use, where no turn may wait for the compiler.

A kernel is interpreted at first. Once that has cost more than a short chat does, a thread fetches its
compiled code for the very arguments that it was called with: from the cache, or through a `Builder`.
"""

import atexit
import functools
import logging
import os
import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from dialog_manager.compiled import direct
from dialog_manager.compiled.builder import Builder
from dialog_manager.compiled.cache import has_entries
from dialog_manager.compiled.marked import NotLoadedError, compiled_form

LOAD_AFTER = 0.1  # CPU seconds of interpreting, after which the cache is worth loading
COMPILE_AFTER = 1.0  # and after which the compiler is worth starting
GIVE_WAY = 3.0  # while the thread loads, an interpreted call then waits this many times its own length
LONGEST_WAIT = 0.05
_LAST_LOAD = 10.0  # seconds that the end of the process waits, at most, for a load under way

Function = Callable[..., Any]
Call = tuple[Function, tuple[type, ...]]
"""A kernel and the classes of its arguments, which nearly always decide the code that it needs."""

_log = logging.getLogger(__name__)


class _Depth(threading.local):
    inside = False
    """Within an interpreted kernel. Its callees need no code of their own, since they become part of it."""


class _Fetcher:
    def __init__(self) -> None:
        self.loaded: dict[Call, Function] = {}
        self.python: set[Call] = set()
        """Calls that cannot be compiled, as with a plug-in for an argument."""
        self.is_batch = False
        self._asked: set[Call] = set()
        self._spent = 0.0
        self._depth = _Depth()
        self._jobs: queue.SimpleQueue[tuple[Call, tuple[Any, ...]] | None] = queue.SimpleQueue()
        self._builder = Builder()
        self._resting = threading.Event()
        self._resting.set()
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()

    def interpret(self, call: Call, arguments: tuple[Any, ...]) -> Any:
        function = call[0]
        if self._depth.inside or call in self.python:
            return function(*arguments)
        if call not in self._asked and (self.is_batch or self._spent > LOAD_AFTER):
            if self.is_batch and has_entries(function) and self._load(call, arguments):
                return self.loaded[call](*arguments)
            if self._spent > COMPILE_AFTER or has_entries(function):
                self._ask(call, arguments)
        self._depth.inside, began = True, time.thread_time()
        try:
            return function(*arguments)
        finally:
            self._depth.inside = False
            self._spent += (took := time.thread_time() - began)
            # Each file that an import reads lets go of the interpreter's lock. Against busy turns, the
            # thread would get it back too seldom to finish.
            self._resting.wait(min(GIVE_WAY * took, LONGEST_WAIT))

    def forget(self, call: Call) -> None:
        """The same classes came with other types, such as an array of other numbers."""
        self.loaded.pop(call, None)
        self._asked.discard(call)

    def _ask(self, call: Call, arguments: tuple[Any, ...]) -> None:
        with self._starting:
            self._asked.add(call)
            self._jobs.put((call, arguments))
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="compiled code", daemon=True)
                self._thread.start()
                atexit.register(self._stop, os.getpid())

    def _work(self) -> None:
        while (job := self._jobs.get()) and not self._builder.stopped:
            self._resting.clear()
            try:
                self._fetch(*job)
            except Exception as error:
                self.python.add(job[0])
                if not self._builder.stopped:
                    _warn(str(error))
            finally:
                self._resting.set()
            if self._jobs.empty():
                self._builder.release()

    def _load(self, call: Call, arguments: tuple[Any, ...]) -> bool:
        """Whether the cache had the code."""
        from dialog_manager.compiled.compiler import signature_of

        try:
            signature = signature_of(arguments)
        except ValueError:
            self.python.add(call)
            return False
        if (compiled := compiled_form(call[0])).load(signature):
            self.loaded[call] = compiled.run
        return call in self.loaded

    def _fetch(self, call: Call, arguments: tuple[Any, ...]) -> None:
        from dialog_manager.compiled.compiler import signature_of

        if not self._load(call, arguments) and call not in self.python:
            self._resting.set()
            self._builder.build(call[0], signature_of(arguments))
            self._resting.clear()
            if not self._load(call, arguments):
                raise OSError("it could not be kept in the cache")

    def _stop(self, owner: int) -> None:
        """The interpreter must not be torn down under a thread that is inside numba."""
        if self._thread and os.getpid() == owner:
            self._builder.stop()
            self._jobs.put(None)
            self._thread.join(_LAST_LOAD)


@functools.cache
def _warn(cause: str) -> None:
    _log.warning(
        "No compiled code, so turns are slower: %s. Run python -m dialog_manager.engine.warm.", cause
    )


def call(function: Function, arguments: tuple[Any, ...]) -> Any:
    key = function, tuple(map(type, arguments))
    if run := _fetcher.loaded.get(key):
        try:
            return direct.call(run, arguments)
        except NotLoadedError:
            _fetcher.forget(key)
    return _fetcher.interpret(key, arguments)


def load_at_once() -> None:
    """For a long job, in which nobody waits for any one turn. It still never waits for the compiler."""
    _fetcher.is_batch = True


def _begin() -> None:
    global _fetcher
    _fetcher = _Fetcher()


_fetcher = _Fetcher()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_begin)  # a server's workers inherit no thread
