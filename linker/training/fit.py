"""Fits a model to examples: first the tagger, then the selector of each pass in turn."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.errors import InputError
from lodlink.linker.mentions.rules import likely_mentions
from lodlink.linker.mentions.tagger import Tagger, span_features, tag
from lodlink.linker.model import Model
from lodlink.linker.ranking import features
from lodlink.linker.ranking.passes import Passes, Scored
from lodlink.linker.ranking.selectors import Selector, select
from lodlink.linker.text.languages import load_language
from lodlink.linker.training.examples import NO_MENTION, UNKNOWN, Example
from lodlink.linker.training.selectors import FITTERS
from lodlink.linker.training.tagger import fit_tagger

logger = logging.getLogger("lodlink")

THRESHOLD = 0.4
"""F1 is highest where a link is kept if its probability is about half of that F1."""
_FOLDS = 3
_FEWEST_LINKS = 20
# The first pass only ranks and prunes, so it needs few of the pairs that are plainly wrong.
_PLAIN_SHARE = 0.3


def fit_taggers(examples: Sequence[Example], vocabulary: Array) -> tuple[Tagger, list[Example]]:
    """Fit the tagger. Return it, and the examples as tagged by taggers that have not seen them.

    The selectors learn from those, or they would trust the tagger more than it deserves on new text.
    """
    if sum((each.labels >= 0).sum() for each in examples) < _FEWEST_LINKS:
        raise InputError(
            f"training needs at least {_FEWEST_LINKS} gold links to entities of the knowledge base"
        )
    blocks = [
        span_features(each.spots, each.passage, load_language(each.language).tags, each.index, vocabulary)
        for each in examples
    ]
    sizes = [len(block) for block in blocks]
    labels = np.concatenate([each.labels for each in examples])
    classes = np.where(labels >= 0, examples[0].full.entities["coarse"][labels.clip(min=0)], 0)
    weights = np.repeat([not each.is_given for each in examples], sizes) * (labels != UNKNOWN)
    targets = np.column_stack([labels > NO_MENTION, classes, weights]).astype(np.float32)
    matrix, folds = np.concatenate(blocks), np.repeat([each.gold_number % _FOLDS for each in examples], sizes)
    for fold in range(_FOLDS):
        tagger = fit_tagger(matrix, targets, np.flatnonzero((folds != fold) & (weights > 0)), vocabulary)
        for example, block in zip(examples, blocks, strict=True):
            if example.gold_number % _FOLDS == fold:
                tag(example.spots, block, tagger)
    return fit_tagger(matrix, targets, np.flatnonzero(weights), vocabulary), [
        _likely_spots(each) for each in examples
    ]


def _likely_spots(example: Example) -> Example:
    spots, rows = likely_mentions(example.spots, example.passage, example.window.biographies)
    return replace(example, spots=spots, labels=example.labels[rows])


class _Rows:
    """The pairs that one selector is fitted on."""

    def __init__(self, width: int, without: Collection[str]) -> None:
        self._width, self._parts = width, list[tuple[Array, Array, Array]]()
        self._hidden = [
            column
            for column, name in enumerate(features.NAMES[:width])
            if name.removesuffix("_gap") in without
        ]

    def add(self, scored: Scored, is_right: Array, weights: Array) -> None:
        is_used = weights > 0
        self._parts.append((scored.matrix[is_used, : self._width], is_right[is_used], weights[is_used]))

    def fit(self, kind: str) -> Selector:
        matrix, labels, weights = map(np.concatenate, zip(*self._parts, strict=True))
        self._parts.clear()
        if labels.all() or not labels.any():
            raise InputError(
                "training needs both right and wrong candidates, and this gold has only one kind"
            )
        matrix[:, self._hidden] = 0
        logger.info("Fitting a selector on %d pairs.", len(labels))
        return FITTERS[kind](matrix, labels, weights.astype(np.float32))


def fit_selectors(
    tagger: Tagger, examples: Sequence[Example], kind: str, without: Collection[str] = ()
) -> Model:
    """Fit both passes, blind to the features named in `without`."""
    random, rows = np.random.default_rng(0), _Rows(features.FIRST_PASS, without)
    for example in examples:
        first = Passes(example.passage, example.spots, example.index).first()
        labels, is_right = example.labels[first.pairs["spot"]], example.are_right(first.pairs)
        is_plain = ~is_right & (first.matrix[:, features.NAMES.index("weight_share")] < 0.03)
        sampled = np.where(is_plain, (random.random(len(labels)) < _PLAIN_SHARE) / _PLAIN_SHARE, 1)
        rows.add(first, is_right, sampled * (labels > NO_MENTION))
    first_pass, rows = rows.fit(kind), _Rows(len(features.NAMES), without)
    for example in examples:
        passes = Passes(example.passage, example.spots, example.index)
        first = passes.first()
        second = passes.second(
            first, select(kind, first_pass, first.matrix, first.bounds), example.window.biographies
        )
        rows.add(
            second, example.are_right(second.pairs), (example.labels[second.pairs["spot"]] != UNKNOWN) * 1.0
        )
    return Model(tagger, kind, first_pass, rows.fit(kind), THRESHOLD)
