"""The meter of a corpus."""

from lodlink.core.progress import Progress

__all__ = ["Progress"]
