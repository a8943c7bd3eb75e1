"""The data of these tests, and ways to read replies."""

from pyoxigraph import Literal
from rdflib import Graph
from resiliparse.parse.html import HTMLTree

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'"
PUBLIC_TEXT = "🎉🎉 Off to Lisbon,\r\nwhich is lovely."
SECRET_TEXT = "Confidential: Lisbon buys Zanzibar."
HUB_SIZE = 2_100

NAMES = {
    '"Heroes"': "%22Heroes%22",
    "AT&T": "AT&T",
    "C++": "C++",
    "AC/DC": "AC/DC",
    "Who?": "Who%3F",
    "100%": "100%25",
    "C#": "C%23",
    "Liverpool F.C.": "Liverpool_F.C.",
    "Köln": "Köln",
    "भारत": "भारत",
    "/dev/null": "/dev/null",
    "a//b": "a//b",
    "..": "..",
    "Notes.ttl": "Notes.ttl",
    "Mission: Impossible": "Mission:_Impossible",
}
"""Titles, each with the end of its IRI."""

FACTS = f"""
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix ex: <http://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

dbr:Lisbon a dbo:City ; rdfs:label "Lissabon"@de, "Lisbon"@en ; rdfs:comment "Capital of Portugal"@en ;
    dbo:country dbr:Portugal ; dbo:populationTotal 545923 ; dbo:postalCode "1100" ;
    ex:office [ ex:street "Rua Augusta" ; ex:floor [ ex:number 3 ] ] .
dbr:Portugal a dbo:Country ; rdfs:label "Portugal"@en ; dbo:capital dbr:Lisbon .
dbr:France a dbo:Country ; rdfs:label "France"@en .
dbr:United_States a dbo:Country ; rdfs:label "United States"@en .
dbr:Paris a dbo:City ; rdfs:label "Paris"@en ; rdfs:comment "Capital of France"@en ; dbo:country dbr:France .
dbr:France dbo:capital dbr:Paris .
<http://dbpedia.org/resource/Paris,_Texas> a dbo:City ; rdfs:label "Paris, Texas"@en ;
    dbo:country dbr:United_States ; dbo:foundingDate "1844-01-01"^^xsd:date .
dbr:Paris_Hilton a dbo:Person ; rdfs:label "Paris Hilton"@en .
dbr:Springfield_A a dbo:City ; rdfs:label "Springfield"@en .
dbr:Springfield_B a dbo:City ; rdfs:label "Springfield"@en .
dbr:Quuxville rdfs:label "Quuxville"@en .
dbr:USA dbo:wikiPageRedirects dbr:United_States .
dbr:Lisboa dbo:wikiPageRedirects dbr:Olisipo .
dbr:Olisipo dbo:wikiPageRedirects dbr:Lisbon .
dbr:Ping dbo:wikiPageRedirects dbr:Pong .
dbr:Pong dbo:wikiPageRedirects dbr:Ping .
dbr:Odd <http://example.org/p/50°> "x" .
ex:Acme a ex:Supplier ; rdfs:label "Acme Widgets" .
ex:Supplier rdfs:subClassOf dbo:Company .
<http://localhost/people/Zoë> rdfs:label "Zoë" .
<http://localhost/resource/Own_thing> rdfs:label "Own thing" .
<http://odd..host:999999/é> rdfs:label "No host has this name" .
<urn:isbn:123#part> rdfs:label "A chapter" .
<javascript:alert(1)> a <javascript:alert(3)> ; rdfs:label "Evil Corp"@en, {Literal(HOSTILE)}@de ;
    rdfs:comment {Literal(HOSTILE)}@en ;
    <javascript:alert(4)> <data:text/html,x>, "x"^^<javascript:alert(5)> .
dbr:Trap a dbo:Company ; rdfs:label {Literal(HOSTILE)}@en ; ex:site <javascript:alert(1)> .
"""
FACTS += "".join(
    f"<http://dbpedia.org/resource/{name}> a dbo:Work ; rdfs:label {Literal(title)}@en .\n"
    for title, name in NAMES.items()
)
FACTS += "".join(f"ex:village{number} dbo:country dbr:Portugal .\n" for number in range(HUB_SIZE))

PAIR_COUNTS = "".join(
    f"{form}\thttp://dbpedia.org/resource/{name}\t{count}\n"
    for form, name, count in [
        ("Paris", "Paris", 950),
        ("Paris", "Paris,_Texas", 10),
        ("Paris", "Paris_Hilton", 5),
        ("Lisbon", "Lisbon", 300),
        ("City of Seven Hills", "Lisbon", 4),
        ("AC/DC", "AC/DC", 9),
        ("Trap", "Trap", 50),
        (HOSTILE, "Trap", 3),
    ]
)

LEXICON = "lemma\tPoS\tsentiment\tweight\nlovely\tAJ\t1.5\t16\nlove/hate\tN\t-0.2\t4\n"

MEDIA_TYPES = {
    "text/turtle": "turtle",
    "application/n-triples": "nt",
    "application/ld+json": "json-ld",
    "application/rdf+xml": "xml",
}
BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


def graph_of(reply):
    assert reply.status_code == 200, reply.text
    return Graph().parse(data=reply.text, format=MEDIA_TYPES[reply.headers["Content-Type"].partition(";")[0]])


def page_of(reply):
    assert reply.status_code == 200, reply.text
    assert reply.headers["Content-Type"].startswith("text/html")
    return HTMLTree.parse(reply.text).document


def texts(page, selector):
    return [" ".join(node.text.split()) for node in page.query_selector_all(selector)]


def link(page, text):
    return next(node["href"] for node in page.query_selector_all("a") if node.text.strip() == text)
