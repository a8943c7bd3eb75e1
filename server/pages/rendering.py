"""What every page shares: its security policy, its ETag, the templates' helpers and the error page."""

from typing import Any

from flask import Blueprint, Response, render_template, request
from werkzeug.exceptions import Unauthorized
from xxhash import xxh3_64_hexdigest

from lodlink.core.document import NEUTRAL_BELOW
from lodlink.core.errors import InputError, NotFoundError
from lodlink.server.http import context
from lodlink.server.http.negotiation import acceptable, reply
from lodlink.server.http.parameters import parameters
from lodlink.server.linked import addresses, terms

blueprint = Blueprint("rendering", __name__)

_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "font-src": "'self'",
    "img-src": "'self' data:",
    "connect-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'self'",
}
_READ_IN_BROWSERS = (None, "linked", "workbench", "signin")


def render(template: str, policy: dict[str, str] | None = None, **values: Any) -> Response:
    """Return a page. `policy` overrides directives of its Content-Security-Policy."""
    return _secured(reply(render_template(template, **values), "html"), policy or {})


def see_other(location: str) -> Response:
    response = reply(f"See {location}\n", "text", 303)
    response.headers["Location"] = location
    return response


def revalidated(response: Response) -> Response:
    """Add an ETag that caches must check before each use, as a document may have become private.

    The tag is a hash of the reply, so it tells a guest nothing about changes that the guest cannot see.
    """
    response.set_etag(xxh3_64_hexdigest(response.get_data()))
    response.headers["Cache-Control"] = "no-cache"
    response.make_conditional(request)
    return response


def page_number(last: int) -> int:
    """Return the page that the request asks for, from 1."""
    page = parameters().number("page", int)
    if page is not None and page < 1:
        raise InputError("page must be 1 or more.")
    if page is not None and page > last:
        raise NotFoundError(f"There is no page {page}. The last is {last}.")
    return page or 1


@blueprint.after_app_request
def _finish(response: Response) -> Response:
    if request.blueprint not in _READ_IN_BROWSERS:
        return response
    is_error = response.status_code >= 400 and response.mimetype == "text/plain"
    if is_error and acceptable(("text", "html"))[:1] == ("html",):
        message = response.get_data(as_text=True)
        response.set_data(render_template("error.html", status=response.status_code, message=message))
        response.mimetype = "text/html"
    if response.mimetype == "text/html" and "Content-Security-Policy" not in response.headers:
        _secured(response, {})
    return response


def _secured(response: Response, policy: dict[str, str]) -> Response:
    directives = (f"{name} {sources}" for name, sources in (_POLICY | policy).items() if sources)
    response.headers["Content-Security-Policy"] = "; ".join(directives)
    response.headers["Referrer-Policy"] = "same-origin"
    return response


def _is_signed_in() -> bool:
    try:
        return context.is_owner()
    except Unauthorized:
        # The page that reports a wrong token must still be drawn.
        return False


@blueprint.app_context_processor
def _helpers() -> dict[str, Any]:
    return {
        "address": addresses.address,
        "link_to": addresses.link_to,
        "in_words": terms.in_words,
        "is_signed_in": _is_signed_in,
        "neutral_below": NEUTRAL_BELOW,
    }


@blueprint.app_template_filter()
def public(iri: str) -> str:
    return context.iri_map().public(iri)


@blueprint.app_template_filter()
def prefixed(iri: str) -> str:
    return terms.abbreviate(iri) or public(iri)


@blueprint.app_template_filter()
def grouped(count: float) -> str:
    return f"{count:,.0f}"


@blueprint.app_template_filter()
def signed(polarity: float) -> str:
    return f"{polarity:+.2f}".replace("-", "−") if round(polarity, 2) else "0.00"


@blueprint.app_template_filter()
def tone(polarity: float | None) -> str:
    if polarity is None or abs(polarity) < NEUTRAL_BELOW:
        return "neutral"
    return "positive" if polarity > 0 else "negative"
