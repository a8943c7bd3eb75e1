"""Lexical entries as pages show them: a word's polarities, or the entities that a name stands for."""

from itertools import islice
from math import ceil, sqrt
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode

from lodlink.lexicon_rdf.rdf.stored import Assessment, look_up
from lodlink.server.linked.terms import number_in
from lodlink.server.linked.view import Summary, View

_MOST_SENSES = 5_000
_SHOWN_SENSES = 25
_Z_95 = 1.96


class Plot(NamedTuple):
    """Each source's score against the merged one, on an axis from `-reach` to `reach`."""

    assessment: Assessment
    margin: float
    """Half of the merged polarity's 95% interval."""
    reach: int

    def place(self, score: float) -> float:
        """Return a score's place on the axis, in percent."""
        return round(50 + 50 * score / self.reach, 2)

    @property
    def ticks(self) -> range:
        step = ceil(self.reach / 4)
        return range(-(self.reach // step) * step, self.reach + 1, step)


class Name(NamedTuple):
    senses: list[tuple[Summary, float]]
    """The likeliest entities, each with the number of links that lead to it under this name."""
    total: float
    size: int
    times_linked: float | None
    times_seen: float | None


def plots(view: View, entry: NamedNode) -> list[Plot]:
    """Return a plot for each lexicon that assesses an entry."""
    lemma = view.value(entry, "ontolex:canonicalForm", "ontolex:writtenRep")
    is_assessed = view.value(entry, "ontolex:sense", "ll:mergedAssessment") is not None
    if not (is_assessed and isinstance(lemma, Literal)):
        return []
    found = look_up(view.dataset.store, lemma.value, lemma.language)
    return [_plot(assessment) for assessment in found if assessment.entry == entry.value]


def _plot(assessment: Assessment) -> Plot:
    margin = _Z_95 * sqrt(abs(assessment.variance))
    extremes = (2, abs(assessment.polarity) + margin, *map(abs, assessment.sources.values()))
    return Plot(assessment, margin, ceil(max(extremes)))


def name_entry(view: View, entry: NamedNode) -> Name | None:
    """Return the entities that an entry's senses refer to, or None if they refer to none."""
    counts: dict[NamedNode, float] = {}
    for sense in islice(view.objects(entry, "ontolex:sense"), _MOST_SENSES):
        if isinstance(entity := view.value(sense, "ontolex:reference"), NamedNode):
            counts[entity] = _highest(view, sense, "ll:anchorCount") or 0
    if not counts:
        return None
    likeliest = sorted(counts, key=lambda entity: (-counts[entity], entity.value))[:_SHOWN_SENSES]
    return Name(
        [(view.summary(view.redirect_target(entity)), counts[entity]) for entity in likeliest],
        sum(counts.values()),
        len(counts),
        _highest(view, entry, "ll:timesLinked"),
        _highest(view, entry, "ll:timesSeen"),
    )


def _highest(view: View, node: NamedNode, predicate: str) -> float | None:
    """Return the highest count, since each source that counts a thing gives its own."""
    return max(filter(None, map(number_in, view.objects(node, predicate))), default=None)
