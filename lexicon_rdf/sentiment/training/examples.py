"""Training examples: passages with the right answer for each of their targets."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.document import Document
from lodlink.core.tokens import tokenize
from lodlink.lexicon_rdf.sentiment.scorer import Scorer
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages, split

HINTS = 32
_HIDDEN_RATED_WORDS, _HIDDEN_WORDS = 0.15, 0.02


class Example(NamedTuple):
    passage: Passages
    answers: Array
    """For each target, the probabilities of negative, neutral and positive. All zero where none is known."""
    hints: Array | None = None
    """For each token, `HINTS` numbers that sum up the deep model's state there."""


def examples_of(
    documents: Iterable[Document], scorer_of: Callable[[str], Scorer | None]
) -> Iterator[Example]:
    """Yield the passages that annotation would read, with the opinions that the mentions carry."""
    for document in documents:
        if not (scorer := scorer_of(document.language or "")):
            continue
        passages, rows = scorer.passages(document, tokenize(document.text))
        answers = np.zeros((len(passages.targets), 3), np.float32)
        for row, mention in zip(rows, document.mentions, strict=True):
            if mention.opinion:
                answers[row] = np.eye(3)[mention.opinion.direction + 1]
        for passage in split(passages):
            yield Example(passage, answers[: len(passage.targets)])
            answers = answers[len(passage.targets) :]


def hidden_at_random(is_rated: Array, random: np.random.Generator) -> Array:
    """Choose words to hide. A model that must do without a rated word learns to heed the lexicon."""
    return random.random(is_rated.shape) < np.where(is_rated, _HIDDEN_RATED_WORDS, _HIDDEN_WORDS)
