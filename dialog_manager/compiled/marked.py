"""The functions that are marked for compiling. Numba is imported only when one is first wanted compiled."""

import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dialog_manager.compiled.compiler import Compiled

MARKED: list[Callable[..., Any]] = []
"""Those that numba has yet to be told of."""
_made: "dict[Callable[..., Any], Compiled]" = {}
_making = threading.Lock()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_made.clear)  # each process needs private folders of its own


class NotLoadedError(Exception):
    """There is no compiled code yet for the types of these arguments."""


def compiled_form(function: Callable[..., Any]) -> "Compiled":
    if function not in _made:
        from dialog_manager.compiled.compiler import Compiled

        with _making:
            _made[function] = _made.get(function) or Compiled(function, MARKED)
    return _made[function]
