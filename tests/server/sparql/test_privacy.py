"""Kept documents are the owner's alone until published. All callers are local, as behind a proxy."""

import pytest
import requests
from pyoxigraph import RdfFormat, parse

from lodlink.kb.store.owner_token import make_token
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import BASE, ITSRDF, NIF
from lodlink.service import Lodlink
from tests.kb.keeping import keep_triples

TEXTS = "SELECT ?text { ?context nif:isString ?text } ORDER BY ?text"
ALL_DOCUMENTS = mint("graph", "documents")


def keep_text(server, id, text):
    iri = mint("document", id)
    turtle = f"""<#text> <{NIF}isString> "{text}" .
        <#mention> <{NIF}referenceContext> <#text> ; <{NIF}beginIndex> 0 ;
            <{ITSRDF}taIdentRef> <http://dbpedia.org/resource/Berlin> ."""
    keep_triples(
        Lodlink(server.kb).kb, {iri: [quad.triple for quad in parse(turtle, RdfFormat.TURTLE, base_iri=iri)]}
    )


def texts(server, **options):
    return [row["text"] for row in server.select(TEXTS, **options)]


@pytest.fixture
def kept(server):
    keep_text(server, "a/1", "secret")
    return server


def test_the_owners_plain_query_joins_documents_with_entities(kept):
    query = (
        "SELECT ?m ?text { ?m itsrdf:taIdentRef [ a dbo:City ] ; nif:referenceContext/nif:isString ?text }"
    )
    assert kept.select(query, owner=True) == [{"m": f"{kept.url}/document/a%2F1#mention", "text": "secret"}]


def test_no_way_of_asking_shows_a_guest_any_trace(server):
    graphs = [f"{server.url}/graph/documents", f"{BASE}graph/documents"]
    queries = [
        TEXTS,
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }",
        "SELECT * { GRAPH ?g {} }",
        "SELECT * { GRAPH ?g { ?s ?p ?o } }",
        "SELECT * { ?s (!<urn:none>)+ dbr:Berlin }",
        "DESCRIBE <document/a%2F1>",
        "SELECT * FROM <graph/documents> { ?s ?p ?o }",
        *(f"SELECT * FROM <{graph}> {{ ?s ?p ?o }}" for graph in graphs),
        *(f"SELECT * FROM NAMED <{graph}> {{ GRAPH ?g {{ ?s ?p ?o }} }}" for graph in graphs),
        *(f"ASK {{ GRAPH <{graph}> {{}} }}" for graph in graphs),
        *(f"ASK {{ FILTER EXISTS {{ GRAPH <{graph}> {{ ?s ?p ?o }} }} }}" for graph in graphs),
    ]
    calls = [("/sparql", {"query": query}) for query in queries]
    calls += [("/sparql", {"query": TEXTS, "default-graph-uri": graph}) for graph in graphs]
    calls += [("/sparql", {"query": queries[3], "named-graph-uri": graph}) for graph in graphs]
    calls += [("/store", {"graph": graph}) for graph in graphs]
    calls += [("/documents", {})]

    def answers(**options):
        return [server.get(path, params=parameters, **options).text for path, parameters in calls]

    before = answers()
    keep_text(server, "a/1", "secret")
    assert answers() == before
    assert answers(headers={"X-Forwarded-For": "127.0.0.1"}) == before
    # Each of these calls does reach the documents.
    assert [
        call for call, old, new in zip(calls, before, answers(owner=True), strict=True) if old == new
    ] == []


def test_a_document_is_published_taken_back_and_deleted(kept):
    keep_text(kept, "2", "open")

    def act(action, **parameters):
        return kept.post(f"/documents/{action}", data=parameters, owner=True)

    assert act("publish", id="2").json() == {"documents": 1}
    assert (texts(kept), texts(kept, owner=True)) == (["open"], ["open", "secret"])
    assert [entry["iri"] for entry in kept.get("/documents").json()["documents"]] == [
        f"{kept.url}/document/2"
    ]
    assert act("publish", id=["a/1", "absent"]).status_code == 404
    assert act("publish").status_code == 400
    assert texts(kept) == ["open"]
    assert act("unpublish", all="true").ok
    assert texts(kept) == []
    assert kept.delete("/document/a%2F1", owner=True).status_code == 204
    assert texts(kept, owner=True) == ["open"]


def test_offsets_are_published_as_non_negative_integers(kept):
    query = "CONSTRUCT WHERE { ?m nif:beginIndex ?begin }"
    assert '"0"^^xsd:nonNegativeInteger' in kept.get("/sparql", params={"query": query}, owner=True).text
    assert '"0"^^xsd:nonNegativeInteger' in kept.get("/store?graph=" + ALL_DOCUMENTS, owner=True).text


def test_putting_the_default_graph_back_publishes_nothing(kept):
    turtle = kept.get("/store?default", owner=True).content
    assert b"Berlin" in turtle
    assert kept.put("/store?default", data=turtle, headers={"Content-Type": "text/turtle"}, owner=True).ok
    assert (texts(kept), texts(kept, owner=True)) == ([], ["secret"])


@pytest.mark.parametrize(
    "merge",
    [
        "INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }",
        "INSERT { ?s ?p ?o } WHERE { GRAPH <urn:g> {} GRAPH?g{ ?s ?p ?o { GRAPH $h {} } } . }",
        "WITH <urn:all> INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } } ; ADD <urn:all> TO DEFAULT",
        "DELETE { GRAPH ?g { ?s ?p ?o } } INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }",
    ],
)
def test_merging_all_graphs_leaves_documents_alone(kept, merge):
    kept.update("INSERT DATA { GRAPH <urn:g> { <urn:c> nif:isString 'open' } } ; " + merge)
    assert (texts(kept), texts(kept, owner=True)) == (["open"], ["open", "secret"])


def test_an_update_that_names_the_documents_graph_reads_it(kept):
    kept.update("INSERT { ?s ?p ?o } WHERE { VALUES ?g { <graph/documents> } GRAPH ?g { ?s ?p ?o } }")
    assert texts(kept) == ["secret"]


def test_every_write_needs_the_token(kept):
    turtle = {"data": "<urn:a> <urn:b> 1 .", "headers": {"Content-Type": "text/turtle"}}
    replies = [
        kept.post("/sparql", data={"update": "DROP ALL"}),
        kept.put("/store?default", **turtle),
        kept.post("/store", **turtle),
        kept.delete("/store?default"),
        kept.post("/documents/publish?all=true"),
        kept.delete("/document/a%2F1"),
    ]
    assert [reply.status_code for reply in replies] == [401] * 6
    assert {reply.headers["WWW-Authenticate"].split()[0] for reply in replies} == {"Bearer"}


def test_a_wrong_token_is_an_error_but_a_proxys_password_is_a_guest(kept):
    assert kept.get("/documents", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert kept.get("/documents", auth=("owner", "wrong")).status_code == 401
    assert texts(kept, auth=("reader", "of the proxy")) == []


def test_no_cache_may_keep_the_owners_answer(kept):
    assert "no-store" in kept.get("/sparql", params={"query": TEXTS}, owner=True).headers["Cache-Control"]
    assert (
        kept.get("/sparql", params={"query": TEXTS}).headers["Vary"]
        == "Accept, Authorization, Cookie, Origin"
    )


def test_a_signed_in_browser_reads_on_our_pages_only_and_never_writes(kept):
    def sign_in(token, **options):
        return kept.post(
            "/signin", data={"token": token, "next": "//example.org"}, allow_redirects=False, **options
        )

    assert not sign_in("wrong").cookies
    assert sign_in(kept.token, headers={"Origin": "http://localhost:3333"}).status_code == 403
    reply = sign_in(kept.token, headers={"Origin": kept.url})
    assert reply.headers["Location"] == "/"
    assert {"HttpOnly", "SameSite=Strict"} <= set(reply.headers["Set-Cookie"].split("; "))
    assert kept.token not in reply.headers["Set-Cookie"]
    cookies = requests.utils.dict_from_cookiejar(reply.cookies)

    assert texts(kept, cookies=cookies, headers={"Sec-Fetch-Site": "same-origin"}) == ["secret"]
    other_port = {"Origin": "http://127.0.0.1:3333"}
    for foreign in ({"Sec-Fetch-Site": "same-site"}, other_port, {"Referer": f"{kept.url}0/"}):
        assert texts(kept, cookies=cookies, headers=foreign) == []
        assert texts(kept, auth=("owner", kept.token), headers=foreign) == []
    assert kept.post("/documents/publish?all=true", cookies=cookies).status_code == 401
    assert "Access-Control-Allow-Credentials" not in kept.request("OPTIONS", "/sparql").headers
    make_token(kept.kb)
    assert texts(kept, cookies=cookies) == []
