"""List, publish and delete kept documents, in the same memory however many there are."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Quad, Store

from lodlink.core.errors import NotFoundError
from lodlink.kb.kept.graphs import (
    ALL_DOCUMENTS,
    DOCUMENT_GRAPHS,
    KEPT_DOCUMENT,
    PUBLISHED_DOCUMENTS,
    TYPE,
    collection_prefix,
    documents_in,
    id_of,
    mark_for_erasure,
    public_copy,
    stored_quads,
)
from lodlink.kb.store.generation import Draft
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.kb.store.quads import add_quads, discard_graph, discard_quads
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import PROV

_GENERATED_AT = NamedNode(PROV + "generatedAtTime")
_SORTED_AT_ONCE = 250_000


class KeptDocument(NamedTuple):
    """An entry in the list of kept documents."""

    id: str
    iri: str
    published: bool
    kept: str | None


def iter_documents(
    store: Store,
    *,
    private: bool,
    collection: str | None = None,
    after: str | None = None,
    limit: int | None = None,
) -> Iterator[KeptDocument]:
    """Yield the published documents, and the private ones if asked, in the order of their IRIs.

    There are at most `limit`, from the first that follows the id `after`.
    """
    graph = ALL_DOCUMENTS if private else PUBLISHED_DOCUMENTS
    start = "" if after is None else mint("document", after)
    iris = _sorted_iris(store, graph, collection, start, limit or _SORTED_AT_ONCE)
    return (_entry(store, NamedNode(iri), graph) for iri in islice(iris, limit))


def publish(kb: KnowledgeBase, ids: Sequence[str] | None, *, collection: str | None = None) -> int:
    """Let anyone read some documents, or all for None. Return their number.

    With a `collection`, None stands for all of its documents, and an id for `COLLECTION/ID`.
    """
    return _change(kb, _Choice(ids, collection), _publish)


def unpublish(kb: KnowledgeBase, ids: Sequence[str] | None, *, collection: str | None = None) -> int:
    """Make documents private again, which are chosen as for `publish`. Return their number."""
    return _change(kb, _Choice(ids, collection), _unpublish)


def delete(kb: KnowledgeBase, ids: Sequence[str] | None, *, collection: str | None = None) -> int:
    """Delete documents, which are chosen as for `publish`, and erase them from disk. Return their number."""
    return _change(kb, _Choice(ids, collection), _delete)


ACTIONS = {"publish": publish, "unpublish": unpublish, "delete": delete}


def full_id(id: str, collection: str | None) -> str:
    """Return the id under which a collection's document is kept."""
    return collection_prefix(collection) + id


def _sorted_iris(
    store: Store, graph: NamedNode, collection: str | None, after: str, batch: int
) -> Iterator[str]:
    """The store orders IRIs by their hashes, so each batch takes one pass over them."""
    while True:
        iris = (document.value for document in documents_in(store, graph, collection))
        first = heapq.nsmallest(batch, filter(after.__lt__, iris))
        yield from first
        if len(first) < batch:
            return
        after = first[-1]


def _entry(store: Store, document: NamedNode, graph: NamedNode) -> KeptDocument:
    times = (quad.object for quad in store.quads_for_pattern(document, _GENERATED_AT, None, graph))
    kept = next((time.value for time in times if isinstance(time, Literal)), None)
    is_published = Quad(document, TYPE, KEPT_DOCUMENT, PUBLISHED_DOCUMENTS) in store
    return KeptDocument(id_of(document), document.value, is_published, kept)


class _Choice(NamedTuple):
    """The documents to act on."""

    ids: Sequence[str] | None
    collection: str | None

    @property
    def is_all(self) -> bool:
        return self.ids is None and self.collection is None

    def documents(self, store: Store) -> Iterator[NamedNode]:
        if self.ids is None:
            yield from documents_in(store, ALL_DOCUMENTS, self.collection)
            return
        for id in dict.fromkeys(full_id(id, self.collection) for id in self.ids):
            document = NamedNode(mint("document", id))
            if Quad(document, TYPE, KEPT_DOCUMENT, ALL_DOCUMENTS) not in store:
                raise NotFoundError(f"No document is kept under the id {id!r}. Nothing was changed.")
            yield document

    def count(self, store: Store) -> int:
        count = sum(1 for _ in self.documents(store))
        if not count and self.ids is None and self.collection is not None:
            raise NotFoundError(f"No document is kept in the collection {self.collection!r}.")
        return count

    def quads(self, store: Store, graphs: Sequence[NamedNode]) -> Iterator[Quad]:
        for document in self.documents(store):
            for graph in graphs:
                yield from stored_quads(store, document, graph)

    def quads_to_remove(self, store: Store, graphs: Sequence[NamedNode]) -> Iterator[Quad]:
        """Like `quads`, but choosing all also takes whatever an update has left beside the documents."""
        if not self.is_all:
            return self.quads(store, graphs)
        return (quad for graph in graphs for quad in store.quads_for_pattern(None, None, None, graph))


def _change(kb: KnowledgeBase, choice: _Choice, action: Callable[[Draft, _Choice], None]) -> int:
    if kb.is_starter:
        # The starter has no documents, and a write would make a knowledge base of it.
        return choice.count(Store())
    with kb.write(documents_only=True) as draft:
        count = choice.count(draft.store)
        action(draft, choice)
    return count


def _publish(draft: Draft, choice: _Choice) -> None:
    add_quads(draft.store, map(public_copy, choice.quads(draft.store, [ALL_DOCUMENTS])))


def _unpublish(draft: Draft, choice: _Choice) -> None:
    _remove(draft.store, choice, [PUBLISHED_DOCUMENTS])


def _delete(draft: Draft, choice: _Choice) -> None:
    if choice.is_all and not draft.catalogue.erases:
        draft.removals.add_all()
    mark_for_erasure(draft, choice.quads_to_remove(draft.store, DOCUMENT_GRAPHS))
    _remove(draft.store, choice, DOCUMENT_GRAPHS)


def _remove(store: Store, choice: _Choice, graphs: Sequence[NamedNode]) -> None:
    if choice.is_all:
        for graph in graphs:
            discard_graph(store, graph)
    else:
        discard_quads(store, choice.quads(store, graphs))
