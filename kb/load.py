"""Load files and folders into a knowledge base, all of them or none."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from xxhash import xxh3_128_hexdigest

from kb.catalogue import STARTER, Source
from kb.knowledge_base import KnowledgeBase
from kb.lines import Lines, to_blocks
from kb.readers.inputs import Input, Reader, find_inputs
from kb.sources import Change, changing

__all__ = ["LoadReport", "Reader", "load"]

_notices = logging.getLogger("lodlink")


@dataclass
class LoadReport:
    """What a load did."""

    loaded: list[Source] = field(default_factory=list)
    """The sources that are new or were replaced."""
    unchanged: list[Source] = field(default_factory=list)
    removed: int = 0
    """How many triples went with the sources that were replaced."""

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
    language: str | None = None,
    readers: Sequence[Reader] = (),
    subset: Any = None,
    progress: bool = False,
    starter: bool = False,
    names: Mapping[Path, str] | None = None,
) -> LoadReport:
    """Add each file as a source, named by its path or in `names`, in place of what it gave before."""
    inputs = find_inputs(map(Path, paths), language, readers, kb.folder)
    only_lexicons = bool(inputs) and all(each.reader for each in inputs)
    report = LoadReport()
    with kb.draft(from_starter=only_lexicons and not starter) as draft:
        before = dict(draft.catalogue.sources)
        with changing(draft) as change:
            if starter:
                digest, parts = kb.starter_parts()
                triples = chain.from_iterable(part.triples() for part in parts)
                if STARTER in before and before[STARTER].digest == digest:
                    report.unchanged.append(before[STARTER])
                else:
                    report.loaded.append(change.put(Source(STARTER, STARTER, digest), to_blocks(triples)))
            for each in inputs:
                name = (names or {}).get(each.file.path) or str(each.file.path.resolve())
                digest = xxh3_128_hexdigest(f"{each.file.digest} {each.kind} {each.language}".encode())
                _put(change, Source(name, each.kind, digest), each, each.blocks(draft.folder), report)
        report.removed = change.removed
        if change.sources == before and not kb.is_starter:
            draft.discard()
    return report


def _put(change: Change, source: Source, each: Input, blocks: Iterator[Lines], report: LoadReport) -> None:
    known = change.sources.get(source.name)
    if known and known.digest == source.digest:
        report.unchanged.append(known)
        return
    stored = replace(change.put(source, blocks), bad_lines=each.file.bad_line_count)
    change.sources[source.name] = stored
    report.loaded.append(stored)
    _notices.info("%s: %s triples", each.file.path, f"{stored.triples:,}")
