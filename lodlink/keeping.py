"""Annotated documents, stored as NIF with their provenance."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from lodlink.core.document import Document
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.nif.reader import NifOrigin
from lodlink.documents.nif.writer import NifWriter
from lodlink.documents.readers.records import Record
from lodlink.documents.writers.writer import WriteOptions, document_iri
from lodlink.kb.kept import storing
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import BASE

if TYPE_CHECKING:
    from lodlink.service import Lodlink

DOCUMENTS_PER_COMMIT = 2_500
BYTES_PER_COMMIT = 32 << 20

_WRITER = NifWriter(WriteOptions(base=BASE), is_turtle=False)


def keep(service: "Lodlink", documents: Iterable[Document]) -> list[str]:
    """Keep annotated documents, each in place of any that has its id. Return their stored IRIs."""
    keeper = Keeper(service)
    iris = []
    for record in with_distinct_ids(Record("", document) for document in documents):
        iris.append(document_iri(record.document()))
        keeper.add({iris[-1]: kept_triples(service, record.document())})
    keeper.commit()
    return iris


def kept_triples(service: "Lodlink", document: Document) -> str:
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
    """Gathers documents, because a commit costs as much as many of them."""

    def __init__(self, service: "Lodlink") -> None:
        self._kb = service.kb
        self._size = 0
        self.waiting: dict[str, str] = {}

    def add(self, documents: Mapping[str, str]) -> None:
        """Take the `kept_triples` of documents by their IRIs, and commit if enough have gathered."""
        self.waiting.update(documents)
        self._size += sum(map(len, documents.values()))
        if len(self.waiting) >= DOCUMENTS_PER_COMMIT or self._size >= BYTES_PER_COMMIT:
            self.commit()

    def commit(self) -> None:
        storing.keep(self._kb, self.waiting)
        self.waiting, self._size = {}, 0
