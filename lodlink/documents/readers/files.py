"""Read files, folders and streams as records, in order and one at a time."""

import codecs
import io
import json
import logging
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from pyoxigraph import RdfFormat

from lodlink.core.errors import InputError, LodlinkError
from lodlink.core.files import decompressed, open_binary
from lodlink.documents.nif.reader import read_nif
from lodlink.documents.posts.long_posts import LongPosts
from lodlink.documents.readers import unsupported
from lodlink.documents.readers.detection import (
    FORMAT_OF_SUFFIX,
    HEAD_BYTES,
    detect_format,
    json_layout,
    suffix_of,
)
from lodlink.documents.readers.gate import read_gate
from lodlink.documents.readers.html import read_html
from lodlink.documents.readers.json import read_json, read_json_lines
from lodlink.documents.readers.json_items import split_json
from lodlink.documents.readers.table import read_table
from lodlink.documents.readers.text import read_lines, read_text
from lodlink.documents.records import ReadOptions, Record

STANDARD_INPUT = "-"

_READERS: dict[str, Callable[[BinaryIO, str, ReadOptions], Iterator[Record]]] = {
    "text": read_text,
    "lines": read_lines,
    "html": read_html,
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": read_table,
    "turtle": partial(read_nif, syntax=RdfFormat.TURTLE),
    "ntriples": partial(read_nif, syntax=RdfFormat.N_TRIPLES),
    "nquads": partial(read_nif, syntax=RdfFormat.N_QUADS),
    "trig": partial(read_nif, syntax=RdfFormat.TRIG),
    "jsonld": partial(read_nif, syntax=RdfFormat.JSON_LD),
    "rdfxml": partial(read_nif, syntax=RdfFormat.RDF_XML),
    "gate": read_gate,
}
INPUT_FORMATS = tuple(_READERS)

_MOST_NAMES_SHOWN = 5
_ARCHIVED_POSTS = re.compile(r"(?:^|/)(?:tweets?(?:-part\d+)?\.js|outbox\.json)$")
_LONG_POSTS = re.compile(r"(?:^|/)note-tweet(?:-part\d+)?\.js$")
_DEFAULTS = ReadOptions()

_notices = logging.getLogger("lodlink")


def list_files(paths: Iterable[Path | str], options: ReadOptions = _DEFAULTS) -> Iterator[Path]:
    """Yield the given files, and the readable files of the given folders in alphabetical order."""
    for path in map(Path, paths):
        if str(path) != STANDARD_INPUT and not path.exists():
            raise InputError(f"{path} does not exist")
        if not path.is_dir():
            yield path
            continue
        entries = list(_walk(path))
        files = [entry for entry in entries if not entry.name.startswith(".") and entry.is_file()]
        posts = [file for file in files if _ARCHIVED_POSTS.search(file.name)]
        # An unpacked archive holds much besides its posts, private messages too.
        known = posts or [file for file in files if options.format or _is_known(file)]
        if not known:
            raise InputError(f"{path} holds no file of a known kind; name the kind with --input-format")
        used = {*known, *(file for archived in posts for file in _long_posts_beside(archived))}
        _note_left_out(str(path), [str(entry.relative_to(path)) for entry in entries if entry not in used])
        yield from known


def _walk(folder: Path) -> Iterator[Path]:
    """Yield all that a folder and its subfolders hold. Hidden and linked folders are not entered."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            yield from _walk(Path(entry))
        else:
            yield Path(entry)


def _note_left_out(place: str, names: list[str]) -> None:
    if names:
        shown = sorted(names, key=lambda name: Path(name).name.startswith("."))[:_MOST_NAMES_SHOWN]
        more = f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else ""
        _notices.warning(
            "%s: left out as hidden or of another kind: %s%s.", place, ", ".join(map(repr, shown)), more
        )


def _long_posts_beside(file: Path) -> list[Path]:
    """Return the files that hold the whole texts of the long posts in an X archive's `tweets.js`."""
    return sorted(file.parent.glob("note-tweet*.js")) if _ARCHIVED_POSTS.search(file.name) else []


def _read_long_posts(streams: Iterable[BinaryIO], options: ReadOptions) -> LongPosts | None:
    entries = []
    for stream in streams:
        # The posts that a damaged file fails to complete are reported as cut short.
        with stream, suppress(LodlinkError, ValueError):
            for _, value in split_json(stream, options):
                entries.append(json.loads(value))
    return LongPosts(entries) if entries else None


def _is_known(file: Path) -> bool:
    return suffix_of(file.name) in FORMAT_OF_SUFFIX or not file.suffix


def read_file(path: Path, options: ReadOptions = _DEFAULTS) -> Iterator[Record]:
    """Yield a file's records. An error that stops the reading is yielded as the last."""
    is_standard_input = str(path) == STANDARD_INPUT
    name = "standard input" if is_standard_input else os.fsencode(path).decode(errors="backslashreplace")
    try:
        if path.suffix.lower() == ".zip":
            yield from _read_archive(path, name, options)
            return
        long_posts = _read_long_posts(map(open_binary, _long_posts_beside(path)), options)
        with decompressed(sys.stdin.buffer) if is_standard_input else open_binary(path) as file:
            for record in read_stream(file, name, options, long_posts):
                if record.is_whole and not is_standard_input:
                    record = record._replace(content=record.document()._replace(id=name))
                yield record
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        yield Record(name, InputError(getattr(error, "strerror", None) or str(error)))


def _read_archive(path: Path, name: str, options: ReadOptions) -> Iterator[Record]:
    with zipfile.ZipFile(path) as archive:
        files = [member for member in sorted(archive.namelist()) if not member.endswith("/")]
        posts, notes = (list(filter(kind.search, files)) for kind in (_ARCHIVED_POSTS, _LONG_POSTS))
        if not posts:
            yield Record(name, InputError("not an X or Mastodon archive; unpack it and give the folder"))
            return
        _note_left_out(name, [member for member in files if member not in posts and member not in notes])
        long_posts = _read_long_posts((_open_member(archive, member) for member in notes), options)
        for member in posts:
            with _open_member(archive, member) as stream:
                yield from read_stream(stream, f"{name}/{member}", options, long_posts)


def _open_member(archive: zipfile.ZipFile, member: str) -> BinaryIO:
    try:
        return cast(BinaryIO, archive.open(member))
    except RuntimeError:
        raise zipfile.BadZipFile("encrypted, or packed in a way that is not read; unpack it") from None


def read_stream(
    stream: BinaryIO, name: str, options: ReadOptions = _DEFAULTS, long_posts: LongPosts | None = None
) -> Iterator[Record]:
    """Yield the records of uncompressed bytes. An error that stops the reading is yielded as the last."""
    try:
        head = stream.read(HEAD_BYTES + len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        if kind := unsupported.binary_kind(head):
            raise unsupported.refusal(kind, is_text=False)
        if head.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in head[:16]:
            raise InputError("not UTF-8 text; save it as UTF-8, or as CSV UTF-8 from a spreadsheet")
        format_ = options.format or detect_format(name, head, options.text_column)
        if options.format == "json":
            format_ = json_layout(head, "json")
        read = partial(read_json, long_posts=long_posts) if format_ == "json" else _READERS[format_]
        yield from read(io.BufferedReader(_Rewound(head, stream), HEAD_BYTES), name, options)
    except LodlinkError as error:
        yield Record(name, error)


class _Rewound(io.RawIOBase):
    """A stream that cannot seek, with the bytes already taken from it put back."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)  # type: ignore[attr-defined]
