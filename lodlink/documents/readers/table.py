"""CSV and TSV as spreadsheets save them: any usual separator, and perhaps a title above the header."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO, NamedTuple, TextIO

from lodlink.core.document import Document
from lodlink.core.errors import InputError, LimitError, LodlinkError
from lodlink.documents.readers.records import (
    TEXT_NAMES,
    Fields,
    ReadOptions,
    Record,
    language_code,
    too_large,
)

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_MOST_READINGS = 4
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


class Header(NamedTuple):
    names: list[str]
    wanted_column: str
    separator: str
    line_count: int
    is_spaced: bool
    """A space follows each separator, as in a table typed by hand."""


class Row(NamedTuple):
    line: int
    cells: dict[str, str] | LodlinkError


def read_table(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    wanted = (options.text_column,) if options.text_column else TEXT_NAMES
    header, rows = read_rows(
        stream, wanted, options, "name the text's column with --text-column, or text_column over HTTP"
    )
    columns = {column.casefold(): column for column in header.names}
    id_, language, date, url = (columns.get(key, "") for key in ("id", "language", "date", "url"))
    for line, cells in rows:
        if isinstance(cells, LodlinkError):
            yield Record(f"{name}, line {line}", cells)
            continue
        document = Document(
            cells[header.wanted_column],
            cells.get(id_, "").strip() or None,
            language_code(cells.get(language)),
            cells.get(date, "").strip() or None,
            cells.get(url, "").strip() or None,
            origin=Fields(cells, header.wanted_column),
        )
        yield Record(f"{name}, line {line}", document)


def read_rows(
    stream: BinaryIO, wanted: Sequence[str], options: ReadOptions, advice: str
) -> tuple[Header, Iterator[Row]]:
    """Find the header, which is the row that names one of the wanted columns, and read the rows below it."""
    csv.field_size_limit(max(csv.field_size_limit(), options.max_record_bytes))
    # Bytes that are not UTF-8 spoil their own row only.
    text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
    lines = _bounded_lines(text, options)
    head = list(islice(lines, _LINES_ABOVE_HEADER))
    header = _find_header(head, wanted, advice)
    return header, _rows(_Lines(chain(head[header.line_count :], lines), options), header)


def _bounded_lines(text: TextIO, options: ReadOptions) -> Iterator[str]:
    while line := text.readline(options.max_record_bytes + 1):
        if len(line) > options.max_record_bytes:
            raise too_large(options)
        yield line


def _find_header(head: list[str], wanted: Sequence[str], advice: str) -> Header:
    ranks = {name.strip().casefold(): rank for rank, name in enumerate(wanted)}
    widest: list[str] = []
    found = []
    for separator in _SEPARATORS:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        try:
            rows = [([cell.strip() for cell in cells], reader.line_num) for cells in reader]
        except csv.Error:
            continue
        table = [cells for cells, _ in rows]
        for position, (cells, line_count) in enumerate(rows):
            if len(cells) > len(widest):
                widest = cells
            named = [column for column, cell in enumerate(cells) if cell.casefold() in ranks]
            if named and not (wanted is TEXT_NAMES and _holds_labels(table, position, named)):
                found.append((cells, separator, line_count))
    if not found:
        columns = ", ".join(repr(cell[:40]) for cell in widest[:20])
        raise InputError(
            f"no column is called {wanted[0]!r} in the first {_LINES_ABOVE_HEADER} lines "
            f"(found: {columns or 'nothing'}); {advice}"
        )
    # A title may be a lone word such as "Review": the header is the first row that names more.
    cells, separator, line_count = min(found, key=lambda row: (sum(map(bool, row[0])) < 2, row[2]))
    if _NOT_UTF8.search("".join(cells)):
        raise InputError(f"line {line_count} is not UTF-8; save the file as CSV UTF-8")
    while not cells[-1]:
        cells.pop()
    names = _distinct(cells)
    column = min(names, key=lambda name: ranks.get(name.casefold(), len(wanted)))
    return Header(names, column, separator, line_count, f"{separator} " in head[line_count - 1])


def _holds_labels(table: list[list[str]], position: int, columns: list[int]) -> bool:
    """Tell a row whose kind is "comment" or "review" from a header: one stands above, and no text below."""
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


class _Lines:
    """Lines that can be read again, so that a stray quote costs one row and not all that it swallowed."""

    def __init__(self, lines: Iterator[str], options: ReadOptions) -> None:
        self._lines = lines
        self._options = options
        self._again: deque[str] = deque()
        self._size = 0
        # Lines that may yet be read again. Without a bound, a file of stray quotes takes quadratic time.
        self._allowance = 0
        self.of_row: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        self._allowance += 0 if self._again else _MOST_READINGS
        line = self._again.popleft() if self._again else next(self._lines)
        self._size = len(line) + (self._size if self.of_row else 0)
        self.of_row.append(line)
        if self._size > self._options.max_record_bytes:
            raise too_large(self._options)
        return line

    def keep_first_only(self) -> None:
        if len(self.of_row) - 1 <= self._allowance:
            self._allowance -= len(self.of_row) - 1
            self._again.extendleft(reversed(self.of_row[1:]))
            del self.of_row[1:]


def _rows(lines: _Lines, header: Header) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=header.is_spaced, strict=True)
    next_line = header.line_count + 1
    while True:
        lines.of_row.clear()
        cells: list[str] | LodlinkError
        try:
            cells = next(reader)
        except StopIteration:
            return
        except LimitError as error:
            yield Row(next_line, LimitError(f"{error}, and the rest of the table is not read"))
            return
        except csv.Error:
            lines.keep_first_only()
            cells = _misquoted(lines.of_row, header)
        line, next_line = next_line, next_line + len(lines.of_row)
        if isinstance(cells, LodlinkError):
            yield Row(line, cells)
        elif (joined := "".join(cells)).strip():
            yield Row(line, _named(cells, joined, header))


def _misquoted(lines: list[str], header: Header) -> list[str] | InputError:
    # Most programs that write TSV quote nothing, so there a quote is part of the text.
    if header.separator == "\t" and len(lines) == 1:
        return lines[0].rstrip("\r\n").split("\t")
    extent = f" within {len(lines)} lines" if len(lines) > 1 else ""
    return InputError(f'a quoted cell is not closed{extent}; write a " inside a cell as ""')


def _named(cells: list[str], joined: str, header: Header) -> dict[str, str] | InputError:
    width = len(header.names)
    if not joined.isascii() and _NOT_UTF8.search(joined):
        return InputError("not UTF-8; save the file as CSV UTF-8")
    if width == 1:
        # With no other column to part it from, a comma is part of the text.
        return {header.wanted_column: header.separator.join(cells) if any(cells[1:]) else cells[0]}
    if "".join(cells[width:]).strip():
        return InputError(
            f"{len(cells)} cells under a header of {width}; quote any cell that holds {header.separator!r}"
        )
    return dict(zip(header.names, cells + [""] * (width - len(cells)), strict=False))
