"""TF-IDF vectors of each entity's texts, and a low-rank form of them that brings in related terms."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.hashing import ABSENT
from lodlink.core.memory import release_memory
from lodlink.core.tokens import tokenize_all
from lodlink.linker.index import layout
from lodlink.linker.index.answers import IRI_TAG, TYPED_TAG, Answers
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.entities import Entities
from lodlink.linker.index.layout import RANGE, TOPICS
from lodlink.linker.index.rows import positions_in
from lodlink.linker.index.word_usage import Usage
from lodlink.linker.text import keys
from lodlink.linker.text.languages import DEFAULT_LANGUAGE

IDF_STEPS = 16
_KEPT_TERMS = {layout.TITLE_TEXT: 8, layout.ABSTRACT_TEXT: 24, layout.ALL_TEXT: 32, layout.RELATED_TEXT: 32}
_LONGEST_TEXT = 1200
_NEIGHBOURS = 6
_CHUNK = 100_000
# Fewer texts than this show nothing of which terms go together.
_FEWEST_FOR_TOPICS, _MOST_FOR_TOPICS = 5_000, 150_000


class _Pieces(NamedTuple):
    """Runs of weighted terms that add up to their owners' vectors, in the order of the owners."""

    owners: Array
    ranges: Array
    scales: Array


class Texts:
    """The terms of the entities' titles, abstracts and other text."""

    def __init__(self, entities: Entities) -> None:
        self.usage = Usage(entities.records)
        self._entities = entities
        self.terms = [np.zeros(0, np.uint32)]
        self.pieces = [np.zeros((0, 3), np.int32)]
        """Entity, kind of text and number of terms."""

    def add_titles(self, points: Array, tokens: Array, bounds: Array, owners: Array, language: str) -> None:
        self.usage.add_titles(tokens, bounds, owners)
        kind = layout.TITLE_TEXT if language == DEFAULT_LANGUAGE else layout.ALL_TEXT
        self._add(points, tokens, bounds, owners, kind)

    def read(self, answers: Answers) -> None:
        """Add the abstracts, and the values of all other text properties."""
        for subjects, abstracts, _ in answers.columns("abstracts"):
            for start in range(0, len(subjects), 5000):
                points, tokens, bounds = tokenize_all(
                    [text[:_LONGEST_TEXT] for text in abstracts[start : start + 5000]]
                )
                self.usage.add_prose(tokens)
                owners = self._entities.find_changed(subjects[start : start + 5000])
                self._add(points, tokens, bounds, owners, layout.ABSTRACT_TEXT)
        for subjects, values, tags in answers.columns("facts"):
            chosen = [tag not in (IRI_TAG, TYPED_TAG) for tag in tags]
            owners = self._entities.find_changed(list(compress(subjects, chosen)))
            self._add(
                *tokenize_all([text[:_LONGEST_TEXT] for text in compress(values, chosen)]),
                owners,
                layout.ALL_TEXT,
            )

    def _add(self, points: Array, tokens: Array, bounds: Array, owners: Array, kind: int) -> None:
        terms = keys.term_hashes(points, tokens, keys.letter_table())
        texts = np.repeat(np.arange(len(owners)), np.diff(bounds))
        is_kept = (terms != 0) & (owners[texts] != ABSENT)
        lengths = np.bincount(texts[is_kept], minlength=len(owners))
        self.terms.append(terms[is_kept])
        self.pieces.append(
            np.column_stack([owners, np.full(len(owners), kind), lengths])[lengths > 0].astype(np.int32)
        )


@kernel
def _sum_vectors(
    bounds: Array, ranges: Array, scales: Array, entries: Array, keep: int, sums: Array
) -> tuple[Array, Array]:
    """Add up each group of ranges, keep the heaviest terms, and give the result unit length."""
    result, lengths = np.empty((len(bounds) - 1) * keep, np.uint32), np.zeros(len(bounds) - 1, np.int64)
    best, weights = np.empty(keep, np.int64), np.empty(keep, np.float32)
    used = 0
    for group in range(len(lengths)):
        size = 0
        for is_adding in (True, False):
            for piece in range(bounds[group], bounds[group + 1]):
                for position in range(
                    ranges[piece]["start"], ranges[piece]["start"] + ranges[piece]["length"]
                ):
                    term = np.int64(entries[position] >> 8)
                    if is_adding:
                        sums[term] += scales[piece] * (entries[position] & 255)
                        continue
                    weight, sums[term] = sums[term], 0
                    if weight > 0 and (size < keep or weight > weights[keep - 1]):
                        size = min(size + 1, keep)
                        place = size - 1
                        while place and weights[place - 1] < weight:
                            best[place], weights[place] = best[place - 1], weights[place - 1]
                            place -= 1
                        best[place], weights[place] = term, weight
        square = 0.0
        for place in range(size):
            square += weights[place] ** 2
        for place in range(size):
            result[used + place] = best[place] << 8 | int(255 * weights[place] / np.sqrt(square) + 0.5)
        lengths[group] = size
        used += size
    return result[:used], lengths


@kernel
def _project(ranges: Array, entries: Array, term_topics: Array) -> Array:
    """Return each vector in the space of topics, at unit length, in 127ths."""
    topics, sums = np.zeros((len(ranges), TOPICS), np.int8), np.empty(TOPICS, np.float32)
    for row in range(len(ranges)):
        sums[:] = 0
        for position in range(ranges[row]["start"], ranges[row]["start"] + ranges[row]["length"]):
            for topic in range(TOPICS):
                sums[topic] += (
                    np.float32(entries[position] & 255) * term_topics[entries[position] >> 8, topic]
                )
        square = 1e-9
        for topic in range(TOPICS):
            square += sums[topic] ** 2
        for topic in range(TOPICS):
            topics[row, topic] = round(127 * sums[topic] / np.sqrt(square))
    return topics


def compile_vectors(arrays: Arrays, entities: Entities, texts: Texts) -> None:
    """Compile the entities' four vectors and their topics. An overlay weighs terms as its base does."""
    numbers = np.sort(entities.numbers)
    chunks = [numbers[start : start + _CHUNK] for start in range(0, len(numbers), _CHUNK)]
    arrays.extend_to("vector_rows", 4 * len(entities.records))
    _compile_own_texts(arrays, chunks, texts)
    for chunk in chunks:
        _compile_related_text(arrays, chunk)

    related, entries = arrays["vector_rows"][layout.RELATED_TEXT :: 4], arrays["vector_entries"]
    if arrays.is_base:
        arrays.append("term_topics", _term_topics(related, entries, len(arrays["idf"])).ravel())
    arrays.extend_to("topics", TOPICS * len(entities.records))
    for chunk in chunks:
        topics = _project(related[chunk], entries, arrays["term_topics"].reshape(-1, TOPICS))
        positions = chunk[:, None].astype(np.int64) * TOPICS + np.arange(TOPICS)
        arrays.assign("topics", positions.ravel(), topics.ravel())


def _compile_own_texts(arrays: Arrays, chunks: list[Array], texts: Texts) -> None:
    if arrays.is_base:
        arrays.append("idf", _idf(texts.terms, sum(map(len, chunks))))
    idf = arrays["idf"]
    for terms in texts.terms:
        terms &= np.uint32(len(idf) - 1)
        terms[:] = terms << 8 | idf[terms]
    weighted = np.concatenate(texts.terms)
    texts.terms.clear()
    owners, kinds, lengths = np.concatenate(texts.pieces).T
    texts.pieces.clear()
    release_memory()
    ranges = np.empty(len(lengths), RANGE)
    ranges["start"], ranges["length"] = np.cumsum(lengths) - lengths, lengths
    order = np.argsort(owners, kind="stable")
    for kind in (layout.TITLE_TEXT, layout.ABSTRACT_TEXT, layout.ALL_TEXT):
        used = order if kind == layout.ALL_TEXT else order[kinds[order] == kind]
        pieces = _Pieces(owners[used], ranges[used], np.ones(len(used), np.float32))
        for chunk in chunks:
            _store(arrays, chunk, kind, pieces, weighted)


def _compile_related_text(arrays: Arrays, numbers: Array) -> None:
    """A neighbour counts for less than the entity, and a hub, which says little about it, for least."""
    neighbours = [(numbers, numbers, np.ones(len(numbers)))]
    for graph in ("relation", "in_link"):
        rows = arrays[f"{graph}_rows"][numbers]
        rows["length"] = rows["length"].clip(max=_NEIGHBOURS)
        others = arrays[f"{graph}_entries"]["entity"][positions_in(rows)]
        scales = 1 / np.log(8 + arrays["entities"]["degree"][others])
        neighbours.append((np.repeat(numbers, rows["length"]), others, scales))
    owners, others, scales = map(np.concatenate, zip(*neighbours, strict=True))
    order = np.argsort(owners, kind="stable")
    ranges = arrays["vector_rows"][4 * others[order] + layout.ALL_TEXT]
    pieces = _Pieces(owners[order], ranges, scales[order].astype(np.float32))
    _store(arrays, numbers, layout.RELATED_TEXT, pieces, arrays["vector_entries"])


def _idf(terms: list[Array], documents: int) -> Array:
    # Occurrences stand in for document counts: in texts this short they differ only for stop words.
    occurrences = np.zeros(1 << min(max(sum(map(len, terms)).bit_length() + 1, 14), 20), np.int64)
    for some in terms:
        np.add.at(occurrences, some & np.uint32(len(occurrences) - 1), 1)
    return (IDF_STEPS * np.log((documents + 10) / (occurrences + 1))).clip(0, 255).astype(np.uint8)


def _store(arrays: Arrays, numbers: Array, kind: int, pieces: _Pieces, entries: Array) -> None:
    bounds = np.searchsorted(pieces.owners, np.append(numbers, numbers[-1] + 1).astype(pieces.owners.dtype))
    sums = np.zeros(len(arrays["idf"]), np.float32)
    vectors = _sum_vectors(bounds, pieces.ranges, pieces.scales, entries, _KEPT_TERMS[kind], sums)
    arrays.assign("vector_rows", 4 * numbers + kind, arrays.append_ranges("vector_entries", *vectors))


def _term_topics(ranges: Array, entries: Array, buckets: int) -> Array:
    """Factor the term-document matrix. Projecting a text on the factors brings in related terms."""
    term_topics = np.zeros((buckets, TOPICS), np.int8)
    ranges = ranges[ranges["length"] == _KEPT_TERMS[layout.RELATED_TEXT]][:_MOST_FOR_TOPICS]
    if len(ranges) < _FEWEST_FOR_TOPICS:
        return term_topics
    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    sample = entries[positions_in(ranges)]
    terms, columns = np.unique(sample >> 8, return_inverse=True)
    rows = np.repeat(np.arange(len(ranges)), ranges["length"])
    matrix = csr_array((np.sqrt(sample & 255, dtype=np.float32), (rows, columns)))
    factors = randomized_svd(matrix, TOPICS + 1, n_iter=3, random_state=0)[2][1:].T
    # The first factor is what all texts share. The root keeps rare terms from rounding to nothing.
    factors /= np.sqrt(np.linalg.norm(factors, axis=1, keepdims=True)) + 1e-9
    term_topics[terms] = np.round(127 * factors / np.abs(factors).max())
    return term_topics
