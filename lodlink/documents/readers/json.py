"""JSON and JSON Lines, holding our own records or the posts of a platform."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO, get_args, get_type_hints

import orjson

from lodlink.core.document import LABELS, Document, Expansion, Mention, Opinion
from lodlink.core.errors import InputError, LimitError, LodlinkError
from lodlink.documents.posts.long_posts import LongPosts
from lodlink.documents.posts.platforms import page_items, read_posts
from lodlink.documents.readers.json_items import split_json
from lodlink.documents.readers.text import numbered_lines
from lodlink.documents.records import (
    TEXT_NAMES,
    Fields,
    ReadOptions,
    Record,
    checked_span,
    given_mentions,
    language_code,
    too_large,
)

_EXPANSION_KINDS = get_args(get_type_hints(Expansion)["kind"])
_KEYS = frozenset(("id", "language", "date", "url", "mentions", "expansions", "opinion"))
# The origin of a post that is cut short. Writers pass it on as they do a record's own fields.
_TRUNCATED = Fields({"truncated": True})

_notices = logging.getLogger("lodlink")


def read_json_lines(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield the records of each line."""
    values = ((f"{name}, line {number}", line) for number, line in numbered_lines(stream, options))
    return _read_values(values, options, None)


def read_json(
    stream: BinaryIO, name: str, options: ReadOptions, long_posts: LongPosts | None = None
) -> Iterator[Record]:
    """Yield the records of an array, or of objects that follow one another."""
    items = enumerate(split_json(stream, options), 1)
    values = ((f"{name}, line {line}, item {number}", value) for number, (line, value) in items)
    return _read_values(values, options, long_posts)


def _read_values(
    values: Iterable[tuple[str, bytes | str | None]], options: ReadOptions, long_posts: LongPosts | None
) -> Iterator[Record]:
    """Parse each value, and at the end say how many posts came without their whole text."""
    truncated, first_place = 0, ""
    for place, data in values:
        for record in (
            [Record(place, too_large(options))] if data is None else _parse(data, place, options, long_posts)
        ):
            if isinstance(record.content, Document) and record.content.origin is _TRUNCATED:
                truncated, first_place = truncated + 1, first_place or record.place
            yield record
    if truncated:
        _notices.warning(
            "%s: the platform cut this post short, and the input lacks its whole text. "
            'Posts that are read as far as they go, and marked "truncated": %d.',
            first_place,
            truncated,
        )


def _parse(
    data: bytes | str, place: str, options: ReadOptions, long_posts: LongPosts | None
) -> Iterator[Record]:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        yield Record(place, InputError(f"not valid JSON at column {error.colno}: {error.msg}"))
        return
    for item in value if isinstance(value, list) else (value,):
        if long_posts:
            long_posts.complete(item)
        yield from _records(item, place, options)


def _records(value: Any, place: str, options: ReadOptions, may_wrap: bool = True) -> Iterator[Record]:
    try:
        if not isinstance(value, dict):
            raise InputError('each record must be an object such as {"text": "..."}')
        posts = None if options.text_column else read_posts(value)
        if posts is None and may_wrap and (items := _wrapped_items(value, options.text_column)) is not None:
            for number, item in enumerate(items, 1):
                yield from _records(item, f"{place}, record {number}", options, may_wrap=False)
        elif posts is None:
            yield Record(place, _document(value, options.text_column))
        for post in posts or ():
            if isinstance(post, Document):
                if post.origin.is_truncated:
                    post = post._replace(origin=_TRUNCATED)
                if (language := language_code(post.language)) != post.language:
                    post = post._replace(language=language)
            yield Record(place, post)
    except LodlinkError as error:
        yield Record(place, error)


def _wrapped_items(value: dict[str, Any], text_key: str | None) -> list[Any] | None:
    """Return the records of a reply such as {"data": [...]}. Beside them, a "message" is only a status."""
    if (items := page_items(value)) is None:
        return None
    try:
        found = _find_text_key(value, text_key)
    except InputError:
        return items
    is_status = found == "message" and text_key is None
    return items if is_status and items and isinstance(items[0], dict) else None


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
        _mentions(text, mentions) if mentions else (),
        None,
        tuple([_expansion(text, given) for given in _objects(record, "expansions")]),
        _fields(others) if others else None,
    )


def _is_ours(key: str, value: Any) -> bool:
    """Tell whether a key holds what we mean by its name. `mentions` may list users instead of spans."""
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
    raise InputError(
        f'no "{wanted or "text"}" key (found: {found}); name it with --text-column, or text_column over HTTP'
    )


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


def _mentions(text: str, given: list[dict[str, Any]]) -> tuple[Mention, ...]:
    mentions = given_mentions(
        text, [(span.get("start"), span.get("end"), _scalar(span, "iri")) for span in given]
    )
    for span in given:
        anchor = text[span["start"] : span["end"]]
        if span.get("text", anchor) != anchor:
            raise InputError(
                f'the span {span["start"]}-{span["end"]} holds {anchor[:80]!r}, which is not its "text"; '
                "offsets count code points"
            )
    in_order = sorted(given, key=lambda span: (span["start"], span["end"]))
    return tuple(
        mention._replace(confidence=_confidence(span), opinion=_opinion(span.get("polarity")))
        for mention, span in zip(mentions, in_order, strict=True)
    )


def _confidence(span: dict[str, Any]) -> float:
    """Return the confidence of a span's link or NIL, which is 1 unless stated. A bare span has none."""
    if "iri" not in span:
        return 0.0
    stated = span.get("confidence")
    return float(stated) if isinstance(stated, int | float) and 0 <= stated <= 1 else 1.0


def _opinion(polarity: object) -> Opinion | None:
    """Return the opinion that gold gives a span, as a number from -1 to 1 or as a label."""
    if polarity is None:
        return None
    written = str(polarity).strip().lower()
    with suppress(ValueError):
        value = LABELS.index(written) - 1 if written in LABELS else float(written)
        if -1 <= value <= 1:
            return Opinion(float(value))
    raise InputError(
        f'a span\'s "polarity" must be from -1 to 1, or {", ".join(LABELS)}, not {written[:40]!r}'
    )


def _expansion(text: str, given: dict[str, Any]) -> Expansion:
    if given.get("kind") not in _EXPANSION_KINDS or not isinstance(given.get("text"), str):
        raise InputError(f'an expansion needs a "text" and a "kind": {", ".join(_EXPANSION_KINDS)}')
    start, end = checked_span(text, given.get("start"), given.get("end"))
    return Expansion(given["kind"], start, end, given["text"])
