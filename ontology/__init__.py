"""Vocabularies, our own terms, the DBpedia class tree and IRI spelling."""
