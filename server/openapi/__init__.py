"""`/openapi.json`: a description of every route. A test holds it against the application's URL map."""

from importlib.metadata import version

import orjson
from flask import Blueprint, Response

from lodlink.server.http import context
from lodlink.server.http.negotiation import reply
from lodlink.server.openapi import annotation, reading, store
from lodlink.server.openapi.schemas import SCHEMAS

blueprint = Blueprint("openapi", __name__)

_MODULES = (annotation, store, reading)
_INFO = {
    "title": "lodlink",
    "version": version("lodlink"),
    "description": "Entity linking, sentiment and Linked Data. Offsets count code points. "
    "A failure is one line of text, or a JSON object for a caller that prefers JSON.",
    "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"},
}
_TOKEN = {"type": "http", "scheme": "bearer", "description": "The token that `lodlink token` prints."}


@blueprint.get("/openapi.json")
def description() -> Response:
    document = {
        "openapi": "3.1.0",
        "info": _INFO,
        "servers": [{"url": context.base_iri().rstrip("/")}],
        "paths": {path: item for module in _MODULES for path, item in module.PATHS.items()},
        "components": {"schemas": SCHEMAS, "securitySchemes": {"token": _TOKEN}},
    }
    return reply(orjson.dumps(document), "json")
