"""The Flask application: annotation, SPARQL, Linked Data and the web pages."""
