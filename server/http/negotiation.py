"""The choice of a reply's format from the Accept header, or from a name that overrides it."""

from collections.abc import Sequence
from functools import lru_cache
from wsgiref.types import WSGIEnvironment

from flask import Response, request
from werkzeug.http import parse_accept_header
from werkzeug.utils import get_content_type

from lodlink.core.errors import NotAcceptableError
from lodlink.server.http.lean import Reply

MEDIA_TYPES = {
    "turtle": ("text/turtle", "application/x-turtle", "application/turtle", "text/n3"),
    "ntriples": ("application/n-triples",),
    "jsonld": ("application/ld+json",),
    "rdfxml": ("application/rdf+xml",),
    "json": ("application/json",),
    "jsonl": ("application/jsonl", "application/x-ndjson"),
    "xml": ("application/xml", "text/xml"),
    "csv": ("text/csv",),
    "tsv": ("text/tab-separated-values",),
    "html": ("text/html", "application/xhtml+xml"),
    "text": ("text/plain",),
    "results-json": ("application/sparql-results+json", "application/json"),
    "results-xml": ("application/sparql-results+xml", "application/xml", "text/xml"),
}
"""Each format's media types. Replies carry the first."""
CONTENT_TYPES = {name: get_content_type(types[0], "utf-8") for name, types in MEDIA_TYPES.items()}

FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
RDF_FORMATS = ("turtle", "ntriples", "jsonld", "rdfxml")
NEGOTIATED_KEY = "lodlink.negotiated"
"""In the WSGI environment once the reply depends on Accept."""

_ALIASES = {"ttl": "turtle", "nt": "ntriples", "n-triples": "ntriples", "json-ld": "jsonld", "rdf": "rdfxml"}


def negotiate(
    offers: Sequence[str], override: str | None = None, environ: WSGIEnvironment | None = None
) -> str:
    """Return the format that the caller likes best, or raise a 406. Earlier offers win ties."""
    formats = acceptable(offers, override, environ)
    if not formats:
        raise not_acceptable(offers)
    return formats[0]


def acceptable(
    offers: Sequence[str], override: str | None = None, environ: WSGIEnvironment | None = None
) -> tuple[str, ...]:
    """Return the offers that the caller accepts, best first. `override` is a name, suffix or media type."""
    return named(offers, override) if override else accepted(offers, environ or request.environ)


def named(offers: Sequence[str], name: str) -> tuple[str, ...]:
    """Return the offers that a name, suffix or media type stands for."""
    return _named(tuple(offers), name)


@lru_cache(maxsize=64)
def _named(offers: tuple[str, ...], name: str) -> tuple[str, ...]:
    # An unescaped plus sign in a query string arrives as a space.
    name = name.strip().lower().replace(" ", "+")
    name = _ALIASES.get(name, name)
    return tuple(offer for offer in offers if name in (offer.removeprefix("results-"), *MEDIA_TYPES[offer]))


def accepted(offers: Sequence[str], environ: WSGIEnvironment) -> tuple[str, ...]:
    """Return the offers that the Accept header admits, best first."""
    environ[NEGOTIATED_KEY] = True
    return _ranked(environ.get("HTTP_ACCEPT") or "*/*", tuple(offers))


def not_acceptable(offers: Sequence[str]) -> NotAcceptableError:
    """Return the 406 that lists what is on offer."""
    media_types = ", ".join(MEDIA_TYPES[offer][0] for offer in offers)
    return NotAcceptableError(f"No format that was asked for is on offer. Choose from {media_types}.")


def format_of(media_type: str, offers: Sequence[str]) -> str | None:
    """Return the offer to which a media type without parameters belongs."""
    return next((offer for offer in offers if media_type in MEDIA_TYPES[offer]), None)


def reply(data: bytes | str, format: str, status: int = 200) -> Response:
    """Return a reply with the media type of a format."""
    return Reply(data, status, content_type=CONTENT_TYPES[format])


@lru_cache(maxsize=256)
def _ranked(accept: str, offers: tuple[str, ...]) -> tuple[str, ...]:
    wishes: dict[str, float] = {}
    for media_range, quality in parse_accept_header(accept):
        wishes.setdefault(media_range.partition(";")[0].strip().lower(), quality)
    order = {media_range: position for position, media_range in enumerate(wishes)}

    def liking(offer: str) -> tuple[float, int]:
        """The quality of the most specific range that fits, then how early an exact one was named."""
        media_types = MEDIA_TYPES[offer]
        if exact := [(wishes[name], -order[name]) for name in media_types if name in wishes]:
            return max(exact)
        family = media_types[0].partition("/")[0] + "/*"
        return wishes.get(family, wishes.get("*/*", 0)), -len(order)

    likings = {offer: liking(offer) for offer in offers}
    return tuple(sorted((o for o in offers if likings[o][0] > 0), key=likings.__getitem__, reverse=True))
