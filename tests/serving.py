"""The real production server on a free port, for tests and benchmarks."""

import http.client
import os
import selectors
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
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


def raw_request(server, path, body=b"", *, length=None, content_type="text/plain", headers=""):
    """Send a POST, or only its start if `length` is more than the body. Return the open connection."""
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nContent-Type: {content_type}\r\n"
        f"Content-Length: {length or len(body)}\r\n{headers}\r\n"
    )
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=120)
    connection.sendall(head.encode() + body)
    return connection


def raw_query(server, query):
    """Send a query, and return the open connection."""
    return raw_request(server, "/sparql", query.encode(), content_type="application/sparql-query")


def reply_on(connection):
    """Wait for the head of the reply on a connection."""
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply


def with_replies(connections, wait_s=0):
    """Return the connections on which there is something to read."""
    with selectors.DefaultSelector() as selector:
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ)
        return [key.fileobj for key, _ in selector.select(wait_s)]


def private_bytes(process):
    """Return a process's memory without the pages of files, which the system can take back."""
    usage = process.memory_info()
    return usage.rss - usage.shared


def query_workers(server):
    """Return the processes that run a server's queries and updates."""
    found = set()
    for process in descendants(server):
        with suppress(psutil.NoSuchProcess):
            if "sparql.worker" in " ".join(process.cmdline()):
                found.add(process)
    return found


def busy_workers(server):
    """Return the query workers that are running now, and still are a moment later."""
    busy = query_workers(server)
    for process in list(busy):
        try:
            for _ in range(3):
                time.sleep(0.02)
                if process.status() != psutil.STATUS_RUNNING:
                    busy.discard(process)
        except psutil.NoSuchProcess:
            busy.discard(process)
    return busy


def wait_until(condition, limit_s=60):
    """Return the first true value of a function."""
    deadline = time.monotonic() + limit_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value
