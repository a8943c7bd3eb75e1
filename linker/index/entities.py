"""Decides which resources are entities, numbers them, and finds their classes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.hashing import ABSENT, find_all
from lodlink.linker.index.answers import Answers
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.layout import ENTITY, IS_LIST, IS_LOCAL, IS_OWN, IS_QUALIFIED, iri_keys, key_set
from lodlink.ontology import vocab
from lodlink.ontology.classes import CLASSES, ancestors, coarse_class
from lodlink.ontology.iri import canonical_forms

REFERENCE_LINKS = 4.5e6
"""Larger counts are scaled down to this total, so that one model suits every size of Wikipedia."""

_VOCABULARIES = "|".join(
    re.escape(namespace) for namespace in vocab.PREFIXES.values() if namespace != vocab.DBR
)
_DBPEDIA = r"http://([a-z-]+\.)?dbpedia\.org/resource/"
_NO_ENTITY = re.compile(
    rf"{_VOCABULARIES}|{re.escape(vocab.BASE)}(lexicon|document|graph|source)/|_:"
    rf"|{_DBPEDIA}((Category|Kategorie|Категория|श्रेणी|Template|File|Portal|Wikipedia):|.*__\d+$|.*_\(disambiguation\)$|.*\?dbpv=)"
)
_IN_DBPEDIA = re.compile(_DBPEDIA)
_LIST = re.compile(rf"{_DBPEDIA}(Lists?_of_|\d{{4}}[_–])")
# YAGO's categories are too fine to be classes.
_NO_CLASS = ("_:", "http://dbpedia.org/class/yago/")
# DBpedia files people under animals, which nobody who filters by class means.
_ABOVE_PERSON = {f"{vocab.DBO}{name}" for name in ("Animal", "Eukaryote", "Species")}
_TERM_CLASSES = {
    f"{vocab.RDF}Property",
    f"{vocab.RDFS}Datatype",
    f"{vocab.SKOS}ConceptScheme",
    *(
        f"{vocab.OWL}{name}"
        for name in ("ObjectProperty", "DatatypeProperty", "AnnotationProperty", "Ontology")
    ),
}


def can_be_entity(iri: str) -> bool:
    """Tell an entity from a vocabulary's term, a category or one of our own records."""
    return _NO_ENTITY.match(iri) is None


def _flags(iri: str) -> int:
    if iri.startswith(vocab.DBR):
        return IS_QUALIFIED * (iri.endswith(")") or ",_" in iri) | IS_LIST * bool(_LIST.match(iri))
    return IS_LOCAL if _IN_DBPEDIA.match(iri) else IS_OWN


class Entities:
    """The entities being compiled: all of them for a base, or those that changed for an overlay."""

    def __init__(self, arrays: Arrays, answers: Answers) -> None:
        self._arrays = arrays
        self._canonical = canonical_forms(answers.rows("redirects"), answers.rows("same_as"))
        scope_keys = iri_keys(list(answers.scope or ()))
        earlier = find_all(arrays["entity_table"], scope_keys)
        iris = self._named_resources(answers)
        keys, firsts = np.unique(iri_keys(iris), return_index=True)
        iris = [iris[first] for first in firsts]

        self.keys = key_set([keys])
        """The keys of the entities' own IRIs, without their aliases."""
        self.redirects = key_set(iri_keys(pages) for pages, _ in answers.columns("redirects"))
        """The keys of the pages that redirect."""
        self.numbers = self._number(keys, iris)
        """The numbers of the entities being compiled."""
        self.is_stale = np.zeros(len(arrays["entities"]), bool)
        """Which entities' old entries must go."""
        self.is_stale[earlier[earlier != ABSENT]] = self.is_stale[self.numbers] = True
        arrays.insert(
            "entity_table", scope_keys[earlier != ABSENT], np.full((earlier != ABSENT).sum(), ABSENT)
        )
        arrays.insert("entity_table", keys, self.numbers)
        targets = self.find(list(self._canonical.values()))
        arrays.insert(
            "entity_table", iri_keys(list(self._canonical))[targets != ABSENT], targets[targets != ABSENT]
        )
        del self._canonical

        records = np.zeros(len(iris), ENTITY)
        records["iri"] = arrays.append_strings(iris)
        records["flags"] = np.fromiter(map(_flags, iris), np.uint8, len(iris))
        # From here on these records are edited in place: the overlay has noted where they are.
        arrays.assign("entities", self.numbers, records)
        self.records = arrays["entities"]
        self._classify(answers)
        self._count_support(answers)

    def find(self, iris: Sequence[str]) -> Array:
        """Return the number of the entity that each IRI stands for, or `ABSENT`."""
        return find_all(self._arrays["entity_table"], iri_keys(iris))

    def find_changed(self, iris: Sequence[str]) -> Array:
        """Like `find`, but only among the entities being compiled."""
        numbers = self.find(iris)
        found = np.flatnonzero(numbers != ABSENT)
        numbers[found[~self.is_stale[numbers[found]]]] = ABSENT
        return numbers

    def iri(self, number: int) -> str:
        return self._arrays.string(self.records[number]["iri"])

    def _named_resources(self, answers: Answers) -> list[str]:
        excluded = {page for page, _ in answers.rows("disambiguations")}
        for subjects, classes in answers.columns("types"):
            # A class with members is vocabulary. One without may be a concept, as in medical ontologies.
            excluded.update(classes, compress(subjects, map(_TERM_CLASSES.__contains__, classes)))
        named: dict[str, None] = {}
        for query in ("labels", "other_names", "anchors"):
            for subjects, *_ in answers.columns(query):
                named.update(dict.fromkeys(map(self._canonical.get, subjects, subjects)))
        named.update(
            dict.fromkeys(
                self._canonical[page] for page, _ in answers.rows("redirects") if page in self._canonical
            )
        )
        return [iri for iri in named if iri not in excluded and can_be_entity(iri)]

    def _number(self, keys: Array, iris: list[str]) -> Array:
        """An entity keeps its number, unless it only had it as an alias of another."""
        records = self._arrays["entities"]
        numbers = find_all(self._arrays["entity_table"], keys)
        known = np.flatnonzero(numbers != ABSENT)
        holders = iri_keys([self._arrays.string(place) for place in records["iri"][numbers[known]]])
        numbers[known[holders != keys[known]]] = ABSENT
        new = np.flatnonzero(numbers == ABSENT)
        numbers[new] = len(records) + np.arange(len(new))
        self._arrays.extend_to("entities", len(records) + len(new))
        return numbers

    def _classify(self, answers: Answers) -> None:
        parents = defaultdict(list)
        for child, parent in answers.rows("superclasses"):
            parents[child].append(parent)
        own: dict[int, tuple[str, ...]] = defaultdict(tuple)
        borrowed: dict[int, tuple[str, ...]] = defaultdict(tuple)
        interned: dict[str, str] = {}
        for subjects, classes in answers.columns("types"):
            for number, subject, name in zip(
                self.find_changed(subjects).tolist(), subjects, classes, strict=True
            ):
                if number != ABSENT and not name.startswith(_NO_CLASS):
                    (borrowed if _flags(subject) == IS_LOCAL else own)[number] += (
                        interned.setdefault(name, name),
                    )
        members, rare = defaultdict(list), set(self._arrays.figures.get("rare_classes", ()))
        # Another language's page lends its class only to an entity that has none.
        for number, direct in (borrowed | own).items():
            members[direct].append(number)
        for direct, numbers in members.items():
            lines = sorted((ancestors(name, parents) for name in direct), key=_specific_first)
            closure = tuple(dict.fromkeys(name for line in lines for name in line))
            if f"{vocab.DBO}Person" in closure:
                closure = tuple(name for name in closure if name not in _ABOVE_PERSON)
            rare.update(name for name in closure if name.startswith(vocab.DBO) and name not in CLASSES)
            self.records["types"][numbers] = self._arrays.append_strings([" ".join(closure)])[0]
            self.records["coarse"][numbers] = coarse_class(closure)
        self._arrays.figures["rare_classes"] = sorted(rare)

    def _count_support(self, answers: Answers) -> None:
        support = np.zeros(len(self.records) + 1)
        for subjects, counts in answers.columns("support"):
            np.add.at(support, self.find_changed(subjects), as_counts(counts))
        unit = self._arrays.figures.setdefault("support_unit", reference_unit(support[:-1].sum()))
        self.records["support"][self.numbers] = support[self.numbers].clip(max=2**32 - 1)
        self.records["popularity"][self.numbers] = support[self.numbers] * unit


def _specific_first(line: tuple[str, ...]) -> tuple[bool, int, str]:
    return not line[0].startswith(vocab.DBO), -len(line), line[0]


def as_counts(column: Sequence[str]) -> Array:
    """Read a column of numbers. One that is missing, negative or no number is zero."""
    return np.array([text if text.replace(".", "", 1).isdecimal() else "0" for text in column], float).clip(
        max=1e12
    )


def reference_unit(total: float) -> float:
    """Return what one count is worth on the reference scale."""
    return min(1.0, REFERENCE_LINKS / max(float(total), 1.0))
