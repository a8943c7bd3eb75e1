"""The lock by which writers to a folder take turns."""

import fcntl
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_notices = logging.getLogger("lodlink")


@contextmanager
def locked(folder: Path, waiting_notice: str | None = None) -> Iterator[None]:
    """Hold a folder alone. Without a notice to give while waiting, fail if it is held."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waiting_notice is None:
                raise
            _notices.info(waiting_notice)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        # Closing alone would not release a lock that a forked child has inherited.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
