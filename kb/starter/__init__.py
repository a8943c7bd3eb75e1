"""The starter knowledge base: the entities that news and posts mention most, served until one is loaded.

The tables in `tables/` were written by a language model, and their titles checked against DBpedia.
A renamed article may stand under its earlier title, which newer DBpedia releases redirect.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from lodlink.kb.starter.table import Entity, entities, table_paths
from lodlink.ontology.iri import resource_iri
from lodlink.ontology.vocab import DBO, RDF, RDFS, SKOS

_TYPE = NamedNode(RDF + "type")
_LABEL = NamedNode(RDFS + "label")
_ALIAS = NamedNode(SKOS + "altLabel")
_COMMENT = NamedNode(RDFS + "comment")


def triples() -> Iterator[Triple]:
    """Yield the starter's classes, names, descriptions and relations."""
    for entity in entities():
        yield from _describe(entity)


def fingerprint() -> str:
    """Return a short hash that changes whenever the starter does."""
    digest = hashlib.sha256()
    for path in (*table_paths(), *sorted(Path(__file__).parent.glob("*.py"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _describe(entity: Entity) -> Iterator[Triple]:
    subject = NamedNode(resource_iri(entity.title))
    yield Triple(subject, _TYPE, NamedNode(DBO + entity.class_name))
    yield Triple(subject, _COMMENT, Literal(entity.description, language="en"))
    for language, (label, *aliases) in entity.names.items():
        yield Triple(subject, _LABEL, Literal(label, language=language))
        for alias in aliases:
            yield Triple(subject, _ALIAS, Literal(alias, language=language))
    for property_name, target in entity.relations:
        yield Triple(subject, NamedNode(DBO + property_name), NamedNode(resource_iri(target)))
