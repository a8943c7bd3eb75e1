"""CSV in which no text becomes a formula when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable

FORMULA_SIGNS = "=+\\-@＝＋－＠"
"""What a formula can begin with, for a character class of a regular expression."""
_FORMULA = re.compile(rf"[\t\r]|\s*[{FORMULA_SIGNS}]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:[.,][0-9]+)*(?:[eE][+-]?[0-9]+)?%?")


def is_formula(cell: str) -> bool:
    """Tell whether a spreadsheet would run a cell. A signed number is no formula."""
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def csv_lines(rows: Iterable[Iterable[str]]) -> str:
    """Return rows as CSV, with a `'` before each cell that would be a formula."""
    buffer = io.StringIO(newline="")
    # Every cell is quoted, so that a spreadsheet which splits at semicolons finds no formula after one.
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    writer.writerows([f"'{cell}" if is_formula(cell) else cell for cell in row] for row in rows)
    return buffer.getvalue()
