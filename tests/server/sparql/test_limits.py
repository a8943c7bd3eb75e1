"""No request takes the server down, reaches out, or gets a cut result."""

import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lodlink.ontology.vocab import RDF
from tests.serving import LODLINK, descendants, free_port, has_ended, running_server

NUMBERS = " ".join(map(str, range(1000)))
CROSS_PRODUCT = " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abc")
RUNAWAY = f"SELECT (COUNT(*) AS ?n) {{ {CROSS_PRODUCT} }}"
DOUBLINGS = " ".join(f"BIND(CONCAT(?v{n}, ?v{n}) AS ?v{n + 1})" for n in range(32))
GLUTTON = f"SELECT (STRLEN(?v32) AS ?n) {{ BIND(STR(RAND()) AS ?v0) {DOUBLINGS} }}"
TURTLE = {"Content-Type": "text/turtle"}


@pytest.fixture(scope="module")
def strict(new_kb):
    limits = {"query_time_limit_s": 2, "query_memory_limit_bytes": 64 << 20, "max_result_bytes": 10_000}
    with running_server(
        new_kb(),
        max_body_bytes=200_000,
        max_query_bytes=180_000,
        query_workers=1,
        max_waiting_queries=1,
        **limits,
    ) as server:
        yield server


@pytest.fixture
def listener():
    """A loopback address of our own, which nothing may call."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield f"http://127.0.0.1:{listening.getsockname()[1]}/"
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()


def ask(server, query):
    return server.post("/sparql", data={"query": query})


def update(server, text):
    return server.post("/sparql", data={"update": text}, owner=True)


def test_a_runaway_query_is_really_stopped(strict):
    assert ask(strict, "ASK {}").ok
    before = descendants(strict)
    reply = ask(strict, RUNAWAY)
    assert reply.status_code == 503
    assert "LODLINK_QUERY_TIME_LIMIT_S" in reply.text
    assert descendants(strict) < before
    assert ask(strict, "ASK { dbr:Berlin a dbo:City }").json()["boolean"]


def test_a_runaway_update_leaves_nothing_behind(strict):
    endless = f"INSERT {{ dbr:Bonn dbo:count ?n }} WHERE {{ dbr:Berlin a ?class {{ {RUNAWAY} }} }}"
    assert update(strict, f"INSERT DATA {{ dbr:Bonn a dbo:City }} ; {endless}").status_code == 503
    strict.update("INSERT DATA { dbr:Bonn a dbo:Town }")
    assert strict.select("SELECT ?o { dbr:Bonn ?p ?o }") == [{"o": "http://dbpedia.org/ontology/Town"}]


def test_a_query_waits_only_so_long(strict):
    limits = {"query_workers": 1, "query_time_limit_s": 2, "query_wait_limit_s": 0.1}
    with running_server(strict.kb, **limits) as server, ThreadPoolExecutor(2) as threads:
        replies = list(threads.map(ask, [server] * 2, [RUNAWAY] * 2))
    assert [reply.status_code for reply in replies if "LODLINK_QUERY_WAIT_LIMIT_S" in reply.text] == [503]


def test_a_query_that_needs_too_much_memory_names_the_setting(strict):
    reply = ask(strict, GLUTTON)
    assert reply.status_code == 413
    assert "LODLINK_QUERY_MEMORY_LIMIT_BYTES" in reply.text
    assert ask(strict, "ASK {}").ok


@pytest.mark.parametrize("form", ["SELECT *", "CONSTRUCT { dbr:A dbo:b ?a }"])
def test_a_result_over_the_limit_is_an_error_not_a_part(strict, form):
    reply = ask(strict, f"{form} {{ VALUES ?a {{ {NUMBERS} }} }}")
    assert reply.status_code == 413
    assert "LODLINK_MAX_RESULT_BYTES" in reply.text
    assert strict.select(f"SELECT (COUNT(*) AS ?n) {{ VALUES ?a {{ {NUMBERS} }} }}") == [{"n": "1000"}]


@pytest.mark.parametrize(
    "pattern", ["{" * 20_000 + "}" * 20_000, "{ FILTER(1" + "+1" * 40_000 + ") }"], ids=len
)
def test_a_query_that_crashes_the_parser_is_the_callers_fault(strict, pattern):
    reply = ask(strict, "ASK " + pattern)
    assert (reply.status_code, "too deeply" in reply.text) == (400, True)
    assert ask(strict, "ASK {}").ok


def test_only_the_owner_may_send_a_very_long_query(strict):
    query = "ASK {} #" + "a" * 190_000
    assert "LODLINK_MAX_QUERY_BYTES" in ask(strict, query).text
    assert strict.post("/sparql", data={"query": query}, owner=True).ok


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_over_the_limit_is_refused_whole(strict, chunked):
    lines = [b"<urn:a> <urn:b> 1 .\n"] * 10_001
    reply = strict.put(
        "/store/big", data=iter(lines) if chunked else b"".join(lines), headers=TURTLE, owner=True
    )
    assert reply.status_code == 413
    assert "LODLINK_MAX_BODY_BYTES" in reply.text
    assert strict.get("/store/big").status_code == 404


@pytest.mark.parametrize(
    "clause",
    ["SERVICE <{}>", "sErViCe SILENT <{}>", "SERVICESILENT<{}>", "?s ?p 1.SERVICE#\n<{}>", "SERVICE:"],
)
def test_service_is_refused(strict, listener, clause):
    prologue, pattern = f"PREFIX : <{listener}>", f"{{ {clause.format(listener)} {{ ?a ?b ?c }} }}"
    assert ask(strict, f"{prologue} ASK {pattern}").status_code in (400, 403)
    assert update(strict, f"{prologue} INSERT {{ ?a ?b ?c }} WHERE {pattern}").status_code in (400, 403)


@pytest.mark.parametrize("text", ["LOAD <{}>", "CLEAR NAMED;loadsilent<{}>INTO GRAPH <urn:g>"])
def test_load_is_refused(strict, listener, text):
    reply = update(strict, text.format(listener))
    assert (reply.status_code, "lodlink load" in reply.text) == (403, True)


def test_the_refused_words_are_fine_as_names_and_text(strict):
    prologue = "PREFIX service: <urn:service:> PREFIX load: <urn:load:> # SERVICE <urn:x>\n"
    strict.update(prologue + "INSERT DATA { service:load load:SERVICE 'LOAD <urn:x>' }")
    query = prologue + "SELECT (STR(?load) AS ?service) { service:load load:SERVICE ?load }"
    assert strict.select(query) == [{"service": "LOAD <urn:x>"}]


def test_uploads_neither_reach_out_nor_blow_up(strict, listener):
    rdf = f'<rdf:RDF xmlns:rdf="{RDF}"><rdf:Bag rdf:value="&e9;"/></rdf:RDF>'
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for media_type, body in [
        ("application/ld+json", f'{{"@context": "{listener}", "name": "x"}}'),
        ("application/ld+json", '{"urn:p":' * 5000 + "1" + "}" * 5000),
        ("application/rdf+xml", f'<!DOCTYPE r [<!ENTITY e9 SYSTEM "{listener}">]>{rdf}'),
        ("application/rdf+xml", f'<!DOCTYPE r [<!ENTITY e0 "ha">{laughs}]>{rdf}'),
    ]:
        reply = strict.put("/store/upload", data=body, headers={"Content-Type": media_type}, owner=True)
        assert reply.status_code in (400, 413), reply.text


def test_a_taken_port_is_reported_in_one_line(strict):
    command = [*LODLINK, "serve", "--kb", str(strict.kb), "--port", str(strict.port)]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert second.stderr.startswith(
        f"Error: Cannot listen on 127.0.0.1:{strict.port}: Address already in use"
    )


def test_a_server_that_cannot_warm_up_says_why_and_ends(tmp_path):
    (tmp_path / "lodlink.json").write_text("damaged")
    command = [*LODLINK, "serve", "--kb", str(tmp_path), "--port", str(free_port())]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1
    assert ended.stderr.count("\n") == 1
    assert "lodlink.json" in ended.stderr


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_no_process_outlives_the_server(strict, stop):
    with running_server(strict.kb) as server, ThreadPoolExecutor(1) as threads:
        idle = descendants(server)
        threads.submit(ask, server, RUNAWAY)
        while (family := descendants(server)) == idle:
            time.sleep(0.05)
        getattr(server.process, stop)()
        deadline = time.monotonic() + 20
        while not all(map(has_ended, family)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert all(map(has_ended, family))
