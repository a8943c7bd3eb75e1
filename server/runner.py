"""The production server: granian, with one warm application in each of its processes."""

import atexit
import gc
import logging
import math
import multiprocessing
import os
import signal
import socket
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import ip_address
from pathlib import Path
from typing import TYPE_CHECKING

from granian import Granian
from granian.constants import HTTPModes, Interfaces, PyRuntimes
from granian.http import HTTP1Settings
from granian.log import LogLevels

from lodlink.core.errors import InputError, LodlinkError
from lodlink.core.memory import allocator_environment
from lodlink.core.processes import exit_with_parent
from lodlink.core.settings import Settings
from lodlink.kb.sparql.engine import configured_iri_map
from lodlink.server.http.rsgi import RsgiAdapter
from lodlink.server.http.sockets import allow_many_connections
from lodlink.server.http.transfers import MOST_SLOW_TRANSFERS

if TYPE_CHECKING:
    from multiprocessing.queues import SimpleQueue
    from multiprocessing.synchronize import Semaphore

    from lodlink.service import Lodlink

_notices = logging.getLogger("lodlink")

# A request holds a thread while it waits, and each queue has a limit. These are left for the rest.
_SPARE_THREADS = 256
_MOST_QUEUED_REQUESTS = 4096
_MOST_HEADER_BYTES = 1 << 17
_STOP_WAIT_S = 3
_RELEASE_EVERY_S = 2
_WARMING_TEXT = "Barack Obama met Angela Merkel in Berlin."


def serve(kb: Path | None, host: str, port: int, workers: int, settings: Settings) -> None:
    """Serve a knowledge base until the process is told to stop."""
    configured_iri_map(settings)
    _check_free(host, port)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    # There are three queues of queries and writes, and three for memory.
    queued = 3 * (settings.query_workers + settings.max_waiting_queries + settings.max_waiting_requests)
    os.environ.update(allocator_environment())
    allow_many_connections()
    listening = str(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0])
    if host != listening and ip_address(listening).is_loopback:
        # The address that is printed must be answered, even if its name is not `localhost`.
        settings = replace(settings, allowed_hosts=",".join(filter(None, (settings.allowed_hosts, host))))
    server = Granian(
        "lodlink",
        address=listening,
        port=port,
        interface=Interfaces.RSGI,
        py_runtime=PyRuntimes.threading,
        # While granian waits to tell HTTP/2 from HTTP/1, it has no time limit.
        http=HTTPModes.http1,
        http1_settings=HTTP1Settings(
            header_read_timeout=math.ceil(settings.stall_limit_s * 1000), max_buffer_size=_MOST_HEADER_BYTES
        ),
        workers=workers,
        blocking_threads=queued + MOST_SLOW_TRANSFERS + _SPARE_THREADS,
        backpressure=_MOST_QUEUED_REQUESTS,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_WAIT_S,
    )
    processes = multiprocessing.get_context("spawn")
    start = _Start(
        kb,
        settings,
        address,
        ip_address(listening).is_loopback,
        processes.Semaphore(),
        processes.SimpleQueue(),
    )
    server.serve(target_loader=start.application, wrap_loader=False)
    if not start.failures.empty():
        raise start.failures.get()


def _check_free(host: str, port: int) -> None:
    """granian would share the port with another of its kind, and each would get half the calls."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        reason = error.strerror.partition(" (")[0] if error.strerror else error
        raise InputError(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --port or --host."
        ) from None


def _keep_releasing(service: "Lodlink") -> None:
    while True:
        time.sleep(_RELEASE_EVERY_S)
        # The next request meets any such fault, and reports it.
        with suppress(LodlinkError, OSError):
            service.release_outdated()


@dataclass
class _Start:
    """How each server process begins."""

    kb: Path | None
    settings: Settings
    address: str
    is_on_loopback: bool
    first: "Semaphore"
    failures: "SimpleQueue[Exception]"

    def application(self) -> RsgiAdapter:
        # granian's threads abort the process if they wake while Python is being taken down.
        atexit.register(os._exit, 0)
        exit_with_parent()
        _notices.addHandler(logging.StreamHandler())
        _notices.setLevel(logging.INFO if self.first.acquire(block=False) else logging.WARNING)
        _notices.propagate = False
        try:
            return self._warm_application()
        except Exception as error:
            # granian would only start another process, to fail in the same way.
            is_known = isinstance(error, LodlinkError | OSError)
            self.failures.put(error if is_known else RuntimeError(traceback.format_exc()))
            os.kill(os.getppid(), signal.SIGTERM)
            while True:
                signal.pause()

    def _warm_application(self) -> RsgiAdapter:
        from lodlink.server.app import create_app
        from lodlink.service import Lodlink

        service = Lodlink(self.kb, self.settings)
        app = create_app(service, is_on_loopback=self.is_on_loopback)
        service.annotate(_WARMING_TEXT[: self.settings.max_text_chars])
        service.linker().lookup("Berl", prefix=True)
        # A full collection would walk all of numba's objects, in the middle of a request.
        gc.freeze()
        threading.Thread(target=_keep_releasing, args=[service], daemon=True).start()
        service.kb.note_starter()
        _notices.info("Serving on %s", self.address)
        _notices.setLevel(logging.WARNING)
        return RsgiAdapter(app, self.settings)
