"""Rows of weighted entries that each name an entity: a name's candidates, an entity's neighbours."""

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.runs import distinct
from lodlink.linker.index.arrays import Arrays


def positions_in(ranges: Array) -> Array:
    """Return every position that some ranges cover, in order."""
    lengths = ranges["length"].astype(np.int64)
    return np.repeat(ranges["start"] - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


@kernel
def _rows_naming(rows: Array, entities: Array, is_stale: Array) -> Array:
    found = np.zeros(len(rows), np.bool_)
    for row in range(len(rows)):
        for position in range(rows[row]["start"], rows[row]["start"] + rows[row]["length"]):
            found[row] |= is_stale[entities[position]]
    return found


def replace_entries(
    arrays: Arrays, name: str, owners: Array, entries: Array, is_stale: Array, longest: int
) -> None:
    """Drop the entries of stale entities, add `entries` to the rows `owners`, and keep the heaviest."""
    rows, old = arrays[f"{name}_rows"], arrays[f"{name}_entries"]
    changed = distinct(owners)
    if not arrays.is_base:
        changed = np.union1d(changed, np.flatnonzero(_rows_naming(rows, old["entity"].copy(), is_stale)))
        kept = old[positions_in(rows[changed])]
        is_fresh = ~is_stale[kept["entity"]]
        owners = np.concatenate([np.repeat(changed, rows["length"][changed])[is_fresh], owners])
        entries = np.concatenate([kept[is_fresh], entries]).astype(old.dtype)
    # The bits of a positive float sort as it does.
    order = np.argsort((owners.astype(np.int64) << 32) - entries["weight"].view(np.uint32), kind="stable")
    lengths = np.bincount(owners, minlength=len(rows))[changed]
    rank = np.arange(len(order)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    ranges = arrays.append_ranges(
        f"{name}_entries", entries[order[rank < longest]], lengths.clip(max=longest)
    )
    arrays.assign(f"{name}_rows", changed, ranges)
