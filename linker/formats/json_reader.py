"""JSON and JSON Lines, holding our own records or the posts of a platform."""

from collections.abc import Iterator
from typing import Any, BinaryIO, get_args, get_type_hints

import orjson

from linker.formats.records import (
    TEXT_NAMES,
    Fields,
    ReadOptions,
    Record,
    given_span,
    in_order,
    language_code,
    too_large,
)
from linker.formats.text_reader import numbered_lines
from linker.posts.platforms import read_posts
from lodcore.document import Document, Expansion, Mention
from lodcore.errors import InputError, LimitError, LodlinkError
from ontology.iri import NIL_NAMESPACE

_EXPANSION_KINDS = get_args(get_type_hints(Expansion)["kind"])
_KEYS = frozenset(("id", "language", "date", "url", "mentions", "expansions", "opinion"))
_JSON_START = (b"{", b"[")


def read_json_lines(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    for number, line in numbered_lines(stream, options):
        place = f"{name}, line {number}"
        if line is None:
            yield Record(place, too_large(options))
            continue
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            yield Record(place, InputError(f"not valid JSON at column {error.colno}: {error.msg}"))
            continue
        for item in value if isinstance(value, list) else (value,):
            yield from _records(item, place, options)


def read_json(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    """Read objects in any layout, or the items of an array, without holding the whole file."""
    import ijson

    # An X archive assigns its array to a variable first.
    opening = bytearray()
    while (byte := stream.peek(1)[:1]) and byte not in _JSON_START and len(opening) < 1000:  # type: ignore[attr-defined]
        opening += stream.read(1)
    if opening.strip() and not opening.lstrip().startswith(b"window."):
        raise InputError("not valid JSON: it must begin with { or [")
    if not byte:
        return
    limited = _Limited(stream, options)
    items = ijson.items(limited, "item" if byte == b"[" else "", multiple_values=True, use_float=True)
    number = 0
    try:
        for number, item in enumerate(items, 1):
            limited.count = 0
            yield from _records(item, f"{name}, item {number}", options)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        cause = detail.partition("\n")[0]
        raise InputError(f"not valid JSON from item {number + 1} on: {cause}") from None


class _Limited:
    """A stream that refuses to go on once too much has been read for one item."""

    def __init__(self, stream: BinaryIO, options: ReadOptions) -> None:
        self._stream = stream
        self._options = options
        self.count = 0

    def read(self, size: int) -> bytes:
        self.count += len(data := self._stream.read(size))
        if self.count > self._options.max_record_bytes + size:
            raise too_large(self._options)
        return data


def _records(value: Any, place: str, options: ReadOptions) -> Iterator[Record]:
    try:
        if not isinstance(value, dict):
            raise InputError('each record must be an object such as {"text": "..."}')
        posts = None if options.text_column else read_posts(value)
        if posts is None:
            yield Record(place, _document(value, options.text_column))
        for post in posts or ():
            if isinstance(post, Document):
                post = post._replace(language=language_code(post.language))
            yield Record(place, post)
    except LodlinkError as error:
        yield Record(place, error)


def _document(record: dict[str, Any], text_key: str | None) -> Document:
    text_key = _find_text_key(record, text_key)
    for key in [
        key for key in record if key != text_key and key.lower() in _KEYS and key.lower() not in record
    ]:
        record[key.lower()] = record.pop(key)
    text = record[text_key]
    if not isinstance(text, str):
        raise InputError(f'"{text_key}" must be a string')
    others = {key: value for key, value in record.items() if key != text_key and not _is_ours(key, value)}
    mentions = [] if "mentions" in others else _objects(record, "mentions")
    if ignored := [[given.get("start"), given.get("end")] for given in mentions if given.get("ignore")]:
        others["ignored"] = ignored
    return Document(
        text,
        _scalar(record, "id"),
        language_code(record.get("language")),
        _scalar(record, "date"),
        _scalar(record, "url"),
        in_order([_mention(text, given) for given in mentions]) if mentions else (),
        None,
        tuple([_expansion(text, given) for given in _objects(record, "expansions")]),
        _fields(others) if others else None,
    )


def _is_ours(key: str, value: Any) -> bool:
    """Tell a key of our own shape from a namesake, such as a list of the users that a post mentions."""
    if key == "mentions":
        return not value or (isinstance(value, list) and any(_has(item, "start") for item in value))
    if key == "language":
        return not value or language_code(value) is not None
    return _has(value, "polarity") if key == "opinion" else key in _KEYS


def _has(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _find_text_key(record: dict[str, Any], wanted: str | None) -> str:
    if (wanted or "text") in record:
        return wanted or "text"
    keys = {key.strip().casefold(): key for key in record}
    for name in (wanted.strip().casefold(),) if wanted else TEXT_NAMES:
        if name in keys:
            return keys[name]
    found = ", ".join(repr(key[:40]) for key in list(record)[:10]) or "none"
    raise InputError(f'no "{wanted or "text"}" key (found: {found}); name the key with --text-column')


def _fields(values: dict[str, Any]) -> Fields:
    try:
        orjson.dumps([values])
    except orjson.JSONEncodeError:
        raise LimitError("the record is nested more than 250 levels deep") from None
    return Fields(values)


def _scalar(record: dict[str, Any], key: str) -> str | None:
    value = record.get(key)
    if isinstance(value, dict | list):
        raise InputError(f'"{key}" must be a string or a number')
    return None if value is None or value == "" else str(value)


def _objects(record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = record.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f'"{key}" must be a list of objects with "start" and "end"')
    return items


def _mention(text: str, given: dict[str, Any]) -> Mention:
    iri = _scalar(given, "iri")
    is_nil = iri is None or iri.startswith(NIL_NAMESPACE)
    mention = given_span(text, given.get("start"), given.get("end"), None if is_nil else iri)
    if given.get("text", mention.text) != mention.text:
        raise InputError(
            f"the span {mention.start}-{mention.end} holds {mention.text[:80]!r}, which is not its "
            '"text"; offsets count code points'
        )
    return mention


def _expansion(text: str, given: dict[str, Any]) -> Expansion:
    if given.get("kind") not in _EXPANSION_KINDS or not isinstance(given.get("text"), str):
        raise InputError(f'an expansion needs a "text" and a "kind": {", ".join(_EXPANSION_KINDS)}')
    span = given_span(text, given.get("start"), given.get("end"))
    return Expansion(given["kind"], span.start, span.end, given["text"])
