"""Results as aligned columns, for reading on a terminal."""

import re
from collections.abc import Mapping

_WIDEST_COLUMN = 60
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def as_table(tsv: str, prefixes: Mapping[str, str]) -> str:
    """Lay out TSV results with prefixed names. A long cell pushes its row out, and is never cut."""
    rows = [
        [_shown(cell, prefixes) for cell in line.split("\t")] for line in tsv.removesuffix("\n").split("\n")
    ]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def _shown(cell: str, prefixes: Mapping[str, str]) -> str:
    for prefix, namespace in prefixes.items():
        if cell.startswith("<") and cell.startswith(namespace, 1):
            return f"{prefix}:{cell[len(namespace) + 1 : -1]}"
    # A stored text must not steer the terminal.
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04X}", cell)
