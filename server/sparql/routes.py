"""`/sparql`, as a Flask view and as a short cut past Flask."""

from collections.abc import Iterable
from contextlib import closing
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Blueprint, Flask, Response

from lodlink.kb.sparql.engine import Engine
from lodlink.server.http import context
from lodlink.server.http.bodies import Request
from lodlink.server.sparql.protocol import respond

blueprint = Blueprint("sparql", __name__)


@blueprint.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def endpoint() -> Response:
    """Answer a query, apply an update, or describe the service."""
    return respond(context.request(), context.engine())


class ShortCut:
    """WSGI middleware that answers `/sparql` as the view does. Flask's routing costs as much as a look-up."""

    def __init__(self, app: Flask, engine: Engine) -> None:
        self._app = app
        self._routed = app.wsgi_app
        self._engine = engine

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        method = environ["REQUEST_METHOD"]
        # A GET without parameters may come from a browser, which Flask leads to the query page.
        has_operation = method == "POST" or (method == "GET" and environ.get("QUERY_STRING"))
        if environ["PATH_INFO"] != "/sparql" or not has_operation:
            return self._routed(environ, start_response)
        with closing(Request(environ, populate_request=False)) as request:
            request.max_content_length = self._engine.settings.max_body_bytes
            try:
                response = respond(request, self._engine)
            except Exception as error:
                with self._app.request_context(environ):
                    response = self._app.make_response(self._app.handle_user_exception(error))
        return response(environ, start_response)
