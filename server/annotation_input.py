"""The documents of a request to `/annotate`: in a parameter, an upload, the body, or at an address."""

import io
from collections.abc import Set
from itertools import islice

import orjson
from werkzeug import Request
from werkzeug.exceptions import UnsupportedMediaType

from linker.formats.detection import FORMAT_OF_SUFFIX, suffix_of
from linker.formats.reading import INPUT_FORMATS, read_stream
from linker.formats.records import ReadOptions, Record, decode, text_encoding
from linker.posts.platforms import page_items
from lodcore.document import Document
from lodcore.errors import InputError, LimitError
from lodcore.settings import Settings
from server.negotiation import FORM, MEDIA_TYPES, MULTIPART, format_of, named
from server.parameters import Parameters, page_at

MOST_DOCUMENTS = 20_000

_BODY_FORMATS = tuple(name for name in (*INPUT_FORMATS, "tsv") if name in MEDIA_TYPES)
_OTHER_BODY_FORMATS = {"application/n-quads": "nquads", "application/trig": "trig"}
_UNTOLD_TYPES = ("", FORM, MULTIPART, "application/octet-stream", *MEDIA_TYPES["xml"])
_PLACE = "The input"


def read_records(
    request: Request, parameters: Parameters, names: Set[str], settings: Settings
) -> list[Record]:
    """A body that is labelled as a form is the input itself, unless a field has one of the `names`."""
    if (text := parameters.given("text")) is not None:
        return [Record(_PLACE, Document(text), is_whole=True)]
    data, format_ = _input(request, parameters, names, settings)
    if format_ == "text":
        return [Record(_PLACE, Document(decode(data)), is_whole=True)]
    options = ReadOptions(format_, parameters.given("text_column") or None, settings.max_body_bytes)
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


def _input(
    request: Request, parameters: Parameters, names: Set[str], settings: Settings
) -> tuple[bytes, str | None]:
    """Return the input, and its format unless its first bytes must tell."""
    format_, is_multipart = (
        _input_format(parameters.given("informat", "f"), request.mimetype),
        request.mimetype == MULTIPART,
    )
    if is_multipart and (upload := request.files.get("input") or request.files.get("i")):
        return upload.read(), format_ or FORMAT_OF_SUFFIX.get(suffix_of(upload.filename or ""))
    body = b"" if is_multipart else request.get_data()
    value, kind = parameters.given("input", "i"), parameters.given("intype", "t") or "direct"
    if kind not in ("direct", "url"):
        raise InputError(f"intype must be direct or url, not {kind[:40]!r}.")
    if kind == "url":
        return _fetched(value or decode(body).strip(), format_ or "turtle", settings)
    if value is not None:
        return value.encode(), format_ or "turtle"
    if not body or not names.isdisjoint(parameters.form):
        raise InputError("No input. Send it as the body of a POST, or as the parameter `text` or `input`.")
    return _as_utf8(body, request.mimetype_params.get("charset", "utf-8")), format_


def _fetched(url: str, format_: str, settings: Settings) -> tuple[bytes, str]:
    from linker.posts.pages import page_text

    page = page_at(url, settings)
    return (page_text(page).encode(), "text") if format_ in ("text", "html") else (page.content, format_)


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
