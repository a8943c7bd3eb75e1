"""One published state of a knowledge base, and the draft of the next."""

import fcntl
import json
import os
import re
import shutil
import threading
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store, Triple

from lodlink.core.errors import StorageError
from lodlink.core.files import link_file, link_tree
from lodlink.kb.store.catalogue import Catalogue
from lodlink.kb.store.compaction import merge_tables
from lodlink.kb.store.locks import locked
from lodlink.kb.store.removals import Removals
from lodlink.ontology.vocab import BASE, DBO, ONTOLEX, OWL

POINTER = "lodlink.json"
"""The file that names the current generation."""
MAX_TOUCHED = 50_000
_NAMING_THEIR_OBJECT = frozenset({f"{ONTOLEX}reference", f"{OWL}sameAs", f"{DBO}wikiPageRedirects"})
# A sentiment lexicon counts as one subject, so that loading one is a small change to the linker.
_WORD = re.compile(f"({re.escape(BASE)}lexicon/[^/]+/word)/")


class Generation:
    """A state that never changes. Its files stay on disk for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.number = int(folder.name)
        self._store: Store | None = None
        self._opening = threading.Lock()
        lease = os.open(folder, os.O_RDONLY)
        weakref.finalize(self, _release, lease, folder)
        fcntl.flock(lease, fcntl.LOCK_SH)
        # A writer may have removed the folder just before the lease was granted.
        folder.stat()

    @property
    def store(self) -> Store:
        """The read-only store, opened on first use."""
        with self._opening:
            if self._store is None:
                try:
                    self._store = Store.read_only(str(self.folder / "store"))
                except (OSError, RuntimeError) as error:
                    raise StorageError(f"Cannot open the store in {self.folder}: {error}") from None
            return self._store

    @property
    def catalogue(self) -> Catalogue:
        """The sources that this state was loaded from."""
        return Catalogue.read(self.folder)


class Draft:
    """The next generation while it is being written."""

    def __init__(self, folder: Path, previous: Generation | None) -> None:
        self.folder = folder
        self.previous = previous
        self.touched: set[str] | None = set()
        """The IRIs whose description changed in the default graph; None if too many or unknown."""
        self.catalogue = previous.catalogue if previous else Catalogue()
        self.removals = Removals(folder)
        self.discarded = False
        self._begun_ns = folder.stat().st_mtime_ns
        self._store: Store | None = None
        self._working_copy = folder.with_name(f"{folder.name}-store")

    @property
    def store(self) -> Store:
        """The writable store, opened on first use."""
        if self._store is None:
            if self._unchanged:
                _copy_store(self._unchanged.folder / "store", self._working_copy)
            self._store = Store(self._working_copy)
        return self._store

    @property
    def readable_store(self) -> Store:
        """The store as it stands, for reading. Unlike `store`, this does not count as a change of it."""
        return self._unchanged.store if self._unchanged else self.store

    @property
    def store_was_opened(self) -> bool:
        """Whether the store may differ from the previous generation's."""
        return self._working_copy.exists()

    def touch(self, triples: Iterable[Triple | Quad]) -> None:
        """Note triples that were added to the default graph or removed from it."""
        for triple in triples:
            if self.touched is None:
                return
            if isinstance(triple, Quad) and not isinstance(triple.graph_name, DefaultGraph):
                continue
            if isinstance(triple.subject, NamedNode):
                words = _WORD.match(triple.subject.value)
                self.touched.add(words[1] if words else triple.subject.value)
            if triple.predicate.value in _NAMING_THEIR_OBJECT and isinstance(triple.object, NamedNode):
                self.touched.add(triple.object.value)
            if len(self.touched) > MAX_TOUCHED:
                self.touched = None

    def discard(self) -> None:
        """Publish nothing when the write ends."""
        self.discarded = True

    def read_store_ahead(self) -> None:
        """Bring the store into the page cache, if it fits. Random reads of a cold one are far slower."""
        folder = self._unchanged.folder / "store" if self._unchanged else self._working_copy
        tables = list(folder.glob("*.sst"))
        memory_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        # RocksDB may be merging some of them away.
        with suppress(FileNotFoundError), Path(os.devnull).open("wb") as nowhere:
            if sum(table.stat().st_size for table in tables) >= memory_bytes:
                return
            for table in tables:
                with table.open("rb") as file:
                    shutil.copyfileobj(file, nowhere)

    def close_store(self) -> None:
        """Give back the store's memory. Its next use opens it again."""
        self._store = None

    def written_paths(self) -> list[Path]:
        """Return what this write made or changed. Files shared with earlier generations are left out."""
        statuses = {path: path.stat() for path in self.folder.rglob("*")}
        return [
            path
            for path, status in statuses.items()
            if status.st_mtime_ns >= self._begun_ns or status.st_nlink == 1 or path.is_dir()
        ]

    def seal(self) -> None:
        """Turn the folder into that of a generation."""
        previous = self.previous.folder if self.previous else None
        if self._unchanged:
            link_tree(self._unchanged.folder / "store", self.folder / "store")
        else:
            self.store.flush()
            # A checkpoint is whole even if a caller still holds the store open.
            self.store.backup(self.folder / "store")
            self.close_store()
            shutil.rmtree(self._working_copy, ignore_errors=True)
            self.catalogue.unmerged_tables = merge_tables(
                self.folder / "store", previous and previous / "store", self.catalogue.unmerged_tables
            )
        self.removals.settle(self.folder / "store", previous)
        self.catalogue.erases |= not self.removals.is_listed
        self.catalogue.write(self.folder, previous)

    @property
    def _unchanged(self) -> Generation | None:
        """The previous generation, for as long as this write has not opened the store."""
        return None if self.store_was_opened else self.previous


def _release(lease: int, folder: Path) -> None:
    """End a lease. The last reader of a generation that is not current removes it, deleted texts and all."""
    os.close(lease)
    # If a writer or another reader is in the way, that one will remove it.
    with suppress(OSError, ValueError, LookupError, TypeError):
        if json.loads((folder.parents[1] / POINTER).read_bytes())["generation"] > int(folder.name):
            with locked(folder.parent), locked(folder):
                # Renamed first, so that no reader can open a half-removed generation.
                removed = folder.rename(folder.with_name(f"draft-{folder.name}"))
            shutil.rmtree(removed, ignore_errors=True)


def _copy_store(source: Path, target: Path) -> None:
    target.mkdir()
    for file in source.iterdir():
        # RocksDB never changes a table file, but appends to the others.
        copy = link_file if file.suffix == ".sst" else shutil.copyfile
        copy(file, target / file.name)
