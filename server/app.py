"""The Flask application."""

from importlib import import_module
from typing import TYPE_CHECKING

from flask import Flask

from lodlink.kb.sparql.engine import Engine
from lodlink.server.http.bodies import Budgeted, Request
from lodlink.server.http.errors import handle_errors
from lodlink.server.http.gateway import Gateway
from lodlink.server.http.lean import LeanFlask
from lodlink.server.sparql.routes import ShortCut

if TYPE_CHECKING:
    from lodlink.service import Lodlink

# Each module has a `blueprint`.
ROUTES = (
    "health", "sparql.routes", "sparql.graph_store", "documents", "signin", "annotation.routes",
    "spotlight.routes", "dereferencing", "reconcile.routes", "pages.rendering", "pages.workbench", "openapi",
)  # fmt: skip


def create_app(service: "Lodlink", *, is_on_loopback: bool = True) -> Flask:
    """Return the WSGI application that publishes a service.

    Give `is_on_loopback=False` for a server that is meant to be open to the network.
    """
    app = LeanFlask("lodlink.server")
    app.request_class = Request
    limit = service.settings.max_body_bytes
    app.config.update(MAX_CONTENT_LENGTH=limit, MAX_FORM_MEMORY_SIZE=limit)
    # Two slashes in a row can be part of a resource's name.
    app.url_map.merge_slashes = False
    app.extensions["lodlink"] = service
    app.extensions["lodlink.engine"] = Engine(service.kb, service.settings)
    app.extensions["lodlink.page_engine"] = Engine(service.kb, service.settings)
    for name in ROUTES:
        app.register_blueprint(import_module(f"lodlink.server.{name}").blueprint)
    handle_errors(app)
    routes = Budgeted(ShortCut(app, app.extensions["lodlink.engine"]), service.settings)
    app.wsgi_app = Gateway(routes, service.settings, is_on_loopback=is_on_loopback)  # type: ignore[method-assign]
    return app
