"""Add quads to a draft's store and remove them, in bounded memory however many they are."""

from collections.abc import Iterable
from itertools import islice

from pyoxigraph import NamedNode, Quad, Store

from lodlink.core.memory import release_memory

# The bulk loader takes a third of the time for each quad, but is slow to start.
_BULK_QUADS = 2000
_QUADS_AT_ONCE = 200_000


def add_quads(store: Store, quads: Iterable[Quad]) -> None:
    """Add quads. This is no transaction: a draft is discarded if it fails."""
    remaining = iter(quads)
    while batch := list(islice(remaining, _QUADS_AT_ONCE)):
        (store.bulk_extend if len(batch) >= _BULK_QUADS else store.extend)(batch)
        if len(batch) == _QUADS_AT_ONCE:
            # The bulk loader's threads would otherwise each keep what they have freed.
            del batch
            release_memory()


def discard_quads(store: Store, quads: Iterable[Quad]) -> None:
    """Remove quads, without erasing them from the files. They may come from a search of the same store."""
    for count, quad in enumerate(quads, 1):
        store.remove(quad)
        # RocksDB would buffer 256 MiB for each of the six orders of a quad.
        if count % _QUADS_AT_ONCE == 0:
            store.flush()


def discard_graph(store: Store, graph: NamedNode) -> None:
    """Remove a named graph. Oxigraph's own way is faster, but holds all of its keys in memory."""
    if store.query(f"ASK {{ SELECT * {{ GRAPH {graph} {{ ?s ?p ?o }} }} OFFSET {2 * _QUADS_AT_ONCE} }}"):
        discard_quads(store, store.quads_for_pattern(None, None, None, graph))
    store.remove_graph(graph)
