"""What a knowledge base holds, in figures that need no scan of the store, and whether it is whole."""

import os
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import RdfFormat

from lodlink.core.errors import StorageError
from lodlink.kb.store import integrity
from lodlink.kb.store.catalogue import Source
from lodlink.kb.store.knowledge_base import FORMAT, Generation, KnowledgeBase


@dataclass(frozen=True)
class Info:
    """A summary of the current generation."""

    folder: str
    is_starter: bool
    format: int
    generation: int
    published: str
    disk_bytes: int
    edited: bool
    """Whether updates or kept documents have changed the store beyond its sources."""
    sources: list[Source]


def describe(kb: KnowledgeBase) -> Info:
    """Return the knowledge base's version, size and sources."""
    generation = kb.current()
    catalogue = generation.catalogue
    size = sum(path.stat().st_blocks * 512 for path in generation.folder.rglob("*") if path.is_file())
    stored_format = FORMAT if integrity.has_checksums(generation.folder) else 1
    return Info(
        str(kb.folder), kb.is_starter, stored_format, generation.number, catalogue.published, size,
        catalogue.edited, list(catalogue.sources.values()),
    )  # fmt: skip


def check(kb: KnowledgeBase) -> list[str]:
    """Read every file, and compare it with its checksum. Return the derived files that were compiled again.

    Damage to the data itself raises `StorageError`.
    """
    if kb.is_named:
        kb.require_stored()
    folder = (generation := kb.current()).folder
    integrity.refuse_damage(folder, integrity.is_stored, thorough=True)
    if not integrity.has_checksums(folder):
        _read_whole_store(generation)
    damaged = integrity.damaged_files(folder, integrity.is_derived, thorough=True)
    if damaged or not integrity.has_checksums(folder):
        kb.refresh(from_scratch=True)
    return damaged


def _read_whole_store(generation: Generation) -> None:
    """Have RocksDB compare the store's blocks with its own checksums."""
    try:
        with Path(os.devnull).open("wb") as nowhere:
            generation.store.dump(nowhere, RdfFormat.N_QUADS)
    except (OSError, RuntimeError) as error:
        raise StorageError(f"The store in {generation.folder} is damaged: {error}") from None
