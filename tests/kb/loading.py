"""Helpers for the tests of loading."""

from functools import partial

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from lodlink.kb.loading.load import load
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import DCT, NIF
from tests.kb.keeping import keep_triples

load_alone = partial(load, starter=False)
"""Load without the starter, so that the store holds just what the files give."""


def keep_texts(kb, texts, link="urn:entity"):
    """Keep texts by their ids, each with one link and a blank node."""
    documents = {}
    for id_, text in texts.items():
        iri = mint("document", id_)
        context, unit = NamedNode(f"{iri}#char=0,{len(text)}"), BlankNode()
        documents[iri] = [
            Triple(context, NamedNode(NIF + "isString"), Literal(text)),
            Triple(context, NamedNode(DCT + "identifier"), Literal(id_)),
            Triple(context, NamedNode("urn:link"), NamedNode(link)),
            Triple(unit, NamedNode("urn:of"), context),
        ]
    keep_triples(kb, documents)
