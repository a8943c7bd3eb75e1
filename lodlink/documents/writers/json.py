"""JSON and JSON Lines."""

from typing import Any

import orjson

from lodlink.core.document import Candidate, Document, Mention, Opinion
from lodlink.documents.output import WriteOptions, Writer
from lodlink.documents.records import Fields

_OWN_KEYS = frozenset(("id", "language", "date", "url", "text", "mentions", "opinion"))
_COLUMNS_READ = frozenset(("id", "language", "date", "url"))


def json_writer(options: WriteOptions) -> Writer:
    if options.single:
        return Writer(_dump, tail=b"\n")
    return Writer(_dump, b"[\n", b",\n", b"\n]\n")


def json_lines_writer(options: WriteOptions) -> Writer:
    return Writer(lambda document: _dump(document) + b"\n")


def _dump(document: Document) -> bytes:
    return orjson.dumps(as_json(document), option=orjson.OPT_SERIALIZE_NUMPY)


def as_json(document: Document) -> dict[str, Any]:
    """Return a document as plain data, followed by the input's other keys or columns."""
    data: dict[str, Any] = {"id": document.id, "language": document.language}
    if document.date:
        data["date"] = document.date
    if document.url:
        data["url"] = document.url
    data["text"] = document.text
    data["mentions"] = [_mention(mention) for mention in document.mentions]
    if document.opinion:
        data["opinion"] = _opinion(document.opinion)
    if isinstance(document.origin, Fields):
        for key, value in document.origin.values.items():
            is_written = key.casefold() in _COLUMNS_READ and (not value or value == data.get(key.casefold()))
            if key != document.origin.text_column and not is_written:
                data[f"input_{key}" if key in _OWN_KEYS else key] = value
    return data


def _mention(mention: Mention) -> dict[str, Any]:
    data: dict[str, Any] = {
        "start": mention.start,
        "end": mention.end,
        "text": mention.text,
        "iri": mention.iri,
        "confidence": round(mention.confidence, 4),
        "types": mention.types,
    }
    if mention.label:
        data["label"] = mention.label
    if mention.wikipedia:
        data["wikipedia"] = mention.wikipedia
    if mention.wikidata:
        data["wikidata"] = mention.wikidata
    if mention.opinion:
        data["opinion"] = _opinion(mention.opinion)
    if mention.candidates:
        data["candidates"] = [_candidate(candidate) for candidate in mention.candidates]
    return data


def _candidate(candidate: Candidate) -> dict[str, Any]:
    return {
        "iri": candidate.iri,
        "confidence": round(candidate.confidence, 4),
        "types": candidate.types,
        "support": candidate.support,
        "scores": {name: round(score, 4) for name, score in candidate.scores.items()},
    }


def _opinion(opinion: Opinion) -> dict[str, Any]:
    data: dict[str, Any] = {"polarity": round(opinion.polarity, 4), "label": opinion.label}
    if opinion.model:
        data["model"] = opinion.model
    if opinion.words:
        data["words"] = [word._asdict() | {"polarity": round(word.polarity, 4)} for word in opinion.words]
    return data
