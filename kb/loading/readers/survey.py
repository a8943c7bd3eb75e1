"""Read files a first time, to choose a subset of their entities."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from lodlink.core.errors import InputError
from lodlink.core.progress import FileMeter
from lodlink.core.runs import distinct
from lodlink.kb.loading.lines import HASH, batches, hashes_of
from lodlink.kb.loading.readers import wikistats
from lodlink.kb.loading.readers.inputs import EXPORT, Input
from lodlink.kb.loading.readers.rdf import DUMP, read_rdf
from lodlink.kb.loading.subset import LINKS, STRUCTURE, Selection, Subset, Survey

_PUBLISHED_NAME = re.compile(
    r"(?:_lang=[a-z-]+(?:_\w+)?|_[a-z]{2,3}|^[a-z]+wiki-\d{8}-[\w-]+)\.(?:ttl|tql)\b"
)


def select_entities(inputs: Sequence[Input], subset: Subset, progress: bool) -> Selection:
    """Return the entities of the files that the subset keeps."""
    if exports := [each for each in inputs if each.kind == EXPORT]:
        raise InputError(
            f"{exports[0].file.path} is an export, which is restored whole: leave out --top and --class"
        )
    pairs = [each for each in inputs if each.kind == wikistats.PAIR_COUNTS]
    counts = [each for each in inputs if each.kind == wikistats.URI_COUNTS] or pairs
    wanted = STRUCTURE | LINKS if subset.top and not counts else STRUCTURE
    documents = [each for each in inputs if each.syntax and _may_hold(each, wanted)]
    counts = counts if subset.top else []
    survey = Survey(subset)
    with FileMeter(
        "Choosing entities", (each.file for each in (*counts, *documents, *pairs)), progress
    ) as bar:
        bar.tell("Reading the files a first time, to choose entities")
        for each in counts:
            for links in bar.watch(each.file, batches(_link_counts(each))):
                survey.add_counts([entity for entity, _ in links], [count for _, count in links])
            bar.finish(each.file)
        for each in documents:
            for lines in bar.watch(each.file, read_rdf(each.file, each.syntax or DUMP)):
                survey.add_lines(lines)
            bar.finish(each.file)
        selection = survey.choose()
        forms = [np.empty(0, HASH)]
        for each in pairs:
            for rows in bar.watch(each.file, batches(wikistats.pair_counts(each.file))):
                kept = compress(rows, selection.has(row[1] for row in rows))
                forms.append(hashes_of([form.encode() for form, _, _ in kept]))
            bar.finish(each.file)
    selection.forms = distinct(np.concatenate(forms)) if pairs else None
    return selection


def _link_counts(table: Input) -> Iterator[tuple[str, int]]:
    if table.kind == wikistats.URI_COUNTS:
        return wikistats.in_link_counts(table.file)
    return ((entity, count) for _, entity, count in wikistats.pair_counts(table.file))


def _may_hold(each: Input, predicates: frozenset[bytes]) -> bool:
    """Tell whether a file may use some predicates. A dump that DBpedia named is judged by its first lines."""
    file = each.file
    if each.syntax != DUMP or file.is_small or not _PUBLISHED_NAME.search(file.path.name):
        return True
    return any(predicate in file.head for predicate in predicates)
