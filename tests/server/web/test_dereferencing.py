import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import DCTERMS, OWL, RDF, RDFS, VOID, XSD, Graph, Literal, Namespace, URIRef
from rdflib.compare import isomorphic

import lodlink
from lodlink.core.settings import Settings
from lodlink.ontology import vocab
from lodlink.server.app import create_app
from tests.server.web.sample import (
    BROWSER,
    HUB_SIZE,
    MEDIA_TYPES,
    NAMES,
    PUBLIC_TEXT,
    graph_of,
    link,
    page_of,
    texts,
)

DBO, DBR, NIF = map(Namespace, (vocab.DBO, vocab.DBR, vocab.NIF))
HERE = "http://localhost/"


@pytest.fixture(scope="module")
def get(client):
    return lambda path, **options: client.get(path, follow_redirects=True, **options)


def test_an_entity_answers_303_with_the_document_for_the_format(client):
    for accept, location in [
        (BROWSER["Accept"], "/page/Lisbon"),
        ("*/*", "/data/Lisbon.ttl"),
        ("text/turtle;q=0.5, application/ld+json", "/data/Lisbon.jsonld"),
        ("application/json", "/data/Lisbon.jsonld"),
    ]:
        reply = client.get("/resource/Lisbon", headers={"Accept": accept})
        assert (reply.status_code, reply.location) == (303, location)
        assert "Accept" in reply.vary
    assert client.get("/resource/Lisbon", headers={"Accept": "image/png"}).status_code == 406


def test_every_syntax_holds_the_same_links_and_blank_nodes(get):
    first, *others = [graph_of(get("/resource/Lisbon", headers={"Accept": kind})) for kind in MEDIA_TYPES]
    assert (DBR.Lisbon, DBO.country, DBR.Portugal) in first
    assert (DBR.Portugal, DBO.capital, DBR.Lisbon) in first
    assert (None, URIRef("http://example.org/number"), Literal(3)) in first
    assert all(isomorphic(first, other) for other in others)


@pytest.mark.parametrize(
    "path",
    [
        "/resource/Lisbon?format=turtle",
        "/resource/Lisbon.ttl",
        "/data/Lisbon.ttl",
        "/page/Lisbon?format=ttl",
        "/describe?iri=dbr:Lisbon&format=text/turtle",
        "/document/open-2.ttl",
        "/lexicon/en/name/Lisbon.ttl",
        "/ontology.ttl",
        "/.well-known/void.ttl",
    ],
)
def test_a_browser_can_ask_for_turtle(get, path):
    reply = get(path, headers=BROWSER)
    assert reply.mimetype == "text/turtle"
    assert len(graph_of(reply)) > 3


def test_any_client_can_ask_for_a_page(get):
    assert texts(page_of(get("/lexicon/en/name/Lisbon?format=html")), "h1") == ["Lisbon"]


@pytest.mark.parametrize(("title", "name"), NAMES.items())
def test_awkward_names_dereference_on_a_real_server(server, title, name):
    statement = (URIRef(vocab.DBR + name), RDFS.label, Literal(title, lang="en"))
    paths = ["/describe?iri=" + quote(vocab.DBR + name, safe="")]
    paths += [] if name == ".." else [f"/resource/{name}", "/resource/" + quote(title, safe="")]
    for path in paths:
        assert statement in graph_of(server.get(path))
        page = page_of(server.get(path, headers=BROWSER))
        assert texts(page, "h1") == [title]
        assert statement in graph_of(server.get(link(page, "Turtle"), headers=BROWSER))


@pytest.mark.parametrize(
    ("iri", "subject"),
    [
        ("http://example.org/Acme", "http://example.org/Acme"),
        ("http://odd..host:999999/é", "http://odd..host:999999/é"),
        ("urn:isbn:123%23part", "urn:isbn:123#part"),
        ("http://dbpedia.org/resource/C++", vocab.DBR + "C++"),
        ("https://en.wikipedia.org/wiki/Lisbon", vocab.DBR + "Lisbon"),
    ],
)
def test_describe_takes_any_namespace_and_the_spellings_that_people_paste(get, iri, subject):
    assert (URIRef(subject), RDFS.label, None) in graph_of(get(f"/describe?iri={iri}"))


def test_rdflib_follows_an_address(server):
    assert (DBR.Lisbon, RDF.type, DBO.City) in Graph().parse(server.url + "/resource/Lisbon")


def test_redirects_lead_to_their_end(client, get):
    assert client.get("/resource/Lisboa", headers=BROWSER).location == "/page/Lisbon"
    assert client.get("/describe?iri=dbr:Lisboa").location == "/data/Lisbon.ttl"
    assert set(graph_of(get("/resource/Lisboa?redirect=no"))) == {
        (DBR.Lisboa, DBO.wikiPageRedirects, DBR.Olisipo)
    }
    assert (DBR.Ping, DBO.wikiPageRedirects, DBR.Pong) in graph_of(get("/resource/Ping"))


def test_a_predicate_that_rdf_xml_cannot_write_gets_a_clear_406(get):
    reply = get("/resource/Odd", headers={"Accept": "application/rdf+xml"})
    assert (reply.status_code, "Turtle" in reply.text) == (406, True)
    assert len(graph_of(get("/resource/Odd"))) == 1


def test_an_etag_holds_until_the_description_changes(copy):
    client = create_app(copy).test_client()
    tag = client.get("/data/Lisbon.ttl").headers["ETag"]
    assert tag != client.get("/data/Lisbon.nt").headers["ETag"]
    copy.update("INSERT DATA { dbr:Paris dbo:areaCode 1 }")
    assert client.get("/data/Lisbon.ttl", headers={"If-None-Match": tag}).status_code == 304
    copy.update("INSERT DATA { dbr:Lisbon dbo:areaCode 21 }")
    assert client.get("/data/Lisbon.ttl", headers={"If-None-Match": tag}).status_code == 200


def test_the_pages_of_a_hub_hold_each_triple_once_and_say_that_they_are_pages(server):
    address, villages, pages = "/resource/Portugal", [], 0
    while address:
        reply = server.get(address.removeprefix(server.url))
        graph = graph_of(reply)
        villages += graph.subjects(DBO.country, DBR.Portugal)
        address = reply.links.get("next", {}).get("url")
        following = graph.objects(None, URIRef("http://www.w3.org/ns/hydra/core#next"))
        assert list(map(str, following)) == ([address] if address else [])
        assert ((DBR.Portugal, DBO.capital, DBR.Lisbon) in graph) == (pages == 0)
        pages += 1
    assert (pages, len(villages), len(set(villages))) == (3, HUB_SIZE + 1, HUB_SIZE + 1)


def test_a_hub_is_paged_in_html(get):
    listing = link(page_of(get("/page/Portugal")), f"All {HUB_SIZE + 1:,}")
    first = page_of(get(listing))
    second = page_of(get(link(first, "Next")))
    assert len({*texts(first, ".listing a"), *texts(second, ".listing a")}) == 200
    assert len(texts(page_of(get(listing + "&page=22")), ".listing a")) == 1


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/resource/Atlantis", 404),
        ("/describe", 400),
        ("/describe?iri=no scheme", 400),
        ("/data/Lisbon.ttl?page=2", 404),
        ("/data/Lisbon.ttl?page=0", 400),
        ("/page/Portugal?property=dbo:nothing", 404),
        ("/page/Lisbon?format=pdf", 406),
        ("/model/unknown", 404),
        ("/people/nobody", 404),
    ],
)
def test_a_failure_is_one_line_or_a_page(client, path, status):
    reply = client.get(path)
    assert (reply.status_code, reply.text.count("\n")) == (status, 1)
    page = client.get(path, headers=BROWSER)
    assert (page.status_code, page.mimetype) == (status, "text/html")


@given(st.sampled_from(["resource", "page", "data", "lexicon", "document", "source"]), st.text(min_size=1))
def test_any_name_is_found_or_not_found(client, kind, name):
    assert client.get(f"/{kind}/{quote(name, safe='')}").status_code in (200, 303, 404)


def test_a_kept_document_is_nif_with_its_datatypes(get):
    graph = graph_of(get("/document/open%2F1"))
    mention = URIRef(f"{HERE}document/open%2F1#char=10,16")
    assert graph.value(mention, NIF.beginIndex) == Literal(10, datatype=XSD.nonNegativeInteger)
    assert str(graph.value(graph.value(mention, NIF.referenceContext), NIF.isString)) == PUBLIC_TEXT


def test_every_iri_that_we_mint_dereferences(server):
    dump = server.get("/store?default&format=ntriples", owner=True).text
    dump += server.get(f"/store?graph={server.url}/graph/documents&format=ntriples", owner=True).text
    dump += server.get("/.well-known/void.nt", owner=True).text
    minted = set(re.findall(f"<({re.escape(server.url)}/(?!describe|store)[^>]+)>", dump))
    kinds = {iri.split("/")[3].partition("#")[0] for iri in minted}
    assert kinds == {"lexicon", "document", "ontology", "graph", "source", "model", "sparql", ".well-known"}
    for address in {iri.partition("#")[0] for iri in minted}:
        path = address.removeprefix(server.url)
        subjects = set(map(str, graph_of(server.get(path, owner=True)).subjects()))
        assert {iri for iri in minted if iri.partition("#")[0] == address} <= subjects
        assert texts(page_of(server.get(path, owner=True, headers=BROWSER)), "h1")


def test_a_graph_of_the_store_has_a_page(copy, owner):
    client = create_app(copy).test_client()
    client.put("/store/my notes", data="<urn:a> <urn:b> 1, 2 .", content_type="text/turtle", headers=owner)
    page = page_of(client.get("/store/my notes", headers=BROWSER, follow_redirects=True))
    assert "triples 2" in texts(page, ".facts > div")


@pytest.mark.parametrize("path", ["people/Zoë", "resource/Own_thing"])
def test_the_owners_entities_under_the_base_dereference_where_they_are(get, path):
    assert (URIRef(HERE + path), RDFS.label, None) in graph_of(get("/" + path))


def test_the_ontology_has_both_modules(get):
    graph = graph_of(get("/ontology"))
    assert (URIRef(HERE + "ontology"), RDF.type, OWL.Ontology) in graph
    page = page_of(get("/ontology", headers=BROWSER))
    for name in ("anchorCount", "mergedAssessment"):
        assert (URIRef(f"{HERE}ontology#{name}"), RDFS.comment, None) in graph
        assert texts(page, f"#{name} dt") == [f"ll:{name}"]


def test_void_gives_sources_and_sizes_but_not_the_servers_folders(server):
    reply = server.get("/.well-known/void")
    graph, dataset = graph_of(reply), URIRef(server.url + "/.well-known/void#dataset")
    (row,) = server.select("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
    assert graph.value(dataset, VOID.triples).value == int(row["n"])
    assert graph.value(dataset, VOID.sparqlEndpoint) == URIRef(server.url + "/sparql")
    sources = {
        str(graph.value(source, DCTERMS.title)): source for source in graph.objects(dataset, VOID.subset)
    }
    assert sources.keys() == {"facts.ttl", "pairCounts", "merged.tsv"}
    assert graph.value(sources["facts.ttl"], VOID.triples).value > HUB_SIZE
    assert "secret-folder" not in reply.text


def test_behind_a_proxy_every_address_is_under_the_public_base(folder):
    base = "https://example.org/kb/"
    client = create_app(lodlink.Lodlink(folder, Settings(base_iri=base))).test_client()
    assert client.get("/resource/Lisbon").location == "/kb/data/Lisbon.ttl"
    entry = graph_of(client.get(client.get("/kb/lexicon/en/name/Paris").location))
    assert (URIRef(base + "lexicon/en/name/Paris"), RDF.type, None) in entry
    assert f'<{base}data/Portugal.ttl?page=2>; rel="next"' in client.get(
        "/data/Portugal.ttl"
    ).headers.getlist("Link")
    assert client.get("/reconcile").json["view"]["url"].startswith(base)
    for path in ("/", "/query", "/overview", "/page/Lisbon", "/document/open-2?format=html"):
        text = client.get(path).text
        assert {address[:4] for address in re.findall(r'(?:href|src|action)="(/[^"]*)', text)} == {"/kb/"}
        assert "lodlink.invalid" not in text
