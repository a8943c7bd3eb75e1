"""Linked Data: what the caller may know about an IRI, and at which address it is published."""
