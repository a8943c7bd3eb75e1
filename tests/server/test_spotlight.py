import html
import re
from urllib.parse import quote_plus
from xml.etree import ElementTree

import pytest
from pynif import NIFCollection

from lodlink.ontology.vocab import DBO, DBR, LL
from lodlink.server.app import create_app
from lodlink.service import Lodlink
from tests.serving import running_server

SENTENCE = "Barack Obama met Angela Merkel in Berlin."
PEOPLE = [DBR + "Barack_Obama", DBR + "Angela_Merkel"]
BERLIN = [DBR + "Berlin"]
OWN_ENTITIES = f"""
@prefix ex: <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<{DBR}Quellin_Falls> rdfs:label "Quellin Falls"@en ; a <{DBO}City> ; <{LL}inLinkCount> 9 .
ex:Acme rdfs:label "Acme Widgets"@en .
"""


@pytest.fixture(scope="module")
def client():
    return create_app(Lodlink()).test_client()


@pytest.fixture(scope="module")
def own_client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.ttl").write_text(OWN_ENTITIES)
    service = Lodlink(folder / "kb")
    service.load([folder / "own.ttl"], starter=False)
    return create_app(service).test_client()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("kb")) as running:
        yield running


def ask(client, action="annotate", accept="application/json", **form):
    reply = client.post(f"/rest/{action}", data={"text": SENTENCE} | form, headers={"Accept": accept})
    assert reply.status_code == 200, reply.text
    return reply


def found(client, action="annotate", **form):
    return [resource["@URI"] for resource in ask(client, action, **form).json.get("Resources", [])]


def test_pyspotlight(server):
    spotlight = pytest.importorskip("spotlight")
    resources = spotlight.annotate(f"{server.url}/rest/annotate", SENTENCE, confidence=0.4)
    assert [(r["URI"], r["offset"]) for r in resources] == list(
        zip(PEOPLE + BERLIN, (0, 17, 34), strict=True)
    )
    places = spotlight.annotate(
        f"{server.url}/en/annotate", SENTENCE, spotter="LingPipeSpotter", filters={"types": "DBpedia:Place"}
    )
    assert [place["surfaceForm"] for place in places] == ["Berlin"]
    forms = spotlight.candidates(f"{server.url}/rest/candidates", SENTENCE, confidence=0.5)
    assert [form["resource"]["uri"] for form in forms] == ["Barack_Obama", "Angela_Merkel", "Berlin"]
    with pytest.raises(spotlight.SpotlightException):
        spotlight.candidates(f"{server.url}/rest/candidates", "nothing at all")


@pytest.mark.parametrize("process", ["annotate", "spot", "candidates"])
def test_spacy_dbpedia_spotlight(server, process):
    pytest.importorskip("spacy_dbpedia_spotlight")
    pipeline = pytest.importorskip("spacy").blank("en")
    pipeline.add_pipe(
        "dbpedia_spotlight", config={"dbpedia_rest_endpoint": f"{server.url}/rest", "process": process}
    )
    first, second, empty = pipeline.pipe([f"🎉 {SENTENCE}", "Off to Lisbon", "nothing at all"])
    assert [entity.text for entity in first.ents] == ["Barack Obama", "Angela Merkel", "Berlin"]
    assert [entity.kb_id_ for entity in second.ents] == ["" if process == "spot" else DBR + "Lisbon"]
    assert not empty.ents


def test_every_value_is_a_string_and_no_resources_means_no_key(client):
    reply = client.get("/rest/annotate", query_string={"text": SENTENCE})
    *head, resources = reply.json.values()
    assert head == [SENTENCE, "0.5", "0", "", "", "whitelist"]
    assert {type(value) for resource in resources for value in resource.values()} == {str}
    assert {"DBpedia:Place", "Schema:Place"} <= set(resources[2]["@types"].split(","))
    assert "Resources" not in ask(client, text=" ").json


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"types": "DBpedia:Person"}, PEOPLE),
        ({"types": "person, d:Company"}, PEOPLE),
        ({"types": "SCHEMA:Place"}, BERLIN),
        ({"types": "Wikidata:Q5", "policy": "blacklist"}, BERLIN),
        ({"types": DBO + "Place", "policy": "other"}, BERLIN),
        ({"types": "DBpedia:Unknown"}, []),
        ({"sparql": "SELECT ?x { VALUES ?x { dbr:Berlin dbr:Oslo } }"}, BERLIN),
        ({"sparql": "SELECT ?x { VALUES ?x { dbr:Berlin } }", "policy": "blacklist"}, PEOPLE),
        ({"sparql": "SELECT ?x { ?x a <http://example.org/Nothing> }"}, []),
        ({"confidence": "1"}, []),
    ],
)
def test_filters(client, form, expected):
    assert found(client, **form) == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"support": 8}, [DBR + "Quellin_Falls"]),
        ({"support": 9}, []),
        ({"types": "DBpedia:Place"}, [DBR + "Quellin_Falls"]),
        ({"types": "DBpedia:Unknown"}, ["http://example.org/Acme"]),
    ],
)
def test_support_is_strict_and_types_follow_the_hierarchy(own_client, form, expected):
    assert found(own_client, text="Acme Widgets moved to Quellin Falls.", **form) == expected


@pytest.mark.parametrize("action", ["spot", "candidates"])
def test_one_surface_form_is_still_a_list(client, action):
    (form,) = ask(client, action, text="Lisbon").json["annotation"]["surfaceForm"]
    assert (form["@name"], form["@offset"], "resource" in form) == ("Lisbon", "0", action == "candidates")


def test_rivals_come_at_low_confidence_and_are_filtered_too(client):
    def resource(**form):
        reply = ask(client, "candidates", text="She lives in Washington.", confidence=0, **form)
        return reply.json["annotation"]["surfaceForm"][-1]["resource"]

    scores = [float(candidate["@finalScore"]) for candidate in resource()]
    assert len(scores) > 1
    assert scores == sorted(scores, reverse=True)
    best = resource()[0]["@uri"]
    rest = resource(sparql=f"SELECT ?x {{ BIND (<{DBR}{best}> AS ?x) }}", policy="blacklist")
    assert (rest if isinstance(rest, list) else [rest]) == resource()[1:]


def test_xml(client):
    text = 'Berlin\r\n"Rome" & <Bonn>'
    root = ElementTree.fromstring(ask(client, accept="text/xml", text=text).data)
    assert (root.tag, root.get("text")) == ("Annotation", text)
    assert root.find("Resources/Resource").get("URI") == BERLIN[0]
    root = ElementTree.fromstring(ask(client, "candidates", "application/xml").data)
    assert root.find("surfaceForm[@name='Berlin']/resource").get("uri") == "Berlin"
    assert client.get("/rest/annotate?text=a%0B", headers={"Accept": "text/xml"}).status_code == 406


def test_html_and_rdfa_hold_exactly_the_text(client):
    text = f"<script>{SENTENCE}"
    page = ask(client, accept="text/html", text=text).text
    assert html.unescape(re.sub("<[^>]*>", "", page)) == text
    assert f'href="{BERLIN[0]}"' in page
    root = ElementTree.fromstring(ask(client, accept="application/xhtml+xml", text=text).data)
    assert "".join(root.itertext()) == text
    assert root.findall(".//*[@about]")[-1].get("about") == BERLIN[0]


@pytest.mark.parametrize("accept", ["text/turtle", "text/plain"])
def test_nif(client, accept):
    (context,) = NIFCollection.loads(ask(client, accept=accept, types="Place").text, format="turtle").contexts
    assert [phrase.taIdentRef for phrase in context.phrases] == BERLIN


@pytest.mark.parametrize(
    ("encode", "offset"), [(str, 20), (str, 21), (quote_plus, 21)], ids=["plain", "utf16", "gerbil"]
)
def test_disambiguate(client, encode, offset):
    text = encode("🎉 Barack Obama met\r\nAngela Merkel.")
    name = encode("Angela Merkel")
    xml = f'<annotation text="{text}"><surfaceForm name="{name}" offset="{offset}"/></annotation>'
    for reply in (ask(client, "disambiguate", text=xml), ask(client, text=xml, spotter="SpotXmlParser")):
        assert [(r["@URI"], r["@offset"]) for r in reply.json["Resources"]] == [(PEOPLE[1], "20")]


def test_nothing_is_spotted_where_no_span_is_given(client):
    assert found(client, "disambiguate", text=f'<annotation text="{SENTENCE}"/>') == []


def test_the_path_gives_the_language(client):
    reply = client.post("/de/annotate", data={"text": "Berlin"}, headers={"Accept": "text/turtle"})
    assert 'dct:language "de"' in reply.text


@pytest.mark.parametrize(
    ("action", "form", "cause"),
    [
        ("annotate", {"text": ""}, "No text"),
        ("annotate", {"spotter": "Other"}, "spotter"),
        ("annotate", {"disambiguator": "Other"}, "disambiguator"),
        ("annotate", {"support": "many"}, "support"),
        ("annotate", {"confidence": "-1"}, "confidence"),
        ("annotate", {"sparql": "ASK {}"}, "SELECT"),
        ("disambiguate", {}, "XML"),
        ("disambiguate", {"text": "<annotation/>"}, "surfaceForm"),
        (
            "disambiguate",
            {"text": '<annotation text="a"><surfaceForm name="b" offset="0"/></annotation>'},
            "offset 0",
        ),
    ],
)
def test_a_bad_request_gets_one_line(client, action, form, cause):
    reply = client.post(f"/rest/{action}", data={"text": SENTENCE} | form)
    assert (reply.status_code, cause in reply.text, reply.text.count("\n")) == (400, True, 1), reply.text
