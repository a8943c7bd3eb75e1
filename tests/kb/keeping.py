from pyoxigraph import RdfFormat, serialize

from lodlink.kb.kept import storing


def keep_triples(kb, triples_by_iri, **options):
    texts = {
        iri: serialize(triples, format=RdfFormat.N_TRIPLES).decode()
        for iri, triples in triples_by_iri.items()
    }
    storing.keep(kb, texts, **options)
