"""The reply to `/annotate`: the annotated documents, which are also kept if the request says so."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from flask import Response
from werkzeug.urls import iri_to_uri

from lodlink.core.caller import current_caller
from lodlink.core.document import Document
from lodlink.core.errors import LimitError
from lodlink.corpus.job import Job, run_batch
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.output import ROW_KINDS, URI_SCHEMES, WriteOptions, document_iri
from lodlink.documents.records import Record
from lodlink.documents.writers.formats import OUTPUT_FORMATS, make_writer
from lodlink.documents.writers.table import columns_of
from lodlink.kb.kept import storing
from lodlink.keeping import with_kept_ids
from lodlink.server.http import context
from lodlink.server.http.negotiation import reply
from lodlink.server.http.parameters import Parameters

if TYPE_CHECKING:
    from lodlink.service import Lodlink

_SAMPLED_MENTIONS = 500


def answer(records: list[Record], job: Job, format_: str, parameters: Parameters) -> Response:
    """Annotate the records of a request, and return the reply."""
    service, iri_map, given = context.service(), context.iri_map(), parameters.given
    if job.keep:
        records = list(with_kept_ids(service.kb, records, job.collection))
    elif len(records) > 1 and OUTPUT_FORMATS[format_].is_nif:
        records = list(with_distinct_ids(records))
    documents, rows = [record.document() for record in records], given("rows") or ROW_KINDS[0]
    output = WriteOptions(
        format_,
        single=len(records) == 1 and records[0].is_whole,
        base=iri_map.base,
        prefix=given("prefix", "p") or None,
        uri_scheme=given("urischeme", "u") or URI_SCHEMES[0],
        columns=columns_of(documents, rows) if format_ == "csv" else (),
        rows=rows,
    )
    data, to_keep, unscored = _annotated(service, records, job, output)
    storing.keep(service.kb, to_keep, replace=job.replace)
    response = reply(data, format_)
    if job.sentiment and unscored:
        languages = ", ".join(sorted(unscored))
        response.headers["Lodlink-Notice"] = f"No opinions, as no model or lexicon covers: {languages}"
    if job.keep and len(documents) == 1:
        response.location = iri_to_uri(iri_map.public(document_iri(documents[0])))
    return response


def _annotated(
    service: "Lodlink", records: list[Record], job: Job, output: WriteOptions
) -> tuple[bytes, dict[str, str], set[str]]:
    """Return the whole reply, the triples to keep, and the languages of the texts that got no opinion.

    If any record fails, all do.
    """
    write, head, separator, tail = make_writer(output)
    written: list[bytes] = []
    to_keep: dict[str, str] = {}
    unscored: set[str] = set()
    room = service.settings.max_result_bytes

    def check_room(size: int) -> None:
        if size > room:
            limit = service.settings.cite("max_result_bytes")
            raise LimitError(f"The reply would be too large ({limit}). Send less, or use `lodlink annotate`.")

    def write_if_it_fits(document: Document) -> bytes:
        check_room(_rough_size(document, write) // 2)
        if document.opinion is None and document.language:
            unscored.add(document.language)
        return write(document)

    for record in records:
        if written:
            current_caller.get().check_present()
        outcome = run_batch(service, job, write_if_it_fits, [record])
        if outcome.problems:
            raise outcome.problems[0]
        size = sum(map(len, outcome.written)) + sum(map(len, outcome.to_keep.values()))
        check_room(size)
        room -= size
        written += outcome.written
        to_keep |= outcome.to_keep
    return head + separator.join(written) + tail, to_keep, unscored


def _rough_size(document: Document, write: Callable[[Document], bytes]) -> int:
    """Estimate from a sample how many bytes the mentions will take. For under 5,000 of them, return zero."""
    step = len(document.mentions) // _SAMPLED_MENTIONS
    if step < 10:
        return 0
    bare, sampled = (document._replace(mentions=mentions) for mentions in ((), document.mentions[::step]))
    return step * (len(write(sampled)) - len(write(bare)))
