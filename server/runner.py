"""The production server: granian, with one warm application in each of its processes."""

import logging
import multiprocessing
import os
import socket
import threading
from functools import partial
from pathlib import Path
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from kb.sparql.engine import public_edge
from lodcore.errors import InputError
from lodcore.settings import Settings
from lodlink.service import Lodlink
from server.app import create_app

_notices = logging.getLogger("lodlink")

# Queries hold at most the threads of their three queues. These are left for linking and pages.
_SPARE_THREADS = 32
_MAX_CONNECTIONS = 1024
_STOP_WAIT_S = 3
_WARMING_TEXT = "Barack Obama met Angela Merkel in Berlin."


def serve(kb: Path | None, host: str, port: int, workers: int, settings: Settings) -> None:
    """Serve a knowledge base until the process is told to stop."""
    public_edge(settings)
    _check_free(host, port)
    # A damaged folder is reported here in one line, rather than by every process that fails to start.
    Lodlink(kb, settings).kb.current()
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    queue = settings.query_workers + settings.max_waiting_queries
    server = Granian(
        "lodlink",
        address=socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0],  # type: ignore[arg-type]
        port=port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=3 * queue + _SPARE_THREADS,
        backpressure=_MAX_CONNECTIONS,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_WAIT_S,
    )
    first = multiprocessing.get_context("spawn").Semaphore()
    server.serve(target_loader=partial(_warm_app, kb, settings, address, first), wrap_loader=False)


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


def _warm_app(
    kb: Path | None, settings: Settings, address: str, first: threading.Semaphore
) -> WSGIApplication:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _notices.addHandler(logging.StreamHandler())
    is_first = first.acquire(False)
    _notices.setLevel(logging.INFO if is_first else logging.WARNING)
    _notices.propagate = False
    service = Lodlink(kb, settings)
    app = create_app(service)
    if hasattr(service, "annotate"):
        service.annotate(_WARMING_TEXT)
    _notices.info("Serving on %s", address)
    return app


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
