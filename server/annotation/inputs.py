"""The documents of a request to `/annotate`: in a parameter, an upload, the body, or at an address."""

import io
from collections.abc import Iterable, Set
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import orjson
from werkzeug import Request
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import UnsupportedMediaType

from lodlink.core.document import Document
from lodlink.core.errors import InputError, LimitError
from lodlink.core.settings import Settings
from lodlink.documents.posts.platforms import page_items
from lodlink.documents.readers.detection import FORMAT_OF_SUFFIX, suffix_of
from lodlink.documents.readers.files import INPUT_FORMATS, read_stream
from lodlink.documents.records import ReadOptions, Record, decode, text_encoding
from lodlink.server.http.negotiation import FORM, MEDIA_TYPES, MULTIPART, format_of, named
from lodlink.server.http.parameters import Parameters, page_at

MOST_DOCUMENTS = 20_000

_BODY_FORMATS = tuple(name for name in (*INPUT_FORMATS, "tsv") if name in MEDIA_TYPES)
_OTHER_BODY_FORMATS = {"application/n-quads": "nquads", "application/trig": "trig"}
_UNTOLD_TYPES = ("", FORM, MULTIPART, "application/octet-stream", *MEDIA_TYPES["xml"])
_INPUT_NAMES = ("text", "input", "i")
_PLACE = "The input"
_UNTOLD_PLACE = "The input, which is Turtle unless `informat` names another format"


class _Input(NamedTuple):
    data: bytes
    format: str | None
    """None if its first bytes must tell."""
    place: str = _PLACE


def read_records(
    request: Request, parameters: Parameters, names: Set[str], settings: Settings
) -> list[Record]:
    """Return the documents that a request holds or points to.

    curl labels any body as a form. So such a body is the input itself, unless a field has one of the `names`.
    """
    media_type = request.mimetype
    given = [value for name in _INPUT_NAMES for value in parameters.all(name)]
    uploads = (
        [file for name in _INPUT_NAMES for file in request.files.getlist(name) if file]
        if media_type == MULTIPART
        else []
    )
    if sum(map(bool, given)) + bool(uploads) > 1:
        raise InputError("Send one `text` or `input`, or else files. For many texts, send JSON or CSV.")
    if not uploads and (text := parameters.given("text")) is not None:
        return [Record(_PLACE, Document(text), is_whole=True)]
    format_ = _input_format(parameters.given("informat", "f"), media_type)
    inputs = [_uploaded(file, format_) for file in uploads] or [
        _input(request, parameters, format_, names, settings)
    ]
    if len(inputs) == 1 and inputs[0].format == "text":
        return [_text_record(inputs[0])]
    options = ReadOptions(None, parameters.given("text_column") or None, settings.max_body_bytes)
    read = (record for each in inputs for record in _read(each, options))
    records = [record._replace(content=record.document()) for record in islice(read, MOST_DOCUMENTS + 1)]
    if len(records) > MOST_DOCUMENTS:
        raise LimitError(f"A request may hold {MOST_DOCUMENTS} documents. Use `lodlink annotate` for more.")
    if len(records) == 1 and inputs[0].format == "json" and _is_one_object(inputs[0].data):
        return [records[0]._replace(is_whole=True)]
    return records


def _read(input_: _Input, options: ReadOptions) -> Iterable[Record]:
    if input_.format == "text":
        return [_text_record(input_)]
    return read_stream(io.BytesIO(input_.data), input_.place, replace(options, format=input_.format))


def _text_record(input_: _Input) -> Record:
    return Record(input_.place, Document(decode(input_.data)), is_whole=True)


def _uploaded(file: FileStorage, format_: str | None) -> _Input:
    # The reader tells other formats by the file's name and content together, and so can refuse a feed.
    is_json = FORMAT_OF_SUFFIX.get(suffix_of(file.filename or "")) == "json"
    by_name = "text" if file.name == "text" else "json" if is_json else None
    return _Input(file.read(), format_ or by_name, (file.filename or "")[:200])


def _is_one_object(data: bytes) -> bool:
    """Tell a record or a post, which is answered with an object, from a list or a page of them."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        return False
    return isinstance(value, dict) and page_items(value) is None


def _input(
    request: Request, parameters: Parameters, format_: str | None, names: Set[str], settings: Settings
) -> _Input:
    body = b"" if request.mimetype == MULTIPART else request.get_data()
    value, kind = parameters.given("input", "i"), parameters.given("intype", "t") or "direct"
    if kind not in ("direct", "url"):
        raise InputError(f"intype must be direct or url, not {kind[:40]!r}.")
    if kind == "url":
        return _fetched(value or decode(body).strip(), format_ or "turtle", settings)
    if value is not None:
        return _Input(value.encode(), format_ or "turtle", _PLACE if format_ else _UNTOLD_PLACE)
    if not body or not names.isdisjoint(parameters.form):
        raise InputError("No input. Send it as the body of a POST, or as the parameter `text` or `input`.")
    return _Input(_as_utf8(body, request.mimetype_params.get("charset", "utf-8")), format_)


def _fetched(url: str, format_: str, settings: Settings) -> _Input:
    from lodlink.documents.expansion.pages import page_text

    page = page_at(url, settings)
    return (
        _Input(page_text(page).encode(), "text")
        if format_ in ("text", "html")
        else _Input(page.content, format_)
    )


def _input_format(name: str | None, media_type: str) -> str | None:
    if name:
        format_ = name if name in INPUT_FORMATS else next(iter(named(_BODY_FORMATS, name)), None)
        if format_ is None:
            raise InputError(f"informat must be one of {', '.join(INPUT_FORMATS)}, not {name[:40]!r}.")
    else:
        format_ = format_of(media_type, _BODY_FORMATS) or _OTHER_BODY_FORMATS.get(media_type)
        if format_ is None and media_type not in _UNTOLD_TYPES:
            known = ", ".join(MEDIA_TYPES[name][0] for name in _BODY_FORMATS)
            raise UnsupportedMediaType(f"{media_type} is not read. Send one of {known}.")
    return "csv" if format_ == "tsv" else format_


def _as_utf8(body: bytes, charset: str) -> bytes:
    try:
        return body if charset.lower() == "utf-8" else body.decode(text_encoding(charset)).encode()
    except (LookupError, ValueError):
        raise InputError(f"The body is not text in {charset[:40]!r}. Send UTF-8.") from None
