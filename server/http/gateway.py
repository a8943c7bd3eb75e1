"""Middleware for every route: it refuses foreign pages, applies the base IRI, and sets CORS and caching."""

from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import orjson

from lodlink.core.errors import LodlinkError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import configured_iri_map
from lodlink.server.auth.access import OWNER_KEY
from lodlink.server.http.negotiation import CONTENT_TYPES, NEGOTIATED_KEY, accepted
from lodlink.server.http.origins import OriginPolicy

Headers = list[tuple[str, str]]

_EXPOSED = ("Access-Control-Expose-Headers", "ETag, Link, Location, Retry-After")
_PREFLIGHT = [
    ("Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, DELETE"),
    ("Access-Control-Allow-Headers", "Authorization, *"),
    ("Access-Control-Max-Age", "86400"),
]
_PRIVATE = [
    ("Cache-Control", "private, no-store"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Frame-Options", "SAMEORIGIN"),
]
_NO_SNIFFING = ("X-Content-Type-Options", "nosniff")


class Gateway:
    """WSGI middleware. Forwarding headers are ignored: only the settings say where the server is."""

    def __init__(self, application: WSGIApplication, settings: Settings, *, is_on_loopback: bool) -> None:
        self._application = application
        self._policy = OriginPolicy(settings, is_on_loopback=is_on_loopback)
        self._public = urlsplit(configured_iri_map(settings).base) if settings.base_iri else None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        try:
            self._policy.check(environ)
        except LodlinkError as error:
            return _refuse(error, environ, start_response)
        if self._public:
            self._relocate(environ, self._public.scheme, self._public.netloc, self._public.path.rstrip("/"))

        def start(status: str, headers: Headers, *failure: Any) -> Callable[[bytes], object]:
            return start_response(status, self._completed(headers, environ), *failure)

        return self._application(environ, start)

    def _relocate(self, environ: WSGIEnvironment, scheme: str, host: str, prefix: str) -> None:
        """Make the request look as it did to the client, whether or not the proxy cut the prefix off."""
        path = environ["PATH_INFO"]
        if prefix and f"{path}/".startswith(prefix + "/"):
            environ["PATH_INFO"] = path[len(prefix) :] or "/"
        environ.update({"wsgi.url_scheme": scheme, "HTTP_HOST": host, "SCRIPT_NAME": prefix})

    def _completed(self, headers: Headers, environ: WSGIEnvironment) -> Headers:
        if environ.get(OWNER_KEY):
            headers = [header for header in headers if header[0] != "Cache-Control"] + _PRIVATE
        headers.append(_NO_SNIFFING)
        varying = ["Accept"] * (NEGOTIATED_KEY in environ) + ["Authorization", "Cookie"] * (
            OWNER_KEY in environ
        )
        if self._policy.admits_any_page:
            reader = "*"
        else:
            reader = environ.get("HTTP_ORIGIN", "")
            varying.append("Origin")
        if reader:
            # Without Access-Control-Allow-Credentials, another page reads only what a guest may.
            headers += [("Access-Control-Allow-Origin", reader), _EXPOSED]
            if environ["REQUEST_METHOD"] == "OPTIONS":
                headers += _PREFLIGHT
        if varying:
            headers.append(("Vary", ", ".join(varying)))
        return headers


def _refuse(error: LodlinkError, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    """Answer without reading the body or running a route, and with no CORS header."""
    is_json = accepted(("text", "json"), environ)[:1] == ("json",)
    body = orjson.dumps({"error": str(error)}) if is_json else f"{error}\n".encode()
    status = HTTPStatus(error.http_status)
    headers = [
        ("Content-Type", CONTENT_TYPES["json" if is_json else "text"]),
        ("Content-Length", str(len(body))),
        ("Cache-Control", "no-store"),
        ("Vary", "Accept, Origin"),
        _NO_SNIFFING,
    ]
    start_response(f"{status.value} {status.phrase}", headers)
    return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]
