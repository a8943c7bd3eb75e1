"""Opens an index for linking."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.hashing import ABSENT, find_all
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.layout import FEW_ENTITIES, TOPICS, Graph, Names, Vectors, iri_keys
from lodlink.ontology.classes import CLASSES
from lodlink.ontology.iri import respell


class Entity(NamedTuple):
    iri: str
    types: tuple[str, ...]
    support: int


def _entity(records: Array, arrays: Arrays, number: int) -> Entity:
    record, string = records[number], arrays.string
    return Entity(string(record["iri"]), tuple(string(record["types"]).split()), int(record["support"]))


class Index:
    """The arrays of one generation, grouped as the compiled loops take them."""

    def __init__(self, folder: Path) -> None:
        arrays = self._arrays = Arrays.open(folder)
        self.entities, self.strings = arrays["entities"], arrays["strings"]
        self.usage_table, self.usage = arrays["usage_table"], arrays["usage"]
        self.names = Names(
            arrays["name_table"], arrays["name_rows"], arrays["name_entries"], arrays["prefixes"]
        )
        self.in_links = Graph(arrays["in_link_rows"], arrays["in_link_entries"])
        self.relations = Graph(arrays["relation_rows"], arrays["relation_entries"])
        self.vectors = Vectors(
            arrays["vector_rows"],
            arrays["vector_entries"],
            arrays["idf"],
            arrays["term_topics"].reshape(-1, TOPICS),
            arrays["topics"].reshape(-1, TOPICS),
        )
        self.has_own_names = bool(arrays.figures.get("has_own_names"))
        self.dbpedia_classes = frozenset([*CLASSES, *arrays.figures.get("rare_classes", ())])
        self.is_small = len(self.entities) < FEW_ENTITIES
        has_edges = len(self.in_links.entries) > len(self.entities) / 10
        self.evidence = np.array([bool(arrays.figures["anchor_units"]), has_edges, self.is_small], np.float32)
        """Whether the knowledge base has counts, has links, and is small."""
        # A bound method would be a cycle, and keep a replaced index on disk until it is collected.
        self.entity = lru_cache(maxsize=50_000)(partial(_entity, self.entities, arrays))

    def numbers(self, iris: Sequence[str]) -> Array:
        """Return the entities that valid IRIs stand for, through redirects and `owl:sameAs`, or `ABSENT`."""
        return find_all(self._arrays["entity_table"], iri_keys(iris))

    def number(self, iri: str) -> int | None:
        """Return the entity that an IRI stands for, in any spelling."""
        number = int(self.numbers([respell(iri)])[0])
        return None if number == ABSENT else number
