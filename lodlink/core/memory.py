"""Handing freed memory back to the system, which glibc's allocator is slow to do."""

import ctypes
import os

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)

# By default each thread may get a heap of its own, which keeps what it has once held, and blocks of
# up to 32 MiB come to lie in those heaps. Lower thresholds than these cost time in page faults.
_ALLOCATOR_SETTINGS = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(8 << 20),
    # Python's own allocator keeps a whole mebibyte for as long as one object in it lives.
    "PYTHONMALLOC": "malloc",
}


def allocator_environment() -> dict[str, str]:
    """Return the variables that keep a new process's memory flat, less any that the user has set."""
    if _trim is None or "glibc.malloc." in os.environ.get("GLIBC_TUNABLES", ""):
        return {}
    return {name: value for name, value in _ALLOCATOR_SETTINGS.items() if name not in os.environ}


def release_memory() -> None:
    """Hand back what has been freed in small pieces or by other threads, which glibc would keep."""
    if _trim:
        _trim(0)
