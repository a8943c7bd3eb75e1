"""Sentiment lexicons: readers, SentiMerge, OntoLex RDF and the sentiment of a text."""
