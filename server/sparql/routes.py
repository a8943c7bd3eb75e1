"""`/sparql`: the SPARQL 1.1 Protocol, and the service's description."""

from flask import Blueprint, Response, request
from pyoxigraph import RdfFormat, parse

from lodlink.core.errors import InputError
from lodlink.kb.sparql.results import write_graph
from lodlink.ontology.vocab import BASE, SD
from lodlink.server.http import context
from lodlink.server.http.lanes import handed_on
from lodlink.server.http.negotiation import RDF_FORMATS, negotiate, reply
from lodlink.server.sparql.query_lane import Parameters

blueprint = Blueprint("sparql", __name__)


@blueprint.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def endpoint() -> Response:
    """Apply an update, or describe the service. `QueryLane` has answered any query."""
    parameters = handed_on(request.environ)
    if "update" not in parameters:
        return _description(parameters)
    if request.method != "POST":
        raise InputError("An update must be sent by POST.")
    context.require_owner()
    graphs = parameters.get("using-graph-uri", []), parameters.get("using-named-graph-uri", [])
    context.engine().update(parameters["update"][0], edge=context.edge(), graphs=graphs)
    return Response(status=204)


def _description(parameters: Parameters) -> Response:
    format = negotiate(RDF_FORMATS, parameters.get("format", [""])[0])
    turtle = f"""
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
    triples = parse(turtle, RdfFormat.TURTLE, base_iri=BASE)
    return reply(write_graph(triples, format, context.edge(), context.service().settings), format)
