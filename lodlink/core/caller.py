"""Whoever the work in this thread is for, so that deep layers can notice them leave and ask for memory."""

from contextvars import ContextVar


class Caller:
    """A program that calls the library. It never leaves, and has no budget. The server has its own kind."""

    def check_present(self) -> None:
        """Raise an error if nobody waits for the answer any more."""

    def reserve(self, memory_bytes: int) -> None:
        """Wait until the work may use this much memory in all, or raise an error."""


current_caller = ContextVar("current_caller", default=Caller())  # noqa: B039
