"""`/openapi.json`: the description of the HTTP API, which is written in `openapi.yaml`."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
from flask import Blueprint, Response

from lodlink.server.http import context
from lodlink.server.http.negotiation import reply

blueprint = Blueprint("openapi", __name__)


@blueprint.get("/openapi.json")
def description() -> Response:
    """Give the description, with the address at which this request found the server."""
    servers = [{"url": context.base_iri().rstrip("/")}]
    return reply(orjson.dumps(_document() | {"servers": servers}), "json")


@cache
def _document() -> dict[str, Any]:
    import yaml

    document = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    document["info"]["version"] = version("lodlink")
    return document
