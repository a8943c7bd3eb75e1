"""Digests of the code and data from which lexicons are compiled. They name what is cached."""

from collections.abc import Iterable
from pathlib import Path

import xxhash

_PACKAGE = Path(__file__).parent.parent


def package_files(*patterns: str) -> list[Path]:
    """Return the files of lodlink that match patterns such as `core/*.py`, in a fixed order."""
    return [path for pattern in patterns for path in sorted(_PACKAGE.glob(pattern))]


def fingerprint_of(files: Iterable[Path], *versions: str) -> str:
    """Return a name that changes with the content of any of the files, and with any of the versions."""
    digests = (xxhash.xxh3_64_hexdigest(file.read_bytes()) for file in files)
    return xxhash.xxh3_64_hexdigest(" ".join((*digests, *versions)).encode())
