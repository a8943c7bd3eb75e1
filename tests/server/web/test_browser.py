import csv
import io
import json
from pathlib import Path

import pytest
from rdflib import Graph, Literal, URIRef

from lodlink.ontology.vocab import ITSRDF, NIF
from tests.server.web.chromium import annotate, expect, run
from tests.server.web.sample import HOSTILE


@pytest.fixture
def page(browser, server):
    """A tab that fails on a script's error, an alert, a breach of policy or a call to another host."""
    faults = []
    context = browser.new_context(base_url=server.url)
    page = context.new_page()

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(server.url), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda note: faults.append(note.text) if "Security Policy" in note.text else None)
    yield page
    context.close()
    assert faults == []


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return Path(download.value.path()).read_bytes().decode()


def test_a_text_is_annotated_and_inspected_by_keyboard(page):
    text = "🎉🎉 We flew from Lisbon to Paris.\nFrance is lovely."
    annotate(page, text)
    assert page.locator("#marked").text_content() == text
    expect(page.locator("#marked mark.kind-place")).to_have_text(["Lisbon", "Paris", "France"])
    expect(page.locator("#marked mark.positive").last).to_have_text("France")
    expect(page.locator("#inspector header")).to_contain_text("Capital of Portugal")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#inspector h3")).to_have_text("Paris")
    page.get_by_role("button", name="Paris, Texas").click()
    expect(page.locator("#inspector .why p")).to_contain_text("It leads Paris, Texas most on")
    page.locator("#inspector h3 a").press("Enter")
    expect(page.locator("h1")).to_have_text("Paris")


def test_the_nif_that_is_downloaded_holds_the_text(page):
    annotate(page, "🎉 Off to\nLisbon")
    graph = Graph().parse(data=downloaded(page, "Download NIF"), format="turtle")
    mention = graph.value(None, URIRef(NIF + "anchorOf"), Literal("Lisbon"))
    assert graph.value(mention, URIRef(NIF + "beginIndex")).value == 9


def test_a_link_below_the_threshold_is_not_called_unknown(page):
    annotate(page, "Springfield is near Paris, Texas and Quuxville.")
    links = {mention["text"]: mention for mention in json.loads(downloaded(page, "JSON"))["mentions"]}
    assert links["Quuxville"]["confidence"] < 0.85
    page.get_by_role("button", name="Edit text").click()
    page.get_by_label("Links").select_option(label="Sure ones")
    page.get_by_label("Unknown names").check()
    page.get_by_role("button", name="Annotate").click()
    expect(page.locator("#marked mark")).to_have_text(["Texas"])
    graph = Graph().parse(data=downloaded(page, "Download NIF"), format="turtle")
    targets = graph.subject_objects(URIRef(ITSRDF + "taIdentRef"))
    unknown = [span for span, target in targets if "notInWiki" in target]
    assert [str(graph.value(span, URIRef(NIF + "anchorOf"))) for span in unknown] == ["Texas"]


def test_markup_in_a_text_a_label_or_an_iri_stays_text(page):
    annotate(page, f"Shares of Evil Corp fell. {HOSTILE}")
    expect(page.locator("#inspector header .note")).to_have_text(HOSTILE)
    assert page.locator("#marked").text_content().endswith(HOSTILE)
    assert page.locator("img, a[href^='javascript']").count() == 0
    page.goto("/query")
    run(page, "SELECT * { <javascript:alert(1)> ?p ?o }")
    expect(page.locator("#results table")).to_contain_text(HOSTILE)
    assert page.locator("#results img, a[href^='javascript'], a[href^='data:text/html']").count() == 0


def test_the_editor_runs_examples_and_shows_every_kind_of_answer(page):
    page.goto("/query")
    page.get_by_role("button", name="Countries with the most cities").click()
    expect(page.locator("#results tbody tr")).to_have_count(3)
    run(page, "ASK { dbr:Lisbon a dbo:City }")
    expect(page.locator("#results")).to_contain_text("True")
    run(page, "SELECT nonsense")
    expect(page.get_by_role("alert")).to_contain_text("line 1, column 8")
    run(page, "CONSTRUCT WHERE { dbr:Paris dbo:country ?country }")
    page.get_by_role("link", name="dbr:France").click()
    expect(page.locator("h1")).to_have_text("France")


def test_the_editor_completes_prefixes_by_itself_and_does_not_trap_the_keyboard(page):
    page.goto("/query#query=SELECT * { ?s ?p ?o . ?s&endpoint=/health")
    page.locator("#editor .CodeMirror").click()
    page.keyboard.press("Control+End")
    page.keyboard.type(" ll:anchor", delay=30)
    expect(page.locator("#editor")).to_contain_text("PREFIX ll: <http://127.0.0.1")
    page.keyboard.press("Control+Space")
    page.keyboard.type("Count 950 }")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Run")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_contain_text("ontolex:reference")


def test_no_cell_of_the_downloaded_csv_is_a_formula(page, server):
    formulas = ["=1+1 Berlin", "+SUM(A1)", "-2+3", "@x", " =1", "\t1", "\r=1", "＝1", '=A1&"\n"']
    harmless = ['a;=1,"b"', "-5", "-1.5e3", "+2", "Köln"]
    values = " ".join(json.dumps(text) for text in formulas + harmless)
    query = f"SELECT ?cell ?unbound {{ VALUES ?cell {{ {values} -7 -0.25 }} }}"
    page.goto("/query")
    run(page, query)
    expect(page.locator("#results table")).to_contain_text("=1+1 Berlin")
    rows = list(csv.reader(io.StringIO(downloaded(page, "Download"), newline="")))
    cells = [f"'{text}" for text in formulas] + harmless + ["-7", "-0.25"]
    assert rows == [["cell", "unbound"], *([cell, ""] for cell in cells)]
    assert "\n=1+1 Berlin," in server.get("/sparql", params={"query": query, "format": "csv"}).text


def test_signing_in_shows_private_documents(page, server):
    page.goto("/document/hush")
    page.get_by_role("link", name="Sign in", exact=True).click()
    page.get_by_label("Token").fill(server.token)
    page.keyboard.press("Enter")
    expect(page.locator(".text")).to_contain_text("Confidential")
    page.get_by_role("link", name="Documents").click()
    expect(page.locator(".mentioned")).to_contain_text("Zanzibar")


def test_no_page_is_wider_than_a_phone(page):
    # The system's fonts show until ours arrive, and are mostly wider.
    page.route("**/*.woff2", lambda route: route.abort())
    page.set_viewport_size({"width": 340, "height": 700})
    overflow = "document.documentElement.scrollWidth - innerWidth"
    annotate(page, "From Lisbon to Paris. " + "x" * 300)
    assert page.evaluate(overflow) == 0
    for path in (
        "/query", "/overview", "/search?q=Paris", "/page/Trap", "/document/open-2", "/ontology", "/signin",
        "/.well-known/void", "/lexicon/en/word/lovely/AJ", "/lexicon/en/name/Paris",
    ):  # fmt: skip
        page.goto(path)
        assert (path, page.evaluate(overflow)) == (path, 0)
