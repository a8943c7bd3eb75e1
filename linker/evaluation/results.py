"""The results of evaluating the linker."""

from typing import NamedTuple


class Measures(NamedTuple):
    """Precision, recall, and their harmonic mean."""

    precision: float
    recall: float
    f1: float


class Mismatch(NamedTuple):
    """A place where the linker and the gold disagree."""

    document: str | None
    kind: str
    """`missed`, `spurious`, `wrong entity` or `wrong span`."""
    start: int
    end: int
    text: str
    expected: str | None
    found: str | None


class Evaluation(NamedTuple):
    """How the linker did on one gold file or folder."""

    gold: str
    """The name of the file or folder."""
    links: int
    """How many links the gold has."""
    strict: Measures
    """A link is right if its span and its entity are."""
    lenient: Measures
    """A link is right if its entity is, and its span overlaps the gold's."""
    accuracy: float
    """The share of gold mentions that are leniently right. A NIL is right if it is left unlinked."""
    gold_span_accuracy: float | None
    """With the gold's spans given, the share of its links whose entity is chosen. None without spans."""
    candidate_recall: float | None
    """With the gold's spans given, the share of its links whose entity is a candidate."""
    calibration_error: float | None
    """The mean gap between confidence and strict precision. None if nothing was linked."""
    errors: tuple[Mismatch, ...]

    def figures(self) -> dict[str, str | float | None]:
        """Return all but the errors as one row of a table."""
        return {
            "gold": self.gold,
            "links": self.links,
            **{f"strict_{measure}": value for measure, value in self.strict._asdict().items()},
            **{f"lenient_{measure}": value for measure, value in self.lenient._asdict().items()},
            "accuracy": self.accuracy,
            "gold_span_accuracy": self.gold_span_accuracy,
            "candidate_recall": self.candidate_recall,
            "calibration_error": self.calibration_error,
        }


class ConditionResult(NamedTuple):
    """How one system did with one use of posts' expansions, by the lenient measures."""

    gold: str
    system: str
    """`lodlink`, or the name of the one score by which a baseline chose."""
    condition: str
    precision: float
    recall: float
    f1: float
    accuracy: float
    mcnemar_p: float
    """The p-value of McNemar's test against the same system with no expansion."""
