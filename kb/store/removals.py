"""What has been removed from a store and is still to be erased from its files."""

import shutil
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse, serialize

from lodlink.core.files import link_file
from lodlink.kb.store.erasure import erase, erase_all

MAX_LISTED_QUADS = 500_000
_MAX_WAITING_BYTES = 16 << 20
_FILE = "removed.nq"


class Removals:
    """The quads of named graphs that a draft has lost, listed in a file of its folder."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / _FILE
        self._count = 0
        self._is_urgent = False
        self.is_listed = True
        """Whether the quads are known one by one. Otherwise the whole store will be searched."""

    def add(self, quads: Iterable[Quad], *, can_wait: bool = False) -> None:
        """Note quads to erase before the write is published, or with the next erasure if they can wait."""
        remaining = iter(quads)
        while self.is_listed and (batch := list(islice(remaining, 10_000))):
            with self._file.open("ab") as file:
                serialize(batch, file, RdfFormat.N_QUADS)
            self._count += len(batch)
            self._is_urgent |= not can_wait
            self.is_listed = self._count <= MAX_LISTED_QUADS

    def add_all(self) -> None:
        """Have everything erased that this write or any earlier one has removed."""
        self.is_listed = False

    def settle(self, store: Path, previous: Path | None) -> None:
        """Erase from the draft's closed store what is due, with what the previous generation left waiting."""
        if not self.is_listed:
            erase_all(store)
            self._file.unlink(missing_ok=True)
            return
        if previous and (waiting := previous / _FILE).exists():
            if self._count:
                with waiting.open("rb") as earlier, self._file.open("ab") as file:
                    shutil.copyfileobj(earlier, file)
            else:
                link_file(waiting, self._file)
        if self._is_urgent or (self._count and self._file.stat().st_size > _MAX_WAITING_BYTES):
            erase(store, parse(path=self._file, format=RdfFormat.N_QUADS, lenient=True))
            self._file.unlink()
