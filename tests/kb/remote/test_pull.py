from functools import partial
from itertools import count

import pytest
import requests
from click.testing import CliRunner

from lodlink import sources
from lodlink.cli.main import main
from lodlink.core.errors import InputError, NotFoundError, RemoteError
from lodlink.kb.remote.endpoint import Endpoint
from lodlink.ontology.vocab import DBO, DBR, RDFS
from tests.kb.stores import EX, LABEL, content, labelled, link, rows, typed

pull = partial(sources.pull, starter=False)

CITIES = [
    f"{start}{number}"
    for start in ("Town", "Ärger", "Élan", "София", "भारत", "🎉", "%22")
    for number in range(7)
]
TURTLE = "".join(
    [
        *(typed(city, "City") + link(city, "wikiPageWikiLink", "Berlin") for city in CITIES),
        *(f'<{DBR}Berlin> {LABEL} "Berlin"@x-l{number} .\n' for number in range(8)),
        *(f'<{DBR}Berlin> <{EX}note> "note {number}" .\n' for number in range(45)),
        f'<{DBR}Berlin> <{DBO}abstract> "{"Long. " * 3000}"@en, "Lang \\"zitiert\\"\\n"@de .\n',
        f"<{DBR}Berlin> <{EX}part> [] .\n",
        f"<{DBR}Berlin> <{EX}page> <{EX}bad\\u0020iri> .\n",
        f"<{DBR}Berlin> a <{EX}Seat> . <{EX}Seat> <{RDFS}subClassOf> <{DBO}City> .\n",
        labelled("Berlin", "Berlino", "Germany", "Europe", "Ada"),
        link("Berlin", "country", "Germany") + link("Germany", "continent", "Europe"),
        link("Berlino", "wikiPageRedirects", "Berlin") + typed("Ada", "Scientist"),
    ]
)


def labels(kb):
    return [label for (label,) in rows(kb, 'SELECT ?l { ?s rdfs:label ?l FILTER(LANG(?l) = "en") }')]


def forward(request, url):
    headers = {name: request.headers[name] for name in ("Accept", "Content-Type")}
    return requests.post(url, data=request.body, headers=headers, timeout=60).content


@pytest.mark.parametrize("page_rows", [10_000, 12])
def test_a_class_comes_whole_though_every_answer_is_cut(kb, virtuoso, caplog, page_rows):
    pull(kb, virtuoso, page_size=page_rows, classes=["Place"])
    assert rows(kb, "SELECT ?s { ?s a dbo:City }") == sorted((city,) for city in CITIES)
    counts = "SELECT (COUNT(?o) AS ?n) { dbr:Berlin ex:note|rdfs:label|dbo:abstract ?o }"
    assert rows(kb, counts) == [("56",)]
    assert rows(kb, "SELECT ?s ?n { ?s ll:inLinkCount ?n }") == [("Berlin", "49")]
    assert labels(kb) == ["Berlin", "Berlino"]
    assert "Skipped 1 triples" in caplog.text


def test_seeds_bring_their_neighbours_and_a_new_pull_replaces_the_old(kb, virtuoso):
    pull_graph = partial(pull, kb, virtuoso, graphs="http://dbpedia.org")
    pull_graph(seeds=["dbr:Berlin"], depth=2)
    assert labels(kb) == ["Berlin", "Berlino", "Europe", "Germany"]
    assert pull_graph(seeds=["Berlin"], depth=2).loaded == []
    pull_graph(seeds=["https://en.wikipedia.org/wiki/Berlin"], depth=0)
    assert labels(kb) == ["Berlin", "Berlino"]


def test_a_second_language_is_added_to_the_first(kb, virtuoso):
    pull(kb, virtuoso, seeds=["Berlin"], depth=0, languages=["de"])
    assert rows(kb, "SELECT ?text { ?s dbo:abstract ?text }") == [('Lang "zitiert"\n',)]
    pull(kb, virtuoso, seeds=["Berlin"], depth=0, languages=["en"])
    assert rows(kb, "SELECT (LANG(?text) AS ?l) { ?s dbo:abstract ?text }") == [("de",), ("en",)]


def test_the_command_pulls(kb, virtuoso):
    result = CliRunner().invoke(main, ["pull", virtuoso, "--class", "person", "--kb", str(kb.folder)])
    assert result.exit_code == 0, result.output
    assert {"Ada", "Angela Merkel"} <= set(labels(kb)), "so small a pull leaves the starter in place"


@pytest.mark.parametrize("choice", [{"seeds": ["Nowhere"]}, {"classes": ["Ctiy"]}])
def test_what_the_endpoint_lacks_is_an_error(kb, virtuoso, choice):
    with pytest.raises(NotFoundError, match=r"Nowhere|Ctiy"):
        pull(kb, virtuoso, **choice)
    assert kb.is_starter


def test_busy_and_timed_out_answers_are_asked_again(kb, virtuoso, serve):
    calls = count()
    nothing = b'{"results": {"bindings": []}}'

    def answer(request):
        failures = [(429, {"Retry-After": "0"}, b""), (200, {"X-SQL-State": "S1TAT"}, nothing)]
        turn = next(calls) % 3
        return failures[turn] if turn < 2 else (200, {}, forward(request, virtuoso))

    pull(kb, serve(answer), seeds=["Germany"])
    assert labels(kb) == ["Europe", "Germany"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((200, {"X-SQL-State": "S1TAT"}, b'{"results": {"bindings": []}}'), "partial answer"),
        ((200, {}, b"<html>Welcome</html>"), "SPARQL results"),
        ((200, {}, b'{"results": {"bindings": [{"count": {"type": "literal", "value": "5"}}]}}'), "cuts"),
        ((500, {}, b"Virtuoso 37000 Error\nat line 1"), "37000"),
        ((503, {}, b""), "503"),
    ],
)
def test_a_failing_endpoint_changes_nothing(kb, serve, reply, message):
    before = content(kb)
    with pytest.raises(RemoteError, match=message) as raised:
        pull(kb, serve(lambda _: reply), classes=["City"])
    assert "\n" not in str(raised.value) and content(kb) == before


def test_only_http_addresses_and_real_iris_are_taken(kb, serve, tmp_path):
    with pytest.raises(InputError):
        Endpoint(tmp_path.as_uri())
    with pytest.raises(InputError, match="not an IRI"):
        pull(kb, serve(lambda _: (500, {}, b"")), seeds=[f"{EX}a> ?p ?o"])
