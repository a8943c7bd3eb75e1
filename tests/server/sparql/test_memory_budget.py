"""Requests that would pass the budget of memory wait or get a 503, and smaller ones go past them."""

import json
from contextlib import ExitStack, contextmanager

import pytest

from lodlink.core.memory import allocator_environment
from lodlink.core.settings import MIB
from tests.server.sparql.test_limits import RUNAWAY
from tests.server.sparql.test_slow_clients import LONG_RESULT, assert_serves
from tests.serving import (
    busy_workers,
    descendants,
    raw_query,
    raw_request,
    reply_on,
    running_server,
    wait_until,
    with_replies,
)

LARGE_TEXT = "Berlin. " + "a" * 400_000
FORM = "application/x-www-form-urlencoded"


@pytest.fixture(scope="module")
def tight(new_kb):
    """A server with room for one large request, and one more in the queue."""
    limits = {"query_time_limit_s": 600, "max_waiting_requests": 1, "request_wait_limit_s": 600}
    with running_server(new_kb(), work_memory_bytes=64 * MIB, **limits) as server:
        yield server


@contextmanager
def memory_in_use(server):
    """Hold the share of large requests, with a long text whose filter is a query that never ends."""
    wait_until(lambda: not busy_workers(server))
    body = f"sparql={RUNAWAY}&text={LARGE_TEXT}".encode()
    with raw_request(server, "/rest/annotate", body, content_type=FORM):
        wait_until(lambda: busy_workers(server))
        yield


@contextmanager
def queue_full(server):
    """Yield the connection of the one large request that waits."""
    with (
        raw_request(server, "/annotate", LARGE_TEXT.encode()) as first,
        raw_request(server, "/annotate", LARGE_TEXT.encode()) as second,
    ):
        (refused,) = wait_until(lambda: with_replies([first, second]))
        assert reply_on(refused).status == 503
        yield second if refused is first else first


def test_large_requests_of_every_kind_are_held_to_the_budget_while_short_ones_are_served(tight):
    long_reply = json.dumps({"id": "a" * 900, "text": "Berlin. " * 2000})
    triples = {"data": "#" * 13 * MIB, "headers": {"Content-Type": "text/turtle"}, "owner": True}
    with memory_in_use(tight), queue_full(tight):
        refusals = [
            tight.post("/annotate", files={"input": ("a.txt", LARGE_TEXT)}),
            tight.post("/annotate?informat=text", data=iter([LARGE_TEXT.encode()])),
            tight.post("/annotate?informat=json", data=long_reply),
            tight.post("/rest/spot", data={"text": LARGE_TEXT}),
            tight.post("/reconcile", data={"queries": "a" * 2 * MIB}),
            tight.put("/store/large", **triples),
            tight.post("/sparql", data={"query": LONG_RESULT}),
        ]
        assert_serves(tight)
        assert tight.post("/annotate", data={"text": LARGE_TEXT[:100_000]}).ok
    for reply in refusals:
        assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
        assert "LODLINK_WORK_MEMORY_BYTES" in reply.text


def test_a_request_that_waits_is_answered_when_memory_is_free(tight):
    with ExitStack() as stack:
        with memory_in_use(tight):
            waiting = stack.enter_context(queue_full(tight))
        assert b"resource/Berlin" in reply_on(waiting).read()


def test_a_client_that_leaves_the_queue_gives_up_its_place(tight):
    def gets_a_place():
        with raw_request(tight, "/annotate", LARGE_TEXT.encode()) as connection:
            return not with_replies([connection], wait_s=1)

    with memory_in_use(tight):
        with queue_full(tight):
            pass
        wait_until(gets_a_place)


def test_replies_that_nobody_reads_hold_no_memory(tight):
    with ExitStack() as clients:
        for _ in range(3):
            assert reply_on(clients.enter_context(raw_query(tight, LONG_RESULT))).status == 200
        assert tight.post("/annotate", data={"text": LARGE_TEXT}).ok


def test_a_request_waits_only_so_long(tight):
    with (
        running_server(tight.kb, work_memory_bytes=64 * MIB, request_wait_limit_s=0.2) as server,
        memory_in_use(server),
    ):
        reply = server.post("/annotate", data={"text": LARGE_TEXT})
    assert (reply.status_code, "LODLINK_REQUEST_WAIT_LIMIT_S" in reply.text) == (503, True)


def test_every_process_of_the_server_has_the_allocators_settings(tight):
    assert tight.get("/sparql", params={"query": "ASK {}"}).ok
    for process in descendants(tight):
        assert "MALLOC_ARENA_MAX" in process.environ()


def test_the_users_own_settings_of_the_allocator_win(monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "7")
    assert "MALLOC_ARENA_MAX" not in allocator_environment()
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.mmap_threshold=131072")
    assert not allocator_environment()
