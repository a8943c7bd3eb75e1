"""The one way in which loops are compiled, and the folder for what is computed once per user."""

import logging
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
import platformdirs
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic
from xxhash import xxh3_64_hexdigest

from lodlink.core.files import replacing

Array = npt.NDArray[Any]
Struct = Any
"""One item of a structured array, which has named fields."""
Integer = int | np.integer
_Function = TypeVar("_Function", bound=Callable[..., Any])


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


@cache
def code_folder(package: str) -> Path:
    """Return where a package's machine code is kept, which changes with any of its compiled sources.

    numba watches only a function's own file, and would keep what it had inlined from another.
    """
    roots = {Path(__file__).parent, Path(sys.modules[f"lodlink.{package}"].__path__[0])}
    sources = sorted(path.read_bytes() for root in roots for path in root.rglob("*.py"))
    digest = xxh3_64_hexdigest(b"".join(source for source in sources if b"lodlink.core.compiled" in source))
    return platformdirs.user_cache_path("lodlink") / "code" / digest


def _compile(function: _Function, **options: Any) -> _Function:
    # No "nnan" or "ninf": only the freedom to reorder sums, which vectorises them.
    options |= {"fastmath": {"reassoc", "contract"}, "no_cfunc_wrapper": True}
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(code_folder(function.__module__.split(".")[1]))
    try:
        return cast(_Function, numba.njit(nogil=True, error_model="numpy", **options)(function))
    finally:
        config.CACHE_DIR = usual


def kernel(function: _Function) -> _Function:
    """Compile a function on first use and keep the machine code on disk."""
    return _compile(function, cache=True, _nrt=True)


def step(function: _Function) -> _Function:
    """Like `kernel`, for a part of one. A call from Python costs as much as the work on a short text."""
    return _compile(function, _nrt=True, no_cpython_wrapper=True)


def loop(function: _Function) -> _Function:
    """Like `kernel`, for a function that makes no array. It counts no references, which is far quicker."""
    return _compile(function, cache=True, _nrt=False, forceinline=True)


def inner(function: _Function) -> _Function:
    """Like `loop`, for a function that Python never calls. That halves its time to compile."""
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
    """Map an array from the user's cache folder, computing it on first use."""
    path = Path(platformdirs.user_cache_dir("lodlink", ensure_exists=True), f"{name}.npy")
    if not path.exists():
        array = compute()
        with replacing(path) as draft:
            np.save(draft, array)
    return np.asarray(np.load(path, mmap_mode="c"))
