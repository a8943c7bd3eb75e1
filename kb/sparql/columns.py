"""Prepares CSV and TSV results for a spreadsheet: columns in the query's order, and no formulas."""

import csv
import re
from collections.abc import Iterator
from io import StringIO

from lodlink.core.spreadsheet import FORMULA_SIGNS, csv_lines, is_formula
from lodlink.kb.sparql.tokens import outermost, tokenize

_FORMULA_IN_CSV = re.compile(rf'[,;"\n\t][^\S\n\t]*+(?!-[0-9.]++[,\r])[{FORMULA_SIGNS}]')
_LITERAL_IN_TSV = re.compile(rf'(?<=[\t\n]")([^\S\t\n]*)([{FORMULA_SIGNS}])([^"\t\n]*)')


def in_query_order(result: str, format: str, sparql: str) -> str:
    """Order the columns of `SELECT *` by the first appearance of their variables. Oxigraph sorts them."""
    tokens = tokenize(sparql)
    keys = [token.key for _, token in outermost(tokens) if token.key not in ("DISTINCT", "REDUCED")]
    if "SELECT" not in keys or keys[keys.index("SELECT") + 1] != "*":
        return result
    names = dict.fromkeys(token.text[1:] for token in tokens if token.kind == "variable")
    ranks = {name: rank for rank, name in enumerate(names)}
    header = result.partition("\n")[0].replace(",", " ").replace("?", "").split()
    order = sorted(range(len(header)), key=lambda column: ranks.get(header[column], len(ranks)))
    if order == sorted(order):
        return result
    if format == "tsv":
        lines = (line.split("\t") for line in result.removesuffix("\n").split("\n"))
        return "".join("\t".join([cells[column] for column in order]) + "\n" for cells in lines)
    written = StringIO(newline="")
    csv.writer(written).writerows([row[column] for column in order] for row in _rows(result))
    return written.getvalue()


def without_formulas(result: str, format: str) -> str:
    """Keep a spreadsheet from running any text of a `csv` or `tsv` result."""
    if format == "tsv":
        return _LITERAL_IN_TSV.sub(_with_escaped_sign, result)
    return csv_lines(_rows(result)) if _FORMULA_IN_CSV.search(result) else result


def _with_escaped_sign(literal: re.Match[str]) -> str:
    """TSV holds RDF terms, so an escape leaves the value as it is for a program that parses it."""
    space, sign, rest = literal.groups()
    return f"{space}\\u{ord(sign):04X}{rest}" if is_formula(literal[0]) else literal[0]


def _rows(result: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(len(result), csv.field_size_limit()))
    return csv.reader(StringIO(result, newline=""))
