"""Mixed load on a server of our own, on loopback: every answer is checked, and resources are sampled.

Run it as `python -m benchmarks.stress --kb KB`. The load includes writes, bursts of the largest texts,
stalled uploads and clients that hang up. It fails at a wrong answer, or if a resource still grows in the
last third of the run: memory by over 2%, or another by over 5%. KB is not changed.
"""

import itertools
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil
import requests

from benchmarks.burst import largest_text
from benchmarks.harness import kb_option, scratch_copy
from benchmarks.inputs import CORPORA, texts_of
from lodlink import Lodlink
from lodlink.core.document import Document
from lodlink.core.settings import MIB
from lodlink.ontology.vocab import DBR
from tests.serving import (
    Server,
    descendants,
    private_bytes,
    query_workers,
    raw_query,
    raw_request,
    reply_on,
    running_server,
)

JSON = {"Accept": "application/json"}
HTML = {"Accept": "text/html"}
TEXT = "Barack Obama met Angela Merkel in Berlin."
NUMBERS = " ".join(map(str, range(1000)))
RUNAWAY = "SELECT (COUNT(*) AS ?n) {" + " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abc") + "}"
BRIEF = f"SELECT (COUNT(*) AS ?n) {{ VALUES ?a {{ {NUMBERS} }} VALUES ?b {{ {NUMBERS[:1000]} }} }}"
MAX_BODY_BYTES = 4 * MIB
ROUND_S = 40
REST_S = 2
BURST_TEXTS = 4
STALLED_UPLOADS = 145
DEPARTING_CLIENTS = 8
# Writes go round these many places, so that the data stays the same size and the disk should too.
SLOTS = 20
# Of the last third over the middle one. The first fills the pools of workers and the caches.
MOST_GROWTH = {"mib": 0.02, "processes": 0.05, "handles": 0.05, "disk_mib": 0.05}


class Load:
    """The kinds of request. Each raises AssertionError at a wrong answer."""

    def __init__(self, server: Server, workers: int) -> None:
        self.server = server
        self.workers = workers
        self.numbers = itertools.count()
        self.acknowledged = -1
        service = Lodlink(server.kb)
        self.linked = [service.annotate(text) for name in CORPORA for text in texts_of(name)[:200]]
        assert any(document.mentions for document in self.linked)
        self.largest = service.annotate(largest_text())

    def annotate(self) -> None:
        expected = random.choice(self.linked)
        reply = self.server.post("/annotate", json={"text": expected.text}, headers=JSON)
        assert links_in(reply) == links_of(expected)

    def spotlight(self) -> None:
        reply = self.server.post("/rest/annotate", data={"text": TEXT}, headers=JSON)
        assert DBR + "Angela_Merkel" in [resource["@URI"] for resource in reply.json()["Resources"]]

    def reconcile(self) -> None:
        reply = self.server.post("/reconcile", data={"queries": '{"q": {"query": "Angela Merkel"}}'})
        assert reply.json()["q"]["result"][0]["id"] == "Angela_Merkel"

    def look_up(self) -> None:
        assert self.server.select("SELECT ?n { dbr:Berlin rdfs:label ?n FILTER(LANG(?n) = 'en') }") == [
            {"n": "Berlin"}
        ]

    def dereference(self) -> None:
        assert "Germany" in self.server.get("/resource/Berlin", headers={"Accept": "text/turtle"}).text

    def update(self) -> None:
        number = next(self.numbers)
        halves = (
            f"DELETE WHERE {{ {s} rdf:value ?n }}; INSERT DATA {{ {s} rdf:value {number} }}"
            for s in ("<urn:a>", "<urn:b>")
        )
        self.server.update(";".join(halves))
        self.acknowledged = number

    def read_update(self) -> None:
        known = self.acknowledged
        rows = self.server.select("SELECT ?n { VALUES ?s { <urn:a> <urn:b> } ?s rdf:value ?n }")
        if rows or known >= 0:
            assert len(rows) == 2 and rows[0] == rows[1] and int(rows[0]["n"]) >= known, (known, rows)

    def keep(self) -> None:
        document = {"id": str(random.randrange(SLOTS)), "text": f"{TEXT} {random.random()}"}
        reply = self.server.post("/annotate?keep=true&replace=true", json=document, headers=JSON, owner=True)
        assert reply.ok, reply.text
        count = "SELECT (COUNT(*) AS ?n) { ?document a ll:KeptDocument }"
        assert self.server.select(count) == [{"n": "0"}] != self.server.select(count, owner=True)

    def runaway(self) -> None:
        assert self.server.post("/sparql", data={"query": RUNAWAY}).status_code == 503

    def too_deep(self) -> None:
        assert self.server.post("/sparql", data={"query": "ASK " + "{" * 20_000}).status_code == 400

    def oversize(self) -> None:
        # The server may hang up before the body is all sent.
        with suppress(requests.ConnectionError):
            reply = self.server.post(
                "/annotate", data="a" * (MAX_BODY_BYTES + 1), headers={"Content-Type": "text/plain"}
            )
            assert reply.status_code == 413

    def burst(self) -> None:
        def send(_: int) -> None:
            reply = self.server.post("/annotate", json={"text": self.largest.text}, headers=JSON)
            if reply.status_code != 503 or "Retry-After" not in reply.headers:
                assert links_in(reply) == links_of(self.largest)

        at_once(send, BURST_TEXTS)

    def stall(self) -> None:
        with ExitStack() as stack:
            uploads = [
                raw_request(self.server, "/annotate", b"ab", length=1000) for _ in range(STALLED_UPLOADS)
            ]
            for upload in uploads:
                stack.enter_context(upload)
            assert self.server.get("/health").ok
            assert {reply_on(upload).status for upload in uploads} == {408}

    def depart(self) -> None:
        with ExitStack() as stack:
            for _ in range(DEPARTING_CLIENTS):
                stack.enter_context(raw_query(self.server, RUNAWAY))
            stack.enter_context(raw_request(self.server, "/annotate", b"Berlin. " * 1000, length=100_000))
            time.sleep(0.5)
        assert self.server.get("/sparql", params={"query": "ASK {}"}).json()["boolean"]

    def fill_pools(self) -> None:
        """Start every query worker again, so that samples do not depend on which ones were just killed."""
        clients = 16 * self.workers
        at_once(lambda _: self.server.select(BRIEF), clients)
        at_once(lambda _: self.server.get("/resource/Germany", headers=HTML).raise_for_status(), clients)
        # This query finds the queue empty, which ends the spare worker.
        for _ in range(clients):
            self.look_up()


def at_once(request: Callable[[int], object], times: int) -> None:
    with ThreadPoolExecutor(times) as threads:
        list(threads.map(request, range(times)))


def links_of(document: Document) -> list[tuple[int, str | None, float]]:
    return [(each.start, each.iri, each.confidence) for each in document.mentions]


def links_in(reply: requests.Response) -> list[tuple[int, str | None, float]]:
    assert reply.ok, reply.text
    return [(each["start"], each["iri"], each["confidence"]) for each in reply.json()["mentions"]]


class Sample(NamedTuple):
    """Memory is without the pages of files, which the system takes back when it needs them."""

    mib: float
    server_mib: float
    reader_mib: float
    writer_mib: float
    processes: float
    handles: float
    tables: float
    """Handles on the store's files are counted apart. Their number follows its merging, up and down."""
    disk_mib: float

    def __str__(self) -> str:
        return "".join(f"{value:12,.0f}" for value in self)


def private_mib(server: Server) -> float:
    total = 0
    for process in descendants(server):
        with suppress(psutil.NoSuchProcess):
            total += private_bytes(process)
    return total / MIB


def sample(server: Server) -> Sample:
    memory, handles, tables = Counter[str](), 0, 0
    processes, workers = descendants(server), query_workers(server)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            # Only the workers that read have a lower priority.
            is_reader = process.nice() > psutil.Process().nice()
            kind = "server" if process not in workers else "reader" if is_reader else "writer"
            memory[kind] += private_bytes(process)
            opened = sum(".sst" in file.path for file in process.open_files())
            handles, tables = handles + process.num_fds() - opened, tables + opened
    # Files vanish as it counts, which it reports but survives.
    disk = subprocess.run(["du", "-sm", server.kb], capture_output=True, text=True).stdout.split()[0]
    sizes = (memory.total(), memory["server"], memory["reader"], memory["writer"])
    return Sample(*(size / MIB for size in sizes), len(processes), handles, tables, int(disk))


class Run:
    """Rounds of the same load. Each ends with a sample at rest, which no burst can fall into."""

    def __init__(self, load: Load) -> None:
        self.load = load
        self.times: dict[str, list[float]] = defaultdict(list)
        self.faults: list[str] = []
        self.peak_mib = 0.0

    def round(self, seconds: float) -> Sample:
        load, finished = self.load, threading.Event()
        reads = [load.annotate, load.annotate, load.spotlight, load.reconcile]
        reads += [load.look_up, load.dereference, load.read_update]
        others = [load.update, load.keep, load.keep, load.runaway, load.too_deep, load.oversize]
        # Each kind, with the pause between two of its requests. A pause of a whole round means once.
        pauses = [(request, 0.02) for request in reads] + [(request, 0.5) for request in others]
        pauses += [(load.depart, 5), (load.stall, 5), (load.burst, 2 * seconds)]

        def repeat(request: Callable[[], None], pause_s: float) -> None:
            self._time(request)
            while not finished.wait(pause_s):
                self._time(request)

        with ThreadPoolExecutor(len(pauses)) as threads:
            for request, pause_s in pauses:
                threads.submit(repeat, request, pause_s)
            end = time.monotonic() + seconds
            try:
                while time.monotonic() < end:
                    time.sleep(1)
                    self.peak_mib = max(self.peak_mib, private_mib(load.server))
            finally:
                finished.set()
        self._time(load.fill_pools)
        time.sleep(REST_S)
        return sample(load.server)

    def _time(self, request: Callable[[], None]) -> None:
        started = time.perf_counter()
        try:
            request()
        except Exception as error:
            self.faults.append(f"{request.__name__}: {error!r:.300}")
        self.times[request.__name__].append(time.perf_counter() - started)


def still_growing(samples: list[Sample]) -> list[str]:
    """Print the mean of each third of the samples, and return the resources that rose in the last."""
    size = len(samples) // 3
    parts = (samples[start : start + size] for start in range(0, len(samples), size))
    thirds = [Sample(*map(statistics.mean, zip(*part, strict=True))) for part in parts]
    for number, third in enumerate(thirds, 1):
        print(f"Third {number} {third}")
    growth = {name: getattr(thirds[2], name) / getattr(thirds[1], name) - 1 for name in MOST_GROWTH}
    print("Last third over the second:", ", ".join(f"{name} {rise:+.1%}" for name, rise in growth.items()))
    return [name for name, rise in growth.items() if rise > MOST_GROWTH[name]]


@click.command(help=__doc__)
@kb_option
@click.option("--seconds", default=1200, help="How long the load lasts, without the pauses for samples.")
@click.option("--workers", default=2, help="Server processes.")
def main(kb: Path, seconds: int, workers: int) -> None:
    rounds = 3 * max(round(seconds / 3 / ROUND_S), 1)
    limits = {"query_time_limit_s": 5, "stall_limit_s": 10, "max_body_bytes": MAX_BODY_BYTES}
    with scratch_copy(kb) as copy, running_server(copy, workers=workers, **limits) as server:
        run, samples = Run(Load(server, workers)), []
        print(" " * 8 + "".join(f"{name:>12}" for name in Sample._fields))
        for number in range(1, rounds + 1):
            samples.append(run.round(seconds / rounds))
            print(f"Round {number:<2}{samples[-1]}", flush=True)
    growing = still_growing(samples)
    print(f"Under load: at most {run.peak_mib:,.0f} MiB")
    for name, spans in sorted(run.times.items()):
        median, p99 = statistics.median(spans) * 1e3, sorted(spans)[len(spans) * 99 // 100] * 1e3
        print(f"{name:12} {len(spans):7} times, median {median:7.1f} ms, p99 {p99:7.1f} ms")
    print(f"{len(run.faults)} wrong answers", *run.faults[:10], sep="\n")
    print(f"Still growing: {', '.join(growing) or 'nothing'}")
    sys.exit(bool(run.faults or growing))


if __name__ == "__main__":
    main()
