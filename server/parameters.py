"""A request's parameters, from its query string or its form, as the types that views need."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote_to_bytes

from flask import request

from linker.formats.records import decode, split_list
from lodcore.errors import InputError, LimitError, RefusedError
from lodcore.settings import variable_of
from server import context
from server.negotiation import FORM

if TYPE_CHECKING:
    from linker.posts.download import Page

_KEY = "lodlink.parameters"
_FORM_START = re.compile(rb"[\w.%\[\]-]*(?:[=&]|$)")
_HIGH_ESCAPE = re.compile(r"%[89A-F][0-9A-F]")
_Number = TypeVar("_Number", int, float)
_FLAGS = dict.fromkeys(("", "true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


def given(*names: str) -> str | None:
    """Return the value under the first of a parameter's names that is there."""
    lists = _lists()
    for name in names:
        if name in lists:
            return lists[name][0]
    return None


def items(name: str) -> tuple[str, ...]:
    """Return the items of a parameter that may be repeated, and may list several with commas."""
    return split_list(_lists().get(name, ()))


def _lists() -> dict[str, list[str]]:
    # Gathered once, because a view asks for many. The form wins over the query string.
    environ = request.environ
    if _KEY not in environ:
        lists = dict(request.args.lists()) | form()
        # Werkzeug leaves an escape that is not UTF-8 in the value, which would alter a text.
        if any(_HIGH_ESCAPE.search(value) for value in lists.get("text", []) + lists.get("input", [])):
            body = request.get_data() if request.mimetype == FORM else b""
            decode(unquote_to_bytes(request.query_string + b"&" + body))
        environ[_KEY] = lists
    return environ[_KEY]


def form() -> dict[str, list[str]]:
    """Return the form's fields. curl labels any body as a form, but a link's `&t=5` in a text is no field."""
    is_mislabelled = request.mimetype == FORM and not _FORM_START.match(request.get_data())
    return {} if is_mislabelled else dict(request.form.lists())


def number(name: str, convert: Callable[[str], _Number]) -> _Number | None:
    if not (value := given(name)):
        return None
    try:
        return convert(value)
    except ValueError:
        kind = "whole number" if convert is int else "number"
        raise InputError(f"{name} must be a {kind}, not {value[:40]!r}") from None


def flag(name: str, default: bool = False) -> bool:
    if (value := given(name)) is None:
        return default
    if value.lower() not in _FLAGS:
        raise InputError(f"{name} must be true or false, not {value[:40]!r}")
    return _FLAGS[value.lower()]


def page_at(url: str) -> "Page":
    """Download the page that a parameter names, if this server does so at all."""
    settings = context.service().settings
    if not settings.fetch_pages:
        raise RefusedError(
            f"This server fetches no pages. Send the text, or set {variable_of('fetch_pages')}=1."
        )
    from linker.posts.download import download

    page = download(url, settings)
    if not page.is_whole:
        raise LimitError(f"The page is too large ({settings.cite('max_page_bytes')}).")
    return page
