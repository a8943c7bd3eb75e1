"""The memory that the requests of one server process may use at once."""

import gc
import time
from collections import deque
from collections.abc import Callable
from threading import Condition, Lock

from lodlink.core.caller import Caller
from lodlink.core.errors import InputError, TimeLimitError
from lodlink.core.memory import release_memory
from lodlink.core.settings import MIB, Settings

# Less than the thread that serves a request takes. The number of threads limits both.
_UNCOUNTED_BYTES = 1 << 16
_SMALL_BYTES = 8 * MIB
_MEDIUM_BYTES = 48 * MIB
_WORTH_COLLECTING_BYTES = 256 * MIB
_CHECK_EVERY_S = 0.1


class Share:
    """A part of the budget, and the requests that wait for it in order of arrival."""

    def __init__(self, size: int, settings: Settings) -> None:
        self.size = self._free = size
        self._settings = settings
        self._queue: deque[object] = deque()
        self._lock = Lock()
        self._changed = Condition(self._lock)

    def take(self, amount: int, caller: Caller, *, goes_first: bool) -> None:
        """Wait for an amount of memory, or raise a 503."""
        with self._lock:
            if self._queue or amount > self._free:
                self._wait(amount, caller, goes_first)
            self._free -= amount

    def give_back(self, amount: int) -> None:
        with self._lock:
            self._free += amount
            if self._queue:
                self._changed.notify_all()

    def _wait(self, amount: int, caller: Caller, goes_first: bool) -> None:
        if len(self._queue) >= self._settings.max_waiting_requests:
            raise self._busy("max_waiting_requests")
        deadline = time.monotonic() + self._settings.request_wait_limit_s
        place = object()
        self._queue.insert(0 if goes_first else len(self._queue), place)
        try:
            while self._queue[0] is not place or amount > self._free:
                if time.monotonic() > deadline:
                    raise self._busy("request_wait_limit_s")
                self._changed.wait(_CHECK_EVERY_S)
                caller.check_present()
        finally:
            self._queue.remove(place)
            self._changed.notify_all()

    def _busy(self, setting: str) -> TimeLimitError:
        limits = f"{self._settings.cite('work_memory_bytes')}, and {self._settings.cite(setting)}"
        return TimeLimitError(f"Other requests are using the server's memory ({limits}). Try again shortly.")


class Budget:
    """Small, medium and large requests each have a share, so that none waits behind a much larger one."""

    def __init__(self, settings: Settings) -> None:
        eighth = settings.work_memory_bytes // 8
        self._small, self._medium, self._large = (Share(n * eighth, settings) for n in (2, 1, 5))

    def share_for(self, amount: int) -> Share:
        if amount <= _SMALL_BYTES:
            return self._small
        return self._medium if amount <= _MEDIUM_BYTES else self._large


class Client(Caller):
    """The sender of one request, and the memory that is reserved for it."""

    def __init__(self, budget: Budget, has_left: Callable[[], bool] | None) -> None:
        self._budget = budget
        self._has_left = has_left
        self._share: Share | None = None
        self._reserved, self._taken = _UNCOUNTED_BYTES, 0

    def check_present(self) -> None:
        if self._has_left and self._has_left():
            raise InputError("The client closed the connection.")

    def reserve(self, memory_bytes: int) -> None:
        if memory_bytes <= self._reserved:
            return
        share = self._budget.share_for(memory_bytes)
        # A request that is larger than its share takes all of it, and so runs alone.
        amount = min(memory_bytes, share.size)
        if (share, amount) != (self._share, self._taken):
            # Requests that held on to one amount while they waited for more could block each other.
            has_queued = share is self._share
            self._give_back()
            share.take(amount, self, goes_first=has_queued)
            self._share, self._taken = share, amount
        self._reserved = memory_bytes

    def release(self) -> None:
        """End the reservation, once the request's work is done."""
        if self._reserved > _WORTH_COLLECTING_BYTES:
            # An error's traceback holds the work that failed, in a cycle.
            gc.collect()
        if self._reserved > _MEDIUM_BYTES:
            release_memory()
        self._give_back()

    def _give_back(self) -> None:
        if self._share:
            self._share.give_back(self._taken)
        self._share, self._taken = None, 0
