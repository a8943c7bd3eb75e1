"""A few worker processes, started when first needed and replaced when a job kills one."""

import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, Concatenate, ParamSpec, TypeVar

from lodlink.core.caller import Caller, current_caller
from lodlink.core.errors import InputError, LodlinkError, TimeLimitError
from lodlink.core.memory import allocator_environment
from lodlink.core.settings import Settings
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.worker import out_of_memory, receive, send

P = ParamSpec("P")
T = TypeVar("T")

# Unlike multiprocessing, this neither forks an open store nor imports the user's main script again.
_START = "import sys; sys.path[:] = sys.argv[2:]; from lodlink.kb.sparql.worker import main; main()"
# Linking, in the server's own processes, goes first when the cores are busy.
_NICENESS = 5
_CHECK_EVERY_S = 0.05
# A job that has waited this long for a turn is tried on the spare worker, for this long.
_SPARE_AFTER_S = 0.25
_SHORT_JOB_S = 0.5
# How long a job for which the queue has no place still waits for the spare worker.
_GRACE_S = 2


class _Worker:
    def __init__(self, settings: Settings, niceness: int) -> None:
        self.settings = settings
        self.channel, theirs = socket.socketpair()
        self.stream = self.channel.makefile("rb")
        self.answers = select.poll()
        self.answers.register(self.channel, select.POLLIN)
        self.complaints = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno()), *map(os.fspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self.complaints,
                pass_fds=[theirs.fileno()],
                env=os.environ | allocator_environment(),
                start_new_session=True,
            )
        resources = self.stream, self.channel, self.complaints, self.process.stdin
        self.stop = weakref.finalize(self, _stop, self.process, resources)
        send(self.channel, (settings, niceness))

    def cause_of_death(self) -> LodlinkError:
        status = self.process.wait()
        self.complaints.seek(0)
        complaints = self.complaints.read().decode(errors="replace")
        if status == -signal.SIGALRM:
            limit = self.settings.cite("query_time_limit_s")
            return TimeLimitError(f"The request ran too long and was stopped ({limit}).")
        if status in (-signal.SIGSEGV, -signal.SIGBUS) or "overflowed its stack" in complaints:
            return InputError("The request is nested too deeply, or chains too many terms, to be evaluated.")
        if status == -signal.SIGABRT and "alloc" in complaints:
            return out_of_memory(self.settings)
        last_words = complaints.strip().rpartition("\n")[2]
        return LodlinkError(f"The worker ended unexpectedly with status {status}. {last_words}".strip())


def _stop(process: subprocess.Popen[bytes], resources: tuple[Any, ...]) -> None:
    # In a forked copy of the parent, the worker is no child, and `kill` leaves it alone.
    process.kill()
    process.wait()
    for resource in resources:
        resource.close()


class _Workers:
    """Workers that are started as they are needed, and a number of turns to use one."""

    def __init__(self, settings: Settings, size: int, niceness: int) -> None:
        self._settings = settings
        self._niceness = niceness
        self._idle: list[_Worker] = []
        # Unlike `threading`'s semaphore, this is written in C.
        self._turns: SimpleQueue[None] = SimpleQueue()
        for _ in range(size):
            self._turns.put(None)

    def take_turn(self, wait_s: float) -> bool:
        """Say whether a turn came in time. If so, `run` must follow, and gives it back."""
        try:
            self._turns.get(timeout=wait_s)
        except Empty:
            return False
        return True

    def run(self, message: object, caller: Caller) -> Any:
        """Have a worker do a job. It is killed if the caller leaves meanwhile."""
        try:
            return self._run(message, caller)
        finally:
            self._turns.put(None)

    def close(self) -> None:
        """Stop the idle workers."""
        while self._idle:
            with suppress(IndexError):
                self._idle.pop().stop()

    def _run(self, message: object, caller: Caller) -> Any:
        worker = self._hand_over(message)
        retires = True
        try:
            while not worker.answers.poll(_CHECK_EVERY_S * 1000):
                caller.check_present()
            value, error, retires = receive(worker.stream)
        except (EOFError, ConnectionError):
            raise worker.cause_of_death() from None
        finally:
            if retires:
                worker.stop()
            else:
                self._idle.append(worker)
        if error:
            raise error
        return value

    def _hand_over(self, message: object) -> _Worker:
        while True:
            try:
                # The last one used has the warmest caches.
                worker = self._idle.pop()
            except IndexError:
                break
            try:
                send(worker.channel, message)
                return worker
            except ConnectionError:
                worker.stop()
        worker = _Worker(self._settings, self._niceness)
        send(worker.channel, message)
        return worker


class Pool:
    """Runs jobs for any number of threads, and turns away those for which it has no room.

    One spare worker takes only short jobs, so that long ones cannot keep them waiting.
    """

    def __init__(self, settings: Settings, size: int, *, trusted: bool = False) -> None:
        """Jobs of a `trusted` pool have full priority, wait without limit, and outlive their caller."""
        self._settings = settings
        self._size = size
        self._is_trusted = trusted
        self._reset()

    def _reset(self) -> None:
        self._pid = os.getpid()
        self._workers = _Workers(self._settings, self._size, 0 if self._is_trusted else _NICENESS)
        short_s = min(_SHORT_JOB_S, self._settings.query_time_limit_s)
        self._spare = _Workers(replace(self._settings, query_time_limit_s=short_s), 1, 0)
        self._waiting: list[object] = []
        self._untried: list[object] = []

    def run(self, job: Callable[Concatenate[Session, P], T], *arguments: P.args, **_: P.kwargs) -> T:
        """Call a module-level function in a worker, and return what it returns."""
        if self._pid != os.getpid():
            self._reset()
        message, caller = (job, arguments), Caller() if self._is_trusted else current_caller.get()
        if not self._workers.take_turn(0) and (answers := self._wait(message, caller)):
            return answers[0]
        try:
            return self._workers.run(message, caller)
        finally:
            if not self._waiting:
                self._spare.close()

    def close(self) -> None:
        """Stop the idle workers. A later job starts a new one."""
        self._workers.close()
        self._spare.close()

    def _wait(self, message: object, caller: Caller) -> list[Any]:
        """Wait for a turn and return nothing, or return the answer that the spare worker gave meanwhile."""
        place, started = object(), time.monotonic()
        has_place = len(self._waiting) < self._settings.max_waiting_queries
        if has_place:
            self._waiting.append(place)
        may_try = not self._is_trusted
        try:
            while True:
                if not has_place:
                    if not may_try or time.monotonic() - started > _GRACE_S:
                        raise self._busy("max_waiting_queries")
                    time.sleep(_CHECK_EVERY_S)
                elif self._workers.take_turn(_CHECK_EVERY_S):
                    return []
                caller.check_present()
                waited_s = time.monotonic() - started
                if has_place and not self._is_trusted and waited_s > self._settings.query_wait_limit_s:
                    raise self._busy("query_wait_limit_s")
                if may_try and waited_s > _SPARE_AFTER_S and self._gets_spare(place):
                    may_try = False
                    with suppress(TimeLimitError):
                        return [self._spare.run(message, caller)]
        finally:
            for queue in (self._waiting, self._untried):
                with suppress(ValueError):
                    queue.remove(place)

    def _gets_spare(self, place: object) -> bool:
        """The newest job goes first, so that it need not wait for a whole flood of long ones to be tried."""
        if place not in self._untried:
            self._untried.append(place)
        if self._untried[-1] is not place or not self._spare.take_turn(_CHECK_EVERY_S):
            return False
        self._untried.remove(place)
        return True

    def _busy(self, setting: str) -> TimeLimitError:
        return TimeLimitError(f"Every worker is busy ({self._settings.cite(setting)}). Try again shortly.")
