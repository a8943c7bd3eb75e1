"""A few worker processes, started when first needed and replaced when a job kills one."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable
from queue import Empty, SimpleQueue
from typing import Any, Concatenate, ParamSpec, TypeVar

from lodlink.core.errors import InputError, LodlinkError, TimeLimitError
from lodlink.core.settings import Settings
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.worker import out_of_memory, receive, send

P = ParamSpec("P")
T = TypeVar("T")

# Unlike multiprocessing, this neither forks an open store nor imports the user's main script again.
_START = "import sys; sys.path[:] = sys.argv[2:]; from lodlink.kb.sparql.worker import main; main()"
# Linking, in the server's own processes, goes first when the cores are busy.
_NICENESS = 5


class _Worker:
    def __init__(self, settings: Settings, niceness: int) -> None:
        self.settings = settings
        self.channel, theirs = socket.socketpair()
        self.stream = self.channel.makefile("rb")
        self.complaints = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno()), *map(os.fspath, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self.complaints,
                pass_fds=[theirs.fileno()],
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


def _permits(count: int) -> SimpleQueue[None]:
    """Return a semaphore. Unlike `threading`'s, it is written in C."""
    permits: SimpleQueue[None] = SimpleQueue()
    for _ in range(count):
        permits.put(None)
    return permits


class Pool:
    """Runs jobs for any number of threads, and turns away those for which it has no room."""

    def __init__(self, settings: Settings, size: int, *, trusted: bool = False) -> None:
        """Jobs of a `trusted` pool run at full priority, and wait for their turn however long it takes."""
        self._settings = settings
        self._size = size
        self._wait_s = None if trusted else settings.query_wait_limit_s
        self._niceness = 0 if trusted else _NICENESS
        self._reset()

    def _reset(self) -> None:
        self._pid = os.getpid()
        self._idle: list[_Worker] = []
        self._places = _permits(self._size + self._settings.max_waiting_queries)
        self._turns = _permits(self._size)

    def run(self, job: Callable[Concatenate[Session, P], T], *arguments: P.args, **_: P.kwargs) -> T:
        """Call a module-level function in a worker, and return what it returns."""
        if self._pid != os.getpid():
            self._reset()
        self._take(self._places, 0, "max_waiting_queries")
        try:
            self._take(self._turns, self._wait_s, "query_wait_limit_s")
            try:
                return self._run(job, arguments)
            finally:
                self._turns.put(None)
        finally:
            self._places.put(None)

    def close(self) -> None:
        """Stop the idle workers. A later job starts a new one."""
        while self._idle:
            self._idle.pop().stop()

    def _take(self, permits: SimpleQueue[None], wait_s: float | None, setting: str) -> None:
        try:
            permits.get(timeout=wait_s)
        except Empty:
            limit = self._settings.cite(setting)
            raise TimeLimitError(f"Every worker is busy ({limit}). Try again shortly.") from None

    def _run(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        worker = self._hand_over((job, arguments))
        retires = True
        try:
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
