from datetime import date, timedelta
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lodlink
from lodlink.core.document import Document, Mention
from lodlink.ontology.vocab import DBR
from lodlink.server.app import create_app
from lodlink.server.pages.documents import CHARS_PER_PAGE
from lodlink.server.pages.timeline import Day, Timeline
from lodlink.server.pages.workbench import examples
from tests.server.web.sample import BROWSER, HOSTILE, link, page_of, texts


@pytest.fixture(scope="module")
def page(client):
    return lambda path: page_of(client.get(path, headers=BROWSER, follow_redirects=True))


def test_an_entity_page_has_every_section(page):
    lisbon = page("/resource/Lisbon")
    assert texts(lisbon, "h1, .heading .lead") == ["Lisbon", "Capital of Portugal"]
    assert texts(lisbon, "aside .chips a")[:2] == ["City", "Settlement"]
    assert texts(lisbon, "aside .ranking tbody tr") == ["Lisbon 300", "City of Seven Hills 4"]
    facts = texts(lisbon, ".facts > div")
    assert {"country Portugal", "capital of Portugal", "street Rua Augusta"} <= set(facts)
    assert texts(lisbon, ".quotation .meta") == ["open/1 2024-03-01 +0.50", "open-2 2024-03-04 −0.25"]


def test_classes_follow_the_stores_own_tree(page):
    acme = page("/describe?iri=http://example.org/Acme")
    assert texts(acme, "aside .chips a")[:3] == ["Supplier", "Company", "Organisation"]
    assert acme.query_selector(".heading.kind-organisation")


def test_a_quotation_leads_to_its_mention_which_is_marked_by_code_points(page):
    address, _, anchor = link(page("/page/Lisbon"), "open/1").partition("#")
    document = page(address)
    assert document.get_element_by_id(anchor).text == "Lisbon"
    assert document.query_selector(".text").text == "🎉🎉 Off to Lisbon,\nwhich is lovely."


def test_a_long_document_is_paged_without_loss(copy, owner):
    text = "Paris. " * (CHARS_PER_PAGE // 5)
    starts = (0, CHARS_PER_PAGE - 1, 7 * 3_000)
    copy.keep(
        [Document(text, "long", mentions=tuple(Mention(s, s + 5, "Paris", DBR + "Paris") for s in starts))]
    )
    client = create_app(copy).test_client()
    pages = [page_of(client.get(f"/document/long?page={n}", headers=owner | BROWSER)) for n in (1, 2)]
    assert "".join(page.query_selector(".text").text for page in pages) == text
    assert [len(texts(page, ".text a")) for page in pages] == [2, 1]


def test_a_name_lists_its_entities_by_their_counts(page):
    rows = texts(page("/lexicon/en/name/Paris"), ".ranking tbody tr")
    assert rows == ["Paris City 950", "Paris, Texas City 10", "Paris Hilton Person 5"]


def test_search_finds_entities_by_their_beginning_and_words_in_any_case(client, page):
    assert texts(page("/search?q=lisb"), "a.entity") == ["Lisbon"]
    found = client.get("/search?q=LOVELY").json
    assert [(word["lemma"], word["polarity"]) for word in found["words"]] == [("lovely", 1.5)]
    word = page(link(page("/search?q=lovely"), "lovely"))
    assert texts(word, ".heading .lead") == ["Positive, with a merged polarity of +1.50 ± 0.49."]
    assert client.get("/search?q=http://example.org/Acme").json["entities"][0]["label"] == "Acme Widgets"
    assert client.get("/search?q=" + "x" * 3_000).status_code == 413


def test_the_overview_averages_mentions_and_plots_them_by_date(page):
    overview = page("/overview")
    assert texts(overview, ".figures dd") == ["3", "+0.08"]
    assert texts(overview, ".mentioned tbody tr:first-child .number") == ["2", "2", "+0.12"]
    assert texts(overview, ".timeline .volume title") == [
        "2024-03-01: 1 document, sentiment +0.50",
        "2024-03-04: 1 document, sentiment −0.25",
    ]


@given(st.lists(st.dates(), min_size=1, max_size=20) | st.lists(st.integers(0, 900), min_size=1, max_size=20))
def test_a_timeline_loses_no_day_and_stays_short(dates):
    dates = [day if isinstance(day, date) else date(2020, 1, 1) + timedelta(day) for day in dates]
    periods = Timeline(min(dates), max(dates)).periods(Day(day, 2, 1, 0.5) for day in dates)
    assert len({period.label for period in periods}) == len(periods) <= 100
    assert sum(period.size for period in periods) == 2 * len(dates)
    assert {period.polarity for period in periods if period.size} == {0.5}


@pytest.mark.parametrize(
    "path",
    [
        "/describe?iri=javascript:alert(1)",
        "/page/Trap",
        "/page/Trap?property=rdfs:label",
        "/overview",
        "/document/" + quote(HOSTILE, safe=""),
        "/lexicon/en/name/" + quote(HOSTILE, safe=""),
        "/search?q=" + quote(HOSTILE),
        "/search?q=Evil Corp",
        "/reconcile/preview?id=Trap",
    ],
)
def test_markup_stays_text_and_no_link_runs_a_script(client, path):
    reply = client.get(path, headers=BROWSER, follow_redirects=True)
    page = page_of(reply)
    assert HOSTILE in page.query_selector("body").text
    assert not page.query_selector("img, script:not([src$='session.js']), [onerror]")
    assert all(node["href"].startswith(("/", "#", "http://")) for node in page.query_selector_all("[href]"))
    assert "script-src 'self';" in reply.headers["Content-Security-Policy"]


def test_pages_survive_values_of_the_wrong_kind(copy, owner):
    copy.update("""
        INSERT DATA {
          <lexicon/en/name/Paris> ontolex:sense "text", <urn:sense> ; ll:timesSeen "many" .
          <urn:sense> ontolex:reference dbr:Paris ; ll:anchorCount "NaN"^^xsd:double .
          [] itsrdf:taIdentRef dbr:Paris . <urn:span> itsrdf:taIdentRef dbr:Paris ; nif:referenceContext 5 .
          dbr:Paris a "city" ; rdfs:label dbr:France ; dbo:wikiPageRedirects "nowhere" .
          GRAPH <graph/documents> { <document/odd> ll:context <urn:none>, 7 }
        }""")
    client = create_app(copy).test_client()
    for path in ("/page/Paris", "/lexicon/en/name/Paris", "/document/odd", "/overview"):
        assert texts(page_of(client.get(path, headers=owner | BROWSER, follow_redirects=True)), "h1")


def test_on_the_starter_every_example_has_results_and_a_word_has_its_sources(tmp_path):
    service = lodlink.Lodlink(tmp_path / "kb")
    client = create_app(service).test_client()
    assert texts(page_of(client.get("/overview")), "h1") == ["No documents are published yet"]
    service.keep([service.annotate("Manchester United were dreadful against Real Madrid.")])
    assert {example.topic for example in examples()} == {"Entities", "Lexicon", "Documents"}
    assert [example.title for example in examples() if not service.query(example.sparql)] == []
    word = page_of(client.get("/lexicon/en/word/good/AJ", headers=BROWSER, follow_redirects=True))
    assert sorted(texts(word, ".plot tbody th")) == ["Merged", "Pattern", "VADER"]
    places = [float(dot["cx"].rstrip("%")) for dot in word.query_selector_all(".plot circle")]
    assert 50 < places[0] <= places[1] < 100


def test_a_document_kept_from_an_absolute_path_is_deleted_at_its_address(copy, owner):
    copy.keep([Document("Oslo", "/news/a.txt")])
    client, address = create_app(copy).test_client(), "/document/%2Fnews%2Fa.txt"
    statuses = [send(address, headers=owner).status_code for send in (client.get, client.delete, client.get)]
    assert statuses == [200, 204, 404]


def test_summaries_have_a_limit(client):
    replies = [client.post("/summaries", data={"iri": [DBR + "Lisbon"] * count}) for count in (500, 501)]
    assert [reply.status_code for reply in replies] == [200, 413]
