"""Keep a store's tables few, at a cost in proportion to each write.

Every write adds a table to each column family that it changes. Oxigraph would merge them all at once with
the whole family, and is closed long before it can. So they are merged here, after it has closed.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

from rocksdict import DBCompactionStyle, Options, Rdict

from lodlink.kb.store.table_format import convert
from lodlink.kb.store.tables import TABLE_BYTES, Families, check_merges, opened, rewrite, tables_of

MAX_SMALL_TABLES = 64
"""In a small store. A merge leaves up to two for each of its twelve column families."""
_MAX_UNMERGED_TABLES = MAX_SMALL_TABLES - 2 * 12
_LARGE_WRITE_BYTES = 16 << 20
_SMALL_MERGE_S = 0.15
_LONGEST_PAUSE_S = 0.1
# From 20 tables in level 0 on, Oxigraph holds up a write until it has merged them itself.
_MAX_NEW_TABLES = 15
_MAX_TINY_TABLES = 6
_TINY_BYTES = TABLE_BYTES // 64


def merge_tables(folder: Path, previous: Path | None, unmerged: int) -> int:
    """Do the merging that is due after a write, which made the closed store in `folder` out of `previous`.

    `unmerged` counts the tables that earlier writes have added since the last merge. Return the new count.
    """
    sizes, earlier = _table_sizes(folder), _table_sizes(previous) if previous else {}
    for name in sizes.keys() - earlier.keys():
        # Once a later generation shares the table, this would take a copy of it.
        convert(folder / name)
        unmerged += 1
    if sum(sizes.values()) - sum(earlier.values()) >= _LARGE_WRITE_BYTES:
        _merge_in_bulk(folder)
        return 0
    return 0 if unmerged >= _MAX_UNMERGED_TABLES and _merge_a_little(folder) else unmerged


def _table_sizes(folder: Path) -> dict[str, int]:
    return {table.name: table.stat().st_size for table in folder.glob("*.sst")}


def _merge_a_little(folder: Path) -> bool:
    """Merge for a short while, in steps of a few tables each. Return whether nothing is left to merge."""
    with opened(folder, _in_levels) as families:
        deadline = time.monotonic() + _SMALL_MERGE_S
        for family in families.values():
            _gather_tiny_tables(family)
        _merge_while(families, lambda: time.monotonic() < deadline or _is_crowded(families))
        # Closing would waste the step that is under way, and a long one would then never end.
        steps = _count_steps(families)
        _merge_while(families, lambda: _count_steps(families) == steps)
        return not _is_merging(families)


def _merge_in_bulk(folder: Path) -> None:
    """Merge runs of tables that are of a like size. This rewrites the least, but one step may be long."""
    with opened(folder, _in_tiers) as families:
        _merge_while(families, lambda: True)


def _merge_while(families: Families, goes_on: Callable[[], bool]) -> None:
    """Wait for RocksDB's merges. It can call one pending for ever, and yet find no tables to merge."""
    last_active = time.monotonic()
    while _is_merging(families) and goes_on() and time.monotonic() - last_active < _LONGEST_PAUSE_S:
        time.sleep(0.002)
        if any(_figures(families, "num-running-compactions")):
            last_active = time.monotonic()


def _in_levels(options: Options) -> None:
    options.set_disable_auto_compactions(False)
    options.set_level_zero_file_num_compaction_trigger(2)
    options.set_max_bytes_for_level_base(TABLE_BYTES // 4)
    options.set_max_bytes_for_level_multiplier(8)


def _in_tiers(options: Options) -> None:
    options.set_disable_auto_compactions(False)
    options.set_compaction_style(DBCompactionStyle.universal())
    options.set_level_zero_file_num_compaction_trigger(5)
    # RocksDB merges on one thread unless it is about to slow writes down, and there are none here.
    # With a lower number, closing would wait for a merge of five runs, which RocksDB does not insist on.
    options.set_level_zero_slowdown_writes_trigger(7)
    options.increase_parallelism((os.cpu_count() or 1) + 1)


def _gather_tiny_tables(family: Rdict) -> None:
    """RocksDB merges only tables that overlap, and those of one triple or one graph each never do."""
    tables = tables_of(family)
    tiny = sorted(table.last_key for table in tables if table.level > 0 and table.size < _TINY_BYTES)
    if len(tiny) > 1 and sum(table.size for table in tables) < TABLE_BYTES // 4:
        rewrite(family, None, None)
    elif len(tiny) > _MAX_TINY_TABLES:
        # Writing the outermost keys again, as they are, gives a table that overlaps all the others.
        for key in (tiny[0], tiny[-1]):
            if (value := family.get(key)) is None:
                family.delete(key)
            else:
                family.put(key, value)
        family.flush()


def _figures(families: Families, name: str) -> list[int]:
    return [int(family.property_value(f"rocksdb.{name}") or 0) for family in families.values()]


def _is_merging(families: Families) -> bool:
    check_merges(families)
    return any(_figures(families, "compaction-pending") + _figures(families, "num-running-compactions"))


def _is_crowded(families: Families) -> bool:
    return max(_figures(families, "num-files-at-level0")) > _MAX_NEW_TABLES


def _count_steps(families: Families) -> int:
    return sum(_figures(families, "current-super-version-number"))
