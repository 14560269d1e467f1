"""All numba plumbing.

The inner loop is written once, as plain Python. `@jitable` marks a function that compiled code may call;
`@kernel` marks a step of a turn, which Python also enters. Until compilation is switched on both are just
interpreted, and numba is not even imported. Compiled code allocates nothing: it is handed its arrays.
"""

import functools
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from dialog_manager.compiled.cache import PACKAGE, READY, cache_folder, file_of

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_unregistered: list[Callable[..., Any]] = []
_enabled = False
_awaiting = False
_ready: set[Callable[..., Any]] = set()


def record(**fields: type) -> np.dtype[Any]:
    """The dtype of an array whose elements have named fields, in Python as in compiled code."""
    assert not fields.keys() & set(dir(np.record)), "a method of numpy would hide the field"
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def jitable(function: Function) -> Function:
    _unregistered.append(function)
    return function


def kernel(function: Function) -> Function:
    """As `jitable`, and a call from Python runs compiled too.

    It also marks the methods of a NamedTuple that compiled code may call.
    """

    @functools.wraps(function)
    def entry(*arguments: Any) -> Any:
        if _enabled or (_awaiting and _is_ready(function)):
            return _dispatcher(function)(*arguments)
        return function(*arguments)

    return cast(Function, jitable(entry))


def is_compilable(plugin: object) -> bool:
    """Whether a tracker or policy can be passed into compiled code. A user's own stays Python."""
    return isinstance(plugin, tuple) and type(plugin).__module__.startswith("dialog_manager.")


def enable() -> None:
    """Run kernels compiled from now on, waiting for the compiler where the cache lacks one."""
    global _enabled
    _enabled = True


@contextmanager
def interpreted() -> Iterator[None]:
    """Run kernels as plain Python for a while, to debug them or to check the compiler."""
    global _enabled, _awaiting
    before = _enabled, _awaiting
    _enabled = _awaiting = False
    try:
        yield
    finally:
        _enabled, _awaiting = before


def enable_when_ready(module: str) -> None:
    """Interpret each kernel until `python -m module` has compiled it, in a process that ends by itself.

    The module calls `fill_cache`. A process rather than a thread: even a short chat then leaves a
    whole cache for the next, and the compiler does not compete for the interpreter's lock.
    """
    global _awaiting
    if _enabled or _awaiting:
        return
    _awaiting = True
    if (cache_folder() / READY).exists():
        return
    try:
        compiler = subprocess.Popen(
            [sys.executable, "-m", module],
            cwd=PACKAGE.parent,
            env=os.environ | {"DIALOG_MANAGER_CACHE": str(cache_folder().parent)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:  # as where Python is embedded, or may not start processes
        _log.warning("Cannot start the compiler, so turns are slower: %s. Run python -m %s.", error, module)
    else:
        threading.Thread(target=compiler.wait, daemon=True).start()


def fill_cache(exercise: Callable[[], None]) -> None:
    """Compile whatever `exercise` calls, so that `enable_when_ready` need not start it again."""
    enable()
    exercise()
    if not (ready := cache_folder() / READY).exists():
        ready.touch()


def _is_ready(function: Callable[..., Any]) -> bool:
    if function not in _ready and file_of(function, READY).exists():
        _ready.add(function)
    return function in _ready


@functools.cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    from dialog_manager.compiled.compiler import dispatcher_for

    return dispatcher_for(function, _unregistered)
