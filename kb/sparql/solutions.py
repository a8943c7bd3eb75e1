"""The solutions of a query, as the WHERE clause of an update.

A query can be given its named graphs. An update can list them only by USING, which loses the default graph.
"""

from typing import Any
from uuid import uuid4

from pyoxigraph import Literal, NamedNode, QuerySolutions

from lodlink.ontology.iri import mint

_CELL = NamedNode(mint("function", "cell"))


def replaying(solutions: QuerySolutions) -> tuple[str, dict[NamedNode, Any]]:
    """Return a pattern that has just these solutions, and the custom functions to run it with."""
    variables, rows = solutions.variables, list(solutions)

    # A blank node cannot be written in VALUES, but a function can return one.
    def cell(row: Literal, column: Literal) -> Any:
        return rows[int(row.value)][int(column.value)]

    row = f"?row{uuid4().hex}"
    numbers = " ".join(map(str, range(len(rows))))
    cells = " ".join(f"BIND({_CELL}({row}, {column}) AS {name})" for column, name in enumerate(variables))
    return f"{{ VALUES {row} {{ {numbers} }} {cells} }}", {_CELL: cell}
