"""Ranks a passage's candidates: both passes, each followed by its selector."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.linker.ranking.context import choose
from lodlink.linker.ranking.passes import Passes, Scored, believe_own_names
from lodlink.linker.text.windows import Biography

Select = Callable[[Array, Array], Array]
"""Takes the features of pairs and the bounds of each spot's, and returns each pair's probability."""

_NO_PROBABILITIES = np.zeros(0, np.float32)


class Ranking(NamedTuple):
    """The scored pairs, the probability of each, and each spot's best one."""

    scored: Scored
    probabilities: Array
    choices: Array


class Ranker:
    """Chooses an entity for each spot, with a selector for each pass."""

    def __init__(self, first_pass: Select, second_pass: Select) -> None:
        self._first_pass, self._second_pass = first_pass, second_pass

    def rank(self, passes: Passes, biographies: tuple[Biography, ...], *, list_pruned: bool) -> Ranking:
        """Rank the candidates. With `list_pruned`, those that the first pass ruled out are returned too."""
        first = passes.first()
        if len(first.pairs) == 0:
            return Ranking(first, _NO_PROBABILITIES, choose(passes.spots, first.pairs, _NO_PROBABILITIES))
        first_probabilities = self._first_pass(first.matrix, first.bounds)
        second = self._rescore(passes, first, first_probabilities, biographies)
        probabilities = self._second_pass(second.matrix, second.bounds)
        passes.doubt_namesakes(second, probabilities)
        if passes.index.has_own_names:
            probabilities = believe_own_names(second, probabilities)
        choices = self._choose(passes.spots, second.pairs, probabilities)
        if list_pruned:
            # The pruned candidates are scored only to be shown, so that asking for them changes no link.
            survivors, known = second.pairs.view(np.int64), probabilities
            second = passes.second(first, first_probabilities, biographies, keep_all=True)
            _, was, now = np.intersect1d(survivors, second.pairs.view(np.int64), True, return_indices=True)
            probabilities = np.zeros(len(second.pairs), np.float32)
            probabilities[now] = known[was]
        return Ranking(second, probabilities, choices)

    def _rescore(
        self, passes: Passes, first: Scored, probabilities: Array, biographies: tuple[Biography, ...]
    ) -> Scored:
        return passes.second(first, probabilities, biographies)

    def _choose(self, spots: Array, pairs: Array, probabilities: Array) -> Array:
        return choose(spots, pairs, probabilities)
