"""What has been removed from a store and is still to be erased from its files."""

import shutil
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from pyoxigraph import Quad, RdfFormat, parse, serialize

from lodlink.core.files import link_file
from lodlink.kb.store.erasure import erase, erase_all

MAX_LISTED_QUADS = 100_000
_MAX_WAITING_BYTES = 16 << 20
_FILE = "removed.nq"


class Removals:
    """The quads of named graphs that one write removes, and that must not stay in the files."""

    def __init__(self) -> None:
        self._quads: list[Quad] | None = []
        self._is_urgent = False

    @property
    def is_listed(self) -> bool:
        """Whether the quads are known one by one. Otherwise the whole store will be searched."""
        return self._quads is not None

    def add(self, quads: Iterable[Quad], *, can_wait: bool = False) -> None:
        """Note quads to erase before the write is published, or with the next erasure if they can wait."""
        if self._quads is None:
            return
        added = list(islice(quads, MAX_LISTED_QUADS + 1))
        self._quads += added
        self._is_urgent |= bool(added) and not can_wait
        if len(self._quads) > MAX_LISTED_QUADS:
            self.add_all()

    def add_all(self) -> None:
        """Have everything erased that this write or any earlier one has removed."""
        self._quads = None

    def settle(self, generation: Path, previous: Path | None) -> None:
        """Erase from a new generation's closed store what is due, and hand the rest on in a file."""
        waiting = previous / _FILE if previous and (previous / _FILE).exists() else None
        if self._quads is None:
            erase_all(generation / "store")
        elif self._is_urgent or (self._quads and waiting and waiting.stat().st_size > _MAX_WAITING_BYTES):
            earlier = parse(path=waiting, format=RdfFormat.N_QUADS, lenient=True) if waiting else ()
            erase(generation / "store", chain(earlier, self._quads))
        elif self._quads:
            if waiting:
                shutil.copyfile(waiting, generation / _FILE)
            with (generation / _FILE).open("ab") as file:
                serialize(self._quads, file, RdfFormat.N_QUADS)
        elif waiting:
            link_file(waiting, generation / _FILE)
