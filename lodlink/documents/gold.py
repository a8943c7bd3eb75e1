"""Gold corpora, in JSON Lines, NIF or GATE XML."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.documents.nif.reader import NifOrigin
from lodlink.documents.readers.files import list_files, read_file
from lodlink.documents.records import Fields, Record


class Gold(NamedTuple):
    document: Document
    """Its mentions are the right answers. An `iri` of None is NIL."""
    ignored: tuple[tuple[int, int], ...] = ()
    """Spans whose entity is unknown. They are not among the mentions."""
    entities: tuple[str, ...] | None = None
    """The right answers, where a corpus gives them without spans."""


def read_gold(path: Path | str) -> Iterator[Gold]:
    """Yield the documents of a file or a folder. A bad record raises an error that gives its place."""
    for file in list_files([path]):
        yield from map(_gold, read_file(file))


def _gold(record: Record) -> Gold:
    document = record.document()
    values = document.origin.values if isinstance(document.origin, Fields) else {}
    try:
        ignored = tuple((int(start), int(end)) for start, end in values.get("ignored", ()))
    except (TypeError, ValueError):
        raise InputError(f'{record.place}: "ignored" must be a list of [start, end]') from None
    entities = values.get("entities")
    if entities is not None and not (
        isinstance(entities, list) and all(isinstance(e, str) for e in entities)
    ):
        raise InputError(f'{record.place}: "entities" must be a list of IRIs')
    left_out = set(ignored)
    # An entity that only the corpus itself knows is NIL to a linker.
    unmatched = document.origin.unmatched if isinstance(document.origin, NifOrigin) else frozenset()
    mentions = tuple(
        mention._replace(iri=None) if mention.iri in unmatched else mention
        for mention in document.mentions
        if (mention.start, mention.end) not in left_out
    )
    return Gold(
        document._replace(mentions=mentions, origin=None),
        ignored,
        None if entities is None else tuple(entities),
    )
