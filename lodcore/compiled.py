"""The one way in which loops are compiled, and the folder for what is computed once per user."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
import platformdirs

Array = npt.NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function on first use and keep the machine code on disk."""
    # No "nnan" or "ninf": only the freedom to reorder sums, which vectorises them.
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
    return cast(_Function, compile_(function))


def cached_array(name: str, compute: Callable[[], Array]) -> Array:
    """Map an array from the user's cache folder, computing it on first use."""
    path = Path(platformdirs.user_cache_dir("lodlink", ensure_exists=True), f"{name}.npy")
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}.npy")
        np.save(draft, compute())
        draft.replace(path)
    return np.asarray(np.load(path, mmap_mode="c"))
