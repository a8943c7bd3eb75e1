"""What the rows of a lexicon file say about words."""

from collections.abc import Sequence
from typing import NamedTuple


class Observation(NamedTuple):
    """What one row of a source says about a word."""

    lemma: str
    tag: str
    score: float
    unspecified: int = 0
    """If not zero, the score is only a direction, 1 or -1. Words of one number share a strength."""
    forms: tuple[str, ...] = ()


class Observations(NamedTuple):
    """All that a file says, with a list for each field of `Observation`. The last two may be empty."""

    lemmas: Sequence[str]
    tags: Sequence[str]
    scores: Sequence[float]
    unspecified: Sequence[int] = ()
    forms: Sequence[tuple[str, ...]] = ()
