"""Flask, less the work that it repeats for each request. That work takes as long as linking a post."""

import inspect
from collections.abc import Callable, Iterable
from copy import copy
from functools import lru_cache
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import flask
from flask.sessions import NullSession, SessionInterface
from werkzeug.http import parse_options_header
from werkzeug.routing import MapAdapter
from werkzeug.utils import cached_property

_ROUTED_BY = ("REQUEST_METHOD", "wsgi.url_scheme", "HTTP_HOST", "SCRIPT_NAME", "PATH_INFO", "QUERY_STRING")
_MOST_ADAPTERS = 64
_parsed_type = lru_cache(32)(parse_options_header)
_is_async = lru_cache(1024)(inspect.iscoroutinefunction)


class LeanRequest(flask.Request):
    """A request whose Content-Type is parsed only if it is new, and whose blueprints are found once."""

    @property
    def mimetype(self) -> str:
        return _parsed_type(self.environ.get("CONTENT_TYPE", ""))[0].lower()

    @property
    def mimetype_params(self) -> dict[str, str]:
        return _parsed_type(self.environ.get("CONTENT_TYPE", ""))[1].copy()

    @cached_property
    def blueprints(self) -> list[str]:
        return super().blueprints


class Reply(flask.Response):
    """A response that skips Werkzeug's copying and correcting of headers when it is a plain 200."""

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_plain = self.status_code == 200 and environ["REQUEST_METHOD"] != "HEAD" and not self._on_close
        if not (is_plain and isinstance(self.response, list)):
            return super().__call__(environ, start_response)
        start_response("200 OK", self.headers.to_wsgi_list())
        return self.response


class _NoSessions(SessionInterface):
    """The owner's session is a cookie of our own. See `lodlink.server.auth`."""

    _empty = NullSession()

    def open_session(self, app: flask.Flask, request: flask.Request) -> NullSession:
        return self._empty


class LeanFlask(flask.Flask):
    """Remembers how the latest addresses were routed, and which functions are asynchronous."""

    session_interface = _NoSessions()

    def __init__(self, import_name: str) -> None:
        super().__init__(import_name)
        self._adapters: dict[tuple[str | None, ...], MapAdapter] = {}

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        return super().ensure_sync(func) if _is_async(func) else func

    def create_url_adapter(self, request: flask.Request | None) -> MapAdapter | None:
        if request is None or "HTTP_HOST" not in request.environ or "HTTP_UPGRADE" in request.environ:
            return super().create_url_adapter(request)
        address = tuple(map(request.environ.get, _ROUTED_BY))
        if (adapter := self._adapters.get(address)) is None:
            if len(self._adapters) >= _MOST_ADAPTERS:
                self._adapters.clear()
            adapter = super().create_url_adapter(request)
            assert adapter is not None
            # By way of a copy, so that the adapter is in no cycle and is freed at once.
            adapter.match = lru_cache(1)(copy(adapter).match)  # type: ignore[method-assign]
            self._adapters[address] = adapter
        return adapter
