"""All numba plumbing.

The inner loop is written once, as plain Python. `@jitable` marks a function that compiled code may call;
`@kernel` marks a step of a turn, which Python also enters. Until compilation is switched on both are just
interpreted, and numba is not even imported. Compiled code allocates nothing: it is handed its arrays.
"""

import functools
import hashlib
import inspect
import logging
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import platformdirs
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^(?:from|import) (dialog_manager[\w.]*)(?: import (\w+))?", re.MULTILINE)
# Without numba's runtime there is no reference counting, which would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_log = logging.getLogger(__name__)
_lock = threading.RLock()
_unregistered: list[Callable[..., Any]] = []
_method_names: set[str] = set()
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
    if not (cache_folder() / "ready").exists():
        compiler = subprocess.Popen(
            [sys.executable, "-m", module],
            cwd=_PACKAGE.parent,
            env=os.environ | {"DIALOG_MANAGER_CACHE": str(cache_folder().parent)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=compiler.wait, daemon=True).start()


def fill_cache(exercise: Callable[[], None]) -> None:
    """Compile whatever `exercise` calls, so that `enable_when_ready` need not start it again."""
    enable()
    exercise()
    (cache_folder() / "ready").touch()


def _is_ready(function: Callable[..., Any]) -> bool:
    if function not in _ready and _marker(function, "compiled").exists():
        _ready.add(function)
    return function in _ready


def _marker(function: Callable[..., Any], suffix: str) -> Path:
    return cache_folder() / f"{function.__module__}.{function.__qualname__}.{suffix}"


@functools.cache
def cache_folder() -> Path:
    """A folder for exactly this source. Numba's own check would miss an edit to a callee in another file."""
    root = Path(os.environ.get("DIALOG_MANAGER_CACHE") or platformdirs.user_cache_dir("dialog-manager"))
    folder = root.resolve() / source_digest(_PACKAGE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        _log.warning("Cannot write to %s, so compiled code is not kept; set DIALOG_MANAGER_CACHE.", root)
        folder = Path(tempfile.mkdtemp(prefix="dialog-manager-")) / folder.name
        folder.mkdir()
    return folder


def source_digest(package: Path) -> str:
    """A hash of every module that holds compiled code, and of all that those import."""
    sources = {path: path.read_bytes() for path in package.rglob("*.py")}
    pending = [path for path, text in sources.items() if re.search(rb"@(jitable|kernel)\b", text)]
    reached = set(pending)
    while pending:
        for module, name in _IMPORT.findall(sources[pending.pop()]):
            stem = package.parent.joinpath(*module.decode().split("."))
            found = {stem.with_suffix(".py"), stem / f"{name.decode()}.py"} & sources.keys() - reached
            reached |= found
            pending += found
    digest = hashlib.sha256(f"{sys.version} {np.__version__} {metadata.version('numba')}".encode())
    for path in sorted(reached):
        # Numba drops an entry whose file has moved or been touched, so those count too.
        digest.update(f"{path} {path.stat().st_mtime_ns}".encode() + sources[path])
    return digest.hexdigest()[:16]


@functools.cache
def _dispatcher(function: Callable[..., Any]) -> Any:
    import numba
    from filelock import FileLock

    with _lock:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
        try:
            dispatcher = numba.njit(cache=True, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = users_folder
    load_or_compile = dispatcher.compile

    def alone(signature: Any) -> Any:
        # Two processes that save one function at once can mix up its cache entries.
        with _lock, FileLock(_marker(function, "lock")):
            _register_pending()
            compiled = load_or_compile(signature)
            _marker(function, "compiled").touch()
        return compiled

    dispatcher.compile = alone
    return dispatcher


def _register_pending() -> None:
    from numba.core import event
    from numba.core.types.containers import BaseNamedTuple
    from numba.extending import overload, overload_method

    class Notice(event.Listener):
        def on_start(self, _: Any) -> None:
            _announce()

        def on_end(self, _: Any) -> None:
            pass

    if not _method_names:
        _method_names.add("")
        event.register("numba:compile", Notice())
    while _unregistered:
        function = _unregistered.pop()
        if "." not in function.__qualname__:
            # Helpers are inlined, as a call copies every field of every tuple. Kernels stay apart:
            # inlining those too gains a tenth in speed and takes half as long again to compile.
            options = _OPTIONS | {"forceinline": not hasattr(function, "__wrapped__")}
            overload(function, jit_options=options, strict=False)(_function_finder(function))
        elif function.__name__ not in _method_names:
            _method_names.add(function.__name__)
            register = overload_method(BaseNamedTuple, function.__name__, jit_options=_OPTIONS, strict=False)
            register(_method_finder(function))


def _function_finder(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: inspect.unwrap(function)


def _method_finder(like: Callable[..., Any]) -> Callable[..., Any]:
    """Finds the kernel of that name in the class of whichever NamedTuple it is called on."""

    @functools.wraps(like)  # numba reads the signature
    def find(instance: Any, *_: Any) -> Any:
        return getattr(getattr(instance.instance_class, like.__name__, None), "__wrapped__", None)

    return find


@functools.cache
def _announce() -> None:
    _log.info("Compiling the inner loop. This happens once, and takes under a minute.")
