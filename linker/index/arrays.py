"""Named arrays on disk: a large base that is mapped, and a small overlay that is patched onto it.

The base's files end in unused room. An overlay is the list of items that differ from the base, and is
written into a private mapping when the index is opened, so the compiled loops see one array.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.files import link_file
from lodlink.core.hashing import SLOT, find_all, new_table, slot_of
from lodlink.core.memory import release_memory
from lodlink.core.runs import distinct
from lodlink.linker.index.layout import ARRAYS, RANGE
from lodlink.linker.index.manifest import MANIFEST, VERSION

_ROOM_BYTES = 16 << 20
_OVERLAY = "overlay.npz"


class OverlayFullError(Exception):
    """The changes no longer fit beside the base, which must be compiled again."""


@kernel
def _insert(table: Array, keys: Array, values: Array) -> Array:
    slots = np.empty(len(keys), np.int64)
    for position in range(len(keys)):
        slots[position] = slot_of(table, keys[position])
        table[slots[position]]["key"] = keys[position]
        table[slots[position]]["value"] = values[position]
    return slots


class Arrays:
    """The index's arrays. New ones grow freely; opened ones record their changes as an overlay."""

    def __init__(self) -> None:
        self._data = {name: np.zeros(16 if dtype == SLOT else 0, dtype) for name, dtype in ARRAYS.items()}
        self._used = dict.fromkeys(ARRAYS, 0)
        self._changed: dict[str, list[Array]] = defaultdict(list)
        self._base: Path | None = None
        self.figures: dict[str, Any] = {}
        """Totals of the base, by which an overlay's counts are scaled too."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Map a saved index."""
        arrays = cls()
        manifest = json.loads((folder / MANIFEST).read_text())
        arrays._used, arrays.figures, arrays._base = manifest["used"], manifest["figures"], folder
        for name, dtype in ARRAYS.items():
            arrays._data[name] = np.asarray(np.memmap(folder / name, dtype, "c"))
        if (folder / _OVERLAY).exists():
            with np.load(folder / _OVERLAY) as overlay:
                for name in ARRAYS.keys() & overlay.keys():
                    arrays.assign(name, overlay[f"{name}.at"], overlay[name])
        return arrays

    @property
    def is_base(self) -> bool:
        return self._base is None

    def __getitem__(self, name: str) -> Array:
        return self._data[name] if ARRAYS[name] == SLOT else self._data[name][: self._used[name]]

    def length(self, name: str) -> int:
        return self._used[name]

    def assign(self, name: str, positions: Array, values: Array) -> None:
        """Overwrite items."""
        self._data[name][positions] = values
        if not self.is_base:
            self._changed[name].append(positions)

    def append(self, name: str, values: Array) -> int:
        """Add items at the end, and return the position of the first."""
        start, end = self._used[name], self._used[name] + len(values)
        if end > len(self._data[name]):
            if not self.is_base:
                raise OverlayFullError
            # Zeros take no memory until they are written to.
            grown = np.zeros(end + start, ARRAYS[name])
            grown[:start] = self[name]
            self._data[name] = grown
        self._data[name][start:end] = values
        self._used[name] = end
        if not self.is_base:
            self._changed[name].append(np.arange(start, end))
        return start

    def extend_to(self, name: str, length: int) -> None:
        """Add empty items until there are `length`."""
        self.append(name, np.zeros(length - self._used[name], ARRAYS[name]))

    def append_ranges(self, name: str, values: Array, lengths: Array) -> Array:
        """Add runs of items, and return where each run is."""
        ranges = np.empty(len(lengths), RANGE)
        ranges["length"] = lengths
        ranges["start"] = self.append(name, values) + np.cumsum(lengths) - lengths
        return ranges

    def append_strings(self, strings: list[str]) -> Array:
        """Add strings, and return where each is."""
        encoded = [string.encode() for string in strings]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return self.append_ranges("strings", np.frombuffer(b"".join(encoded), np.uint8), lengths)

    def string(self, place: Any) -> str:
        """Return the string at a range."""
        start, length = place.item()
        return self._data["strings"][start : start + length].tobytes().decode()

    def insert(self, name: str, keys: Array, values: Array) -> None:
        """Set values in a hash table."""
        table = self._data[name]
        self._used[name] += int((find_all(table, keys) < 0).sum())
        if self._used[name] > len(table) * (0.6 if self.is_base else 0.85):
            if not self.is_base:
                raise OverlayFullError
            held = table[table["key"] != 0]
            table = self._data[name] = new_table(self._used[name] * 9 // 8)
            _insert(table, held["key"].copy(), held["value"].copy())
        slots = _insert(table, keys, values.astype(np.int32))
        if not self.is_base:
            self._changed[name].append(slots)

    def flush(self, folder: Path, names: Iterable[str]) -> None:
        """Write some finished arrays of a new base to disk, and free their memory."""
        if not self.is_base:
            return
        folder.mkdir(exist_ok=True)
        for name in list(names):
            dtype = ARRAYS[name]
            with (folder / name).open("wb") as file:
                file.write(self[name].view(np.uint8).data)
                # The room is a hole in the file, and takes no space on disk.
                room = 0 if dtype == SLOT else _ROOM_BYTES // dtype.itemsize * dtype.itemsize
                file.truncate(self[name].nbytes + room)
            del self._data[name]
        release_memory()

    def save(self, folder: Path) -> None:
        """Write the rest of a new base, or link the old one and write the overlay beside it."""
        folder.mkdir(exist_ok=True)
        self.flush(folder, self._data)
        manifest = {"version": VERSION, "used": self._used, "figures": self.figures}
        (folder / MANIFEST).write_text(json.dumps(manifest))
        if self._base is None:
            return
        overlay: dict[str, Any] = {}
        for name, changes in self._changed.items():
            overlay[f"{name}.at"] = distinct(np.concatenate(changes))
            overlay[name] = self._data[name][overlay[f"{name}.at"]]
        np.savez(folder / _OVERLAY, **overlay)
        for name in ARRAYS:
            link_file(self._base / name, folder / name)
