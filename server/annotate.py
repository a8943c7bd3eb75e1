"""`/annotate`: the NIF web service API and GERBIL's protocol, with our other formats and options."""

import io
from itertools import islice

import orjson
from flask import Blueprint, Response, request
from werkzeug.exceptions import UnsupportedMediaType
from werkzeug.urls import iri_to_uri

from linker.formats.detection import FORMAT_OF_SUFFIX, suffix_of
from linker.formats.identity import with_distinct_ids
from linker.formats.reading import INPUT_FORMATS, read_stream
from linker.formats.records import ReadOptions, Record, decode, text_encoding
from linker.formats.table_writer import columns_of
from linker.formats.writer import ROW_KINDS, URI_SCHEMES, WriteOptions, document_iri
from linker.formats.writing import OUTPUT_FORMATS, make_writer
from linker.options import LinkOptions
from linker.posts.platforms import page_items
from lodcore.document import Document
from lodcore.errors import InputError, LimitError
from lodlink.corpus_job import Job, in_batches, run_batch
from lodlink.keeping import Keeper
from server import context
from server.negotiation import FORM, MEDIA_TYPES, acceptable, format_of, negotiate, reply
from server.parameters import flag, form, given, items, number, page_at

MOST_DOCUMENTS = 20_000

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
_BODY_FORMATS = tuple(name for name in (*INPUT_FORMATS, "tsv") if name in MEDIA_TYPES)
_OTHER_BODY_FORMATS = {"application/n-quads": "nquads", "application/trig": "trig"}
_UNTOLD_TYPES = ("", FORM, "multipart/form-data", "application/octet-stream", *MEDIA_TYPES["xml"])
_OUTPUT_NAMES = tuple(OUTPUT_FORMATS)
_PLACE = "The input"

blueprint = Blueprint("annotate", __name__)


@blueprint.route("/annotate", methods=["GET", "POST"])
def annotate() -> Response:
    # Read before the form is parsed: curl labels any body as a form.
    body = request.get_data() if request.mimetype != "multipart/form-data" else b""
    if given("info", "help") is not None:
        return reply("".join(f"{name}: {meaning}\n" for name, meaning in PARAMETERS.items()), "text")
    job = _job()
    if job.keep:
        context.require_owner()
        if request.method != "POST":
            raise InputError("keep needs POST.")
    format_ = negotiate(_OUTPUT_NAMES, given("outformat", "o", "format"))
    records = _records(body)
    if len(records) > 1 and (job.keep or OUTPUT_FORMATS[format_].is_nif):
        records = list(with_distinct_ids(records))
    documents, rows = [record.document() for record in records], given("rows") or ROW_KINDS[0]
    output = WriteOptions(
        format_,
        single=len(records) == 1 and records[0].is_whole,
        base=context.base_iri(),
        prefix=given("prefix", "p") or None,
        uri_scheme=given("urischeme", "u") or URI_SCHEMES[0],
        columns=columns_of(documents, rows) if format_ == "csv" else (),
        rows=rows,
    )
    response = reply(_annotated(records, job, output), output.format)
    if job.keep and len(documents) == 1:
        response.headers["Location"] = iri_to_uri(context.edge().public(document_iri(documents[0])))
    return response


def _job() -> Job:
    types = items("types")
    link = LinkOptions(
        number("confidence", float),
        types,
        number("candidates", int) or 0,
        flag("nil"),
        concepts=flag("concepts"),
    )
    language = given("language") or None
    return Job(
        link,
        language,
        flag("sentiment", True),
        flag("opinion_words"),
        flag("respot"),
        flag("keep"),
    )


def _annotated(records: list[Record], job: Job, output: WriteOptions) -> bytes:
    """Return the whole reply. If any record fails, nothing is kept."""
    service = context.service()
    written: list[bytes] = []
    to_keep: dict[str, str] = {}
    size = 0
    for batch in in_batches(records):
        outcome = run_batch(service, job, output, batch)
        if outcome.problems:
            raise outcome.problems[0]
        written += outcome.written
        to_keep |= outcome.to_keep
        size += sum(map(len, outcome.written)) + sum(map(len, outcome.to_keep.values()))
        if size > service.settings.max_result_bytes:
            limit = service.settings.cite("max_result_bytes")
            raise LimitError(f"The reply would be too large ({limit}). Send less, or use `lodlink annotate`.")
    if to_keep:
        keeper = Keeper(service)
        keeper.add(to_keep)
        keeper.commit()
    _, head, separator, tail = make_writer(output)
    return head + separator.join(written) + tail


def _records(body: bytes) -> list[Record]:
    if (text := given("text")) is not None:
        return [Record(_PLACE, Document(text), is_whole=True)]
    data, format_ = _input(body)
    if format_ == "text":
        return [Record(_PLACE, Document(decode(data)), is_whole=True)]
    options = ReadOptions(format_, given("text_column") or None, context.service().settings.max_body_bytes)
    records = []
    for record in islice(read_stream(io.BytesIO(data), _PLACE, options), MOST_DOCUMENTS + 1):
        records.append(record._replace(content=record.document()))
    if len(records) > MOST_DOCUMENTS:
        raise LimitError(f"A request may hold {MOST_DOCUMENTS} documents. Use `lodlink annotate` for more.")
    if format_ == "json" and len(records) == 1 and _is_one_object(data):
        return [records[0]._replace(is_whole=True)]
    return records


def _is_one_object(data: bytes) -> bool:
    """Tell a record or a post, which is answered with an object, from a list or a page of them."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        return False
    return isinstance(value, dict) and page_items(value) is None


def _input(body: bytes) -> tuple[bytes, str | None]:
    """Return the input, and its format unless its first bytes must tell."""
    format_ = _input_format()
    if upload := request.files.get("input") or request.files.get("i"):
        return upload.read(), format_ or FORMAT_OF_SUFFIX.get(suffix_of(upload.filename or ""))
    value, kind = given("input", "i"), given("intype", "t") or "direct"
    if kind not in ("direct", "url"):
        raise InputError(f"intype must be direct or url, not {kind[:40]!r}.")
    if kind == "url":
        return _fetched(value or decode(body).strip(), format_ or "turtle")
    if value is not None:
        return value.encode(), format_ or "turtle"
    if not body or not _NAMES.isdisjoint(form()):
        raise InputError("No input. Send it as the body of a POST, or as the parameter `text` or `input`.")
    return _as_utf8(body), format_


def _fetched(url: str, format_: str) -> tuple[bytes, str]:
    from linker.posts.pages import page_text

    page = page_at(url)
    return page_text(page).encode() if format_ == "text" else page.content, format_


def _input_format() -> str | None:
    if name := given("informat", "f"):
        format_ = name if name in INPUT_FORMATS else next(iter(acceptable(_BODY_FORMATS, name)), None)
        if format_ is None:
            raise InputError(f"informat must be one of {', '.join(INPUT_FORMATS)}, not {name[:40]!r}.")
    else:
        format_ = format_of(request.mimetype, _BODY_FORMATS) or _OTHER_BODY_FORMATS.get(request.mimetype)
        if format_ is None and request.mimetype not in _UNTOLD_TYPES:
            known = ", ".join(MEDIA_TYPES[name][0] for name in _BODY_FORMATS)
            raise UnsupportedMediaType(f"{request.mimetype} is not read. Send one of {known}.")
    return "csv" if format_ == "tsv" else format_


def _as_utf8(body: bytes) -> bytes:
    charset = request.mimetype_params.get("charset", "utf-8")
    try:
        return body if charset.lower() == "utf-8" else body.decode(text_encoding(charset)).encode()
    except (LookupError, ValueError):
        raise InputError(f"The body is not text in {charset[:40]!r}. Send UTF-8.") from None
