"""The routes that query and change the store."""

from lodlink.kb.kept.managing import ACTIONS
from lodlink.server.http.negotiation import RDF_FORMATS
from lodlink.server.openapi import building as api
from lodlink.server.openapi.building import BOOLEAN, INTEGER, OWNER, STRING, Json, Parameter

_DONE = {"204": {"description": "Done, and on disk"}}
_CREATED = {"201": {"description": "The graph is new", "headers": {"Location": {"schema": STRING}}}}
_IN_BROWSERS = api.see_other("For a browser, a page")
_RESULT = api.answer(
    "The whole result or, without a query, the service's description",
    ("results-json", "results-xml", "csv", "tsv", *RDF_FORMATS),
)
_GRAPHS = api.list_of(STRING)
_FORMAT = Parameter("format", "A format's name, which overrides Accept")
_QUERY = [
    Parameter("query", "A SPARQL 1.1 query", example="SELECT ?class { dbr:Berlin a ?class }"),
    Parameter("default-graph-uri", "Graphs that make the default graph", _GRAPHS),
    Parameter("named-graph-uri", "The named graphs", _GRAPHS),
    _FORMAT,
]
_UPDATE = [
    Parameter("update", "A SPARQL 1.1 update, in place of a query. It needs the token"),
    Parameter("using-graph-uri", "Graphs that make the update's default graph", _GRAPHS),
    Parameter("using-named-graph-uri", "The update's named graphs", _GRAPHS),
]
_SPARQL_BODIES = {f"application/sparql-{kind}": {"schema": STRING} for kind in ("query", "update")}
_NEXT = Parameter("next", "A path to go on to")


def _graph_store(parameters: list[Parameter]) -> Json:
    def write(summary: str, responses: Json, body: Json | None = None) -> Json:
        return api.operation("Store", summary, responses, parameters, body=body, security=OWNER)

    graph = api.answer("The graph", RDF_FORMATS) | _IN_BROWSERS
    return {
        "get": api.operation("Store", "Read a graph", graph, [*parameters, _FORMAT]),
        "put": write("Replace a graph", _CREATED | _DONE, api.content(RDF_FORMATS)),
        "post": write("Add to a graph, or make a new one", _CREATED | _DONE, api.content(RDF_FORMATS)),
        "delete": write("Delete a graph", _DONE),
    }


PATHS: Json = {
    "/sparql": {
        "get": api.operation("Store", "Answer a query", _RESULT | _IN_BROWSERS, _QUERY),
        "post": api.operation(
            "Store",
            "Answer a query or apply an update",
            _RESULT | _DONE,
            body=api.form(_QUERY + _UPDATE) | _SPARQL_BODIES,
        ),
    },
    "/store": _graph_store(
        [Parameter("graph", "A graph's IRI"), Parameter("default", "Names the default graph")]
    ),
    "/store/{path}": _graph_store([api.in_path("path", "The end of the graph's IRI", "notes")]),
    "/documents": {
        "get": api.operation(
            "Documents",
            "List the kept documents that the caller may read",
            api.answer(
                "The list", ["json"], api.record({"documents": api.list_of(api.named("KeptDocument"))})
            ),
        ),
    },
    "/documents/{action}": {
        "post": api.operation(
            "Documents",
            "Publish, unpublish or delete kept documents",
            api.answer("How many", ["json"], api.record({"documents": INTEGER})),
            [api.in_path("action", "What to do", "publish", api.one_of(ACTIONS))],
            body=api.form(
                [
                    Parameter("id", "The documents' ids", api.list_of(STRING)),
                    Parameter("all", "Every document, in place of ids", BOOLEAN),
                ]
            ),
            security=OWNER,
        ),
    },
    "/signin": {
        "get": api.operation("Documents", "Ask for the token", api.answer("A form", ["html"]), [_NEXT]),
        "post": api.operation(
            "Documents",
            "Get a cookie with which a browser reads private documents",
            api.see_other("Signed in"),
            body=api.form([Parameter("token", "The owner's token", required=True), _NEXT]),
        ),
    },
    "/signout": {"post": api.operation("Documents", "Drop the cookie", api.see_other("Signed out"), [_NEXT])},
}

DELETE_DOCUMENT = api.operation(
    "Documents", "Delete a kept document", _DONE, [api.in_path("name", "Its id", "note-1")], security=OWNER
)
