"""Opens an index for linking."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.hashing import ABSENT, find_all
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.layout import FEW_ENTITIES, TOPICS, Graph, Names, Vectors, iri_keys
from lodlink.linker.text.languages import DEFAULT_LANGUAGE
from lodlink.ontology.classes import CLASSES
from lodlink.ontology.iri import respell
from lodlink.ontology.wikimedia import article_address, article_of, item_number


class Entity(NamedTuple):
    """An entity's IRI, its classes, and how many links point to it."""

    iri: str
    types: tuple[str, ...]
    support: int


class Description(NamedTuple):
    """What a mention tells of its entity. The fields are those of `Mention`."""

    iri: str | None = None
    types: tuple[str, ...] = ()
    support: int = 0
    label: str | None = None
    wikipedia: str | None = None
    wikidata: str | None = None


def describe_iri(iri: str) -> Description:
    """Return what an IRI alone tells of an entity."""
    article = article_of(iri)
    return Description(iri, (), 0, None, article and article_address(*article), _q_id(item_number(iri)))


def _q_id(item: int) -> str | None:
    return f"Q{item}" if item else None


class _EntityReader:
    """Reads single entities. It uses `item` and a memory view, since indexing by NumPy is far slower."""

    def __init__(self, arrays: Arrays) -> None:
        entities = arrays["entities"]
        self._iris, self._types, self._support = entities["iri"], entities["types"], entities["support"]
        self._details, self._labels, self._strings = (
            arrays["details"],
            arrays["labels"],
            arrays["strings"].data,
        )

    def _string(self, start: int, length: int) -> str:
        return str(self._strings[start : start + length], "utf-8")

    def entity(self, number: int) -> Entity:
        iri, types = self._string(*self._iris.item(number)), self._string(*self._types.item(number))
        return Entity(iri, tuple(types.split()), self._support.item(number))

    def describe(self, number: int, language: str) -> Description:
        iri, types, support = self.entity(number)
        (start, length), item = self._details.item(number)
        article = article_of(iri)
        label = self._label(dict(self._labels[start : start + length].tolist()), article, language)
        wikipedia = article and article_address(*article)
        return Description(iri, types, support, label, wikipedia, _q_id(item_number(iri) or item))

    def _label(
        self, places: dict[bytes, tuple[int, int]], article: tuple[str, str] | None, language: str
    ) -> str | None:
        """Return the label in a language, else in English, else in any. An article's title is one too."""
        for code in (language, DEFAULT_LANGUAGE, article[0] if article else ""):
            if place := places.get(code.encode()):
                return self._string(*place)
            if article and article[0] == code:
                return article[1]
        return self._string(*places[min(places)]) if places else None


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
        # Caching methods of the index itself would be a cycle, which keeps a replaced index on disk.
        reader = _EntityReader(arrays)
        self.entity = lru_cache(maxsize=50_000)(reader.entity)
        self.describe = lru_cache(maxsize=50_000)(reader.describe)

    def numbers(self, iris: Sequence[str]) -> Array:
        """Return the entities that valid IRIs stand for, through redirects and `owl:sameAs`, or `ABSENT`."""
        return find_all(self._arrays["entity_table"], iri_keys(iris))

    def number(self, iri: str) -> int | None:
        """Return the entity that an IRI stands for, in any spelling."""
        number = int(self.numbers([respell(iri)])[0])
        return None if number == ABSENT else number
