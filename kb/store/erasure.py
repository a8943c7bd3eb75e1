"""Take removed quads out of a closed store's files.

Removing a quad only marks its keys as deleted. Short strings stay in those keys until their tables are
merged, and long ones stay in the store's dictionary for ever.
"""

import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import cast

from pyoxigraph import Quad, Store
from rocksdict import Rdict

from lodlink.kb.store.quads import add_quads
from lodlink.kb.store.strings import unused
from lodlink.kb.store.tables import STRINGS, opened, rewrite, tables_of

# The column families of named graphs. Every term but the object takes 17 bytes of a key.
_OBJECT_OFFSETS = {name: 17 * name.index("o") for name in ("spog", "posg", "ospg", "gspo", "gpos", "gosp")}
# The kinds of term that spell out a string of under 16 bytes, and triple terms, which may hold one.
_SPELLED_OUT = frozenset({16, 20, 21, 24, 48, 49, 56, 57, 60, 61})
_HASHES_AT_ONCE = 500_000


def erase(folder: Path, quads: Iterable[Quad]) -> None:
    """Erase some quads of named graphs, and the strings that only they used. Any still stored is spared."""
    hashes, keys = _encoded(quads, folder.parent)
    with opened(folder) as families:
        _erase_keys(families[STRINGS], unused(families, hashes))
        for name, candidates in keys.items():
            _erase_keys(families[name], [key for key in candidates if families[name].get(key) is None])
    _forget_old_tables(folder)


def erase_all(folder: Path) -> None:
    """Search the whole store, and erase every unused string and all that has left a named graph."""
    with opened(folder) as families:
        for name in _OBJECT_OFFSETS:
            rewrite(families[name], None, None)
        strings, last = families[STRINGS], b""
        while hashes := list(islice(_keys(strings, last + b"\0"), _HASHES_AT_ONCE)):
            for hash in unused(families, hashes):
                strings.delete(hash)
            last = hashes[-1]
        rewrite(strings, None, None)
    _forget_old_tables(folder)


def _encoded(quads: Iterable[Quad], beside: Path) -> tuple[list[bytes], dict[str, list[bytes]]]:
    """Have Oxigraph encode some quads. Return their strings' hashes, and the keys that spell one out."""
    with tempfile.TemporaryDirectory(dir=beside) as scratch:
        store = Store(scratch)
        add_quads(store, quads)
        del store
        with opened(Path(scratch)) as families:
            keys = {
                name: [key for key in _keys(families[name]) if key[offset] in _SPELLED_OUT]
                for name, offset in _OBJECT_OFFSETS.items()
            }
            return list(_keys(families[STRINGS])), keys


def _keys(family: Rdict, start: bytes = b"") -> Iterator[bytes]:
    return cast(Iterator[bytes], family.keys(from_key=start))


def _erase_keys(family: Rdict, keys: list[bytes]) -> None:
    """Delete some sorted keys, and rewrite the tables that may hold them, each once."""
    # Even a key that is deleted already gets a new mark. On its way down it splits the tables that it meets,
    # so that a table which spans all keys is not merged with the whole level below.
    for key in keys:
        family.delete(key)
    tables = tables_of(family)
    deepest = max((table.level for table in tables), default=0)
    ends = sorted(table.last_key for table in tables if table.level == deepest)
    for _, neighbours in groupby(keys, lambda key: bisect_left(ends, key)):
        group = list(neighbours)
        rewrite(family, group[0], group[-1])


def _forget_old_tables(folder: Path) -> None:
    """Have the MANIFEST written anew, as it lists the first and last key of every table that there was."""
    with opened(folder):
        pass
