"""Bringing sources to one scale (D2.3.2, sections 5.4 and 5.8). Scores are NaN where there is none."""

import numpy as np
import numpy.typing as npt

from lodlink.lexicon_rdf.lexicon import Floats

FEWEST_SHARED_WORDS = 10
"""A smaller overlap says too little about a pair's scales."""
_TYPICAL_SPREAD = 0.2
_EXPONENT_RANGE = (0.25, 4.0)
"""Towards zero, sources would agree only because they had lost their strengths."""


def root_mean_squares(scores: Floats, is_direction: npt.NDArray[np.bool_]) -> Floats:
    """Return each source's scale: the root of its mean squares in its overlaps with the others, averaged.

    A source that overlaps no other is measured on all its words.
    """
    present = ~np.isnan(scores)
    measured = present & ~is_direction
    squares = np.where(measured, scores, 0) ** 2
    sums, counts = squares.T @ present, measured.T.astype(float) @ present
    own = np.sqrt(sums.diagonal() / np.maximum(counts.diagonal(), 1))
    usable = (counts >= FEWEST_SHARED_WORDS) & (sums > 0) & ~np.eye(len(sums), dtype=bool)
    means = np.where(usable, sums / np.maximum(counts, 1), 0).sum(1) / np.maximum(usable.sum(1), 1)
    return np.where(usable.any(1), np.sqrt(means), np.where(own > 0, own, 1))


def fill_unspecified(scores: Floats, groups: npt.NDArray[np.int8]) -> Floats:
    """Give each group of bare directions the root mean square that its words have in the other sources."""
    measured = ~np.isnan(scores) & (groups == 0)
    squares = np.where(measured, scores, 0) ** 2
    filled = scores.copy("K")
    for column in range(scores.shape[1]):
        for group in np.unique(groups[groups[:, column] > 0, column]):
            rows = groups[:, column] == group
            count, total = measured[rows].sum(), squares[rows].sum()
            strength = np.sqrt(total / count) if count >= FEWEST_SHARED_WORDS and total else 1
            filled[rows, column] = np.sign(scores[rows, column]) * strength
    return filled


def rounding_noise(scores: Floats, is_direction: npt.NDArray[np.bool_]) -> Floats:
    """Return the noise that a source must have if it gives only directions, and zero for other sources.

    Such a source misses each word's strength by as much as strengths vary. Without this floor, two word
    lists would pass for exact because they agree with each other.
    """
    sizes = np.where(is_direction, 0, np.abs(np.nan_to_num(scores)))
    noise = np.zeros(scores.shape[1])
    for column in np.flatnonzero(~sizes.any(0)):
        others = sizes[is_direction[:, column]]
        others = others[others > 0]
        noise[column] = others.var() if len(others) >= FEWEST_SHARED_WORDS else _TYPICAL_SPREAD
    return noise


def raise_to(scores: Floats, exponents: Floats | float) -> Floats:
    """Raise the size of each score to a power, keeping its sign."""
    return np.sign(scores) * np.abs(scores) ** exponents


def fit_exponents(scores: Floats, is_direction: npt.NDArray[np.bool_]) -> Floats:
    """Return for each source the power that makes its scores most like the mean of the others' scores."""
    from scipy.optimize import minimize_scalar

    measured = ~np.isnan(scores) & ~is_direction
    rescaled = np.where(measured, scores / root_mean_squares(scores, is_direction), 0)
    exponents = np.ones(scores.shape[1])
    for column in range(scores.shape[1]):
        rows = measured[:, column] & (measured.sum(1) > 1)
        own = rescaled[rows, column]
        if len(own) < FEWEST_SHARED_WORDS or len(np.unique(np.abs(own[own != 0]))) < 2:
            continue
        others = (rescaled[rows].sum(1) - own) / (measured[rows].sum(1) - 1)
        exponents[column] = minimize_scalar(_unlikeness, bounds=_EXPONENT_RANGE, args=(own, others)).x
    return exponents


def _unlikeness(exponent: float, own: Floats, others: Floats) -> float:
    # Once both have a root mean square of 1, the squared difference falls as the cosine rises.
    powered = raise_to(own, exponent)
    return float(-(powered @ others) / np.linalg.norm(powered))
