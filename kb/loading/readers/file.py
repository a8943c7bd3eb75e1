"""A file that is being loaded: its content, how far it has been read, and its bad lines."""

import logging
from collections.abc import Iterator
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_128

from lodlink.core.files import COMPRESSED, decompressed, open_raw
from lodlink.core.rdf_syntax import BOM, chunks, one_line

HEAD_BYTES = 1 << 16
REPORTED_BAD_LINES = 20
_notices = logging.getLogger("lodlink")


def extension_of(path: Path) -> str:
    """Return a name's last suffix before that of the compression, in lower case and without its dot."""
    suffixes = [suffix for suffix in map(str.lower, path.suffixes) if suffix not in COMPRESSED]
    return suffixes[-1][1:] if suffixes else ""


class InputFile:
    """One file. It may be read several times."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = path.stat().st_size
        self.bad_line_count = 0
        self._raw: BinaryIO | None = None
        self._last_bad_line = 0

    @cached_property
    def head(self) -> bytes:
        """The start of the content."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def head_lines(self) -> list[bytes]:
        """The whole lines of the head that are not blank."""
        lines = self.head.removeprefix(BOM).splitlines()
        whole = lines if self.is_small or len(lines) == 1 else lines[:-1]
        return [line for line in whole if line.strip()]

    @cached_property
    def digest(self) -> str:
        """A hash of the bytes."""
        with self.path.open("rb") as stream:
            return file_digest(stream, xxh3_128).hexdigest()

    @property
    def extension(self) -> str:
        return extension_of(self.path)

    @property
    def is_small(self) -> bool:
        """Whether the head is all of the content."""
        return len(self.head) < HEAD_BYTES

    @property
    def named_as_archive(self) -> bool:
        """Whether the name says that the file is compressed."""
        return self.path.suffix.lower() in COMPRESSED

    @property
    def position(self) -> int:
        """How many bytes of the file the latest reading has taken."""
        if self._raw is None:
            return 0
        return self.size if self._raw.closed else self._raw.tell()

    def open(self) -> BinaryIO:
        """Return the content from its start."""
        self._raw = open_raw(self.path)
        return decompressed(self._raw, self.path)

    def numbered_chunks(self) -> Iterator[tuple[int, bytes]]:
        """Yield pieces of whole lines, each with the number of its first line."""
        number = 1
        with self.open() as stream:
            for chunk in chunks(stream):
                yield number, chunk.removeprefix(BOM) if number == 1 else chunk
                number += chunk.count(b"\n")

    def skip(self, number: int, reason: str) -> None:
        """Count a bad line, once however often the file is read, and report the first few."""
        if number <= self._last_bad_line:
            return
        self._last_bad_line = number
        self.bad_line_count += 1
        if self.bad_line_count <= REPORTED_BAD_LINES:
            _notices.warning("%s, line %d, skipped: %s", self.path, number, one_line(reason))
        elif self.bad_line_count == REPORTED_BAD_LINES + 1:
            _notices.warning("%s: further bad lines are only counted", self.path)
