"""From files, folders and streams to records, in order and one at a time."""

import io
import logging
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from pyoxigraph import RdfFormat

from lodlink.core.errors import InputError, LodlinkError
from lodlink.core.files import decompressed, open_binary
from lodlink.documents.nif.reader import read_nif
from lodlink.documents.readers.detection import FORMAT_OF_SUFFIX, detect_format, json_layout, suffix_of
from lodlink.documents.readers.gate import read_gate
from lodlink.documents.readers.html import read_html
from lodlink.documents.readers.json import read_json, read_json_lines
from lodlink.documents.readers.records import ReadOptions, Record
from lodlink.documents.readers.table import read_table
from lodlink.documents.readers.text import read_lines, read_text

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

_HEAD_BYTES = 1 << 16
_ARCHIVED_POSTS = re.compile(r"(?:^|/)(?:tweets?(?:-part\d+)?\.js|outbox\.json)$")
_DEFAULTS = ReadOptions()

_notices = logging.getLogger("lodlink")


def list_files(paths: Iterable[Path | str], options: ReadOptions = _DEFAULTS) -> Iterator[Path]:
    """Yield the files that the paths stand for, a folder's in alphabetical order."""
    for path in map(Path, paths):
        if str(path) != STANDARD_INPUT and not path.exists():
            raise InputError(f"{path} does not exist")
        if not path.is_dir():
            yield path
            continue
        files = list(_walk(path))
        posts = [file for file in files if _ARCHIVED_POSTS.search(file.name)]
        # An unpacked archive holds much besides its posts, private messages too.
        known = posts or [file for file in files if options.format or _is_known(file)]
        if not known:
            raise InputError(f"{path} holds no file of a known kind; name the kind with --input-format")
        if len(known) < len(files):
            _notices.info("%s: files of other kinds that are left out: %d.", path, len(files) - len(known))
        yield from known


def _walk(folder: Path) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(Path(entry))
        elif entry.is_file():
            yield Path(entry)


def _is_known(file: Path) -> bool:
    return suffix_of(file.name) in FORMAT_OF_SUFFIX or not file.suffix


def read_file(path: Path, options: ReadOptions = _DEFAULTS) -> Iterator[Record]:
    """Yield a file's records. Whatever stops the reading is the last of them."""
    is_standard_input = str(path) == STANDARD_INPUT
    name = "standard input" if is_standard_input else os.fsencode(path).decode(errors="backslashreplace")
    try:
        if path.suffix.lower() == ".zip":
            yield from _read_archive(path, name, options)
            return
        with decompressed(sys.stdin.buffer) if is_standard_input else open_binary(path) as file:
            for record in read_stream(file, name, options):
                if record.is_whole and not is_standard_input:
                    record = record._replace(content=record.document()._replace(id=name))
                yield record
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        yield Record(name, InputError(getattr(error, "strerror", None) or str(error)))


def _read_archive(path: Path, name: str, options: ReadOptions) -> Iterator[Record]:
    with zipfile.ZipFile(path) as archive:
        members = sorted(filter(_ARCHIVED_POSTS.search, archive.namelist()))
        if not members:
            yield Record(name, InputError("not an X or Mastodon archive; unpack it and give the folder"))
        for member in members:
            try:
                stream = archive.open(member)
            except RuntimeError:
                raise zipfile.BadZipFile(
                    "encrypted, or packed in a way that is not read; unpack it"
                ) from None
            with stream:
                yield from read_stream(stream, f"{name}/{member}", options)  # type: ignore[arg-type]


def read_stream(stream: BinaryIO, name: str, options: ReadOptions = _DEFAULTS) -> Iterator[Record]:
    """Yield the records of uncompressed bytes. Whatever stops the reading is the last of them."""
    try:
        head = stream.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
        if head.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in head[:16]:
            raise InputError("not UTF-8 text; save it as UTF-8, or as CSV UTF-8 from a spreadsheet")
        if head.startswith(b"%PDF-"):
            raise InputError("a PDF is not read; save its text as UTF-8")
        format_ = options.format or detect_format(name, head)
        if options.format == "json":
            format_ = json_layout(head, "json")
        yield from _READERS[format_](io.BufferedReader(_Rewound(head, stream), _HEAD_BYTES), name, options)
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
