import csv
import io
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, QueryResultsFormat, parse_query_results

from lodlink.kb.sparql.engine import STORED, is_update
from lodlink.kb.sparql.tokens import join, tokenize
from lodlink.ontology.vocab import BASE

PUBLIC = "https://example.org/"
AWKWARD = [
    BASE,
    PUBLIC + "document/1",
    '"',
    "'",
    "\\",
    "<",
    ">",
    "\n",
    "\r",
    "\t",
    ",",
    "#",
    "<uri>",
    "STR(",
    "é",
]
AWKWARD_TEXT = st.lists(st.sampled_from([*AWKWARD, '"type":"uri","value":"'])).map("".join)


def test_answers_come_as_plain_values(engine):
    query = "SELECT * { ?s ?p ?o BIND(2 AS ?n) BIND(0.5 AS ?x) BIND(false AS ?b) OPTIONAL { ?o ?p ?none } }"
    row = {"s": "urn:s", "p": "urn:p", "o": "urn:o", "n": 2, "x": 0.5, "b": False, "none": None}
    assert engine.values(query, owner=True) == [row]
    assert engine.values("ASK { ?s ?p 1 }", owner=True) is False
    assert engine.values("DESCRIBE <urn:s>", owner=True) == [("urn:s", "urn:p", "urn:o")]


@pytest.mark.parametrize(
    ("prologue", "expression"),
    [
        ("", f"<{PUBLIC}document/1>"),
        ("", "<document/1>"),
        ("BASE <document/2>", "<1>"),
        (f"PREFIX d: <{PUBLIC}document/>", "d:1"),
        (f"PREFIX : <{PUBLIC}>", ":document\\/1"),
        ("", f"IRI(CONCAT('{PUBLIC}', 'document/1'))"),
        ("", "IRI(STR(<document/1>))"),
    ],
)
def test_every_spelling_of_a_minted_iri_is_the_stored_one(engine, prologue, expression):
    assert engine.values(f"{prologue} ASK {{ FILTER({expression} = <{BASE}document/1>) }}", owner=True)


def test_string_functions_see_the_public_iri(engine):
    query = f"SELECT (STR(?d) AS ?a) (STR(COALESCE(?d)) AS ?b) {{ VALUES ?d {{ <{BASE}document/1> }} }}"
    assert engine.values(query, owner=True) == [dict.fromkeys("ab", PUBLIC + "document/1")]
    assert engine.values(f"ASK {{ FILTER(STRSTARTS(STR(ll:x), '{PUBLIC}')) }}", owner=True)


def test_the_rest_of_the_public_host_is_the_owners(engine):
    engine.update(f"INSERT DATA {{ <{PUBLIC}people/ada> a ll:Thing }}")
    rows = engine.values("SELECT * { ?who a ?class }", owner=True, iri_map=STORED)
    assert rows == [{"who": PUBLIC + "people/ada", "class": BASE + "ontology#Thing"}]


@given(AWKWARD_TEXT)
def test_literals_pass_the_iri_map_unchanged_in_every_format(engine, text):
    query = f"SELECT ?text ?iri {{ BIND(STR({Literal(text)}) AS ?text) BIND(ll:x AS ?iri) }}"
    for format in ("json", "xml", "tsv"):
        data = engine.query(query, [format], owner=True).data
        (row,) = parse_query_results(data, QueryResultsFormat.from_extension(format))
        assert (row["text"].value, row["iri"].value) == (text, PUBLIC + "ontology#x")
    table = io.StringIO(engine.query(query, ["csv"], owner=True).data.decode(), newline="")
    assert list(csv.reader(table))[1] == [text, PUBLIC + "ontology#x"]
    triples = engine.values(f"CONSTRUCT {{ ll:x ll:x {Literal(text)} }} {{}}", owner=True)
    assert triples == [(PUBLIC + "ontology#x", PUBLIC + "ontology#x", text)]
    xml = engine.query(f"CONSTRUCT {{ ll:x ll:x {Literal(text)} }} {{}}", ["rdfxml"], owner=True).data
    assert (ElementTree.fromstring(xml)[0][0].text or "") == text


@given(AWKWARD_TEXT)
def test_tokens_give_the_text_back(text):
    assert join(tokenize(text + "\n.")) == text + "\n."


def test_csv_quotes_an_iri_with_a_comma(engine):
    query = "SELECT ?place ?none ?n { BIND(dbr:Paris\\,_Texas AS ?place) BIND(1 AS ?n) }"
    expected = b'place,none,n\r\n"http://dbpedia.org/resource/Paris,_Texas",,1\r\n'
    assert engine.query(query, ["csv"], owner=True).data == expected


def test_less_than_is_not_taken_for_an_iri(engine):
    query = "SELECT (STR(?a) AS ?s) { VALUES (?a ?b) { (1 2) (3 2) } FILTER(?a<?b&&?b>0) }"
    assert engine.values(query, owner=True) == [{"s": "1"}]


def test_nifs_cast_is_available(engine):
    assert engine.values("ASK { FILTER(xsd:nonNegativeInteger('7') = 7) }", owner=True)
    assert not engine.values("ASK { FILTER(xsd:nonNegativeInteger(-7) = -7) }", owner=True)


def test_updates_are_told_from_queries():
    assert is_update("# SELECT\nPREFIX select: <urn:ask> with <urn:g> DELETE {} WHERE {}")
    assert not is_update("PREFIX insert: <urn:> SELECT * { ?delete insert:data 'DROP' }")


def test_a_script_needs_no_main_guard(engine, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from lodlink.kb.starter.building import Starter\n"
        "from lodlink.kb.store.knowledge_base import KnowledgeBase\n"
        "from lodlink.kb.sparql.engine import Engine, Settings\n"
        f"engine = Engine(KnowledgeBase({str(engine.kb.folder)!r}, Starter()), Settings())\n"
        "print(engine.values('ASK { <urn:s> ?p ?o }', owner=True))\n"
    )
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (finished.stdout, finished.stderr) == ("True\n", "")
