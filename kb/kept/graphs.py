"""Where documents are stored: all in one private graph, and published ones also in a public graph."""

from collections.abc import Iterable, Iterator
from typing import cast

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QuerySolutions, Store

from lodlink.core.errors import InputError
from lodlink.kb.store.generation import Draft
from lodlink.kb.store.quads import discard_quads
from lodlink.ontology.iri import decode_segment, mint
from lodlink.ontology.vocab import DCT, LL, NIF, RDF, XSD

ALL_DOCUMENTS = NamedNode(mint("graph", "documents"))
PUBLISHED_DOCUMENTS = NamedNode(mint("graph", "published"))
DOCUMENT_GRAPHS = (ALL_DOCUMENTS, PUBLISHED_DOCUMENTS)

_NAMESPACE = mint("document", "")
TYPE = NamedNode(RDF + "type")
KEPT_DOCUMENT = NamedNode(LL + "KeptDocument")
HAS_PART = NamedNode(DCT + "hasPart")
TEXT = NamedNode(NIF + "isString")
_LONGEST_COLLECTION = 100
_NUMBERS = frozenset({NamedNode(XSD + "integer"), NamedNode(XSD + "double")})


def remove_quads(draft: Draft, quads: Iterable[Quad]) -> None:
    """Remove quads of a document from a draft's store, and have them erased from its files.

    Erasing takes seconds. So the old annotations of a text that stays kept wait for the next erasure.
    """
    removed = list(quads)
    discard_quads(draft.store, removed)
    if any(quad.predicate == TEXT or quad.object == KEPT_DOCUMENT for quad in removed):
        mark_for_erasure(draft, removed)
    else:
        worded = (q for q in removed if not (isinstance(q.object, Literal) and q.object.datatype in _NUMBERS))
        draft.removals.add(_with_public_copies(worded), can_wait=True)


def mark_for_erasure(draft: Draft, quads: Iterable[Quad]) -> None:
    """Have quads of documents erased from the files, unless they are still stored when the write ends."""
    draft.removals.add(_with_public_copies(quads))


def _with_public_copies(quads: Iterable[Quad]) -> Iterator[Quad]:
    """Unpublishing erases nothing, so a literal may also have been left in the public graph's files."""
    for quad in quads:
        yield quad
        if quad.graph_name == ALL_DOCUMENTS and isinstance(quad.object, Literal):
            yield public_copy(quad)


def public_copy(quad: Quad) -> Quad:
    return Quad(quad.subject, quad.predicate, quad.object, PUBLISHED_DOCUMENTS)


def collection_prefix(collection: str | None) -> str:
    """Return what the ids of a collection begin with, or refuse a name that would not do in an address."""
    if collection is None:
        return ""
    name = collection.removesuffix("/")
    has_bad_part = any(part.strip() in ("", ".", "..") for part in name.split("/"))
    if has_bad_part or not name.isprintable() or len(name) > _LONGEST_COLLECTION:
        raise InputError(
            f"A collection needs a name of up to {_LONGEST_COLLECTION} characters, such as survey or "
            f"reports/2026, not {collection[:_LONGEST_COLLECTION]!r}"
        )
    return f"{name}/"


def id_of(document: NamedNode) -> str:
    """Return the id under which a document was kept."""
    return decode_segment(document.value.removeprefix(_NAMESPACE))


def documents_in(store: Store, graph: NamedNode, collection: str | None = None) -> Iterator[NamedNode]:
    """Yield the documents of a graph in no order, or only those whose ids begin with `collection` and `/`."""
    prefix = "" if collection is None else mint("document", collection_prefix(collection))
    # A query decodes only the subject, which makes it five times as fast as `quads_for_pattern`.
    solutions = store.query(f"SELECT ?document {{ GRAPH {graph} {{ ?document {TYPE} {KEPT_DOCUMENT} }} }}")
    for solution in cast(QuerySolutions, solutions):
        if isinstance(document := solution[0], NamedNode) and document.value.startswith(prefix):
            yield document


def stored_quads(store: Store, document: NamedNode, graph: NamedNode) -> list[Quad]:
    """Return all that a graph holds of a document and its parts."""
    quads = list(store.quads_for_pattern(document, None, None, graph))
    for part in [quad.object for quad in quads if quad.predicate == HAS_PART]:
        if isinstance(part, NamedNode | BlankNode) and belongs(part, document.value):
            quads.extend(store.quads_for_pattern(part, None, None, graph))
    return quads


def belongs(part: object, iri: str) -> bool:
    """Tell whether a node may be a part of the document with this IRI, and so be deleted with it."""
    return isinstance(part, BlankNode) or (isinstance(part, NamedNode) and part.value.startswith(iri + "#"))
