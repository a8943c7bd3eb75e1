"""The linker: runs the steps that find a document's mentions and link them to entities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.document import Candidate, Document, Mention
from lodlink.core.errors import InputError, LimitError
from lodlink.core.hashing import ABSENT
from lodlink.linker.entity_search import search
from lodlink.linker.index.reader import Index
from lodlink.linker.mentions.rules import Biography, likely_mentions, trust_concepts
from lodlink.linker.mentions.spotter import find_spots
from lodlink.linker.mentions.tagger import span_features, tag
from lodlink.linker.model import Model
from lodlink.linker.options import LinkOptions
from lodlink.linker.ranking.context import choose
from lodlink.linker.ranking.decoding import as_given, decode
from lodlink.linker.ranking.features import NAMES, SCORES
from lodlink.linker.ranking.passes import Passes, Scored, believe_own_names
from lodlink.linker.ranking.selectors import select
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, load_language
from lodlink.linker.text.passage import prepare
from lodlink.linker.text.windows import Window, split_document
from lodlink.ontology.classes import class_iri
from lodlink.ontology.iri import respell
from lodlink.ontology.vocab import DBO

_SHOWN_COLUMNS = [NAMES.index(score) for score in SCORES]
# These are kept as the logarithm of 1 plus the score.
_IS_LOGARITHM = np.isin(list(SCORES), ("uri_frequency", "structural"))
_MOST_CARRIED = 40
MOST_LISTED = 250_000
_NO_PROBABILITIES = np.zeros(0, np.float32)


class _Verdict(NamedTuple):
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
        wanted = _class_iris(options.types)
        for name in wanted - self.index.dbpedia_classes:
            if name.startswith(DBO):
                raise InputError(
                    f"no entity has the class {name}: check its spelling, or give your own class's IRI"
                )
        mentions: list[Mention] = []
        listed = 0
        for window in split_document(document, tokens, lambda: _latest_names(mentions)):
            found = self._link_window(window, document, options)
            mentions.extend(found)
            listed += sum(len(each.candidates) for each in found) if options.candidates else 0
            if listed > MOST_LISTED:
                raise LimitError(f"a document may list {MOST_LISTED} candidates: ask for fewer, or split it")
        if document.mentions:
            return as_given(document.mentions, mentions, document.text)
        if wanted:
            return tuple(mention for mention in mentions if not wanted.isdisjoint(mention.types))
        return tuple(mentions)

    def _link_window(self, window: Window, document: Document, options: LinkOptions) -> list[Mention]:
        language = load_language(document.language or DEFAULT_LANGUAGE)
        passage = prepare(window.points, window.tokens, language)
        spots = find_spots(passage, self.index, window.given, concepts=options.concepts)
        if len(spots):
            tagger = self.model.tagger
            tag(spots, span_features(spots, passage, language.tags, self.index, tagger.vocabulary), tagger)
            if options.concepts:
                trust_concepts(spots)
            spots, _ = likely_mentions(spots, passage, window.biographies)
        if len(spots) == 0:
            return []
        verdict = self._judge(Passes(passage, spots, self.index), window.biographies, options.candidates > 0)
        threshold = self.model.threshold if options.confidence is None else options.confidence
        results = decode(
            spots,
            verdict.choices,
            len(window.tokens),
            window.end,
            threshold,
            nil=options.nil,
            given=window.given is not None,
        )
        text, shift, entity, mentions = document.text, window.shift, self.index.entity, []
        listed = self._candidates(verdict, results["spot"], options.candidates) if options.candidates else {}
        for row, start, end, number, confidence in results.tolist():
            start, end = start + shift, end + shift
            iri, types, support = (None, (), 0) if number == ABSENT else entity(number)
            candidates = listed.get(row, ())
            mentions.append(Mention(start, end, text[start:end], iri, confidence, types, support, candidates))
        return mentions

    def _judge(self, passes: Passes, biographies: tuple[Biography, ...], lists_all: bool) -> _Verdict:
        model, is_baseline = self.model, self.model.kind == "single"
        biographies = biographies if self._projects else ()
        first = passes.first()
        if len(first.pairs) == 0:
            return _Verdict(first, _NO_PROBABILITIES, choose(passes.spots, first.pairs, _NO_PROBABILITIES))
        first_probabilities = select(model.kind, model.first_pass, first.matrix, first.bounds)
        second = passes.second(first, first_probabilities, biographies, keep_all=is_baseline)
        probabilities = select(model.kind, model.second_pass, second.matrix, second.bounds)
        passes.doubt_namesakes(second, probabilities)
        if self.index.has_own_names:
            probabilities = believe_own_names(second, probabilities)
        choices = choose(passes.spots, second.pairs, probabilities)
        if is_baseline:
            # A baseline picks among the candidates and rejects none, so the tagger alone decides on spans.
            choices["probability"] = passes.spots["probability"]
        if lists_all:
            # The pruned candidates are scored only to be shown, so that asking for them changes no link.
            survivors, known = second.pairs.view(np.int64), probabilities
            second = passes.second(first, first_probabilities, biographies, keep_all=True)
            _, was, now = np.intersect1d(survivors, second.pairs.view(np.int64), True, return_indices=True)
            probabilities = np.zeros(len(second.pairs), np.float32)
            probabilities[now] = known[was]
        return _Verdict(second, probabilities, choices)

    def _candidates(self, verdict: _Verdict, rows: Array, most: int) -> dict[int, tuple[Candidate, ...]]:
        """Return the likeliest candidates of some spots."""
        pairs, bounds, matrix = verdict.scored
        spots, is_wanted = pairs["spot"], np.zeros(len(bounds), bool)
        is_wanted[rows] = True
        ranks = np.arange(len(pairs)) - bounds[spots]
        best = np.lexsort((-verdict.probabilities, spots))[is_wanted[spots] & (ranks < most)]
        shown = matrix[best][:, _SHOWN_COLUMNS].astype(float)
        shown[:, _IS_LOGARITHM] = np.expm1(shown[:, _IS_LOGARITHM])
        listed: dict[int, tuple[Candidate, ...]] = {}
        for (row, number), probability, scores in zip(
            pairs[best].tolist(), verdict.probabilities[best].tolist(), shown.round(4).tolist(), strict=True
        ):
            candidate = self._candidate(number, probability, dict(zip(SCORES, scores, strict=True)))
            listed[row] = (*listed.get(row, ()), candidate)
        return listed

    def _candidate(self, number: int, confidence: float, scores: dict[str, float]) -> Candidate:
        iri, types, support = self.index.entity(number)
        return Candidate(iri, round(confidence, 4), scores, types, support)


def _class_iris(names: Sequence[str]) -> frozenset[str]:
    return frozenset(map(class_iri, names))


def _latest_names(mentions: list[Mention]) -> list[str]:
    """Return the full names met last, by which a later window resolves short ones."""
    latest = (mention.text for mention in reversed(mentions[-50 * _MOST_CARRIED :]) if " " in mention.text)
    return list(dict.fromkeys(latest))[:_MOST_CARRIED]
