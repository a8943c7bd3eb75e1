import csv
import io
import json
from functools import partial

import pytest
from pyoxigraph import RdfFormat, parse

from lodlink.core.settings import Settings
from lodlink.documents.expansion.download import download
from lodlink.kb.store.owner_token import make_token
from lodlink.ontology.vocab import DBR, ITSRDF, MARL, NIF, RDFS, XSD
from lodlink.server.app import create_app
from lodlink.server.http.negotiation import FORM
from lodlink.service import Lodlink
from tests.documents.posts import samples
from tests.documents.posts.test_pages import is_own, running_site

SENTENCE = "Barack Obama met Angela Merkel in Berlin."
ENTITIES = [DBR + "Barack_Obama", DBR + "Angela_Merkel", DBR + "Berlin"]
JSON = {"Accept": "application/json"}
GERBIL = {"Content-Type": "application/x-turtle;charset=UTF-8", "Accept": "application/x-turtle"}
REQUEST = "http://www.aksw.org/gerbil/NifWebService/request_0#char="


@pytest.fixture(scope="module")
def client():
    return create_app(Lodlink()).test_client()


def client_with(folder=None, **settings):
    return create_app(Lodlink(folder, Settings(**settings))).test_client()


def gerbil_request(text, *spans):
    def indices(start, end):
        index = f"^^<{XSD}nonNegativeInteger>"
        return f'nif:beginIndex "{start}"{index} ; nif:endIndex "{end}"{index}'

    context = f"<{REQUEST}0,{len(text)}>"
    nodes = [
        f'{context} a nif:Context, nif:RFC5147String ; nif:isString "{text}" ; {indices(0, len(text))} .'
    ]
    for start, end in spans:
        anchor = f'nif:anchorOf "{text[start:end]}" ; nif:referenceContext {context}'
        nodes.append(f"<{REQUEST}{start},{end}> {anchor} ; {indices(start, end)} .")
    return f"@prefix nif: <{NIF}> .\n" + "\n".join(nodes)


def values(reply, predicate):
    assert reply.status_code == 200, reply.text
    quads = parse(reply.data, RdfFormat.from_media_type(reply.mimetype))
    return {quad.subject.value: quad.object.value for quad in quads if quad.predicate.value == predicate}


def links(reply):
    return values(reply, ITSRDF + "taIdentRef")


def spans(client, text):
    document = client.post(
        "/annotate", data={"text": text, "language": "en", "confidence": 0.1}, headers=JSON
    ).json
    assert document["text"] == text
    assert all(text[m["start"] : m["end"]] == m["text"] for m in document["mentions"])
    return [(mention["start"], mention["end"]) for mention in document["mentions"]]


@pytest.mark.parametrize(
    "accept", ["*/*", "text/turtle", "application/n-triples", "application/ld+json", "application/rdf+xml"]
)
def test_accept_picks_the_syntax(client, accept):
    reply = client.post("/annotate", data=SENTENCE, content_type="text/plain", headers={"Accept": accept})
    assert list(links(reply).values()) == ENTITIES
    assert reply.mimetype == accept.replace("*/*", "text/turtle")


def test_gerbil_a2kb(client):
    reply = client.post("/annotate", data=gerbil_request("🎉🎉 Off to Lisbon"), headers=GERBIL)
    assert links(reply) == {f"{REQUEST}10,16": DBR + "Lisbon"}
    assert values(reply, NIF + "referenceContext") == {f"{REQUEST}10,16": f"{REQUEST}0,16"}
    assert list(values(reply, NIF + "isString")) == [f"{REQUEST}0,16"]


def test_gerbil_d2kb_answers_the_given_spans_and_no_others(client):
    body = gerbil_request("Zorvan Tellick met Angela Merkel in Berlin.", (0, 14), (36, 42))
    assert links(client.post("/annotate", data=body, headers=GERBIL)) == {
        f"{REQUEST}0,14": "http://aksw.org/notInWiki/Zorvan_Tellick",
        f"{REQUEST}36,42": DBR + "Berlin",
    }


@pytest.mark.parametrize("names", [("input", "informat", "outformat", "prefix", "urischeme"), "ifopu"])
def test_the_parameters_of_the_nif_api(client, names):
    query = dict(
        zip(names, (SENTENCE, "text", "json-ld", "http://example.org/1#", "OffsetBasedString"), strict=True)
    )
    for reply in (client.get("/annotate", query_string=query), client.post("/annotate", data=query)):
        assert reply.mimetype == "application/ld+json"
        assert links(reply)["http://example.org/1#offset_34_40"] == DBR + "Berlin"


def test_input_is_turtle_by_default_and_its_text_can_be_asked_for(client):
    assert client.post("/annotate", data={"input": gerbil_request(SENTENCE), "o": "text"}).text == SENTENCE
    assert "candidates" in client.get("/annotate?info").text


def test_a_body_that_curl_labels_as_a_form_is_still_read(client):
    for body in (SENTENCE, gerbil_request(SENTENCE)):
        reply = client.post("/annotate", data=body, content_type="application/x-www-form-urlencoded")
        assert list(links(reply).values()) == ENTITIES


def test_a_declared_charset_is_followed(client):
    body = "Köln".encode("latin-1")
    assert (
        client.post("/annotate?o=json", data=body, content_type="text/plain;charset=ISO-8859-1").json["text"]
        == "Köln"
    )


@pytest.mark.parametrize("path", ["/annotate", "/rest/annotate"])
def test_a_form_in_another_encoding_is_refused_and_not_altered(client, path):
    for reply in (
        client.post(path, data="text=K%F6ln", content_type=FORM),
        client.get(path + "?text=K%F6ln"),
    ):
        assert (reply.status_code, "not UTF-8" in reply.text) == (400, True)
    assert "K%F6ln" in client.post(path, data={"text": "K%F6ln"}, headers=JSON).text


def test_a_link_in_a_body_that_curl_calls_a_form_gives_no_parameters(client):
    text = "Berlin, see https://example.org/share?v=1&t=5&text=Oslo"
    assert client.post("/annotate", data=text, content_type=FORM, headers=JSON).json["text"] == text


def test_the_shape_of_json_follows_that_of_the_input(client):
    def shape(body):
        return type(client.post("/annotate", json=body, headers=JSON).json)

    assert [shape({"text": "a"}), shape(samples.V1)] == [dict, dict]
    assert [shape([{"text": "a"}]), shape([]), shape(samples.V2)] == [list, list, list]


def test_every_uploaded_file_is_annotated_and_no_text_is_dropped(client):
    def files(*texts):
        return [(io.BytesIO(text.encode()), "notes.txt") for text in texts]

    for name in ("input", "text"):
        reply = client.post("/annotate", data={name: files("Paris", "Berlin"), "format": "json"})
        assert [document["text"] for document in reply.json] == ["Paris", "Berlin"]
    for data in ({"text": ["Paris", "Berlin"]}, {"text": "Paris", "input": files("Berlin")}):
        assert client.post("/annotate", data=data).status_code == 400


def test_an_uploaded_table(client):
    upload = (io.BytesIO(f"Nr;Answer\n1;{SENTENCE}\n".encode()), "survey.csv")
    reply = client.post("/annotate", data={"input": upload, "text_column": "Answer", "format": "csv"})
    (row,) = csv.DictReader(io.StringIO(reply.text))
    assert (row["Nr"], row["entities"].split(" | ")) == ("1", ENTITIES)


def test_options(client):
    def annotate(**options):
        text = "Zorvan Tellick loves wonderful Berlin and Angela Merkel."
        return client.post("/annotate", data={"text": text, **options}, headers=JSON).json

    assert [m["text"] for m in annotate(types="Place,Organisation")["mentions"]] == ["Berlin"]
    assert annotate(confidence=1)["mentions"] == []
    assert annotate(nil="true")["mentions"][0]["iri"] is None
    assert len(annotate(candidates=1)["mentions"][0]["candidates"]) == 1
    assert annotate(language="de")["language"] == "de"
    assert "wonderful" in [word["text"] for word in annotate(opinion_words="")["opinion"]["words"]]
    assert "opinion" not in annotate(sentiment="false")


def test_opinions_are_marl(client):
    reply = client.get("/annotate", query_string={"text": "Berlin is a wonderful city."})
    assert list(values(reply, MARL + "hasPolarity").values()) == [MARL + "Positive"] * 2


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("🎉🎉 Off to Lisbon", (10, 16)),
        ("Oslo\r\nBerlin", (6, 12)),
        ("New  York", (0, 9)),
        ("Cafe\u0301 in Vienna", (9, 15)),
        ("İİ near Ankara", (8, 14)),
    ],
)
def test_offsets_are_code_points_of_the_unchanged_text(client, text, span):
    assert span in spans(client, text)


@pytest.mark.parametrize(
    "text",
    ["the Bank of England Museum", "New York Times Square", "", " ", "...", "a", "🎉", SENTENCE * 800],
    ids=range(8),
)
def test_spans_never_overlap(client, text):
    bounds = [bound for span in spans(client, text) for bound in span]
    assert bounds == sorted(bounds)


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({}, 400, "No input"),
        ({"data": {"confidence": "0.5"}}, 400, "No input"),
        ({"data": {"input": SENTENCE}}, 400, "Turtle"),
        ({"data": {"text": "a", "confidence": "high"}}, 400, "confidence"),
        ({"data": {"text": "a", "confidence": "nan"}}, 400, "confidence"),
        ({"data": {"text": "a", "candidates": "51"}}, 400, "0 to 50"),
        ({"data": {"text": "a", "nil": "maybe"}}, 400, "nil"),
        ({"data": {"text": "a", "u": "Other"}}, 400, "urischeme"),
        ({"data": {"i": "a", "f": "pdf"}}, 400, "informat"),
        ({"data": {"i": "a", "t": "file"}}, 400, "intype"),
        ({"data": b"\xff", "content_type": "text/plain"}, 400, "UTF-8"),
        ({"data": '{"text": "a"}\n{', "content_type": "application/x-ndjson"}, 400, "line 2"),
        ({"data": "[" * 100_000, "content_type": "application/json"}, 413, "nested"),
        ({"data": "[" * 100_000, "content_type": "application/ld+json"}, 413, "nested"),
        ({"data": '{"text": ""}\n' * 20_001, "content_type": "application/x-ndjson"}, 413, "documents"),
        ({"data": "a", "content_type": "image/png"}, 415, "image/png"),
        ({"data": {"text": "a"}, "headers": {"Accept": "image/png"}}, 406, "text/turtle"),
        ({"data": {"text": "a\x0b", "o": "rdfxml"}}, 406, "U+000B"),
        ({"data": {"text": "a", "keep": "true"}}, 401, "token"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_one_line(client, request_, status, cause):
    reply = client.post("/annotate", **request_)
    assert (reply.status_code, cause in reply.text, reply.text.count("\n")) == (status, True, 1), reply.text


@pytest.mark.parametrize("setting", ["max_text_chars", "max_body_bytes", "max_result_bytes"])
def test_a_limit_is_named(setting):
    reply = client_with(**{setting: 20}).post("/annotate", data=SENTENCE, content_type="text/plain")
    assert (reply.status_code, setting.upper() in reply.text) == (413, True)


def test_very_many_mentions_are_refused_only_if_their_reply_is_too_large():
    request = {"data": "Berlin. " * 6000, "content_type": "text/plain"}
    size = len(client_with().post("/annotate", **request).data)
    statuses = [
        client_with(max_result_bytes=most).post("/annotate", **request).status_code
        for most in (size, size // 3)
    ]
    assert statuses == [200, 413]


def test_pages_are_fetched_only_if_allowed_and_never_from_private_addresses(client):
    with running_site() as site:
        query = {"i": f"{site.url}/article", "t": "url", "f": "text"}
        for asked, cause in ((client, "LODLINK_FETCH_PAGES"), (client_with(fetch_pages=True), "private")):
            for reply in (
                asked.post("/annotate", data=query),
                asked.post("/rest/annotate", data={"url": query["i"]}),
            ):
                assert (reply.status_code, cause in reply.text) == (403, True)
        assert site.seen == []


def test_a_fetched_page_past_the_limit_is_refused_not_cut(monkeypatch):
    monkeypatch.setattr("lodlink.documents.expansion.download.download", partial(download, is_allowed=is_own))
    with running_site() as site:
        reply = client_with(fetch_pages=True).post("/rest/annotate", data={"url": f"{site.url}/endless"})
    assert (reply.status_code, "LODLINK_MAX_PAGE_BYTES" in reply.text) == (413, True)


def test_html_is_annotated_as_its_text(client):
    page = f"<p title='Paris'>{SENTENCE}</p>"
    sent = client.post("/annotate", data=page, content_type="text/html", headers=JSON)
    uploaded = client.post(
        "/annotate", data={"input": (io.BytesIO(page.encode()), "page.html")}, headers=JSON
    )
    assert sent.json["text"] == uploaded.json["text"] == SENTENCE


def test_the_owner_keeps_documents_privately_and_all_or_none(tmp_path):
    client = client_with(tmp_path)
    owner = {"Authorization": f"Bearer {make_token(tmp_path)}"}
    reply = client.post("/annotate?keep", json={"id": "köln", "text": SENTENCE}, headers=owner)
    assert reply.location == "http://localhost/document/k%C3%B6ln"
    failing = [{"id": "2", "text": "a"}, {"text": "\x0b"}]
    assert client.post("/annotate?keep&o=rdfxml", json=failing, headers=owner).status_code == 406
    query = {
        "query": "CONSTRUCT WHERE { ?mention itsrdf:taIdentRef ?entity ; nif:referenceContext ?context }"
    }
    assert links(client.post("/sparql", data=query, headers=owner)) == links(reply)
    assert links(client.post("/sparql", data=query)) == {}
    assert '"2"' not in json.dumps(client.get("/documents", headers=owner | JSON).json)


def test_concepts_are_linked_on_request_and_on_spotlights_routes(tmp_path):
    (tmp_path / "own.ttl").write_text(f'<{DBR}Inflation> <{RDFS}label> "inflation"@en .')
    service = Lodlink(tmp_path / "kb")
    service.load([tmp_path / "own.ttl"], starter=False)
    client, form = create_app(service).test_client(), {"text": "They worry about inflation again."}
    assert links(client.post("/annotate", data=form)) == {}
    for path in ("/annotate?concepts", "/rest/annotate"):
        reply = client.post(path, data=form, headers={"Accept": "text/turtle"})
        assert list(links(reply).values()) == [DBR + "Inflation"]
