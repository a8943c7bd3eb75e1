"""Open users' files, plain or compressed, replace files whole, and copy folders cheaply."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from lodlink.core.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

COMPRESSED = {".gz", ".bz2", ".bzip2", ".xz", ".zst"}


class _Content(io.RawIOBase):
    """A file's unpacked bytes, whose failures name the file."""

    def __init__(self, file: BinaryIO, name: Path | str) -> None:
        self._file = file
        self._name = name
        self._stream = xopen(file, "rb", threads=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return int(self._stream.readinto(buffer))  # type: ignore[attr-defined]
        except Exception as error:  # Each decompressor has errors of its own.
            raise InputError(f"{self._name} is truncated or damaged: {error}") from None

    def close(self) -> None:
        self._stream.close()
        self._file.close()
        super().close()


def open_raw(path: Path | str) -> BinaryIO:
    """Open a file without its name, which xopen would trust over its bytes."""
    with Path(path).open("rb") as named:
        return os.fdopen(os.dup(named.fileno()), "rb")


def decompressed(file: BinaryIO, name: Path | str = "The input") -> BinaryIO:
    """Return the content of an open file, unpacked if it is gzip, bzip2, xz or Zstandard."""
    return io.BufferedReader(_Content(file, name), 1 << 16)


def open_binary(path: Path | str) -> BinaryIO:
    """Open a file, plain or compressed. Reading a damaged archive raises `InputError`."""
    return decompressed(open_raw(path), path)


def open_text(path: Path | str) -> TextIO:
    """Open a UTF-8 file, plain or compressed, without its BOM and with its newlines untouched."""
    return io.TextIOWrapper(open_binary(path), encoding="utf-8-sig", newline="")


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft to write, which takes a file's place once it is whole. A device or pipe is its own draft.

    The file keeps its permissions, unless it is `private` to its owner.
    """
    if path.exists() and not path.is_file():
        yield path
        return
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}")
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".lodlink-", dir=target.parent) as aside:
        draft = Path(aside, target.name)
        yield draft
        if private:
            draft.chmod(0o600)
        elif target.exists():
            shutil.copymode(target, draft)
        sync(draft)
        draft.replace(target)


def link_file(source: Path | str, target: Path | str) -> None:
    """Share a file that never changes. It is copied where the file system cannot link it."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def link_tree(source: Path, target: Path) -> None:
    """Share a folder of files that never change."""
    shutil.copytree(source, target, copy_function=link_file, dirs_exist_ok=True)


def sync(*paths: Path) -> None:
    """Return once files, or folders' lists of names, are on disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
