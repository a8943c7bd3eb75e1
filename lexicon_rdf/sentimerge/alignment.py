"""Put the sources side by side, in a table with a row for each word and a column for each source."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from lodlink.lexicon_rdf.lexicon import ANY_PART_OF_SPEECH, Floats, SourceLexicon, Word


class Alignment(NamedTuple):
    """The scores of all sources in one table."""

    words: list[Word]
    scores: Floats
    """NaN where a source lacks the word."""
    unspecified: npt.NDArray[np.int8]
    """The group of a score that is only a direction, else zero."""
    forms: dict[Word, set[str]]


def align(sources: Sequence[SourceLexicon]) -> Alignment:
    """Line the sources up. A score without a part of speech holds for each that other sources give."""
    numbers: dict[Word, int] = defaultdict(count().__next__)
    rows = [np.fromiter(map(numbers.__getitem__, source.scores), int) for source in sources]
    # The last row stays empty.
    scores = np.full((len(numbers) + 1, len(sources)), np.nan)
    unspecified = np.zeros(scores.shape, np.int8)
    for column, source in enumerate(sources):
        scores[rows[column], column] = np.fromiter(source.scores.values(), float)
        unspecified[[numbers[word] for word in source.unspecified], column] = list(
            source.unspecified.values()
        )
    tagged = {lemma for lemma, tag in numbers if tag}
    words = sorted((word for word in numbers if word[1] or word[0] not in tagged), key="\0".join)
    untagged = [(lemma, ANY_PART_OF_SPEECH) for lemma, _ in words]
    own, bare = (np.fromiter(map(numbers.get, keys, repeat(-1)), int) for keys in (words, untagged))
    lacks = np.isnan(scores[own])
    scores, unspecified = (np.asfortranarray(np.where(lacks, x[bare], x[own])) for x in (scores, unspecified))
    return Alignment(words, scores, unspecified, _gather_forms(sources, words, untagged))


def _gather_forms(
    sources: Sequence[SourceLexicon], words: list[Word], untagged: list[Word]
) -> dict[Word, set[str]]:
    forms: dict[Word, set[str]] = defaultdict(set)
    for source in sources:
        for word, others in source.forms.items():
            forms[word] |= others
    return {
        word: forms[word] | forms[bare]
        for word, bare in zip(words, untagged, strict=True)
        if forms and (forms.get(word) or forms.get(bare))
    }
