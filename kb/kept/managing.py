"""Listing, publishing and deleting kept documents."""

from collections.abc import Sequence
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad, Store

from lodlink.core.errors import NotFoundError
from lodlink.kb.kept.graphs import (
    ALL_DOCUMENTS,
    KEPT_DOCUMENT,
    PUBLISHED_DOCUMENTS,
    TYPE,
    documents_in,
    id_of,
    remove_quads,
    stored_quads,
)
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.kb.store.quads import add_quads
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import PROV

_GENERATED_AT = NamedNode(PROV + "generatedAtTime")


class KeptDocument(NamedTuple):
    """An entry in the list of kept documents."""

    id: str
    iri: str
    published: bool
    kept: str | None


def list_documents(store: Store, *, private: bool) -> list[KeptDocument]:
    """Return the published documents, and the private ones if asked, in the order of their IRIs."""
    graph = ALL_DOCUMENTS if private else PUBLISHED_DOCUMENTS
    published = set(documents_in(store, PUBLISHED_DOCUMENTS))
    times = {
        quad.subject: quad.object.value
        for quad in store.quads_for_pattern(None, _GENERATED_AT, None, graph)
        if isinstance(quad.object, Literal)
    }
    return [
        KeptDocument(id_of(document), document.value, document in published, times.get(document))
        for document in sorted(documents_in(store, graph), key=str)
    ]


def publish(kb: KnowledgeBase, ids: Sequence[str] | None) -> int:
    """Let anyone read some documents, or all for None. Return their number."""
    with kb.write(documents_only=True) as draft:
        documents = _chosen(draft.store, ids)
        quads = [
            quad for document in documents for quad in stored_quads(draft.store, document, ALL_DOCUMENTS)
        ]
        add_quads(draft.store, [Quad(q.subject, q.predicate, q.object, PUBLISHED_DOCUMENTS) for q in quads])
    return len(documents)


def unpublish(kb: KnowledgeBase, ids: Sequence[str] | None) -> int:
    """Make some documents private again, or all for None. Return their number."""
    return _remove_from(kb, ids, [PUBLISHED_DOCUMENTS])


def delete(kb: KnowledgeBase, ids: Sequence[str] | None) -> int:
    """Delete some documents, or all for None. Return their number."""
    return _remove_from(kb, ids, [PUBLISHED_DOCUMENTS, ALL_DOCUMENTS])


ACTIONS = {"publish": publish, "unpublish": unpublish, "delete": delete}


def _remove_from(kb: KnowledgeBase, ids: Sequence[str] | None, graphs: list[NamedNode]) -> int:
    with kb.write(documents_only=True) as draft:
        documents = _chosen(draft.store, ids)
        for graph in graphs:
            if ids is None:
                draft.store.remove_graph(graph)
                continue
            for document in documents:
                remove_quads(draft.store, stored_quads(draft.store, document, graph))
    return len(documents)


def _chosen(store: Store, ids: Sequence[str] | None) -> list[NamedNode]:
    if ids is None:
        return documents_in(store, ALL_DOCUMENTS)
    documents = [NamedNode(mint("document", id)) for id in dict.fromkeys(ids)]
    for document in documents:
        if Quad(document, TYPE, KEPT_DOCUMENT, ALL_DOCUMENTS) not in store:
            raise NotFoundError(f"No document is kept under the id {id_of(document)!r}. Nothing was changed.")
    return documents
