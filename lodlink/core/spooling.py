"""Reads an iterable to its end before any of it is used, in constant memory."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import TypeVar

_MOST_BYTES_IN_MEMORY = 8 << 20

_Item = TypeVar("_Item")


@contextmanager
def spooled(items: Iterable[_Item]) -> Iterator[Iterator[_Item]]:
    """Take all the items, and give them again. Many wait in a temporary file that no one else can open."""
    with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as file:
        count = 0
        for item in items:
            pickle.dump(item, file)
            count += 1
        file.seek(0)
        yield (pickle.load(file) for _ in range(count))
