"""The real production server on a free port, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import requests

from lodlink.kb.store.owner_token import ensure_token

LODLINK = [sys.executable, "-c", "from lodlink.cli.main import main; main(prog_name='lodlink')"]
START_LIMIT_S = 180


class Server:
    """A running server. `get`, `post`, `put` and `delete` take a path, and `owner=True` to send the token."""

    def __init__(self, process, port, kb):
        self.process = process
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.kb = kb

    @property
    def token(self):
        return ensure_token(self.kb)

    def request(self, method, path, *, owner=False, headers=None, **options):
        authorization = {"Authorization": f"Bearer {self.token}"} if owner else {}
        options.setdefault("timeout", 120)
        return requests.request(method, self.url + path, headers=authorization | (headers or {}), **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def put(self, path, **options):
        return self.request("PUT", path, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def select(self, query, **options):
        """Return the rows of a query as dicts of strings."""
        reply = self.post("/sparql", data={"query": query}, **options)
        assert reply.ok, reply.text
        return [
            {name: term["value"] for name, term in row.items()} for row in reply.json()["results"]["bindings"]
        ]

    def update(self, update):
        reply = self.post("/sparql", data={"update": update}, owner=True)
        assert reply.ok, reply.text


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_server(kb, *, workers=1, port=None, **settings):
    """Run `lodlink serve` over a knowledge base folder. Settings go by name, as in `max_body_bytes=1000`."""
    port = port or free_port()
    environment = os.environ | {f"LODLINK_{name.upper()}": str(value) for name, value in settings.items()}
    command = [*LODLINK, "serve", "--kb", str(kb), "--port", str(port), "--workers", str(workers)]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        try:
            server = Server(process, port, Path(kb))
            _wait_until_ready(server)
            yield server
        finally:
            process.terminate()
            process.wait()
            log.seek(0)
            sys.stderr.write(log.read().decode(errors="replace"))


def _wait_until_ready(server):
    deadline = time.monotonic() + START_LIMIT_S
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            server.get("/health").raise_for_status()
            return
        except requests.ConnectionError:
            time.sleep(0.05)
    raise RuntimeError("The server did not start: see its log on standard error")


def descendants(server):
    """Return the processes below a server's first."""
    return set(psutil.Process(server.process.pid).children(recursive=True))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
