"""Keep a store's files few. Each small write adds some, and ends before RocksDB has merged them."""

import time
from contextlib import suppress
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store, Triple

from lodlink.ontology.iri import mint

MAX_SMALL_TABLES = 64
_SMALL_TABLE_BYTES = 32 << 20
_MARKERS = 64


def merge_small_tables(store: Store, folder: Path) -> None:
    """Have the small table files merged, once they have piled up."""
    store.flush()
    if _count_small(_table_sizes(folder)) <= MAX_SMALL_TABLES:
        return
    # Two new files are what sets a compaction off.
    for _ in range(2):
        _write_across_all_keys(store)
    tables, changed = _table_sizes(folder), time.monotonic()
    # RocksDB does not say when it has finished, but its files stop changing.
    while time.monotonic() - changed < (0.02 if _count_small(tables) <= MAX_SMALL_TABLES // 2 else 1):
        time.sleep(0.005)
        if (latest := _table_sizes(folder)) != tables:
            tables, changed = latest, time.monotonic()


def _write_across_all_keys(store: Store) -> None:
    """Add markers and remove them again, which leaves a file that overlaps nearly all others.

    RocksDB merges only files that overlap, and those of one triple each, or of one graph each, never do.
    """
    nodes = [NamedNode(mint("graph", "marker", str(number))) for number in range(_MARKERS)]
    # In the store's order of terms, IRIs come first and triple terms last.
    markers = [
        Quad(node, node, term, graph)
        for node in nodes
        for term in (node, Triple(node, node, node))
        for graph in (node, DefaultGraph())
    ]
    store.extend(markers)
    for marker in markers:
        store.remove(marker)
    for node in nodes:
        store.remove_graph(node)
    store.flush()


def _table_sizes(folder: Path) -> dict[Path, int]:
    sizes = {}
    for table in folder.glob("*.sst"):
        with suppress(FileNotFoundError):
            sizes[table] = table.stat().st_size
    return sizes


def _count_small(tables: dict[Path, int]) -> int:
    return sum(size < _SMALL_TABLE_BYTES for size in tables.values())
