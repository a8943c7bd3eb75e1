"""Rows as aligned columns, for reading on a terminal."""

import re
from collections.abc import Callable, Iterable

_WIDEST_COLUMN = 60
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def aligned(rows: Iterable[Iterable[str]], justify: Callable[[str, int], str] = str.ljust) -> str:
    """Lay rows out, with `justify` for all but the first column. A long cell pushes its row out."""
    table = [list(map(_printable, row)) for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*table, strict=True)]
    padded = ([first.ljust(widths[0]), *map(justify, others, widths[1:])] for first, *others in table)
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _printable(cell: str) -> str:
    # A user's text must not steer the terminal.
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04X}", cell)
