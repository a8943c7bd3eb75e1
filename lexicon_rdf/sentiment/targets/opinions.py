"""Turns a model's answers into polarities, and finds the words on which they depend."""

from collections.abc import Sequence

import numpy as np

from lodlink.core.caller import current_caller
from lodlink.core.compiled import Array, kernel
from lodlink.core.document import NEUTRAL_BELOW, OpinionWord
from lodlink.core.tokens import NUMBER
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages, TargetModel, split

_LEAST_SHARE = 0.02
_MOST_TRIED_WORDS, _MOST_UNRATED_WORDS = 12, 3
# Rounding for output must not move a polarity across the border.
_STRONGEST_NEUTRAL, _WEAKEST_POLAR = NEUTRAL_BELOW - 0.001, NEUTRAL_BELOW + 0.001


@kernel
def polarities_of(logits: Array) -> Array:
    """Return polarities that leave the neutral band just where one side leads by more than neutral weighs."""
    polarities = np.empty(len(logits))
    for row in range(len(logits)):
        negative, positive = np.exp(logits[row, 0] - logits[row, 1]), np.exp(logits[row, 2] - logits[row, 1])
        lead = positive - negative
        if abs(lead) <= 1:
            polarities[row] = _STRONGEST_NEUTRAL * lead
        else:
            margin = (abs(lead) - 1) / (negative + 1 + positive)
            polarities[row] = np.sign(lead) * (_WEAKEST_POLAR + (1 - _WEAKEST_POLAR) * margin)
    return polarities


def explain(
    model: TargetModel, passages: Passages, polarities: Sequence[float]
) -> list[tuple[OpinionWord, ...]]:
    """Return for each target the words that move its polarity, with what it loses when they are hidden.

    The lexicon's words are tried first. Where they do not account for an opinion, so are the nearest others.
    """
    explained: list[tuple[OpinionWord, ...]] = []
    for passage in split(passages):
        current_caller.get().check_present()
        own = np.array(polarities[len(explained) : len(explained) + len(passage.targets)])
        is_rated = passage.ratings["listed"] != 0
        found = _shares(model, passage, own, passage.ratings[is_rated])
        unexplained = [
            row
            for row, polarity in enumerate(own)
            if abs(polarity) >= NEUTRAL_BELOW and all(word.polarity * polarity <= 0 for word in found[row])
        ]
        if unexplained:
            is_tried = ~is_rated & (passage.tokens["shape"] <= NUMBER)
            for first, stop in passage.targets[:, 2:]:
                is_tried[first:stop] = False
            rows = np.flatnonzero(is_tried)
            distances = np.abs(rows[:, None] - passage.targets[unexplained, 2]).min(1)
            others = _shares(
                model, passage, own, passage.tokens[rows[np.argsort(distances)[:_MOST_TRIED_WORDS]]]
            )
            for row in unexplained:
                strongest = sorted(others[row], key=lambda word: -word.polarity * own[row])[
                    :_MOST_UNRATED_WORDS
                ]
                found[row] += [word for word in strongest if word.polarity * own[row] > 0]
        explained += [tuple(sorted(words)) for words in found]
    return explained


def _shares(
    model: TargetModel, passage: Passages, polarities: Array, spans: Array
) -> list[list[OpinionWord]]:
    """Read a copy of a passage for each span, in which that span is hidden and unrated."""
    if not len(spans):
        return [[] for _ in polarities]
    text, language, tokens, ratings, targets = passage
    is_hidden = (
        (tokens["start"] >= spans["start"][:, None]) & (tokens["end"] <= spans["end"][:, None])
    ).ravel()
    ratings = np.tile(ratings, len(spans))
    ratings[is_hidden] = (0, 0, 0, 0, True, 0)
    targets = (targets + len(tokens) * np.arange(len(spans), dtype=np.int32)[:, None, None]).reshape(-1, 4)
    without = polarities_of(
        model.logits(Passages(text, language, np.tile(tokens, len(spans)), ratings, targets))
    )
    edges = spans[["start", "end"]].tolist()
    return [
        [
            OpinionWord(start, end, text[start:end], share)
            for (start, end), share in zip(edges, shares, strict=True)
            if abs(share) >= _LEAST_SHARE
        ]
        for shares in (polarities - without.reshape(len(spans), -1)).T.tolist()
    ]
