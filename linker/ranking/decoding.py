"""Decides which of the ranked spots are reported: as links, as unknown names, or not at all."""

import numpy as np

from lodlink.core.compiled import Array, Struct, inner, kernel, loop
from lodlink.core.hashing import ABSENT
from lodlink.linker.mentions.spot import GIVEN
from lodlink.linker.options import LinkOptions
from lodlink.linker.text.windows import Window

RESULT = np.dtype([("spot", "i4"), ("start", "i4"), ("end", "i4"), ("entity", "i4"), ("confidence", "f8")])
# What a spot is taken for. A doubtful link is below the caller's threshold, but is no unknown name either.
_NO_MENTION, _NIL, _DOUBTFUL_LINK, _LINK = range(4)
_LEAST_NIL = 0.5
# Of two likely links that overlap, the longer says more.
_WORD_BONUS = 0.1


@inner
def _nil_probability(spot: Struct, choice: Struct) -> float:
    """Return the probability that a spot is a name, and that of none of its candidates."""
    return max(spot["probability"] - choice["total"], 0)


@loop
def _judge(
    spots: Array,
    choices: Array,
    end: int,
    threshold: float,
    model_threshold: float,
    nil: bool,
    verdicts: Array,
    ranks: Array,
) -> None:
    """Fill in each spot's verdict, and a rank by which the lower of two overlapping spots wins."""
    for row in range(len(spots)):
        spot, choice = spots[row], choices[row]
        probability, has_candidate = choice["probability"], choice["entity"] != ABSENT
        is_given = spot["reason"] == GIVEN
        if spot["end"] > end:
            continue
        if has_candidate and probability >= threshold:
            verdicts[row] = _LINK
            ranks[row] = -1 - probability - _WORD_BONUS * spot["words"] * (probability > 0.3)
        elif has_candidate and probability >= model_threshold:
            verdicts[row], ranks[row] = _DOUBTFUL_LINK, -0.5 - probability / 4
        elif is_given or (nil and spot["probability"] >= _LEAST_NIL):
            is_nil = is_given or _nil_probability(spot, choice) >= probability
            verdicts[row], ranks[row] = _NIL if is_nil else _DOUBTFUL_LINK, -spot["probability"] / 2


@kernel
def _report(
    spots: Array, choices: Array, verdicts: Array, order: Array, tokens: int, is_given: bool
) -> Array:
    is_taken, is_kept = np.zeros(tokens, np.bool_), np.zeros(len(spots), np.bool_)
    for row in order:
        is_kept[row] = spots[row]["reason"] == GIVEN if is_given else verdicts[row] != _NO_MENTION
        for token in range(spots[row]["first"], spots[row]["last"] + 1):
            is_kept[row] &= is_given or not is_taken[token]
        for token in range(spots[row]["first"], spots[row]["last"] + 1):
            is_taken[token] |= is_kept[row]
    results, count = np.empty(len(spots), RESULT), 0
    for row in range(len(spots)):
        spot, choice, verdict = spots[row], choices[row], verdicts[row]
        if is_kept[row] and (is_given or verdict != _DOUBTFUL_LINK):
            result, confidence = results[count], 0.0
            if verdict == _LINK:
                confidence = choice["probability"]
            elif verdict == _NIL:
                confidence = _nil_probability(spot, choice)
            result["spot"], result["start"], result["end"] = row, spot["start"], spot["end"]
            result["entity"] = choice["entity"] if verdict == _LINK else ABSENT
            result["confidence"] = np.rint(confidence * 1e4) / 1e4
            count += 1
    return results[:count]


def decode(
    spots: Array, choices: Array, window: Window, options: LinkOptions, model_threshold: float
) -> Array:
    """Return the window's given spots, or else its best ones that do not overlap, in the text's order.

    A link below the threshold is left out. If its span was given, it has no entity and no confidence.
    """
    threshold = model_threshold if options.confidence is None else float(options.confidence)
    verdicts, ranks = np.zeros(len(spots), np.uint8), np.zeros(len(spots))
    _judge(spots, choices, window.end, threshold, model_threshold, options.nil, verdicts, ranks)
    order = ranks.argsort(kind="stable")
    return _report(spots, choices, verdicts, order, len(window.tokens), window.given is not None)
