"""Add, replace and drop sources. A triple stays while a source gives it, or if it was written directly."""

import logging
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from pyoxigraph import DefaultGraph, NamedNode, Quad, Triple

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
from lodlink.kb.loading.snapshot import Snapshot, SnapshotWriter, tables_of
from lodlink.kb.store.catalogue import CLAIMED, Source, records_folder
from lodlink.kb.store.generation import Draft, Generation
from lodlink.kb.store.knowledge_base import KnowledgeBase

# Compaction rewrites the whole store, so it pays only after a change of some size.
_COMPACT_FROM_LINES = 200_000
_notices = logging.getLogger("lodlink")


class Change:
    """The sources that one write adds, replaces or drops."""

    def __init__(self, draft: Draft, feeder: Feeder) -> None:
        self.sources = draft.catalogue.sources
        self.removed = 0
        self.restored = 0
        self._draft = draft
        self._feeder = feeder
        self._old = _previous_snapshots(draft)
        self._snapshots = dict(self._old)
        self._counts = {source.digest: source.triples for source in self.sources.values()}
        self._claimed = [_read_claims(draft)]
        # After direct writes, only the store itself knows what it holds.
        self._updated = draft.previous if draft.catalogue.updated else None

    def put(self, source: Source, blocks: Iterable[Lines], overlapping: Container[str] = ()) -> Source:
        """Make a source give these lines, in place of any that it gave. Known content is not read again.

        `overlapping` names kinds of source that give many of the same lines, which need not be stored twice.
        """
        replaced = self.sources.get(source.name)
        if self._updated and source.digest in self._old:
            self._refill(self._old[source.digest])
        if replaced and replaced.digest == source.digest:
            return replaced
        if source.digest not in self._snapshots:
            others = self.sources.values() if overlapping else ()
            alike = [other for other in others if other.kind in overlapping]
            self._snapshot(source.digest, blocks, [replaced, *alike] if replaced else alike)
        self.sources[source.name] = replace(source, triples=self._counts[source.digest])
        return self.sources[source.name]

    def put_directly(self, lines: Lines) -> None:
        """Add lines that belong to no source, as a SPARQL update would."""
        if lines:
            self._draft.catalogue.edited = self._draft.catalogue.updated = True
            self._claimed.append(hashes_of(lines))
            missing = select(lines, ~_stored(self._draft.previous, lines))
            self.restored += len(missing)
            self._add(missing)

    def put_graph(self, name: NamedNode) -> None:
        """Add a named graph, which may stay empty."""
        if not (self._draft.previous and self._draft.previous.store.contains_named_graph(name)):
            self._draft.catalogue.edited = self._draft.catalogue.updated = True
            self._draft.store.add_graph(name)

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
        _write_claims(self._draft, claimed[find_in(kept, claimed)])

    def _snapshot(self, digest: str, blocks: Iterable[Lines], alike: list[Source]) -> None:
        certain = (each.digest for each in alike if not (self._updated and each.digest in self._old))
        stored = tables_of(self._snapshots[digest] for digest in certain)
        snapshot = Snapshot(records_folder(self._draft.folder), digest)
        with SnapshotWriter(snapshot) as writer:
            for lines in blocks:
                hashes = hashes_of(lines)
                writer.write(lines, hashes)
                unknown = ~find_in(stored, hashes)
                lines = select(lines, unknown)
                self._add(self._not_yet_stored(lines, hashes[unknown]) if self._updated else lines)
        self._snapshots[digest] = snapshot
        self._counts[digest] = writer.count

    def _refill(self, snapshot: Snapshot) -> None:
        """Put back what updates have deleted of a source."""
        for lines in snapshot.blocks():
            missing = self._not_yet_stored(lines, hashes_of(lines))
            self.restored += len(missing)
            self._add(missing)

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
        _write_claims(draft, distinct(np.concatenate([_read_claims(draft), *claimed])))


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
    snapshot = Snapshot(records_folder(generation_folder), CLAIMED)
    return np.array(snapshot.hashes()) if snapshot.hashes_path.exists() else np.empty(0, HASH)


def _read_claims(draft: Draft) -> Hashes:
    rewritten = Snapshot(records_folder(draft.folder), CLAIMED).hashes_path.exists()
    return read_claims(draft.previous.folder if draft.previous and not rewritten else draft.folder)


def _write_claims(draft: Draft, claims: Hashes) -> None:
    snapshot = Snapshot(records_folder(draft.folder), CLAIMED)
    snapshot.folder.mkdir(exist_ok=True)
    snapshot.hashes_path.write_bytes(claims.tobytes())
