"""Identifiers: a local name for DBpedia's entities, classes and properties, and the IRI for any other."""

from pyoxigraph import NamedNode

from lodlink.ontology.classes import class_iri
from lodlink.ontology.iri import respell
from lodlink.ontology.vocab import DBO, DBR
from lodlink.server.http import context
from lodlink.server.linked.terms import abbreviate, expand, in_words, node_of
from lodlink.server.linked.view import View


def entity_id(iri: str) -> str:
    return iri.removeprefix(DBR) if iri.startswith(DBR) else context.iri_map().public(iri)


def entity_node(view: View, identifier: str) -> NamedNode | None:
    """Return the entity that an identifier, an IRI or a Wikipedia address names, after redirects."""
    for iri in (DBR + identifier, context.iri_map().stored(identifier), respell(expand(identifier))):
        if (node := node_of(iri)) and view.knows(node):
            return NamedNode(context.service().linker().canonical(view.redirect_target(node).value))
    return None


def term_json(iri: str) -> dict[str, str]:
    """Return a class or a property as the API gives it."""
    short = iri.removeprefix(DBO) if iri.startswith(DBO) else abbreviate(iri)
    return {"id": short or context.iri_map().public(iri), "name": in_words(iri)}


def type_iri(identifier: str) -> str:
    return context.iri_map().stored(class_iri(identifier))


def property_node(identifier: str) -> NamedNode | None:
    return node_of(context.iri_map().stored(expand(identifier)) if ":" in identifier else DBO + identifier)
