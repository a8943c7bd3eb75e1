"""Annotated documents as a pandas data frame."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from lodlink.core.document import Document, Mention
from lodlink.core.errors import LodlinkError

if TYPE_CHECKING:
    import pandas

_COLUMNS = {
    "document": "int64", "id": "string", "start": "int64", "end": "int64", "text": "string", "iri": "string",
    "label": "string", "confidence": "float64", "type": "string", "polarity": "float64",
    "wikipedia": "string", "wikidata": "string",
}  # fmt: skip


def mention_table(documents: Document | Iterable[Document]) -> "pandas.DataFrame":
    """Return a data frame with a row for each mention.

    The column `document` is the position of the mention's document among `documents`, from 0, and `type` is
    the entity's most specific class.
    """
    try:
        import pandas
    except ImportError:
        raise LodlinkError("mention_table needs pandas: install it with `pip install pandas`") from None
    numbered = enumerate([documents] if isinstance(documents, Document) else documents)
    rows = [(number, each.id, *_cells(mention)) for number, each in numbered for mention in each.mentions]
    return pandas.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _cells(mention: Mention) -> tuple[object, ...]:
    return (
        mention.start,
        mention.end,
        mention.text,
        mention.iri,
        mention.label,
        mention.confidence,
        mention.types[0] if mention.types else None,
        mention.opinion.polarity if mention.opinion else None,
        mention.wikipedia,
        mention.wikidata,
    )
