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

PARTIAL_SUFFIX = ".partial"
CHECKPOINT_SUFFIX = ".checkpoint"

# Each of these formats allows pieces end to end, so a file can be cut after any piece.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": partial(gzip.compress, compresslevel=4, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": zstd.compress,
}

_notices = logging.getLogger("lodlink")


@dataclass
class Tally:
    """How far a run has come."""

    documents: int = 0
    bad_records: int = 0
    words: int = 0
    mentions: int = 0

    @property
    def records(self) -> int:
        return self.documents + self.bad_records


class Output:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.tally = Tally()

    def write(self, data: bytes) -> None:
        self._stream.write(data)
        self._stream.flush()

    def checkpoint(self) -> None:
        """Record that all which the tally counts is done."""

    def finish(self) -> None:
        """Make the result visible."""

    def close(self) -> None:
        """Let go of the output, finished or not."""


class ResumableFile(Output):
    """Goes on from the last checkpoint if that has the same fingerprint. None never resumes."""

    def __init__(self, path: Path, fingerprint: str | None) -> None:
        self._path = path.resolve()
        self._partial = Path(f"{self._path}{PARTIAL_SUFFIX}")
        self._checkpoint = Path(f"{self._path}{CHECKPOINT_SUFFIX}")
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
                self.tally = Tally(**saved["tally"])
                _notices.info("Resuming after %d records.", self.tally.records)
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
        saved = {"fingerprint": self._fingerprint, "size": size, "tally": asdict(self.tally)}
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
