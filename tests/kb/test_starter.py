import gzip
import shutil
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
import regex
from pyoxigraph import NamedNode, Quad, RdfFormat, Store, parse

from lodlink.core.files import open_text
from lodlink.kb import starter
from lodlink.kb.starter.table import OTHER_LANGUAGES, entities, table_paths
from lodlink.ontology.classes import CLASSES
from lodlink.ontology.iri import resource_iri, split_resource
from lodlink.ontology.vocab import DBO, DBR, PREFIXES, RDF

ENTITIES = list(entities())
BY_TITLE = {entity.title: entity for entity in ENTITIES}


@pytest.fixture(scope="module")
def ask():
    store = Store()
    store.extend(Quad(*triple) for triple in starter.triples())
    return lambda query: {row[0].value for row in store.query(query, prefixes=PREFIXES)}


def test_size():
    assert len(ENTITIES) >= 2500
    assert sum(entity.class_name == "Country" for entity in ENTITIES) >= 195
    for language in OTHER_LANGUAGES:
        assert sum(language in entity.names for entity in ENTITIES) >= 1000


def test_no_row_has_more_cells_than_the_header():
    for path in table_paths():
        header, *rows = path.read_text(encoding="utf-8").splitlines()
        assert [row for row in rows if row.count("\t") > header.count("\t")] == []


def test_nothing_is_said_twice():
    assert len(BY_TITLE) == len(ENTITIES)
    assert [triple for triple, times in Counter(starter.triples()).items() if times > 1] == []
    assert [names for e in ENTITIES for names in e.names.values() if len(set(names)) < len(names)] == []


def test_classes_and_relation_targets_exist():
    assert {DBO + entity.class_name for entity in ENTITIES} <= CLASSES
    assert {target for entity in ENTITIES for _, target in entity.relations} <= BY_TITLE.keys()


def test_every_title_gives_a_valid_iri_and_back():
    for title in BY_TITLE:
        assert split_resource(NamedNode(resource_iri(title)).value) == ("en", title)
        assert not title[0].islower()


def test_names_and_descriptions_are_clean():
    for entity in ENTITIES:
        for text in (entity.description, *(name for names in entity.names.values() for name in names)):
            assert text
            assert text == unicodedata.normalize("NFC", " ".join(text.split()))


@pytest.mark.parametrize(("language", "script"), [("de", "Latin"), ("bg", "Cyrillic"), ("hi", "Devanagari")])
def test_labels_are_in_their_languages_script(language, script):
    labels = [entity.names[language][0] for entity in ENTITIES if language in entity.names]
    assert [label for label in labels if not regex.search(rf"\p{{{script}}}", label)] == []


def test_countries_and_capitals_are_named_in_every_language():
    countries = [entity for entity in ENTITIES if entity.class_name == "Country"]
    capitals = [BY_TITLE[title] for c in countries for name, title in c.relations if name == "capital"]
    assert len(capitals) >= 190
    assert [e.title for e in countries + capitals if not e.names.keys() >= set(OTHER_LANGUAGES)] == []


def test_a_store_answers_by_name_alias_and_relation(ask):
    assert ask('SELECT ?e { ?e skos:altLabel "Merkel"@en }') == {DBR + "Angela_Merkel"}
    assert ask('SELECT ?e { ?e skos:altLabel "Amazon"@en }') >= {
        DBR + "Amazon_River",
        DBR + "Amazon_rainforest",
    }
    assert ask('SELECT ?e { ?e rdfs:label "भारत"@hi }') == {DBR + "India"}
    assert ask('SELECT ?c { [] rdfs:label "България"@bg ; dbo:capital ?c }') == {DBR + "Sofia"}
    assert ask('SELECT ?c { [] skos:altLabel "MUFC"@en ; a ?c }') == {DBO + "SoccerClub"}


def test_the_fingerprint_follows_the_tables(tmp_path, monkeypatch):
    before = starter.fingerprint()
    copies = [Path(shutil.copy(path, tmp_path)) for path in starter.table_paths()]
    monkeypatch.setattr(starter, "table_paths", lambda: copies)
    assert starter.fingerprint() == before
    with (tmp_path / "cities.tsv").open("a", encoding="utf-8") as table:
        table.write("Ulm\tCity\t\tCity on the Danube\n")
    assert starter.fingerprint() != before


def test_relations_are_dbpedia_properties(shared_data):
    with gzip.open(shared_data / "kb" / "dbpedia-ontology.ttl.gz") as file:
        triples = parse(file, RdfFormat.TURTLE, lenient=True)
        declared = {triple.subject.value for triple in triples if triple.predicate.value == RDF + "type"}
    assert {DBO + name for entity in ENTITIES for name, _ in entity.relations} <= declared


def test_the_reference_data_knows_the_iris(shared_data):
    iris = {resource_iri(title) for title in BY_TITLE}

    def among_subjects(dump):
        (path,) = (shared_data / "kb" / "en").glob(f"{dump}_en.*")
        with open_text(path) as lines:
            return iris.intersection(line[1 : line.find(">")] for line in lines)

    assert len(among_subjects("labels")) / len(iris) > 0.97
    # The reference wrongly redirects a few articles, such as Lyft and S&P 500.
    assert len(among_subjects("redirects")) <= 5
