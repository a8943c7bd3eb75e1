"""The base IRI under which a request sees the IRIs that lodlink mints."""

from contextlib import suppress
from wsgiref.types import WSGIEnvironment

from lodlink.core.errors import InputError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import configured_iri_map
from lodlink.ontology.iri_map import IriMap, iri_map_at

BAD_HOST = "The Host header is not a host name with an optional port."


def iri_map_of(environ: WSGIEnvironment, settings: Settings) -> IriMap:
    """Return the IRI translation for the configured base IRI, or else for the address that was asked."""
    host = environ.get("HTTP_HOST")
    if settings.base_iri or not host:
        return configured_iri_map(settings)
    if "/" not in host:
        with suppress(ValueError):
            return iri_map_at(f"{environ['wsgi.url_scheme']}://{host}{environ.get('SCRIPT_NAME', '')}/")
    raise InputError(BAD_HOST)
