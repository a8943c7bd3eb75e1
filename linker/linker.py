"""The linker: a document in, its mentions out."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linker.context import choose
from linker.features import NAMES, SCORES
from linker.index.reader import Index
from linker.languages import DEFAULT_LANGUAGE, load_language
from linker.model import Model
from linker.options import LinkOptions
from linker.passages import Window, split_document
from linker.passes import LEAST_MENTION, Passes, Scored, favour_handles, tagged_spots
from linker.search import search
from linker.selectors import select
from linker.spotting import prepare
from lodcore.compiled import Array, kernel
from lodcore.document import Candidate, Document, Mention
from lodcore.hashing import ABSENT
from ontology.classes import class_iri
from ontology.iri import respell

_SHOWN_COLUMNS = [NAMES.index(score) for score in SCORES]
# These are kept as the logarithm of 1 plus the score.
_IS_LOGARITHM = np.isin(list(SCORES), ("uri_frequency", "structural"))
_LEAST_NIL = 0.5
_MOST_CARRIED = 40


@kernel
def _apart(spots: Array, order: Array, tokens: int) -> Array:
    """Go through spots in `order`, and return in the order of the text those that overlap no earlier one."""
    is_taken, is_kept = np.zeros(tokens, np.bool_), np.zeros(len(spots), np.bool_)
    for row in order:
        is_kept[row] = True
        for token in range(spots[row]["first"], spots[row]["last"] + 1):
            is_kept[row] &= not is_taken[token]
        for token in range(spots[row]["first"], spots[row]["last"] + 1):
            is_taken[token] |= is_kept[row]
    return is_kept


class _Verdict(NamedTuple):
    spots: Array
    scored: Scored
    probabilities: Array
    choices: Array


class Linker:
    """Links text to one generation of a knowledge base. Safe to share between threads."""

    def __init__(self, index: Index, model: Model, *, projects: bool = True) -> None:
        """Without `projects`, biographies only widen the context. That serves the slides' experiment."""
        self.index, self.model, self._projects = index, model, projects

    @property
    def model_id(self) -> str:
        return self.model.identifier

    @property
    def entity_count(self) -> int:
        return len(self.index.entities)

    def entity(self, iri: str) -> Candidate | None:
        """Return the entity that an IRI stands for, with its classes and support."""
        number = self.index.number(iri)
        return None if number is None else self._candidate(number, 1.0, {})

    def canonical(self, iri: str) -> str:
        """Follow redirects and `owl:sameAs`. An unknown IRI is only respelled."""
        entity = self.entity(iri)
        return respell(iri) if entity is None else entity.iri

    def lookup(
        self,
        name: str,
        *,
        language: str | None = None,
        types: Sequence[str] = (),
        limit: int = 10,
        prefix: bool = False,
    ) -> list[Candidate]:
        """Return the entities that a name alone may stand for, the likeliest first."""
        found = search(self.index, name, language, _class_iris(types), limit, prefix)
        return [self._candidate(number, share, scores) for number, share, scores in found]

    def link(self, document: Document, tokens: Array, options: LinkOptions) -> tuple[Mention, ...]:
        """Return a document's mentions in the order of the text. Those that it has are only disambiguated."""
        mentions: list[Mention] = []
        for window in split_document(document, tokens, lambda: _latest_names(mentions)):
            mentions.extend(self._link_window(window, document, options))
        if document.mentions:
            return _as_given(document.mentions, mentions, document.text)
        if options.types:
            wanted = _class_iris(options.types)
            return tuple(mention for mention in mentions if not wanted.isdisjoint(mention.types))
        return tuple(mentions)

    def _judge(self, window: Window, language_code: str, lists_all: bool) -> _Verdict:
        language, model = load_language(language_code), self.model
        passage = prepare(window.points, window.tokens, language)
        spots = tagged_spots(passage, language, self.index, model.tagger, window.given)
        favour_handles(spots, window.biographies)
        passes = Passes(passage, spots[spots["probability"] >= LEAST_MENTION], self.index)
        first = passes.first()
        first_probabilities = select(model.kind, model.first_pass, first.matrix, first.bounds)
        biographies = window.biographies if self._projects else ()
        second = passes.second(first, first_probabilities, biographies, keep_all=model.kind == "single")
        probabilities = select(model.kind, model.second_pass, second.matrix, second.bounds)
        choices = choose(passes.spots, second.pairs, probabilities)
        if lists_all:
            # The pruned candidates are scored only to be shown, so that asking for them changes no link.
            everything = passes.second(first, first_probabilities, biographies, keep_all=True)
            known = dict(zip(second.pairs.tolist(), probabilities.tolist(), strict=True))
            second, probabilities = (
                everything,
                np.array([known.get(pair, 0.0) for pair in everything.pairs.tolist()]),
            )
        return _Verdict(passes.spots, second, probabilities, choices)

    def _link_window(self, window: Window, document: Document, options: LinkOptions) -> Iterator[Mention]:
        verdict = self._judge(window, document.language or DEFAULT_LANGUAGE, options.candidates > 0)
        spots, choices = verdict.spots, verdict.choices
        threshold = self.model.threshold if options.confidence is None else options.confidence
        if self.model.kind == "single":
            # A baseline picks among the candidates and rejects none, so the tagger alone decides on spans.
            choices["probability"] = spots["probability"] * (choices["entity"] != ABSENT)
        is_linked = (choices["probability"] >= threshold) & (choices["entity"] != ABSENT)
        rows = np.flatnonzero(spots["end"] <= window.end)
        if window.given is None:
            rank = np.where(is_linked, 1 + choices["probability"], spots["probability"] * options.nil)[rows]
            order = (-rank).argsort(kind="stable")[: np.count_nonzero(rank >= _LEAST_NIL)]
            rows = np.flatnonzero(_apart(spots, rows[order], len(window.tokens)))
        text, entity, shift = document.text, self.index.entity, window.shift
        columns = (spots["start"], spots["end"], is_linked, choices["entity"], choices["probability"])
        for row, start, end, linked, number, probability in zip(
            rows.tolist(), *(column[rows].tolist() for column in columns), strict=True
        ):
            start, end = start + shift, end + shift
            candidates = self._candidates(verdict, row, options.candidates) if options.candidates else ()
            if linked:
                iri, types, support = entity(number)
                yield Mention(
                    start, end, text[start:end], iri, round(probability, 4), types, support, candidates
                )
            else:
                unknown = max(float(spots[row]["probability"] - choices[row]["total"]), 0.0)
                yield Mention(start, end, text[start:end], None, round(unknown, 4), candidates=candidates)

    def _candidates(self, verdict: _Verdict, row: int, most: int) -> tuple[Candidate, ...]:
        pairs, bounds, matrix = verdict.scored
        first, end = bounds[row], bounds[row + 1]
        best = first + (-verdict.probabilities[first:end]).argsort(kind="stable")[:most]
        shown = matrix[best][:, _SHOWN_COLUMNS].astype(float)
        shown[:, _IS_LOGARITHM] = np.expm1(shown[:, _IS_LOGARITHM])
        return tuple(
            self._candidate(
                int(pairs[pair]["entity"]),
                float(verdict.probabilities[pair]),
                dict(zip(SCORES, scores, strict=True)),
            )
            for pair, scores in zip(best, shown.round(4).tolist(), strict=True)
        )

    def _candidate(self, number: int, confidence: float, scores: dict[str, float]) -> Candidate:
        iri, types, support = self.index.entity(number)
        return Candidate(iri, round(confidence, 4), scores, types, support)


def _class_iris(names: Sequence[str]) -> frozenset[str]:
    return frozenset(map(class_iri, names))


def _latest_names(mentions: list[Mention]) -> list[str]:
    """Return the full names met last, by which a later window resolves short ones."""
    latest = (mention.text for mention in reversed(mentions[-50 * _MOST_CARRIED :]) if " " in mention.text)
    return list(dict.fromkeys(latest))[:_MOST_CARRIED]


def _as_given(given: Sequence[Mention], linked: list[Mention], text: str) -> tuple[Mention, ...]:
    """Give each given span, unchanged, the link of the tokens that it covers."""
    linked.sort(key=lambda mention: (mention.start, mention.end))
    starts = [mention.start for mention in linked]
    results = []
    for span in given:
        near = bisect_left(starts, span.start)
        overlapping = [
            other
            for other in linked[max(near - 8, 0) : near + 8]
            if other.start < span.end and span.start < other.end
        ]
        nearest = min(
            overlapping,
            key=lambda other: abs(other.start - span.start) + abs(other.end - span.end),
            default=Mention(0, 0, ""),
        )
        results.append(nearest._replace(start=span.start, end=span.end, text=text[span.start : span.end]))
    return tuple(results)
