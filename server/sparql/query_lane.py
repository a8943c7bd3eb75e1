"""The lane of `/sparql`: it reads each request, and answers those that are queries."""

from urllib.parse import parse_qs

from werkzeug import Request
from werkzeug.exceptions import UnsupportedMediaType

from lodlink.core.errors import InputError, LimitError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import Engine
from lodlink.server.auth import access
from lodlink.server.http.address import edge_of
from lodlink.server.http.lanes import Answer
from lodlink.server.http.negotiation import FORM, RDF_FORMATS, accepted, named, not_acceptable

Parameters = dict[str, list[str]]

_OFFERS = ("results-json", "results-xml", "csv", "tsv", *RDF_FORMATS)
_OPERATION_OF_BODY = {"application/sparql-query": "query", "application/sparql-update": "update"}


class QueryLane:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._settings = settings

    def __call__(self, request: Request) -> Answer | Parameters:
        self._check_size(request)
        parameters = _read_parameters(request)
        return self._answer(request, parameters) if "query" in parameters else parameters

    def _check_size(self, request: Request) -> None:
        """Decoding a form holds up this whole process, so only the owner may send a long one."""
        settings = self._settings
        is_long = request.method == "POST" and (request.content_length or 0) > settings.max_query_bytes
        if is_long and not access.has_token(request, self._engine.kb.folder):
            raise LimitError(
                f"The request is too long without the token ({settings.cite('max_query_bytes')})."
            )

    def _answer(self, request: Request, parameters: Parameters) -> Answer:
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
        return Answer(data, offer_of.get(format, format))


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
