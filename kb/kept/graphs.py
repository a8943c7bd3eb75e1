"""Where documents are stored: all in one private graph, and published ones also in a public graph."""

from collections.abc import Iterable

from pyoxigraph import BlankNode, NamedNode, Quad, Store

from lodlink.ontology.iri import decode_segment, mint
from lodlink.ontology.vocab import DCT, LL, RDF

ALL_DOCUMENTS = NamedNode(mint("graph", "documents"))
PUBLISHED_DOCUMENTS = NamedNode(mint("graph", "published"))

_NAMESPACE = mint("document", "")
TYPE = NamedNode(RDF + "type")
KEPT_DOCUMENT = NamedNode(LL + "KeptDocument")
HAS_PART = NamedNode(DCT + "hasPart")


def kept_iris(store: Store) -> set[str]:
    """Return the IRIs of all kept documents."""
    return {document.value for document in documents_in(store, ALL_DOCUMENTS)}


def remove_quads(store: Store, quads: Iterable[Quad]) -> None:
    for quad in quads:
        store.remove(quad)


def id_of(document: NamedNode) -> str:
    return decode_segment(document.value.removeprefix(_NAMESPACE))


def documents_in(store: Store, graph: NamedNode) -> list[NamedNode]:
    quads = store.quads_for_pattern(None, TYPE, KEPT_DOCUMENT, graph)
    return [quad.subject for quad in quads if isinstance(quad.subject, NamedNode)]


def stored_quads(store: Store, document: NamedNode, graph: NamedNode) -> list[Quad]:
    quads = list(store.quads_for_pattern(document, None, None, graph))
    for part in [quad.object for quad in quads if quad.predicate == HAS_PART]:
        if isinstance(part, NamedNode | BlankNode) and belongs(part, document.value):
            quads.extend(store.quads_for_pattern(part, None, None, graph))
    return quads


def belongs(part: object, iri: str) -> bool:
    return isinstance(part, BlankNode) or (isinstance(part, NamedNode) and part.value.startswith(iri + "#"))
