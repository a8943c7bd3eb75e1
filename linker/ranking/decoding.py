"""Decides which of the ranked spots are reported: as links, as unknown names, or not at all."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from lodlink.core.compiled import Array, kernel, loop
from lodlink.core.document import Mention
from lodlink.core.hashing import ABSENT
from lodlink.linker.mentions.spot import GIVEN

RESULT = np.dtype([("spot", "i4"), ("start", "i4"), ("end", "i4"), ("entity", "i4"), ("confidence", "f8")])
_LEAST_NIL = 0.5
# Of two likely links that overlap, the longer says more.
_WORD_BONUS = 0.1
_NEAR_SPANS = 8


@loop
def _rank(spots: Array, choices: Array, end: int, threshold: float, nil: bool, ranks: Array) -> None:
    """Rank the spots below zero, links before unknown names. Those that are not to be reported get zero."""
    for row in range(len(spots)):
        spot, choice = spots[row], choices[row]
        ranks[row] = 0
        if spot["end"] > end:
            continue
        if choice["entity"] != ABSENT and choice["probability"] >= threshold:
            ranks[row] = (
                -1 - choice["probability"] - _WORD_BONUS * spot["words"] * (choice["probability"] > 0.3)
            )
        elif nil and spot["probability"] >= _LEAST_NIL:
            ranks[row] = -spot["probability"]


@kernel
def _report(spots: Array, choices: Array, ranks: Array, order: Array, tokens: int, is_given: bool) -> Array:
    is_taken, is_kept = np.zeros(tokens, np.bool_), np.zeros(len(spots), np.bool_)
    for row in order:
        is_kept[row] = spots[row]["reason"] == GIVEN if is_given else ranks[row] < 0
        for token in range(spots[row]["first"], spots[row]["last"] + 1):
            is_kept[row] &= is_given or not is_taken[token]
        for token in range(spots[row]["first"], spots[row]["last"] + 1):
            is_taken[token] |= is_kept[row]
    results, count = np.empty(len(spots), RESULT), 0
    for row in range(len(spots)):
        if is_kept[row]:
            result, choice, is_link = results[count], choices[row], ranks[row] < -1
            confidence = (
                choice["probability"] if is_link else max(spots[row]["probability"] - choice["total"], 0)
            )
            result["spot"], result["start"], result["end"] = row, spots[row]["start"], spots[row]["end"]
            result["entity"] = choice["entity"] if is_link else ABSENT
            result["confidence"] = np.rint(float(confidence) * 1e4) / 1e4
            count += 1
    return results[:count]


def decode(
    spots: Array, choices: Array, tokens: int, end: int, threshold: float, *, nil: bool, given: bool
) -> Array:
    """Return the given spots, or else the best that end by `end` and do not overlap, in the text's order.

    A NIL's confidence is the probability that it is a name, and none of its candidates'.
    """
    ranks = np.empty(len(spots))
    _rank(spots, choices, end, float(threshold), nil, ranks)
    return _report(spots, choices, ranks, ranks.argsort(kind="stable"), tokens, given)


def as_given(given: Sequence[Mention], linked: list[Mention], text: str) -> tuple[Mention, ...]:
    """Give each given span, unchanged, the link of the tokens that it covers."""
    linked.sort(key=lambda mention: (mention.start, mention.end))
    starts, exact = [mention.start for mention in linked], {(each.start, each.end): each for each in linked}

    def nearest(span: Mention) -> Mention:
        place = bisect_left(starts, span.start)
        near = linked[max(place - _NEAR_SPANS, 0) : place + _NEAR_SPANS]
        found = min(
            (other for other in near if other.start < span.end and span.start < other.end),
            key=lambda other: abs(other.start - span.start) + abs(other.end - span.end),
            default=Mention(0, 0, ""),
        )
        return found._replace(start=span.start, end=span.end, text=text[span.start : span.end])

    return tuple(exact.get((span.start, span.end)) or nearest(span) for span in given)
