"""Results as a table, for reading on a terminal."""

import re
from collections.abc import Mapping

from lodlink.core.columns import aligned
from lodlink.ontology.vocab import XSD

_DOUBLE = re.compile(rf'"([-0-9.E]+)"\^\^<{re.escape(XSD)}(?:double|float)>')


def as_table(tsv: str, prefixes: Mapping[str, str]) -> str:
    """Lay out TSV results with prefixed names and bare numbers."""
    lines = tsv.removesuffix("\n").split("\n")
    return aligned([_shortened(cell, prefixes) for cell in line.split("\t")] for line in lines) + "\n"


def _shortened(cell: str, prefixes: Mapping[str, str]) -> str:
    if number := _DOUBLE.fullmatch(cell):
        return number[1]
    for prefix, namespace in prefixes.items():
        if cell.startswith("<") and cell.startswith(namespace, 1):
            return f"{prefix}:{cell[len(namespace) + 1 : -1]}"
    return cell
