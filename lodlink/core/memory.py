"""Memory that a long job has finished with."""

import ctypes


def release_memory() -> None:
    """Hand back what has been freed in small pieces or by other threads, which glibc would keep."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
