"""The classes and properties that a client can suggest to its user."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from pyoxigraph import NamedNode

from lodlink.ontology.classes import CLASSES, ancestors
from lodlink.ontology.vocab import DBO, ITSRDF, LEXINFO, LIME, LL, MARL, NIF, ONTOLEX, OWL, PROV, RDF, RDFS
from lodlink.server.linked.terms import in_words, node_of, term
from lodlink.server.linked.view import View
from lodlink.server.reconcile.identifiers import property_node, type_iri

# The store is ordered by hashes of its subjects, so its beginning is a fair sample of it.
_SAMPLE = """
    SELECT DISTINCT ?property ?class {
      { SELECT ?property ?value { ?subject ?property ?value } LIMIT 300000 }
      BIND(IF(sameTerm(?property, rdf:type), ?value, ?property) AS ?class)
    }
"""
_DECLARED = "SELECT ?property { VALUES ?kind { owl:ObjectProperty owl:DatatypeProperty } ?property a ?kind }"
_NOT_ABOUT_ENTITIES = (ITSRDF, LEXINFO, LIME, LL, MARL, NIF, ONTOLEX, PROV)
_SAMPLED_MEMBERS = 100
_UNPROPOSED = (DBO + "wikiPage", RDF + "type")


def suggest_types(view: View, prefix: str) -> list[str]:
    rows = view.remembered(_SAMPLE)
    used = (row["class"] for row in rows if row["property"] == term("rdf:type"))
    classes = [node.value for node in used if isinstance(node, NamedNode)]
    classes = [iri for iri in (*CLASSES, *classes) if not iri.startswith((OWL, RDF, RDFS))]
    named = node_of(type_iri(prefix))
    is_known = named is not None and next(view.triples(None, term("rdf:type"), named), None) is not None
    return _matching(classes, prefix, named if is_known else None)


def suggest_properties(view: View, prefix: str) -> list[str]:
    nodes = [row["property"] for query in (_SAMPLE, _DECLARED) for row in view.remembered(query)]
    named = property_node(prefix)
    is_known = named is not None and next(view.triples(None, named), None) is not None
    return _matching(
        (node.value for node in nodes if isinstance(node, NamedNode)), prefix, named if is_known else None
    )


def propose_properties(view: View, class_iri: str) -> list[str]:
    """Return the properties that members of a class have most often."""
    family = [class_iri, *sorted(iri for iri in CLASSES if class_iri in ancestors(iri)[1:])]
    members = (
        triple.subject
        for node in filter(None, map(node_of, family))
        for triple in islice(view.triples(None, term("rdf:type"), node), _SAMPLED_MEMBERS // 4)
    )
    counts: Counter[str] = Counter()
    for member in islice(members, _SAMPLED_MEMBERS):
        counts.update(sorted({triple.predicate.value for triple in islice(view.triples(member), 1_000)}))
    return [iri for iri, _ in counts.most_common() if not iri.startswith(_NOT_ABOUT_ENTITIES + _UNPROPOSED)]


def _matching(iris: Iterable[str], prefix: str, named: NamedNode | None) -> list[str]:
    """Return the term that the prefix names, then those that it begins, then those that hold it."""
    wanted = _key(prefix)
    keys = {iri: _key(in_words(iri)) for iri in iris if not iri.startswith(_NOT_ABOUT_ENTITIES)}
    found = [iri for iri, key in keys.items() if wanted in key]
    found.sort(key=lambda iri: (keys[iri].find(wanted) > 0, len(keys[iri]), not iri.startswith(DBO), iri))
    return list(dict.fromkeys(found if named is None else [named.value, *found]))


def _key(name: str) -> str:
    return name.casefold().replace(" ", "")
