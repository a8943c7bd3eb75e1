"""The endpoint as real clients and browsers use it."""

import pytest
import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore

from lodlink.service import Lodlink

DBR = rdflib.Namespace("http://dbpedia.org/resource/")
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
LABEL = "SELECT ?label { dbr:Berlin rdfs:label ?label }"
TURTLE = {"Content-Type": "text/turtle"}


def wrapper(server, sparql, format=SPARQLWrapper.XML, method=SPARQLWrapper.GET):
    client = SPARQLWrapper.SPARQLWrapper(server.url + "/sparql", returnFormat=format)
    client.setQuery(sparql)
    client.setMethod(method)
    return client


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_sparqlwrapper_reads_every_format(server):
    def answer(sparql, format, method=SPARQLWrapper.GET):
        return wrapper(server, sparql, format, method).queryAndConvert()

    assert answer(LABEL, SPARQLWrapper.JSON)["results"]["bindings"][0]["label"]["value"] == "Berlin"
    assert "Berlin" in answer(LABEL, SPARQLWrapper.XML, SPARQLWrapper.POST).toxml()
    assert answer(LABEL, SPARQLWrapper.CSV) == b"label\r\nBerlin\r\n"
    assert answer(LABEL, SPARQLWrapper.TSV) == b'?label\n"Berlin"@en\n'
    assert answer("ASK { dbr:Berlin a dbo:City }", SPARQLWrapper.JSON)["boolean"] is True
    for format in (SPARQLWrapper.XML, SPARQLWrapper.RDFXML, SPARQLWrapper.JSONLD):
        assert len(answer("DESCRIBE dbr:Berlin", format)) == 3
    for format in (SPARQLWrapper.TURTLE, SPARQLWrapper.N3):
        assert len(rdflib.Graph().parse(data=answer("DESCRIBE dbr:Berlin", format))) == 3


def test_sparqlwrapper_updates_only_with_the_token(server):
    client = wrapper(server, "DELETE WHERE { dbr:Berlin rdfs:label ?label }", method=SPARQLWrapper.POST)
    with pytest.raises(SPARQLWrapper.SPARQLExceptions.Unauthorized):
        client.query()
    assert server.select(LABEL)
    client.setCredentials("owner", server.token)
    client.query()
    assert not server.select(LABEL)


def test_rdflib_reads_and_writes_through_its_stores(server):
    endpoint = server.url + "/sparql"
    default = rdflib.Graph(SPARQLStore(endpoint), rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert len(default) == 5
    assert default.value(DBR.Berlin, rdflib.RDFS.label) == rdflib.Literal("Berlin", lang="en")
    store = SPARQLUpdateStore(endpoint, endpoint, auth=("owner", server.token))
    notes = rdflib.Graph(store, rdflib.URIRef("http://example.org/notes"))
    note = (DBR.Berlin, rdflib.RDFS.comment, rdflib.Literal('Two "quoted"\nlines; {braces}'))
    notes.add(note)
    assert list(notes) == [note]
    assert len(default) == 5
    notes.remove((DBR.Berlin, None, None))
    assert len(notes) == 0


@pytest.mark.parametrize(
    "name", ["Liverpool_F.C.", "Paris,_Texas", "AC/DC", "100%25", "Heroes_(song)", "C++"]
)
def test_rdflib_reads_awkward_names_in_turtle(server, name):
    reply = server.get("/sparql", params={"query": f"CONSTRUCT {{ <{DBR}{name}> a dbo:Thing }} {{}}"})
    assert list(rdflib.Graph().parse(data=reply.text).subjects()) == [DBR[name]]


def test_the_service_describes_itself(server):
    description = rdflib.Graph().parse(server.url + "/sparql")
    service = description.value(predicate=SD.endpoint, object=rdflib.URIRef(server.url + "/sparql"))
    assert (service, SD.supportedLanguage, SD.SPARQL11Update) in description
    assert len(list(description.objects(service, SD.resultFormat))) == 8


@pytest.mark.parametrize(
    ("query", "accept", "format", "media_type"),
    [
        (LABEL, "text/csv;q=0.5, text/tab-separated-values", None, "text/tab-separated-values"),
        (LABEL, "application/sparql-results+json;q=0, application/*", None, "application/sparql-results+xml"),
        (LABEL, "text/html", "csv", "text/csv"),
        (LABEL, "image/png", None, None),
        (LABEL, "text/turtle", None, None),
        ("DESCRIBE dbr:Berlin", "text/html", "ttl", "text/turtle"),
        ("DESCRIBE dbr:Berlin", "text/csv, application/n-triples;q=0.1", None, "application/n-triples"),
        ("CONSTRUCT { dbr:A <http://example.org/p/50°> 1 } {}", "application/rdf+xml", None, None),
        ('SELECT ("a\\u000Bb" AS ?text) {}', "application/sparql-results+xml", None, None),
    ],
)
def test_formats_are_negotiated_or_refused(server, query, accept, format, media_type):
    reply = server.get("/sparql", params={"query": query, "format": format}, headers={"Accept": accept})
    assert reply.status_code == (200 if media_type else 406)
    assert reply.headers["Content-Type"].startswith(media_type or "text/plain")


def test_a_malformed_query_gets_one_line_with_its_position(server):
    reply = server.get("/sparql", params={"query": "PREFIX : <urn:>\nSELECT (STR(?s) AS ?t) {\n?s ?p }"})
    assert reply.status_code == 400
    assert reply.text.startswith("Not valid SPARQL at line 3, column ")
    assert reply.text.count("\n") == 1


def test_an_update_moves_health_to_the_next_generation(server):
    before = server.get("/health").json()
    server.update("INSERT DATA { dbr:Bonn a dbo:City }")
    assert server.get("/health").json() == before | {"generation": before["generation"] + 1}


def test_a_chunked_upload_arrives_whole(server):
    lines = (f"<urn:s> <urn:p> {number} .\n".encode() for number in range(500))
    assert server.put("/store/chunks", data=lines, headers=TURTLE, owner=True).status_code == 201
    assert server.get("/store/chunks?format=nt").text.count("\n") == 500


def test_a_bad_upload_changes_nothing(server):
    reply = server.put("/store?default", data="<urn:a> <urn:b> 1 . <urn:a>", headers=TURTLE, owner=True)
    assert reply.status_code == 400
    assert server.get("/store?default&format=nt").text.count("\n") == 5


def test_rdf_xml_may_declare_namespace_entities(server):
    upload = """<!DOCTYPE rdf:RDF [<!ENTITY dbr "http://dbpedia.org/resource/">]>
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description rdf:about="&dbr;Bonn"><rdf:value>1</rdf:value></rdf:Description></rdf:RDF>"""
    assert server.post(
        "/store?default", data=upload, headers={"Content-Type": "application/rdf+xml"}, owner=True
    ).ok
    assert server.select("SELECT ?s { ?s rdf:value '1' }") == [{"s": str(DBR.Bonn)}]


def test_loaded_quads_are_seen_once_and_from_is_honoured(server, tmp_path):
    for name in "ab":
        quads = f"<urn:s> <urn:p> <urn:shared> <urn:{name}> .\n<urn:s> <urn:p> <urn:{name}> <urn:{name}> .\n"
        (tmp_path / f"{name}.nq").write_text(quads)
    Lodlink(server.kb).load([tmp_path])

    def objects(dataset=""):
        return sorted(row["o"] for row in server.select(f"SELECT ?o {dataset} {{ <urn:s> <urn:p> ?o }}"))

    assert objects() == ["urn:a", "urn:b", "urn:shared"]
    assert objects("FROM <urn:a>") == ["urn:a", "urn:shared"]
    server.update("DELETE WHERE { ?s ?p <urn:shared> }")
    assert objects() == ["urn:a", "urn:b"]
