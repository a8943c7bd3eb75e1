"""What the fast model reads: a step for each word of a passage, and a single step for each target."""

import numpy as np

from lodlink.core.compiled import Array, Struct, inner, kernel
from lodlink.core.hashing import ABSENT, find, mix
from lodlink.core.tokens import URL

STEP = np.dtype([("word", "i4"), ("shape", "i4"), ("listed", "f4"), ("polarity", "f4"), ("token", "i4")])
"""A row of the word vectors, a token's shape or `TARGET`, the lexicon's rating, and its first token."""
UNKNOWN = 0
"""The row of unknown words. The rows of the stand-ins follow it."""
TARGET = URL + 1
SHAPES = TARGET + 1
ENGLISH = 0


@inner
def _word(token: Struct, language: int, vocabulary: Array, word_table: Array, words: Array) -> int:
    """Return the row of a word, or else of its lemma, or else of the English word."""
    row = find(vocabulary, mix(token["word"], language))
    if row == ABSENT:
        entry = words[find(word_table, token["word"])]
        row = find(vocabulary, mix(entry["lower_lemma"] or entry["title_lemma"], language))
    if row == ABSENT:
        row = find(vocabulary, mix(token["word"], ENGLISH))
    return max(row, UNKNOWN)


@kernel
def passage_steps(
    tokens: Array,
    ratings: Array,
    targets: Array,
    language: int,
    vocabulary: Array,
    word_table: Array,
    words: Array,
) -> Array:
    """Return the steps of the one passage that the targets share.

    A name is never shown, so what the training texts said of it cannot decide.
    """
    position, stop = targets[0, 0], targets[0, 1]
    steps = np.zeros(stop - position + len(targets), STEP)
    count = target = 0
    while position < stop or target < len(targets):
        step = steps[count]
        step["token"] = position
        if target < len(targets) and targets[target, 2] <= position:
            step["shape"] = TARGET
            position, target = max(position, targets[target, 3]), target + 1
        else:
            token, rating = tokens[position], ratings[position]
            step["shape"], step["listed"], step["polarity"] = (
                token["shape"],
                rating["listed"],
                rating["polarity"],
            )
            if rating["stand_in"]:
                step["word"] = rating["stand_in"]
            elif not rating["is_hidden"]:
                step["word"] = _word(token, language, vocabulary, word_table, words)
            position += 1
        count += 1
    return steps[:count]
