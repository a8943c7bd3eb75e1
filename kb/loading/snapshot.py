"""A snapshot of what one source gave: its lines, compressed, and their sorted hashes for quick look-ups."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from xopen import xopen

from lodlink.core.files import open_binary
from lodlink.kb.loading.lines import HASH, Hashes, Lines, join, read_blocks

_MAPPED_FROM_BYTES = 1 << 20
_SLICE = 1 << 22


@dataclass(frozen=True)
class Snapshot:
    """The files of a snapshot, which never change once written."""

    folder: Path
    digest: str

    @property
    def lines_path(self) -> Path:
        return self.folder / f"{self.digest}.nq.zst"

    @property
    def hashes_path(self) -> Path:
        return self.folder / f"{self.digest}.hashes"

    @property
    def deleted_path(self) -> Path:
        """The hashes of lines that the source gave too, but that were deleted before it was exported."""
        return self.folder / f"{self.digest}.deleted"

    def blocks(self) -> Iterator[Lines]:
        """Yield the lines, a block at a time."""
        with open_binary(self.lines_path) as stream:
            yield from read_blocks(stream)

    def hashes(self) -> Hashes:
        """Return the sorted, distinct hashes of the lines."""
        if self.hashes_path.stat().st_size < _MAPPED_FROM_BYTES:
            return np.frombuffer(self.hashes_path.read_bytes(), HASH)
        return np.asarray(np.memmap(self.hashes_path, HASH, "r"))


def read_hashes(path: Path) -> Hashes:
    """Return the hashes in a file that need not exist."""
    return np.fromfile(path, HASH) if path.exists() else np.empty(0, HASH)


def write_hashes(path: Path, hashes: Hashes) -> None:
    path.parent.mkdir(exist_ok=True)
    hashes.tofile(path)


def tables_of(snapshots: Iterable[Snapshot]) -> list[Hashes]:
    """Return sorted tables of the snapshots' hashes. The small ones, which may be thousands, become one."""
    small: list[Hashes] = [np.empty(0, HASH)]
    large: list[Hashes] = []
    for snapshot in snapshots:
        table = snapshot.hashes()
        (small if table.nbytes < _MAPPED_FROM_BYTES else large).append(table)
    return [np.sort(np.concatenate(small)), *large]


class SnapshotWriter:
    """Writes a snapshot of any size in constant memory."""

    def __init__(self, snapshot: Snapshot) -> None:
        snapshot.folder.mkdir(exist_ok=True)
        self._snapshot = snapshot
        self._lines = xopen(snapshot.lines_path, "wb", compresslevel=1, threads=0)
        self._hashes = snapshot.hashes_path.open("w+b")
        self.count = 0
        """How many distinct lines there are, once closed."""

    def __enter__(self) -> Self:
        return self

    def write(self, lines: Lines, hashes: Hashes) -> None:
        """Append lines and their hashes."""
        self._lines.write(join(lines))
        self._hashes.write(hashes.tobytes())

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._lines, self._hashes:
            if failure is None and self._hashes.tell():
                self._hashes.flush()
                self.count = _sort_distinct(np.memmap(self._snapshot.hashes_path, HASH, "r+"))
                self._hashes.truncate(self.count * HASH.itemsize)


def _sort_distinct(hashes: Hashes) -> int:
    """Move the distinct values, in order, to the front, and count them."""
    hashes.sort()
    count = 1
    for start in range(1, len(hashes), _SLICE):
        piece = hashes[start : start + _SLICE]
        distinct = piece[piece != np.append(hashes[count - 1], piece[:-1])]
        hashes[count : count + len(distinct)] = distinct
        count += len(distinct)
    return count
