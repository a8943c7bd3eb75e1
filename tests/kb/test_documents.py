import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from lodlink.core.errors import StorageError
from lodlink.kb.kept import graphs, managing
from lodlink.kb.loading.load import load
from lodlink.kb.loading.sources import drop
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from tests.kb.keeping import keep_triples

SAYS = NamedNode("urn:says")


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "one.nt").write_text("<urn:s> <urn:p> <urn:o> .\n")
    kb = KnowledgeBase(tmp_path / "kb", Starter())
    load(kb, [tmp_path / "one.nt"], starter=False)
    return kb


def keep(kb, id, text):
    iri = mint("document", id)
    subjects = [NamedNode(iri), NamedNode(f"{iri}#{len(text)}"), BlankNode()]
    keep_triples(kb, {iri: [Triple(subject, SAYS, Literal(text)) for subject in subjects]})


def said(kb, graph=graphs.ALL_DOCUMENTS):
    return sorted(quad.object.value for quad in kb.current().store.quads_for_pattern(None, SAYS, None, graph))


def listed(kb):
    return {entry.id: entry.published for entry in managing.iter_documents(kb.current().store, private=True)}


def test_keeping_again_replaces_a_document_and_makes_it_private(kb):
    keep(kb, "1", "old")
    keep(kb, "10", "other")
    managing.publish(kb, None)
    keep(kb, "1", "newer!")
    assert said(kb) == ["newer!"] * 3 + ["other"] * 3
    assert said(kb, graphs.PUBLISHED_DOCUMENTS) == ["other"] * 3
    assert listed(kb) == {"1": False, "10": True}


def test_a_large_batch_replaces_and_publishes_as_a_small_one_does(kb):
    iris = [mint("document", str(number)) for number in range(2000)]
    for text in ("old", "new"):
        keep_triples(kb, {iri: [Triple(NamedNode(iri), SAYS, Literal(text))] for iri in iris})
    assert managing.publish(kb, None) == 2000
    assert said(kb) == said(kb, graphs.PUBLISHED_DOCUMENTS) == ["new"] * 2000


def test_deleting_leaves_no_triple(kb):
    keep(kb, "ä #/?%", "text")
    managing.publish(kb, ["ä #/?%"])
    assert managing.delete(kb, ["ä #/?%"]) == 1
    assert len(kb.current().store) == 1


def test_sources_come_and_go_without_touching_documents(kb, tmp_path):
    keep(kb, "1", "text")
    (tmp_path / "one.nt").write_text("<urn:s> <urn:p> <urn:other> .\n")
    load(kb, [tmp_path / "one.nt"], starter=False)
    drop(kb, ["one.nt"])
    assert said(kb) == ["text"] * 3


def test_a_triple_about_something_else_is_refused(kb):
    with pytest.raises(ValueError, match="urn:says"):
        keep_triples(kb, {mint("document", "1"): [Triple(SAYS, SAYS, SAYS)]})


def test_concurrent_keeps_share_commits(kb):
    before, together = kb.current().number, threading.Barrier(20)

    def keep_and_look(number):
        together.wait()
        keep(kb, str(number), "text")
        return str(number) in listed(kb)

    with ThreadPoolExecutor(20) as threads:
        assert all(threads.map(keep_and_look, range(20)))
    assert kb.current().number - before < 20


def test_a_failed_commit_fails_its_caller_and_not_the_next(kb):
    def full_disk(draft):
        raise OSError("No space left on device")

    kb.derive = full_disk
    with pytest.raises(StorageError):
        keep(kb, "lost", "text")
    kb.derive = None
    keep(kb, "saved", "text")
    assert listed(kb) == {"saved": False}


def test_all_documents_are_published_and_deleted_a_few_quads_at_a_time(kb, monkeypatch):
    monkeypatch.setattr("lodlink.kb.store.quads._QUADS_AT_ONCE", 4)
    keep(kb, "1", "one")
    keep(kb, "2", "two")
    assert managing.publish(kb, None) == 2
    assert said(kb, graphs.PUBLISHED_DOCUMENTS) == said(kb) == ["one"] * 3 + ["two"] * 3
    assert managing.delete(kb, None) == 2
    assert len(kb.current().store) == 1
