"""Deleted text is gone from the folder, and whatever else is stored stays readable."""

import gc
import json
import secrets

import pytest
from pyoxigraph import BaseDirection, BlankNode, DefaultGraph, Literal, NamedNode, Quad, Triple

from lodlink.core.errors import StorageError
from lodlink.core.settings import Settings
from lodlink.kb.kept import managing, storing
from lodlink.kb.kept.graphs import ALL_DOCUMENTS, PUBLISHED_DOCUMENTS
from lodlink.kb.loading.load import load
from lodlink.kb.sparql.graphs import delete_graph, write_uploads
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.updates import run_update
from lodlink.kb.store import erasure, removals
from lodlink.kb.store.integrity import CHECKSUMS
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import BASE, DCT, LL, NIF
from tests.kb.stores import content, fact


class Post:
    """A document of random strings, which compression leaves as they are, so that a search finds them."""

    def __init__(self, id=None):
        self.id = id or secrets.token_hex(7)
        self.text, self.url, self.name, self.short_name = map(secrets.token_hex, (40, 20, 12, 7))

    @property
    def strings(self):
        return [self.id, self.text, self.url, self.name, self.short_name]

    def keep(self, kb, **options):
        iri = mint("document", self.id)
        triples = f"""<{iri}> <{LL}context> <{iri}#text> .
            <{iri}#text> <{NIF}isString> "{self.text}" .
            <{iri}#text> <{DCT}identifier> "{self.id}" .
            <{iri}#text> <{NIF}sourceUrl> <https://example.org/{self.url}> .
            <{iri}#1> <{NIF}anchorOf> "{self.name}"@en .
            <{iri}#2> <{NIF}anchorOf> "{self.short_name}" .\n"""
        storing.keep(kb, {iri: triples}, **options)
        return self


def found(kb, strings):
    """Return the strings that are in some file. Keys share their beginnings, so those are not looked for."""
    files = b"".join(path.read_bytes() for path in kb.folder.rglob("*") if path.is_file())
    return [string for string in strings if string[3:].encode() in files]


def update(kb, sparql):
    run_update(Session(Settings()), kb, sparql, BASE, ((), ()))


@pytest.fixture
def loaded(kb, write):
    load(kb, [write("one.nt", fact("first", "long enough for the dictionary"))])
    return kb


@pytest.fixture
def post(loaded):
    post = Post().keep(loaded)
    managing.publish(loaded, None)
    assert found(loaded, post.strings) == post.strings
    return post


def test_deleting_one_document_erases_it_and_nothing_else(loaded):
    # Enough writes for the tables to have been merged in between.
    for _ in range(4):
        Post().keep(loaded)
    before = content(loaded)
    post = Post().keep(loaded)
    managing.publish(loaded, [post.id])
    managing.unpublish(loaded, [post.id])
    assert found(loaded, post.strings) == post.strings
    managing.delete(loaded, [post.id])
    assert found(loaded, post.strings) == []
    assert content(loaded) == before


def upload_nothing(kb):
    for graph in (ALL_DOCUMENTS, PUBLISHED_DOCUMENTS):
        write_uploads(Session(Settings()), kb, graph.value, BASE, [], True)


def delete_graphs(kb):
    for graph in (PUBLISHED_DOCUMENTS, ALL_DOCUMENTS):
        delete_graph(Session(Settings()), kb, graph.value, BASE)


@pytest.mark.parametrize(
    "removal",
    [
        lambda kb: managing.delete(kb, None),
        upload_nothing,
        delete_graphs,
        "DROP NAMED",
        f"PREFIX g: <{BASE}graph/> CLEAR GRAPH g:published ; COPY DEFAULT TO g:documents",
        "DELETE WHERE { GRAPH ?g { ?s ?p ?o } }",
        f"""DELETE {{ GRAPH {PUBLISHED_DOCUMENTS} {{ ?s ?p ?o }} }}
            USING {ALL_DOCUMENTS} WHERE {{ ?s ?p ?o }} ;
            WITH {ALL_DOCUMENTS} DELETE {{ ?s ?p ?o }} WHERE {{ ?s ?p ?o }}""",
    ],
)
def test_every_way_of_removing_documents_erases_them(loaded, post, removal):
    update(loaded, removal) if isinstance(removal, str) else removal(loaded)
    assert found(loaded, post.strings) == []
    assert fact("first", "long enough for the dictionary") in content(loaded)


def test_an_update_that_deletes_only_the_text_erases_only_that(loaded, post):
    triple = f'<{mint("document", post.id)}#text> nif:isString "{post.text}"'
    update(loaded, f"DELETE DATA {{ GRAPH {ALL_DOCUMENTS} {{ {triple} }} }}")
    assert any(post.text in line for line in content(loaded))
    update(loaded, f"DELETE DATA {{ GRAPH {PUBLISHED_DOCUMENTS} {{ {triple} }} }}")
    assert found(loaded, [post.text, post.url]) == [post.url]


def test_a_replaced_text_is_erased(loaded, post):
    other = Post(post.id).keep(loaded, replace=True)
    assert found(loaded, post.strings + other.strings[1:]) == other.strings


def test_earlier_annotations_go_with_their_document(loaded, post):
    earlier = post.strings
    post.name, post.short_name = secrets.token_hex(12), secrets.token_hex(7)
    post.keep(loaded)
    Post().keep(loaded)
    managing.delete(loaded, [post.id])
    assert found(loaded, earlier + post.strings) == []


@pytest.mark.parametrize("listed_quads", [removals.MAX_LISTED_QUADS, 1])
def test_a_string_that_is_used_in_any_other_way_stays(loaded, monkeypatch, listed_quads):
    monkeypatch.setattr(removals, "MAX_LISTED_QUADS", listed_quads)
    node, long_tag = NamedNode("urn:x"), "en-x-a-long-private-tag"
    as_objects = [
        NamedNode,
        Literal,
        lambda text: Literal(text, language="de"),
        lambda text: Literal(text, language=long_tag),
        lambda text: Literal(text, language="ar", direction=BaseDirection.RTL),
        lambda text: Literal(text, language=long_tag, direction=BaseDirection.LTR),
        lambda text: Literal(text, datatype=node),
        lambda text: Literal("short", datatype=NamedNode(text)),
        lambda text: Literal("a value that is not short", datatype=NamedNode(text)),
        lambda text: BlankNode(text),
        lambda text: Triple(node, node, Triple(node, node, Literal(text, language="en"))),
    ]
    uses = [
        use
        for graph in (DefaultGraph(), node)
        for use in (
            lambda text, graph=graph: Quad(NamedNode(text), node, node, graph),
            lambda text, graph=graph: Quad(node, NamedNode(text), node, graph),
            *(
                lambda text, graph=graph, term=term: Quad(node, node, term(text), graph)
                for term in as_objects
            ),
        )
    ]
    uses.append(lambda text: Quad(node, node, node, NamedNode(text)))
    *texts, empty_graph, unshared = (f"urn:{secrets.token_hex(20)}" for _ in range(len(uses) + 2))
    with loaded.write() as draft:
        draft.store.extend(use(text) for use, text in zip(uses, texts, strict=True))
        draft.store.add_graph(NamedNode(empty_graph))
    before = set(loaded.current().store)
    iri = mint("document", "1")
    strings = [*texts, empty_graph, unshared, long_tag]
    storing.keep(loaded, {iri: "".join(f'<{iri}> <urn:x> "{text}" .\n' for text in strings)})
    assert found(loaded, [unshared])
    managing.delete(loaded, ["1"])
    assert not found(loaded, [unshared])
    assert set(loaded.current().store) == before
    assert NamedNode(empty_graph) in list(loaded.current().store.named_graphs())


def test_a_deletion_that_cannot_erase_fails_and_changes_nothing(loaded, post, monkeypatch):
    def erase_from_damaged_tables(store, quads):
        for table in store.glob("*.sst"):
            data = table.read_bytes()
            table.unlink()
            table.write_bytes(data.replace(post.url.encode(), post.url[::-1].encode()))
        erasure.erase(store, quads)

    before = content(loaded)
    monkeypatch.setattr(removals, "erase", erase_from_damaged_tables)
    with pytest.raises(StorageError, match="left as it was"):
        managing.delete(loaded, [post.id])
    assert content(loaded) == before


def test_a_deleted_document_can_be_kept_again(loaded, post):
    before = content(loaded)
    managing.delete(loaded, [post.id])
    post.keep(loaded)
    managing.publish(loaded, None)
    assert content(loaded) == before


def test_the_last_reader_of_an_older_generation_takes_it_away(loaded, post):
    held = KnowledgeBase(loaded.folder, loaded.starter).current()
    managing.delete(loaded, [post.id])
    assert any(quad.object == Literal(post.text) for quad in held.store)
    del held
    gc.collect()
    assert found(loaded, post.strings) == []


def test_deleting_all_erases_what_an_earlier_release_only_removed(loaded, post):
    with loaded.write() as draft:
        for graph in (ALL_DOCUMENTS, PUBLISHED_DOCUMENTS):
            draft.store.remove_graph(graph)
    catalogue = loaded.current().folder / "sources.json"
    stored = json.loads(catalogue.read_text())
    del stored["erases"], stored["unmerged_tables"]
    catalogue.write_text(json.dumps(stored))
    catalogue.with_name(CHECKSUMS).unlink()
    assert found(loaded, [post.text])
    assert managing.delete(loaded, None) == 0
    assert found(loaded, post.strings) == []
