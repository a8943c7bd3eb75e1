"""What a view needs of the request in hand: the service, the public base, the caller, and safe reading."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flask import current_app, request

from kb.sparql.dataset import Dataset
from kb.sparql.engine import STORED, Engine
from lodcore.errors import InputError
from ontology.edge import LOCAL_BASE, Edge
from server import access

if TYPE_CHECKING:
    from lodlink.service import Lodlink

OWNER_KEY = "lodlink.owner"
"""In the WSGI environment once a view has asked who is calling, with the answer."""


def service() -> "Lodlink":
    """Return the service behind the application."""
    return current_app.extensions["lodlink"]


def engine() -> Engine:
    """Return the engine for SPARQL that the caller wrote."""
    return current_app.extensions["lodlink.engine"]


def edge() -> Edge:
    """Return the translation between stored IRIs and this request's public ones."""
    if service().settings.base_iri:
        return engine().edge
    return _edge_of_host(request.environ.get("HTTP_HOST"))


@lru_cache(maxsize=64)
def _edge_of_host(host: str | None) -> Edge:
    try:
        if host and "/" in host:
            raise ValueError
        return Edge(f"http://{host}/" if host else LOCAL_BASE)
    except ValueError:
        raise InputError("The Host header is not a host name with an optional port.") from None


def base_iri() -> str:
    """Return the public base IRI, which ends in a slash."""
    return edge().base


def is_owner() -> bool:
    """Say whether the caller may read private documents. Asking also keeps the reply out of caches."""
    environment = request.environ
    if OWNER_KEY not in environment:
        folder = service().kb.folder
        environment[OWNER_KEY] = access.has_token(request, folder) or access.has_session(request, folder)
    return environment[OWNER_KEY]


def require_owner() -> None:
    """Answer 401 unless the caller has the token. Call it before any write."""
    if not (is_owner() and access.has_token(request, service().kb.folder)):
        raise access.unauthorized(
            "This needs the owner's token: send `Authorization: Bearer TOKEN`. `lodlink token` prints it."
        )


def dataset() -> Dataset:
    """Return what the caller may see, for look-ups by pattern. It is the same throughout a request."""
    generation = request.environ.get("lodlink.generation") or service().kb.current()
    request.environ["lodlink.generation"] = generation
    return Dataset(generation.store, owner=is_owner())


def query(sparql: str) -> Any:
    """Answer a query of our own, as `Engine.terms` does, in stored IRIs and as the caller.

    These queries have workers of their own, so that users' runaway queries do not hold up the pages.
    """
    return current_app.extensions["lodlink.page_engine"].terms(sparql, owner=is_owner(), edge=STORED)


def user_query(sparql: str) -> Any:
    """Answer a query that the caller wrote, as `Engine.terms` does, in public IRIs."""
    return engine().terms(sparql, owner=is_owner(), edge=edge())
