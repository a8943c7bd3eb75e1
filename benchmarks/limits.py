"""Input past each stated limit, under a cap on memory and time. Each must get a refusal of one line.

Run it as `python -m benchmarks.limits`. It uses a temporary starter knowledge base and the default
settings, except for short time-outs and queues. Every connection goes to a loopback server of its own.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil
import requests

from lodlink.core.settings import MIB, Settings
from lodlink.server.http.transfers import MOST_SLOW_TRANSFERS
from tests.core.test_rdf_syntax import GROWING, RDF_XML, xml_with
from tests.documents.posts.test_pages import running_site
from tests.server.sparql.test_limits import CROSS_PRODUCT, GLUTTON, RUNAWAY
from tests.serving import LODLINK, Server, raw_request, reply_on, running_server

# No command fetches from loopback, so the download is called directly.
DOWNLOAD = """
import sys
from lodlink.documents.expansion.download import RemoteError, Settings, download
try:
    page = download(sys.argv[1], Settings(fetch_time_limit_s=1), lambda address: address == "127.0.0.1")
except RemoteError as error:
    sys.exit(str(error))
sys.exit(None if page.is_whole else f"cut at {len(page.content)} bytes")
"""
HASTE = {
    "query_time_limit_s": 1.5,
    "query_wait_limit_s": 1,
    "stall_limit_s": 3,
    "request_wait_limit_s": 1,
    "max_waiting_requests": 8,
}
Answer = tuple[int, str]


class Case(NamedTuple):
    name: str
    """The limit and, after a comma, how it is passed."""
    status: int
    """Of HTTP, or of a command's exit."""
    words: str
    send: Callable[[], list[Answer]]
    """Of several requests sent at once, one must get the refusal."""
    server: Server | None = None
    granted_bytes: int = 0
    """Memory that the limit itself allows, on top of the cap."""


def request(
    server: Server, name: str, status: int, words: str, path: str, times: int = 1, **options: Any
) -> Case:
    def send(_: int) -> Answer:
        try:
            reply = server.post(path, **options) if options else server.get(path)
        except requests.RequestException as error:
            return 0, str(error)
        return reply.status_code, reply.text

    def send_all() -> list[Answer]:
        with ThreadPoolExecutor(times) as threads:
            return list(threads.map(send, range(times)))

    return Case(name, status, words, send_all, server)


def run(*command: str | Path) -> list[Answer]:
    ended = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    return [(ended.returncode, ended.stderr)]


def annotation_cases(server: Server) -> Iterator[Case]:
    def refused(name: str, words: str, informat: str, data: Any, more: str = "", status: int = 413) -> Case:
        return request(server, name, status, words, f"/annotate?informat={informat}{more}", data=data)

    def record(name: str, words: str, more: str = "", **fields: Any) -> Case:
        return refused(name, words, "json", json.dumps({"text": "Berlin"} | fields), more)

    yield refused("text, one over", "MAX_TEXT_CHARS", "text", "a" * (Settings.max_text_chars + 1))
    yield refused("text, 30 MB", "MAX_TEXT_CHARS", "text", "Paris " * 5_000_000)
    yield refused("body, one over", "MAX_BODY_BYTES", "text", "a" * (Settings.max_body_bytes + 1))
    yield refused("body, in chunks", "MAX_BODY_BYTES", "text", iter([b"a" * MIB] * 64))
    yield refused("documents", "20000 documents", "jsonl", '{"text": "a"}\n' * 2_000_000)
    yield refused("candidates", "0 to 50", "text", "Berlin", "&candidates=51", 400)
    yield record("result, NIF", "MAX_RESULT_BYTES", "&o=ntriples", id="a" * 900, text="Berlin. " * 10_000)
    yield record("document's IRI", "1000 characters", id="a" * 1_000_000)
    yield record("overlap", "20 times", mentions=[{"start": 0, "end": 6}] * 100_000)
    yield record("repeated cells", "64 MiB", "&o=csv&rows=mention", note="a" * MIB, text="Berlin. " * 1000)
    yield refused("JSON nesting, 300", "nested", "json", '{"text": "a", "b": ' + "[" * 300 + "]" * 300 + "}")
    yield refused("JSON nesting, a million", "nested", "json", "[" * 1_000_000)
    yield refused("CSV header", "first 30 lines", "csv", "title\n" * 30 + "id,text\n1,a", status=400)
    yield refused("HTML nesting", "200 levels", "html", "<div>" * 1_000_000)
    yield refused("HTML tags", "100000 tags", "html", "<p>a" * 5_000_000)
    yield refused("RDF nesting, Turtle", "100 levels", "turtle", "<e:s> <e:p> <<( " * 1_000_000)
    yield refused("RDF nesting, JSON-LD", "100 levels", "jsonld", '{"e:p":' * 1_000_000)
    yield refused("RDF nesting, XML", "100 levels", "rdfxml", RDF_XML.format("<e:a><e:p>" * 1_000_000))
    chain = {"@context": {f"t{n}": f"t{n + 1}:x/" for n in range(10_000)}}
    yield refused("JSON-LD terms", "100 others", "jsonld", json.dumps(chain))
    entities = "".join(f'<!ENTITY e{n} "a">' for n in range(100_000))
    yield refused("XML entities", "1000 entities", "rdfxml", xml_with(entities))
    yield refused("XML entity's length", "4096 characters", "rdfxml", xml_with(GROWING, "&e4;"))
    yield record("result, 2 MB of names", "MAX_RESULT_BYTES", "&o=ntriples", text="Berlin. " * 250_000)
    spans = [{"start": start, "end": start + 6} for start in range(0, 400_000, 8)]
    yield record(
        "listed candidates",
        "250000 candidates",
        "&candidates=50",
        text="United, " * len(spans),
        mentions=spans,
    )


def query_cases(server: Server, hasty: Server) -> Iterator[Case]:
    def refused(name: str, status: int, words: str, query: str, at: Server = server, times: int = 1) -> Case:
        return request(at, name, status, words, "/sparql", times, data={"query": query})

    yield refused("query's length", 413, "MAX_QUERY_BYTES", "ASK {} #" + "a" * MIB)
    yield refused("query's nesting", 400, "too deeply", "ASK " + "{" * 100_000)
    wide = f"SELECT * {{ {CROSS_PRODUCT} BIND('{'a' * 10_000}' AS ?text) }}"
    yield refused("result, SPARQL", 413, "MAX_RESULT_BYTES", wide)
    yield refused("query's memory", 413, "QUERY_MEMORY_LIMIT_BYTES", GLUTTON)._replace(
        granted_bytes=Settings.query_memory_limit_bytes
    )
    yield refused("query's time", 503, "QUERY_TIME_LIMIT_S", RUNAWAY, hasty)
    yield refused("query's wait", 503, "QUERY_WAIT_LIMIT_S", RUNAWAY, hasty, Settings.query_workers + 1)
    yield refused("waiting queries", 503, "MAX_WAITING_QUERIES", RUNAWAY, hasty, 48)


def client_cases(hasty: Server) -> Iterator[Case]:
    def stall(uploads: int) -> list[Answer]:
        with ExitStack() as stack:
            sent = [
                stack.enter_context(raw_request(hasty, "/annotate", b"ab", length=1000))
                for _ in range(uploads)
            ]
            return [(reply.status, reply.read().decode()) for reply in map(reply_on, sent)]

    def crowd(name: str, words: str, times: int) -> Case:
        # The filter keeps each request at work, with its memory, until the query's time is up.
        form = {"text": "a" * Settings.max_text_chars, "sparql": RUNAWAY}
        return request(hasty, name, 503, words, "/rest/annotate", times, data=form)

    yield Case("stalled upload", 408, "STALL_LIMIT_S", partial(stall, 145), hasty)
    yield Case("slow transfers", 408, "too many slow", partial(stall, MOST_SLOW_TRANSFERS + 100), hasty)
    yield crowd("wait for memory", "REQUEST_WAIT_LIMIT_S", 8)
    yield crowd("waiting requests", "MAX_WAITING_REQUESTS", 32)


def search_cases(server: Server) -> Iterator[Case]:
    def reconcile(name: str, words: str, parameter: str, value: Any) -> Case:
        return request(server, name, 413, words, "/reconcile", data={parameter: json.dumps(value)})

    many = range(20_000)
    yield request(server, "search text", 413, "2000 characters", "/search?q=" + "a" * 50_000)
    yield request(server, "summaries", 413, "500 summaries", "/summaries", data={"iri": many})
    yield reconcile("batch", "100 queries", "queries", {n: {"query": "a"} for n in many})
    yield reconcile("query's types", "20 types", "queries", {"q": {"query": "a", "type": [*map(str, many)]}})
    values = [{"pid": "country", "v": [*many]}]
    yield reconcile("query's values", "property values", "queries", {"q": {"properties": values}})
    yield reconcile("extended entities", "200 entities", "extend", {"ids": ["a"] * 201, "properties": []})
    yield reconcile("extended properties", "20 prop", "extend", {"ids": [], "properties": [{"id": "a"}] * 21})


def command_cases(folder: Path, site: str) -> Iterator[Case]:
    def refused(name: str, words: str, file: str, data: bytes, *arguments: str | Path) -> Case:
        (folder / file).write_bytes(data)
        return Case(name, 1, words, partial(run, *LODLINK, *arguments, folder / file))

    def download(name: str, words: str, path: str) -> Case:
        return Case(name, 1, words, partial(run, sys.executable, "-c", DOWNLOAD, site + path))

    kb, gibibyte = ("--kb", folder / "kb"), gzip.compress(b"a" * MIB) * 1024
    for suffix, opening in {"txt": b"", "jsonl": b"", "json": b'[{"text": "', "csv": b"text\n"}.items():
        name, data = f"record, 1 GiB of {suffix}", gzip.compress(opening) + gibibyte
        yield refused(name, "MAX_BODY_BYTES", f"large.{suffix}.gz", data, "annotate", "--quiet", *kb)
    yield refused("RDF nesting, load", "100 levels", "deep.ttl", b"<e:s> <e:p> <<( " * 100_000, "load", *kb)
    rows = b"good\t1\nbad\t-1\n" + b"a" * 201 + b"\t1\n"
    merge = ("merge", "--language", "en", "-o", folder / "merged.tsv")
    yield refused("lexicon's bad rows", "1 of 3 rows", "words.tsv", rows, *merge)
    yield download("page's size", f"cut at {Settings.max_page_bytes}", "/endless")
    yield download("page's redirects", "MAX_REDIRECTS", "/to/")
    yield download("page's time", "FETCH_TIME_LIMIT_S", "/drip/HTTP/1.0%20200%20OK%0D%0A%0D%0A")


def resident_bytes(case: Case, servers: list[Server]) -> dict[psutil.Process, int]:
    """Return the memory of the processes that work on a case: its server's, or else the command's."""

    def family(server: Server) -> set[psutil.Process]:
        first = psutil.Process(server.process.pid)
        return {first, *first.children(recursive=True)}

    own = set(psutil.Process().children(recursive=True))
    sizes = {}
    for process in family(case.server) if case.server else own.difference(*map(family, servers)):
        with suppress(psutil.NoSuchProcess):
            sizes[process] = process.memory_info().rss
    return sizes


def is_up(server: Server) -> bool:
    """After a kill, a server needs time to start another process."""
    assert server.process.poll() is None, "The server has ended."
    with suppress(requests.ConnectionError):
        return server.get("/health").ok
    return False


def is_refused(case: Case, servers: list[Server], cap_bytes: int, cap_s: float) -> bool:
    """Try a case and print its row. Past a cap, its largest process is killed."""
    while case.server and not is_up(case.server):
        time.sleep(0.2)
    peak, started = 0, time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        sent = thread.submit(lambda: (case.send(), time.perf_counter() - started))
        while True:
            sizes = resident_bytes(case, servers)
            peak = max(peak, sum(sizes.values()))
            is_over = peak > cap_bytes + case.granted_bytes or time.perf_counter() - started > cap_s
            if sent.done():
                break
            if is_over and sizes:
                max(sizes, key=sizes.__getitem__).kill()
            wait([sent], 1 if is_over else 0.02)
    answers, seconds = sent.result()
    status, text = max(answers, key=lambda answer: case.words in answer[1])
    is_clear = status == case.status and case.words in text and len(text.splitlines()) == 1
    verdict = "OVER THE CAP" if is_over else "" if is_clear else f"NO CLEAR REFUSAL: {text[:300]!r}"
    print(f"{case.name:28}{status:7}{seconds:9.2f}{peak // MIB:10}  {verdict}".rstrip(), flush=True)
    return not verdict


@click.command(help=__doc__)
@click.option("--memory", "cap_mib", default=1024, help="Cap in MiB on a server's or command's processes.")
@click.option("--seconds", "cap_s", default=10.0, help="Cap on the time of a refusal.")
@click.option("--only", default="", help="Try only the cases whose names hold this.")
def main(cap_mib: int, cap_s: float, only: str) -> None:
    for name in [name for name in os.environ if name.startswith("LODLINK_")]:
        del os.environ[name]
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder, "kb")) as server,
        running_server(server.kb, **HASTE) as hasty,
        running_site() as site,
    ):
        cases = [*annotation_cases(server), *search_cases(server), *query_cases(server, hasty)]
        cases += [*client_cases(hasty), *command_cases(Path(folder), site.url)]
        cases = [case for case in cases if only in case.name]
        print(f"{'limit':28}{'status':>7}{'seconds':>9}{'peak MiB':>10}")
        faults = sum(not is_refused(case, [server, hasty], cap_mib * MIB, cap_s) for case in cases)
    limits = {case.name.partition(",")[0] for case in cases}
    print(f"{len(limits)} limits, {len(cases)} cases, {faults} failed")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
