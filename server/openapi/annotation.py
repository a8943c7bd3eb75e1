"""The routes that link text or names."""

from lodlink.documents.readers.files import INPUT_FORMATS
from lodlink.documents.writers.formats import OUTPUT_FORMATS
from lodlink.documents.writers.writer import ROW_KINDS, URI_SCHEMES
from lodlink.linker.options import MAX_CANDIDATES
from lodlink.server.annotation.options import PARAMETERS
from lodlink.server.http.negotiation import RDF_FORMATS
from lodlink.server.openapi import building as api
from lodlink.server.openapi.building import BOOLEAN, INTEGER, PROBABILITY, STRING, Json, Parameter

_TEXT = "Angela Merkel visited Paris."
_SCHEMAS: dict[str, Json] = dict.fromkeys(
    ("nil", "concepts", "respot", "sentiment", "opinion_words", "keep"), BOOLEAN
) | {
    "informat": api.one_of(INPUT_FORMATS),
    "intype": api.one_of(("direct", "url")),
    "outformat": api.one_of(OUTPUT_FORMATS),
    "urischeme": api.one_of(URI_SCHEMES),
    "rows": api.one_of(ROW_KINDS),
    "confidence": PROBABILITY,
    "candidates": INTEGER | {"minimum": 0, "maximum": MAX_CANDIDATES},
}
_EXAMPLES = {"text": _TEXT, "outformat": "json", "candidates": 3}
_ANNOTATE = [
    Parameter(name, meaning, _SCHEMAS.get(name, STRING), _EXAMPLES.get(name))
    for name, meaning in PARAMETERS.items()
]
_DOCUMENTS = {"anyOf": [api.named("Document"), api.list_of(api.named("Document"))]}
_ANNOTATED = api.answer("The input with its mentions", OUTPUT_FORMATS, _DOCUMENTS)
_BODIES = {"text/plain": {"schema": STRING, "example": _TEXT}} | api.content(
    (*RDF_FORMATS, "json", "jsonl", "csv", "html"), {"type": ["object", "array"]}
)

_SPOTLIGHT = [
    api.in_path(
        "action", "What to do", "annotate", api.one_of(("annotate", "disambiguate", "spot", "candidates"))
    ),
    Parameter("text", "The text or, for disambiguate, XML that marks its names", example=_TEXT),
    Parameter("url", "A page in place of the text, if the server fetches pages"),
    Parameter("confidence", "Least probability of a link", PROBABILITY | {"default": 0.5}),
    Parameter("support", "Keep entities with more incoming links than this", INTEGER),
    Parameter("types", "Classes, such as DBpedia:Person,Schema:Place"),
    Parameter("sparql", "A SELECT query that lists entities"),
    Parameter("policy", "Whether types and sparql allow or deny", api.one_of(("whitelist", "blacklist"))),
    Parameter("spotter", "SpotXmlParser takes the names from XML", api.one_of(("Default", "SpotXmlParser"))),
    Parameter("disambiguator", "There is one", api.one_of(("Default",))),
    Parameter("prefix", "What the IRIs of NIF output begin with"),
]
_LANGUAGE = api.in_path("language", "The text's language", "en", STRING | {"pattern": "^[a-z]{2}$"})
_SPOTLIGHT_REPLY = api.answer("As Spotlight answers", ("json", "xml", "html", *RDF_FORMATS, "text"))
_SPOTLIGHT_REPLY["200"]["content"]["application/xhtml+xml"] = {}

_RECONCILE = [
    Parameter(
        "queries", "A batch of queries, as JSON", example='{"q0": {"query": "Lisbon", "type": "City"}}'
    ),
    Parameter("extend", "Entities and the properties wanted of them, as JSON"),
]
_ID = [Parameter("id", "An entity's identifier", example="Lisbon", required=True)]
_NAMED = api.list_of(api.named("Named"))


def _openrefine(summary: str, responses: Json, parameters: list[Parameter]) -> Json:
    return {"get": api.operation("OpenRefine", summary, responses, parameters)}


PATHS: Json = {
    "/annotate": {
        "post": api.operation(
            "Annotation",
            "Link and score a text, HTML, NIF, JSON or CSV",
            _ANNOTATED,
            _ANNOTATE[1:],
            body=_BODIES | api.form(_ANNOTATE),
        ),
        "get": api.operation("Annotation", "Link and score a short text", _ANNOTATED, _ANNOTATE),
    },
    "/rest/{action}": api.get_or_post("Spotlight", "DBpedia Spotlight's API", _SPOTLIGHT_REPLY, _SPOTLIGHT),
    "/{language}/{action}": api.get_or_post(
        "Spotlight", "Spotlight's API for one language", _SPOTLIGHT_REPLY, [_LANGUAGE, *_SPOTLIGHT]
    ),
    "/reconcile": api.get_or_post(
        "OpenRefine",
        "Reconcile names, or extend entities; with neither, give the manifest",
        api.answer("As the Reconciliation Service API 0.2 defines", ["json"], {"type": "object"}),
        _RECONCILE,
    ),
    "/reconcile/suggest/{kind}": _openrefine(
        "Complete a name",
        api.answer("Ten suggestions at most", ["json"], api.record({"result": _NAMED})),
        [
            api.in_path("kind", "What to suggest", "entity", api.one_of(("entity", "type", "property"))),
            Parameter("prefix", "What the user has typed", example="Lisb"),
            Parameter("cursor", "How many suggestions to skip", INTEGER),
        ],
    ),
    "/reconcile/properties": _openrefine(
        "Propose properties by which to extend entities of a type",
        api.answer("The most used first", ["json"], api.record({"type": STRING, "properties": _NAMED})),
        [Parameter("type", "A class", example="City"), Parameter("limit", "The most to list", INTEGER)],
    ),
    "/reconcile/preview": _openrefine("Preview an entity", api.answer("A card for a frame", ["html"]), _ID),
    "/reconcile/view": _openrefine("Go to an entity's page", api.see_other("The page"), _ID),
}
