"""Runs of equal values in arrays."""

from typing import Any

import numpy as np
import numpy.typing as npt


def run_starts(values: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Return where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([np.ones(min(len(values), 1), bool), values[1:] != values[:-1]]))


def distinct(values: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Return the distinct values in order. `np.unique` hashes, which is far slower on millions of numbers."""
    values = np.sort(values)
    return values[run_starts(values)]
