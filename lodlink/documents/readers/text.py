"""Plain text: a whole file as one document, or a document on each line."""

from collections.abc import Iterator
from typing import BinaryIO

from lodlink.core.document import Document
from lodlink.core.errors import LodlinkError
from lodlink.documents.records import ReadOptions, Record, decode, too_large


def read_whole(stream: BinaryIO, options: ReadOptions) -> bytes:
    """Return all of a stream, if it is within the limit on one record."""
    data = stream.read(options.max_record_bytes + 1)
    if len(data) > options.max_record_bytes:
        raise too_large(options)
    return data


def numbered_lines(stream: BinaryIO, options: ReadOptions) -> Iterator[tuple[int, bytes | None]]:
    """Yield the lines that are not blank. A line past the limit is None, and is never held in memory."""
    limit = options.max_record_bytes
    for number, line in enumerate(iter(lambda: stream.readline(limit + 1), b""), 1):
        if len(line) > limit:
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 16)
            yield number, None
        elif not line.isspace():
            yield number, line


def read_text(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    yield Record(name, Document(decode(read_whole(stream, options))), is_whole=True)


def read_lines(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    for number, line in numbered_lines(stream, options):
        content: Document | LodlinkError
        try:
            content = too_large(options) if line is None else Document(decode(line.rstrip(b"\r\n")))
        except LodlinkError as error:
            content = error
        yield Record(f"{name}, line {number}", content)
