"""Dereferencing: what the caller may know about an IRI, and where it is published."""
