"""`/annotate`: the NIF web service API and GERBIL's protocol, with our other formats and options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock
from typing import TYPE_CHECKING

import flask
from flask import Blueprint, Response
from werkzeug import Request
from werkzeug.urls import iri_to_uri

from lodlink.core.document import Document
from lodlink.core.errors import InputError, LimitError
from lodlink.corpus.job import Job, run_batch
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.readers.files import INPUT_FORMATS
from lodlink.documents.readers.records import Record
from lodlink.documents.writers.formats import OUTPUT_FORMATS, make_writer
from lodlink.documents.writers.table import columns_of
from lodlink.documents.writers.writer import ROW_KINDS, URI_SCHEMES, WriteOptions, document_iri
from lodlink.keeping import Keeper
from lodlink.linker.options import LinkOptions
from lodlink.server.annotation.inputs import read_records
from lodlink.server.auth.access import require_owner
from lodlink.server.http.address import edge_of
from lodlink.server.http.lanes import Answer, handed_on
from lodlink.server.http.negotiation import negotiate, reply
from lodlink.server.http.parameters import Parameters

if TYPE_CHECKING:
    from lodlink.service import Lodlink

PARAMETERS = {
    "text": "The text. Or send it as the body, whose Content-Type then gives its format.",
    "input": "The input, in the format that informat gives. Short: i.",
    "informat": f"One of {', '.join(INPUT_FORMATS)}. Default: by Content-Type, else turtle. Short: f.",
    "intype": "direct, or url if the server allows it. Short: t.",
    "outformat": f"One of {', '.join(OUTPUT_FORMATS)}. Default: by Accept, else turtle. Also: o, format.",
    "urischeme": f"One of {', '.join(URI_SCHEMES)}. Short: u.",
    "prefix": "What the IRIs of NIF output begin with. Short: p.",
    "language": "A code such as en, for texts that give none. Default: detected.",
    "confidence": "Least probability of a link, from 0 to 1.",
    "types": "Keep only these classes, such as Person,Place.",
    "candidates": "How many candidates to list on each mention.",
    "nil": "true also marks names that the knowledge base lacks.",
    "concepts": "true also links common nouns, such as inflation.",
    "respot": "true finds mentions anew, even where the input gives spans.",
    "sentiment": "false leaves opinions out.",
    "opinion_words": "true lists the words behind each opinion.",
    "text_column": "The CSV column or JSON key that holds the text.",
    "rows": f"What a row of CSV output is: {' or '.join(ROW_KINDS)}.",
    "keep": "true also stores the documents. Needs POST and the owner's token.",
}

_NAMES = frozenset((*PARAMETERS, *"iftoup", "format", "info", "help"))
_OUTPUT_NAMES = tuple(OUTPUT_FORMATS)
# Some 50 ms of work.
_SHORT_REQUEST_CHARS = 30_000
# A short text can be slow too, as when its language is first loaded, and must not hold the others up.
_LONGEST_WAIT_S = 0.1
_SAMPLED_MENTIONS = 500

blueprint = Blueprint("annotate", __name__)


@blueprint.route("/annotate", methods=["GET", "POST"])
def annotate() -> Response:
    """Describe the parameters, or report a failure. `AnnotationLane` has answered all else."""
    handed_on(flask.request.environ)
    return reply("".join(f"{name}: {meaning}\n" for name, meaning in PARAMETERS.items()), "text")


class AnnotationLane:
    def __init__(self, service: "Lodlink") -> None:
        self._service = service
        self._turn = Lock()

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Threads that link at once pass Python's lock around at every compiled call, and all end late."""
        has_turn = self._turn.acquire(timeout=_LONGEST_WAIT_S)
        try:
            yield
        finally:
            if has_turn:
                self._turn.release()

    def __call__(self, request: Request) -> Answer | None:
        service, parameters = self._service, Parameters(request)
        given, job = parameters.given, _job(parameters)
        if given("info", "help") is not None:
            return None
        if job.keep:
            require_owner(request, service.kb.folder)
            if request.method != "POST":
                raise InputError("keep needs POST.")
        format_ = negotiate(_OUTPUT_NAMES, given("outformat", "o", "format"), request.environ)
        records = read_records(request, parameters, _NAMES, service.settings)
        if len(records) > 1 and (job.keep or OUTPUT_FORMATS[format_].is_nif):
            records = list(with_distinct_ids(records))
        documents, rows = [record.document() for record in records], given("rows") or ROW_KINDS[0]
        edge = edge_of(request.environ, service.settings)
        output = WriteOptions(
            format_,
            single=len(records) == 1 and records[0].is_whole,
            base=edge.base,
            prefix=given("prefix", "p") or None,
            uri_scheme=given("urischeme", "u") or URI_SCHEMES[0],
            columns=columns_of(documents, rows) if format_ == "csv" else (),
            rows=rows,
        )
        is_short = len(documents) == 1 and len(documents[0].text) < _SHORT_REQUEST_CHARS
        with self._in_turn() if is_short else nullcontext():
            data, to_keep = _annotated(service, records, job, output)
        if to_keep:
            keeper = Keeper(service)
            keeper.add(to_keep)
            keeper.commit()
        if job.keep and len(documents) == 1:
            return Answer(data, format_, (("Location", iri_to_uri(edge.public(document_iri(documents[0])))),))
        return Answer(data, format_)


def _job(parameters: Parameters) -> Job:
    flag, number = parameters.flag, parameters.number
    link = LinkOptions(
        number("confidence", float),
        parameters.items("types"),
        number("candidates", int) or 0,
        flag("nil"),
        concepts=flag("concepts"),
    )
    language = parameters.given("language") or None
    return Job(link, language, flag("sentiment", True), flag("opinion_words"), flag("respot"), flag("keep"))


def _annotated(
    service: "Lodlink", records: list[Record], job: Job, output: WriteOptions
) -> tuple[bytes, dict[str, str]]:
    """Return the whole reply, and the triples to keep. If any record fails, all do."""
    write, head, separator, tail = make_writer(output)
    written: list[bytes] = []
    to_keep: dict[str, str] = {}
    room = service.settings.max_result_bytes

    def check_room(size: int) -> None:
        if size > room:
            limit = service.settings.cite("max_result_bytes")
            raise LimitError(f"The reply would be too large ({limit}). Send less, or use `lodlink annotate`.")

    def write_if_it_fits(document: Document) -> bytes:
        check_room(_rough_size(document, write) // 2)
        return write(document)

    for record in records:
        outcome = run_batch(service, job, write_if_it_fits, [record])
        if outcome.problems:
            raise outcome.problems[0]
        size = sum(map(len, outcome.written)) + sum(map(len, outcome.to_keep.values()))
        check_room(size)
        room -= size
        written += outcome.written
        to_keep |= outcome.to_keep
    return head + separator.join(written) + tail, to_keep


def _rough_size(document: Document, write: Callable[[Document], bytes]) -> int:
    """Return the bytes that very many mentions will take, by a sample. For fewer it is zero."""
    step = len(document.mentions) // _SAMPLED_MENTIONS
    if step < 10:
        return 0
    bare, sampled = (document._replace(mentions=mentions) for mentions in ((), document.mentions[::step]))
    return step * (len(write(sampled)) - len(write(bare)))
