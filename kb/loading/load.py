"""Load files and folders into a knowledge base, all of them or none."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from lodlink.core.progress import FileMeter
from lodlink.core.wording import counted
from lodlink.kb.export import restore
from lodlink.kb.kept.graphs import kept_iris
from lodlink.kb.loading.lines import to_blocks
from lodlink.kb.loading.readers.inputs import EXPORT, Input, Reader, find_inputs
from lodlink.kb.loading.readers.survey import select_entities
from lodlink.kb.loading.readers.wikistats import FORM_COUNTS, PAIR_COUNTS
from lodlink.kb.loading.sources import Change, changing
from lodlink.kb.loading.subset import Selection, Subset
from lodlink.kb.store.catalogue import STARTER, Source
from lodlink.kb.store.knowledge_base import Draft, KnowledgeBase

__all__ = ["LoadReport", "Reader", "Subset", "load"]

_notices = logging.getLogger("lodlink")


@dataclass
class LoadReport:
    """What a load did."""

    loaded: list[Source] = field(default_factory=list)
    """The sources that are new or were replaced."""
    unchanged: list[Source] = field(default_factory=list)
    removed: int = 0
    """How many triples went with the sources that were replaced."""
    restored: int = 0
    """How many triples came back that updates had deleted, or that an export held outside its sources."""

    @property
    def triples(self) -> int:
        return sum(source.triples for source in self.loaded)

    @property
    def bad_lines(self) -> int:
        return sum(source.bad_lines for source in self.loaded)


def load(
    kb: KnowledgeBase,
    paths: Iterable[Path | str],
    *,
    language: str | Mapping[Path, str] | None = None,
    readers: Sequence[Reader] = (),
    subset: Subset | None = None,
    progress: bool = False,
    starter: bool = False,
    names: Mapping[Path, str] | None = None,
) -> LoadReport:
    """Add each file as a source, in place of what it gave before.

    `language` is that of tables which do not state theirs, for all paths or for each.
    A source is named by its file's path unless `names` has another name. `starter` adds the starter too.
    """
    inputs = find_inputs(map(Path, paths), language, readers, kb.folder)
    if not inputs and not starter:
        return LoadReport()
    selection = select_entities(inputs, subset, progress) if subset else None
    with kb.draft(from_starter=not starter and all(each.reader for each in inputs)) as draft:
        before = dict(draft.catalogue.sources)
        with changing(draft) as change, FileMeter("Loading", (each.file for each in inputs), progress) as bar:
            loading = _Loading(change, bar, selection, draft)
            if starter:
                source = Source(STARTER, STARTER, kb.starter.fingerprint())
                loading.given.append(change.put(source, to_blocks(kb.starter.triples())))
            for each in inputs:
                loading.put(each, (names or {}).get(each.file.path) or str(each.file.path.resolve()))
        if change.sources == before and not draft.store_was_opened and not kb.is_starter:
            draft.discard()
    report = LoadReport(removed=change.removed, restored=change.restored)
    for source in loading.given:
        (report.unchanged if source == before.get(source.name) else report.loaded).append(source)
    return report


class _Loading:
    """Puts files into a change, one after another."""

    def __init__(self, change: Change, bar: FileMeter, selection: Selection | None, draft: Draft) -> None:
        self._change = change
        self._bar = bar
        self._selection = selection
        self._draft = draft
        self._by_digest = {source.digest: source for source in change.sources.values()}
        self._by_file_name = {Path(name).name: name for name in change.sources}
        self.given: list[Source] = []

    def put(self, each: Input, name: str) -> None:
        if each.kind == EXPORT:
            kept = kept_iris(self._draft.previous.store) if self._draft.previous else set()
            self.given += restore(each.file, self._change, kept, lambda: self._bar.reach(each.file.position))
        else:
            self.given.append(self._put_source(each, name))
        self._bar.finish(each.file)

    def _put_source(self, each: Input, name: str) -> Source:
        sources = self._change.sources
        chosen = self._selection.digest if self._selection and not each.reader else None
        digest = xxh3_128_hexdigest(f"{each.file.digest} {each.kind} {each.language} {chosen}".encode())
        twin = self._by_digest.get(digest)
        if name not in sources:
            self._follow_move(name, twin)
        # These two tables describe the same entries.
        overlapping = (PAIR_COUNTS, FORM_COUNTS) if each.kind in (PAIR_COUNTS, FORM_COUNTS) else ()
        blocks = self._bar.watch(each.file, each.blocks(self._draft.folder, self._selection))
        source = Source(name, each.kind, digest, bad_lines=twin.bad_lines if twin else 0)
        source = self._change.put(source, blocks, overlapping)
        if each.file.bad_line_count:
            source = sources[name] = replace(source, bad_lines=each.file.bad_line_count)
        self._by_digest[digest] = source
        self._bar.tell(f"{name}: {'known already' if twin else counted(source.triples, 'triple')}")
        return source

    def _follow_move(self, name: str, twin: Source | None) -> None:
        """A file with the content of one that is gone is that file. The same name alone proves nothing."""
        if twin and _is_gone(twin.name) and self._change.sources.get(twin.name) == twin:
            del self._change.sources[twin.name]
            _notices.info("%s has moved to %s", twin.name, name)
        elif (namesake := self._by_file_name.get(Path(name).name)) and _is_gone(namesake):
            _notices.warning(
                "What %s gave stays; if %s replaces it, run `lodlink drop` on it", namesake, name
            )


def _is_gone(name: str) -> bool:
    return Path(name).is_absolute() and not os.path.lexists(name)
