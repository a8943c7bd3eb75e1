"""Adding quads to a draft's store, by the way that is faster for their number."""

from pyoxigraph import Quad, Store

# The bulk loader takes a third of the time for each quad, but is slow to start.
_BULK_QUADS = 2000


def add_quads(store: Store, quads: list[Quad]) -> None:
    """Add quads. This is no transaction: a draft is discarded if it fails."""
    (store.bulk_extend if len(quads) >= _BULK_QUADS else store.extend)(quads)
