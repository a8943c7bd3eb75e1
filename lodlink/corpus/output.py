"""Where a corpus is written: a stream, or a file that appears only when whole and can be resumed."""

import bz2
import fcntl
import gzip
import json
import logging
import lzma
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from lodlink.core.errors import InputError
from lodlink.core.files import replacing, zstd

# /dev/stdout and its like may lead to a regular file, which the shell has already opened.
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_CHECKPOINT_START = b'{"fingerprint": '

# Each of these formats allows pieces end to end, so a file can be cut after any piece.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=4, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": zstd.compress,
}

_notices = logging.getLogger("lodlink")


@dataclass
class CorpusReport:
    """What a run over a corpus has done so far."""

    documents: int = 0
    bad_records: int = 0
    words: int = 0
    mentions: int = 0

    @property
    def records(self) -> int:
        """The records that were read, good and bad."""
        return self.documents + self.bad_records


def _is_checkpoint(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_CHECKPOINT_START)) == _CHECKPOINT_START


def is_replaced(output: Path) -> bool:
    """Tell a file, which a finished run replaces, from a device or a pipe, which is written as it comes."""
    return not output.exists() or (output.is_file() and output.parent not in _DESCRIPTOR_FOLDERS)


def work_files(output: Path) -> tuple[Path, Path]:
    """Return the partial result and the checkpoint that lie beside a file until its run has finished."""
    return Path(f"{output.resolve()}.partial"), Path(f"{output.resolve()}.checkpoint")


class Output:
    """A stream that gets each batch as soon as it is annotated."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.report = CorpusReport()

    def write(self, data: bytes) -> None:
        self._stream.write(data)
        self._stream.flush()

    def checkpoint(self) -> None:
        """Note that the records counted so far need not be done again after an interruption."""

    def finish(self) -> None:
        """Make the result visible."""

    def close(self) -> None:
        """Let go of the output, finished or not."""


class ResumableFile(Output):
    """A file that is written aside, and takes its name only when it is whole.

    It goes on from the checkpoint of an interrupted run with the same fingerprint, unless that is None.
    """

    def __init__(self, path: Path, fingerprint: str | None) -> None:
        self._path = path.resolve()
        self._partial, self._checkpoint = work_files(path)
        if self._checkpoint.exists() and not _is_checkpoint(self._checkpoint):
            raise InputError(f"{self._checkpoint} is not lodlink's, and would be overwritten; move it away")
        self._fingerprint = fingerprint
        self._compress = _COMPRESSORS.get(path.suffix.lower(), bytes)
        super().__init__(self._partial.open("ab"))
        try:
            fcntl.flock(self._stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._stream.close()
            raise InputError(f"Another run is writing {path}") from None
        if self._path.exists():
            self._partial.chmod(self._path.stat().st_mode | 0o600)
        self._stream.truncate(self._resume())

    def _resume(self) -> int:
        if not self._checkpoint.exists():
            return 0
        try:
            saved = json.loads(self._checkpoint.read_bytes())
            is_same_job = self._fingerprint is not None and saved["fingerprint"] == self._fingerprint
            if is_same_job and saved["size"] <= self._partial.stat().st_size:
                self.report = CorpusReport(**saved["report"])
                _notices.info("Resuming after %d records.", self.report.records)
                return int(saved["size"])
        except (ValueError, LookupError, TypeError):
            pass
        _notices.info("Starting over: the interrupted run had other input, options or knowledge base.")
        self._checkpoint.unlink()
        return 0

    def write(self, data: bytes) -> None:
        super().write(self._compress(data))

    def checkpoint(self) -> None:
        if self._fingerprint is None:
            return
        os.fsync(self._stream)
        size = os.fstat(self._stream.fileno()).st_size
        saved = {"fingerprint": self._fingerprint, "size": size, "report": asdict(self.report)}
        with replacing(self._checkpoint) as draft:
            draft.write_text(json.dumps(saved))

    def finish(self) -> None:
        os.fsync(self._stream)
        self._partial.replace(self._path)
        self._checkpoint.unlink(missing_ok=True)

    def close(self) -> None:
        if self._checkpoint.exists():
            _notices.info("The work so far is in %s. The same command goes on from there.", self._partial)
        else:
            self._partial.unlink(missing_ok=True)
        self._stream.close()
