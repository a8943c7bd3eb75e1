"""Sum counts by key in bounded memory, however many keys there are."""

import heapq
import marshal
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

MAX_KEYS_IN_MEMORY = 1_000_000
_ROWS_A_PIECE = 2000


class SpillingCounter:
    """Counts in memory, spills sorted runs to disk, and merges them at the end."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._counts: Counter[bytes] = Counter()
        self._runs: list[IO[bytes]] = []

    def add(self, key: bytes, count: int) -> None:
        """Add to one key's count."""
        self._counts[key] = self._counts.get(key, 0) + count
        if len(self._counts) >= MAX_KEYS_IN_MEMORY:
            self._spill()

    def count(self, keys: Iterable[bytes]) -> None:
        """Add one for each key."""
        self._counts.update(keys)
        if len(self._counts) >= MAX_KEYS_IN_MEMORY:
            self._spill()

    def totals(self) -> Iterator[tuple[bytes, int]]:
        """Yield each key once, in order, with its sum. This empties the counter."""
        if self._runs:
            self._spill()
        runs = [self._take_sorted(), *map(_read_run, self._runs)]
        self._runs = []
        last, total = None, 0
        for key, count in heapq.merge(*runs):
            if key != last:
                if last is not None:
                    yield last, total
                last, total = key, 0
            total += count
        if last is not None:
            yield last, total

    def _take_sorted(self) -> list[tuple[bytes, int]]:
        counts, self._counts = self._counts, Counter()
        return [(key, counts[key]) for key in sorted(counts)]

    def _spill(self) -> None:
        rows = self._take_sorted()
        # The system's temporary folder may be held in memory.
        run = tempfile.TemporaryFile(dir=self._scratch)  # noqa: SIM115
        for start in range(0, len(rows), _ROWS_A_PIECE):
            marshal.dump(marshal.dumps(rows[start : start + _ROWS_A_PIECE]), run)
        self._runs.append(run)


def _read_run(run: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    with run:
        end = run.tell()
        run.seek(0)
        while run.tell() < end:
            yield from marshal.loads(marshal.load(run))
