"""The guarded way to query and change a knowledge base, for every front."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    RdfFormat,
    parse,
    parse_query_results,
)

from lodlink.core.errors import InputError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.pool import Pool
from lodlink.kb.sparql.queries import GraphLists, read_graph, run_query
from lodlink.kb.sparql.results import Result
from lodlink.kb.sparql.tokens import tokenize
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri_map import LOCAL_BASE, IriMap, iri_map_at
from lodlink.ontology.vocab import BASE, XSD

STORED = IriMap(BASE)
"""The map that translates nothing."""

_NO_GRAPHS: GraphLists = ((), ())
_UPDATE_KEYWORDS = {"ADD", "CLEAR", "COPY", "CREATE", "DELETE", "DROP", "INSERT", "LOAD", "MOVE", "WITH"}
_PYTHON_TYPES = {
    XSD + "integer": int,
    XSD + "nonNegativeInteger": int,
    XSD + "decimal": float,
    XSD + "double": float,
    XSD + "float": float,
    XSD + "boolean": {"true": True, "false": False}.__getitem__,
}


def configured_iri_map(settings: Settings) -> IriMap:
    """Return the IRI map that the settings give."""
    try:
        return iri_map_at(settings.base_iri or LOCAL_BASE)
    except ValueError as error:
        raise InputError(f"LODLINK_BASE_IRI: {error}") from None


def is_update(sparql: str) -> bool:
    """Say whether a request is an update rather than a query."""
    keywords = (token.key for token in tokenize(sparql) if token.kind == "word")
    return next((key for key in keywords if key not in ("BASE", "PREFIX", "VERSION")), "") in _UPDATE_KEYWORDS


class Engine:
    """SPARQL under the limits of the settings. Thread-safe; its workers end with it, or with the process.

    Only an `owner` sees private documents. IRIs are spelt as `iri_map` says, or else as the settings do.
    """

    def __init__(self, kb: KnowledgeBase, settings: Settings) -> None:
        self.kb = kb
        self.settings = settings
        self.iri_map = configured_iri_map(settings)
        self._readers = Pool(settings, settings.query_workers)
        self._writer = Pool(settings, 1, trusted=True)

    def query(
        self,
        sparql: str,
        formats: Sequence[str] = ("json", "turtle"),
        *,
        owner: bool,
        iri_map: IriMap | None = None,
        graphs: GraphLists = _NO_GRAPHS,
    ) -> Result:
        """Answer a query in the first of `formats` that suits its form."""
        generation = self.kb.current()
        base = (iri_map or self.iri_map).base
        return self._readers.run(run_query, str(generation.folder), owner, sparql, base, formats, graphs)

    def terms(self, sparql: str, *, owner: bool, iri_map: IriMap | None = None) -> Any:
        """Answer in pyoxigraph's terms: a dict per row for SELECT, a bool for ASK, else triples."""
        data, format = self.query(sparql, ("json", "ntriples"), owner=owner, iri_map=iri_map)
        if format == "ntriples":
            return [quad.triple for quad in parse(data, RdfFormat.N_TRIPLES, lenient=True)]
        answer = parse_query_results(data, QueryResultsFormat.JSON)
        if isinstance(answer, QueryBoolean):
            return bool(answer)
        names = [variable.value for variable in answer.variables]
        return [dict(zip(names, row, strict=True)) for row in answer]

    def values(self, sparql: str, *, owner: bool, iri_map: IriMap | None = None) -> Any:
        """Like `terms`, but with strings, numbers, booleans and None for terms, and tuples for triples."""
        answer = self.terms(sparql, owner=owner, iri_map=iri_map)
        if isinstance(answer, bool):
            return answer
        return [
            {name: _value(term) for name, term in row.items()}
            if isinstance(row, dict)
            else tuple(map(_value, row))
            for row in answer
        ]

    def update(self, sparql: str, *, iri_map: IriMap | None = None, graphs: GraphLists = _NO_GRAPHS) -> None:
        """Apply an update. When this returns, it is on disk and every reader sees it."""
        from lodlink.kb.sparql.updates import run_update

        self._writer.run(run_update, self.kb, sparql, (iri_map or self.iri_map).base, graphs)

    def read_graph(self, name: str | None, format: str, *, owner: bool, iri_map: IriMap) -> bytes:
        """Return a named graph, or the default graph for None."""
        generation = self.kb.current()
        return self._readers.run(read_graph, str(generation.folder), owner, name, iri_map.base, format)

    def write_graph(
        self, name: str | None, uploads: Sequence[tuple[bytes, str]], *, replace: bool, iri_map: IriMap
    ) -> bool:
        """Add documents, each with its format, to a graph or replace it. Return whether it is new."""
        from lodlink.kb.sparql.graphs import write_uploads

        return self._writer.run(write_uploads, self.kb, name, iri_map.base, uploads, replace)

    def delete_graph(self, name: str | None, *, iri_map: IriMap) -> None:
        """Remove a named graph, or empty the default graph."""
        from lodlink.kb.sparql.graphs import delete_graph

        self._writer.run(delete_graph, self.kb, name, iri_map.base)

    def close(self) -> None:
        """Stop the idle workers now."""
        self._readers.close()
        self._writer.close()


def _value(term: Any) -> Any:
    if isinstance(term, Literal) and term.datatype.value in _PYTHON_TYPES:
        with suppress(KeyError, ValueError):
            return _PYTHON_TYPES[term.datatype.value](term.value)  # type: ignore[operator]
    if isinstance(term, Literal | NamedNode):
        return term.value
    return None if term is None else str(term)
