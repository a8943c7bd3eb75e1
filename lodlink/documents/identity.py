"""Gives distinct records distinct ids. Under one IRI their spans would mix, or one would be lost."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

import xxhash

from lodlink.core.document import Document
from lodlink.documents.output import content_hash
from lodlink.documents.records import Fields, Record

_SUFFIX_LENGTH = 12
_DOCUMENT_COLUMNS = frozenset(("id", "language", "date", "url"))


def with_distinct_ids(
    records: Iterable[Record], is_kept: Callable[[str], bool] | None = None
) -> Iterator[Record]:
    """Rename each document that would have the name of an earlier one, by adding `~` and a suffix.

    A record that has an id and equals an earlier one in everything is that document again. Without an
    id, every record is a document of its own. The same input always gets the same ids.

    `is_kept` tells whether a document is kept under an id, and is given when the records are to be kept.
    """
    renamed = 0
    with closing(_UsedIds()) as used:
        for record in records:
            document = record.content
            if isinstance(document, Document):
                id_ = _given_id(document, used) if document.id else _new_id(document, used, is_kept)
                if id_ != document.id:
                    record = record._replace(content=document._replace(id=id_))
                    renamed += bool(document.id)
            yield record
    if renamed:
        logging.getLogger("lodlink").warning("Repeated ids were given a suffix after ~: %d.", renamed)


class _UsedIds:
    """The ids of one input so far. A database with no name spills to disk, which keeps memory constant."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE used (id PRIMARY KEY, content, details, uses) WITHOUT ROWID")

    def use(self, id_: str, content: str, details: str = "") -> tuple[str, str, int]:
        """Count a use of an id. Return the two hashes of its first record, and the count."""
        statement = (
            "INSERT INTO used VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1 "
            "RETURNING content, details, uses"
        )
        return self._database.execute(statement, (id_, content, details)).fetchone()

    def __contains__(self, id_: str) -> bool:
        return self._database.execute("SELECT 1 FROM used WHERE id = ?", (id_,)).fetchone() is not None

    def close(self) -> None:
        self._database.close()


def _given_id(document: Document, used: _UsedIds) -> str:
    """Return a document's id, with a hash of what differs if another record has that id."""
    id_, content = str(document.id), content_hash(document)
    spans = [(mention.start, mention.end, mention.iri) for mention in document.mentions]
    details = _suffix(content, _other_columns(document), spans)
    while (first := used.use(id_, content, details))[:2] != (content, details):
        id_ += f"~{details if first[0] == content else content[:_SUFFIX_LENGTH]}"
    return id_


def _new_id(document: Document, used: _UsedIds, is_kept: Callable[[str], bool] | None) -> str | None:
    """Return an id for a document that has none, or None if the hash of its content will do."""
    id_ = content = content_hash(document)
    # Kept records meet those of other inputs, from which only their other columns may tell them apart.
    if is_kept and (columns := _other_columns(document)):
        id_ += f"~{_suffix(content, columns)}"
        # Earlier releases kept such a record under the hash alone, and it must not be kept twice.
        if content not in used and is_kept(content) and not is_kept(id_):
            used.use(content, content)
            used.use(id_, content)
            return None
    while (uses := used.use(id_, content)[2]) > 1:
        id_ += f"~{uses}"
    return None if id_ == content else id_


def _other_columns(document: Document) -> list[tuple[str, str]]:
    """Return what a row or an object holds besides its document, spelled alike for CSV and JSON."""
    if not isinstance(document.origin, Fields):
        return []
    return sorted(
        (name, str(value))
        for name, value in document.origin.values.items()
        if name != document.origin.text_column
        and name.casefold() not in _DOCUMENT_COLUMNS
        and value not in (None, "")
    )


def _suffix(*parts: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(parts).encode())[:_SUFFIX_LENGTH]
