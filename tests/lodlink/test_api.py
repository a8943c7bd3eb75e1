"""The Python API, as a program that imports only `lodlink` meets it."""

import ast
import inspect
import math
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from flask import Flask
from werkzeug.middleware.dispatcher import DispatcherMiddleware

import lodlink
from lodlink import Document, InputError, Lodlink, Mention, NotFoundError, create_app, mention_table
from lodlink.ontology.vocab import DBO, DBR
from tests.kb.stores import labelled, link


@pytest.fixture(scope="module")
def starter():
    with Lodlink() as service:
        yield service


@pytest.fixture
def service(tmp_path):
    with Lodlink(tmp_path / "kb") as opened:
        yield opened


def entities(documents):
    return [[mention.iri.removeprefix(DBR) for mention in document.mentions] for document in documents]


def test_type_checkers_see_the_names_that_programs_get():
    tree = ast.parse(Path(lodlink.__file__).read_text())
    declared = {alias.asname for node in ast.walk(tree) for alias in getattr(node, "names", ())}
    assert declared - {None} == {getattr(lodlink, name).__name__ for name in lodlink.__all__}


def test_importing_the_class_loads_no_heavy_library():
    code = "import sys; from lodlink import Lodlink; Lodlink(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "flask", "rdflib", "sklearn", "pandas"} & set(modules)


def test_the_package_runs_as_the_command():
    assert "Usage: lodlink" in subprocess.check_output([sys.executable, "-m", "lodlink", "-h"], text=True)


def test_methods_show_their_keywords():
    assert list(inspect.signature(Lodlink().load).parameters)[:3] == ["paths", "language", "top"]


def test_load_info_export_and_drop(service, tmp_path):
    links = [link(each, "wikiPageWikiLink", "Hub") for each in ("One", "Two")]
    (tmp_path / "few.nt").write_text(labelled("Hub", "One", "Two") + "".join(links))
    service.load(tmp_path / "few.nt", top=1, starter=False)
    assert service.query("SELECT ?name { ?entity rdfs:label ?name }") == [{"name": "Hub"}]
    service.export(tmp_path / "backup.nq")
    assert "Hub" in (tmp_path / "backup.nq").read_text()
    assert service.info().sources == service.drop("few.nt")
    assert not service.info().sources


def test_documents_are_kept_listed_published_and_deleted(service):
    iris = service.keep([Document("Paris", id="a"), Document("Berlin", id="b")], collection="trip")
    assert iris == [each.iri for each in service.documents()]
    assert service.publish("trip/a") == 1
    assert [(each.id, each.published) for each in service.documents()] == [
        ("trip/a", True),
        ("trip/b", False),
    ]
    assert service.query("SELECT ?text { [] nif:isString ?text }", as_guest=True) == [{"text": "Paris"}]
    with pytest.raises(InputError):
        service.delete(None)
    assert service.delete([], collection="trip") == 0
    assert service.unpublish(all=True) == service.delete(collection="trip/") == 2
    assert not list(service.documents())


def test_a_mistyped_folder_is_not_taken_for_an_empty_one(service):
    for call in (lambda: list(service.documents()), lambda: service.delete(all=True), service.check):
        with pytest.raises(NotFoundError):
            call()


def test_closing_ends_workers_and_releases_files(service):
    process = psutil.Process()
    before = set(process.children())
    with service:
        service.update('INSERT DATA { dbr:Berlin skos:altLabel "Spree-Athen"@en }')
        assert service.query("ASK { dbr:Berlin ?p ?o }") and service.annotate("Berlin").mentions
        assert set(process.children()) - before
    assert not set(process.children()) - before
    held = [each.path for each in (*process.open_files(), *process.memory_maps())]
    assert not [path for path in held if path.startswith(str(service.kb.folder))]
    assert service.annotate("Berlin").mentions


def test_many_texts_keep_their_order_and_are_read_lazily(starter):
    def texts():
        yield "She flew to Lisbon."
        yield Document("Berlin is cold.", id="second")
        raise AssertionError("read too far")

    documents = starter.annotate_many(texts())
    assert entities([next(documents)]) == [["Lisbon"]]
    assert next(documents).id == "second"


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_column_with_missing_values_gives_a_document_for_each_row(starter, dtype):
    column = pd.Series(["Off to Lisbon", None, math.nan, pd.NA, 2024, "Off to Paris"], dtype=dtype)
    documents = list(starter.annotate_many(column))
    assert entities(documents) == [["Lisbon"], [], [], [], [], ["Paris"]]
    assert [document.text for document in documents[1:5]] == ["", "", "", "2024"]


@pytest.mark.parametrize("texts", ["Paris", {"a": "Paris"}, pd.DataFrame({"Paris": ["x"]}), [["Paris"]]])
def test_what_is_not_many_texts_is_refused(starter, texts):
    with pytest.raises(InputError):
        list(starter.annotate_many(texts))


def test_the_table_has_a_row_for_each_mention(starter):
    table = mention_table(starter.annotate_many(["Nothing here.", "Angela Merkel loves Paris."]))
    assert table[["document", "start", "label"]].values.tolist() == [
        [1, 0, "Angela Merkel"],
        [1, 20, "Paris"],
    ]
    assert table["type"][1] == DBO + "City" and table["polarity"][1] > 0
    assert list(mention_table([]).dtypes.items()) == list(table.dtypes.items())


def test_a_notebook_shows_highlights_and_text_stays_text():
    mentions = (Mention(0, 5, "Paris", DBR + "Paris"), Mention(6, 9, "<b>", "javascript:alert(1)"))
    html = Document("Paris <b> costs $5 & $6", mentions=mentions)._repr_html_()
    assert f'href="{DBR}Paris"' in html and "&lt;b&gt;" in html
    assert "<b>" not in html and 'href="javascript' not in html


def test_the_app_can_be_mounted_under_a_path_of_ones_own(starter):
    own = Flask(__name__)
    own.wsgi_app = DispatcherMiddleware(own.wsgi_app, {"/kb": create_app(starter)})
    client = own.test_client()
    assert "http://localhost/kb/document/" in client.get("/kb/annotate?text=Off to Lisbon").text
    assert client.get("/kb/resource/Lisbon").location.startswith(("/kb/", "http://localhost/kb/"))
    page = client.get("/kb/page/Lisbon").text
    assert 'href="/kb/static/' in page and 'href="/static/' not in page
    assert client.get("/kb/sparql?query=ASK{}").json["boolean"]
