"""CSV for spreadsheets: the input's columns, then ours. No cell becomes a formula."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from lodlink.core.document import Document, Mention, Opinion
from lodlink.core.errors import LimitError
from lodlink.core.spreadsheet import csv_lines
from lodlink.documents.output import WriteOptions, Writer
from lodlink.documents.records import Fields

_DOCUMENT_COLUMNS = (
    "text_language",
    "polarity",
    "mentions",
    "entities",
    "confidences",
    "entity_polarities",
    "labels",
    "wikipedia",
    "wikidata",
)
_MENTION_COLUMNS = (
    "start",
    "end",
    "mention",
    "entity",
    "confidence",
    "type",
    "polarity",
    "label",
    "wikipedia",
    "wikidata",
)
_MOST_REPEATED_BYTES = 64 << 20
_BETWEEN_ITEMS = " | "


def input_cells(document: Document) -> dict[str, Any]:
    """Return a row's own cells, or the like for any other document."""
    fields = document.origin if isinstance(document.origin, Fields) else Fields({})
    if fields.text_column is not None:
        return fields.values
    own = {"id": document.id, "date": document.date, "url": document.url, "text": document.text}
    return own | {f"input_{key}" if key in own else key: value for key, value in fields.values.items()}


def columns_of(documents: Iterable[Document], rows: str) -> tuple[str, ...]:
    """Return the input's columns. A long text is not repeated for each of its mentions."""
    columns: dict[str, None] = {}
    for document in documents:
        text_column = getattr(document.origin, "text_column", None) or "text"
        columns |= {name: None for name in input_cells(document) if rows == "document" or name != text_column}
    return tuple(columns)


def table_writer(options: WriteOptions) -> Writer:
    by_mention = options.rows == "mention"
    taken = {name.casefold() for name in options.columns}
    ours = [_unused(name, taken) for name in (_MENTION_COLUMNS if by_mention else _DOCUMENT_COLUMNS)]

    def write(document: Document) -> bytes:
        cells = input_cells(document)
        kept = [cells.get(name) for name in options.columns]
        if not by_mention:
            return _lines([kept + _document_cells(document)])
        if len(_lines([kept])) * len(document.mentions) > _MOST_REPEATED_BYTES:
            raise LimitError(
                f"repeating the other cells for each mention takes over {_MOST_REPEATED_BYTES >> 20} MiB; "
                "ask for a row a document"
            )
        rows = [_mention_cells(mention) for mention in document.mentions] or [[None] * len(ours)]
        return _lines(kept + row for row in rows)

    return Writer(write, _lines([[*options.columns, *ours]]))


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name = f"lodlink_{name}"
    return name


def _document_cells(document: Document) -> list[Any]:
    mentions, join = document.mentions, _BETWEEN_ITEMS.join
    return [
        document.language,
        _polarity(document.opinion),
        join([mention.text for mention in mentions]),
        join([_entity(mention) for mention in mentions]),
        join([f"{mention.confidence:.4f}" for mention in mentions]),
        _listed([_polarity(mention.opinion) for mention in mentions]),
        _listed([mention.label for mention in mentions]),
        _listed([mention.wikipedia for mention in mentions]),
        _listed([mention.wikidata for mention in mentions]),
    ]


def _mention_cells(mention: Mention) -> list[Any]:
    return [
        mention.start,
        mention.end,
        mention.text,
        _entity(mention),
        f"{mention.confidence:.4f}",
        mention.types[0] if mention.types else None,
        _polarity(mention.opinion),
        mention.label,
        mention.wikipedia,
        mention.wikidata,
    ]


def _listed(values: Sequence[str | None]) -> str:
    """Join a value for each mention, so that a row's lists line up. With none known, the cell is empty."""
    return _BETWEEN_ITEMS.join([value or "" for value in values]) if any(values) else ""


def _entity(mention: Mention) -> str:
    return mention.iri or ("NIL" if mention.is_decided else "")


def _polarity(opinion: Opinion | None) -> str:
    return f"{opinion.polarity:.4f}" if opinion else ""


def _lines(rows: Iterable[list[Any]]) -> bytes:
    return csv_lines(map(_cell, row) for row in rows).encode()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
