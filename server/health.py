"""`/health`. A server process takes requests only once it is warm, so any answer means ready."""

from importlib.metadata import version

from flask import Blueprint, Response, jsonify

from lodlink.server.http import context

blueprint = Blueprint("health", __name__)
_VERSION = version("lodlink")


@blueprint.get("/health")
def health() -> Response:
    """Say that the server is ready, and which state of the knowledge base it serves."""
    kb = context.service().kb
    response = jsonify(
        status="ready", version=_VERSION, generation=kb.current().number, starter=kb.is_starter
    )
    response.headers["Cache-Control"] = "no-store"
    return response
