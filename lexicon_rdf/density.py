"""The density of a lexicon's polarities, and the threshold read from it (D2.3.2, section 5.6.2)."""

import numpy as np
from numpy.typing import NDArray

_STEPS = 1000
_FEWEST_WORDS = 100
_FOOT_OF_PEAK = 0.1


def density(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return points on both sides of zero and the Gaussian kernel density there, by Scott's rule."""
    bandwidth = max(float(values.std()), 0.01) * len(values) ** -0.2
    reach = np.abs(values).max() + 4 * bandwidth
    points, step = np.linspace(-reach, reach, 2 * _STEPS + 1, retstep=True)
    # Counting on the grid first keeps the cost linear in the lexicon's size.
    counts = np.bincount(np.rint(values / step).astype(int) + _STEPS, minlength=len(points))
    kernel = np.exp(-0.5 * (points / bandwidth) ** 2)
    return points, np.convolve(counts, kernel / kernel.sum(), "same") / (len(values) * step)


def neutral_threshold(values: NDArray[np.float64]) -> float:
    """Return where the peak of neutral words around zero ends: at its foot, or in the valley beside it.

    It is 0 if there is no such peak, or if there are too few words to show one. It is at most half the root
    mean square, so that a lexicon with one wide peak keeps its stronger words.
    """
    if len(values) < _FEWEST_WORDS or not values.any():
        return 0.0
    points, heights = density(values)
    folded = heights[_STEPS:] + heights[_STEPS::-1]
    has_ended = (np.diff(folded) >= 0) | (folded[:-1] < _FOOT_OF_PEAK * folded[0])
    end = abs(points[_STEPS + has_ended.argmax()])
    return round(float(min(end, np.sqrt(np.mean(values[values != 0] ** 2)) / 2)), 3)
