"""Lists the output formats, and writes documents in any of them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.output import WriteOptions, Writer
from lodlink.documents.records import Record
from lodlink.documents.writers import rdf as rdf_writers
from lodlink.documents.writers.html import html_writer
from lodlink.documents.writers.json import json_lines_writer, json_writer
from lodlink.documents.writers.table import columns_of, table_writer


class OutputFormat(NamedTuple):
    make_writer: Callable[[WriteOptions], Writer]
    suffix: str
    is_nif: bool = False


def _text_writer(options: WriteOptions) -> Writer:
    return Writer(lambda document: document.text.encode(), separator=b"\n")


OUTPUT_FORMATS = {
    "turtle": OutputFormat(rdf_writers.turtle_writer, ".ttl", True),
    "ntriples": OutputFormat(rdf_writers.ntriples_writer, ".nt", True),
    "jsonld": OutputFormat(rdf_writers.jsonld_writer, ".jsonld", True),
    "rdfxml": OutputFormat(rdf_writers.rdfxml_writer, ".rdf", True),
    "json": OutputFormat(json_writer, ".json"),
    "jsonl": OutputFormat(json_lines_writer, ".jsonl"),
    "csv": OutputFormat(table_writer, ".csv"),
    "html": OutputFormat(html_writer, ".html"),
    # The NIF API asks for this one: the texts alone.
    "text": OutputFormat(_text_writer, ""),
}


@lru_cache(64)
def make_writer(options: WriteOptions) -> Writer:
    if options.format not in OUTPUT_FORMATS:
        raise InputError(f"The format must be one of {', '.join(OUTPUT_FORMATS)}, not {options.format!r}")
    return OUTPUT_FORMATS[options.format].make_writer(options)


def write_documents(
    documents: Document | Iterable[Document], options: WriteOptions | str = "turtle"
) -> bytes:
    """Return one document, or a list of them, in a format."""
    if isinstance(options, str):
        options = WriteOptions(options)
    if isinstance(documents, Document):
        documents, options = [documents], replace(options, single=True)
    documents = list(documents)
    if options.format == "csv" and not options.columns:
        options = replace(options, columns=columns_of(documents, options.rows))
    write, head, separator, tail = make_writer(options)
    if len(documents) > 1 and OUTPUT_FORMATS[options.format].is_nif:
        records = with_distinct_ids(Record("", document) for document in documents)
        documents = [record.document() for record in records]
    return head + separator.join(map(write, documents)) + tail
