"""Turns the items of a list, a generator or a data frame's column into documents."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real

from lodlink.core.document import Document
from lodlink.core.errors import InputError


def as_documents(texts: Iterable[object]) -> Iterator[Document]:
    """Return a document for each item. Whatever would iterate over something other than texts is refused."""
    if isinstance(texts, str | bytes | Document):
        raise InputError("annotate_many takes several texts: give a single one to annotate")
    if isinstance(texts, Mapping) or hasattr(texts, "columns"):
        raise InputError('annotate_many takes one column, such as frame["text"], or the values of a mapping')
    return (_as_document(item, position) for position, item in enumerate(texts))


def _as_document(item: object, position: int) -> Document:
    if isinstance(item, Document):
        return item
    if _is_missing(item):
        return Document("")
    # A spreadsheet's column of answers often holds a few that were read as numbers.
    if isinstance(item, str | Real):
        return Document(str(item))
    raise InputError(f"item {position} is neither a text nor a Document, but {type(item).__name__}")


def _is_missing(item: object) -> bool:
    pandas = sys.modules.get("pandas")
    is_nan = isinstance(item, Real) and item != item
    return item is None or is_nan or (pandas is not None and (item is pandas.NA or item is pandas.NaT))
