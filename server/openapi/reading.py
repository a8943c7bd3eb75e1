"""The routes that are dereferenced or read in a browser."""

from lodlink.server.http.negotiation import RDF_FORMATS
from lodlink.server.linked.addresses import SUFFIXES
from lodlink.server.openapi import building as api
from lodlink.server.openapi.building import BOOLEAN, INTEGER, STRING, Json, Parameter
from lodlink.server.openapi.store import DELETE_DOCUMENT
from lodlink.server.pages.workbench import MOST_RESULTS, MOST_SUMMARIES

_PAGE = Parameter("page", "Which page, from 1", INTEGER | {"minimum": 1})
_OPTIONS = [
    Parameter("format", "Overrides Accept", api.one_of(SUFFIXES)),
    _PAGE,
    Parameter("redirect", "`no` describes a redirect itself, not its target", api.one_of(["no"])),
    Parameter("property", "In HTML, lists all the values of one property"),
    Parameter("direction", "`in` lists that property's incoming links", api.one_of(["in"])),
]
_NAME = api.in_path("name", "The end of a DBpedia IRI", "Berlin")
_SUFFIX = api.in_path("suffix", "Chooses the format", "ttl", api.one_of(SUFFIXES.values()))
_UNCHANGED = {"304": {"description": "The ETag in If-None-Match still holds"}}
_DESCRIPTION = (
    api.answer("A description. Link headers lead to further pages", (*RDF_FORMATS, "html"))
    | api.see_other("The description of a redirect's target")
    | _UNCHANGED
)
_SEE_DESCRIPTION = api.see_other("Its description, in the format asked for")
_HTML = api.answer("A page", ["html"])
_ENTITIES = {"entities": api.list_of(api.named("Entity"))}


def _linked(summary: str, responses: Json, *parameters: Parameter) -> Json:
    return {"get": api.operation("Linked Data", summary, responses, [*parameters, *_OPTIONS])}


def _get(tag: str, summary: str, responses: Json, *parameters: Parameter) -> Json:
    return {"get": api.operation(tag, summary, responses, parameters)}


PATHS: Json = {
    "/resource/{name}": _linked("Dereference a DBpedia entity", _SEE_DESCRIPTION, _NAME),
    "/page/{name}": _linked("A DBpedia entity's page", _DESCRIPTION, _NAME),
    "/data/{name}": _linked("A DBpedia entity as RDF. A suffix chooses the format", _DESCRIPTION, _NAME),
    "/describe": _linked(
        "Describe any IRI",
        _DESCRIPTION,
        Parameter(
            "iri", "An IRI or a prefixed name", example="http://dbpedia.org/ontology/City", required=True
        ),
    ),
    **{
        f"/{kind}/{{name}}": _linked(
            f"Dereference {what}", _SEE_DESCRIPTION, api.in_path("name", "The rest", example)
        )
        for kind, what, example in (
            ("lexicon", "a lexical entry or a lexicon", "en/sentiment/built-in"),
            ("graph", "a graph of kept documents", "published"),
            ("source", "a source", "starter"),
            ("model", "a linker's model", "0123456789ab"),
        )
    },
    "/document/{name}": _linked(
        "A kept document as NIF", _DESCRIPTION, api.in_path("name", "Its id", "note-1")
    )
    | {"delete": DELETE_DOCUMENT},
    "/ontology": _linked("lodlink's own terms", _DESCRIPTION),
    "/ontology.{suffix}": _linked("lodlink's own terms in one format", _DESCRIPTION, _SUFFIX),
    "/.well-known/void": _linked("The sources and sizes, as VoID", _DESCRIPTION),
    "/.well-known/void.{suffix}": _linked("VoID in one format", _DESCRIPTION, _SUFFIX),
    "/": _get("Workbench", "Annotate a text", _HTML),
    "/query": _get("Workbench", "The SPARQL editor", _HTML),
    "/overview": _get("Workbench", "The overview of kept documents", _HTML | _UNCHANGED, _PAGE),
    "/search": _get(
        "Workbench",
        "Find entities and words",
        api.answer(
            "The likeliest first",
            ("json", "html"),
            api.record(_ENTITIES | {"words": api.list_of(api.named("Word"))}),
        ),
        Parameter("q", "A name, its beginning, a word or an IRI", example="Paris"),
        Parameter("limit", "The most entities to list", INTEGER | {"minimum": 1, "maximum": MOST_RESULTS}),
        Parameter("format", "Overrides Accept", api.one_of(("json", "html"))),
    ),
    "/summaries": api.get_or_post(
        "Workbench",
        "The labels, classes and descriptions of some entities",
        api.answer("In the order asked for", ["json"], api.record(_ENTITIES)),
        [
            Parameter(
                "iri",
                "Their IRIs",
                api.list_of(STRING) | {"maxItems": MOST_SUMMARIES},
                ["http://dbpedia.org/resource/Berlin"],
            )
        ],
    ),
    "/health": _get(
        "Server",
        "Say that the server is ready",
        api.answer(
            "Ready",
            ["json"],
            api.record({"status": STRING, "version": STRING, "generation": INTEGER, "starter": BOOLEAN}),
        ),
    ),
    "/openapi.json": _get(
        "Server", "This description", api.answer("OpenAPI 3.1", ["json"], {"type": "object"})
    ),
}
