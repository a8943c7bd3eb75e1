"""Every failure as a status and one line: plain text, or JSON for callers that prefer it."""

import logging

import orjson
from flask import Flask, Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from lodlink.core.errors import LodlinkError
from lodlink.server.http import context
from lodlink.server.http.negotiation import acceptable, reply

_log = logging.getLogger("lodlink")


def handle_errors(app: Flask) -> None:
    """Make an application answer failures with `error_reply`."""
    app.register_error_handler(LodlinkError, lambda error: error_reply(str(error), error.http_status))
    app.register_error_handler(RequestEntityTooLarge, _too_large)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(Exception, _fault)


def error_reply(message: str, status: int) -> Response:
    """Return the reply to a failed request."""
    line = " ".join(message.split()).encode(errors="replace").decode()
    if acceptable(("text", "json"))[:1] == ("json",):
        response = reply(orjson.dumps({"error": line}), "json", status)
    else:
        response = reply(line + "\n", "text", status)
    if status == 503:
        response.headers["Retry-After"] = "5"
    return response


def _too_large(_: RequestEntityTooLarge) -> Response:
    limit = context.service().settings.cite("max_body_bytes")
    return error_reply(f"The request body is too large ({limit}).", 413)


def _http_error(error: HTTPException) -> Response:
    response = error_reply(error.description or error.name, error.code or 500)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _fault(error: Exception) -> Response:
    _log.error("A request failed", exc_info=error)
    return error_reply("lodlink failed on this request. The server's log has the details.", 500)
