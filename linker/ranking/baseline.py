"""Baselines, which pick the candidate that leads in one feature, or one at random."""

from functools import partial

import numpy as np

from lodlink.core.compiled import Array
from lodlink.linker.ranking import features
from lodlink.linker.ranking.passes import Passes, Scored
from lodlink.linker.ranking.ranker import Ranker
from lodlink.linker.ranking.selectors import Selector, as_probabilities
from lodlink.linker.text.windows import Biography

BASELINE = "single"
"""The kind of a model whose selectors are a baseline's."""

_NO_COLUMN = -1


def baseline_selectors(feature: str | None) -> tuple[Selector, Selector]:
    """Return the selectors of both passes that go by one feature or, without one, by chance."""
    column = features.NAMES.index(feature) if feature else _NO_COLUMN
    # A feature of the second pass needs a context, so the first pass then chooses by frequency.
    first = column if column < features.FIRST_PASS else features.NAMES.index("uri_frequency")
    return {"column": np.array(first)}, {"column": np.array(column)}


def _select(selector: Selector, matrix: Array, bounds: Array) -> Array:
    column, count = int(selector["column"]), len(matrix)
    values = np.random.default_rng(count).random(count) if column == _NO_COLUMN else matrix[:, column]
    return as_probabilities(np.asarray(np.arcsinh(values) / 4 + 3, np.float32), bounds)


class BaselineRanker(Ranker):
    """Prunes no candidate and rejects none, so the tagger alone decides which spans are linked."""

    def __init__(self, first_pass: Selector, second_pass: Selector) -> None:
        super().__init__(partial(_select, first_pass), partial(_select, second_pass))

    def _rescore(
        self, passes: Passes, first: Scored, probabilities: Array, biographies: tuple[Biography, ...]
    ) -> Scored:
        return passes.second(first, probabilities, biographies, keep_all=True)

    def _choose(self, spots: Array, pairs: Array, probabilities: Array) -> Array:
        choices = super()._choose(spots, pairs, probabilities)
        choices["probability"] = spots["probability"]
        return choices
