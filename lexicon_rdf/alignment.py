"""The sources side by side: a row for each word and a column for each source."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from lexicon_rdf.lexicon import ANY_PART_OF_SPEECH, Floats, Source, Word


class Alignment(NamedTuple):
    words: list[Word]
    scores: Floats
    """NaN where a source lacks the word."""
    unspecified: npt.NDArray[np.int8]
    """The group of a score that is only a direction, else zero."""
    forms: dict[Word, set[str]]


def align(sources: Sequence[Source]) -> Alignment:
    """Line the sources up. A score without a part of speech holds for each that other sources give."""
    all_words: set[Word] = set().union(*(source.scores for source in sources))
    tagged = {lemma for lemma, tag in all_words if tag}
    words = sorted(word for word in all_words if word[1] or word[0] not in tagged)
    untagged = [(lemma, ANY_PART_OF_SPEECH) for lemma, _ in words]
    scores = np.empty((len(words), len(sources)), order="F")
    unspecified = np.zeros(scores.shape, np.int8, order="F")
    for column, source in enumerate(sources):
        keys = words
        if tagged and any(not tag for _, tag in source.scores):
            keys = [
                word if word in source.scores else bare for word, bare in zip(words, untagged, strict=True)
            ]
        scores[:, column] = np.fromiter(map(source.scores.get, keys, repeat(np.nan)), float, len(keys))
        if source.unspecified:
            unspecified[:, column] = list(map(source.unspecified.get, keys, repeat(0)))
    return Alignment(words, scores, unspecified, _gather_forms(sources, words, untagged))


def _gather_forms(sources: Sequence[Source], words: list[Word], untagged: list[Word]) -> dict[Word, set[str]]:
    forms: dict[Word, set[str]] = defaultdict(set)
    for source in sources:
        for word, others in source.forms.items():
            forms[word] |= others
    return {
        word: forms[word] | forms[bare]
        for word, bare in zip(words, untagged, strict=True)
        if forms.get(word) or forms.get(bare)
    }
