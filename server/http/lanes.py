"""The busiest routes, answered ahead of Flask, whose contexts cost more than a look-up or a post does."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request

from lodlink.server.http.negotiation import CONTENT_TYPES

Lane = Callable[[Request], object]

_HANDED_ON = "lodlink.handed_on"


class Answer(NamedTuple):
    data: bytes
    format: str
    headers: tuple[tuple[str, str], ...] = ()


class Lanes:
    """WSGI middleware. Whatever a lane raises, or returns in place of an `Answer`, goes to Flask's view."""

    def __init__(
        self,
        application: WSGIApplication,
        lanes: Mapping[str, Lane],
        max_body_bytes: int,
    ) -> None:
        self._application = application
        self._lanes = lanes
        self._max_body_bytes = max_body_bytes

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        lane, method = self._lanes.get(environ["PATH_INFO"]), environ["REQUEST_METHOD"]
        if lane is None or method not in ("GET", "HEAD", "POST"):
            return self._application(environ, start_response)
        with Request(environ, populate_request=False) as request:
            request.max_content_length = request.max_form_memory_size = self._max_body_bytes
            try:
                outcome = lane(request)
            except Exception as error:
                outcome = error
        if not isinstance(outcome, Answer):
            environ[_HANDED_ON] = outcome
            return self._application(environ, start_response)
        headers = [
            ("Content-Type", CONTENT_TYPES[outcome.format]),
            ("Content-Length", str(len(outcome.data))),
        ]
        start_response("200 OK", [*headers, *outcome.headers])
        return [] if method == "HEAD" else [outcome.data]


def handed_on(environ: WSGIEnvironment) -> Any:
    """Return what a lane made of a request that it did not answer, or raise the error that it met."""
    outcome = environ.pop(_HANDED_ON)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
