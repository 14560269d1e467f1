"""A child process that compiles for a live one, and ends with it.

In a thread the compiler would compete with the turns for the interpreter's lock, and its 400 MB would stay.
"""

import gc
import inspect
import os
import pickle
import pkgutil
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dialog_manager.compiled import cache
from dialog_manager.compiled.marked import compiled_form

# The child finds modules where its parent does.
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Builder:
    """For one thread, but that any may `stop` it."""

    def __init__(self) -> None:
        self.stopped = False
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def build(self, function: Callable[..., Any], signature: tuple[Any, ...]) -> None:
        """Returns when the cache has the code."""
        with self._lock:
            if self.stopped:
                raise OSError("the process is ending")
            process = self._process = self._process or _start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            # Pickled twice, so that reading a job imports nothing.
            job = f"{function.__module__}:{function.__qualname__}", pickle.dumps(signature)
            process.stdin.write(pickle.dumps(job))
            process.stdin.flush()
        if not process.stdout.read(1):
            self.release()
            raise OSError("the compiler's process failed")

    def release(self) -> None:
        """End the child. The next `build` starts another."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            if self._process:
                self._process.kill()


def _start() -> "subprocess.Popen[bytes]":
    cache.warn_if_not_kept()
    return subprocess.Popen(
        [sys.executable, "-c", _CHILD, *sys.path],
        env=os.environ | {"DIALOG_MANAGER_CACHE": str(cache.writable_folder().parent)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def serve() -> None:
    """The child: compiles each job on standard input, and answers it with a byte."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    gc.set_threshold(100_000)  # the compiler makes millions of objects, and looking through them is slow
    jobs: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
    answers, sys.stdout = sys.stdout.buffer, sys.stderr

    def read_jobs() -> None:
        try:
            while True:
                jobs.put(pickle.load(requests))
        finally:
            os._exit(0)  # the pipe closes however the parent ends, even when it is killed

    requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    threading.Thread(target=read_jobs, daemon=True).start()
    while True:
        name, signature = jobs.get()
        compiled_form(inspect.unwrap(pkgutil.resolve_name(name))).obtain(pickle.loads(signature))
        answers.write(b".")
        answers.flush()
