"""The names and record types of the index's arrays."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lodlink.core.compiled import Array
from lodlink.core.hashing import SLOT
from lodlink.ontology.iri import respell_all

RANGE = np.dtype([("start", "u4"), ("length", "u4")])

# An entity's text vectors
TITLE_TEXT, ABSTRACT_TEXT, ALL_TEXT, RELATED_TEXT = range(4)
TOPICS = 48
FEW_ENTITIES = 20_000
"""A knowledge base with fewer was picked by hand."""

ENTITY = np.dtype(
    [
        ("iri", RANGE),  # in `strings`, as are the next two
        ("types", RANGE),
        ("spelling", RANGE),
        ("support", "u4"),  # links to it, as the store counts them
        ("popularity", "f4"),  # the same on the reference scale
        ("degree", "f4"),  # pages and facts that point to it, on the reference scale
        ("in_links", "u4"),
        ("names", "u2"),
        ("coarse", "u1"),
        ("flags", "u1"),
    ],
    align=True,
)
IS_OWN, IS_QUALIFIED, IS_LOCAL, IS_LIST = 1, 2, 4, 8

# What is shown of an entity. It is kept apart from `ENTITY`, which linking reads for every candidate.
DETAILS = np.dtype([("labels", RANGE), ("wikidata", "u4")])  # in `labels`; the item's number, or 0
LABEL_ENTRY = np.dtype([("language", "S8"), ("text", RANGE)])  # in `strings`

NAME = np.dtype(
    [
        ("entity", "i4"),
        ("weight", "f4"),  # orders a row
        ("count", "f4"),  # times that the name links to the entity, on the reference scale
        ("seen", "f4"),  # this entity's share of the times that the name occurs
        ("kinds", "u2"),
        ("case", "u1"),
        ("coarse", "u1"),
        ("words", "u1"),
        ("length", "u1"),
    ],
    align=True,
)
# Kinds of name. Those from SURNAME up are parts of a title.
LABEL, REDIRECT, ALIAS, ANCHOR, BARE, DISAMBIGUATION, CURATED, OWN = (1 << bit for bit in range(8))
SURNAME, HEAD, TAIL, ACRONYM, SHORTENED = (1 << bit for bit in range(8, 13))
KIND_BITS = 13
WHOLE = SURNAME - 1
# How a name or a span is written
LOWER_CASE, TITLE_CASE, UPPER_CASE = range(3)

EDGE = np.dtype([("entity", "i4"), ("weight", "f4")])

# How a word is used in the knowledge base's abstracts and titles, each as a small number.
USAGE = np.dtype(
    [("lower_share", "u1"), ("frequency", "u1"), ("first", "u1"), ("last", "u1"), ("alone", "u1")]
)


class Names(NamedTuple):
    table: Array
    rows: Array
    entries: Array
    prefixes: Array
    """A Bloom filter of the beginnings of names, which tells the spotter when to stop."""


class Graph(NamedTuple):
    rows: Array
    entries: Array


class Vectors(NamedTuple):
    rows: Array
    """Four for each entity."""
    entries: Array
    """A term in the high 24 bits and its weight in the low 8."""
    idf: Array
    term_topics: Array
    topics: Array


ARRAYS = {
    "entity_table": SLOT,
    "entities": ENTITY,
    "details": DETAILS,
    "labels": LABEL_ENTRY,
    "strings": np.dtype("u1"),
    "name_table": SLOT,
    "name_rows": RANGE,
    "name_entries": NAME,
    "prefixes": np.dtype("u1"),
    "in_link_rows": RANGE,
    "in_link_entries": EDGE,
    "relation_rows": RANGE,
    "relation_entries": EDGE,
    "vector_rows": RANGE,
    "vector_entries": np.dtype("u4"),
    "idf": np.dtype("u1"),
    "term_topics": np.dtype("i1"),
    "topics": np.dtype("i1"),
    "usage_table": SLOT,
    "usage": USAGE,
}


def iri_keys(iris: Sequence[str]) -> Array:
    """Return the keys of `entity_table`. All spellings of an IRI share one."""
    hashes = map(xxh3_64_intdigest, map(str.encode, respell_all(iris)))
    return np.fromiter(hashes, np.uint64, len(iris)) | np.uint64(1)


def key_set(keys: Iterable[Array]) -> Array:
    """Join arrays of `iri_keys` into a sorted one. It ends in a number that is no key, so is never empty."""
    return np.sort(np.concatenate([np.full(1, 2**64 - 2, np.uint64), *keys]))


def are_among(sorted_keys: Array, keys: Array) -> Array:
    """Tell which keys are in a `key_set`."""
    return np.asarray(sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip") == keys)
