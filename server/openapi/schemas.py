"""The shapes of JSON replies."""

from lodlink.ontology.classes import COARSE_CLASSES
from lodlink.server.openapi.building import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    PROBABILITY,
    STRING,
    list_of,
    named,
    one_of,
    record,
)

_TEXT_OR_NULL = {"type": ["string", "null"]}
_SPAN = {"start": INTEGER, "end": INTEGER, "text": STRING}
_NUMBERS = {"type": "object", "additionalProperties": NUMBER}
_CLASSES = list_of(STRING) | {"description": "Class IRIs with their superclasses, the most specific first"}

SCHEMAS = {
    "Error": record({"error": STRING}),
    "Document": record(
        {"id": _TEXT_OR_NULL, "language": STRING, "text": STRING, "mentions": list_of(named("Mention"))},
        {"date": STRING, "url": STRING, "opinion": named("Opinion")},
    ),
    "Mention": record(
        _SPAN
        | {
            "iri": _TEXT_OR_NULL | {"description": "Null for a name that the knowledge base lacks"},
            "confidence": PROBABILITY,
            "types": _CLASSES,
        },
        {"opinion": named("Opinion"), "candidates": list_of(named("Candidate"))},
    ),
    "Candidate": record(
        {"iri": STRING, "confidence": PROBABILITY, "types": _CLASSES, "support": INTEGER, "scores": _NUMBERS}
    ),
    "Opinion": record(
        {"polarity": NUMBER | {"minimum": -1, "maximum": 1}},
        {"words": list_of(record(_SPAN | {"polarity": NUMBER}))},
    ),
    "KeptDocument": record({"id": STRING, "iri": STRING, "published": BOOLEAN, "kept": _TEXT_OR_NULL}),
    "Entity": record(
        dict.fromkeys(("iri", "label", "description", "class"), STRING)
        | {"kind": one_of(COARSE_CLASSES), "page": STRING | {"description": "The path of its page"}}
    ),
    "Word": record(
        dict.fromkeys(("entry", "lemma", "language", "lexicon", "lexicon_title", "direction"), STRING)
        | {"part_of_speech": _TEXT_OR_NULL, "polarity": NUMBER, "variance": NUMBER, "sources": _NUMBERS}
    ),
    "Named": record({"id": STRING, "name": STRING}, {"description": STRING}),
}
