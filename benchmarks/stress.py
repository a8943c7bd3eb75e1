"""Mixed load on a server of our own, on loopback: every answer is checked, and resources are sampled.

Run it as `python -m benchmarks.stress`. It serves a temporary knowledge base that begins as the starter.
"""

import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click
import psutil
import requests

from ontology.vocab import DBR
from tests.serving import Server, descendants, running_server

JSON = {"Accept": "application/json"}
TEXT = "Barack Obama met Angela Merkel in Berlin."
NUMBERS = " ".join(map(str, range(1000)))
RUNAWAY = "SELECT (COUNT(*) AS ?n) {" + " ".join(f"VALUES ?{name} {{ {NUMBERS} }}" for name in "abc") + "}"
MAX_BODY_BYTES = 1 << 20
# Writes go round these many places, so that the data stays the same size and the disk should too.
SLOTS = 20


class Load:
    """The kinds of request. Each raises AssertionError at a wrong answer."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.numbers = itertools.count()
        self.acknowledged = -1
        self.links = self._links()
        assert DBR + "Berlin" in self.links

    def _links(self, **options: object) -> list[str]:
        reply = self.server.post("/annotate", json={"text": TEXT}, headers=JSON, **options)
        assert reply.ok, reply.text
        return [mention["iri"] for mention in reply.json()["mentions"]]

    def annotate(self) -> None:
        assert self._links() == self.links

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


def sample(server: Server) -> str:
    memory = handles = 0
    processes = descendants(server)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory += process.memory_full_info().pss
            handles += process.num_fds()
    # Files vanish as it counts, which it reports but survives.
    disk = subprocess.run(["du", "-sk", server.kb], capture_output=True, text=True).stdout.split()[0]
    return f"{len(processes):3} processes {memory >> 20:6} MiB {handles:5} handles {int(disk):8} KiB on disk"


@click.command(help=__doc__)
@click.option("--seconds", default=600, help="How long the load lasts.")
@click.option("--workers", default=2, help="Server processes.")
def main(seconds: int, workers: int) -> None:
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
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder), workers=workers, **limits) as server,
    ):
        load = Load(server)
        reads = [load.annotate, load.annotate, load.look_up, load.dereference, load.read_update]
        others = [load.update, load.keep, load.keep, load.runaway, load.too_deep, load.oversize]
        threads = [threading.Thread(target=repeat, args=(request, 0.02), daemon=True) for request in reads]
        threads += [threading.Thread(target=repeat, args=(request, 0.5), daemon=True) for request in others]
        for thread in threads:
            thread.start()
        for step in range(1, 11):
            time.sleep(seconds / 10)
            print(f"{step * seconds / 10:5.0f} s {sample(server)}", flush=True)
        finished.set()
        for thread in threads:
            thread.join()
    for name, spans in sorted(times.items()):
        median, p99 = statistics.median(spans) * 1e3, sorted(spans)[len(spans) * 99 // 100] * 1e3
        print(f"{name:12} {len(spans):7} times, median {median:7.1f} ms, p99 {p99:7.1f} ms")
    print(f"{len(faults)} wrong answers", *faults[:10], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
