"""What a view needs of the request in hand: the service, the public base, the caller, and safe reading."""

from typing import TYPE_CHECKING, Any

import flask
from flask import current_app

from lodlink.kb.sparql.dataset import Dataset
from lodlink.kb.sparql.engine import STORED, Engine
from lodlink.ontology.iri_map import IriMap
from lodlink.server.auth import access
from lodlink.server.http.address import iri_map_of
from lodlink.server.http.bodies import Request

if TYPE_CHECKING:
    from lodlink.service import Lodlink


def request() -> Request:
    """Return the request itself. Each use of Flask's proxy has to look it up."""
    return flask.request._get_current_object()  # type: ignore[attr-defined]


def service() -> "Lodlink":
    """Return the service behind the application."""
    return _extension("lodlink")


def engine() -> Engine:
    """Return the engine for SPARQL that the caller wrote."""
    return _extension("lodlink.engine")


def iri_map() -> IriMap:
    """Return the translation between stored IRIs and this request's public ones."""
    return iri_map_of(request().environ, service().settings)


def base_iri() -> str:
    """Return the public base IRI, which ends in a slash."""
    return iri_map().base


def is_owner() -> bool:
    """Say whether the caller may read private documents. Asking also keeps the reply out of caches."""
    return access.is_owner(request(), service().kb.folder)


def require_owner() -> None:
    """Answer 401 unless the caller has the token. Call it before any write."""
    access.require_owner(request(), service().kb.folder)


def dataset() -> Dataset:
    """Return what the caller may see, for look-ups by pattern. It is the same throughout a request."""
    generation = request().environ.get("lodlink.generation") or service().kb.current()
    request().environ["lodlink.generation"] = generation
    return Dataset(generation.store, owner=is_owner())


def query(sparql: str) -> Any:
    """Answer a query of our own, as `Engine.terms` does, in stored IRIs and as the caller.

    These queries have workers of their own, so that users' runaway queries do not hold up the pages.
    """
    return _extension("lodlink.page_engine").terms(sparql, owner=is_owner(), iri_map=STORED)


def user_query(sparql: str) -> Any:
    """Answer a query that the caller wrote, as `Engine.terms` does, in public IRIs."""
    return engine().terms(sparql, owner=is_owner(), iri_map=iri_map())


def _extension(name: str) -> Any:
    return current_app._get_current_object().extensions[name]  # type: ignore[attr-defined]
