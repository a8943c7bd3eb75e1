"""Results as a table, for reading on a terminal."""

from collections.abc import Mapping

from lodlink.core.columns import aligned


def as_table(tsv: str, prefixes: Mapping[str, str]) -> str:
    """Lay out TSV results with prefixed names."""
    lines = tsv.removesuffix("\n").split("\n")
    return aligned([_prefixed(cell, prefixes) for cell in line.split("\t")] for line in lines) + "\n"


def _prefixed(cell: str, prefixes: Mapping[str, str]) -> str:
    for prefix, namespace in prefixes.items():
        if cell.startswith("<") and cell.startswith(namespace, 1):
            return f"{prefix}:{cell[len(namespace) + 1 : -1]}"
    return cell
