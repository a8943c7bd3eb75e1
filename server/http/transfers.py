"""Time limits on clients that send a body, or read a reply, slowly or not at all."""

import time
from queue import Empty, SimpleQueue
from threading import Lock
from typing import Any

from lodlink.core.settings import MIB, Settings

LEAST_BYTES_PER_S = 500
MOST_SLOW_TRANSFERS = 512
"""Each holds a thread. Past this number, or this size of their temporary files, the slowest is ended."""
MOST_SLOW_BYTES = 2048 * MIB

_SLOW_AFTER_S = 0.1
_LARGE_BYTES = MIB
_CROWDED_OUT = object()


class TooSlowError(Exception):
    """A transfer was ended. The message gives the limit that it met."""


class Transfers:
    """The transfers of one server process that have kept it waiting."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._slow: set[Transfer] = set()
        self._lock = Lock()

    def add(self, newcomer: "Transfer") -> None:
        """Count a transfer as slow, and end the slowest if there are now too many."""
        with self._lock:
            self._slow.add(newcomer)
            if len(self._slow) > MOST_SLOW_TRANSFERS:
                self._end_slowest(self._slow)
            if newcomer.size >= _LARGE_BYTES:
                large = {transfer for transfer in self._slow if transfer.size >= _LARGE_BYTES}
                while len(large) > 1 and sum(transfer.size for transfer in large) > MOST_SLOW_BYTES:
                    large.remove(self._end_slowest(large))

    def remove(self, transfer: "Transfer") -> None:
        with self._lock:
            self._slow.discard(transfer)

    def _end_slowest(self, transfers: "set[Transfer]") -> "Transfer":
        now = time.monotonic()
        slowest = min(transfers, key=lambda transfer: transfer.moved / (now - transfer.started))
        self._slow.remove(slowest)
        slowest.report(_CROWDED_OUT)
        return slowest


class Transfer:
    """A body or reply of at most `size` bytes on its way. Close it when it ends.

    It starts with `stall_limit_s` in hand. Bytes that move earn time back, up to that much.
    """

    def __init__(self, transfers: Transfers, size: int) -> None:
        self.size = size
        self.moved = 0
        self.started = time.monotonic()
        self._transfers = transfers
        self._left_s = transfers.settings.stall_limit_s
        self._is_slow = False
        self._reports: SimpleQueue[Any] = SimpleQueue()
        self.report = self._reports.put
        """Called, from any thread, with the outcome of a read or a write."""

    def wait(self) -> Any:
        """Return the next outcome that is reported, or raise TooSlowError."""
        begun = time.monotonic()
        while (left_s := self._left_s - (time.monotonic() - begun)) > 0:
            if not self._is_slow and time.monotonic() - self.started > _SLOW_AFTER_S:
                self._is_slow = True
                self._transfers.add(self)
            try:
                outcome = self._reports.get(timeout=left_s if self._is_slow else _SLOW_AFTER_S)
            except Empty:
                continue
            if outcome is _CROWDED_OUT:
                raise TooSlowError("it was the slowest of too many slow transfers")
            self._left_s -= time.monotonic() - begun
            return outcome
        limit = self._transfers.settings.cite("stall_limit_s")
        raise TooSlowError(f"it stalled, or came at under {LEAST_BYTES_PER_S} bytes a second ({limit})")

    def count(self, size: int) -> None:
        """Note that some bytes have moved."""
        self.moved += size
        self._left_s = min(self._left_s + size / LEAST_BYTES_PER_S, self._transfers.settings.stall_limit_s)

    def close(self) -> None:
        if self._is_slow:
            self._transfers.remove(self)
