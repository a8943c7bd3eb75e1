"""The steps from a passage to scored pairs. Linking and training both go through them."""

from typing import NamedTuple

import numpy as np

from linker import features
from linker.candidates import CANDIDATES, propose, score_entities, score_names
from linker.coherence import score_agreement, score_coherence
from linker.context import choose, find_antecedents, gather_context, widen
from linker.index.reader import Index
from linker.languages import Language
from linker.spotting import Passage, find_spots
from linker.tagger import Tagger, span_features, tag, trust_own_names
from linker.textual import TextVector, score_texts, vectorise
from lodcore.compiled import Array

LEAST_MENTION = 0.03
"""The tagger's probability below which a spot gets no candidates."""
_NO_PAIRS = np.zeros(0, features.PAIR)


class Scored(NamedTuple):
    """Pairs in the order of their spots, with their features."""

    pairs: Array
    bounds: Array
    matrix: Array


class Biography(NamedTuple):
    """Where a handle stands in a passage, and where its owner's biography does."""

    handle_start: int
    handle_end: int
    start: int
    end: int


def tagged_spots(
    passage: Passage, language: Language, index: Index, tagger: Tagger, given: Array | None = None
) -> Array:
    """Return a passage's spots with the tagger's verdicts. `given` spans are mentions whatever it says."""
    spots = find_spots(passage, index, given)
    tag(spots, span_features(spots, passage, language.tags, index, tagger.vocabulary), tagger)
    if given is None:
        trust_own_names(spots, passage)
    else:
        spots["probability"], spots["is_given"] = 1, 1
    return spots


def favour_handles(spots: Array, biographies: tuple[Biography, ...]) -> None:
    """A profile is evidence that its handle names somebody."""
    for biography in biographies:
        is_handle = (spots["start"] == biography.handle_start) & (spots["end"] == biography.handle_end)
        spots["probability"][is_handle] = np.maximum(spots["probability"][is_handle], 0.95)


class Passes:
    """Scores one passage's spots: first each alone, then each beside the first pass's choices."""

    def __init__(self, passage: Passage, spots: Array, index: Index) -> None:
        self.spots, self._passage, self._index = spots, passage, index
        self._text: TextVector = vectorise(passage, index.vectors)

    def _score_locally(self, pairs: Array) -> tuple[Array, Scored]:
        index, spots = self._index, self.spots
        scores, matrix = features.new_features(len(pairs))
        bounds = features.spot_bounds(pairs, len(spots))
        score_names(scores, matrix, pairs, bounds, spots, index.names)
        score_entities(
            scores, matrix, pairs, spots, self._passage, index.entities, index.strings, index.evidence
        )
        score_texts(scores, pairs, spots, self._text, index.vectors)
        features.fill_gaps(matrix, bounds, features.LOCAL_GAPS)
        return scores, Scored(pairs, bounds, matrix)

    def first(self) -> Scored:
        """Propose candidates and score them by name, text and class."""
        index = self._index
        return self._score_locally(
            propose(self.spots, self._passage, index.names, index.entities, index.strings, CANDIDATES)
        )[1]

    def second(
        self,
        first: Scored,
        probabilities: Array,
        biographies: tuple[Biography, ...] = (),
        keep_all: bool = False,
    ) -> Scored:
        """Drop the hopeless pairs, add those that the context suggests, and score them all again."""
        index, spots = self._index, self.spots
        choices = choose(spots, first.pairs, probabilities)
        context = gather_context(choices, index.in_links, index.relations)
        antecedents = find_antecedents(spots, choices, self._passage)
        projected = self._project(biographies, choices, antecedents) if biographies else _NO_PAIRS
        pairs, sources = widen(
            spots,
            first.pairs,
            first.bounds,
            probabilities,
            context,
            antecedents,
            projected,
            index.names,
            keep_all,
        )
        scores, scored = self._score_locally(pairs)
        score_coherence(
            scores,
            pairs,
            spots,
            context,
            index.entities,
            index.in_links,
            index.relations,
            index.vectors.topics,
        )
        score_agreement(scores, pairs, sources, probabilities, spots, choices, antecedents)
        features.fill_gaps(scored.matrix, scored.bounds, features.CONTEXT_GAPS)
        return scored

    def _project(self, biographies: tuple[Biography, ...], choices: Array, antecedents: Array) -> Array:
        """Make a biography's entities candidates of its handle, and the name that opens it its longer name."""
        spots, projected = self.spots, []
        for biography in biographies:
            handles = np.flatnonzero(
                (spots["start"] == biography.handle_start) & (spots["end"] == biography.handle_end)
            )
            inside = np.flatnonzero((spots["start"] >= biography.start) & (spots["end"] <= biography.end))
            if len(handles) == 0 or len(inside) == 0:
                continue
            projected += [
                (handles[0], entity) for entity in choices["entity"][inside[choices["anchor"][inside] >= 0]]
            ]
            names = inside[spots["start"][inside] == spots["start"][inside[0]]]
            if spots["start"][names[0]] == biography.start:
                antecedents[handles[0]] = names[
                    np.argmax(spots["probability"][names] + choices["confidence"][names])
                ]
        return np.array(projected, features.PAIR)
