import pytest

from lodlink.core.document import Document, Mention
from lodlink.kb.kept import managing
from lodlink.ontology.vocab import DBR
from lodlink.server.app import create_app
from tests.server.web.sample import BROWSER, page_of, texts

PATHS = [
    "/overview",
    "/page/Lisbon",
    "/data/Lisbon.ttl",
    "/page/Lisbon?property=itsrdf:taIdentRef&direction=in",
    "/resource/Zanzibar",
    "/document/hush",
    "/describe?iri=http://localhost/document/hush%23char=14,20",
    "/describe?iri=https://lodlink.invalid/document/hush",
    "/describe?iri=nif:Phrase",
    "/describe?iri=ll:KeptDocument",
    "/describe?iri=dbo:City",
    "/graph/documents",
    "/.well-known/void",
    "/search?q=dbr:Zanzibar",
    "/summaries?iri=http://localhost/document/hush%23char=26,34",
    "/reconcile/preview?id=Zanzibar",
    '/reconcile?queries={"q":{"properties":[{"pid":"nif:anchorOf","v":"Zanzibar"}]}}',
    '/reconcile?extend={"ids":["http://localhost/document/hush%23char=0,35"],"properties":[{"id":"nif:isString"}]}',
]


def replies(client, headers):
    return {
        path: [
            (reply.status_code, reply.text, reply.headers.get("ETag"))
            for accept in ({}, BROWSER)
            for reply in [client.get(path, headers=headers | accept, follow_redirects=True)]
        ]
        for path in PATHS
    }


def test_a_guest_gets_the_same_bytes_whether_or_not_a_private_document_exists(copy, owner):
    client = create_app(copy).test_client()
    # The owner goes first, so that any cache is filled with what only the owner may see.
    as_owner, as_guest = replies(client, owner), replies(client, {})
    assert [path for path in PATHS if as_owner[path][0] == as_guest[path][0]] == []
    managing.delete(copy.kb, ["hush"])
    assert replies(client, {}) == as_guest


def test_a_hubs_counts_are_the_callers_own(copy, owner):
    mentions = tuple(Mention(start, start + 1, "x", DBR + "France") for start in range(500))
    copy.keep([Document("x" * 500, "many", mentions=mentions)])
    client = create_app(copy).test_client()
    managing.publish(copy.kb, ["many"])
    copy.keep([Document("x" * 500, "more", mentions=mentions)])
    assert "All 1,000 mentions" in client.get("/page/France", headers=owner).text
    assert "All 500 mentions" in client.get("/page/France").text
    managing.unpublish(copy.kb, ["many"])
    assert "mentions" not in client.get("/page/France").text


@pytest.mark.parametrize("path", ["/overview", "/page/Lisbon", "/document/open-2", "/.well-known/void"])
def test_no_cache_may_serve_a_reply_unasked_or_keep_the_owners(client, owner, path):
    assert client.get(path).headers["Cache-Control"] == "no-cache"
    reply = client.get(path, headers=owner)
    assert reply.cache_control.no_store
    assert {"Authorization", "Cookie"} <= set(reply.vary)


def test_the_owner_reads_a_private_document(client, owner):
    page = page_of(client.get("/document/hush", headers=owner | BROWSER))
    assert texts(page, ".eyebrow") == ["Private document"]
    assert texts(page, ".text a") == ["Lisbon", "Zanzibar"]


def test_a_wrong_token_gets_a_page_that_says_so(client):
    reply = client.get("/page/Lisbon", headers={"Authorization": "Bearer wrong"} | BROWSER)
    assert (reply.status_code, "The token is wrong" in reply.text) == (401, True)
