"""Publishes, unpublishes and deletes kept documents, as `lodlink documents` does."""

from collections.abc import Iterable

from lodlink.core.errors import InputError
from lodlink.kb.kept import managing
from lodlink.kb.store.knowledge_base import KnowledgeBase

Ids = str | Iterable[str] | None


def publish(kb: KnowledgeBase, ids: Ids = None, *, collection: str | None = None, all: bool = False) -> int:
    """Let anyone read documents, and return their number.

    Name them by `ids`, by a `collection`, by `ids` within a `collection`, or by `all`.
    """
    return managing.publish(kb, _chosen(kb, ids, collection, all), collection=collection)


def unpublish(kb: KnowledgeBase, ids: Ids = None, *, collection: str | None = None, all: bool = False) -> int:
    """Make documents private again, and return their number. Name them as for `publish`."""
    return managing.unpublish(kb, _chosen(kb, ids, collection, all), collection=collection)


def delete(kb: KnowledgeBase, ids: Ids = None, *, collection: str | None = None, all: bool = False) -> int:
    """Delete documents and erase them from disk, and return their number. Name them as for `publish`."""
    return managing.delete(kb, _chosen(kb, ids, collection, all), collection=collection)


def _chosen(kb: KnowledgeBase, ids: Ids, collection: str | None, everything: bool) -> list[str] | None:
    """An id that is None by mistake must not stand for every document."""
    is_named = ids is not None
    if (is_named and everything) or not (is_named or everything or collection):
        raise InputError("Name the documents by their ids, by a collection, or all of them.")
    kb.require_stored()
    return None if ids is None else [ids] if isinstance(ids, str) else list(ids)
