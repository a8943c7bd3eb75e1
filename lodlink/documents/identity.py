"""Distinct names for distinct documents. Under one IRI their spans would mix, or one would be lost."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from lodlink.core.document import Document
from lodlink.documents.readers.records import Record
from lodlink.documents.writers.writer import content_hash


def with_distinct_ids(records: Iterable[Record]) -> Iterator[Record]:
    """Add `~` and a hash to the id of a document whose id an earlier, different document has."""
    renamed = 0
    # A database with no name spills to a temporary file, which keeps memory constant.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE name (id PRIMARY KEY, content) WITHOUT ROWID")
        first_content = "INSERT INTO name VALUES (?, ?) ON CONFLICT DO UPDATE SET id = id RETURNING content"
        for record in records:
            document = record.content
            if isinstance(document, Document) and document.id is not None:
                content = content_hash(document)
                if seen.execute(first_content, (document.id, content)).fetchone()[0] != content:
                    record = record._replace(content=document._replace(id=f"{document.id}~{content[:12]}"))
                    renamed += 1
            yield record
    if renamed:
        logging.getLogger("lodlink").warning("Repeated ids were given a suffix after ~: %d.", renamed)
