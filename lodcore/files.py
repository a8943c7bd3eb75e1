"""Open users' files, plain or compressed, and copy folders cheaply."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from lodcore.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["decompressed", "link_file", "link_tree", "open_binary", "open_text", "zstd"]

# The bytes decide, not the name: DBpedia publishes `.bzip2`, and browsers unpack `.gz` without renaming it.
_OPENERS: dict[tuple[bytes, ...], Callable[..., Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
    (b"\x28\xb5\x2f\xfd",): zstd.open,
}


class _Archive(io.RawIOBase):
    """A decompressing stream whose failures name the file."""

    def __init__(self, file: io.BufferedReader, opener: Callable[..., Any]) -> None:
        self._file = file
        self._stream = opener(file, "rb")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto(buffer))
        except (EOFError, OSError, lzma.LZMAError, zlib.error, zstd.ZstdError) as error:
            raise InputError(f"{self._file.name} is a truncated or damaged archive ({error})") from None

    def close(self) -> None:
        self._stream.close()
        self._file.close()
        super().close()


def decompressed(file: io.BufferedReader) -> BinaryIO:
    """Return the content of an open file, unpacked if it is gzip, bzip2, xz or Zstandard."""
    head = file.peek(8)
    for signatures, opener in _OPENERS.items():
        if head.startswith(signatures):
            return io.BufferedReader(_Archive(file, opener), 1 << 16)
    return file


def open_binary(path: Path | str) -> BinaryIO:
    """Open a file, plain or compressed. Reading a damaged archive raises `InputError`."""
    return decompressed(Path(path).open("rb"))


def open_text(path: Path | str) -> TextIO:
    """Open a UTF-8 file, plain or compressed, without its BOM and with its newlines untouched."""
    return io.TextIOWrapper(open_binary(path), encoding="utf-8-sig", newline="")


def link_file(source: Path | str, target: Path | str) -> None:
    """Share a file that never changes. It is copied where the file system cannot link it."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def link_tree(source: Path, target: Path) -> None:
    """Share a folder of files that never change."""
    shutil.copytree(source, target, copy_function=link_file, dirs_exist_ok=True)
