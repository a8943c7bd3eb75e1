"""Descriptions that are in no store: our ontology, VoID, and the sources, graphs and models."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode, urlsplit

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse
from xxhash import xxh3_64_hexdigest

from lodlink.kb.kept.graphs import ALL_DOCUMENTS, PUBLISHED_DOCUMENTS
from lodlink.kb.sparql.results import GRAPH_FORMATS
from lodlink.kb.store.catalogue import STARTER, Source
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import BASE, DBO, DBR, ITSRDF, LL, MARL, NIF, ONTOLEX, PROV
from lodlink.server.http import context
from lodlink.server.linked.terms import local_name, term
from lodlink.server.linked.view import View

ONTOLOGY = NamedNode(mint("ontology"))
VOID = NamedNode(BASE + ".well-known/void")
DATASET = NamedNode(VOID.value + "#dataset")

# Counting is a scan of the whole store.
_MOST_COUNTED = 2_000_000
_MOST_LISTED_GRAPHS = 1_000
_GRAPH_TITLES = {ALL_DOCUMENTS: "All kept documents", PUBLISHED_DOCUMENTS: "Published documents"}


def generated_triples(view: View, node: NamedNode) -> list[Triple]:
    """Return the triples about a node that the server generates and does not store."""
    iri = node.value
    if node == ONTOLOGY or iri.startswith(LL):
        return [triple for triple in ontology() if triple.subject == node]
    if node in (VOID, DATASET):
        return list(_void(view))
    if iri.startswith(mint("source", "")):
        return [triple for triple in _sources() if triple.subject == node]
    if iri.startswith(mint("model", "")):
        return list(_model(view, node))
    if view.dataset.visible([node]) and view.dataset.store.contains_named_graph(node):
        size = view.remembered(f"SELECT (COUNT(*) AS ?size) {{ GRAPH {node} {{ ?s ?p ?o }} }}")[0]["size"]
        return [*_graph(node), Triple(node, term("void:triples"), size)]
    return []


@cache
def ontology() -> list[Triple]:
    """Return every triple of our ontology."""
    from lodlink.lexicon_rdf.rdf.publish import OPINION_MODULE

    modules = (files("lodlink.ontology").joinpath("terms.ttl"), OPINION_MODULE)
    return [quad.triple for module in modules for quad in parse(module.read_bytes(), RdfFormat.TURTLE)]


def public_name(source: Source) -> str:
    """Return a source's name without the server's folders, or an endpoint's password and parameters."""
    if "://" not in source.name:
        return PurePath(source.name).name
    address = urlsplit(source.name)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"


def _about(subject: NamedNode, *statements: tuple[str, Any]) -> Iterator[Triple]:
    for predicate, value in statements:
        yield Triple(subject, term(predicate), Literal(value) if isinstance(value, str | int) else value)


def _time(text: str) -> Literal:
    return Literal(text, datatype=term("xsd:dateTime"))


def _loaded() -> list[Source]:
    generation = context.service().kb.current()
    return list(generation.catalogue.sources.values())


def _source_node(source: Source) -> NamedNode:
    name = source.name if source.name == STARTER else xxh3_64_hexdigest(source.name.encode(errors="replace"))
    return NamedNode(mint("source", name))


def _sources() -> Iterator[Triple]:
    for source in _loaded():
        yield from _about(
            _source_node(source),
            ("rdf:type", term("void:Dataset")),
            ("dct:title", public_name(source).encode(errors="replace").decode()),
            ("dct:type", source.kind),
            ("void:triples", source.triples),
            ("dct:modified", _time(source.loaded)),
            ("dct:isPartOf", DATASET),
        )


def _graph(node: NamedNode) -> Iterator[Triple]:
    iri_map = context.iri_map()
    return _about(
        node,
        ("rdf:type", term("sd:NamedGraph")),
        ("rdf:type", term("void:Dataset")),
        ("sd:name", node),
        ("dct:title", _GRAPH_TITLES.get(node) or local_name(node.value)),
        (
            "void:dataDump",
            NamedNode(f"{iri_map.base}store?{urlencode({'graph': iri_map.public(node.value)})}"),
        ),
    )


def _model(view: View, node: NamedNode) -> Iterator[Triple]:
    if view.knows(node) or node.value == mint("model", context.service().linker().model_id):
        name = local_name(node.value)
        yield from _about(
            node,
            ("rdf:type", term("prov:SoftwareAgent")),
            ("dct:title", f"lodlink model {name}"),
            ("dct:identifier", name),
            ("rdfs:comment", "A trained linker. Its identifier is a hash of its weights."),
        )


def _void(view: View) -> Iterator[Triple]:
    base, sources = context.base_iri(), _loaded()
    graphs = [graph for graph in view.dataset.named_graphs if isinstance(graph, NamedNode)]
    graphs = sorted(graphs, key=str)[:_MOST_LISTED_GRAPHS]
    yield from _about(
        VOID,
        ("rdf:type", term("void:DatasetDescription")),
        ("dct:title", "About this data set"),
        ("foaf:primaryTopic", DATASET),
    )
    yield from _about(
        DATASET,
        ("rdf:type", term("void:Dataset")),
        ("dct:title", "lodlink knowledge base"),
        ("foaf:homepage", NamedNode(base)),
        ("void:sparqlEndpoint", NamedNode(mint("sparql"))),
        ("void:uriLookupEndpoint", NamedNode(f"{base}describe?iri=")),
        ("void:entities", context.service().linker().entity_count),
        *_size(view, sources),
        *[("void:uriSpace", space) for space in (DBR, f"{base}lexicon/", f"{base}document/")],
        *[
            ("void:vocabulary", NamedNode(iri.rstrip("#")))
            for iri in (DBO, ITSRDF, LL, MARL, NIF, ONTOLEX, PROV)
        ],
        *[("void:feature", NamedNode(format.iri)) for format in GRAPH_FORMATS.values()],
        *[("void:subset", _source_node(source)) for source in sources],
        *[("sd:namedGraph", graph) for graph in graphs],
    )
    if sources:
        # Not the generation's own time, which would tell guests when a private document was kept.
        yield from _about(DATASET, ("dct:modified", _time(max(source.loaded for source in sources))))
    yield from _sources()
    for graph in graphs:
        yield from _graph(graph)


def _size(view: View, sources: list[Source]) -> list[tuple[str, Any]]:
    total = sum(source.triples for source in sources)
    if total > _MOST_COUNTED:
        note = "The number of triples is the sum of the sources', without updates and kept documents."
        return [("void:triples", total), ("rdfs:comment", note)]
    return [("void:triples", view.remembered("SELECT (COUNT(*) AS ?size) { ?s ?p ?o }")[0]["size"])]
