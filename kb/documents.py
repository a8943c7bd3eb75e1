"""Kept documents. All are in one private graph, and a published one is copied to a second, public graph."""

import logging
import threading
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Store, parse

from lodlink.core.errors import NotFoundError
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.kb.store.quads import add_quads
from lodlink.ontology.iri import decode_segment, mint
from lodlink.ontology.vocab import DCT, LL, NIF, PROV, RDF

ALL_DOCUMENTS = NamedNode(mint("graph", "documents"))
PUBLISHED_DOCUMENTS = NamedNode(mint("graph", "published"))

_NAMESPACE = mint("document", "")
_TYPE = NamedNode(RDF + "type")
_KEPT = NamedNode(LL + "KeptDocument")
_HAS_PART = NamedNode(DCT + "hasPart")
_GENERATED_AT = NamedNode(PROV + "generatedAtTime")
_TEXT = NamedNode(NIF + "isString")

_notices = logging.getLogger("lodlink")


class KeptDocument(NamedTuple):
    """An entry in the list of kept documents."""

    id: str
    iri: str
    published: bool
    kept: str | None


def keep(kb: KnowledgeBase, documents: Mapping[str, str]) -> None:
    """Store documents, each as N-Triples by its IRI, privately and in place of any with that IRI.

    A subject is the document, a fragment of it or a blank node. Concurrent calls share one commit.
    """
    quads = {NamedNode(iri): _quads_to_keep(iri, ntriples) for iri, ntriples in documents.items()}
    if quads:
        _queues.setdefault(kb, _CommitQueue()).commit(kb, quads)


def list_documents(store: Store, *, private: bool) -> list[KeptDocument]:
    """Return the published documents, and the private ones if asked, in the order of their IRIs."""
    graph = ALL_DOCUMENTS if private else PUBLISHED_DOCUMENTS
    published = set(_documents_in(store, PUBLISHED_DOCUMENTS))
    times = {
        quad.subject: quad.object.value
        for quad in store.quads_for_pattern(None, _GENERATED_AT, None, graph)
        if isinstance(quad.object, Literal)
    }
    return [
        KeptDocument(_id_of(document), document.value, document in published, times.get(document))
        for document in sorted(_documents_in(store, graph), key=str)
    ]


def kept_iris(store: Store) -> set[str]:
    """Return the IRIs of all kept documents."""
    return {document.value for document in _documents_in(store, ALL_DOCUMENTS)}


def publish(kb: KnowledgeBase, ids: Sequence[str] | None) -> int:
    """Let anyone read some documents, or all for None. Return their number."""
    with kb.write(documents_only=True) as draft:
        documents = _chosen(draft.store, ids)
        quads = [
            quad for document in documents for quad in _stored_quads(draft.store, document, ALL_DOCUMENTS)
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
                _remove(draft.store, _stored_quads(draft.store, document, graph))
    return len(documents)


def _replace(store: Store, documents: dict[NamedNode, list[Quad]]) -> None:
    added, other_texts = [], 0
    for document, quads in documents.items():
        # Most of a document that is kept again is usually as it was.
        if old := set(_stored_quads(store, document, ALL_DOCUMENTS)):
            stale = old.difference(quads)
            other_texts += any(quad.predicate == _TEXT for quad in stale)
            _remove(store, stale)
            quads = [quad for quad in quads if quad not in old]
        _remove(store, _stored_quads(store, document, PUBLISHED_DOCUMENTS))
        added += quads
    add_quads(store, added)
    if other_texts:
        _notices.info("Kept texts that were replaced by others with the same ids: %d.", other_texts)


def _remove(store: Store, quads: Iterable[Quad]) -> None:
    for quad in quads:
        store.remove(quad)


def _id_of(document: NamedNode) -> str:
    return decode_segment(document.value.removeprefix(_NAMESPACE))


def _documents_in(store: Store, graph: NamedNode) -> list[NamedNode]:
    quads = store.quads_for_pattern(None, _TYPE, _KEPT, graph)
    return [quad.subject for quad in quads if isinstance(quad.subject, NamedNode)]


def _chosen(store: Store, ids: Sequence[str] | None) -> list[NamedNode]:
    if ids is None:
        return _documents_in(store, ALL_DOCUMENTS)
    documents = [NamedNode(mint("document", id)) for id in dict.fromkeys(ids)]
    for document in documents:
        if Quad(document, _TYPE, _KEPT, ALL_DOCUMENTS) not in store:
            raise NotFoundError(
                f"No document is kept under the id {_id_of(document)!r}. Nothing was changed."
            )
    return documents


def _stored_quads(store: Store, document: NamedNode, graph: NamedNode) -> list[Quad]:
    quads = list(store.quads_for_pattern(document, None, None, graph))
    for part in [quad.object for quad in quads if quad.predicate == _HAS_PART]:
        if isinstance(part, NamedNode | BlankNode) and _belongs(part, document.value):
            quads.extend(store.quads_for_pattern(part, None, None, graph))
    return quads


def _belongs(part: object, iri: str) -> bool:
    return isinstance(part, BlankNode) or (isinstance(part, NamedNode) and part.value.startswith(iri + "#"))


def _quads_to_keep(iri: str, ntriples: str) -> list[Quad]:
    def in_graph(lines: str) -> list[Quad]:
        # Parsing makes a quad several times faster than its constructor does.
        return list(parse(lines.replace(" .\n", f" {ALL_DOCUMENTS} .\n"), RdfFormat.N_QUADS))

    document, quads = NamedNode(iri), in_graph(ntriples)
    if any(quad.graph_name != ALL_DOCUMENTS for quad in quads):
        raise ValueError('Each line must end in " .", or its triple would be public')
    parts = {quad.subject for quad in quads} - {document}
    for part in parts:
        if not _belongs(part, iri):
            raise ValueError(f"{part} is no part of {document}, so it could not be deleted with it")
    lines = [f"{document} {_TYPE} {_KEPT} .\n", *(f"{document} {_HAS_PART} {part} .\n" for part in parts)]
    return quads + in_graph("".join(lines))


class _CommitQueue:
    """Whoever gets to write takes along all that others have brought in the meantime."""

    def __init__(self) -> None:
        self._adding = threading.Lock()
        self._writing = threading.Lock()
        self._documents: dict[NamedNode, list[Quad]] = {}
        self._outcome: Future[None] = Future()

    def commit(self, kb: KnowledgeBase, documents: dict[NamedNode, list[Quad]]) -> None:
        with self._adding:
            is_first = not self._documents
            self._documents.update(documents)
            outcome = self._outcome
        if is_first:
            with self._writing:
                try:
                    self._write(kb, outcome)
                    outcome.set_result(None)
                except BaseException as error:
                    self._take(outcome)
                    outcome.set_exception(error)
        outcome.result()

    def _write(self, kb: KnowledgeBase, outcome: Future[None]) -> None:
        with kb.write(documents_only=True) as draft:
            # Opening the store is slow, so the group is closed only after it.
            draft.store  # noqa: B018
            _replace(draft.store, self._take(outcome))

    def _take(self, outcome: Future[None]) -> dict[NamedNode, list[Quad]]:
        with self._adding:
            if outcome is not self._outcome:
                return {}
            documents, self._documents, self._outcome = self._documents, {}, Future()
            return documents


_queues: WeakKeyDictionary[KnowledgeBase, _CommitQueue] = WeakKeyDictionary()
