"""Runaway queries end when their clients leave, and never keep a short query from its answer."""

from contextlib import ExitStack

import pytest

from lodlink.ontology.vocab import DBO
from tests.server.sparql.test_limits import RUNAWAY
from tests.serving import (
    busy_workers,
    has_ended,
    query_workers,
    raw_query,
    reply_on,
    running_server,
    wait_until,
    with_replies,
)


@pytest.fixture(scope="module")
def lenient(new_kb):
    """A server that stops no query during a test."""
    limits = {"query_time_limit_s": 600, "query_wait_limit_s": 600}
    with running_server(new_kb(), query_workers=2, max_waiting_queries=2, **limits) as server:
        yield server


def test_a_query_ends_when_its_client_leaves(lenient):
    with raw_query(lenient, RUNAWAY), raw_query(lenient, RUNAWAY):
        wait_until(lambda: len(query_workers(lenient)) == 2)
        running = query_workers(lenient)
    wait_until(lambda: all(map(has_ended, running)))
    assert lenient.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]


def test_short_queries_are_answered_while_long_ones_fill_every_place(lenient):
    with ExitStack() as clients:
        connections = [clients.enter_context(raw_query(lenient, RUNAWAY)) for _ in range(5)]
        (turned_away,) = wait_until(lambda: with_replies(connections))
        reply = reply_on(turned_away)
        assert (reply.status, b"LODLINK_MAX_WAITING_QUERIES" in reply.read()) == (503, True)
        assert reply.headers["Retry-After"]
        assert lenient.select("SELECT ?class { dbr:Berlin a ?class }") == [{"class": DBO + "City"}]
        assert lenient.get("/health").ok
        assert with_replies(connections) == []
    # Had the two that waited kept their places, they would now run for ten minutes.
    wait_until(lambda: not busy_workers(lenient))
