import json
from urllib.parse import quote

import pytest
from jsonschema import Draft7Validator
from referencing import Registry
from referencing.jsonschema import DRAFT7

from tests.server.web.sample import BROWSER, NAMES, page_of, texts

EXTENSION = {"ids": ["Lisbon", "Atlantis"], "properties": [{"id": "country"}, {"id": "populationTotal"}]}


@pytest.fixture(scope="module")
def ask(client):
    def ask(name=None, **query):
        query |= {"query": name} if name else {}
        reply = client.post("/reconcile", data={"queries": json.dumps({"q0": query})})
        assert reply.status_code == 200, reply.text
        return reply.json["q0"]["result"]

    return ask


def best(result):
    return result[0]["id"], result[0]["match"]


def test_replies_fit_the_schemas(client, shared_data):
    schemas = {
        path.stem: json.loads(path.read_bytes())
        for path in (shared_data / "standards" / "reconciliation-0.2").glob("*.json")
    }
    registry = Registry().with_resource(schemas["type"]["$id"], DRAFT7.create_resource(schemas["type"]))
    queries = {
        "q0": {"query": "Paris", "type": "Place", "type_strict": "should", "limit": 3},
        "q1": {"query": "Acme Widgets", "properties": [{"pid": "country", "v": [{"id": "France"}, 1, True]}]},
    }
    Draft7Validator(schemas["reconciliation-query-batch"]).validate(queries)
    for schema, path, key in [
        ("manifest", "", "defaultTypes"),
        ("reconciliation-result-batch", "?queries=" + json.dumps(queries), "q1"),
        ("suggest-entities-response", "/suggest/entity?prefix=Par", "result"),
        ("suggest-types-response", "/suggest/type?prefix=ci", "result"),
        ("suggest-properties-response", "/suggest/property?prefix=c", "result"),
        ("data-extension-property-proposal", "/properties?type=Place", "properties"),
        ("data-extension-response", "?extend=" + json.dumps(EXTENSION), "rows"),
    ]:
        reply = client.get("/reconcile" + path, headers={"Origin": "http://127.0.0.1:3333"})
        Draft7Validator(schemas[schema], registry=registry).validate(reply.json)
        assert reply.json[key]
        assert reply.headers["Access-Control-Allow-Origin"] == "http://127.0.0.1:3333"


def test_a_clear_name_matches_and_an_ambiguous_or_misspelt_one_does_not(ask):
    assert best(ask("Paris")) == best(ask("  PARIS ")) == ("Paris", True)
    assert best(ask("Lisboa")) == best(ask("Lissabon")) == ("Lisbon", True)
    assert [found["match"] for found in ask("Springfield")] == [False, False]
    assert best(ask("Portugall")) == ("Portugal", False)
    assert ask("Zorvan Tellick") == []


def test_a_candidate_has_its_name_description_and_classes(ask):
    (found,) = ask("Paris", limit=1)
    assert (found["name"], found["description"]) == ("Paris", "Capital of France")
    assert {"id": "PopulatedPlace", "name": "Populated place"} in found["type"]
    assert found["score"] == ask("Paris")[0]["score"]


def test_types_filter_through_the_class_tree(ask):
    assert [found["id"] for found in ask("Paris", type="Person")] == ["Paris_Hilton"]
    assert [found["id"] for found in ask("Paris", type="Place")] == ["Paris", "Paris,_Texas"]
    assert len(ask("Paris", type=["Person", "City"])) == 3
    assert ask("Paris", type=["Person", "City"], type_strict="all") == []
    assert best(ask("Acme Widgets", type="http://example.org/Supplier")) == ("http://example.org/Acme", True)


def test_should_offers_an_entity_of_no_known_class_but_never_as_sure(ask):
    assert ask("Quuxville", type="City") == []
    assert best(ask("Quuxville", type="City", type_strict="should")) == ("Quuxville", False)


@pytest.mark.parametrize(
    ("pid", "value"),
    [
        ("country", "United States"),
        ("dbo:country", "USA"),
        ("http://dbpedia.org/ontology/country", {"id": "United_States", "name": "anything"}),
        ("country", ["Atlantis", "united states"]),
        ("foundingDate", 1844),
    ],
)
def test_a_property_lifts_a_rare_candidate(ask, pid, value):
    assert ask("Paris", properties=[{"pid": pid, "v": value}])[0]["id"] == "Paris,_Texas"


def test_a_contradicting_property_prevents_a_match_and_an_empty_one_says_nothing(ask):
    assert best(ask("Lisbon", properties=[{"pid": "country", "v": "France"}])) == ("Lisbon", False)
    assert ask("Lisbon", properties=[{"pid": "country", "v": ""}]) == ask("Lisbon")


def test_properties_alone_find_an_entity(ask):
    assert best(ask(properties=[{"pid": "postalCode", "v": "1100"}])) == ("Lisbon", True)
    assert best(ask(properties=[{"pid": "capital", "v": "Lisbon"}], type="Country")) == ("Portugal", True)


@pytest.mark.parametrize("id", [*NAMES.values(), "Paris,_Texas", "http://example.org/Acme"])
def test_an_id_finds_its_entity_its_preview_and_its_page(client, ask, id):
    found = ask(id)[0]
    assert found["id"] == id
    manifest = client.get("/reconcile").json
    preview, view = (
        manifest[key]["url"].replace("{{id}}", quote(id, safe="")) for key in ("preview", "view")
    )
    assert texts(page_of(client.get(preview)), "a") == [found["name"]]
    assert "frame-ancestors" not in client.get(preview).headers["Content-Security-Policy"]
    assert texts(page_of(client.get(view, headers=BROWSER, follow_redirects=True)), "h1") == [found["name"]]


def test_every_key_of_a_batch_is_answered_on_its_own(server, ask):
    names = ["Paris", "", "...", "France", "x" * 5_000]
    queries = {f"q{number}": {"query": name} for number, name in enumerate(names)}
    answers = server.post("/reconcile", data={"queries": json.dumps(queries)}).json()
    assert [bool(answers[key]["result"]) for key in queries] == [True, False, False, True, False]
    assert answers["q0"]["result"] == ask("Paris")


def test_suggestions(client):
    def suggested(kind, prefix, cursor=0):
        reply = client.get(f"/reconcile/suggest/{kind}", query_string={"prefix": prefix, "cursor": cursor})
        return [found["id"] for found in reply.json["result"]]

    assert suggested("entity", "Par")[0] == "Paris"
    assert suggested("entity", "Par", 1) == suggested("entity", "Par")[1:]
    assert suggested("type", "soccer c")[0] == "SoccerClub"
    assert suggested("type", "suppl") == ["http://example.org/Supplier"]
    assert suggested("property", "popul") == ["populationTotal"]
    assert suggested("property", "rdfs:label") == ["rdfs:label"]


def test_entities_are_extended_by_their_properties(client):
    assert "country" in [
        found["id"] for found in client.get("/reconcile/properties?type=Place").json["properties"]
    ]
    assert client.post("/reconcile", data={"extend": json.dumps(EXTENSION)}).json["rows"] == {
        "Lisbon": {"country": [{"id": "Portugal", "name": "Portugal"}], "populationTotal": [{"int": 545923}]},
        "Atlantis": {"country": [], "populationTotal": []},
    }


@pytest.mark.parametrize(
    ("queries", "status", "cause"),
    [
        ("{", 400, "not JSON"),
        ("[" * 5_000, 400, "not JSON"),
        ("[]", 400, "an object"),
        ('{"q": {}}', 400, "needs `query`"),
        ('{"q": {"query": 5}}', 400, "query must be a string"),
        ('{"q": {"query": "a", "limit": "5"}}', 400, "limit must be a number"),
        ('{"q": {"query": "a", "properties": [{"v": 1}]}}', 400, "pid"),
        (json.dumps({n: {"query": "a"} for n in range(101)}), 413, "100 queries"),
        (json.dumps({"q": {"query": "a", "type": ["City"] * 21}}), 413, "20 types"),
        (json.dumps({"q": {"properties": [{"pid": "country", "v": ["a"] * 21}]}}), 413, "property values"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_batch_gets_its_cause(client, queries, status, cause):
    reply = client.post("/reconcile", data={"queries": queries})
    assert (reply.status_code, cause in reply.text) == (status, True)


@pytest.mark.parametrize(("ids", "properties", "status"), [(200, 20, 200), (201, 1, 413), (1, 21, 413)])
def test_an_extension_has_limits(client, ids, properties, status):
    extension = {"ids": ["Lisbon"] * ids, "properties": [{"id": "country"}] * properties}
    assert client.post("/reconcile", data={"extend": json.dumps(extension)}).status_code == status
