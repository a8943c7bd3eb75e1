"""The lines of a lexicon or gold file as rows of cells, whatever separates them."""

import csv
import re
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from lodlink.core.errors import InputError
from lodlink.core.files import open_binary

NUMBER = r"[-+−]?(?:\d{1,30}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?"
SAMPLE_ROWS = 300
UNDECODED = "\ufffd"

# "%)", "#fail" and ";)" are words; a comment's mark is followed by a space or by itself.
_COMMENT = re.compile(r"[#%;](?:[#%; ]|$)|#\t\D|#\t*$|sep=.$")
_FORMULA = re.compile(r"'*[-=+@#%;]")
_NOT_PLAIN = ("\n#", "\n%", "\n;", "\n'", "\t'", ";'", ",'", '"', UNDECODED)
_SEPARATORS = [
    (separator, re.compile(pattern, re.IGNORECASE))
    for separator, pattern in (
        ("\t", "\t"),
        (";", ";"),
        # "good 0,5" has a decimal comma, and "gut|ADJX 0.37" a tag.
        (None, r"^[^,]*[^\s,|] +[-+−]?\d+(?:[.,]\d+)?(?:\s|$)"),
        (",", ","),
        ("|", r"\|"),
        (None, r"\S +(?:\S*[\d=]|(?:positive?|negative?|neutral|pos|neg|neu)\b)"),
    )
]
_LINE_END = re.compile(r"\r\n?")


class Row(NamedTuple):
    line: int
    cells: list[str]


def parse_number(cell: str) -> float:
    """Read a cell that matches `NUMBER`."""
    return float(cell.replace(",", ".").replace("−", "-"))


def parse_numbers(cells: list[str]) -> list[float] | None:
    """Read a column of plain decimal numbers at once, or return None if a cell is anything else."""
    text = "\n".join(cells)
    if re.search(r"[^-+.,0-9\n]", text) or max(map(len, cells)) > 30:
        return None
    try:
        return list(map(float, text.replace(",", ".").split("\n")))
    except ValueError:
        return None


def protect_cell(text: str) -> str:
    """Keep a spreadsheet from taking the emoticon `=D` for a formula, and a reader `;;` for a comment."""
    return "'" + text if _FORMULA.match(text) else text


def unprotect_cell(cell: str) -> str:
    """Undo `protect_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def decode(data: bytes) -> str:
    """Return UTF-8 as text. Other bytes become `UNDECODED`, so that a reader can name their line."""
    return data.decode("utf-8-sig", "replace")


def read_text(path: Path) -> str:
    """Return the text of a plain or compressed file."""
    with open_binary(path) as file:
        text = decode(file.read())
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as a UTF-8 text or CSV file")
    return text


def split_rows(text: str) -> list[Row]:
    """Return the rows of a text, without comments, empty rows and empty cells at the end of a row."""
    lines = [
        (number, line)
        for number, line in enumerate(_LINE_END.sub("\n", text).split("\n"), 1)
        if line and (line[0] not in "#%;s" or not _COMMENT.match(line))
    ]
    # A title may come first.
    separator = _separator([line for _, line in lines[min(len(lines) // 2, 20) : SAMPLE_ROWS]])
    rows = []
    for number, line in lines:
        cells = _split_quoted(line, separator) if '"' in line else line.split(separator)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def split_columns(text: str, first: Row) -> list[list[str]] | None:
    """Return the columns from a row on, if the rows are all alike and plain. It is several times faster."""
    lines = _LINE_END.sub("\n", text).rstrip("\n").split("\n")[first.line - 1 :]
    width = len(first.cells)
    separator = next((mark for mark in "\t;," if lines[0].split(mark) == first.cells), None)
    body = "\n" + "\n".join(lines)
    if (
        separator is None
        or any(mark in body for mark in _NOT_PLAIN)
        or set(map(str.count, lines, repeat(separator))) != {width - 1}
    ):
        return None
    cells = body[1:].replace("\n", separator).split(separator)
    return [list(map(str.strip, cells[column::width])) for column in range(width)]


def _separator(lines: list[str]) -> str | None:
    """Return the separator that most lines have. None stands for spaces, and a list of words has tabs."""
    for separator, pattern in _SEPARATORS:
        if sum(pattern.search(line) is not None for line in lines) >= 0.7 * len(lines):
            return separator
    return "\t"


def _split_quoted(line: str, separator: str | None) -> list[str]:
    if separator in ("\t", None) or len(line) > csv.field_size_limit():
        # Lexicons list the quotation mark itself as a word, so a lone one opens nothing.
        return [_unquote(cell) for cell in line.split(separator)]
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
