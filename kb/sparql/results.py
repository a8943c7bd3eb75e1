"""Writing of results and graphs with public IRIs, in every standard format, whole or not at all."""

import csv
import re
from collections.abc import Iterable
from io import BytesIO, TextIOWrapper
from typing import Any, NamedTuple
from xml.parsers import expat

from pyoxigraph import (
    Literal,
    NamedNode,
    Quad,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    RdfFormat,
    Triple,
    parse,
    serialize,
)

from lodlink.core.errors import LimitError, NotAcceptableError
from lodlink.core.settings import Settings
from lodlink.ontology.iri_map import IriMap

TABLE_FORMATS = {
    "json": QueryResultsFormat.JSON,
    "xml": QueryResultsFormat.XML,
    "csv": QueryResultsFormat.CSV,
    "tsv": QueryResultsFormat.TSV,
}
GRAPH_FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
}

_IRI_MARKERS = {
    "json": (b'"type":"uri","value":"', b'"datatype":"'),
    "xml": (b"<uri>", b'<literal datatype="'),
}
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


class Result(NamedTuple):
    """A written result, and its key in `TABLE_FORMATS` or `GRAPH_FORMATS`."""

    data: bytes
    format: str


class _BoundedBuffer(BytesIO):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self.settings.max_result_bytes:
            raise LimitError(
                f"The result is too large ({self.settings.cite('max_result_bytes')}). "
                "Ask for less with LIMIT, or use `lodlink export`."
            )
        return super().write(data)


def write_table(
    answer: QuerySolutions | QueryBoolean, format: str, iri_map: IriMap, settings: Settings
) -> bytes:
    """Write the answer to SELECT or ASK."""
    buffer = _BoundedBuffer(settings)
    if format in _IRI_MARKERS:
        answer.serialize(buffer, TABLE_FORMATS[format])
        data = iri_map.public_after(_IRI_MARKERS[format], buffer.getvalue())
        if format == "xml" and _NOT_XML.search(data):
            raise NotAcceptableError("The result holds a character that XML cannot carry. Ask for JSON.")
        return data
    if format == "csv" and isinstance(answer, QuerySolutions):
        # Oxigraph's writer leaves an IRI with a comma unquoted.
        text = TextIOWrapper(buffer, "utf-8", newline="")
        rows = csv.writer(text)
        rows.writerow(variable.value for variable in answer.variables)
        rows.writerows([_cell(term, iri_map) for term in row] for row in answer)
        text.flush()
        return buffer.getvalue()
    answer.serialize(buffer, TABLE_FORMATS[format])
    return iri_map.public_terms(buffer.getvalue())


def _cell(term: Any, iri_map: IriMap) -> str:
    if isinstance(term, NamedNode):
        return iri_map.public(term.value)
    if isinstance(term, Literal):
        return term.value
    if isinstance(term, Triple):
        return " ".join(_cell(part, iri_map) for part in term)
    return "" if term is None else str(term)


def write_graph(triples: Iterable[Triple | Quad], format: str, iri_map: IriMap, settings: Settings) -> bytes:
    """Write stored triples. Quads must be of the default graph."""
    buffer = _BoundedBuffer(settings)
    serialize(triples, buffer, RdfFormat.N_TRIPLES)  # type: ignore[arg-type]
    data = iri_map.public_ntriples(buffer.getvalue())
    if format == "ntriples":
        return data
    prefixes = {prefix: iri for prefix, iri in iri_map.prefixes.items() if _suits(iri.encode(), data)}
    public = parse(data, RdfFormat.N_TRIPLES, lenient=True)
    try:
        # As a JSON-LD context, a prefix would capture IRIs whose scheme has its name.
        written = serialize(
            public, None, GRAPH_FORMATS[format], prefixes={} if format == "jsonld" else prefixes
        )
        if format == "rdfxml":
            expat.ParserCreate(namespace_separator=" ").Parse(written or b"", True)
    except (expat.ExpatError, OSError):
        raise NotAcceptableError(
            f"{GRAPH_FORMATS[format].name} cannot express a term of this result. Ask for Turtle."
        ) from None
    # An XML parser would read a bare carriage return as a line feed, and NIF's offsets would shift.
    return (written or b"").replace(b"\r", b"&#13;") if format == "rdfxml" else written or b""


def _suits(namespace: bytes, ntriples: bytes) -> bool:
    """Say whether to abbreviate a namespace. rdflib cannot read a prefixed name that ends in a dot."""
    return namespace in ntriples and not re.search(b"<" + re.escape(namespace) + rb"[^<>]*\.>", ntriples)
