"""Data from elsewhere: DBpedia's downloads, and SPARQL endpoints."""
