"""Kept documents are listed by the page and chosen by the collection, over HTTP and by the command."""

import json

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from lodlink.core.errors import NotFoundError
from lodlink.kb.kept import managing, storing
from lodlink.kb.loading.load import load
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.kb.store.owner_token import ensure_token
from lodlink.ontology.iri import mint
from lodlink.server.app import create_app
from lodlink.service import Lodlink

IDS = ["feb/1", "jan", "jan/1", "jan/2 & ä", "jan/3", "january/1"]


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "one.nt").write_text("<urn:s> <urn:p> <urn:o> .\n")
    kb = KnowledgeBase(tmp_path / "kb", Starter())
    load(kb, [tmp_path / "one.nt"], starter=False)
    iris = [mint("document", id) for id in IDS]
    storing.keep(kb, {iri: f'<{iri}> <urn:says> "text" .\n' for iri in iris})
    return kb


@pytest.fixture
def owner(kb):
    client = create_app(Lodlink(kb.folder)).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {ensure_token(kb.folder)}"
    return client


def pages(client, address):
    while address:
        reply = client.get(address)
        address = reply.json["next"]
        assert reply.headers.get("Link") == (address and f'<{address}>; rel="next"')
        yield [entry["id"] for entry in reply.json["documents"]]


def run(folder, *arguments):
    return CliRunner().invoke(main, ["documents", "--kb", str(folder), *arguments])


def test_pages_hold_each_document_once(owner):
    assert list(pages(owner, "/documents")) == [IDS]
    assert list(pages(owner, "/documents?limit=3")) == [IDS[:3], IDS[3:]]
    assert list(pages(owner, "/documents?limit=2&collection=jan")) == [IDS[2:4], IDS[4:5]]
    for limit in ("0", "10001", "many"):
        assert owner.get(f"/documents?limit={limit}").status_code == 400


def test_a_guest_pages_through_what_is_published(owner):
    assert owner.post("/documents/publish", data={"collection": "jan"}).json == {"documents": 3}
    assert owner.post("/documents/unpublish", data={"collection": "jan", "id": "3"}).json == {"documents": 1}
    assert owner.post("/documents/delete", data={"collection": "mar"}).status_code == 404
    assert owner.post("/documents/delete", data={"collection": ""}).status_code == 400
    assert list(pages(owner.application.test_client(), "/documents?limit=1")) == [["jan/1"], ["jan/2 & ä"]]


def test_the_command_lists_all_that_it_sorts_in_batches(kb, monkeypatch):
    monkeypatch.setattr(managing, "_SORTED_AT_ONCE", 2)
    assert [json.loads(line)["id"] for line in run(kb.folder, "--json").stdout.splitlines()] == IDS


def test_deleting_a_collection_spares_ids_that_only_begin_like_it(kb):
    assert run(kb.folder, "delete", "--collection", "jan").stderr.endswith("Deleted 3 documents.\n")
    listed = list(managing.iter_documents(kb.current().store, private=True))
    assert [entry.id for entry in listed] == ["feb/1", "jan", "january/1"]


@pytest.mark.parametrize("action", ["list", *managing.ACTIONS])
def test_a_mistyped_folder_is_an_error_and_is_not_made(tmp_path, action):
    result = run(tmp_path / "typo", action, "--all")
    assert result.exit_code and "typo" in result.stderr
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("action", managing.ACTIONS.values())
def test_acting_on_the_starter_makes_no_knowledge_base(tmp_path, action):
    kb = KnowledgeBase(tmp_path / "kb", Starter())
    assert action(kb, None) == 0
    with pytest.raises(NotFoundError):
        action(kb, ["1"])
    assert not kb.folder.exists()
