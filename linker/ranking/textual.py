"""The textual scores: cosines between the passage's TF-IDF vector and a candidate's."""

from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, Integer, Struct, inner, kernel, prefetch
from lodlink.linker.index import layout
from lodlink.linker.index.layout import TOPICS, Vectors
from lodlink.linker.text import keys
from lodlink.linker.text.passage import Passage

_WEIGHTED_TERM = np.dtype([("term", "i4"), ("weight", "f4")])


class TextVector(NamedTuple):
    terms: Array
    """Each token's term, or -1."""
    weights: Array
    """A hash table of terms with their weights, at unit length."""
    topics: Array


@inner
def _slot(weights: Array, term: Integer) -> int:
    slot = term & (len(weights) - 1)
    while weights[slot]["term"] != term and weights[slot]["weight"] != 0:
        slot = (slot + 1) & (len(weights) - 1)
    return int(slot)


@kernel
def _vectorise(hashes: Array, vectors: Vectors) -> tuple[Array, Array, Array]:
    size = 1024
    while size < 8 * len(hashes):
        size *= 2
    terms, weights = np.full(len(hashes), -1, np.int64), np.zeros(size, _WEIGHTED_TERM)
    slots, count = np.empty(len(hashes), np.int64), 0
    for position in range(len(hashes)):
        if hashes[position]:
            term = terms[position] = np.int64(hashes[position]) & (len(vectors.idf) - 1)
            slots[count] = slot = _slot(weights, term)
            count += weights[slot]["weight"] == 0
            weights[slot]["term"] = term
            weights[slot]["weight"] += 1
    topics, square = np.zeros(TOPICS, np.float32), 1e-9
    for slot in slots[:count]:
        term = weights[slot]["term"]
        # The small constant keeps the slot of a word that is everywhere from looking free.
        weight = weights[slot]["weight"] = np.sqrt(weights[slot]["weight"]) * np.float32(
            vectors.idf[term] + 0.01
        )
        square += weight**2
        for topic in range(TOPICS):
            topics[topic] += weight * vectors.term_topics[term, topic]
    for slot in slots[:count]:
        weights[slot]["weight"] /= np.sqrt(square)
    normalise(topics)
    return terms, weights, topics


@inner
def normalise(topics: Array) -> None:
    square = 1e-9
    for topic in range(TOPICS):
        square += topics[topic] ** 2
    for topic in range(TOPICS):
        topics[topic] /= np.sqrt(square)


def vectorise(passage: Passage, vectors: Vectors) -> TextVector:
    """Return a passage's vector. A term counts by the root of its frequency."""
    return TextVector(*_vectorise(keys.term_hashes(passage.points, passage.tokens, passage.letters), vectors))


@inner
def topic_cosine(topics: Array, entity_topics: Array, entity: Integer) -> float:
    total = np.float32(0)
    for topic in range(TOPICS):
        total += topics[topic] * entity_topics[entity, topic]
    return float(total / 127)


@inner
def _cosine(weights: Array, place: Struct, entries: Array) -> float:
    total = np.float32(0)
    for position in range(place["start"], place["start"] + place["length"]):
        total += weights[_slot(weights, np.int64(entries[position] >> 8))]["weight"] * np.float32(
            entries[position] & 255
        )
    return float(total / 255)


@inner
def score_texts(scores: Array, pairs: Array, spots: Array, text: TextVector, vectors: Vectors) -> None:
    """Fill in the three cosines, the expanded one, and how much of the rest of the title is in the text."""
    for pair in range(len(pairs)):
        prefetch(vectors.rows, 4 * pairs[min(pair + 4, len(pairs) - 1)]["entity"])
        coming = pairs[min(pair + 2, len(pairs) - 1)]["entity"]
        prefetch(vectors.topics, coming * TOPICS)
        for kind in range(4):
            prefetch(vectors.entries, vectors.rows[4 * coming + kind]["start"])
            prefetch(vectors.entries, vectors.rows[4 * coming + kind]["start"] + 16)
        score, spot, entity = scores[pair], spots[pairs[pair]["spot"]], pairs[pair]["entity"]
        abstract = vectors.rows[4 * entity + layout.ABSTRACT_TEXT]
        score["has_abstract"] = abstract["length"] > 0
        score["abstract_similarity"] = _cosine(text.weights, abstract, vectors.entries)
        score["text_similarity"] = _cosine(
            text.weights, vectors.rows[4 * entity + layout.ALL_TEXT], vectors.entries
        )
        score["related_text_similarity"] = _cosine(
            text.weights, vectors.rows[4 * entity + layout.RELATED_TEXT], vectors.entries
        )
        score["expanded_similarity"] = topic_cosine(text.topics, vectors.topics, entity)
        title, rest, found = vectors.rows[4 * entity + layout.TITLE_TEXT], 0.0, 0.0
        for position in range(title["start"], title["start"] + title["length"]):
            term, weight = np.int64(vectors.entries[position] >> 8), (vectors.entries[position] & 255) / 255
            for token in range(spot["first"], spot["last"] + 1):
                weight *= text.terms[token] != term
            rest += weight
            found += weight * (text.weights[_slot(text.weights, term)]["weight"] != 0)
        score["title_rest"], score["title_overlap"] = rest, found / rest if rest else 0
