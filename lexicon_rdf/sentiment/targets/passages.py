"""What a model reads: the passages of a text that hold mentions, with the lexicon's rating of each token."""

from typing import NamedTuple, Protocol

import numpy as np

from lodlink.core.compiled import Array, inner, kernel, step
from lodlink.core.tokens import LOWER, STARTS_LINE, STARTS_SENTENCE

LONGEST_PASSAGE = 128
"""In tokens, as are the next two."""
_REACH = 40
_LONGEST_POST = 64


class Passages(NamedTuple):
    text: str
    language: str
    tokens: Array
    ratings: Array
    """A `RATING` for each token."""
    targets: Array
    """For each target, in order: its passage's first token and stop, and then its own."""


class TargetModel(Protocol):
    identifier: str
    """Its size and the checksum of its weights, such as `fast-1a2b3c4d`."""

    def logits(self, passages: Passages) -> Array:
        """Return for each target how far it is negative, neutral and positive, before a softmax."""


@inner
def _starts_sentence(tokens: Array, position: int) -> bool:
    """A line that begins in lower case continues a wrapped one."""
    flags = tokens[position]["flags"]
    return flags & STARTS_SENTENCE != 0 and not (flags & STARTS_LINE and tokens[position]["shape"] == LOWER)


@step
def _token_ranges(tokens: Array, spans: Array) -> tuple[Array, Array]:
    """A span that has no token of its own joins the target that it touches, or else gets an empty range."""
    targets, target_of = np.zeros((len(spans) // 2, 4), np.int32), np.empty(len(spans) // 2, np.int32)
    count = position = 0
    for span in range(len(target_of)):
        while position < len(tokens) and tokens[position]["end"] <= spans[2 * span]:
            position += 1
        first = position
        while position < len(tokens) and tokens[position]["start"] < spans[2 * span + 1]:
            position += 1
        if position > first or count == 0 or first > targets[count - 1, 1]:
            # Until passages are found, the second column holds the stop that was not cut short.
            targets[count, 1], targets[count, 2] = position, first
            targets[count, 3] = min(position, first + _REACH)
            count += 1
        target_of[span] = count - 1
    return targets[:count], target_of


@kernel
def find_targets(tokens: Array, spans: Array) -> tuple[Array, Array]:
    """Return `Passages.targets`, and the target of each span. `spans` is start, end, start, end, in order.

    A passage is a sentence, or a part of a very long one. In a text as short as a post, it also takes in the
    neighbouring sentences that name nobody.
    """
    targets, target_of = _token_ranges(tokens, spans)
    row, is_post = 0, len(tokens) <= _LONGEST_POST
    while row < len(targets):
        first = targets[row, 2]
        while first > max(0, targets[row, 2] - _REACH) and (
            (is_post and row == 0) or first == len(tokens) or not _starts_sentence(tokens, first)
        ):
            first -= 1
        last_row, stop = _extend(tokens, targets, row, first)
        if is_post:
            stop = _next_named_sentence(tokens, targets, last_row, stop)
        for member in range(row, last_row + 1):
            targets[member, 0], targets[member, 1] = first, stop
        row = last_row + 1
    return targets, target_of


@inner
def _extend(tokens: Array, targets: Array, row: int, first: int) -> tuple[int, int]:
    """Return the last target and the stop of the passage that begins with a target."""
    stop = int(targets[row, 3])
    while True:
        if row + 1 < len(targets) and targets[row + 1, 2] < stop:
            if targets[row + 1, 3] + _REACH > first + LONGEST_PASSAGE:
                break
            row += 1
            stop = max(stop, int(targets[row, 3]))
        elif stop < min(len(tokens), targets[row, 3] + _REACH) and not _starts_sentence(tokens, stop):
            stop += 1
        else:
            break
    return row, stop


@inner
def _next_named_sentence(tokens: Array, targets: Array, row: int, stop: int) -> int:
    """Return where the next target's sentence begins, or else the end of the text."""
    position = len(tokens) if row + 1 == len(targets) else int(targets[row + 1, 2])
    while stop < position < len(tokens) and not _starts_sentence(tokens, position):
        position -= 1
    return max(stop, position)


def split(passages: Passages) -> list[Passages]:
    """Return each passage on its own. Its tokens keep their offsets in the whole text."""
    text, language, tokens, ratings, targets = passages
    changes = np.flatnonzero((targets[1:, :2] != targets[:-1, :2]).any(1)) + 1
    return [
        Passages(
            text, language, tokens[own[0, 0] : own[0, 1]], ratings[own[0, 0] : own[0, 1]], own - own[0, 0]
        )
        for own in np.split(targets, changes)
        if len(own)
    ]


def rating_features(ratings: Array) -> Array:
    """Return the three numbers by which a model sees each token's rating."""
    listed = ratings["listed"]
    return np.stack([np.maximum(listed, 0), np.maximum(-listed, 0), ratings["polarity"]], -1)
