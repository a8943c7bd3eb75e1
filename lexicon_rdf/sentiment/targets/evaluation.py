"""Scores the opinions on mentions against gold."""

from collections.abc import Iterable
from typing import NamedTuple

from lodlink.core.document import LABELS, Document


class WrongOpinion(NamedTuple):
    """A target whose label is not the gold's."""

    document: str | None
    start: int
    end: int
    text: str
    expected: str
    found: str


class SentimentEvaluation(NamedTuple):
    """How a sentiment model did on one gold file or folder."""

    gold: str
    """The name of the file or folder."""
    targets: int
    macro_f1: float
    """The mean F1 of the labels that the gold or the model uses."""
    accuracy: float
    opposite: float
    """The share of all targets that got the opposite sign."""
    f1: dict[str, float]
    """By label."""
    errors: tuple[WrongOpinion, ...]

    def figures(self) -> dict[str, str | float | None]:
        """Return all but the errors as one row of a table."""
        row = {name: getattr(self, name) for name in ("gold", "targets", "macro_f1", "accuracy", "opposite")}
        return row | {f"{label}_f1": self.f1.get(label) for label in LABELS}


def compare(name: str, pairs: Iterable[tuple[Document, Document]]) -> SentimentEvaluation:
    """Compare each gold document with its scored copy. A target that got no opinion counts as neutral."""
    labels, errors = [], []
    for gold, scored in pairs:
        for key, mention in zip(gold.mentions, scored.mentions, strict=True):
            if key.opinion:
                expected, found = key.opinion.label, mention.opinion.label if mention.opinion else "neutral"
                labels.append((expected, found))
                if expected != found:
                    errors.append(WrongOpinion(gold.id, key.start, key.end, key.text, expected, found))
    f1 = {
        label: 2 * labels.count((label, label)) / uses
        for label in LABELS
        if (uses := sum(pair.count(label) for pair in labels))
    }
    opposite = sum("neutral" not in (error.expected, error.found) for error in errors)
    accuracy = 1 - len(errors) / len(labels)
    return SentimentEvaluation(
        name, len(labels), sum(f1.values()) / len(f1), accuracy, opposite / len(labels), f1, tuple(errors)
    )
