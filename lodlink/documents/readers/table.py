"""CSV and TSV as spreadsheets save them: any usual separator, and perhaps a title above the header."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO, NamedTuple, TextIO

from lodlink.core import tables
from lodlink.core.document import Document
from lodlink.core.errors import InputError, LimitError, LodlinkError
from lodlink.documents.records import (
    TEXT_NAMES,
    Fields,
    ReadOptions,
    Record,
    language_code,
    too_large,
)

_NOT_UTF8 = re.compile("[\udc80-\udcff]")

_notices = logging.getLogger("lodlink")


class Columns(NamedTuple):
    """The names of a table's columns, made distinct, and which of them the caller asked for."""

    names: list[str]
    wanted: str


class NamedRow(NamedTuple):
    """A row's cells by the names of their columns, or what is wrong with the row."""

    line: int
    cells: dict[str, str] | LodlinkError


def read_table(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield a record for each row that is not empty."""
    wanted = (options.text_column,) if options.text_column else TEXT_NAMES
    columns, rows = read_rows(
        stream, name, wanted, options, "name the text's column with --text-column, or text_column over HTTP"
    )
    names = {column.casefold(): column for column in columns.names}
    id_, language, date, url = (names.get(key, "") for key in ("id", "language", "date", "url"))
    for line, cells in rows:
        if isinstance(cells, LodlinkError):
            yield Record(f"{name}, line {line}", cells)
            continue
        document = Document(
            cells[columns.wanted],
            cells.get(id_, "").strip() or None,
            language_code(cells.get(language)),
            cells.get(date, "").strip() or None,
            cells.get(url, "").strip() or None,
            origin=Fields(cells, columns.wanted),
        )
        yield Record(f"{name}, line {line}", document)


def read_rows(
    stream: BinaryIO, name: str, wanted: Sequence[str], options: ReadOptions, advice: str
) -> tuple[Columns, Iterator[NamedRow]]:
    """Find the header, which is the row that names one of the wanted columns, and read the rows below it.

    `advice` ends the error message for a table without such a header.
    """
    # Bytes that are not UTF-8 spoil their own row only.
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
    lines = _bounded_lines(text, options)
    head = list(islice(lines, tables.HEADER_LINES))
    header, columns = _find_header(head, wanted, advice)
    rows = tables.split_rows(
        chain(head[header.last_line :], lines),
        header.dialect,
        len(columns.names),
        first_line=header.last_line + 1,
        longest_row=options.max_record_bytes,
    )
    return columns, _named_rows(rows, name, header, columns)


def _bounded_lines(text: TextIO, options: ReadOptions) -> Iterator[str]:
    while line := text.readline(options.max_record_bytes + 1):
        if len(line) > options.max_record_bytes:
            raise too_large(options)
        yield line


def _find_header(head: list[str], wanted: Sequence[str], advice: str) -> tuple[tables.Header, Columns]:
    ranks = {name.strip().casefold(): rank for rank, name in enumerate(wanted)}

    def is_header(table: list[list[str]], position: int) -> bool:
        named = [column for column, cell in enumerate(table[position]) if cell.casefold() in ranks]
        return bool(named) and not (wanted is TEXT_NAMES and _holds_labels(table, position, named))

    header = tables.find_header(head, is_header)
    if header is None:
        rows = tables.split_rows(head, tables.Dialect(tables.usual_separator(head), is_spaced=True))
        widest = max((row.cells for row in rows), key=len, default=[])
        found = ", ".join(repr(cell.strip()[:40]) for cell in widest[:20])
        raise InputError(
            f"no column is called {wanted[0]!r} in the first {tables.HEADER_LINES} lines "
            f"(found: {found or 'nothing'}); {advice}"
        )
    if _NOT_UTF8.search("".join(header.cells)):
        raise InputError(f"line {header.last_line} is not UTF-8; save the file as CSV UTF-8")
    cells = header.cells.copy()
    while not cells[-1]:
        cells.pop()
    names = _distinct(cells)
    return header, Columns(names, min(names, key=lambda name: ranks.get(name.casefold(), len(wanted))))


def _holds_labels(table: list[list[str]], position: int, columns: list[int]) -> bool:
    """Tell whether a cell such as "comment" is a value in a column of labels, and not a column's name.

    It is if a row as wide stands above it, and the cells below it are single words.
    """
    filled = [sum(map(bool, cells)) for cells in table]
    below = (cells[column] for cells in table[position + 1 :] for column in columns if column < len(cells))
    return 1 < filled[position] <= max(filled[:position], default=0) and not any(" " in c for c in below)


def _distinct(names: list[str]) -> list[str]:
    counts: Counter[str] = Counter()
    distinct = []
    for position, name in enumerate(names, 1):
        counts[name.casefold()] += 1
        is_new = name and counts[name.casefold()] == 1
        distinct.append(name if is_new else f"{name} (column {position})".lstrip())
    return distinct


def _named_rows(
    rows: Iterator[tables.Row], name: str, header: tables.Header, columns: Columns
) -> Iterator[NamedRow]:
    # With one column, nothing tells a cell of several lines from rows between two stray quotes.
    is_notice_due = True
    line, line_count = header.last_line, 1
    try:
        for line, cells, line_count, is_misquoted in rows:
            if is_misquoted:
                extent = f" within {line_count} lines" if line_count > 1 else ""
                problem = f'a quoted cell is not closed{extent}; write a " inside a cell as ""'
                yield NamedRow(line, InputError(problem))
            elif (joined := "".join(cells)).strip():
                if line_count > 1 and len(cells) == 1 and is_notice_due:
                    is_notice_due = False
                    _note_joined_lines(name, line, line_count)
                yield NamedRow(line, _named(cells, joined, header.dialect.separator, columns))
    except LimitError as error:
        yield NamedRow(line + line_count, LimitError(f"{error}, and the rest of the table is not read"))


def _note_joined_lines(name: str, line: int, line_count: int) -> None:
    _notices.warning(
        "%s: lines %d to %d stand between two quotes, and are read as one text, as are any more such. "
        "If each line is a text, use --input-format lines.",
        name,
        line,
        line + line_count - 1,
    )


def _named(cells: list[str], joined: str, separator: str, columns: Columns) -> dict[str, str] | InputError:
    width = len(columns.names)
    if not joined.isascii() and _NOT_UTF8.search(joined):
        return InputError("not UTF-8; save the file as CSV UTF-8")
    if width == 1:
        # With no other column to part it from, a comma is part of the text.
        return {columns.wanted: separator.join(cells) if any(cells[1:]) else cells[0]}
    if "".join(cells[width:]).strip():
        return InputError(
            f"{len(cells)} cells under a header of {width}; quote any cell that holds {separator!r}"
        )
    return dict(zip(columns.names, cells + [""] * (width - len(cells)), strict=False))
