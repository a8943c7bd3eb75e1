"""Writes annotated documents into the private graph, and refuses another text under a kept id."""

import logging
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Store, parse

from lodlink.core.errors import ConflictError
from lodlink.kb.kept.graphs import (
    ALL_DOCUMENTS,
    HAS_PART,
    KEPT_DOCUMENT,
    PUBLISHED_DOCUMENTS,
    TEXT,
    TYPE,
    belongs,
    id_of,
    public_copy,
    remove_quads,
    stored_quads,
)
from lodlink.kb.store.knowledge_base import Draft, KnowledgeBase
from lodlink.kb.store.quads import add_quads
from lodlink.ontology.vocab import LL, PROV

_CONTEXT = NamedNode(LL + "context")
# These differ each time that a document is kept, and are no reason to write it again.
_WHEN_KEPT = (NamedNode(PROV + "generatedAtTime"), NamedNode(LL + "generation"))

_Documents = dict[NamedNode, list[Quad]]

_notices = logging.getLogger("lodlink")


def keep(kb: KnowledgeBase, documents: Mapping[str, str], *, replace: bool = False) -> None:
    """Store documents, each given as N-Triples under its IRI: all of them, or none.

    A new document is private. One that is kept with the same text gets the new triples, and stays published
    if it was. Another text under a kept IRI raises `ConflictError`, unless `replace` lets it take the place,
    privately.

    A subject is the document, a fragment of it or a blank node. Concurrent calls share one commit.
    """
    quads = {NamedNode(iri): _quads_to_keep(iri, ntriples) for iri, ntriples in documents.items()}
    if quads:
        _queues.setdefault(kb, _CommitQueue()).commit(kb, _Request(quads, replace, Future()))


def is_kept(kb: KnowledgeBase, iri: str) -> bool:
    """Tell whether a document is kept under an IRI."""
    if kb.is_starter:
        return False
    generation = kb.current()
    return Quad(NamedNode(iri), TYPE, KEPT_DOCUMENT, ALL_DOCUMENTS) in generation.store


def refuse_other_text(kb: KnowledgeBase, iri: str, text: str) -> None:
    """Raise the `ConflictError` that `keep` would raise now for a text under an IRI. Nothing is written."""
    if kb.is_starter:
        return
    generation, document = kb.current(), NamedNode(iri)
    if _kept_text(generation.store, document) not in (None, text):
        raise _conflict(document)


def _conflict(document: NamedNode) -> ConflictError:
    return ConflictError(
        f"Another text is kept under the id {id_of(document)!r}. "
        "Keep this input apart with --collection NAME, or let it replace kept texts with --replace "
        "(`collection` and `replace` over HTTP and in Python)."
    )


def _kept_text(store: Store, document: NamedNode) -> str | None:
    for link in store.quads_for_pattern(document, _CONTEXT, None, ALL_DOCUMENTS):
        if isinstance(link.object, NamedNode):
            return _text_in(store.quads_for_pattern(link.object, TEXT, None, ALL_DOCUMENTS))
    return None


def _text_in(quads: Iterable[Quad]) -> str | None:
    objects = (quad.object for quad in quads if quad.predicate == TEXT)
    return next((text.value for text in objects if isinstance(text, Literal)), None)


def _first_conflict(store: Store, documents: _Documents, accepted: _Documents) -> NamedNode | None:
    """Return a document whose IRI has another text, in the store or earlier in the same commit."""
    for document, quads in documents.items():
        text = _text_in(accepted[document]) if document in accepted else _kept_text(store, document)
        if text is not None and text != _text_in(quads):
            return document
    return None


def _write_changes(draft: Draft, documents: _Documents) -> bool:
    """Write what differs from the kept documents, and return whether anything did."""
    store = draft.store
    added: list[Quad] = []
    is_changed, other_texts = False, 0
    for document, quads in documents.items():
        old = set(stored_quads(store, document, ALL_DOCUMENTS))
        old_public = set(stored_quads(store, document, PUBLISHED_DOCUMENTS))
        if not old and not old_public:
            added += quads
            continue
        new, old_text = _as_stored(quads), _text_in(old)
        if all(quad.predicate in _WHEN_KEPT for quad in old ^ new):
            continue
        if old_text is not None and old_text != _text_in(new):
            other_texts += 1
        elif old_text is not None and old_public:
            new |= set(map(public_copy, new))
        old |= old_public
        remove_quads(draft, old - new)
        added += new - old
        is_changed = True
    add_quads(store, added)
    if other_texts:
        _notices.info("Kept texts that were replaced by others with the same ids: %d.", other_texts)
    return is_changed or bool(added)


def _as_stored(quads: list[Quad]) -> set[Quad]:
    """Return quads as a store gives them back, with numbers and dates in its own spelling."""
    store = Store()
    store.extend(quads)
    return set(store)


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


class _Request(NamedTuple):
    """One call of `keep`, waiting for its commit."""

    documents: _Documents
    replace: bool
    outcome: Future[None]


class _CommitQueue:
    """Lets threads share a commit: the one that gets to write takes along all that have come meanwhile."""

    def __init__(self) -> None:
        self._adding = threading.Lock()
        self._writing = threading.Lock()
        self._group: list[_Request] = []

    def commit(self, kb: KnowledgeBase, request: _Request) -> None:
        with self._adding:
            group = self._group
            group.append(request)
        if request is group[0]:
            try:
                with self._writing:
                    self._write(kb, group)
            except BaseException as error:
                self._close(group)
                for member in group:
                    if not member.outcome.done():
                        member.outcome.set_exception(error)
        request.outcome.result()

    def _write(self, kb: KnowledgeBase, group: list[_Request]) -> None:
        accepted: _Documents = {}
        with kb.write(documents_only=True) as draft:
            # Opening the store is slow, so the group is closed only after it.
            draft.store  # noqa: B018
            self._close(group)
            for documents, replace, outcome in group:
                if not replace and (taken := _first_conflict(draft.store, documents, accepted)):
                    outcome.set_exception(_conflict(taken))
                else:
                    accepted |= documents
            if not _write_changes(draft, accepted):
                draft.discard()
        for member in group:
            if not member.outcome.done():
                member.outcome.set_result(None)

    def _close(self, group: list[_Request]) -> None:
        """Send later requests to the next commit."""
        with self._adding:
            if self._group is group:
                self._group = []


_queues: WeakKeyDictionary[KnowledgeBase, _CommitQueue] = WeakKeyDictionary()
