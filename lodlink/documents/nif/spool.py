"""A NIF file's triples, set aside by subject: they come in any order, and may not fit in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from pyoxigraph import BlankNode, Literal, Quad, Triple

from lodlink.core.errors import InputError
from lodlink.ontology.vocab import NIF

IS_STRING = f"<{NIF}isString>"
REFERENCE_CONTEXT = f"<{NIF}referenceContext>"
MOST_TRIPLES_IN_MEMORY = 50_000
_MOST_STATEMENTS = 100

Statement = tuple[str, str, str]
"""A predicate and an object in N-Triples spelling, and a literal's bare value."""
Row = tuple[str, str, str, str]
Nodes = dict[str, list[Statement]]

_CONTEXTS = f"SELECT subject FROM triple WHERE predicate = '{IS_STRING}'"
_SPANS = f"SELECT subject FROM triple WHERE predicate = '{REFERENCE_CONTEXT}'"


class MemorySpool:
    """Loose triples are those about neither a context nor one of its spans."""

    def __init__(self, rows: list[Row]) -> None:
        self._nodes = grouped(rows)
        self._members = {row[0]: [row[0]] for row in rows if row[1] == IS_STRING}
        for subject, predicate, object_, _ in rows:
            if predicate == REFERENCE_CONTEXT and object_ in self._members:
                self._members[object_].append(subject)
        placed = set(chain.from_iterable(self._members.values()))
        self._loose = [row for row in rows if row[0] not in placed]
        self.context_count, self.loose_count = len(self._members), len(self._loose)

    def contexts(self) -> Iterator[str]:
        """Yield each node that has a text, in the order of the file."""
        return iter(self._members)

    def with_spans(self, context: str) -> Nodes:
        return {node: self._nodes[node] for node in self._members[context]}

    def about(self, subject: str) -> list[Statement]:
        """Return what is said of an entity or an annotation unit, which any number of spans may share."""
        return self._nodes.get(subject, [])[:_MOST_STATEMENTS]

    def loose(self) -> Iterator[Row]:
        return iter(self._loose)

    def close(self) -> None:
        pass


class DiskSpool:
    """The same, in a database with no name, which SQLite keeps in a temporary file."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        execute = self._database.execute
        execute("CREATE TABLE triple (subject, predicate, object, value)")
        self._database.executemany("INSERT INTO triple VALUES (?, ?, ?, ?)", rows)
        execute("CREATE INDEX by_subject ON triple (subject)")
        execute(f"CREATE INDEX by_context ON triple (object) WHERE predicate = '{REFERENCE_CONTEXT}'")
        placed = f"{_CONTEXTS} UNION {_SPANS} AND object IN ({_CONTEXTS})"
        execute(f"CREATE TABLE loose AS SELECT * FROM triple WHERE subject NOT IN ({placed})")
        (self.context_count,) = execute(f"SELECT count(DISTINCT subject) FROM ({_CONTEXTS})").fetchone()
        (self.loose_count,) = execute("SELECT count(*) FROM loose").fetchone()

    def contexts(self) -> Iterator[str]:
        return (row[0] for row in self._database.execute(f"{_CONTEXTS} GROUP BY subject ORDER BY min(rowid)"))

    def with_spans(self, context: str) -> Nodes:
        query = (
            f"SELECT * FROM triple WHERE subject IN (SELECT ?1 UNION {_SPANS} AND object = ?1) ORDER BY rowid"
        )
        return grouped(self._database.execute(query, (context,)))

    def about(self, subject: str) -> list[Statement]:
        query = "SELECT * FROM triple WHERE subject = ? LIMIT ?"
        return [row[1:] for row in self._database.execute(query, (subject, _MOST_STATEMENTS))]

    def loose(self) -> Iterator[Row]:
        return self._database.execute("SELECT * FROM loose")

    def close(self) -> None:
        self._database.close()


Spool = MemorySpool | DiskSpool


def spool_of(quads: Iterable[Quad], blank_prefix: str) -> Spool:
    rows = _rows(quads, blank_prefix)
    head = list(islice(rows, MOST_TRIPLES_IN_MEMORY))
    return MemorySpool(head) if len(head) < MOST_TRIPLES_IN_MEMORY else DiskSpool(chain(head, rows))


def grouped(rows: Iterable[Row]) -> Nodes:
    nodes: Nodes = {}
    for row in rows:
        nodes.setdefault(row[0], []).append(row[1:])
    return nodes


def _rows(quads: Iterable[Quad], blank_prefix: str) -> Iterator[Row]:
    blanks: dict[BlankNode, str] = {}

    def spell(term: object) -> str:
        if not isinstance(term, BlankNode):
            return str(term)
        # The parser's labels are random, or clash with another file's.
        return blanks.setdefault(term, f"_:{blank_prefix}n{len(blanks)}")

    for quad in quads:
        object_ = quad.object
        if isinstance(object_, Triple):
            raise InputError("NIF cannot hold the triple terms of RDF 1.2")
        value = object_.value if isinstance(object_, Literal) else ""
        yield spell(quad.subject), str(quad.predicate), spell(object_), value
