"""Runs a WSGI application on granian's own interface, RSGI.

granian's WSGI interface waits for a client without end, and does not tell when one has left.
"""

import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import lru_cache
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from granian.rsgi import HTTPProtocol, Scope
from werkzeug.exceptions import ClientDisconnected, RequestTimeout

from lodlink.core.settings import Settings
from lodlink.server.http.bodies import HAS_LEFT_KEY
from lodlink.server.http.sockets import limit_unread_replies
from lodlink.server.http.transfers import TooSlowError, Transfer, Transfers

Headers = list[tuple[str, str]]

_SHORT_BODY_BYTES = 1 << 16
_COMMON_ENVIRON = {
    "SCRIPT_NAME": "",
    "wsgi.version": (1, 0),
    "wsgi.url_scheme": "http",
    "wsgi.errors": sys.stderr,
    "wsgi.input_terminated": True,
    "wsgi.multithread": True,
    "wsgi.multiprocess": True,
    "wsgi.run_once": False,
}


class RsgiAdapter:
    """The RSGI application. granian calls it in a thread for each request."""

    def __init__(self, application: WSGIApplication, settings: Settings) -> None:
        self._application = application
        self._settings = settings
        self._transfers = Transfers(settings)
        self._has_limited_sockets = False

    def __call__(self, scope: Scope, protocol: Any) -> None:
        environ = _environ_of(scope)
        if not self._has_limited_sockets:
            # granian opens the port only after it has loaded the application.
            self._has_limited_sockets = True
            limit_unread_replies(int(environ["SERVER_PORT"]), self._settings.stall_limit_s)
        # The wrapper's methods block with no time limit. Those of the object inside take callbacks.
        exchange = _Exchange(protocol._inner, self._transfers, environ)
        environ["wsgi.input"], environ[HAS_LEFT_KEY] = exchange, exchange.has_left
        try:
            reply = self._application(environ, exchange.start_response)
        finally:
            exchange.stop_listening()
        try:
            exchange.send(reply)
        finally:
            if hasattr(reply, "close"):
                reply.close()


class _Exchange:
    """One request's use of its connection. It is also the file from which the body is read."""

    def __init__(self, protocol: HTTPProtocol, transfers: Transfers, environ: WSGIEnvironment) -> None:
        self._protocol = protocol
        self._transfers = transfers
        self._length = None if "HTTP_TRANSFER_ENCODING" in environ else int(environ.get("CONTENT_LENGTH", 0))
        self._is_received = self._length == 0
        self._upload: Transfer | None = None
        self._unread = b""
        self._cancel_read: Callable[[], None] | None = None
        self._is_watching = self._has_left = False
        if self._length and self._length <= _SHORT_BODY_BYTES:
            # It then arrives while Flask finds the view.
            self._ask()

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes of the body, and none only at its end."""
        while not (self._unread or self._is_received):
            self._unread = self._receive()
        piece, self._unread = self._unread[:size], self._unread[size:]
        return piece

    def has_left(self) -> bool:
        """Say whether the client has hung up. Watching costs time, so it begins with the first call."""
        if not self._is_watching:
            self._is_watching = True
            self._protocol.watch(lambda: setattr(self, "_has_left", True))
        return self._has_left

    def stop_listening(self) -> None:
        if self._cancel_read:
            self._cancel_read()
        if self._upload:
            self._upload.close()

    def start_response(self, status: str, headers: Headers, _failure: object = None) -> Any:
        self._status, self._headers = int(status[:3]), headers

    def send(self, reply: Iterable[bytes]) -> None:
        if not self._is_received:
            self._headers.append(("Connection", "close"))
        if isinstance(reply, list):
            self._protocol.write_bytes(self._status, self._headers, b"".join(reply))
            return
        size = int(dict(self._headers).get("Content-Length", self._transfers.settings.max_result_bytes))
        writer = self._protocol.writer(self._status, self._headers)
        with closing(Transfer(self._transfers, size)) as download:
            for piece in reply:
                writing = writer.write_bytes(
                    piece, lambda: download.report(True), lambda: download.report(False)
                )
                try:
                    if writing and not download.wait():
                        return
                except TooSlowError:
                    if writing:
                        writing()
                    writer.abort()
                    return
                download.count(len(piece))

    def _ask(self) -> Transfer:
        """Have granian read the next piece of the body, unless it is doing so already."""
        if self._upload is None:
            size = self._length or self._transfers.settings.max_body_bytes
            self._reader, self._upload = self._protocol.reader(), Transfer(self._transfers, size)
        if self._cancel_read is None:
            report = self._upload.report
            self._cancel_read = self._reader.read(lambda *outcome: report(outcome), lambda: report(None))
        return self._upload

    def _receive(self) -> bytes:
        upload = self._ask()
        try:
            outcome = upload.wait()
        except TooSlowError as error:
            raise RequestTimeout(f"The body was not received: {error}. Send it again.") from None
        self._cancel_read = None
        if outcome is None:
            raise ClientDisconnected("The body was cut off, or its chunks are malformed.")
        piece, is_last = outcome
        upload.count(len(piece))
        if is_last or upload.moved == self._length:
            self._is_received = True
            upload.close()
        return piece


def _environ_of(scope: Scope) -> WSGIEnvironment:
    environ: WSGIEnvironment = _COMMON_ENVIRON.copy()
    environ["REQUEST_METHOD"] = scope.method
    # WSGI spells each byte as one character.
    environ["PATH_INFO"] = scope.path.encode().decode("latin-1")
    environ["QUERY_STRING"] = scope.query_string.encode().decode("latin-1")
    environ["SERVER_PROTOCOL"] = "HTTP/1.1" if scope.http_version == "1.1" else "HTTP/1.0"
    environ["SERVER_NAME"], _, environ["SERVER_PORT"] = scope.server.rpartition(":")
    address, _, environ["REMOTE_PORT"] = scope.client.rpartition(":")
    environ["REMOTE_ADDR"] = address.strip("[]")
    for name, value in scope.headers.items():
        key = _key_of(name)
        if key in environ and key != "CONTENT_LENGTH":
            value = f"{environ[key]}{'; ' if name == 'cookie' else ','}{value}"
        environ[key] = value
    return environ


@lru_cache(256)
def _key_of(header: str) -> str:
    key = header.upper().replace("-", "_")
    return key if header in ("content-type", "content-length") else f"HTTP_{key}"
