"""Which graphs a reader sees. This is the one place that hides private documents from guests."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, NamedNode, Store, Triple

from lodlink.kb.kept.graphs import ALL_DOCUMENTS, PUBLISHED_DOCUMENTS

Graph = NamedNode | BlankNode | DefaultGraph


class Dataset:
    """A store that no longer changes, as its owner or a guest sees it."""

    def __init__(self, store: Store, *, owner: bool) -> None:
        self.store = store
        self.owner = owner

    @cached_property
    def default_graphs(self) -> list[Graph]:
        """The graphs that a plain query reads: what was loaded, and the reader's documents."""
        documents = ALL_DOCUMENTS if self.owner else PUBLISHED_DOCUMENTS
        return [DefaultGraph(), documents] if self.store.contains_named_graph(documents) else [DefaultGraph()]

    @cached_property
    def named_graphs(self) -> list[NamedNode | BlankNode]:
        return self.visible(list(self.store.named_graphs()))

    def visible(self, graphs: Sequence[Any]) -> list[Any]:
        """Return those of some graphs that the reader may read, each once."""
        return [graph for graph in dict.fromkeys(graphs) if self.owner or graph != ALL_DOCUMENTS]

    def triples(self, subject: Any = None, predicate: Any = None, object: Any = None) -> Iterator[Triple]:
        """Yield the triples that a plain query finds for a pattern, in their stored spelling."""
        for graph in self.default_graphs:
            for quad in self.store.quads_for_pattern(subject, predicate, object, graph):
                yield quad.triple
