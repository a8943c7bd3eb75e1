"""The jobs that read. They run in a worker, since a query may crash the parser or never end."""

from collections.abc import Sequence
from typing import Any

from pyoxigraph import DefaultGraph, Literal, NamedNode, QueryTriples, Store

from lodlink.core.errors import NotAcceptableError, NotFoundError
from lodlink.kb.sparql.dataset import Dataset
from lodlink.kb.sparql.inbound import Translator, graph_name, needs_translation
from lodlink.kb.sparql.network import check_offline, may_reach_out
from lodlink.kb.sparql.results import GRAPH_FORMATS, TABLE_FORMATS, Result, write_graph, write_table
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.syntax_errors import explaining_syntax
from lodlink.kb.sparql.tokens import Token, join, outermost, tokenize
from lodlink.ontology.iri_map import IriMap, iri_map_at
from lodlink.ontology.vocab import PREFIXES, XSD

_NON_NEGATIVE_INTEGER = NamedNode(XSD + "nonNegativeInteger")
# What a caller that asks for JSON or XML gets from CONSTRUCT and DESCRIBE.
_GRAPH_TWINS = {"json": "jsonld", "xml": "rdfxml"}

GraphLists = tuple[Sequence[str], Sequence[str]]
"""The IRIs of the default graphs and of the named graphs."""


def run_query(
    session: Session,
    folder: str,
    owner: bool,
    sparql: str,
    base: str,
    formats: Sequence[str],
    graphs: GraphLists,
) -> Result:
    """Answer a query in the first of `formats` that suits its form."""
    iri_map = iri_map_at(base)
    dataset = session.dataset(folder, owner)
    with session.limits:
        answer = _evaluate(dataset, sparql, iri_map, graphs)
        is_graph = isinstance(answer, QueryTriples)
        formats = [*formats, *(_GRAPH_TWINS[format] for format in formats if format in _GRAPH_TWINS)]
        suitable = GRAPH_FORMATS if is_graph else TABLE_FORMATS
        format = next((format for format in formats if format in suitable), None)
        if format is None:
            raise NotAcceptableError(f"This kind of query is answered in {', '.join(suitable)}.")
        write = write_graph if is_graph else write_table
        return Result(write(answer, format, iri_map, session.settings), format)


def read_graph(session: Session, folder: str, owner: bool, name: str | None, base: str, format: str) -> bytes:
    """Return a graph. The default graph comes without documents, which putting it back would publish."""
    iri_map = iri_map_at(base)
    dataset = session.dataset(folder, owner)
    with session.limits:
        graph = DefaultGraph() if name is None else graph_name(name, iri_map)
        if not (dataset.visible([graph]) and dataset.store.contains_named_graph(graph)):
            raise missing_graph(name)
        quads = dataset.store.quads_for_pattern(None, None, None, graph)
        return write_graph((quad.triple for quad in quads), format, iri_map, session.settings)


def missing_graph(name: str | None) -> NotFoundError:
    """Return the error for a graph that is absent, or hidden from the caller."""
    return NotFoundError(f"There is no graph <{name}>.")


def _evaluate(dataset: Dataset, sparql: str, iri_map: IriMap, graphs: GraphLists) -> Any:
    translator = Translator(iri_map)
    lowered = sparql.lower()

    def run(store: Store, text: str, **options: Any) -> Any:
        if "nonnegativeinteger" in lowered:
            options["custom_functions"] = {_NON_NEGATIVE_INTEGER: _cast_to_non_negative_integer}
        # Each prefix that is handed over is checked anew, which costs as much as a look-up.
        prefixes = {prefix: iri for prefix, iri in translator.prefixes.items() if prefix + ":" in text}
        return store.query(text, base_iri=translator.base, prefixes=prefixes, **options)

    text = sparql
    try:
        if "from" in lowered or needs_translation(sparql, iri_map):
            tokens = translator.translate(tokenize(sparql))
            text = join(tokens)
            graphs = graphs if any(graphs) else _dataset_clauses(tokens, translator)
        if may_reach_out(text):
            # The words are misspelt in the prologue too, so the copy must declare its own prefixes.
            check_offline(translator.prologue() + text, run)
        # Both lists are always given, so no clause that was overlooked here can widen the dataset.
        if any(graphs):
            default, named = (dataset.visible([graph_name(iri, iri_map) for iri in iris]) for iris in graphs)
        else:
            default, named = dataset.default_graphs, dataset.named_graphs if "graph" in lowered else []
        return run(dataset.store, text, default_graph=default, named_graphs=named)
    except SyntaxError:
        # Prefer the error whose position is in the text that the user wrote.
        with explaining_syntax(sparql):
            check_offline(
                sparql, lambda store, copy: store.query(copy, base_iri=iri_map.base, prefixes=PREFIXES)
            )
        raise


def _dataset_clauses(tokens: list[Token], translator: Translator) -> GraphLists:
    default, named = [], []
    for position, token in outermost(tokens):
        if token.key == "FROM":
            match tokens[position + 1 : position + 3]:
                case [keyword, iri] if keyword.key == "NAMED":
                    named.append(translator.resolve(iri))
                case [iri, *_]:
                    default.append(translator.resolve(iri))
    return default, named


def _cast_to_non_negative_integer(term: Any) -> Literal | None:
    """The cast that NIF's validation queries use, and that Oxigraph lacks."""
    if isinstance(term, Literal) and term.value.isascii() and term.value.removeprefix("+").isdigit():
        return Literal(int(term.value))
    return None
