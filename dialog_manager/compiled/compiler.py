"""The one module that imports numba. It uses some of its internals, so pyproject.toml bounds the version."""

import functools
import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps
from numba.core.types.containers import BaseNamedTuple
from numba.extending import overload, overload_method

from dialog_manager.compiled.cache import READY, file_of
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import replacing

# Without numba's runtime there is no reference counting, which would cost more than the work itself.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_log = logging.getLogger(__name__)
_method_names: set[str] = set()


def dispatcher_for(function: Callable[..., Any], callees: list[Callable[..., Any]]) -> Any:
    """The kernel as Python calls it. `callees` are those that numba has yet to be told of; it is emptied.

    Numba's own cache is not used. It misses an edit to a callee in another file, two processes can mix up
    its entries, and before it loads anything it imports the whole compiler, which triples the wait.
    """
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    compile_for = dispatcher.compile

    @global_compiler_lock
    def load_or_compile(signature: tuple[Any, ...]) -> Any:
        if signature in dispatcher.overloads:  # another thread was first
            return dispatcher.overloads[signature].entry_point
        processor = dispatcher.targetctx.codegen().magic_tuple()
        path = file_of(function, hashlib.sha256(f"{signature} {processor}".encode()).hexdigest()[:16])
        with ExitStack() as stack:
            if not path.exists():
                _wait_for_others(path, stack)
            if path.exists():
                dispatcher.add_overload(
                    CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(path.read_bytes()))
                )
            else:
                _announce()
                _register(callees)
                compile_for(signature)
                _keep(dispatcher.overloads[signature], path, file_of(function, READY))
        return dispatcher.overloads[signature].entry_point

    dispatcher.compile = load_or_compile
    return dispatcher


def _wait_for_others(path: Path, stack: ExitStack) -> None:
    """Processes that start together compile a kernel once between them."""
    from filelock import FileLock

    with suppress(OSError):  # a cache that cannot be written: nobody else is filling it
        stack.enter_context(FileLock(f"{path}.lock"))


def _keep(result: Any, path: Path, mark: Path) -> None:
    assert not result.library.has_dynamic_globals, "a kernel reads a large global array, by its address"
    try:
        with replacing(path) as file:
            file.write(dumps(result._reduce()))
        mark.touch()
    except (OSError, DialogManagerError) as error:
        _log.warning("Compiled code is not kept: %s", error)


@functools.cache
def _announce() -> None:
    _log.info("Compiling the inner loop. This happens once, and takes under a minute.")


class _CalleeLibrary(JITCodeLibrary):
    """Code that is only linked into its callers.

    Numba would optimise each callee, with all that it calls in turn, and make machine code that never runs.
    To do both once, for the whole kernel, halves the time to compile.
    """

    _final_module: Any

    def _optimize_final_module(self) -> None:
        module = self._shared_module = self._final_module
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"  # several callers may each bring a copy
        # All that is left to emit is the variable in which numba notes each function's environment.
        variables = [str(each) for each in module.global_variables if each.linkage == llvm.Linkage.common]
        self._final_module = llvm.parse_assembly("\n".join(variables))


class _CalleeCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


def _register(callees: list[Callable[..., Any]]) -> None:
    options = _OPTIONS | {"pipeline_class": _CalleeCompiler}
    while callees:
        function = callees.pop()
        if "." not in function.__qualname__:
            # Helpers are inlined, as a call copies every field of every tuple. Kernels stay apart:
            # inlining those too gains a tenth in speed and takes half as long again to compile.
            inlining = {"forceinline": not hasattr(function, "__wrapped__")}
            overload(function, jit_options=options | inlining, strict=False)(_function_finder(function))
        elif function.__name__ not in _method_names:
            _method_names.add(function.__name__)
            register = overload_method(BaseNamedTuple, function.__name__, jit_options=options, strict=False)
            register(_method_finder(function))


def _function_finder(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *_: inspect.unwrap(function)


def _method_finder(like: Callable[..., Any]) -> Callable[..., Any]:
    """Finds the kernel of that name in the class of whichever NamedTuple it is called on."""

    @functools.wraps(like)  # numba reads the signature
    def find(instance: Any, *_: Any) -> Any:
        return getattr(getattr(instance.instance_class, like.__name__, None), "__wrapped__", None)

    return find
