"""`/sparql`: the SPARQL 1.1 Protocol, and the service's description."""

from urllib.parse import parse_qs

from flask import Blueprint, Response, request
from pyoxigraph import RdfFormat, parse
from werkzeug.exceptions import UnsupportedMediaType

from kb.sparql.results import GRAPH_FORMATS, TABLE_FORMATS, write_graph
from lodcore.errors import InputError
from ontology.vocab import BASE, SD
from server import context
from server.negotiation import RDF_FORMATS, acceptable, negotiate, not_acceptable, reply

blueprint = Blueprint("sparql", __name__)

Parameters = dict[str, list[str]]

_OFFERS = ("results-json", "results-xml", "csv", "tsv", *RDF_FORMATS)
_FORM = "application/x-www-form-urlencoded"
_OPERATION_OF_BODY = {"application/sparql-query": "query", "application/sparql-update": "update"}


@blueprint.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def endpoint() -> Response:
    """Answer a query or apply an update. A GET with neither gets the service description."""
    parameters = _parameters()
    queries, updates = parameters.get("query", []), parameters.get("update", [])
    is_post = request.method == "POST"
    if not (queries or updates or is_post):
        return _description(parameters)
    if len(queries) + len(updates) != 1:
        raise InputError("Send exactly one `query` or one `update`.")
    if queries:
        return _query(queries[0], parameters)
    if not is_post:
        raise InputError("An update must be sent by POST.")
    context.require_owner()
    graphs = parameters.get("using-graph-uri", []), parameters.get("using-named-graph-uri", [])
    context.engine().update(updates[0], edge=context.edge(), graphs=graphs)
    return Response(status=204)


def _parameters() -> Parameters:
    """Read the address and the body strictly: Werkzeug would replace bad UTF-8, and so change the request."""
    try:
        encoded = request.query_string.decode()
        if request.method != "POST":
            return parse_qs(encoded, errors="strict")
        if request.mimetype == _FORM:
            return parse_qs(f"{encoded}&{request.get_data().decode()}", errors="strict")
        if request.mimetype not in _OPERATION_OF_BODY:
            raise UnsupportedMediaType(
                f"Content-Type must be one of {', '.join([_FORM, *_OPERATION_OF_BODY])}."
            )
        parameters = parse_qs(encoded, errors="strict")
        body = request.get_data().decode("utf-8-sig")
        parameters.setdefault(_OPERATION_OF_BODY[request.mimetype], []).append(body)
        return parameters
    except UnicodeDecodeError:
        raise InputError("The request is not UTF-8.") from None


def _format_override(parameters: Parameters) -> str | None:
    return parameters.get("format", [""])[0] or None


def _query(sparql: str, parameters: Parameters) -> Response:
    # SPARQLWrapper adds a `format` in its own words, so one that names nothing leaves the choice to Accept.
    offers = acceptable(_OFFERS, _format_override(parameters)) or acceptable(_OFFERS)
    if not offers:
        raise not_acceptable(_OFFERS)
    offer_of = {offer.removeprefix("results-"): offer for offer in offers}
    graphs = parameters.get("default-graph-uri", []), parameters.get("named-graph-uri", [])
    data, format = context.engine().query(
        sparql, list(offer_of), owner=context.is_owner(), edge=context.edge(), graphs=graphs
    )
    return reply(data, offer_of.get(format, format))


def _description(parameters: Parameters) -> Response:
    format = negotiate(RDF_FORMATS, _format_override(parameters))
    result_formats = ", ".join(
        f"<{known.iri}>" for known in [*TABLE_FORMATS.values(), *GRAPH_FORMATS.values()]
    )
    turtle = f"""
        PREFIX sd: <{SD}>
        <sparql> a sd:Service ;
            sd:endpoint <sparql> ;
            sd:supportedLanguage sd:SPARQL11Query, sd:SPARQL11Update ;
            sd:resultFormat {result_formats} ;
            sd:feature sd:EmptyGraphs ;
            sd:defaultEntailmentRegime <http://www.w3.org/ns/entailment/Simple> ;
            sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] .
    """
    triples = parse(turtle, RdfFormat.TURTLE, base_iri=BASE)
    return reply(write_graph(triples, format, context.edge(), context.service().settings), format)
