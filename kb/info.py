"""What a knowledge base holds, in figures that need no scan of the store."""

from dataclasses import dataclass

from lodlink.kb.store.catalogue import Source
from lodlink.kb.store.knowledge_base import FORMAT, KnowledgeBase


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
    """Return the summary."""
    generation = kb.current()
    catalogue = generation.catalogue
    size = sum(path.stat().st_blocks * 512 for path in generation.folder.rglob("*") if path.is_file())
    return Info(
        str(kb.folder), kb.is_starter, FORMAT, generation.number, catalogue.published, size,
        catalogue.edited, list(catalogue.sources.values()),
    )  # fmt: skip
