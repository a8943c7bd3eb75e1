"""A closed store's RocksDB tables, opened directly for the upkeep that Oxigraph has no call for."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from rocksdict import (
    BlockBasedOptions,
    BottommostLevelCompaction,
    CompactOptions,
    DataBlockIndexType,
    DBCompressionType,
    Options,
    Rdict,
)

from lodlink.kb.store.table_format import convert

STRINGS = "id2str"
"""The column family that maps the hash of each IRI and long literal to its text."""
TABLE_BYTES = 8 << 20
"""The size of the tables written here. Oxigraph's are 64 MiB, and take most of a second each to rewrite."""

Families = dict[str, Rdict]
"""The column families of a store by name: its strings, and its quads in each order, such as `gspo`."""


class Table(NamedTuple):
    """One file of a column family. Tables of level 0 may overlap, and those of a deeper level do not."""

    level: int
    size: int
    last_key: bytes


@contextmanager
def opened(folder: Path, tune: Callable[[Options], None] | None = None) -> Iterator[Families]:
    """Open a store that nothing else has open. Nothing is merged unasked, unless `tune` turns that on."""
    for table in folder.glob("*.sst"):
        convert(table)
    try:
        options = {name: _options(name, tune) for name in Rdict.list_cf(str(folder))}
        with ExitStack() as handles:
            database = handles.enter_context(Rdict(str(folder), options["default"], options))
            families = {name: handles.enter_context(database.get_column_family(name)) for name in options}
            yield families
            check_merges(families)
    except Exception as error:
        # rocksdict reports a full disk or a damaged table as a bare Exception.
        if type(error) is Exception:
            raise OSError(str(error)) from None
        raise
    for pattern in ("LOCK", "LOG*", "rocksdict-config.json"):
        for file in folder.glob(pattern):
            file.unlink()
    for outdated in sorted(folder.glob("OPTIONS-*"))[:-1]:
        outdated.unlink()


def tables_of(family: Rdict) -> list[Table]:
    """Return the tables of a column family. Nothing may be merging them meanwhile."""
    numbers = set(map(int, re.findall(r"^ (\d+):", family.property_value("rocksdb.sstables") or "", re.M)))
    files = [file for file in family.live_files() if int(Path(file["name"]).stem) in numbers]
    return [Table(file["level"], file["size"], file["end_key"]) for file in files]


def rewrite(family: Rdict, first: bytes | None, last: bytes | None) -> None:
    """Merge a range of keys down to the deepest level, where deleted keys are dropped."""
    options = CompactOptions()
    options.set_bottommost_level_compaction(BottommostLevelCompaction.force_optimized())
    family.flush()
    family.compact_range(first, last, options)


def check_merges(families: Families) -> None:
    """Raise an error if any merge has failed since the store was opened. `compact_range` does not."""
    # The default family counts the errors of all.
    if families["default"].property_int_value("rocksdb.background-errors"):
        raise OSError("The store's tables could not be rewritten: the disk is full, or one is damaged")


def _options(family: str, tune: Callable[[Options], None] | None) -> Options:
    """Return options that write tables as Oxigraph does, only smaller."""
    blocks = BlockBasedOptions()
    blocks.set_format_version(5)
    if family == STRINGS:
        blocks.set_bloom_filter(10, False)
        blocks.set_data_block_index_type(DataBlockIndexType.binary_and_hash())
    else:
        blocks.set_index_block_restart_interval(16)
    options = Options(raw_mode=True)
    options.create_if_missing(False)
    options.set_block_based_table_factory(blocks)
    options.set_compression_type(DBCompressionType.lz4())
    options.set_disable_auto_compactions(True)
    options.set_level_compaction_dynamic_level_bytes(False)
    options.set_target_file_size_base(TABLE_BYTES)
    options.set_max_compaction_bytes(2 * TABLE_BYTES)
    options.set_max_open_files(128)
    options.set_skip_stats_update_on_db_open(True)
    if tune:
        tune(options)
    return options
