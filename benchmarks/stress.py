"""Mixed load on a server of our own, on loopback: every answer is checked, and resources are sampled.

Run it as `python -m benchmarks.stress --kb KB`. It fails at a wrong answer, or if a resource
still grows in the last third of the run. KB is not changed.
"""

import itertools
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import psutil
import requests

from benchmarks.harness import kb_option, scratch_copy
from benchmarks.inputs import CORPORA, texts_of
from lodlink import Lodlink
from lodlink.ontology.vocab import DBR
from tests.serving import Server, descendants, running_server

JSON = {"Accept": "application/json"}
TEXT = "Barack Obama met Angela Merkel in Berlin."
NUMBERS = " ".join(map(str, range(1000)))
RUNAWAY = "SELECT (COUNT(*) AS ?n) {" + " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abc") + "}"
MAX_BODY_BYTES = 1 << 20
# Writes go round these many places, so that the data stays the same size and the disk should too.
SLOTS = 20
# Of the last third over the middle one. The first fills the pools of workers and the caches.
MOST_GROWTH = 0.05


class Load:
    """The kinds of request. Each raises AssertionError at a wrong answer."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.numbers = itertools.count()
        self.acknowledged = -1
        service = Lodlink(server.kb)
        self.linked = [service.annotate(text) for name in CORPORA for text in texts_of(name)[:200]]
        assert any(document.mentions for document in self.linked)

    def annotate(self) -> None:
        expected = random.choice(self.linked)
        reply = self.server.post("/annotate", json={"text": expected.text}, headers=JSON)
        assert reply.ok, reply.text
        links = [(each["start"], each["iri"], each["confidence"]) for each in reply.json()["mentions"]]
        assert links == [(each.start, each.iri, each.confidence) for each in expected.mentions]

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
        document = {"id": str(random.randrange(SLOTS)), "text": TEXT}
        reply = self.server.post("/annotate?keep=true", json=document, headers=JSON, owner=True)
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


class Sample(NamedTuple):
    processes: float
    mib: float
    """Without the pages of files, which the system takes back when it needs them."""
    handles: float
    disk_mib: float


def sample(server: Server) -> Sample:
    memory = handles = 0
    processes = descendants(server)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            usage = process.memory_info()
            memory += usage.rss - usage.shared
            handles += process.num_fds()
    # Files vanish as it counts, which it reports but survives.
    disk = subprocess.run(["du", "-sm", server.kb], capture_output=True, text=True).stdout.split()[0]
    return Sample(len(processes), memory >> 20, handles, int(disk))


def watch(server: Server, seconds: int) -> list[str]:
    """Print the median of the resources in each third of the time, and return those that kept growing."""
    thirds = []
    for third in (1, 2, 3):
        samples, end = [], time.monotonic() + seconds / 3
        while time.monotonic() < end:
            time.sleep(min(seconds / 30, 5))
            samples.append(sample(server))
        thirds.append(Sample(*map(statistics.median, zip(*samples, strict=True))))
        print(f"Third {third}: {thirds[-1]}, at most {max(each.mib for each in samples)} MiB", flush=True)
    changes = zip(Sample._fields, *thirds[1:], strict=True)
    return [name for name, before, after in changes if after > before * (1 + MOST_GROWTH)]


@click.command(help=__doc__)
@kb_option
@click.option("--seconds", default=600, help="How long the load lasts.")
@click.option("--workers", default=2, help="Server processes.")
def main(kb: Path, seconds: int, workers: int) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    faults: list[str] = []
    finished = threading.Event()

    def repeat(request: Callable[[], None], pause_s: float) -> None:
        while not finished.wait(pause_s):
            started = time.perf_counter()
            try:
                request()
            except Exception as error:
                faults.append(f"{request.__name__}: {error!r}")
            times[request.__name__].append(time.perf_counter() - started)

    limits = {"query_time_limit_s": 3, "max_body_bytes": MAX_BODY_BYTES}
    with scratch_copy(kb) as copy, running_server(copy, workers=workers, **limits) as server:
        load = Load(server)
        reads = [
            load.annotate,
            load.annotate,
            load.spotlight,
            load.reconcile,
            load.look_up,
            load.dereference,
            load.read_update,
        ]
        others = [load.update, load.keep, load.keep, load.runaway, load.too_deep, load.oversize]
        threads = [threading.Thread(target=repeat, args=(request, 0.02), daemon=True) for request in reads]
        threads += [threading.Thread(target=repeat, args=(request, 0.5), daemon=True) for request in others]
        for thread in threads:
            thread.start()
        growing = watch(server, seconds)
        finished.set()
        for thread in threads:
            thread.join()
    for name, spans in sorted(times.items()):
        median, p99 = statistics.median(spans) * 1e3, sorted(spans)[len(spans) * 99 // 100] * 1e3
        print(f"{name:12} {len(spans):7} times, median {median:7.1f} ms, p99 {p99:7.1f} ms")
    print(f"{len(faults)} wrong answers", *faults[:10], sep="\n")
    print(f"Still growing: {', '.join(growing) or 'nothing'}")
    sys.exit(bool(faults or growing))


if __name__ == "__main__":
    main()
