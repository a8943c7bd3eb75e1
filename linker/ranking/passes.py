"""The two passes that compute the features of candidates. Linking and training both use them."""

from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.hashing import ABSENT
from lodlink.linker.index.layout import Graph, Names, Vectors
from lodlink.linker.index.reader import Index
from lodlink.linker.ranking import features
from lodlink.linker.ranking.candidates import CANDIDATES, propose, score_entities, score_names
from lodlink.linker.ranking.coherence import score_agreement, score_coherence
from lodlink.linker.ranking.context import Context, choose, find_antecedents, gather_context, widen
from lodlink.linker.ranking.textual import TextVector, score_texts, vectorise
from lodlink.linker.text import keys
from lodlink.linker.text.passage import ENGLISH_KEY, Passage
from lodlink.linker.text.windows import Biography

_OWN_NAME_BELIEF = 0.9
_VIA_SOUND = features.NAMES.index("via_sound")
_OWN_NAME_COLUMNS = [features.NAMES.index(name) for name in ("by_own", "commonness", "mention")]
_LONGER_UNKNOWN, _IS_PERSON = map(features.NAMES.index, ("longer_unknown", "is_person"))
_LEAST_DOUBT = 0.02
_NO_PAIRS = np.zeros(0, features.PAIR)


class Scored(NamedTuple):
    """Pairs in the order of their spots, with their features."""

    pairs: Array
    bounds: Array
    matrix: Array


def believe_own_names(scored: Scored, probabilities: Array) -> Array:
    """Give a name that the user added at least its share of the name's counts. The model decides the rest.

    No training can show the model such names: they may be like no title, on an entity that nothing links to.
    """
    factors = scored.matrix[:, _OWN_NAME_COLUMNS]
    least = _OWN_NAME_BELIEF * factors.prod(axis=1) * (1 - scored.matrix[:, _VIA_SOUND])
    spots = scored.pairs["spot"]
    return np.asarray(least + (1 - np.bincount(spots, least)[spots]) * probabilities, np.float32)


@kernel
def _fill_local(
    scores: Array,
    matrix: Array,
    pairs: Array,
    spots: Array,
    passage: Passage,
    text: TextVector,
    names: Names,
    entities: Array,
    strings: Array,
    evidence: Array,
    vectors: Vectors,
) -> Array:
    bounds = features.spot_bounds(pairs, len(spots))
    score_names(scores, matrix, pairs, bounds, spots, names)
    score_entities(scores, matrix, pairs, spots, passage, entities, strings, evidence)
    score_texts(scores, pairs, spots, text, vectors)
    features.fill_gaps(matrix, bounds, features.LOCAL_GAPS)
    return bounds


@kernel
def _fill_context(
    scores: Array,
    matrix: Array,
    pairs: Array,
    earlier_pairs: Array,
    probabilities: Array,
    spots: Array,
    context: Context,
    antecedents: Array,
    entities: Array,
    in_links: Graph,
    relations: Graph,
    topics: Array,
) -> Array:
    bounds = features.spot_bounds(pairs, len(spots))
    score_coherence(scores, pairs, spots, context, entities, in_links, relations, topics)
    score_agreement(scores, pairs, earlier_pairs, probabilities, spots, context.choices, antecedents)
    features.fill_gaps(matrix, bounds, features.ALL_GAPS)
    return bounds


class Passes:
    """Scores one passage's spots: first each alone, then each beside the first pass's choices."""

    def __init__(self, passage: Passage, spots: Array, index: Index) -> None:
        self.spots, self._passage, self.index = spots, passage, index
        self._text: TextVector = vectorise(passage, index.vectors)
        self._antecedents = np.zeros(0, np.int64)

    def _score_locally(self, pairs: Array) -> Scored:
        index, (scores, matrix) = self.index, features.new_features(len(pairs))
        tables = index.names, index.entities, index.strings, index.evidence, index.vectors
        bounds = _fill_local(scores, matrix, pairs, self.spots, self._passage, self._text, *tables)
        return Scored(pairs, bounds, matrix)

    def first(self) -> Scored:
        """Propose candidates and score them by name, text and class."""
        index = self.index
        return self._score_locally(
            propose(self.spots, self._passage, index.names, index.entities, index.strings, CANDIDATES)
        )

    def second(
        self,
        first: Scored,
        probabilities: Array,
        biographies: tuple[Biography, ...] = (),
        keep_all: bool = False,
    ) -> Scored:
        """Drop the hopeless pairs, add those that the context suggests, and score them all again."""
        index, spots = self.index, self.spots
        choices = choose(spots, first.pairs, probabilities)
        context = gather_context(choices, index.in_links, index.relations)
        antecedents = self._antecedents = find_antecedents(spots, choices, self._passage)
        projected = self._project(biographies, choices, antecedents) if biographies else _NO_PAIRS
        pairs, earlier_pairs, added = widen(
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
        scores, matrix = features.new_features(len(pairs))
        if len(first.matrix):
            first.matrix.take(earlier_pairs, 0, matrix, "clip")
        if len(added):
            matrix[earlier_pairs == ABSENT] = self._score_locally(added).matrix
        tables = index.entities, index.in_links, index.relations, index.vectors.topics
        bounds = _fill_context(
            scores, matrix, pairs, earlier_pairs, probabilities, spots, context, antecedents, *tables
        )
        return Scored(pairs, bounds, matrix)

    def doubt_namesakes(self, second: Scored, probabilities: Array) -> None:
        """After an unknown "Zorvan Merkel", "Merkel" is not Angela.

        In the training corpora an unknown full name is mostly another spelling, so the model misses this.
        Another spelling keeps its first letter, and a title such as "Coach" or "Frau" is a common word.
        """
        if self._antecedents.max() == ABSENT:
            return
        doubts = second.matrix[:, _LONGER_UNKNOWN] ** 2 * second.matrix[:, _IS_PERSON]
        passage, index, spelling = self._passage, self.index, np.zeros(keys.LONGEST_SPELLING, np.int32)
        for pair in np.flatnonzero(doubts * probabilities > _LEAST_DOUBT):
            row, entity = second.pairs[pair]
            longer = self.spots[self._antecedents[row]]
            length = keys.spell(passage.points, longer["start"], longer["end"], passage.letters, spelling)
            start, title_length = index.entities[entity]["spelling"]
            may_be_alike = not (length and title_length) or spelling[0] == index.strings[start]
            word = passage.words[longer["first"]]
            is_common = word["lower_lemma"] or (word["title_lemma"] and passage.language != ENGLISH_KEY)
            if not (may_be_alike or is_common):
                probabilities[pair] *= 1 - doubts[pair]

    def _project(self, biographies: tuple[Biography, ...], choices: Array, antecedents: Array) -> Array:
        """Make a biography's entities candidates of its handle, and its opening the longer name."""
        spots, projected = self.spots, []
        for biography in biographies:
            handles = np.flatnonzero(biography.is_handle(spots))
            inside = np.flatnonzero((spots["start"] >= biography.start) & (spots["end"] <= biography.end))
            if len(handles) == 0 or len(inside) == 0:
                continue
            projected += [
                (handles[0], entity) for entity in choices["entity"][inside[choices["member"][inside] >= 0]]
            ]
            names = inside[spots["start"][inside] == spots["start"][inside[0]]]
            if spots["start"][names[0]] == biography.start:
                antecedents[handles[0]] = names[
                    np.argmax(spots["probability"][names] + choices["confidence"][names])
                ]
        return np.array(projected, features.PAIR)
