"""Split delimited text into rows: find its separator and header, and keep stray quotes from joining rows."""

import csv
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

SEPARATORS = (",", ";", "\t", "|")
SPACES = " "
"""As a separator, any run of white space."""
HEADER_LINES = 30
"""A header is looked for in so many lines, as a title may stand above it."""

_USUAL_SHARE = 0.7
# How a line shows each separator, in the order in which they are tried.
_SIGNS = [
    (separator, re.compile(pattern, re.IGNORECASE))
    for separator, pattern in (
        ("\t", "\t"),
        (";", ";"),
        # "good 0,5" has a decimal comma, and "gut|ADJX 0.37" a tag.
        (SPACES, r"^[^,]*[^\s,|] +[-+−]?\d+(?:[.,]\d+)?(?:\s|$)"),
        (",", ","),
        ("|", r"\|"),
        (SPACES, r"\S +(?:\S*[\d=]|(?:positive?|negative?|neutral|pos|neg|neu)\b)"),
    )
]
_MOST_READINGS = 4
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d]")


class Dialect(NamedTuple):
    """How a table parts its cells."""

    separator: str
    is_spaced: bool = False
    """A space follows each separator, as in a table typed by hand."""


class Row(NamedTuple):
    """The cells of a row, and the lines that hold them, counted from 1."""

    line: int
    cells: list[str]
    line_count: int = 1
    is_misquoted: bool = False
    """A quote opens a cell and does not close it properly, so the cells are only a best guess."""


class Header(NamedTuple):
    """The row that names a table's columns."""

    cells: list[str]
    dialect: Dialect
    last_line: int


def find_header(lines: Sequence[str], is_header: Callable[[list[list[str]], int], bool]) -> Header | None:
    """Return the header among a table's first lines, under whichever separator gives one.

    `is_header` gets the cells of all these rows, and the position of the one in question.
    """
    head, found = lines[:HEADER_LINES], []
    text = "".join(head)
    for separator in [mark for mark in SEPARATORS if mark == "," or mark in text]:
        rows = list(split_rows(head, Dialect(separator, is_spaced=True)))
        table = [[cell.strip() for cell in row.cells] for row in rows]
        for position, row in enumerate(rows):
            if is_header(table, position):
                last_line = row.line + row.line_count - 1
                dialect = Dialect(separator, f"{separator} " in head[last_line - 1])
                found.append(Header(table[position], dialect, last_line))
    # A title may be a lone word such as "Review": the header is the first row that names more.
    return min(found, key=lambda header: (sum(map(bool, header.cells)) < 2, header.last_line), default=None)


def usual_separator(lines: Sequence[str], separators: Sequence[str] = SEPARATORS) -> str:
    """Return the separator that most lines have, for a table with no known header. The default is a tab."""
    # A title may come first.
    body = lines[min(len(lines) // 2, 20) :]
    for separator, sign in _SIGNS:
        if separator in separators and sum(bool(sign.search(x)) for x in body) >= _USUAL_SHARE * len(body):
            return separator
    return "\t"


def split_rows(
    lines: Iterable[str],
    dialect: Dialect,
    width: int | None = None,
    *,
    first_line: int = 1,
    longest_row: int = sys.maxsize,
    is_comment: Callable[[str], object] | None = None,
    has_line_breaks: bool = True,
) -> Iterator[Row]:
    """Yield the rows of lines that still have their line ends. `width` is how many columns there are.

    A quoted cell may hold line breaks, unless `has_line_breaks` is off. But where the lines between two
    quotes look like rows of the table, the quotes are strays, and each line is a row. A quote that is still
    open after `longest_row` characters counts as never closed.
    """
    separator, is_spaced = dialect
    split_at = None if separator == SPACES else separator
    opening = re.compile(f'(?:^|{re.escape(separator)}){" *" if is_spaced else ""}"').search
    source = _Lines(lines, longest_row)
    csv.field_size_limit(max(csv.field_size_limit(), min(longest_row, 2**31 - 1)))
    reader = csv.reader(
        source, delimiter=separator, skipinitialspace=is_spaced and bool(split_at), strict=True
    )
    number, line_above = first_line, ""
    for line in source.row_starts():
        if is_comment and is_comment(line):
            number += 1
            continue
        if '"' not in line or not opening(line):
            cells = line.rstrip("\r\n").split(split_at)
            if is_spaced:
                cells = [cell.lstrip(" ") for cell in cells]
            # Calling `Row` would cost as much as splitting the line.
            yield tuple.__new__(Row, (number, cells, 1, False))
            number, line_above = number + 1, line
            continue
        if not split_at or not has_line_breaks:
            yield _row_of_one_line(number, line, dialect)
            number += 1
            continue
        source.start_row(line)
        try:
            cells = next(reader)
        except csv.Error:
            cells = []
        taken = source.of_row
        if cells and not _has_stray_quotes(taken, cells, dialect, width, line_above):
            yield tuple.__new__(Row, (number, cells, len(taken), False))
            number, line_above = number + len(taken), taken[-1]
            continue
        if source.give_back_all_but_first():
            row = _row_of_one_line(number, line, dialect)
            if source.is_too_long and not _look_like_rows(taken, dialect, width or len(row.cells), True):
                row = row._replace(is_misquoted=True)
        else:
            row = _row_of_one_line(number, line, dialect)._replace(line_count=len(taken), is_misquoted=True)
        yield row
        number, line_above = number + row.line_count, taken[row.line_count - 1]


class _Lines:
    """Lines that can be read again, so that a stray quote costs one row and not all that it swallowed."""

    def __init__(self, lines: Iterable[str], longest_row: int) -> None:
        self._lines = iter(lines)
        self._longest_row = longest_row
        self._again: deque[str] = deque()
        # Lines that may yet be read again. Without a bound, a file of stray quotes takes quadratic time.
        self._allowance = 0
        self._first: str | None = None
        self._size = 0
        self.of_row: list[str] = []

    def row_starts(self) -> Iterator[str]:
        """Yield each line that no quoted cell has taken."""
        for line in self._lines:
            self._allowance += _MOST_READINGS
            yield line
            while self._again:
                yield self._again.popleft()

    def start_row(self, line: str) -> None:
        """Give the CSV reader this line next, and after it as many as it asks for."""
        self._first, self._size, self.of_row = line, len(line), [line]

    @property
    def is_too_long(self) -> bool:
        return self._size > self._longest_row

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self._first is not None:
            line, self._first = self._first, None
            return line
        if self._again:
            line = self._again.popleft()
        else:
            line = next(self._lines)
            self._allowance += _MOST_READINGS
        self._size += len(line)
        self.of_row.append(line)
        if self.is_too_long:
            raise StopIteration
        return line

    def give_back_all_but_first(self) -> bool:
        """Have the row's further lines read again. Return False if too many have been already."""
        if len(self.of_row) - 1 > self._allowance:
            return False
        self._allowance -= len(self.of_row) - 1
        self._again.extendleft(reversed(self.of_row[1:]))
        return True


def _row_of_one_line(number: int, line: str, dialect: Dialect) -> Row:
    """Read a line whose quotes do not follow the rules of CSV."""
    separator, is_spaced = dialect
    line = line.rstrip("\r\n")
    if separator not in ("\t", SPACES):
        reader = csv.reader([line], delimiter=separator, skipinitialspace=is_spaced)
        return Row(number, next(reader), is_misquoted=True)
    # Most programs that write TSV quote nothing, so there a quote is part of the text.
    return Row(number, list(map(_unquoted, line.split(None if separator == SPACES else separator))))


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(cell)) else cell


def _has_stray_quotes(
    lines: list[str], cells: list[str], dialect: Dialect, width: int | None, line_above: str
) -> bool:
    """Tell whether two quotes that belong to the text have joined cells or rows by chance."""
    if len(lines) == 1:
        return dialect.separator == "\t" and len(cells) < (width or 0) and "\t" in "".join(cells)
    # Excel ends a row with CRLF, and a line inside a cell with LF alone.
    if not lines[0].endswith("\r\n") and (lines[-1].endswith("\r\n") or line_above.endswith("\r\n")):
        return False
    row_width = min(len(cells), width or len(cells))
    joined = "".join([cell for cell in cells if "\n" in cell or "\r" in cell])
    # Two quotes in one column of different rows have the separators of a whole row between them.
    if len(cells) == row_width and len(_cell_boundary(dialect, row_width).findall(joined)) < row_width - 1:
        return False
    # Whoever doubles a quote inside a cell knows the rules.
    if '"' in joined.splitlines()[0]:
        return False
    return _look_like_rows(lines, dialect, row_width, width is not None)


def _look_like_rows(lines: list[str], dialect: Dialect, width: int, must_be_alike: bool) -> bool:
    """Tell whether most lines have the cells of a whole row and, if asked, cells of the same kinds."""
    boundary = _cell_boundary(dialect, width)
    rows = [boundary.split(line.rstrip("\r\n")) for line in lines if not line.isspace()]
    whole = [cells for cells in rows if len(cells) >= max(width, 2)]
    count = len(whole)
    if whole and must_be_alike:
        openings = (at for at, cell in enumerate(rows[0]) if cell.lstrip().startswith('"'))
        text_column = max(openings, default=0)
        count = max(
            sum(_are_alike(row, model, text_column) for row in whole) for model in (whole[0], whole[-1])
        )
    return count > max(1, len(rows) / 2)


@lru_cache(64)
def _cell_boundary(dialect: Dialect, width: int) -> re.Pattern[str]:
    """Return what parts cells, as against the punctuation of "Thanks, Ann", "Dear Ann," and "1,000"."""
    separator = re.escape(dialect.separator)
    if dialect.separator == "\t":
        return re.compile(separator)
    if dialect.is_spaced:
        return re.compile(f"{separator} ")
    return re.compile(f"{separator}(?! )" if width > 2 else rf"(?!(?<=\d),\d{{3}}\b){separator}(?! |$)")


def _are_alike(cells: list[str], model: list[str], text_column: int) -> bool:
    """Tell whether two rows have the same kind of cell in at least half of the columns beside the text."""
    matches = [
        bool(_kinds(cell) & _kinds(other))
        for column, (cell, other) in enumerate(zip(cells, model, strict=False))
        # Any cell may be left empty, but a line that begins with a separator is more likely indented.
        if column != text_column and (column == 0 or (cell and other))
    ]
    return 2 * sum(matches) >= len(matches)


def _kinds(cell: str) -> set[str]:
    """Return what a cell may be. A code such as "ada99" fits a column of either numbers or names."""
    cell = cell.strip()
    if not cell:
        return {"empty"}
    if _QUOTED.fullmatch(cell):
        return {"quoted"}
    if not _LETTER.search(cell):
        return {"number"}
    return {"number", "words"} if _DIGIT.search(cell) and " " not in cell else {"words"}
