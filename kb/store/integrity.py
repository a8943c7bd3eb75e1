"""The size and checksum of each file of a generation, by which damage is noticed.

A generation's *stored* files hold the data itself. Its *derived* files, such as the linker's index, can be
compiled again from them.
"""

import json
import os
from collections.abc import Callable, Iterator
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64

from lodlink.core.errors import StorageError

CHECKSUMS = "checksums.json"
_SECOND_NS = 10**9


class FileState(NamedTuple):
    size: int
    modified_ns: int
    checksum: str


def is_derived(name: str) -> bool:
    return "/" in name and not name.startswith(("store/", "sources/"))


def is_stored(name: str) -> bool:
    return not is_derived(name)


def is_needed_to_read(name: str) -> bool:
    """A damaged record of a source need not keep queries from saving what the store holds."""
    return is_stored(name) and not name.startswith("sources/")


def has_checksums(folder: Path) -> bool:
    """Tell whether a generation has checksums. Those of the first release have none."""
    return (folder / CHECKSUMS).exists()


def write_checksums(folder: Path, previous: Path | None) -> None:
    """Record the files of a new generation. Those that it shares with the previous one are not read again."""
    known, states = _read(previous) if previous else {}, {}
    for name, status in _files(folder):
        is_shared = name in known and _inode(f"{previous}/{name}") == status.st_ino
        if is_shared and status.st_size == known[name].size:
            checksum = known[name].checksum
        else:
            checksum = _checksum(f"{folder}/{name}")
        states[name] = FileState(status.st_size, status.st_mtime_ns, checksum)
    (folder / CHECKSUMS).write_text(json.dumps(states))


def damaged_files(folder: Path, among: Callable[[str], bool], *, thorough: bool = False) -> list[str]:
    """Return the names of the files that are missing or differ from what was written.

    Unless the check is `thorough`, it reads only files whose time of modification has changed, and never the
    store's tables, whose blocks RocksDB checks as it reads them.
    """
    damaged = []
    for name, state in _read(folder).items():
        if not among(name):
            continue
        path = f"{folder}/{name}"
        try:
            status = os.stat(path)  # noqa: PTH116 - a Path for each file would triple the time
        except FileNotFoundError:
            damaged.append(name)
            continue
        # Archives keep whole seconds.
        is_untouched = status.st_mtime_ns in (state.modified_ns, state.modified_ns // _SECOND_NS * _SECOND_NS)
        is_read = thorough or not (is_untouched or name.endswith(".sst"))
        if status.st_size != state.size or (is_read and _checksum(path) != state.checksum):
            damaged.append(name)
    return damaged


def refuse_damage(folder: Path, among: Callable[[str], bool] = bool, *, thorough: bool = False) -> None:
    """Raise `StorageError` if a file is damaged, of those whose names `among` accepts."""
    if damaged := damaged_files(folder, among, thorough=thorough):
        others = f", as are {len(damaged) - 1} more files" if len(damaged) > 1 else ""
        raise StorageError(
            f"{folder / damaged[0]} is damaged or missing{others}: "
            "restore the knowledge base from a copy or an export"
        )


def _read(folder: Path) -> dict[str, FileState]:
    path = folder / CHECKSUMS
    try:
        return {name: FileState(*state) for name, state in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError):
        raise StorageError(
            f"{path} is damaged: restore the knowledge base from a copy or an export, "
            "or delete that file to trust the store as it is"
        ) from None


def _files(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _files(entry.path, f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry.stat()


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino  # noqa: PTH116
    except FileNotFoundError:
        return None


def _checksum(path: str) -> str:
    with Path(path).open("rb") as file:
        return file_digest(file, xxh3_64).hexdigest()
