"""The Graph Store Protocol's writes. A graph's name is a public IRI, or None for the default graph."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, Triple

from lodlink.core.errors import InputError
from lodlink.core.rdf_syntax import parse_rdf
from lodlink.kb.kept.graphs import DOCUMENT_GRAPHS, mark_for_erasure
from lodlink.kb.loading.sources import claim
from lodlink.kb.sparql.inbound import graph_name
from lodlink.kb.sparql.queries import missing_graph
from lodlink.kb.sparql.results import GRAPH_FORMATS
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.updates import limited_write
from lodlink.kb.store.knowledge_base import Draft, KnowledgeBase
from lodlink.kb.store.quads import add_quads
from lodlink.ontology.iri_map import IriMap, iri_map_at

Upload = tuple[bytes, str]
"""An RDF document, and its key in `GRAPH_FORMATS`."""


def write_uploads(
    session: Session, kb: KnowledgeBase, name: str | None, base: str, uploads: Sequence[Upload], replace: bool
) -> bool:
    """Add documents to a graph, or replace it by them. Return whether the graph is new."""
    iri_map = iri_map_at(base)
    graph = DefaultGraph() if name is None else graph_name(name, iri_map)
    with limited_write(session, kb) as draft:
        quads = [
            quad for upload in uploads for quad in _quads(upload, graph, name or base + "store", iri_map)
        ]
        is_new = not draft.store.contains_named_graph(graph)
        if replace:
            _clear(draft, graph)
        draft.store.add_graph(graph)
        add_quads(draft.store, quads)
        draft.touch(quads)
        claim(draft, quads)
    return is_new


def delete_graph(session: Session, kb: KnowledgeBase, name: str | None, base: str) -> None:
    """Remove a named graph, or empty the default graph."""
    graph = DefaultGraph() if name is None else graph_name(name, iri_map_at(base))
    with limited_write(session, kb) as draft:
        if not draft.store.contains_named_graph(graph):
            raise missing_graph(name)
        _clear(draft, graph)
        draft.store.remove_graph(graph)


def _clear(draft: Draft, graph: NamedNode | DefaultGraph) -> None:
    if isinstance(graph, DefaultGraph):
        draft.touch(draft.store.quads_for_pattern(None, None, None, graph))
    elif graph in DOCUMENT_GRAPHS:
        mark_for_erasure(draft, draft.store.quads_for_pattern(None, None, None, graph))
    draft.store.clear_graph(graph)


def _quads(upload: Upload, graph: NamedNode | DefaultGraph, base_iri: str, iri_map: IriMap) -> Iterator[Quad]:
    data, format = upload
    # A blank node's label means nothing outside its document.
    blank_nodes: dict[BlankNode, BlankNode] = {}

    def stored(term: Any) -> Any:
        if isinstance(term, NamedNode):
            return NamedNode(iri_map.stored(term.value)) if term.value.startswith(iri_map.base) else term
        if isinstance(term, BlankNode):
            return blank_nodes.setdefault(term, BlankNode())
        if isinstance(term, Triple):
            return Triple(*map(stored, term))
        if term.datatype.value.startswith(iri_map.base):
            return Literal(term.value, datatype=stored(term.datatype))
        return term

    for quad in parse_rdf(data, GRAPH_FORMATS[format], base_iri):
        if not isinstance(quad.graph_name, DefaultGraph):
            raise InputError(f"The upload names a graph of its own, {quad.graph_name}. Send plain triples.")
        yield Quad(stored(quad.subject), stored(quad.predicate), stored(quad.object), graph)
