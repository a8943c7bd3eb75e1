"""Case correction: where a text's capitals can be trusted, and what the rest of it says of a word."""

import numpy as np

from lodlink.core.compiled import Array, inner, kernel
from lodlink.core.hashing import new_table, slot_of
from lodlink.core.tokens import IN_TAG, LOWER, MIXED, STARTS_SENTENCE, TITLE, UPPER

# How a sentence is written
NORMAL, ALL_UPPER, ALL_LOWER, HEADLINE = range(4)
# How a word is written where that can be trusted
SEEN_LOWER, SEEN_CAPITALISED = 1, 2

CASING = np.dtype([("style", "u1"), ("elsewhere", "u1")])


@inner
def _style(tokens: Array, first: int, end: int) -> int:
    lower = upper = capitalised = long_lower = 0
    for position in range(first, end):
        token = tokens[position]
        if token["shape"] <= MIXED and not token["flags"] & IN_TAG and token["end"] - token["start"] > 1:
            lower += token["shape"] == LOWER
            long_lower += token["shape"] == LOWER and token["end"] - token["start"] > 3
            upper += token["shape"] == UPPER
            capitalised += position > first and (token["shape"] == TITLE or token["shape"] == MIXED)
    if upper >= 2 and upper > 3 * (lower + capitalised):
        return ALL_UPPER
    if lower and upper + capitalised == 0 and (first == end or tokens[first]["shape"] != TITLE):
        return ALL_LOWER
    return HEADLINE if capitalised >= 4 and long_lower == 0 else NORMAL


@kernel
def read_casing(tokens: Array) -> Array:
    """Return each token's sentence style, and how its word is written in mid-sentence elsewhere."""
    casing, seen = np.zeros(len(tokens), CASING), new_table(len(tokens))
    first = 0
    for end in range(1, len(tokens) + 1):
        if end == len(tokens) or tokens[end]["flags"] & STARTS_SENTENCE:
            style = _style(tokens, first, end)
            for position in range(first, end):
                casing[position]["style"] = style
                token = tokens[position]
                if style == NORMAL and position > first and token["shape"] <= MIXED:
                    slot = seen[slot_of(seen, token["word"])]
                    slot["key"] = token["word"]
                    slot["value"] += 1 if token["shape"] == LOWER else 1 << 16
                    casing[position]["elsewhere"] = 1
            first = end
    for position in range(len(tokens)):
        counts = seen[slot_of(seen, tokens[position]["word"])]["value"]
        if casing[position]["elsewhere"]:
            counts -= 1 if tokens[position]["shape"] == LOWER else 1 << 16
        casing[position]["elsewhere"] = SEEN_LOWER * (counts & 0xFFFF > 0) | SEEN_CAPITALISED * (
            counts >> 16 > 0
        )
    return casing
