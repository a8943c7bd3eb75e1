"""Fits the span tagger by stochastic gradient descent. scikit-learn has no embedding layer."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.tokens import tokenize
from lodlink.documents.gold import Gold
from lodlink.linker.mentions.tagger import FEATURE_ROWS, HIDDEN, OUTPUTS, Tagger, read_outputs
from lodlink.linker.text.languages import word_table

_EPOCHS = 4
_RATE, _OUTPUT_RATE = 0.05, 0.002
_DROPOUT = 0.33
_CLASS_WEIGHT = 0.7
_FEWEST_DOCUMENTS = 2


def common_words(corpus: Iterable[Gold]) -> Array:
    """Return a table of the words that occur outside of mentions, and mostly so. No name gets into it."""
    outside: Counter[int] = Counter()
    inside: Counter[int] = Counter()
    for gold in corpus:
        tokens = tokenize(gold.document.text)
        is_name = np.zeros(len(tokens), bool)
        for start, end, *_ in (*gold.document.mentions, *gold.ignored):
            is_name |= (tokens["start"] < end) & (tokens["end"] > start)
        outside.update(set(tokens["word"][~is_name].tolist()))
        inside.update(set(tokens["word"][is_name].tolist()))
    words = sorted(
        word for word, count in outside.items() if count >= max(_FEWEST_DOCUMENTS, inside[word] / 6)
    )
    return word_table(np.array(words, np.uint64), np.ones(len(words)))


@kernel
def _descend(
    features: Array,
    targets: Array,
    order: Array,
    embeddings: Array,
    squares: Array,
    output: Array,
    bias: Array,
    pace: float,
    seed: int,
) -> None:
    """Make one pass over the spots in `order`. A target is (is a mention, class or 0, weight)."""
    np.random.seed(seed)
    hidden, gradient = np.empty(HIDDEN, np.float32), np.empty(HIDDEN, np.float32)
    errors, kept = np.empty(OUTPUTS, np.float32), np.empty(features.shape[1], np.int64)
    for row in order:
        count = 0
        hidden[:] = 0.1
        for feature in features[row]:
            if feature and np.random.random() >= _DROPOUT:
                kept[count], count = feature, count + 1
                for unit in range(HIDDEN):
                    hidden[unit] += embeddings[feature, unit]
        for unit in range(HIDDEN):
            hidden[unit] = max(hidden[unit], np.float32(0))
        read_outputs(hidden, output, bias, errors)
        coarse = int(targets[row, 1])
        errors[0] -= targets[row, 0]
        errors[coarse] -= coarse > 0
        gradient[:] = 0
        for target in range(OUTPUTS if coarse else 1):
            error = np.float32(errors[target] * targets[row, 2] * (_CLASS_WEIGHT if target else 1))
            step = np.float32(_OUTPUT_RATE * pace) * error
            bias[target] -= step
            for unit in range(HIDDEN):
                gradient[unit] += error * output[target, unit] * (hidden[unit] > 0)
                output[target, unit] -= step * hidden[unit]
        square = np.float32(0)
        for unit in range(HIDDEN):
            square += gradient[unit] * gradient[unit] / HIDDEN
        for feature in kept[: count * (square > 1e-9)]:
            squares[feature] += square
            step = np.float32(_RATE * pace / np.sqrt(squares[feature]))
            for unit in range(HIDDEN):
                embeddings[feature, unit] -= step * gradient[unit]


def fit_tagger(features: Array, targets: Array, rows: Array, vocabulary: Array) -> Tagger:
    """Fit a tagger on the given rows of `features`."""
    random = np.random.default_rng(0)
    embeddings, squares = np.zeros((FEATURE_ROWS, HIDDEN), np.float32), np.full(FEATURE_ROWS, 0.5, np.float32)
    output, bias = random.normal(0, 0.3, (OUTPUTS, HIDDEN)).astype(np.float32), np.zeros(OUTPUTS, np.float32)
    for epoch in range(_EPOCHS):
        _descend(
            features,
            targets,
            random.permutation(rows),
            embeddings,
            squares,
            output,
            bias,
            1 - epoch / (_EPOCHS + 0.5),
            epoch,
        )
    # With no feature dropped, each must count for less.
    embeddings *= 1 - _DROPOUT
    step = max(float(np.abs(embeddings).max()) / 127, 1e-6)
    quantised = np.round(embeddings / step).astype(np.int8)
    return Tagger(
        vocabulary, quantised, np.full(HIDDEN, 0.1 / step, np.float32), output * np.float32(step), bias
    )
