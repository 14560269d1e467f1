"""All numba plumbing.

The inner loop is written once, as plain Python. `@jitable` marks a function that compiled code may call;
`@kernel` marks a step of a turn, which Python also enters. Until compilation is switched on both are just
interpreted, and numba is not even imported. Compiled code allocates nothing: it is handed its arrays.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from dialog_manager.compiled import live
from dialog_manager.compiled.marked import MARKED, compiled_form

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_enabled = False
_live = False


def record(**fields: type) -> np.dtype[Any]:
    """The dtype of an array whose elements have named fields, in Python as in compiled code."""
    assert not fields.keys() & set(dir(np.record)), "a method of numpy would hide the field"
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def jitable(function: Function) -> Function:
    MARKED.append(function)
    return function


def kernel(function: Function) -> Function:
    """As `jitable`, and a call from Python runs compiled too.

    It also marks the methods of a NamedTuple that compiled code may call.
    """

    @functools.wraps(function)
    def entry(*arguments: Any) -> Any:
        if _enabled:
            return compiled_form(function)(*arguments)
        if _live:
            return live.call(function, arguments)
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
    global _enabled, _live
    before = _enabled, _live
    _enabled = _live = False
    try:
        yield
    finally:
        _enabled, _live = before


def enable_when_ready() -> None:
    """Interpret each kernel until its compiled code is at hand. No call waits for the compiler."""
    global _live
    _live = True
