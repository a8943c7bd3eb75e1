"""A NIF file's triples, set aside on disk: they come in any order, and may not fit in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice

from pyoxigraph import BlankNode, Literal, Quad, Triple

from lodcore.errors import InputError
from ontology.vocab import NIF

IS_STRING = f"<{NIF}isString>"
REFERENCE_CONTEXT = f"<{NIF}referenceContext>"

Statement = tuple[str, str, str]
"""A predicate and an object in N-Triples spelling, and the object's bare value."""
Nodes = dict[str, list[Statement]]

_CONTEXTS = f"SELECT subject FROM triple WHERE predicate = '{IS_STRING}'"
_SPANS = f"SELECT subject FROM triple WHERE predicate = '{REFERENCE_CONTEXT}'"
_SELECT = "SELECT subject, predicate, object, value FROM triple"


class Spool:
    def __init__(self, quads: Iterable[Quad], blank_prefix: str) -> None:
        self._blank_prefix = blank_prefix
        self._blanks: dict[BlankNode, str] = {}
        # A database with no name stays in memory until it outgrows the cache, then moves to a temporary file.
        self._database = sqlite3.connect("", check_same_thread=False)
        execute = self._database.execute
        execute("CREATE TABLE triple (subject, predicate, object, value)")
        self._database.executemany("INSERT INTO triple VALUES (?, ?, ?, ?)", map(self._row, quads))
        execute("CREATE INDEX by_subject ON triple (subject)")
        execute(f"CREATE INDEX by_context ON triple (object) WHERE predicate = '{REFERENCE_CONTEXT}'")
        placed = f"{_CONTEXTS} UNION {_SPANS} AND object IN ({_CONTEXTS})"
        execute(f"CREATE TABLE loose AS {_SELECT} WHERE subject NOT IN ({placed})")
        (self.context_count,) = execute(f"SELECT count(DISTINCT subject) FROM ({_CONTEXTS})").fetchone()
        (self.loose_count,) = execute("SELECT count(*) FROM loose").fetchone()
        self._loose = execute("SELECT * FROM loose")

    def _row(self, quad: Quad) -> tuple[str, str, str, str]:
        subject, predicate, object_ = quad.subject, quad.predicate, quad.object
        if isinstance(object_, Triple):
            raise InputError("NIF cannot hold the triple terms of RDF 1.2")
        value = object_.value if isinstance(object_, Literal) else ""
        return self._spell(subject), str(predicate), self._spell(object_), value

    def _spell(self, term: object) -> str:
        if not isinstance(term, BlankNode):
            return str(term)
        # The parser's labels are random, or clash with another file's.
        return self._blanks.setdefault(term, f"_:{self._blank_prefix}n{len(self._blanks)}")

    def contexts(self) -> Iterator[str]:
        """Yield each node that has a text, in the order of the file."""
        return (row[0] for row in self._database.execute(f"{_CONTEXTS} GROUP BY subject ORDER BY min(rowid)"))

    def with_spans(self, context: str) -> Nodes:
        """Return a context and the nodes that refer to it."""
        query = f"{_SELECT} WHERE subject IN (SELECT ?1 UNION {_SPANS} AND object = ?1) ORDER BY rowid"
        return _grouped(self._database.execute(query, (context,)))

    def about(self, subject: str) -> list[Statement]:
        rows = self._database.execute(f"{_SELECT} WHERE subject = ?", (subject,))
        return [row[1:] for row in rows]

    def uses(self, predicate: str) -> bool:
        found = self._database.execute("SELECT 1 FROM loose WHERE predicate = ?", (predicate,))
        return found.fetchone() is not None

    def take_loose(self, count: int) -> Nodes:
        """Return the next triples of those that are about neither a context nor a span."""
        return _grouped(islice(self._loose, count))

    def close(self) -> None:
        self._database.close()


def _grouped(rows: Iterable[tuple[str, str, str, str]]) -> Nodes:
    nodes: Nodes = {}
    for row in rows:
        nodes.setdefault(row[0], []).append(row[1:])
    return nodes
