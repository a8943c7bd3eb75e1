"""Add, replace and drop sources. A triple stays while a source gives it, or if it was written directly."""

import logging
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from pyoxigraph import DefaultGraph, NamedNode, Quad, Store, Triple

from lodlink.core.errors import NotFoundError
from lodlink.core.memory import release_memory
from lodlink.core.runs import distinct
from lodlink.kb.loading.feeder import Feeder
from lodlink.kb.loading.lines import (
    HASH,
    Hashes,
    Lines,
    Mask,
    find_in,
    hashes_of,
    select,
    to_blocks,
    to_quads,
)
from lodlink.kb.loading.snapshot import Snapshot, SnapshotWriter, read_hashes, tables_of, write_hashes
from lodlink.kb.store.catalogue import CLAIMED, Source, records_folder
from lodlink.kb.store.generation import Draft, Generation
from lodlink.kb.store.knowledge_base import KnowledgeBase

# Compaction rewrites the whole store, so it pays only after a change of some size.
_COMPACT_FROM_LINES = 200_000
_CLAIMS = f"{CLAIMED}.hashes"
# The catalogue carries every file with this stem over to the next generation.
_LOADED_EXPORTS = f"{CLAIMED}.exports"
_notices = logging.getLogger("lodlink")


class Change:
    """The sources that one write adds, replaces or drops.

    What an update deleted of a source stays deleted when that source is put again, unless `undelete` is set.
    """

    def __init__(self, draft: Draft, feeder: Feeder) -> None:
        self.sources = draft.catalogue.sources
        self.scratch = draft.folder
        """A folder for temporary files."""
        self.starts_empty = draft.previous is None
        self.has_documents = False
        """Whether this change has added kept documents."""
        self.removed = 0
        self.restored = 0
        self.left_deleted = 0
        self._draft = draft
        self._feeder = feeder
        self._old = _previous_snapshots(draft)
        self._snapshots = dict(self._old)
        self._counts = {source.digest: source.triples for source in self.sources.values()}
        self._claimed = [_read_hashes(draft, _CLAIMS)]
        self._deleted: dict[str, list[Hashes]] = defaultdict(list)
        # After direct writes, only the store itself knows what it holds.
        self._updated = draft.previous if draft.catalogue.updated else None

    def put(
        self,
        source: Source,
        blocks: Iterable[Lines],
        overlapping: Container[str] = (),
        undelete: bool = False,
    ) -> Source:
        """Make a source give these lines, in place of any that it gave. Known content is not read again.

        `overlapping` names kinds of source that give many of the same lines, which need not be stored twice.
        """
        replaced = self.sources.get(source.name)
        if self._updated and source.digest in self._old:
            for lines in self._old[source.digest].blocks():
                self._put_back(self._not_yet_stored(lines, hashes_of(lines)), undelete)
        if replaced and replaced.digest == source.digest:
            return replaced
        if source.digest not in self._snapshots:
            others = self.sources.values() if overlapping else ()
            alike = [other for other in others if other.kind in overlapping]
            given_before = self._given_before(replaced) if replaced and not undelete else []
            self._read_in(source.digest, blocks, [replaced, *alike] if replaced else alike, given_before)
        self.sources[source.name] = replace(source, triples=self._counts[source.digest])
        return self.sources[source.name]

    def review(self, source: Source, blocks: Iterable[Lines], undelete: bool) -> int:
        """Compare a source with another version of it, and count the lines that only that version has.

        Lines that both have are put back as by `put`.
        """
        table, only_there = self.snapshot_of(source).hashes(), 0
        for lines in blocks:
            hashes = hashes_of(lines)
            shared = find_in([table], hashes)
            only_there += int((~shared).sum())
            if self._updated and source.digest in self._old:
                self._put_back(self._not_yet_stored(select(lines, shared), hashes[shared]), undelete)
        return only_there

    def put_directly(self, lines: Lines, undelete: bool) -> None:
        """Add lines that belong to no source, as a SPARQL update would."""
        if lines and undelete:
            self._draft.catalogue.edited = self._draft.catalogue.updated = True
            self._claimed.append(hashes_of(lines))
        self._put_back(select(lines, ~_stored(self._draft.previous, lines)), undelete)

    def put_documents(self, lines: Lines) -> None:
        """Add lines of the kept documents' graphs."""
        if lines:
            self._draft.catalogue.edited = self.has_documents = True
            self._feeder.add(lines)

    def note_deleted(self, source: Source, hashes: Hashes) -> None:
        """Remember lines that updates deleted from a source before it was exported."""
        self._draft.catalogue.edited = self._draft.catalogue.updated = True
        self._deleted[source.digest].append(hashes)

    def note_export(self, digest: int) -> bool:
        """Remember that an export is being loaded, and tell whether it is for the first time."""
        known = _read_hashes(self._draft, _LOADED_EXPORTS)
        if digest in known.tolist():
            return False
        _write_hashes(self._draft, _LOADED_EXPORTS, np.append(known, np.array([digest], HASH)))
        return True

    def snapshot_of(self, source: Source) -> Snapshot:
        return self._snapshots[source.digest]

    def latest_store(self) -> Store:
        """Return a store to read that has the kept documents as they now are."""
        previous = self._draft.previous
        return previous.store if previous and not self.has_documents else self.flushed_draft().store

    def flushed_draft(self) -> Draft:
        """Return the draft, whose store then has all that was put so far."""
        self._feeder.flush()
        return self._draft

    def put_graph(self, name: NamedNode) -> None:
        """Add a named graph, which may stay empty."""
        if not (self._draft.previous and self._draft.previous.store.contains_named_graph(name)):
            self._draft.catalogue.edited = self._draft.catalogue.updated = True
            self._draft.store.add_graph(name)

    def save_deleted(self) -> None:
        """Store what `note_deleted` was told."""
        for digest, parts in self._deleted.items():
            path = Snapshot(records_folder(self._draft.folder), digest).deleted_path
            write_hashes(path, distinct(np.concatenate([_read_hashes(self._draft, path.name), *parts])))

    def remove_stale(self) -> None:
        """Remove what only the sources that are gone gave."""
        wanted = {source.digest for source in self.sources.values()}
        gone = [snapshot for digest, snapshot in self._snapshots.items() if digest not in wanted]
        claimed = distinct(np.concatenate(self._claimed))
        if not gone and not len(claimed):
            return
        # The newest first, since an edited file gives most of its lines again.
        kept = tables_of(
            snapshot for digest, snapshot in reversed(self._snapshots.items()) if digest in wanted
        )
        for snapshot in gone:
            for lines in snapshot.blocks():
                stale = select(lines, ~find_in([*kept, claimed], hashes_of(lines)))
                self._draft.touch(to_quads(stale))
                _remove(self._draft, stale)
                self.removed += len(stale)
        _write_hashes(self._draft, _CLAIMS, claimed[find_in(kept, claimed)])

    def _given_before(self, source: Source) -> list[Hashes]:
        """Return tables of the lines that a source gave, if updates may have deleted some."""
        snapshot = self._old.get(source.digest)
        return [snapshot.hashes(), read_hashes(snapshot.deleted_path)] if snapshot and self._updated else []

    def _read_in(
        self, digest: str, blocks: Iterable[Lines], alike: list[Source], given_before: list[Hashes]
    ) -> None:
        """Write a new snapshot, and add its lines to the store. It has those of `alike` already."""
        certain = (each.digest for each in alike if not (self._updated and each.digest in self._old))
        stored = tables_of(self._snapshots[digest] for digest in certain)
        snapshot = Snapshot(records_folder(self._draft.folder), digest)
        with SnapshotWriter(snapshot) as writer:
            for lines in blocks:
                hashes = hashes_of(lines)
                writer.write(lines, hashes)
                unknown = ~find_in(stored, hashes)
                lines = select(lines, unknown)
                if self._updated:
                    lines = self._not_yet_stored(lines, hashes[unknown])
                if given_before:
                    deleted = find_in(given_before, hashes_of(lines))
                    self.left_deleted += int(deleted.sum())
                    lines = select(lines, ~deleted)
                self._add(lines)
        self._snapshots[digest] = snapshot
        self._counts[digest] = writer.count

    def _put_back(self, missing: Lines, undelete: bool) -> None:
        if undelete:
            self.restored += len(missing)
            self._add(missing)
        else:
            self.left_deleted += len(missing)

    def _not_yet_stored(self, lines: Lines, hashes: Hashes) -> Lines:
        stored = _stored(self._updated, lines)
        if stored.any():
            # What the store holds and no source gave was written directly.
            self._claimed.append(hashes[stored][~find_in(self._old_tables, hashes[stored])])
        if len(self._claimed[0]):
            # What an update has deleted since it inserted it is claimed no more.
            claims = self._claimed[0]
            self._claimed[0] = claims[~find_in([np.sort(hashes[~stored])], claims)]
        return select(lines, ~stored)

    @cached_property
    def _old_tables(self) -> list[Hashes]:
        return tables_of(self._old.values())

    def _add(self, lines: Lines) -> None:
        if self._draft.touched is not None:
            self._draft.touch(to_quads(lines))
        self._feeder.add(lines)


@contextmanager
def changing(draft: Draft) -> Iterator[Change]:
    """Change a draft's sources. The store is up to date, and closed, when the block ends."""
    with Feeder(draft) as feeder:
        change = Change(draft, feeder)
        yield change
    change.remove_stale()
    change.save_deleted()
    size = sum(source.triples for source in change.sources.values())
    if feeder.count + change.removed >= max(_COMPACT_FROM_LINES, size // 10):
        _notices.info("Compacting the store")
        draft.store.flush()
        draft.store.optimize()
    draft.close_store()
    if feeder.count >= _COMPACT_FROM_LINES:
        release_memory()


def claim(draft: Draft, statements: Iterable[Quad] | Iterable[Triple]) -> None:
    """Note statements that an update inserted, so that they stay when a source that also gave them goes."""
    given = tables_of(_previous_snapshots(draft).values())
    claimed = [hashes[find_in(given, hashes)] for hashes in map(hashes_of, to_blocks(statements))]
    if any(map(len, claimed)):
        _write_hashes(draft, _CLAIMS, distinct(np.concatenate([_read_hashes(draft, _CLAIMS), *claimed])))


def drop(kb: KnowledgeBase, names: Iterable[str]) -> list[Source]:
    """Drop sources, each named in full, by its folder, or by an end of its path that no other has."""
    with kb.draft(from_starter=True) as draft, changing(draft) as change:
        found = dict.fromkeys(match for name in names for match in _matches(name, change.sources))
        return [change.sources.pop(name) for name in found]


def _matches(name: str, sources: dict[str, Source]) -> list[str]:
    if name in sources:
        return [name]
    path = Path(name).expanduser().resolve()
    if inside := [known for known in sources if name and Path(known).is_relative_to(path)]:
        return inside
    endings = [known for known in sources if name and known.endswith(f"/{name}")]
    if len(endings) > 1:
        raise NotFoundError(f"Several sources are called {name}; name one in full: {', '.join(endings)}")
    if not endings:
        raise NotFoundError(f"No source is called {name!r}; `lodlink info` lists them")
    return endings


def _stored(generation: Generation | None, lines: Lines) -> Mask:
    if generation is None:
        return np.zeros(len(lines), bool)
    return np.fromiter(map(generation.store.__contains__, to_quads(lines)), bool, len(lines))


def _remove(draft: Draft, lines: Lines) -> None:
    graphs = set()
    for quad in to_quads(lines):
        draft.store.remove(quad)
        graphs.add(quad.graph_name)
    for graph in graphs - {DefaultGraph()}:
        if not any(draft.store.quads_for_pattern(None, None, None, graph)):
            draft.store.remove_graph(graph)


def _previous_snapshots(draft: Draft) -> dict[str, Snapshot]:
    if draft.previous is None:
        return {}
    folder = records_folder(draft.previous.folder)
    return {each.digest: Snapshot(folder, each.digest) for each in draft.previous.catalogue.sources.values()}


def read_claims(generation_folder: Path) -> Hashes:
    """Return the hashes of the triples that a source gave and an update inserted too."""
    return read_hashes(records_folder(generation_folder) / _CLAIMS)


def _read_hashes(draft: Draft, name: str) -> Hashes:
    """Read a file of hashes as the draft has written it, or else as the previous generation has it."""
    path = records_folder(draft.folder) / name
    if draft.previous and not path.exists():
        path = records_folder(draft.previous.folder) / name
    return read_hashes(path)


def _write_hashes(draft: Draft, name: str, hashes: Hashes) -> None:
    write_hashes(records_folder(draft.folder) / name, hashes)
