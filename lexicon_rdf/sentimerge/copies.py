"""Noticing that one source repeats another's scores.

The model takes sources to err independently, so it would trust a copied pair without limit.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from lodlink.lexicon_rdf.lexicon import Floats

Mask = npt.NDArray[np.bool_]

_FEWEST_WORDS, _SAMPLE_WORDS = 20, 5000
_SAME_RATIO = 1e-3
# Agreement beyond chance, as Cohen's kappa. Independent raters on a scale of a few steps can come close
# to the first figure, but do not repeat dozens of different numbers.
_WHOLE_COPY, _PARTIAL_COPY, _MANY_VALUES = 0.85, 0.3, 30
# Word lists agree by chance in everything but direction. Independent ones differ on 1% to 7% of words.
_SAME_DIRECTIONS, _FEWEST_DIRECTIONS = 0.999, 500


class Copy(NamedTuple):
    """The columns of two sources, the words that both score, and those whose score `copier` repeats."""

    copier: int
    original: int
    shared: Mask
    repeated: Mask


def find_copies(scores: Floats, is_direction: Mask) -> list[Copy]:
    """Compare the polar scores of each pair of sources, allowing for a change of scale."""
    signs = np.sign(scores)
    polar = np.abs(signs) > 0
    measured = polar & ~is_direction
    # The copy is the one with only directions, else the compilation, else the later of two as large.
    is_list, sizes = measured.sum(0) == 0, polar.sum(0)
    copies = []
    for first, second in combinations(range(scores.shape[1]), 2):
        same_sign = signs[:, first] == signs[:, second]
        if is_list[first] or is_list[second]:
            shared = polar[:, first] & polar[:, second]
            same = _repeated_directions(same_sign[shared])
        else:
            shared = measured[:, first] & measured[:, second]
            same = _repeated_scores(scores[:, first][shared], scores[:, second][shared])
        if same is None:
            continue
        # Where the measured scores are copied wholesale, so are the neutral and unspecified ones.
        also = same_sign & ~measured[:, first] & ~measured[:, second] & (same.mean() > _WHOLE_COPY)
        repeated = also.copy()
        repeated[shared] = same
        first_copies = (
            is_list[first] if is_list[first] != is_list[second] else sizes[first] > 1.1 * sizes[second]
        )
        copier, original = (first, second) if first_copies else (second, first)
        copies.append(Copy(copier, original, shared | also, repeated))
    return copies


def _repeated_directions(same: Mask) -> Mask | None:
    return same if len(same) >= _FEWEST_DIRECTIONS and same.mean() >= _SAME_DIRECTIONS else None


def _repeated_scores(first: Floats, second: Floats) -> Mask | None:
    """Return which scores are copied, or None if the two agree no more than independent sources do."""
    sample = slice(None, None, len(first) // _SAMPLE_WORDS + 1)
    ratios = second[sample] / first[sample]
    if (ratios > 0).sum() < _FEWEST_WORDS:
        return None
    steps, counts = np.unique(np.round(np.log(ratios[ratios > 0]) / _SAME_RATIO), return_counts=True)
    expected = first * np.exp(steps[counts.argmax()] * _SAME_RATIO)
    same = np.abs(second - expected) <= 2 * _SAME_RATIO * np.abs(expected)
    chance = _chance_of_equal_size(np.abs(expected[sample]), np.abs(second[sample]))
    if chance > 0.9:
        return _repeated_directions(same)
    kappa = (same.mean() - chance) / (1 - chance)
    is_fine = len(np.unique(np.abs(first[same]))) >= _MANY_VALUES
    return same if kappa > (_PARTIAL_COPY if is_fine else _WHOLE_COPY) else None


def _chance_of_equal_size(first: Floats, second: Floats) -> float:
    second = np.sort(second)
    low, high = first * (1 - 2 * _SAME_RATIO), first * (1 + 2 * _SAME_RATIO)
    return float((np.searchsorted(second, high) - np.searchsorted(second, low)).mean() / len(second))
