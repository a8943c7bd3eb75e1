"""The columns of `SELECT *` in the order of the query, where Oxigraph sorts them by name."""

import csv
from io import StringIO

from lodlink.kb.sparql.tokens import outermost, tokenize


def in_query_order(result: str, format: str, sparql: str) -> str:
    """Order the columns of a `csv` or `tsv` result by the first appearance of their variables."""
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
    csv.field_size_limit(max(len(result), csv.field_size_limit()))
    written = StringIO(newline="")
    rows = csv.reader(StringIO(result, newline=""))
    csv.writer(written).writerows([row[column] for column in order] for row in rows)
    return written.getvalue()
