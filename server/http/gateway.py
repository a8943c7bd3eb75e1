"""What holds for every request and reply, whatever the route: address, CORS and caching."""

from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import public_edge
from lodlink.server.auth.access import OWNER_KEY
from lodlink.server.http.negotiation import NEGOTIATED_KEY

Headers = list[tuple[str, str]]

# Any page may read what any guest may. A browser sends no cookie under these terms.
_CORS = [("Access-Control-Allow-Origin", "*"), ("Access-Control-Expose-Headers", "ETag, Link, Location")]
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
_WHOLE_REPLY_BYTES = 1 << 20


class Gateway:
    """WSGI middleware. Forwarding headers are ignored: only the settings say where the server is."""

    def __init__(self, application: WSGIApplication, settings: Settings, *, is_on_loopback: bool) -> None:
        self._application = application
        self._is_on_loopback = is_on_loopback
        self._public = urlsplit(public_edge(settings).base) if settings.base_iri else None

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if self._public:
            self._relocate(environ, self._public.scheme, self._public.netloc, self._public.path.rstrip("/"))
        is_short = False

        def start(status: str, headers: Headers, *failure: Any) -> Callable[[bytes], object]:
            nonlocal is_short
            lengths = [value for name, value in headers if name == "Content-Length"]
            is_short = bool(lengths) and int(lengths[0]) <= _WHOLE_REPLY_BYTES
            return start_response(status, _completed(headers, environ), *failure)

        body = self._application(environ, start)
        if isinstance(body, list) or not is_short:
            return body
        # granian sends a list in one step, and anything else piece by piece.
        try:
            return list(body)
        finally:
            getattr(body, "close", bool)()

    def _relocate(self, environ: WSGIEnvironment, scheme: str, host: str, prefix: str) -> None:
        """Make the request look as it did to the client, whether or not the proxy cut the prefix off."""
        path = environ["PATH_INFO"]
        if prefix and f"{path}/".startswith(prefix + "/"):
            environ["PATH_INFO"] = path[len(prefix) :] or "/"
        environ.update({"wsgi.url_scheme": scheme, "HTTP_HOST": host, "SCRIPT_NAME": prefix})


def _completed(headers: Headers, environ: WSGIEnvironment) -> Headers:
    if environ.get(OWNER_KEY):
        headers = [header for header in headers if header[0] != "Cache-Control"] + _PRIVATE
    headers += _CORS
    headers.append(("X-Content-Type-Options", "nosniff"))
    if environ["REQUEST_METHOD"] == "OPTIONS":
        headers += _PREFLIGHT
    varying = ["Accept"] * (NEGOTIATED_KEY in environ) + ["Authorization", "Cookie"] * (OWNER_KEY in environ)
    if varying:
        headers.append(("Vary", ", ".join(varying)))
    return headers
