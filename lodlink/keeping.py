"""Keeps annotated documents: names them, spells them as NIF with their provenance, and commits them."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Protocol

from lodlink.core.document import Document
from lodlink.core.errors import ConflictError
from lodlink.core.spooling import spooled
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.nif.reader import NifOrigin
from lodlink.documents.nif.writer import NifWriter
from lodlink.documents.output import WriteOptions, document_iri, document_name
from lodlink.documents.records import Record
from lodlink.kb.kept import storing
from lodlink.kb.kept.graphs import collection_prefix
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import BASE

if TYPE_CHECKING:
    from lodlink.linker.linker import Linker

DOCUMENTS_PER_COMMIT = 2_500
BYTES_PER_COMMIT = 32 << 20

_WRITER = NifWriter(WriteOptions(base=BASE), is_turtle=False)


class Service(Protocol):
    """What keeping needs of `Lodlink`: where to store, and which linker to name as the annotator."""

    @property
    def kb(self) -> KnowledgeBase: ...

    def linker(self) -> "Linker": ...


def keep(
    service: Service, documents: Iterable[Document], collection: str | None = None, replace: bool = False
) -> list[str]:
    """Keep annotated documents, under `collection/ID` if a collection is given. Return their stored IRIs.

    Another text under a kept id raises `ConflictError` before anything is kept, unless `replace` is true.
    """
    keeper, iris = Keeper(service.kb, replace), []
    records = with_kept_ids(service.kb, (Record("", document) for document in documents), collection)
    named = (record.document() for record in records)

    def add(document: Document) -> None:
        iris.append(document_iri(document))
        keeper.add({iris[-1]: kept_triples(service, document)})

    # A commit checks its own documents, so only those after the first commit are checked ahead.
    for document in named:
        add(document)
        if keeper.is_full:
            break
    with spooled(map(keeper.checked, named)) as rest:
        for document in rest:
            if keeper.is_full:
                keeper.commit()
            add(document)
    keeper.commit()
    return iris


def with_kept_ids(kb: KnowledgeBase, records: Iterable[Record], collection: str | None) -> Iterator[Record]:
    """Give each document the id under which it is to be kept, so that the output tells it too."""
    prefix = collection_prefix(collection)
    for record in with_distinct_ids(records, lambda id_: storing.is_kept(kb, mint("document", prefix + id_))):
        document = record.content
        if isinstance(document, Document) and (prefix or not document.id):
            record = record._replace(content=document._replace(id=prefix + document_name(document)))
        yield record


def kept_triples(service: Service, document: Document) -> str:
    """Return a document as N-Triples under its own IRI, without rivals or an input's own triples."""
    terms = _WRITER.terms
    mentions = tuple(m._replace(candidates=()) if m.candidates else m for m in document.mentions)
    graph = _WRITER.graph(document._replace(mentions=mentions, origin=None))
    context, now = next(iter(graph)), datetime.now(UTC).isoformat(timespec="seconds")
    graph[f"<{document_iri(document)}>"] = provenance = [
        f"{terms['ll:context']} {context}",
        f"{terms['prov:generatedAtTime']} {terms.date(now)}",
        f"{terms['prov:wasAttributedTo']} <{mint('model', service.linker().model_id)}>",
        f'{terms["ll:generation"]} "{service.kb.current().number}"^^{terms["xsd:integer"]}',
    ]
    if isinstance(document.origin, NifOrigin) and document.origin.context.startswith("<"):
        provenance.append(f"{terms['prov:wasDerivedFrom']} {document.origin.context}")
    return _WRITER.spell(graph)


class Keeper:
    """Gathers documents and commits them together, because a commit costs as much as many of them."""

    def __init__(self, kb: KnowledgeBase, replace: bool = False) -> None:
        self._kb = kb
        self._replace = replace
        self._size = 0
        self._committed = 0
        self.waiting: dict[str, str] = {}

    @property
    def is_full(self) -> bool:
        """Whether enough documents have gathered for a commit."""
        return len(self.waiting) >= DOCUMENTS_PER_COMMIT or self._size >= BYTES_PER_COMMIT

    def checked(self, document: Document) -> Document:
        """Return a document, or raise the `ConflictError` that its commit would raise."""
        if not self._replace:
            storing.refuse_other_text(self._kb, document_iri(document), document.text)
        return document

    def add(self, documents: Mapping[str, str]) -> None:
        """Take the `kept_triples` of documents, by their IRIs."""
        self.waiting.update(documents)
        self._size += sum(map(len, documents.values()))

    def commit(self) -> None:
        """Store all the waiting documents, or none of them."""
        try:
            storing.keep(self._kb, self.waiting, replace=self._replace)
        except ConflictError as error:
            if not self._committed:
                raise
            raise ConflictError(
                f"{error} Another writer took the id during this run, "
                f"whose first {self._committed} documents stay kept."
            ) from None
        self._committed += len(self.waiting)
        self.waiting, self._size = {}, 0
