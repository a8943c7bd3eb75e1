"""Compiles loops with numba, and keeps machine code and computed arrays in the user's cache folder."""

import inspect
import io
import logging
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.core import caching, cgutils, compiler, event, serialize
from numba.extending import intrinsic
from xxhash import xxh3_64_hexdigest

from lodlink.core.cache_files import CHECKSUM_BYTES, is_intact, write_checked
from lodlink.core.folders import cache_folder
from lodlink.core.source_keys import source_key

Array = npt.NDArray[Any]
Struct = Any
"""One item of a structured array, which has named fields."""
Integer = int | np.integer
_Function = TypeVar("_Function", bound=Callable[..., Any])
_VERSIONS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)


class _Notice(event.Listener):
    """Says once why the first run is slow."""

    is_due = True

    def on_start(self, _event: Any) -> None:
        if self.is_due:
            self.is_due = False
            logging.getLogger("lodlink").info(
                "Compiling loops to machine code. This happens once, and takes up to a minute."
            )

    def on_end(self, _event: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def cache_key(function: Callable[..., Any]) -> str:
    """Return a key that changes with the compiler, and with any code, constant or table a function can reach.

    numba's own key covers only the function's file, though constants and inlined code come from others too.
    """
    return xxh3_64_hexdigest(repr((source_key(Path(inspect.getfile(function))), _VERSIONS)).encode())


class _MachineCodeCache(caching.NullCache):
    """Takes the place of numba's cache, which trusts damaged files and fails without a folder to write to."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # The key is taken on import: by the first call, an upgrade may have replaced the source.
        self._name, self._key = f"{function.__module__}.{function.__qualname__}", cache_key(function)

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = xxh3_64_hexdigest(repr((signature, codegen.magic_tuple())).encode())
        return cache_folder() / "code" / self._key / f"{self._name}-{variant}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        if not is_intact(path):
            return None
        saved_signature, parts = pickle.loads(path.read_bytes()[:-CHECKSUM_BYTES])
        return compiler.CompileResult._rebuild(context, *parts) if saved_signature == signature else None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Such code holds addresses of this process.
        if not result.library.has_dynamic_globals:
            write_checked(
                self._path(signature, result.codegen), serialize.dumps((signature, result._reduce()))
            )


def _compile(function: _Function, cache: bool = False, **options: Any) -> _Function:
    # No "nnan" or "ninf": only the freedom to reorder sums, which vectorises them.
    options |= {"fastmath": {"reassoc", "contract"}, "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if cache:
        dispatcher._cache = _MachineCodeCache(function)
    return cast(_Function, dispatcher)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls and that may allocate arrays. Its machine code is kept on disk."""
    return _compile(function, cache=True, _nrt=True)


def step(function: _Function) -> _Function:
    """Compile a function that may allocate arrays, and that only a `kernel` or another `step` calls.

    Joining steps in one kernel saves calls from Python, each of which costs as much as a short text's work.
    """
    return _compile(function, _nrt=True, no_cpython_wrapper=True)


def loop(function: _Function) -> _Function:
    """Compile a function that Python calls and that allocates no array. Its machine code is kept on disk.

    It runs without reference counting, which is far quicker.
    """
    return _compile(function, cache=True, _nrt=False, forceinline=True)


def inner(function: _Function) -> _Function:
    """Compile a function that allocates no array, and that only compiled code calls.

    It needs no wrapper for Python, which halves its time to compile.
    """
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


@intrinsic
def _prefetch(_typing: Any, array: Any, position: Any) -> Any:
    """Ask the processor to load an item that a compiled loop is about to read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, numba.int64), generate


prefetch: Callable[[Array, Integer], None] = cast(Any, _prefetch)


def cached_array(name: str, compute: Callable[[], Array]) -> Array:
    """Map an array from the cache folder. It is computed if it is missing, damaged, or from other code.

    The name must hold whatever else the array depends on, such as a language or another library's version.
    """
    path = cache_folder() / "arrays" / f"{name}-{cache_key(compute)}.npy"
    if not is_intact(path):
        array, content = compute(), io.BytesIO()
        np.save(content, array)
        if not write_checked(path, content.getbuffer()):
            return array
    return np.asarray(np.load(path, mmap_mode="c"))
