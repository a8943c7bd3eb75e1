"""Add, replace and drop sources. A triple stays while a source gives it, or if it was written directly."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from pyoxigraph import Quad, Triple

from kb.catalogue import CLAIMED, Source, records_folder
from kb.feeder import Feeder
from kb.generation import Draft
from kb.knowledge_base import KnowledgeBase
from kb.lines import HASH, Hashes, Lines, Mask, find_in, hashes_of, select, to_blocks, to_quads
from kb.record import Record, RecordWriter
from lodcore.errors import NotFoundError

# Compaction rewrites the whole store, so it pays only after a change of some size.
_COMPACT_FROM_LINES = 200_000
_notices = logging.getLogger("lodlink")


class Change:
    """The sources that one write adds, replaces or drops."""

    def __init__(self, draft: Draft, feeder: Feeder) -> None:
        self.sources = draft.catalogue.sources
        self.removed = 0
        self._draft = draft
        self._feeder = feeder
        self._folder = records_folder(draft.folder)
        self._old = _previous_records(draft)
        self._new: dict[str, Record] = {}
        self._counts = {source.digest: source.triples for source in self.sources.values()}
        self._claimed = _read_claims(draft)
        self._edited = draft.catalogue.edited and draft.previous is not None

    def put(self, source: Source, blocks: Iterable[Lines]) -> Source:
        """Make a source give these lines, in place of any that it gave. Known content is not read again."""
        if source.digest not in self._counts:
            record = Record(self._folder, source.digest)
            with RecordWriter(record) as writer:
                for lines in blocks:
                    hashes = hashes_of(lines)
                    writer.write(lines, hashes)
                    self._add(select(lines, self._missing(lines, hashes)))
            self._new[source.digest] = record
            self._counts[source.digest] = writer.count
        self.sources[source.name] = replace(source, triples=self._counts[source.digest])
        return self.sources[source.name]

    def put_directly(self, lines: Lines) -> None:
        """Add lines that belong to no source, as a SPARQL update would."""
        hashes = hashes_of(lines)
        self._claim(hashes[_given_by([*self._old.values(), *self._new.values()], hashes)])
        self._draft.catalogue.edited = True
        self._add(lines)

    def remove_stale(self) -> None:
        """Remove what only the sources that are gone gave."""
        wanted = {source.digest for source in self.sources.values()}
        records = self._old | self._new
        kept = [record for digest, record in records.items() if digest in wanted]
        for digest in records.keys() - wanted:
            for lines in records[digest].blocks():
                hashes = hashes_of(lines)
                stale = select(lines, ~_given_by(kept, hashes) & ~find_in([self._claimed], hashes))
                self._draft.touch(to_quads(stale))
                for quad in to_quads(stale):
                    self._draft.store.remove(quad)
                self.removed += len(stale)
        _write_claims(self._draft, self._claimed[_given_by(kept, self._claimed)])

    def _missing(self, lines: Lines, hashes: Hashes) -> Mask:
        """Tell which lines the store lacks."""
        unseen = ~_given_by(self._new.values(), hashes)
        given = _given_by(self._old.values(), hashes)
        if not self._edited or self._draft.previous is None:
            return unseen & ~given
        # After direct writes, only the store knows what it holds.
        stored = np.fromiter(map(self._draft.previous.store.__contains__, to_quads(lines)), bool, len(lines))
        self._claim(hashes[stored & ~given])
        if len(self._claimed):
            self._claimed = np.setdiff1d(self._claimed, hashes[unseen & ~stored])
        return unseen & ~stored

    def _claim(self, hashes: Hashes) -> None:
        if len(hashes):
            self._claimed = np.union1d(self._claimed, hashes)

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
    if feeder.count + change.removed >= _COMPACT_FROM_LINES:
        _notices.info("Compacting the store")
        draft.store.flush()
        draft.store.optimize()
    draft.close_store()


def claim(draft: Draft, statements: Iterable[Quad] | Iterable[Triple]) -> None:
    """Note statements that an update inserted, so that they stay when a source that also gave them goes."""
    records = _previous_records(draft).values()
    claimed = [hashes[_given_by(records, hashes)] for hashes in map(hashes_of, to_blocks(statements))]
    if any(map(len, claimed)):
        _write_claims(draft, np.unique(np.concatenate([_read_claims(draft), *claimed])))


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


def _given_by(records: Iterable[Record], hashes: Hashes) -> Mask:
    return find_in((record.hashes() for record in records if len(hashes)), hashes)


def _previous_records(draft: Draft) -> dict[str, Record]:
    if draft.previous is None:
        return {}
    folder = records_folder(draft.previous.folder)
    return {each.digest: Record(folder, each.digest) for each in draft.previous.catalogue.sources.values()}


def read_claims(generation_folder: Path) -> Hashes | None:
    """Return the hashes of the triples that a source gave and an update inserted too."""
    record = Record(records_folder(generation_folder), CLAIMED)
    return record.hashes() if record.hashes_path.exists() else None


def _read_claims(draft: Draft) -> Hashes:
    claims = read_claims(draft.folder)
    if claims is None and draft.previous:
        claims = read_claims(draft.previous.folder)
    return np.empty(0, HASH) if claims is None else np.array(claims)


def _write_claims(draft: Draft, claims: Hashes) -> None:
    record = Record(records_folder(draft.folder), CLAIMED)
    record.folder.mkdir(exist_ok=True)
    record.hashes_path.write_bytes(claims.tobytes())
