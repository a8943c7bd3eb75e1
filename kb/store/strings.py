"""Find the strings that no quad of a store uses any more. Oxigraph itself never removes one.

A key is a row of terms. A term is a byte for its kind, then its parts; a part of 16 bytes may be the hash of
a string. Each place of a quad leads the keys of some column family, so every term is found by a seek.
"""

from bisect import bisect_left
from collections.abc import Iterator

from rocksdict import RdictIter

from lodlink.kb.store.tables import Families

_HASH_BYTES = 16
_LED_BY_EACH_PLACE = ("dspo", "dosp", "spog", "ospg", "dpos", "posg", "gspo", "graphs")
# IRIs, blank nodes with long labels, and long plain literals.
_ONE_PART = frozenset({1, 10, 17})
# Literals with a language or a datatype, of which either part may be a hash.
_TWO_PARTS = frozenset({21, 22, 23, 24, 25, 57, 58, 59, 61, 62, 63})
# Other blank nodes, short strings, numbers and dates.
_NO_HASH = frozenset({8, 9, 16, 20, *range(28, 45), 56, 60})


def unused(families: Families, hashes: list[bytes]) -> list[bytes]:
    """Return those of some sorted hashes that are in no term of the store."""
    for name in _LED_BY_EACH_PLACE:
        keys = families[name].iter()
        try:
            for kind in _prefixes(keys, b"", 1):
                used = set(_used_in_kind(keys, kind, hashes))
                hashes = [hash for hash in hashes if hash not in used]
        finally:
            # An iterator keeps the whole store open.
            del keys
    return hashes


def _used_in_kind(keys: RdictIter, kind: bytes, hashes: list[bytes]) -> Iterator[bytes]:
    if kind[0] in _NO_HASH:
        return
    if kind[0] in _ONE_PART:
        yield from _following(keys, kind, hashes)
    elif kind[0] in _TWO_PARTS:
        for prefix in _prefixes(keys, kind, _HASH_BYTES):
            yield prefix[1:]
            yield from _following(keys, prefix, hashes)
    else:
        # A triple term nests other terms, so a hash may stand anywhere in it.
        wanted = set(hashes)
        key = _first_key(keys, kind, kind)
        while key:
            yield from wanted.intersection(key[start : start + _HASH_BYTES] for start in range(len(key)))
            key = _first_key(keys, kind, key + b"\0")


def _following(keys: RdictIter, prefix: bytes, hashes: list[bytes]) -> Iterator[bytes]:
    """Yield the hashes that follow a prefix in some key. Keys and hashes are skipped by turns."""
    position = 0
    while position < len(hashes) and (key := _first_key(keys, prefix, prefix + hashes[position])):
        found = key[len(prefix) : len(prefix) + _HASH_BYTES]
        position = bisect_left(hashes, found, position)
        if position < len(hashes) and hashes[position] == found:
            yield found
            position += 1


def _prefixes(keys: RdictIter, start: bytes, more_bytes: int) -> Iterator[bytes]:
    """Yield each distinct way in which keys go on after `start`."""
    size, key = len(start) + more_bytes, _first_key(keys, start, start)
    while key:
        yield key[:size]
        following = int.from_bytes(key[:size]) + 1
        key = _first_key(keys, start, following.to_bytes(size)) if following < 256**size else None


def _first_key(keys: RdictIter, prefix: bytes, at_least: bytes) -> bytes | None:
    keys.seek(at_least)
    if not keys.valid():
        # Raises if a table could not be read, which must not pass for the end of the keys.
        keys.status()
        return None
    key: bytes = keys.key()
    return key if key.startswith(prefix) else None
