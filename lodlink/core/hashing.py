"""An open-addressing table from 64-bit keys to 32-bit values, held in one array that can be mapped."""

import numpy as np

from lodlink.core.compiled import Array, kernel, loop

SLOT = np.dtype([("key", "u8"), ("value", "i4")])
ABSENT = -1


@loop
def mix(first: int | np.integer, second: int | np.integer) -> np.uint64:
    """Combine two hashes, in order, into one that is never zero."""
    value = (np.uint64(first) * np.uint64(0x9E3779B97F4A7C15)) ^ np.uint64(second)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return (value ^ (value >> np.uint64(32))) | np.uint64(1 << 63)


@kernel
def new_table(capacity: int) -> Array:
    """Return an empty table with room for `capacity` keys."""
    size = 16
    while size < capacity + capacity // 2:
        size *= 2
    return np.zeros(size, SLOT)


@loop
def slot_of(table: Array, key: np.uint64) -> int:
    """Return the slot that holds a non-zero key, or the free slot where it belongs."""
    mask = len(table) - 1
    slot = np.int64(key >> np.uint64(8)) & mask
    while table[slot]["key"] != key and table[slot]["key"] != 0:
        slot = (slot + 1) & mask
    return int(slot)


@loop
def find(table: Array, key: np.uint64) -> int:
    """Return a key's value, or `ABSENT`."""
    entry = table[slot_of(table, key)]
    return int(entry["value"]) if entry["key"] != 0 else ABSENT


@loop
def put(table: Array, key: np.uint64, value: int) -> None:
    """Set a key's value."""
    entry = table[slot_of(table, key)]
    entry["key"] = key
    entry["value"] = value


@kernel
def find_all(table: Array, keys: Array) -> Array:
    """Return each key's value, or `ABSENT`."""
    values = np.empty(len(keys), np.int32)
    for position in range(len(keys)):
        values[position] = find(table, keys[position])
    return values


@loop
def put_all(table: Array, keys: Array, values: Array) -> None:
    """Set each key's value. The last of equal keys wins."""
    for position in range(len(keys)):
        put(table, keys[position], np.int64(values[position]))  # type: ignore[arg-type]
