"""Fits a selector with scikit-learn, and turns it into the arrays that `ranking.selectors` reads."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from lodlink.core.compiled import Array
from lodlink.linker.ranking.selectors import Selector

_LAYERS = (64, 32)
_BATCH = 512
_DECAY = 0.4
_RATES = (3e-3, 3e-3, 2e-3, 2e-3, 1e-3, 1e-3, 5e-4, 2e-4)
_FEWEST_STEPS_PER_RATE = 150
_SVM_ROWS = 12_000
# Decay leaves the weights of dead units subnormal, and those are slow to multiply.
_NEGLIGIBLE = 1e-6


def _standardised(matrix: Array) -> tuple[Array, Array, Array]:
    # The floor keeps a feature that training hardly saw from swamping the others in use.
    mean, scale = matrix.mean(axis=0, dtype=float), 1 / np.maximum(matrix.std(axis=0, dtype=float), 0.03)
    scale[matrix.min(axis=0) == matrix.max(axis=0)] = 0
    is_flag = ((matrix == 0) | (matrix == 1)).all(axis=0)
    scale[is_flag] = scale[is_flag].clip(max=2.5)
    mean, scale = mean.astype(np.float32), scale.astype(np.float32)
    return (matrix - mean) * scale, mean, scale


def _fit_network(matrix: Array, labels: Array, weights: Array) -> Selector:
    scaled, mean, scale = _standardised(matrix)
    network = MLPClassifier(
        _LAYERS,
        alpha=_DECAY,
        batch_size=min(_BATCH, len(matrix)),
        random_state=0,
        warm_start=True,
        n_iter_no_change=10**6,
    )
    epochs = 1 + _FEWEST_STEPS_PER_RATE * network.batch_size // len(matrix)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for seed, rate in enumerate(_RATES):
            network.set_params(learning_rate_init=rate, max_iter=epochs, random_state=seed).fit(
                scaled, labels, weights
            )
    first = network.coefs_[0] * scale[:, None]
    layers = zip(
        [first, *network.coefs_[1:]],
        [network.intercepts_[0] - mean @ first, *network.intercepts_[1:]],
        strict=True,
    )
    return {
        f"{name}{depth}": np.ascontiguousarray(array * (np.abs(array) > _NEGLIGIBLE), np.float32)
        for depth, layer in enumerate(layers)
        for name, array in zip(("weights", "bias"), layer, strict=True)
    }


def _fit_svm(matrix: Array, labels: Array, weights: Array) -> Selector:
    """An RBF machine on a sample, as its cost is quadratic. Platt's method gives it odds."""
    scaled, mean, scale = _standardised(matrix)
    order = np.random.default_rng(0).permutation(len(matrix))
    sample, held_out = order[:_SVM_ROWS], order[-_SVM_ROWS:]
    gamma = 0.5 / matrix.shape[1]
    machine = SVC(C=3, gamma=gamma).fit(scaled[sample], labels[sample], weights[sample])
    platt = LogisticRegression().fit(
        machine.decision_function(scaled[held_out])[:, None], labels[held_out], weights[held_out]
    )
    slope, vectors = platt.coef_[0, 0], (machine.support_vectors_ * np.sqrt(gamma)).astype(np.float32)
    return {
        "mean": mean,
        "scale": scale * np.float32(np.sqrt(gamma)),
        "vectors": vectors,
        "squares": (vectors**2).sum(axis=1),
        "weights": (machine.dual_coef_[0] * slope).astype(np.float32),
        "bias": np.array(machine.intercept_[0] * slope + platt.intercept_[0], np.float32),
    }


def _fit_trees(matrix: Array, labels: Array, weights: Array) -> Selector:
    booster = HistGradientBoostingClassifier(
        max_iter=250, max_features=0.3, l2_regularization=1, early_stopping=False, random_state=0
    )
    booster.fit(matrix, labels, weights)
    # scikit-learn has no public view of these trees.
    trees = [tree.nodes for (tree,) in booster._predictors]
    sizes = [len(tree) for tree in trees]
    roots, nodes = np.cumsum(sizes) - sizes, np.concatenate(trees)
    return {
        "roots": roots,
        "columns": np.where(nodes["is_leaf"], -1, nodes["feature_idx"]),
        "values": np.where(nodes["is_leaf"], nodes["value"], nodes["num_threshold"]),
        "children": np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None],
        "bias": np.array(booster._baseline_prediction.item(), np.float32),
    }


FITTERS: dict[str, Callable[[Array, Array, Array], Selector]] = {
    "mlp": _fit_network,
    "svm": _fit_svm,
    "trees": _fit_trees,
}
