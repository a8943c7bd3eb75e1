"""Load files and folders into a knowledge base, all of them or none."""

import dataclasses
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from lodlink.core.errors import InputError
from lodlink.core.progress import FileMeter
from lodlink.core.wording import counted
from lodlink.kb.loading.readers.inputs import EXPORT, Input, Reader, find_inputs
from lodlink.kb.loading.readers.survey import select_entities
from lodlink.kb.loading.readers.wikistats import FORM_COUNTS, PAIR_COUNTS
from lodlink.kb.loading.report import LoadReport
from lodlink.kb.loading.restore import Restore
from lodlink.kb.loading.sources import Change, changing
from lodlink.kb.loading.starter import brings_dbpedia, may_be_dbpedia, put_starter
from lodlink.kb.loading.subset import Selection, Subset
from lodlink.kb.store.catalogue import STARTER, Source
from lodlink.kb.store.knowledge_base import KnowledgeBase, Starter

__all__ = ["LoadReport", "Reader", "Subset", "load"]

_notices = logging.getLogger("lodlink")


def load(
    kb: KnowledgeBase,
    paths: Iterable[Path | str],
    *,
    language: str | Mapping[Path, str] | None = None,
    readers: Sequence[Reader] = (),
    subset: Subset | None = None,
    starter: bool | None = None,
    pin_starter: bool = False,
    replace: bool = False,
    collection: str | None = None,
    progress: bool = False,
    names: Mapping[Path, str] | None = None,
) -> LoadReport:
    """Add each file as a source, in place of what it gave before. See `lodlink.sources.load`.

    `language` is that of tables which do not state theirs, for all paths or for each.
    A source is named by its file's path unless `names` has another name.
    With `pin_starter`, a starter that `starter` adds will stay when DBpedia is loaded later.
    """
    inputs = find_inputs(map(Path, paths), language, readers, kb.folder)
    has_export = any(each.kind == EXPORT for each in inputs)
    if collection is not None and not has_export:
        raise InputError(
            "--collection is for the documents of an export, and none of these files is an export"
        )
    if not inputs and starter is None:
        return LoadReport()
    selection = select_entities(inputs, subset, progress) if subset else None
    # The built starter is the quickest start, unless it would have to be taken out again.
    with kb.draft(from_starter=starter is None and not has_export and not may_be_dbpedia(inputs)) as draft:
        before = dict(draft.catalogue.sources)
        files = [each.file for each in inputs]
        with changing(draft) as change, FileMeter("Loading", files, progress) as meter:
            loading = _Loading(change, meter, selection, replace, collection)
            for each in inputs:
                loading.put(each, (names or {}).get(each.file.path) or str(each.file.path.resolve()))
            if starter:
                loading.note(put_starter(change, kb.starter, pinned=pin_starter, undelete=replace))
            elif starter is False:
                loading.drop_starter()
            elif not (has_export and change.starts_empty):
                loading.settle_starter(kb.starter)
        if change.sources == before and not draft.store_was_opened and not kb.is_starter:
            draft.discard()
    return dataclasses.replace(
        loading.report, removed=change.removed, restored=change.restored, left_deleted=change.left_deleted
    )


class _Loading:
    """Puts files into a change, one after another, and reports on them."""

    def __init__(
        self,
        change: Change,
        meter: FileMeter,
        selection: Selection | None,
        replace: bool,
        collection: str | None,
    ) -> None:
        self._change = change
        self._meter = meter
        self._selection = selection
        self._replace = replace
        self._collection = collection
        self._digests_before = {name: source.digest for name, source in change.sources.items()}
        self._by_digest = {source.digest: source for source in change.sources.values()}
        self._by_file_name = {Path(name).name: name for name in change.sources}
        self.report = LoadReport()

    def put(self, each: Input, name: str) -> None:
        if each.kind == EXPORT:
            restore = Restore(
                each.file, self._change, self.report, replace=self._replace, collection=self._collection
            )
            self.note(*restore.run(self._meter))
        else:
            self.note(self._put_source(each, name))
        self._meter.finish(each.file)

    def note(self, *sources: Source) -> None:
        for source in sources:
            is_unchanged = source.digest == self._digests_before.get(source.name)
            (self.report.unchanged if is_unchanged else self.report.loaded).append(source)

    def settle_starter(self, starter: Starter) -> None:
        """Leave the starter in place, unless this load brings DBpedia and the starter is not pinned."""
        change = self._change
        present = change.sources.get(STARTER)
        if not (change.starts_empty or (present and present.kind == STARTER)):
            return
        if brings_dbpedia(change, self.report.loaded):
            _notices.info("DBpedia takes the starter's place")
            self.drop_starter()
        elif change.starts_empty:
            put_starter(change, starter)

    def drop_starter(self) -> None:
        self.report.dropped_starter = self._change.sources.pop(STARTER, None) is not None
        for sources in (self.report.loaded, self.report.unchanged):
            sources[:] = [source for source in sources if source.name != STARTER]

    def _put_source(self, each: Input, name: str) -> Source:
        sources = self._change.sources
        chosen = self._selection.digest if self._selection and not each.reader else None
        digest = xxh3_128_hexdigest(f"{each.file.digest} {each.kind} {each.language} {chosen}".encode())
        twin = self._by_digest.get(digest)
        if name not in sources:
            self._follow_move(name, twin)
        # These two tables describe the same entries.
        overlapping = (PAIR_COUNTS, FORM_COUNTS) if each.kind in (PAIR_COUNTS, FORM_COUNTS) else ()
        blocks = self._meter.watch(each.file, each.blocks(self._change.scratch, self._selection))
        source = Source(name, each.kind, digest, bad_lines=twin.bad_lines if twin else 0)
        source = self._change.put(source, blocks, overlapping, self._replace)
        if each.file.bad_line_count:
            source = sources[name] = dataclasses.replace(source, bad_lines=each.file.bad_line_count)
        self._by_digest[digest] = source
        self._meter.tell(f"{name}: {'known already' if twin else counted(source.triples, 'triple')}")
        return source

    def _follow_move(self, name: str, twin: Source | None) -> None:
        """Treat a file as moved if a source with its content has vanished. The same name proves nothing."""
        if twin and _is_gone(twin.name) and self._change.sources.get(twin.name) == twin:
            del self._change.sources[twin.name]
            _notices.info("%s has moved to %s", twin.name, name)
        elif (namesake := self._by_file_name.get(Path(name).name)) and _is_gone(namesake):
            _notices.warning(
                "What %s gave stays; if %s replaces it, run `lodlink drop` on it", namesake, name
            )


def _is_gone(name: str) -> bool:
    return Path(name).is_absolute() and not os.path.lexists(name)
