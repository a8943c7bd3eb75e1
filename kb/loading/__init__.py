"""Loading files into the store, and keeping track of which file gave which triples."""
