"""SPARQL queries, answered ahead of Flask, whose routing and contexts cost more than a look-up does."""

from collections.abc import Iterable
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug import Request
from werkzeug.exceptions import UnsupportedMediaType
from werkzeug.utils import get_content_type

from kb.sparql.engine import Engine
from lodcore.errors import InputError, LimitError
from lodcore.settings import Settings
from server import access
from server.address import edge_of
from server.negotiation import FORM, MEDIA_TYPES, RDF_FORMATS, accepted, named, not_acceptable

Parameters = dict[str, list[str]]

_HANDED_ON = "lodlink.sparql"
_PATHS = ("/sparql", "/sparql/")
_OFFERS = ("results-json", "results-xml", "csv", "tsv", *RDF_FORMATS)
_CONTENT_TYPES = {offer: get_content_type(MEDIA_TYPES[offer][0], "utf-8") for offer in _OFFERS}
_OPERATION_OF_BODY = {"application/sparql-query": "query", "application/sparql-update": "update"}


class QueryLane:
    """WSGI middleware. It reads each request to `/sparql`, and hands on all but the queries that succeed."""

    def __init__(self, application: WSGIApplication, engine: Engine, settings: Settings) -> None:
        self._application = application
        self._engine = engine
        self._settings = settings

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] in _PATHS and environ["REQUEST_METHOD"] in ("GET", "HEAD", "POST"):
            request = Request(environ, populate_request=False)
            request.max_content_length = self._settings.max_body_bytes
            try:
                self._check_size(request)
                environ[_HANDED_ON] = parameters = _read_parameters(request)
                if "query" in parameters:
                    return self._answer(request, parameters, start_response)
            except Exception as error:
                environ[_HANDED_ON] = error
        return self._application(environ, start_response)

    def _check_size(self, request: Request) -> None:
        """Decoding a form holds up this whole process, so only the owner may send a long one."""
        settings = self._settings
        is_long = request.method == "POST" and (request.content_length or 0) > settings.max_query_bytes
        if is_long and not access.has_token(request, self._engine.kb.folder):
            raise LimitError(
                f"The request is too long without the token ({settings.cite('max_query_bytes')})."
            )

    def _answer(self, request: Request, parameters: Parameters, start_response: StartResponse) -> list[bytes]:
        # SPARQLWrapper adds a `format` in its own words, so one that names nothing leaves it to Accept.
        wish = parameters.get("format")
        offers = (wish and named(_OFFERS, wish[0])) or accepted(_OFFERS, request.environ)
        if not offers:
            raise not_acceptable(_OFFERS)
        offer_of = {offer.removeprefix("results-"): offer for offer in offers}
        data, format = self._engine.query(
            parameters["query"][0],
            list(offer_of),
            owner=access.is_owner(request, self._engine.kb.folder),
            edge=edge_of(request.environ, self._settings),
            graphs=(parameters.get("default-graph-uri", []), parameters.get("named-graph-uri", [])),
        )
        content_type = _CONTENT_TYPES[offer_of.get(format, format)]
        start_response("200 OK", [("Content-Type", content_type), ("Content-Length", str(len(data)))])
        return [] if request.method == "HEAD" else [data]


def handed_on(environ: WSGIEnvironment) -> Parameters:
    """Return the parameters of a request that was no query, or raise the error that it met."""
    outcome = environ.pop(_HANDED_ON)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _read_parameters(request: Request) -> Parameters:
    """Read the address and the body strictly: Werkzeug would replace bad UTF-8, and so change the request."""
    is_post = request.method == "POST"
    try:
        encoded = request.query_string.decode()
        if is_post and request.mimetype == FORM:
            encoded += "&" + request.get_data().decode()
        parameters = parse_qs(encoded, errors="strict")
        if is_post and request.mimetype != FORM:
            if request.mimetype not in _OPERATION_OF_BODY:
                raise UnsupportedMediaType(
                    f"Content-Type must be {' or '.join([FORM, *_OPERATION_OF_BODY])}."
                )
            body = request.get_data().decode("utf-8-sig")
            parameters.setdefault(_OPERATION_OF_BODY[request.mimetype], []).append(body)
    except UnicodeDecodeError:
        raise InputError("The request is not UTF-8.") from None
    operations = len(parameters.get("query", ())) + len(parameters.get("update", ()))
    if operations > 1 or (is_post and not operations):
        raise InputError("Send exactly one `query` or one `update`.")
    return parameters
