"""Large bodies and replies wait in temporary files, so that only work in progress takes memory."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.utils import cached_property
from werkzeug.wsgi import FileWrapper, get_input_stream

from lodlink.core.caller import current_caller
from lodlink.core.settings import Settings
from lodlink.server.http.budget import Budget, Client
from lodlink.server.http.lean import LeanRequest

HAS_LEFT_KEY = "lodlink.has_left"
"""In the WSGI environment if the server can tell: a function that says whether the client has hung up."""

_PIECE_BYTES = 1 << 16
_MOST_BYTES_IN_MEMORY = 1 << 18


class Request(LeanRequest):
    """A request whose body, when a view first asks for it, is received whole and then waits for memory."""

    memory_per_byte = 30
    """What the view needs for each byte of the body. This suffices to parse JSON or a form."""

    @cached_property
    def stream(self) -> IO[bytes]:
        limit, length = self.max_content_length, self.environ.get("CONTENT_LENGTH", "")
        assert limit is not None
        if length.isdecimal() and int(length) > limit:
            raise RequestEntityTooLarge
        body = _set_aside(_pieces(self.environ, limit))
        self._body = BytesIO(b"".join(body)) if isinstance(body, list) else body
        size = self._body.seek(0, os.SEEK_END)
        self._body.seek(0)
        current_caller.get().reserve(size * self.memory_per_byte)
        return self._body

    def close(self) -> None:
        super().close()
        if "_body" in self.__dict__:
            self._body.close()


class Budgeted:
    """WSGI middleware that runs a request within the budget, and frees its memory before replying."""

    def __init__(self, application: WSGIApplication, settings: Settings) -> None:
        self._application = application
        self._budget = Budget(settings)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        client = Client(self._budget, environ.get(HAS_LEFT_KEY))
        token = current_caller.set(client)
        try:
            return self._reply(environ, start_response)
        finally:
            current_caller.reset(token)
            client.release()

    def _reply(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        pieces = self._application(environ, start_response)
        if isinstance(pieces, list) and sum(map(len, pieces)) <= _MOST_BYTES_IN_MEMORY:
            return pieces
        try:
            reply = _set_aside(pieces)
        finally:
            if hasattr(pieces, "close"):
                pieces.close()
        return reply if isinstance(reply, list) else FileWrapper(reply, _PIECE_BYTES)


def _pieces(environ: WSGIEnvironment, limit: int) -> Iterator[bytes]:
    """Yield a request's body. Given the limit, Werkzeug would silently cut a chunked one there."""
    source = environ["wsgi.input"] if "wsgi.input_terminated" in environ else get_input_stream(environ)
    size = 0
    while piece := source.read(_PIECE_BYTES):
        size += len(piece)
        if size > limit:
            raise RequestEntityTooLarge
        yield piece


def _set_aside(pieces: Iterable[bytes]) -> list[bytes] | IO[bytes]:
    """Return all the pieces: as a list if they are small, and else in a file that has no name."""
    held, size, rest = [], 0, iter(pieces)
    for piece in rest:
        held.append(piece)
        size += len(piece)
        if size > _MOST_BYTES_IN_MEMORY:
            break
    else:
        return held
    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        file.writelines(chain(held, rest))
        file.seek(0)
    except BaseException:
        file.close()
        raise
    return file
