"""A kernel as numba compiles it, and its entries in the cache.

Numba's own cache misses an edit to a callee in another file, trusts a damaged file, and lets two processes
mix up their entries. So it is given a private folder, which holds one entry while that is loaded or made.
"""

import functools
import hashlib
import inspect
import logging
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from llvmlite import binding as llvm
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload, overload_method

from dialog_manager.compiled import cache
from dialog_manager.compiled.marked import NotLoadedError
from dialog_manager.compiled.references import Reference, pass_by_reference
from dialog_manager.errors import DialogManagerError

Signature = tuple[Any, ...]
"""Numba's types of a call's arguments."""

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_OPTIONS["_nrt"] = False  # a private option: no reference counting, which costs more than the work itself

_log = logging.getLogger(__name__)
_lock = threading.RLock()
_method_names: set[str] = set()


class _Gate(event.Listener):
    """Stops numba from compiling a kernel of its own accord, so that we choose who waits for it."""

    def __init__(self) -> None:
        self.dispatchers: set[Any] = set()
        self.open_to: int | None = None

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in self.dispatchers and self.open_to != threading.get_ident():
            raise NotLoadedError

    def on_end(self, ended: Any) -> None:
        pass

    @contextmanager
    def opened(self) -> Iterator[None]:
        self.open_to = threading.get_ident()
        try:
            yield
        finally:
            self.open_to = None


_gate = _Gate()
event.register("numba:compile", _gate)


def signature_of(arguments: tuple[Any, ...]) -> Signature:
    """Raises ValueError if an argument is of no type that numba knows."""
    with _lock:
        pass_by_reference(arguments)
    return tuple(map(numba.typeof, arguments))


class Compiled:
    def __init__(self, function: Callable[..., Any], callees: list[Callable[..., Any]]) -> None:
        """`callees` is emptied when something is first compiled."""
        self._name, self._callees = cache.name_of(function), callees
        self._private = cache.writable_folder() / f"private-{uuid.uuid4().hex}"
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._private)
        try:
            with self._cleared():
                self.run = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
                """Raises NotLoadedError in place of compiling."""
        finally:
            numba.config.CACHE_DIR = before
        self._files = Path(self.run.stats.cache_path)
        self._met: set[tuple[type, ...]] = set()
        _gate.dispatchers.add(self.run)

    def __call__(self, *arguments: Any) -> Any:
        """Waits for the compiler if need be."""
        if (classes := tuple(map(type, arguments))) in self._met:
            with suppress(NotLoadedError):
                return self.run(*arguments)
        self.obtain(signature_of(arguments))
        self._met.add(classes)
        return self.run(*arguments)

    def obtain(self, signature: Signature) -> None:
        """Load the code, or else compile it. Processes that start together compile once between them."""
        with _lock, ExitStack() as stack:
            if self.load(signature):
                return
            entry = cache.writable_folder() / self._entry_name(signature)
            with suppress(OSError):  # a disk that is full, or has no locks
                stack.enter_context(FileLock(entry.with_suffix(".lock")))
            if not self.load(signature):
                self._compile(signature, entry)

    def load(self, signature: Signature) -> bool:
        """Whether the code is at hand now. A damaged entry counts as none, and compiling replaces it."""
        with _lock:
            for folder in dict.fromkeys((cache.writable_folder(), cache.cache_folder())):
                if signature not in self.run.signatures:
                    with self._cleared(), suppress(NotLoadedError, OSError, DialogManagerError):
                        if cache.unpack(folder / self._entry_name(signature), self._files):
                            with _without_libraries(self.run.targetctx):
                                self.run.compile(signature)
            return signature in self.run.signatures

    def _compile(self, signature: Signature, entry: Path) -> None:
        _announce()
        _register(self._callees)
        try:
            with self._cleared(), _gate.opened():
                self.run.compile(signature)
                cache.pack(self._files, entry)
        except (OSError, DialogManagerError) as error:
            if signature not in self.run.signatures:
                raise
            _log.warning("Compiled code is not kept: %s", error)

    def _entry_name(self, signature: Signature) -> str:
        return f"{self._name}.{hashlib.sha256(f'{signature} {_processor()}'.encode()).hexdigest()[:16]}.zip"

    @contextmanager
    def _cleared(self) -> Iterator[None]:
        try:
            yield
        finally:
            shutil.rmtree(self._private, ignore_errors=True)


@contextmanager
def _without_libraries(context: Any) -> Iterator[None]:
    """Before it loads anything, numba would import all that it can compile, which takes far longer."""
    with global_compiler_lock:
        context.refresh = lambda: None
        try:
            yield
        finally:
            del context.refresh


@functools.cache
def _processor() -> str:
    """Machines of different kinds may share a cache."""
    return f"{llvm.get_host_cpu_name()} {numba.config.CPU_NAME} {numba.config.CPU_FEATURES}"


@functools.cache
def _announce() -> None:
    _log.info("Compiling the inner loop. This happens once, and takes under a minute.")
    cache.warn_if_not_kept()


def _register(callees: list[Callable[..., Any]]) -> None:
    while callees:
        function = callees.pop()
        if "." not in function.__qualname__:
            overload(function, jit_options=_OPTIONS, strict=False)(_function_finder(function))
        elif function.__name__ not in _method_names:
            _method_names.add(function.__name__)
            for owner in (Reference, numba.types.BaseNamedTuple):  # the second is made in compiled code
                register = overload_method(owner, function.__name__, jit_options=_OPTIONS, strict=False)
                register(_method_finder(function))


def _function_finder(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: inspect.unwrap(function)


def _method_finder(like: Callable[..., Any]) -> Callable[..., Any]:
    """Finds the kernel of that name in the class of whichever NamedTuple it is called on."""

    @functools.wraps(like)  # numba reads the signature
    def find(instance: Any, *_: Any) -> Any:
        return getattr(getattr(instance.instance_class, like.__name__, None), "__wrapped__", None)

    return find
