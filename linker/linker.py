"""The linker: runs the steps that find a document's mentions and link them to entities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.document import Candidate, Document, Mention
from lodlink.core.errors import InputError, LimitError
from lodlink.core.hashing import ABSENT
from lodlink.linker.entity_search import search
from lodlink.linker.given import with_given_spans
from lodlink.linker.index.reader import Description, Index
from lodlink.linker.mentions.rules import likely_mentions, trust_concepts
from lodlink.linker.mentions.spotter import find_spots
from lodlink.linker.mentions.tagger import span_features, tag
from lodlink.linker.model import Model
from lodlink.linker.options import LinkOptions
from lodlink.linker.ranking.decoding import decode
from lodlink.linker.ranking.features import NAMES, SCORES
from lodlink.linker.ranking.passes import Passes
from lodlink.linker.ranking.ranker import Ranker, Ranking
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, load_language
from lodlink.linker.text.passage import prepare
from lodlink.linker.text.tokenizing import tokenize_document
from lodlink.linker.text.windows import Window, split_document
from lodlink.ontology.classes import class_iri
from lodlink.ontology.iri import respell
from lodlink.ontology.vocab import DBO

_SHOWN_COLUMNS = [NAMES.index(score) for score in SCORES]
# These are kept as the logarithm of 1 plus the score.
_IS_LOGARITHM = np.isin(list(SCORES), ("uri_frequency", "structural"))
_MOST_CARRIED = 40
MOST_LISTED = 250_000
_NIL = Description()


class Linked(NamedTuple):
    """A document with its language and mentions, and its tokens for the steps that follow linking."""

    document: Document
    tokens: Array


class Linker:
    """Links text to one generation of a knowledge base. Safe to share between threads."""

    def __init__(self, index: Index, model: Model, ranker: Ranker | None = None) -> None:
        """Candidates are ranked by the model's own ranker, unless another is given."""
        self.index, self.model, self._ranker = index, model, ranker or model.ranker()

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

    def link(self, document: Document, options: LinkOptions, language: str | None = None) -> Linked:
        """Find and link a document's mentions, or link those that it has.

        Its language is its own, else `language`, else the one detected.
        """
        document, tokens = tokenize_document(document, language)
        return Linked(document._replace(mentions=self._mentions(document, tokens, options)), tokens)

    def _mentions(self, document: Document, tokens: Array, options: LinkOptions) -> tuple[Mention, ...]:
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
            return with_given_spans(document, mentions, self.index)
        if wanted:
            return tuple(mention for mention in mentions if not wanted.isdisjoint(mention.types))
        return tuple(mentions)

    def _link_window(self, window: Window, document: Document, options: LinkOptions) -> list[Mention]:
        code = document.language or DEFAULT_LANGUAGE
        language = load_language(code)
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
        passes = Passes(passage, spots, self.index)
        ranking = self._ranker.rank(passes, window.biographies, list_pruned=options.candidates > 0)
        results = decode(spots, ranking.choices, window, options, self.model.threshold)
        text, shift, describe, mentions = document.text, window.shift, self.index.describe, []
        listed = self._candidates(ranking, results["spot"], options.candidates) if options.candidates else {}
        for row, start, end, number, confidence in results.tolist():
            start, end = start + shift, end + shift
            iri, types, support, label, wikipedia, wikidata = (
                _NIL if number == ABSENT else describe(number, code)
            )
            candidates = listed.get(row, ())
            mentions.append(
                Mention(
                    start, end, text[start:end], iri, confidence, types, support, candidates, None,
                    label, wikipedia, wikidata,
                )
            )  # fmt: skip
        return mentions

    def _candidates(self, ranking: Ranking, rows: Array, most: int) -> dict[int, tuple[Candidate, ...]]:
        """Return the likeliest candidates of some spots."""
        pairs, bounds, matrix = ranking.scored
        spots, is_wanted = pairs["spot"], np.zeros(len(bounds), bool)
        is_wanted[rows] = True
        ranks = np.arange(len(pairs)) - bounds[spots]
        best = np.lexsort((-ranking.probabilities, spots))[is_wanted[spots] & (ranks < most)]
        shown = matrix[best][:, _SHOWN_COLUMNS].astype(float)
        shown[:, _IS_LOGARITHM] = np.expm1(shown[:, _IS_LOGARITHM])
        listed: dict[int, tuple[Candidate, ...]] = {}
        for (row, number), probability, scores in zip(
            pairs[best].tolist(), ranking.probabilities[best].tolist(), shown.round(4).tolist(), strict=True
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
