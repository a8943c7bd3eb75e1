"""The public base of a request."""

from contextlib import suppress
from wsgiref.types import WSGIEnvironment

from lodlink.core.errors import InputError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import public_edge
from lodlink.ontology.edge import Edge, edge_at


def edge_of(environ: WSGIEnvironment, settings: Settings) -> Edge:
    """Return the edge of the settings, or without a base IRI in them, that of the host that was asked."""
    host = environ.get("HTTP_HOST")
    if settings.base_iri or not host:
        return public_edge(settings)
    if "/" not in host:
        with suppress(ValueError):
            return edge_at(f"http://{host}/")
    raise InputError("The Host header is not a host name with an optional port.")
