"""SPARQL for untrusted callers: queries, updates and graph uploads, each in a worker that can be killed."""
