"""SentiMerge (Emerson and Declerck; TrendMiner D2.3.2, chapter 5): many lexicons into one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lodlink.core.errors import InputError
from lodlink.core.language_tags import language_tag
from lodlink.lexicon_rdf.lexicon import Floats, Lexicon, SourceLexicon
from lodlink.lexicon_rdf.sentimerge.alignment import align
from lodlink.lexicon_rdf.sentimerge.copies import find_copies
from lodlink.lexicon_rdf.sentimerge.gaussian import fit_variances, posterior
from lodlink.lexicon_rdf.sentimerge.rescaling import (
    fill_unspecified,
    fit_exponents,
    raise_to,
    root_mean_squares,
    rounding_noise,
)


class SourceFit(NamedTuple):
    """What the merge learned about a source."""

    name: str
    words: int
    """The merged entries that it scores. Without parts of speech, one row may score several."""
    shared_words: int
    """The words that another source scores independently."""
    scale: float
    exponent: float
    variance: float
    agreement: float
    """Among the shared polar words, the share whose direction is that of the other sources, or NaN."""
    copied: dict[str, int]
    """By the name of another source, how many scores were copied from it. A copied score counts once."""


class Merge(NamedTuple):
    """A merged lexicon, and the model that was fitted to make it."""

    lexicon: Lexicon
    prior_variance: float
    sources: list[SourceFit]


def merge(
    sources: Sequence[SourceLexicon], language: str, *, power_law: bool = False, discount_copies: bool = True
) -> Merge:
    """Rescale the sources, estimate how noisy each is, and give each word its posterior polarity."""
    language, names = language_tag(language), [source.name for source in sources]
    if not sources or len(set(names)) < len(names):
        raise InputError("a merge needs one or more sources, each with a name of its own")
    words, scores, groups, forms = align(sources)
    is_direction = groups > 0
    copies = find_copies(scores, is_direction) if discount_copies else []
    counts, is_independent = np.ones_like(scores, bool), np.ones_like(scores, bool)
    for copy in copies:
        counts[copy.repeated, copy.copier] = False
        # What is left of the overlap is where the two differ, which is no fair sample of the copier.
        is_independent[copy.shared, copy.copier] = False

    exponents = np.ones(len(sources))
    if power_law:
        exponents = fit_exponents(np.where(counts, scores, np.nan), is_direction)
        scores = raise_to(scores, exponents)
    scales = root_mean_squares(np.where(counts, scores, np.nan), is_direction)
    scores = fill_unspecified(scores / scales, groups)
    counted, independent = np.where(counts, scores, np.nan), np.where(is_independent, scores, np.nan)
    variances = fit_variances(independent, rounding_noise(counted, is_direction))
    sentiment, weight = posterior(counted, variances)

    present = ~np.isnan(independent)
    shared = present & (present.sum(1) > 1)[:, None]
    agreements = _agreements(independent)
    fits = [
        SourceFit(
            name=source.name,
            words=int(np.count_nonzero(~np.isnan(scores[:, column]))),
            shared_words=int(shared[:, column].sum()),
            scale=float(scales[column]),
            exponent=float(exponents[column]),
            variance=float(variances.noise[column]),
            agreement=agreements[column],
            copied={
                names[copy.original]: int(copy.repeated.sum()) for copy in copies if copy.copier == column
            },
        )
        for column, source in enumerate(sources)
    ]
    lexicon = Lexicon(language, words, sentiment, weight, forms, dict(zip(names, scores.T, strict=True)))
    return Merge(lexicon, variances.prior, fits)


def _agreements(scores: Floats) -> list[float]:
    own = np.nan_to_num(scores)
    products = own * (own.sum(1, keepdims=True) - own)
    agreeing, polar = (products > 0).sum(0), (products != 0).sum(0)
    return (agreeing / np.where(polar > 0, polar, np.nan)).tolist()
