"""Split a lexicon or gold file into rows, and read the numbers and words in their cells."""

import io
import re
from itertools import islice, repeat
from pathlib import Path
from statistics import mode

from lodlink.core import tables
from lodlink.core.errors import InputError
from lodlink.core.files import open_binary
from lodlink.core.tables import Row
from lodlink.lexicon_rdf.readers.headers import SCORE_HEADERS, WORD_HEADERS, header_names, sentence_header

NUMBER = r"[-+−]?(?:\d{1,30}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?"
SAMPLE_ROWS = 300
UNDECODED = "\ufffd"

is_number = re.compile(NUMBER).fullmatch

# "%)", "#fail" and ";)" are words; a comment's mark is followed by a space or by itself.
_is_comment = re.compile(r"[#%;](?:[#%; \r\n]|$)|#\t\D|#\t*$|sep=.\r?$").match
_FORMULA = re.compile(r"'*[-=+@#%;]")
_NOT_PLAIN = ("\n#", "\n%", "\n;", "\n'", "\t'", ";'", ",'", '"', UNDECODED)
_SEPARATORS = (*tables.SEPARATORS, tables.SPACES)
_LINE_END = re.compile(r"\r\n?")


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


def is_lexicon_header(cells: list[str]) -> bool:
    """Tell whether a row names a column of words and one of scores."""
    names = set(header_names(cells))
    has_names = names & WORD_HEADERS and names & SCORE_HEADERS.keys()
    return bool(has_names) and not any(map(is_number, cells))


def split_rows(text: str) -> list[Row]:
    """Return the rows of a text, without comments, empty rows and empty cells at the end of a row."""
    lines = io.StringIO(text, newline="").readlines()
    sample = list(
        islice((line for line in lines if line.strip("\r\n") and not _is_comment(line)), SAMPLE_ROWS)
    )
    header = tables.find_header(sample, _is_header)
    separator = header.dialect.separator if header else tables.usual_separator(sample, _SEPARATORS)
    dialect = tables.Dialect(separator, separator not in ("\t", tables.SPACES) and f'{separator} "' in text)
    width = len(header.cells) if header else mode([line.count(separator) + 1 for line in sample] or [1])
    rows = []
    # A list of words may hold the quotation mark as one of them, but no word has a line break.
    for row in tables.split_rows(lines, dialect, width, is_comment=_is_comment, has_line_breaks=width > 1):
        cells = row.cells
        cells[:] = map(str.strip, cells)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(row)
    return rows


def split_columns(text: str, first: Row) -> list[list[str]] | None:
    """Return the columns from a row on, faster than `split_rows` can, or None if a row needs that."""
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


def _is_header(table: list[list[str]], position: int) -> bool:
    cells = table[position]
    if len(cells) < 2 or any(map(is_number, cells)):
        return False
    return is_lexicon_header(cells) or sentence_header(cells) is not None
