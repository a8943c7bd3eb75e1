"""A request's parameters, from its query string or its form, as the types that views need."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote_to_bytes

from werkzeug import Request

from lodlink.core.caller import current_caller
from lodlink.core.errors import InputError, LimitError, RefusedError
from lodlink.core.settings import Settings, variable_of
from lodlink.documents.records import decode, split_list
from lodlink.server.http import context
from lodlink.server.http.negotiation import FORM, MULTIPART

if TYPE_CHECKING:
    from lodlink.documents.expansion.download import Page

_KEY = "lodlink.parameters"
_COPIES_OF_A_PAGE = 3
_FORM_START = re.compile(rb"[\w.%\[\]-]*(?:[=&]|$)")
_HIGH_ESCAPE = re.compile(r"%[89A-F][0-9A-F]")
_Number = TypeVar("_Number", int, float)
_FLAGS = dict.fromkeys(("", "true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


class Parameters:
    """The parameters of one request. Where both have one, the form wins over the query string."""

    def __init__(self, request: Request) -> None:
        # curl labels any body as a form, but a link's `&t=5` in a text is no field.
        media_type = request.mimetype
        body = request.get_data() if media_type == FORM else b""
        has_form = _FORM_START.match(body) if body else media_type == MULTIPART
        self.form = dict(request.form.lists()) if has_form else {}
        self._lists = dict(request.args.lists()) | self.form if request.query_string else self.form
        # Werkzeug leaves an escape that is not UTF-8 in the value, which would alter a text.
        if any(map(_HIGH_ESCAPE.search, self.all("text") + self.all("input"))):
            decode(unquote_to_bytes(request.query_string + b"&" + body))

    def given(self, *names: str) -> str | None:
        """Return the value under the first of a parameter's names that is there."""
        for name in names:
            if name in self._lists:
                return self._lists[name][0]
        return None

    def all(self, name: str) -> list[str]:
        return self._lists.get(name, [])

    def items(self, name: str) -> tuple[str, ...]:
        """Return the items of a parameter that may be repeated, and may list several with commas."""
        return split_list(self.all(name))

    def number(self, name: str, convert: Callable[[str], _Number]) -> _Number | None:
        if not (value := self.given(name)):
            return None
        try:
            return convert(value)
        except ValueError:
            kind = "whole number" if convert is int else "number"
            raise InputError(f"{name} must be a {kind}, not {value[:40]!r}") from None

    def flag(self, name: str, default: bool = False) -> bool:
        if (value := self.given(name)) is None:
            return default
        if value.lower() not in _FLAGS:
            raise InputError(f"{name} must be true or false, not {value[:40]!r}")
        return _FLAGS[value.lower()]


def parameters() -> Parameters:
    """Return those of the request that Flask has in hand."""
    request = context.request()
    if request.mimetype not in (FORM, MULTIPART):
        return _of_query_string(request.environ.get("QUERY_STRING", ""))
    if _KEY not in request.environ:
        request.environ[_KEY] = Parameters(request)
    return request.environ[_KEY]


@lru_cache(16)
def _of_query_string(query_string: str) -> Parameters:
    """A client sends the same query string with text after text."""
    return Parameters(Request({"QUERY_STRING": query_string}))


def page_at(url: str, settings: Settings) -> "Page":
    """Download the page that a parameter names, if this server does so at all."""
    if not settings.fetch_pages:
        raise RefusedError(
            f"This server fetches no pages. Send the text, or set {variable_of('fetch_pages')}=1."
        )
    from lodlink.documents.expansion.download import download

    current_caller.get().reserve(_COPIES_OF_A_PAGE * settings.max_page_bytes)
    page = download(url, settings)
    if not page.is_whole:
        raise LimitError(f"The page is too large ({settings.cite('max_page_bytes')}).")
    # The page takes the place of a body.
    current_caller.get().reserve(len(page.content) * context.request().memory_per_byte)
    return page
