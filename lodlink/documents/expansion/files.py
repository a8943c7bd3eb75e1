"""Expansions from the user's own files of hashtag definitions and profiles."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import orjson

from lodlink.core.document import Document, Expansion
from lodlink.core.errors import InputError, LodlinkError
from lodlink.core.files import open_binary
from lodlink.documents.posts.post import HANDLE, HASHTAG, Post, joined, text_of_html
from lodlink.documents.readers.table import read_rows
from lodlink.documents.records import ReadOptions

_TAG_KEYS = ("hashtag", "tag")
_DEFINITION_KEYS = ("definition", "text", "description", "meaning")
_HANDLE_KEYS = ("handle", "screen_name", "acct", "username", "user")
_NAME_KEYS = ("name", "display_name", "displayname")
_BIOGRAPHY_KEYS = ("biography", "bio", "description", "text")
_NONE: Mapping[str, str] = MappingProxyType({})


def expand(
    document: Document, hashtags: Mapping[str, str] = _NONE, profiles: Mapping[str, str] = _NONE
) -> Document:
    """Add the definitions of a post's hashtags and the biographies of the users that it mentions.

    The keys are case-folded and have no # or @. A profile replaces what the post itself says of that user.
    """
    found = []
    for match in HASHTAG.finditer(document.text) if hashtags else ():
        if definition := hashtags.get(match[1].casefold()):
            found.append(Expansion("hashtag", match.start(), match.end(), definition))
    accounts = document.origin.accounts if isinstance(document.origin, Post) else _NONE
    for match in HANDLE.finditer(document.text) if profiles else ():
        handle, word = match[1].casefold(), match[2].casefold()
        if profile := profiles.get(accounts.get(handle, handle)) or profiles.get(handle):
            found.append(Expansion("biography", match.start(), match.end(), profile))
        elif profile := profiles.get(word):
            found.append(Expansion("biography", match.start(), match.end(2), profile))
    return with_expansions(document, found)


def with_expansions(document: Document, expansions: Sequence[Expansion]) -> Document:
    """Add expansions, each in place of any of its kind that begins where it does."""
    if not expansions:
        return document
    replaced = {(new.kind, new.start) for new in expansions}
    kept = [old for old in document.expansions if (old.kind, old.start) not in replaced]
    return document._replace(expansions=tuple(sorted([*kept, *expansions], key=lambda found: found.start)))


def read_hashtags(path: Path | str) -> dict[str, str]:
    """Read CSV, JSON or JSON Lines with `hashtag` and `definition`. A tag may have several."""
    definitions: dict[str, list[str]] = {}
    for tag, entry in _entries(Path(path), _TAG_KEYS, _DEFINITION_KEYS):
        definitions.setdefault(tag, []).append(_first(entry, _DEFINITION_KEYS))
    return {tag: joined(*texts) for tag, texts in definitions.items()}


def read_profiles(path: Path | str) -> dict[str, str]:
    """Read profiles with `handle`, `name` and `biography`, or the user objects of a platform."""
    return {
        handle: joined(_first(entry, _NAME_KEYS), _first(entry, _BIOGRAPHY_KEYS), _mastodon_note(entry))
        for handle, entry in _entries(Path(path), _HANDLE_KEYS, (*_BIOGRAPHY_KEYS, *_NAME_KEYS, "note"))
    }


def _mastodon_note(entry: dict[str, Any]) -> str:
    return text_of_html(_first(entry, ("note",)))


def _first(entry: dict[str, Any], keys: Sequence[str]) -> str:
    return next((entry[key] for key in keys if isinstance(entry.get(key), str) and entry[key]), "")


def _entries(path: Path, keys: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    with open_binary(path) as file:
        data = file.read().removeprefix(b"\xef\xbb\xbf")
    is_json = data.lstrip().startswith((b"{", b"["))
    try:
        for place, raw in _json_entries(data, keys, texts) if is_json else _rows(data, path, keys):
            if not isinstance(raw, dict):
                raise InputError(f"{place}: {raw if isinstance(raw, LodlinkError) else 'not an object'}")
            entry = {key.strip().casefold().replace(" ", "_"): value for key, value in raw.items()}
            if entry.keys().isdisjoint(keys) or entry.keys().isdisjoint(texts):
                raise InputError(f'{place}: it needs "{keys[0]}" and "{texts[0]}"')
            yield _first(entry, keys).strip().lstrip("#@").casefold(), entry
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _rows(data: bytes, path: Path, keys: Sequence[str]) -> Iterator[tuple[str, Any]]:
    _, rows = read_rows(io.BytesIO(data), str(path), keys, ReadOptions(), "add a header row")
    return ((f"line {line}", cells) for line, cells in rows)


def _json_entries(data: bytes, keys: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[str, Any]]:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        yield from _json_lines(data)
        return
    if isinstance(value, dict) and {key.casefold() for key in value}.isdisjoint(keys):
        # The short form: {"mufc": "Manchester United"}.
        value = [
            {keys[0]: key} | (item if isinstance(item, dict) else {texts[0]: item})
            for key, items in value.items()
            for item in (items if isinstance(items, list) else [items])
        ]
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        yield f"item {number}", item


def _json_lines(data: bytes) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if line.strip():
                yield f"line {number}", orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise InputError(f"line {number}: neither JSON nor JSON Lines: {error.msg}") from None
