import gzip

import pytest
from pyoxigraph import RdfFormat, parse

from lodlink.ontology.classes import CLASSES, COARSE_CLASSES, PARENTS, ancestors, class_iri, coarse_class
from lodlink.ontology.vocab import DBO, FOAF, OWL, RDFS, SCHEMA


def test_every_parent_is_a_class_of_the_table():
    assert set(PARENTS.values()) <= CLASSES


def test_the_table_agrees_with_the_dbpedia_ontology(shared_data):
    with gzip.open(shared_data / "kb" / "dbpedia-ontology.ttl.gz") as file:
        triples = list(parse(file, RdfFormat.TURTLE, lenient=True))
    published = {t.subject.value for t in triples if t.object.value == OWL + "Class"}
    parents = {
        # DBpedia spells a few parents in lower case, such as dbo:building.
        t.subject.value: class_iri(t.object.value.removeprefix(DBO))
        for t in triples
        if t.predicate.value == RDFS + "subClassOf" and t.object.value.startswith(DBO)
    }
    assert published >= CLASSES
    assert {child: parents[child] for child in CLASSES if parents.get(child) in published} == PARENTS


def test_ancestors_come_nearest_first():
    names = ["SoccerClub", "SportsClub", "Organisation", "Agent"]
    assert ancestors(DBO + "SoccerClub") == tuple(DBO + name for name in names)


def test_ancestors_follow_a_stores_classes_through_cycles():
    more = {"urn:a": ["urn:b", OWL + "Thing"], "urn:b": ["urn:a", DBO + "Film"]}
    assert ancestors("urn:a", more) == ("urn:a", "urn:b", DBO + "Film", DBO + "Work")


@pytest.mark.parametrize(
    ("name", "iri"),
    [
        ("Person", DBO + "Person"),
        (" soccerclub ", DBO + "SoccerClub"),
        ("dbo:PLACE", DBO + "Place"),
        ("DBpedia:Person", DBO + "Person"),
        ("Schema:Person", SCHEMA + "Person"),
        ("Windmill", DBO + "Windmill"),
        ("https://example.org/ns#Thing", "https://example.org/ns#Thing"),
        ("urn:example:Thing", "urn:example:Thing"),
    ],
)
def test_class_names(name, iri):
    assert class_iri(name) == iri


@pytest.mark.parametrize(
    ("iri", "coarse"),
    [
        (DBO + "President", "person"),
        (DBO + "Country", "country"),
        (DBO + "Stadium", "place"),
        (DBO + "SoccerClub", "team"),
        (DBO + "Airline", "organisation"),
        (DBO + "Election", "event"),
        (DBO + "Newspaper", "work"),
        (DBO + "Bird", "other"),
        (FOAF + "Person", "person"),
        (SCHEMA + "City", "place"),
        ("https://schema.org/Corporation", "organisation"),
        ("http://www.w3.org/ns/org#OrganizationalUnit", "organisation"),
        (OWL + "Thing", "unknown"),
    ],
)
def test_coarse_classes(iri, coarse):
    assert COARSE_CLASSES[coarse_class(ancestors(iri))] == coarse
    assert COARSE_CLASSES[coarse_class(reversed(ancestors(iri)))] == coarse


def test_no_class_is_unknown():
    assert COARSE_CLASSES[coarse_class(())] == "unknown"
