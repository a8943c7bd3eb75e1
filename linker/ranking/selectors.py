"""Selectors: from a pair's scores to the probability that it is right. Each is a few plain arrays."""

from collections.abc import Callable, Mapping

import numpy as np

from lodlink.core.compiled import Array, inner, kernel

Selector = Mapping[str, Array]


@inner
def _layer(inputs: Array, weights: Array, bias: Array, outputs: Array, columns: Array) -> None:
    """Write `max(inputs @ weights + bias, 0)`. Half of the inputs are zero, and skipped."""
    count = 0
    for column in range(len(weights)):
        columns[count] = column
        count += inputs[column] != 0
    for unit in range(len(outputs)):
        outputs[unit] = bias[unit]
    for start in range(0, count - 3, 4):
        a, b, c, d = columns[start], columns[start + 1], columns[start + 2], columns[start + 3]
        in_a, in_b, in_c, in_d = inputs[a], inputs[b], inputs[c], inputs[d]
        for unit in range(len(outputs)):
            outputs[unit] += (
                in_a * weights[a, unit]
                + in_b * weights[b, unit]
                + in_c * weights[c, unit]
                + in_d * weights[d, unit]
            )
    for column in columns[count - count % 4 : count]:
        value = inputs[column]
        for unit in range(len(outputs)):
            outputs[unit] += value * weights[column, unit]
    for unit in range(len(outputs)):
        outputs[unit] = max(outputs[unit], np.float32(0))


@inner
def _forward(
    matrix: Array,
    weights: tuple[Array, ...],
    biases: tuple[Array, ...],
    hidden: Array,
    columns: Array,
    odds: Array,
) -> None:
    first, second = hidden[: len(biases[0])], hidden[len(biases[0]) :]
    for row in range(len(matrix)):
        _layer(matrix[row], weights[0], biases[0], first, columns)
        _layer(first, weights[1], biases[1], second, columns)
        odds[row] = biases[2][0]
        for unit in range(len(second)):
            odds[row] += second[unit] * weights[2][unit, 0]


@kernel
def _run_network(matrix: Array, weights: tuple[Array, ...], biases: tuple[Array, ...]) -> Array:
    odds, hidden = np.empty(len(matrix), np.float32), np.empty(len(biases[0]) + len(biases[1]), np.float32)
    _forward(matrix, weights, biases, hidden, np.empty(matrix.shape[1], np.uint16), odds)
    return odds


def _network(selector: Selector, matrix: Array) -> Array:
    """Two hidden layers, without BLAS, whose threads would fight with the other workers for the cores."""
    weights = selector["weights0"], selector["weights1"], selector["weights2"]
    return _run_network(matrix, weights, (selector["bias0"], selector["bias1"], selector["bias2"]))


def _svm(selector: Selector, matrix: Array) -> Array:
    scaled, vectors = (
        (matrix[:, : len(selector["mean"])] - selector["mean"]) * selector["scale"],
        selector["vectors"],
    )
    distances = (scaled**2).sum(axis=1)[:, None] - 2 * scaled @ vectors.T + selector["squares"]
    return np.asarray(np.exp(-distances) @ selector["weights"] + selector["bias"], np.float32)


@kernel
def _walk(matrix: Array, roots: Array, columns: Array, values: Array, children: Array) -> Array:
    odds = np.zeros(len(matrix), np.float32)
    for row in range(len(matrix)):
        for node in roots:
            while columns[node] >= 0:
                node = children[node, int(matrix[row, columns[node]] > values[node])]
            odds[row] += values[node]
    return odds


def _trees(selector: Selector, matrix: Array) -> Array:
    return (
        _walk(matrix, selector["roots"], selector["columns"], selector["values"], selector["children"])
        + selector["bias"]
    )


_LOG_ODDS: dict[str, Callable[[Selector, Array], Array]] = {
    "mlp": _network,
    "svm": _svm,
    "trees": _trees,
}


@kernel
def as_probabilities(odds: Array, bounds: Array) -> Array:
    """Turn pairs' log odds into probabilities, scaled down where a spot's would add up to more than 1."""
    probabilities = np.empty(len(odds), np.float32)
    for spot in range(len(bounds) - 1):
        total = 0.0
        for pair in range(bounds[spot], bounds[spot + 1]):
            probabilities[pair] = 1 / (1 + np.exp(-odds[pair]))
            total += probabilities[pair]
        for pair in range(bounds[spot], bounds[spot + 1]):
            probabilities[pair] /= max(total, 1.0)
    return probabilities


def select(kind: str, selector: Selector, matrix: Array, bounds: Array) -> Array:
    """Return each pair's probability. A spot's add up to at most 1; the rest is NIL or no mention."""
    return as_probabilities(_LOG_ODDS[kind](selector, matrix), bounds)
