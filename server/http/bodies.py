"""Reading the body of a request, whatever the route."""

from collections.abc import Iterable
from io import BytesIO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from lodlink.core.settings import Settings


class Bodies:
    """WSGI middleware that gives a chunked body a length. Werkzeug would drop it, or silently cut it."""

    def __init__(self, application: WSGIApplication, settings: Settings) -> None:
        self._application = application
        self._max_body_bytes = settings.max_body_bytes

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["REQUEST_METHOD"] in ("POST", "PUT") and not environ.get("CONTENT_LENGTH"):
            body = BytesIO()
            while body.tell() <= self._max_body_bytes and (chunk := environ["wsgi.input"].read(1 << 16)):
                body.write(chunk)
            environ.pop("HTTP_TRANSFER_ENCODING", None)
            environ.update({"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body})
            body.seek(0)
        return self._application(environ, start_response)
