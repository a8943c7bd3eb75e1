"""Writes through a running server: how soon an alias is linked, how fast posts are kept, what kills lose.

Run it as `python -m benchmarks.writes --kb FOLDER`. It works on a hard-linked copy of that knowledge base.
"""

import itertools
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import psutil
import requests

from benchmarks.harness import kb_option, scratch_copy
from lodlink.ontology.vocab import DBR
from tests.serving import Server, descendants, running_server

JSON = {"Accept": "application/json"}
JSON_LINES = {"Accept": "application/jsonl", "Content-Type": "application/jsonl"}
NAMES = ["Berlin", "Paris", "Barack Obama", "Angela Merkel", "Google", "NASA", "Brazil", "Real Madrid"]


def time_aliases(server: Server) -> None:
    for alias in ("Zorvanton", "Quellimar", "Trabenfeld"):
        started = time.perf_counter()
        server.update(f'INSERT DATA {{ dbr:Berlin skos:altLabel "{alias}"@en }}')
        text = f"Angela Merkel flew to {alias} in Germany."
        reply = server.post("/annotate?confidence=0.01", json={"text": text}, headers=JSON)
        seconds = time.perf_counter() - started
        links = {mention["iri"]: mention["confidence"] for mention in reply.json()["mentions"]}
        print(f"From the update to a link of its alias: {seconds:.2f} s, confidence {links[DBR + 'Berlin']}")


def time_keeping(server: Server, posts: int, connections: int) -> None:
    chance = random.Random(1)

    def post(number: int) -> str:
        text = "Great news from {} today, but {} was awful".format(*chance.sample(NAMES, 2))
        return json.dumps({"id": str(number), "text": f"{text} ({number})"}) + "\n"

    def send(body: str) -> None:
        server.post("/annotate?keep=true", data=body, headers=JSON_LINES, owner=True).raise_for_status()

    bodies = list(map(post, range(posts)))
    started, before = time.perf_counter(), server.get("/health").json()["generation"]
    with ThreadPoolExecutor(connections) as threads:
        list(threads.map(send, bodies))
    seconds, commits = time.perf_counter() - started, server.get("/health").json()["generation"] - before
    print(f"{posts:,} posts kept, one a request on {connections} connections:", end=" ")
    print(f"{seconds:.1f} s, {commits} commits")


def kill_in_mid_write(kb: Path, kills: int) -> None:
    """Kill every process of the server at once, and start it again."""
    chance, numbers, acknowledged = random.Random(1), itertools.count(), set()
    for turn in range(kills + 1):
        with running_server(kb) as server:
            rows = server.select("SELECT ?n (COUNT(*) AS ?halves) { ?half <urn:write> ?n } GROUP BY ?n")
            assert all(row["halves"] == "2" for row in rows) and acknowledged <= {
                int(row["n"]) for row in rows
            }
            if turn == kills:
                break
            with suppress(requests.ConnectionError):
                for done, number in enumerate(numbers):
                    started = time.perf_counter()
                    server.update(
                        ";".join(f"INSERT DATA {{ <urn:{half}> <urn:write> {number} }}" for half in "ab")
                    )
                    acknowledged.add(number)
                    if done == 1:
                        processes = [psutil.Process(server.process.pid), *descendants(server)]
                        delay = (time.perf_counter() - started) * chance.uniform(0, 2)
                        threading.Timer(delay, _kill, [processes]).start()
    print(f"{kills} kills: all {len(acknowledged)} acknowledged writes are there, and none is half there")


def _kill(processes: list[psutil.Process]) -> None:
    for process in sorted(processes, key=psutil.Process.create_time):
        with suppress(psutil.NoSuchProcess):
            process.kill()


@click.command(help=__doc__)
@kb_option
@click.option("--kills", default=0, help="How often to kill the server; each costs a start.")
def main(kb: Path, kills: int) -> None:
    with scratch_copy(kb) as copy:
        with running_server(copy) as server:
            time_aliases(server)
            time_keeping(server, posts=1000, connections=64)
        if kills:
            kill_in_mid_write(copy, kills)


if __name__ == "__main__":
    main()
