"""Carrying out a SPARQL update in a draft, and noting exactly what it changes in the default graph.

Oxigraph does not report what an update changed. So the operations run one by one, and each also
writes the default-graph triples of its templates to scratch graphs, which are read and dropped.
What it deletes from kept documents is found in the same way, so that it can be erased from the files.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store, Triple

from lodlink.core.errors import InputError
from lodlink.kb.kept.graphs import DOCUMENT_GRAPHS, mark_for_erasure
from lodlink.kb.loading.sources import claim
from lodlink.kb.sparql.inbound import Translator, graph_name
from lodlink.kb.sparql.network import check_offline, may_reach_out
from lodlink.kb.sparql.queries import GraphLists
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.solutions import replaying
from lodlink.kb.sparql.syntax_errors import explaining_syntax
from lodlink.kb.sparql.tokens import Token, join, outermost, tokenize
from lodlink.kb.store.knowledge_base import Draft, KnowledgeBase
from lodlink.ontology.iri import mint
from lodlink.ontology.iri_map import iri_map_at
from lodlink.ontology.vocab import PREFIXES

_LOGS = {"DELETE": NamedNode(mint("graph", "deleting")), "INSERT": NamedNode(mint("graph", "inserting"))}
_ERASING_LOG = NamedNode(mint("graph", "erasing"))
_MANAGING_WORDS = {"", "ALL", "DEFAULT", "GRAPH", "NAMED", "SILENT", "TO"}


@contextmanager
def limited_write(session: Session, kb: KnowledgeBase) -> Iterator[Draft]:
    """Write under the limits, which cover neither the wait for other writers nor the index."""
    with kb.write() as draft:
        draft.store  # noqa: B018 - opened first, so that its buffers are not charged to the request
        session.limits.rebase()
        with session.limits:
            yield draft


def run_update(session: Session, kb: KnowledgeBase, sparql: str, base: str, graphs: GraphLists) -> None:
    """Apply every operation of an update, or none."""
    iri_map = iri_map_at(base)
    session.limits.rebase()
    with session.limits, explaining_syntax(sparql):
        check_offline(sparql, lambda store, copy: store.update(copy, base_iri=base, prefixes=PREFIXES))
    using = "".join(
        f" {clause} {graph_name(iri, iri_map)}"
        for clause, iris in zip(("USING", "USING NAMED"), graphs, strict=True)
        for iri in iris
    )
    with limited_write(session, kb) as draft:
        updater = _Updater(draft, Translator(iri_map), using)
        for operation in _operations(tokenize(sparql)):
            updater.apply(operation)


def _operations(tokens: list[Token]) -> Iterator[list[Token]]:
    separators = [position for position, token in outermost(tokens) if token.text == ";"]
    for before, end in pairwise([-1, *separators, len(tokens)]):
        yield tokens[before + 1 : end]


def _blocks(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Yield the positions of each outermost pair of braces."""
    braces = [position for position, token in outermost(tokens) if token.text in ("{", "}")]
    return zip(braces[::2], braces[1::2], strict=False)


def _triples_by_graph(template: Sequence[Token], default: Token | None) -> list[tuple[Token | None, str]]:
    """Return the stretches of a template, each with the name of its GRAPH block, or else with `default`."""
    stretches, start = [], 0
    for opening, closing in _blocks(template):
        if opening >= 2 and template[opening - 2].key == "GRAPH":
            stretches.append((default, template[start : opening - 2]))
            stretches.append((template[opening - 1], template[opening + 1 : closing]))
            start = closing + 1
    stretches.append((default, template[start:]))
    return [(name, join(stretch[stretch[0].text == "." :])) for name, stretch in stretches if stretch]


class _Updater:
    def __init__(self, draft: Draft, translator: Translator, using: str) -> None:
        self.draft = draft
        self.translator = translator
        self.using = using
        self.functions: dict[NamedNode, Any] = {}

    def apply(self, operation: list[Token]) -> None:
        tokens = self.translator.translate(operation)
        keys = [token.key for _, token in outermost(tokens)]
        if self.using and ("WITH" in keys or "USING" in keys):
            raise InputError("Give the dataset either as parameters or with USING or WITH, not both.")
        if "INSERT" in keys and "WHERE" in keys and "USING" not in keys and not self.using:
            tokens = self._hide_documents(tokens)
        match keys:
            case []:
                return
            case ["INSERT" | "DELETE", "DATA", *_]:
                scratch = Store()
                self._run(scratch, "INSERT " + join(tokens[1:]))
                self._touch(scratch, DefaultGraph(), inserted=keys[0] == "INSERT")
                if keys[0] == "DELETE":
                    self._erase_graphs(scratch, DOCUMENT_GRAPHS)
                self._run(self.draft.store, join(tokens))
            case ["DELETE", "WHERE", *_]:
                self._modify([tokens[0], *tokens[2:], Token("word", "WHERE", " "), *tokens[2:]])
            case ["INSERT" | "DELETE", "{", *_] if "WHERE" in keys:
                self._modify(tokens)
            case ["WITH", _, "DELETE", "{", *_] if "WHERE" in keys:
                self._modify(tokens)
            case ["WITH" | "CREATE", *_]:
                self._run(self.draft.store, join(tokens))
            case ["CLEAR" | "DROP" | "ADD" | "COPY" | "MOVE", *rest] if _MANAGING_WORDS.issuperset(rest):
                self._manage_graphs(tokens, keys)
            case _:
                # The parser also takes keywords that are run together, such as INSERTDATA.
                raise InputError(f"Not valid SPARQL: an operation cannot begin {join(tokens[:2]).strip()!r}")

    def _hide_documents(self, tokens: list[Token]) -> list[Token]:
        """Keep `GRAPH ?g` out of the documents' graphs, unless the operation names them.

        Merging all graphs into one is a common update, and must not publish private texts.
        A FILTER on ?g would not do, as a subquery reads all graphs without binding it.
        """
        store, operation = self.draft.store, join(tokens)
        *_, (start, _) = _blocks(tokens)
        head, pattern = tokens[:start], tokens[start:]
        graphs = filter(store.contains_named_graph, DOCUMENT_GRAPHS)
        hidden = {graph for graph in graphs if str(graph) not in operation}
        reads_any = any(word.key == "GRAPH" and name.kind == "variable" for word, name in pairwise(pattern))
        if not (hidden and reads_any):
            return tokens
        default = NamedNode(self.translator.resolve(head[1])) if head[0].key == "WITH" else DefaultGraph()
        named = [graph for graph in store.named_graphs() if graph not in hidden]
        query = "SELECT * " + join(pattern)
        solutions = self._call(Store.query, store, query, default_graph=default, named_graphs=named)
        replay, self.functions = replaying(solutions)
        return [*head, Token("mark", "{", " "), Token("code", replay), Token("mark", "}")]

    def _modify(self, tokens: list[Token]) -> None:
        *templates, (pattern_start, _) = _blocks(tokens)
        default = tokens[1] if tokens[0].key == "WITH" else None
        logged = "".join(
            f" GRAPH {log} {{{triples}\n}}"
            for opening, closing in templates
            for graph, triples in _triples_by_graph(tokens[opening + 1 : closing], default)
            if (log := self._log_for(tokens[opening - 1].key, graph))
        )
        opening, closing = templates[-1]
        if tokens[opening - 1].key == "INSERT":
            head = join(tokens[:closing]) + logged + " }"
        else:
            head = join(tokens[: closing + 1]) + f" INSERT {{{logged} }}"
        clauses, pattern = join(tokens[closing + 1 : pattern_start - 1]), join(tokens[pattern_start:])
        store = self.draft.store
        self._run(store, f"{head}{clauses}{self.using} WHERE {pattern}")
        for action, log in _LOGS.items():
            self._touch(store, log, inserted=action == "INSERT")
            store.remove_graph(log)
        if str(_ERASING_LOG) in logged:
            mark_for_erasure(self.draft, self._deleted_from_documents())
            store.remove_graph(_ERASING_LOG)

    def _log_for(self, action: str, graph: Token | None) -> NamedNode | None:
        """Return the scratch graph for what a template inserts into a graph or deletes from it."""
        if graph is None:
            return _LOGS[action]
        kept = [each.value for each in DOCUMENT_GRAPHS if self.draft.store.contains_named_graph(each)]
        if (
            action == "DELETE"
            and kept
            and (graph.kind == "variable" or self.translator.resolve(graph) in kept)
        ):
            return _ERASING_LOG
        return None

    def _deleted_from_documents(self) -> Iterator[Quad]:
        """Yield the quads of kept documents that were logged, and their copies in the log."""
        before = self.draft.previous.store if self.draft.previous else Store()
        for logged in self.draft.store.quads_for_pattern(None, None, None, _ERASING_LOG):
            quads = (Quad(logged.subject, logged.predicate, logged.object, each) for each in DOCUMENT_GRAPHS)
            if kept := [quad for quad in quads if quad in before]:
                yield from (logged, *kept)

    def _erase_graphs(self, store: Store, graphs: Sequence[NamedNode]) -> None:
        for graph in graphs:
            mark_for_erasure(self.draft, store.quads_for_pattern(None, None, None, graph))

    def _manage_graphs(self, tokens: list[Token], keys: list[str]) -> None:
        store = self.draft.store
        fills_default = keys[-2:] == ["TO", "DEFAULT"]
        names_default = "DEFAULT" in keys or "ALL" in keys
        empties_default = {"ADD": False, "COPY": fills_default}.get(keys[0], names_default)
        if empties_default:
            self._touch(store, DefaultGraph())
        if fills_default and keys[-3] != "DEFAULT":
            self._touch(store, NamedNode(self.translator.resolve(tokens[-3])), inserted=True)
        # COPY empties only the graph that it names last, and ADD none.
        names = {"ADD": [], "COPY": tokens[-1:]}.get(keys[0], tokens)
        emptied = {self.translator.resolve(name) for name in names if name.kind in ("iri", "name")}
        empties_all = "ALL" in keys or "NAMED" in keys
        self._erase_graphs(store, [each for each in DOCUMENT_GRAPHS if empties_all or each.value in emptied])
        self._run(store, join(tokens))

    def _touch(self, store: Store, graph: NamedNode | DefaultGraph, *, inserted: bool = False) -> None:
        """Note that the triples of a graph enter or leave the default graph."""

        def triples() -> Iterator[Triple]:
            return (quad.triple for quad in store.quads_for_pattern(None, None, None, graph))

        self.draft.touch(triples())
        if inserted:
            claim(self.draft, triples())

    def _run(self, store: Store, operation: str) -> None:
        self._call(Store.update, store, operation, custom_functions=self.functions)

    def _call(self, method: Callable[..., Any], store: Store, sparql: str, **options: Any) -> Any:
        def run(store: Store, text: str) -> Any:
            translator = self.translator
            return method(store, text, base_iri=translator.base, prefixes=translator.prefixes, **options)

        if may_reach_out(sparql):
            check_offline(self.translator.prologue() + sparql, run)
        return run(store, sparql)
