"""Selectors: from a pair's scores to the probability that it is right. Each is a few plain arrays."""

from collections.abc import Callable, Mapping

import numpy as np

from lodcore.compiled import Array, kernel

Selector = Mapping[str, Array]


@kernel
def _layer(inputs: Array, weights: Array, bias: Array, floor: float) -> Array:
    """Return `max(inputs @ weights + bias, floor)`, on one core. Further columns of `inputs` are not read."""
    outputs = np.empty((len(inputs), len(bias)), np.float32)
    for row in range(len(inputs)):
        output = outputs[row]
        for unit in range(len(bias)):
            output[unit] = bias[unit]
        for column in range(len(weights)):
            value = inputs[row, column]
            if value != 0:
                for unit in range(len(bias)):
                    output[unit] += value * weights[column, unit]
        for unit in range(len(bias)):
            output[unit] = max(output[unit], np.float32(floor))
    return outputs


def _network(selector: Selector, matrix: Array) -> Array:
    hidden = _layer(
        _layer(matrix, selector["weights0"], selector["bias0"], 0.0),
        selector["weights1"],
        selector["bias1"],
        0.0,
    )
    return _layer(hidden, selector["weights2"], selector["bias2"], -30.0).reshape(-1)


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


def _single_score(selector: Selector, matrix: Array) -> Array:
    """A baseline: whichever pair leads in one column wins. Without a column, chance decides."""
    column = int(selector["column"])
    values = matrix[:, column] if column >= 0 else np.random.default_rng(len(matrix)).random(len(matrix))
    return np.asarray(np.arcsinh(values) / 4 + 3, np.float32)


_LOG_ODDS: dict[str, Callable[[Selector, Array], Array]] = {
    "mlp": _network,
    "svm": _svm,
    "trees": _trees,
    "single": _single_score,
}


@kernel
def _share_out(odds: Array, bounds: Array) -> Array:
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
    return _share_out(_LOG_ODDS[kind](selector, matrix), bounds)
