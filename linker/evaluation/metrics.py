"""Scores links against gold, strictly and by the lenient measures of YODIE (TrendMiner D2.3.2, 3.5)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from lodlink.core.document import Mention
from lodlink.documents.gold import Gold
from lodlink.linker.evaluation.results import Measures, Mismatch

_CALIBRATION_BINS = 10


def measures(correct: int, found: int, expected: int) -> Measures:
    return Measures(
        correct / max(found, 1), correct / max(expected, 1), 2 * correct / max(found + expected, 1)
    )


def _overlap(first: Mention, second: Mention) -> bool:
    return first.start < second.end and second.start < first.end


@dataclass
class MatchCounts:
    """Counts how a corpus's links match its gold. A NIL in the gold counts for accuracy only."""

    canonical: Callable[[str], str]
    expected: int = 0
    found: int = 0
    exact: int = 0
    overlapping: int = 0
    outcomes: list[bool] = field(default_factory=list)
    """For each gold mention, NIL or not, whether it was leniently right."""
    confidences: list[tuple[float, bool]] = field(default_factory=list)
    errors: list[Mismatch] = field(default_factory=list)

    def add(self, gold: Gold, mentions: Iterable[Mention]) -> None:
        """Score one document's mentions."""
        links = [
            mention._replace(iri=self.canonical(mention.iri))
            for mention in mentions
            if mention.iri
            and not any(start < mention.end and mention.start < end for start, end in gold.ignored)
        ]
        if gold.entities is not None:
            self._add_sets({self.canonical(iri) for iri in gold.entities}, {link.iri for link in links})
            return
        self.found += len(links)
        exact, used, touched = set(), set(), set()
        for key in gold.document.mentions:
            iri = key.iri and self.canonical(key.iri)
            over = [link for link in links if _overlap(link, key)]
            # Of two links over one gold span, the paper judges accuracy by the first.
            self.outcomes.append(over[0].iri == iri if over else iri is None)
            if iri is None:
                continue
            right = [link for link in over if link.iri == iri and link not in used]
            same = [link for link in right if (link.start, link.end) == (key.start, key.end)]
            self.expected += 1
            exact.update(same[:1])
            used.update((same or right)[:1])
            touched.update(over)
            if not same:
                kind = "wrong span" if right else "wrong entity" if over else "missed"
                self._note(gold, kind, key, iri, (right or over)[0].iri if over else None)
        self.exact += len(exact)
        self.overlapping += len(used)
        self.confidences += [(link.confidence, link in exact) for link in links]
        for link in links:
            if link not in touched:
                self._note(gold, "spurious", link, None, link.iri)

    def _add_sets(self, expected: set[str], found: set[str | None]) -> None:
        self.expected += len(expected)
        self.found += len(found)
        self.exact += len(expected & found)
        self.overlapping += len(expected & found)
        self.outcomes += [iri in found for iri in sorted(expected)]

    def _note(self, gold: Gold, kind: str, span: Mention, expected: str | None, found: str | None) -> None:
        self.errors.append(Mismatch(gold.document.id, kind, span.start, span.end, span.text, expected, found))

    @property
    def strict(self) -> Measures:
        return measures(self.exact, self.found, self.expected)

    @property
    def lenient(self) -> Measures:
        return measures(self.overlapping, self.found, self.expected)

    @property
    def accuracy(self) -> float:
        return sum(self.outcomes) / max(len(self.outcomes), 1)

    @property
    def calibration_error(self) -> float | None:
        """The mean gap between the links' confidence and their strict precision, over ten bins."""
        if not self.confidences:
            return None
        confidence, is_right = np.array(self.confidences, float).T
        bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(confidence))


def given_span_figures(
    results: Iterable[tuple[Gold, Sequence[Mention]]], canonical: Callable[[str], str]
) -> tuple[float, float] | None:
    """Return the shares of gold links that were chosen, and that were candidates, for given spans."""
    outcomes = [
        (
            mention.iri == canonical(key.iri),
            any(candidate.iri == canonical(key.iri) for candidate in mention.candidates),
        )
        for gold, mentions in results
        for key, mention in zip(gold.document.mentions, mentions, strict=True)
        if key.iri
    ]
    if not outcomes:
        return None
    accuracy, recall = np.mean(outcomes, axis=0)
    return float(accuracy), float(recall)


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Return the exact two-sided p-value that two systems are equally accurate on the same mentions."""
    from scipy.stats import binomtest

    differing = [one for one, other in zip(first, second, strict=True) if one != other]
    return float(binomtest(sum(differing), len(differing)).pvalue) if differing else 1.0
