"""The fast model's network as compiled loops. `training/network.py` is the same network in PyTorch.

A two-way LSTM reads a passage once. Each target then takes the strongest evidence among the steps, which
learned gates weaken on its way there, as at the border of a clause.
"""

from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, inner, kernel
from lodlink.lexicon_rdf.sentiment.targets.steps import TARGET, passage_steps

# Constants, so that the compiler unrolls and vectorises the loops.
INPUTS, UNITS, EVIDENCE, GATES = 64, 48, 64, 4
FARTHEST = 8
"""Greater distances from the target count as this one."""
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)


class Weights(NamedTuple):
    """A matrix has a row for each input, and then one for its bias."""

    words: Array
    """In 8 bits."""
    word_scales: Array
    shapes: Array
    ratings: Array
    inputs: Array
    """To the gates of both directions of the LSTM."""
    forward: Array
    backward: Array
    evidence: Array
    """From a step's states to its evidence and its gates."""
    query: Array
    """From a target's states to what it looks for, and to the hidden layer."""
    distances: Array
    hidden: Array
    output: Array


@inner
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, which is right to four places and, unlike the library's, vectorises."""
    value = min(max(value, np.float32(-4.97)), np.float32(4.97))
    square = value * value
    above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
    below = np.float32(135135) + square * (
        np.float32(62370) + square * (np.float32(3150) + square * np.float32(28))
    )
    return value * above / below


@inner
def _sigmoid(value: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * value)


@inner
def _add_product(outputs: Array, inputs: Array, matrix: Array, rows: int, columns: int) -> None:
    """Add a vector times a matrix, eight rows at once, so that the sums stay in registers."""
    for row in range(0, rows, 8):
        a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
        e, f, g, h = inputs[row + 4], inputs[row + 5], inputs[row + 6], inputs[row + 7]
        for at in range(columns):
            outputs[at] += (
                a * matrix[row, at] + b * matrix[row + 1, at] + c * matrix[row + 2, at]
                + d * matrix[row + 3, at] + e * matrix[row + 4, at] + f * matrix[row + 5, at]
                + g * matrix[row + 6, at] + h * matrix[row + 7, at]
            )  # fmt: skip


@inner
def _affine(outputs: Array, inputs: Array, matrix: Array, rows: int, columns: int) -> None:
    for at in range(columns):
        outputs[at] = matrix[rows, at]
    _add_product(outputs, inputs, matrix, rows, columns)


@inner
def _embed(steps: Array, weights: Weights, vector: Array, gates: Array) -> None:
    for position in range(len(steps)):
        step = steps[position]
        word, shape, listed, polarity = step["word"], step["shape"], step["listed"], step["polarity"]
        scale = weights.word_scales[word]
        for at in range(INPUTS):
            vector[at] = (
                scale * np.float32(weights.words[word, at])
                + weights.shapes[shape, at]
                + max(listed, _ZERO) * weights.ratings[0, at]
                + max(-listed, _ZERO) * weights.ratings[1, at]
                + polarity * weights.ratings[2, at]
            )
        _affine(gates[position], vector, weights.inputs, INPUTS, 8 * UNITS)


@inner
def _recur(gates: Array, length: int, matrix: Array, side: int, cell: Array, states: Array) -> None:
    """Run the LSTM forwards on side 0, and backwards on side 1."""
    for unit in range(UNITS):
        cell[unit] = _ZERO
    for count in range(length):
        position = length - 1 - count if side else count
        own, state = gates[position, side * 4 * UNITS :], states[position, side * UNITS :]
        if count:
            _add_product(own, states[position + 2 * side - 1, side * UNITS :], matrix, UNITS, 4 * UNITS)
        for unit in range(UNITS):
            added = _sigmoid(own[unit]) * _tanh(own[2 * UNITS + unit])
            cell[unit] = _sigmoid(own[UNITS + unit]) * cell[unit] + added
        for unit in range(UNITS):
            state[unit] = _sigmoid(own[3 * UNITS + unit]) * _tanh(cell[unit])


@inner
def _pool(evidence: Array, length: int, target: int, query: Array, distances: Array, pooled: Array) -> None:
    """Keep the greatest of each kind of evidence. A gate governs its share of the kinds."""
    share = EVIDENCE // GATES
    for gate in range(GATES):
        for direction in (1, -1):
            position, reach = target, _ONE
            while 0 <= position < length:
                distance = min(max(position - target, -FARTHEST), FARTHEST) + FARTHEST
                for kind in range(gate * share, (gate + 1) * share):
                    value = evidence[position, kind] + query[kind] + distances[distance, kind]
                    pooled[kind] = max(pooled[kind], reach * value)
                # A step's gate stands between it and the one before.
                reach *= evidence[min(position + (direction > 0), length - 1), EVIDENCE + gate]
                position += direction


@kernel
def run_network(
    tokens: Array,
    ratings: Array,
    targets: Array,
    language: int,
    vocabulary: Array,
    word_table: Array,
    words: Array,
    weights: Weights,
) -> Array:
    """Return the logits of each target."""
    logits = np.empty((len(targets), 3), np.float32)
    first = 0
    while first < len(targets):
        stop = first + 1
        while (
            stop < len(targets)
            and targets[stop, 0] == targets[first, 0]
            and targets[stop, 1] == targets[first, 1]
        ):
            stop += 1
        steps = passage_steps(tokens, ratings, targets[first:stop], language, vocabulary, word_table, words)
        gates, states = (
            np.empty((len(steps), 8 * UNITS), np.float32),
            np.empty((len(steps), 2 * UNITS), np.float32),
        )
        evidence, scratch = (
            np.empty((len(steps), EVIDENCE + GATES), np.float32),
            np.empty((2, 2 * EVIDENCE), np.float32),
        )
        _read(steps, weights, gates, states, evidence, scratch, logits[first:stop])
        first = stop
    return logits


@inner
def _read(
    steps: Array,
    weights: Weights,
    gates: Array,
    states: Array,
    evidence: Array,
    scratch: Array,
    logits: Array,
) -> None:
    length, query, pooled = len(steps), scratch[0], scratch[1]
    _embed(steps, weights, pooled, gates)
    _recur(gates, length, weights.forward, 0, pooled, states)
    _recur(gates, length, weights.backward, 1, pooled, states)
    for position in range(length):
        _affine(evidence[position], states[position], weights.evidence, 2 * UNITS, EVIDENCE + GATES)
        for at in range(EVIDENCE, EVIDENCE + GATES):
            evidence[position, at] = _sigmoid(evidence[position, at])
    row, hidden = 0, query[EVIDENCE:]
    for position in range(length):
        if steps[position]["shape"] != TARGET:
            continue
        _affine(query, states[position], weights.query, 2 * UNITS, 2 * EVIDENCE)
        for kind in range(EVIDENCE):
            pooled[kind] = _ZERO
        _pool(evidence, length, position, query, weights.distances, pooled)
        _add_product(hidden, pooled, weights.hidden, EVIDENCE, EVIDENCE)
        for unit in range(EVIDENCE):
            hidden[unit] = max(hidden[unit], _ZERO)
        _affine(logits[row], hidden, weights.output, EVIDENCE, 3)
        row += 1
