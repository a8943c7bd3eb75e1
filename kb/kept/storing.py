"""Writing annotated documents into the private graph."""

import logging
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from weakref import WeakKeyDictionary

from pyoxigraph import NamedNode, Quad, RdfFormat, Store, parse

from lodlink.kb.kept.graphs import (
    ALL_DOCUMENTS,
    HAS_PART,
    KEPT_DOCUMENT,
    PUBLISHED_DOCUMENTS,
    TYPE,
    belongs,
    remove_quads,
    stored_quads,
)
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.kb.store.quads import add_quads
from lodlink.ontology.vocab import NIF

_TEXT = NamedNode(NIF + "isString")

_notices = logging.getLogger("lodlink")


def keep(kb: KnowledgeBase, documents: Mapping[str, str]) -> None:
    """Store documents, each as N-Triples by its IRI, privately and in place of any with that IRI.

    A subject is the document, a fragment of it or a blank node. Concurrent calls share one commit.
    """
    quads = {NamedNode(iri): _quads_to_keep(iri, ntriples) for iri, ntriples in documents.items()}
    if quads:
        _queues.setdefault(kb, _CommitQueue()).commit(kb, quads)


def _replace(store: Store, documents: dict[NamedNode, list[Quad]]) -> None:
    added, other_texts = [], 0
    for document, quads in documents.items():
        # Most of a document that is kept again is usually as it was.
        if old := set(stored_quads(store, document, ALL_DOCUMENTS)):
            stale = old.difference(quads)
            other_texts += any(quad.predicate == _TEXT for quad in stale)
            remove_quads(store, stale)
            quads = [quad for quad in quads if quad not in old]
        remove_quads(store, stored_quads(store, document, PUBLISHED_DOCUMENTS))
        added += quads
    add_quads(store, added)
    if other_texts:
        _notices.info("Kept texts that were replaced by others with the same ids: %d.", other_texts)


def _quads_to_keep(iri: str, ntriples: str) -> list[Quad]:
    def in_graph(lines: str) -> list[Quad]:
        # Parsing makes a quad several times faster than its constructor does.
        return list(parse(lines.replace(" .\n", f" {ALL_DOCUMENTS} .\n"), RdfFormat.N_QUADS))

    document, quads = NamedNode(iri), in_graph(ntriples)
    if any(quad.graph_name != ALL_DOCUMENTS for quad in quads):
        raise ValueError('Each line must end in " .", or its triple would be public')
    parts = {quad.subject for quad in quads} - {document}
    for part in parts:
        if not belongs(part, iri):
            raise ValueError(f"{part} is no part of {document}, so it could not be deleted with it")
    lines = [
        f"{document} {TYPE} {KEPT_DOCUMENT} .\n",
        *(f"{document} {HAS_PART} {part} .\n" for part in parts),
    ]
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
