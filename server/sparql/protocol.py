"""The SPARQL 1.1 Protocol: queries, updates and the service's description. It needs no context of Flask's."""

from urllib.parse import parse_qs

from flask import Response
from pyoxigraph import RdfFormat, parse
from werkzeug.exceptions import UnsupportedMediaType

from lodlink.core.errors import InputError, LimitError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import Engine
from lodlink.kb.sparql.results import write_graph
from lodlink.ontology.vocab import BASE, SD
from lodlink.server.auth import access
from lodlink.server.http.address import iri_map_of
from lodlink.server.http.bodies import Request
from lodlink.server.http.negotiation import (
    FORM,
    RDF_FORMATS,
    accepted,
    named,
    negotiate,
    not_acceptable,
    reply,
)

Parameters = dict[str, list[str]]

MEMORY_PER_BYTE = 4
"""A query, update or upload is only copied in the server's process. A worker parses it."""

_OFFERS = ("results-json", "results-xml", "csv", "tsv", *RDF_FORMATS)
_OPERATION_OF_BODY = {"application/sparql-query": "query", "application/sparql-update": "update"}
_DESCRIPTION = f"""
    PREFIX formats: <http://www.w3.org/ns/formats/>
    PREFIX sd: <{SD}>
    <sparql> a sd:Service ;
        sd:endpoint <sparql> ;
        sd:supportedLanguage sd:SPARQL11Query, sd:SPARQL11Update ;
        sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML,
            formats:SPARQL_Results_CSV, formats:SPARQL_Results_TSV,
            formats:Turtle, formats:N-Triples, formats:JSON-LD, formats:RDF_XML ;
        sd:feature sd:EmptyGraphs ;
        sd:defaultEntailmentRegime <http://www.w3.org/ns/entailment/Simple> ;
        sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] .
"""


def respond(request: Request, engine: Engine) -> Response:
    """Answer a query, apply an update, or describe the service."""
    parameters = _read_parameters(request, engine)
    if "query" in parameters:
        return _query(request, parameters, engine)
    if "update" in parameters:
        return _update(request, parameters, engine)
    return _description(request, parameters, engine.settings)


def _query(request: Request, parameters: Parameters, engine: Engine) -> Response:
    # SPARQLWrapper adds a `format` in its own words, so one that names nothing leaves it to Accept.
    wish = parameters.get("format")
    offers = (wish and named(_OFFERS, wish[0])) or accepted(_OFFERS, request.environ)
    if not offers:
        raise not_acceptable(_OFFERS)
    offer_of = {offer.removeprefix("results-"): offer for offer in offers}
    data, format = engine.query(
        parameters["query"][0],
        list(offer_of),
        owner=access.is_owner(request, engine.kb.folder),
        iri_map=iri_map_of(request.environ, engine.settings),
        graphs=(parameters.get("default-graph-uri", []), parameters.get("named-graph-uri", [])),
    )
    return reply(data, offer_of.get(format, format))


def _update(request: Request, parameters: Parameters, engine: Engine) -> Response:
    if request.method != "POST":
        raise InputError("An update must be sent by POST.")
    access.require_owner(request, engine.kb.folder)
    graphs = parameters.get("using-graph-uri", []), parameters.get("using-named-graph-uri", [])
    engine.update(
        parameters["update"][0], iri_map=iri_map_of(request.environ, engine.settings), graphs=graphs
    )
    return Response(status=204)


def _description(request: Request, parameters: Parameters, settings: Settings) -> Response:
    format = negotiate(RDF_FORMATS, parameters.get("format", [""])[0], request.environ)
    triples = parse(_DESCRIPTION, RdfFormat.TURTLE, base_iri=BASE)
    return reply(write_graph(triples, format, iri_map_of(request.environ, settings), settings), format)


def _read_parameters(request: Request, engine: Engine) -> Parameters:
    """Read the address and the body strictly: Werkzeug would replace bad UTF-8, and so change the request."""
    is_post = request.method == "POST"
    body = _read_body(request, engine) if is_post else b""
    try:
        encoded = request.query_string.decode()
        if is_post and request.mimetype == FORM:
            encoded += "&" + body.decode()
        parameters = parse_qs(encoded, errors="strict")
        if is_post and request.mimetype != FORM:
            if request.mimetype not in _OPERATION_OF_BODY:
                raise UnsupportedMediaType(
                    f"Content-Type must be {' or '.join([FORM, *_OPERATION_OF_BODY])}."
                )
            parameters.setdefault(_OPERATION_OF_BODY[request.mimetype], []).append(body.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("The request is not UTF-8.") from None
    operations = len(parameters.get("query", ())) + len(parameters.get("update", ()))
    if operations > 1 or (is_post and not operations):
        raise InputError("Send exactly one `query` or one `update`.")
    return parameters


def _read_body(request: Request, engine: Engine) -> bytes:
    """Decoding a form holds up this whole process, so only the owner may send a long one."""
    request.memory_per_byte = MEMORY_PER_BYTE
    size = request.content_length or len(request.get_data())
    if size > engine.settings.max_query_bytes and not access.has_token(request, engine.kb.folder):
        limit = engine.settings.cite("max_query_bytes")
        raise LimitError(f"The request is too long without the token ({limit}).")
    return request.get_data()
