"""Clients that stall, trickle or never read are timed out, and nobody else waits for that."""

import http.client
import resource
import socket
import time
from contextlib import ExitStack

import psutil
import pytest

from lodlink.server.http.sockets import allow_many_connections
from lodlink.server.http.transfers import MOST_SLOW_TRANSFERS
from tests.server.sparql.test_limits import NUMBERS
from tests.serving import (
    descendants,
    raw_query,
    raw_request,
    reply_on,
    running_server,
    wait_until,
    with_replies,
)

LONG_RESULT = f"SELECT * {{ VALUES ?a {{ {NUMBERS} }} BIND('{'a' * 20_000}' AS ?text) }}"


@pytest.fixture(scope="module")
def patient(new_kb):
    """A server that times nothing out during a test, and starts with the usual limit on open files."""
    allow_many_connections()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1]))
        try:
            server = stack.enter_context(running_server(new_kb(), stall_limit_s=600))
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        yield server


@pytest.fixture(scope="module")
def hasty(patient):
    with running_server(patient.kb, stall_limit_s=2) as server:
        yield server


def connect(server, start=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(start)
    return connection


def assert_serves(server):
    assert server.get("/health").ok
    assert "resource/Berlin" in server.post("/annotate", data={"text": "Berlin is in Germany."}).text
    assert server.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]


@pytest.mark.parametrize("path", ["/annotate", "/sparql"])
def test_others_are_served_while_uploads_stall(patient, path):
    with ExitStack() as stack:
        stalled = [stack.enter_context(raw_request(patient, path, b"ab", length=1000)) for _ in range(145)]
        assert_serves(patient)
        assert not with_replies(stalled)


def test_a_flood_of_stalled_uploads_crowds_out_only_its_own_kind(patient):
    with ExitStack() as stack:
        honest = stack.enter_context(raw_request(patient, "/annotate", b"So it is. " * 700, length=7007))
        stalled = [
            stack.enter_context(raw_request(patient, "/annotate", b"ab", length=30 << 20))
            for _ in range(1000)
        ]
        wait_until(lambda: len(with_replies(stalled)) > 1000 - MOST_SLOW_TRANSFERS)
        assert_serves(patient)
        honest.sendall(b"Germany")
        assert b"resource/Germany" in reply_on(honest).read()


def test_others_are_served_beside_idle_connections_and_stalled_headers(patient):
    with ExitStack() as stack:
        for start in [b"", b"GET /health HTTP/1.1\r\nHo"] * 750:
            stack.enter_context(connect(patient, start))
        assert_serves(patient)


def test_stalled_connections_are_closed(hasty):
    answered = f"GET /health HTTP/1.1\r\nHost: 127.0.0.1:{hasty.port}\r\n\r\n".encode()
    for connection in [connect(hasty, start) for start in (b"", b"GET /health HTTP/1.1\r\nHo", answered)]:
        with connection:
            assert connection.makefile("rb").read()[:12] in (b"", b"HTTP/1.1 200", b"HTTP/1.1 408")


def test_a_stalled_upload_is_told_why_and_closed(hasty):
    with raw_request(hasty, "/annotate", b"ab", length=1000) as connection:
        reply = reply_on(connection)
        assert (reply.status, b"LODLINK_STALL_LIMIT_S" in reply.read()) == (408, True)
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert connection.recv(1) == b""


def test_a_trickle_is_timed_out_while_a_slow_upload_gets_through(hasty):
    piece = b"Berlin is in Germany. " * 20
    with (
        raw_request(hasty, "/annotate", length=100_000) as trickle,
        raw_request(hasty, "/annotate", length=len(piece) * 20) as slow,
    ):
        for _ in range(20):
            slow.sendall(piece)
            if not with_replies([trickle]):
                trickle.sendall(b"a")
            time.sleep(0.2)
        assert (reply_on(slow).status, reply_on(trickle).status) == (200, 408)


def test_an_upload_that_is_cut_off_is_not_stored(patient):
    owner = f"Authorization: Bearer {patient.token}\r\n"
    line = b"<urn:a> <urn:b> 1 .\n"
    with raw_request(
        patient, "/store/cut", line, length=40, content_type="text/turtle", headers=owner
    ) as cut:
        cut.shutdown(socket.SHUT_WR)
        assert not cut.recv(12).startswith(b"HTTP/1.1 2")
    patient.update("CLEAR SILENT GRAPH <urn:none>")
    assert patient.get("/store/cut").status_code == 404


def test_a_client_that_never_reads_loses_its_connection(hasty):
    with raw_query(hasty, LONG_RESULT) as connection:
        reply, port = reply_on(connection), connection.getsockname()[1]

        def is_held():
            processes = [
                process for process in descendants(hasty) if process.status() != psutil.STATUS_ZOMBIE
            ]
            return any(each.raddr[1:] == (port,) for p in processes for each in p.net_connections("tcp"))

        wait_until(lambda: not is_held())
        with pytest.raises((ConnectionError, http.client.IncompleteRead)):
            reply.read()


def test_a_slow_reader_gets_the_whole_reply(hasty):
    with raw_query(hasty, LONG_RESULT) as connection:
        reply, size = reply_on(connection), 0
        while piece := reply.read(1 << 20):
            size += len(piece)
            time.sleep(0.15)
    assert size == int(reply.headers["Content-Length"]) > 20_000_000


def test_bytes_that_are_not_ascii_in_a_request_do_no_harm(patient):
    head = f"GET /health?\u00e9 HTTP/1.1\r\nHost: 127.0.0.1:{patient.port}\r\n".encode()
    with connect(patient, head + b"Cookie: a=\xc3\xa9\r\nUser-Agent: caf\xe9\r\n\r\n") as connection:
        assert reply_on(connection).status == 200
    assert patient.get("/resource/%FF").status_code in (400, 404)
