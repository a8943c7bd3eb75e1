"""A linked mention carries its entity's label, Wikipedia address and Wikidata id."""

import csv
import io
import json

import pytest

from lodlink import Document, LinkOptions, Mention, write_documents
from lodlink.documents.output import WriteOptions
from lodlink.linker.index import compile as compiling
from lodlink.linker.index.reader import Index
from lodlink.ontology.vocab import DBR, PREFIXES

EX, DE, WD = "http://example.org/", "http://de.dbpedia.org/resource/", "http://www.wikidata.org/entity/"
STORE = f"""
dbr:Cologne rdfs:label "Cologne"@en ; a dbo:City ; owl:sameAs <{WD}Q365> .
<{WD}Q365> rdfs:label "City of Cologne"@en, "Colonia"@it .
<{DE}Köln> rdfs:label "Köln"@de ; owl:sameAs dbr:Cologne .
dbr:Deutz rdfs:label "Deutz"@en ; dbo:wikiPageRedirects dbr:Cologne ; owl:sameAs <{WD}Q7> .
<{DE}Deutz> rdfs:label "Deutz"@de ; owl:sameAs dbr:Deutz .
<{DE}München> rdfs:label "München"@de ; owl:sameAs dbr:Munich, <{WD}Q1726> .
dbr:Bombay dbo:wikiPageRedirects dbr:Mumbai .
<http://wikidata.dbpedia.org/resource/Q1156> owl:sameAs dbr:Bombay .
<{DE}Köln-Süd> rdfs:label "Köln-Süd"@de .
<{DBR}AC/DC_&_Who%3F_(1+1)> rdfs:label "=AC/DC"@en .
<{WD}Q42> rdfs:label "Douglas Adams"@en .
<http://wikidata.dbpedia.org/resource/Q43> rdfs:label "Turquie"@fr .
ex:acme foaf:name "Acme Widgets Limited" ; skos:prefLabel "Acme" ; skos:altLabel "AW" ; owl:sameAs <{WD}Q9> .
ex:plain foaf:name "Plain Things" ; owl:sameAs <{WD}P31>, <http://example.org/wikidata/Q1> .
"""
WIKI = "https://en.wikipedia.org/wiki/"


@pytest.fixture(scope="module")
def linker(linker_of):
    return linker_of(STORE)


@pytest.mark.parametrize(
    ("iri", "language", "expected"),
    [
        (DBR + "Cologne", "en", ("Cologne", WIKI + "Cologne", "Q365")),
        (DBR + "Cologne", "de", ("Köln", WIKI + "Cologne", "Q365")),
        (DBR + "Cologne", "it", ("Colonia", WIKI + "Cologne", "Q365")),
        (DBR + "Deutz", "bg", ("Cologne", WIKI + "Cologne", "Q365")),
        (DBR + "Munich", "en", ("Munich", WIKI + "Munich", "Q1726")),
        (DBR + "Mumbai", "de", ("Mumbai", WIKI + "Mumbai", "Q1156")),
        (DE + "Köln-Süd", "en", ("Köln-Süd", "https://de.wikipedia.org/wiki/K%C3%B6ln-S%C3%BCd", None)),
        (DBR + "AC/DC_&_Who%3F_(1+1)", "en", ("=AC/DC", WIKI + "AC/DC_%26_Who%3F_(1%2B1)", None)),
        (WD + "Q42", "de", ("Douglas Adams", None, "Q42")),
        ("http://wikidata.dbpedia.org/resource/Q43", "en", ("Turquie", None, "Q43")),
        (EX + "acme", "de", ("Acme", None, "Q9")),
        (EX + "plain", "en", ("Plain Things", None, None)),
        (DBR + "Not_loaded", "en", (None, WIKI + "Not_loaded", None)),
    ],
)
def test_the_details_of_an_entity(linker, iri, language, expected):
    document = Document("it", language=language, mentions=(Mention(0, 2, "it", iri),))
    (mention,) = linker.link(document, LinkOptions()).document.mentions
    assert (mention.label, mention.wikipedia, mention.wikidata) == expected


def test_json_and_csv_have_what_is_known(linker):
    document = linker.link(Document("Plain Things moved to the city of Cologne."), LinkOptions()).document
    plain, city = json.loads(write_documents(document, "json"))["mentions"]
    assert (plain["label"], plain.keys() & {"wikipedia", "wikidata"}) == ("Plain Things", set())
    assert (city["label"], city["wikipedia"], city["wikidata"]) == ("Cologne", WIKI + "Cologne", "Q365")

    def table(rows):
        return list(
            csv.reader(io.StringIO(write_documents(document, WriteOptions("csv", rows=rows)).decode()))
        )

    assert [row[-3:] for row in table("mention")] == [
        ["label", "wikipedia", "wikidata"],
        ["Plain Things", "", ""],
        ["Cologne", WIKI + "Cologne", "Q365"],
    ]
    assert [row[-3:] for row in table("document")] == [
        ["labels", "wikipedia", "wikidata"],
        ["Plain Things | Cologne", f" | {WIKI}Cologne", " | Q365"],
    ]


def test_details_follow_an_overlay(store_of, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "SMALLEST_BASE", 0)
    store = store_of(STORE + "".join(f'ex:e{n} rdfs:label "Filler {n}" .' for n in range(20)))
    compiling.compile_base(store, tmp_path / "0")
    cologne = DBR + "Cologne"
    changes = [
        (
            f"DELETE WHERE {{ dbr:Cologne owl:sameAs <{WD}Q365> }}",
            [cologne, WD + "Q365"],
            cologne,
            ("Köln", "Q7"),
        ),
        (
            f"INSERT DATA {{ <{WD}Q1> owl:sameAs <{DE}Köln> }}",
            [WD + "Q1", DE + "Köln"],
            cologne,
            ("Köln", "Q1"),
        ),
        (f"DELETE WHERE {{ <{DE}Köln> rdfs:label ?label }}", [DE + "Köln"], cologne, ("Deutz", "Q1")),
        (f'INSERT DATA {{ <{EX}new> rdfs:label "Neu"@de }}', [EX + "new"], EX + "new", ("Neu", None)),
    ]
    for step, (update, touched, iri, expected) in enumerate(changes, 1):
        store.update(update, prefixes=PREFIXES)
        compiling.compile_changes(store, tmp_path / str(step), tmp_path / str(step - 1), touched)
        assert (tmp_path / str(step) / "details").samefile(tmp_path / "0" / "details")
        index = Index(tmp_path / str(step))
        changed, untouched = (index.describe(index.number(each), "de") for each in (iri, EX + "acme"))
        assert (changed.label, changed.wikidata) == expected
        assert (untouched.label, untouched.wikidata) == ("Acme", "Q9")
