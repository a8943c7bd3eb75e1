"""Reads the records of a corpus, and adds hashtags' definitions, profiles and linked pages to posts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import xxhash

from lodlink.core.document import Document
from lodlink.core.settings import Settings
from lodlink.corpus.job import Batch
from lodlink.documents.expansion.files import expand, read_hashtags, read_profiles
from lodlink.documents.readers.detection import FORMAT_OF_SUFFIX, suffix_of
from lodlink.documents.readers.files import STANDARD_INPUT, read_file
from lodlink.documents.records import ReadOptions, Record
from lodlink.documents.writers.table import columns_of


@dataclass(frozen=True)
class Expansions:
    """Where the expansions of posts come from, besides the posts themselves."""

    hashtags: Path | None = None
    profiles: Path | None = None
    fetch_pages: bool = False


@dataclass(frozen=True)
class Corpus:
    """The files of a job, and how to read them."""

    files: Sequence[Path]
    reading: ReadOptions = field(default_factory=ReadOptions)
    expansions: Expansions = field(default_factory=Expansions)

    def records(self) -> Iterator[Record]:
        for file in self.files:
            yield from read_file(file, self.reading)

    def fingerprint(self) -> str | None:
        """Return a hash that changes when the input does, or None for a pipe, which cannot be read twice."""
        digest = xxhash.xxh3_128(repr((self.reading, self.expansions)).encode())
        for file in filter(None, (*self.files, self.expansions.hashtags, self.expansions.profiles)):
            if not _can_be_read_again(file):
                return None
            status = file.stat()
            digest.update(repr((file, status.st_size, status.st_mtime_ns)).encode())
        return digest.hexdigest()

    def columns(self, first_batch: Batch, rows: str) -> tuple[str, ...]:
        """Return the columns of the first records and of every table."""
        tables = [file for file in self.files[1:] if self._is_table(file) and _can_be_read_again(file)]
        heads = [record for file in tables for record in islice(read_file(file, self.reading), 100)]
        return columns_of(documents_of(first_batch + heads), rows)

    def _is_table(self, file: Path) -> bool:
        return (self.reading.format or FORMAT_OF_SUFFIX.get(suffix_of(file.name))) == "csv"


def _can_be_read_again(file: Path) -> bool:
    return str(file) != STANDARD_INPUT and file.is_file()


def documents_of(batch: Batch) -> list[Document]:
    return [record.content for record in batch if isinstance(record.content, Document)]


class Expander:
    """Adds expansions in the main process, so that workers need neither the files nor the network."""

    def __init__(self, expansions: Expansions, settings: Settings) -> None:
        self._hashtags = read_hashtags(expansions.hashtags) if expansions.hashtags else {}
        self._profiles = read_profiles(expansions.profiles) if expansions.profiles else {}
        self.pages = None
        if expansions.fetch_pages:
            from lodlink.documents.expansion.pages import PageExpander

            self.pages = PageExpander(settings)

    def expand(self, batches: Iterable[Batch]) -> Iterable[Batch]:
        return map(self._expand, batches) if self._hashtags or self._profiles or self.pages else batches

    def _expand(self, batch: Batch) -> Batch:
        documents = [expand(document, self._hashtags, self._profiles) for document in documents_of(batch)]
        expanded = iter(self.pages.expand(documents) if self.pages else documents)
        return [r._replace(content=next(expanded)) if isinstance(r.content, Document) else r for r in batch]
