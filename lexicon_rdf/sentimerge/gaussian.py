"""The Gaussian model (D2.3.2, section 5.5): each score is a word's true polarity plus its source's noise."""

from typing import NamedTuple

import numpy as np

from lodlink.lexicon_rdf.lexicon import Floats

# Rescaled scores have a mean square of 1, and published lexicons split it about so. These figures count as
# much as a few words: they decide where sources hardly overlap, and keep a variance from falling to zero.
TYPICAL_PRIOR, TYPICAL_NOISE, _TYPICAL_WORDS = 0.7, 0.3, 4


class Variances(NamedTuple):
    """The variance of the words' true polarities, and of the noise that sources add."""

    prior: float
    noise: Floats
    """One for each source."""


def fit_variances(scores: Floats, least_noise: Floats | None = None) -> Variances:
    """Maximise the likelihood of the words that two or more sources score. NaN stands for no score."""
    typical = np.array([TYPICAL_PRIOR] + [TYPICAL_NOISE] * scores.shape[1])
    scores = scores[(~np.isnan(scores)).sum(1) > 1]
    if not len(scores):
        return Variances(TYPICAL_PRIOR, typical[1:])
    from scipy.optimize import minimize

    present, values = (~np.isnan(scores)).astype(float), np.nan_to_num(scores)
    counts = np.append(len(scores), present.sum(0)) + _TYPICAL_WORDS
    squares = np.append(0, (values**2).sum(0)) + _TYPICAL_WORDS * typical

    def deviance(log_variances: Floats) -> tuple[float, Floats]:
        # The covariance is diagonal plus constant, so its inverse and determinant have closed forms.
        weights = np.exp(-log_variances)
        precision = weights[0] + present @ weights[1:]
        mean = values @ weights[1:] / precision
        total = counts @ log_variances + squares @ weights + np.log(precision).sum() - precision @ mean**2
        second_moment = mean**2 + 1 / precision
        errors = squares + np.append(second_moment.sum(), second_moment @ present - 2 * mean @ values)
        return total / len(scores), (counts - weights * errors) / len(scores)

    lowest = np.maximum(np.append(0, np.zeros(scores.shape[1]) if least_noise is None else least_noise), 1e-6)
    bounds = [(np.log(low), np.log(1e6)) for low in lowest]
    start = np.log(np.maximum(typical, lowest))
    best = minimize(deviance, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-10)
    return Variances(float(np.exp(best.x[0])), np.exp(best.x[1:]))


def posterior(scores: Floats, variances: Variances) -> tuple[Floats, Floats]:
    """Return each word's posterior mean and precision."""
    weights = 1 / variances.noise
    precision = 1 / variances.prior + ~np.isnan(scores) @ weights
    return np.nan_to_num(scores) @ weights / precision, precision
