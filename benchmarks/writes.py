"""Writes through a running server: how soon an alias is linked, how fast posts are kept, what kills lose.

Then, among many kept posts: the slowest single keep, the memory of `publish --all`, and the time of a delete.
It exits with 1 if the keep or the memory misses its target.

Run it as `python -m benchmarks.writes --kb FOLDER`. It works on a hard-linked copy of that knowledge base.
"""

import itertools
import json
import random
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import click
import psutil
import requests

from benchmarks.harness import Call, Client, kb_option, run_command, scratch_copy, seconds_of
from lodlink.ontology.vocab import DBR
from tests.serving import Server, descendants, running_server

JSON = {"Accept": "application/json"}
JSON_LINES = {"Accept": "application/jsonl", "Content-Type": "application/jsonl"}
NAMES = ["Berlin", "Paris", "Barack Obama", "Angela Merkel", "Google", "NASA", "Brazil", "Real Madrid"]
MAX_TIMES_THE_MEDIAN = 20
MAX_PEAK_MIB = 1024


def make_post(number: int, prefix: str = "") -> str:
    text = "Great news from {} today, but {} was awful".format(*random.Random(number).sample(NAMES, 2))
    return json.dumps({"id": f"{prefix}{number}", "text": f"{text} ({number})"}) + "\n"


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
    def send(body: str) -> None:
        server.post("/annotate?keep=true", data=body, headers=JSON_LINES, owner=True).raise_for_status()

    bodies = list(map(make_post, range(posts)))
    started, before = time.perf_counter(), server.get("/health").json()["generation"]
    with ThreadPoolExecutor(connections) as threads:
        list(threads.map(send, bodies))
    seconds, commits = time.perf_counter() - started, server.get("/health").json()["generation"] - before
    print(f"{posts:,} posts kept, one a request on {connections} connections:", end=" ")
    print(f"{seconds:.1f} s, {commits} commits")


def keep_in_bulk(kb: Path, posts: int) -> None:
    file = kb.with_name("posts.jsonl")
    file.write_text("".join(make_post(number, "bulk-") for number in range(posts)))
    usage = run_command("annotate", "--kb", kb, "--keep", file)
    print(f"{posts:,} posts kept from a file: {posts / usage.seconds:,.0f} a second; {usage}")


def time_single_keeps(kb: Path, keeps: int) -> bool:
    """Keep posts one after another, and return whether none of them was too slow."""
    with running_server(kb) as server, closing(Client(server.port)) as client:
        bodies = [make_post(number, "single-").encode() for number in range(keeps)]
        # The linker's first use is no part of a write.
        client.send(Call("/annotate", bodies[0], "application/jsonl"))
        calls = [
            Call("/annotate?keep=true", body, "application/jsonl", token=server.token) for body in bodies
        ]
        times = [1000 * seconds_of(partial(client.send, call)) for call in calls]
    median, slowest = statistics.median(times), max(times)
    print(f"{keeps:,} single keeps: median {median:.0f} ms, mean {statistics.mean(times):.0f} ms,", end=" ")
    print(f"slowest {slowest:,.0f} ms, {slowest / median:.1f} times the median; {describe_store(kb)}")
    return slowest <= MAX_TIMES_THE_MEDIAN * median


def time_managing(kb: Path) -> bool:
    """Run each action of `lodlink documents`, and return whether all stayed within the memory."""
    peaks = []
    for action in (
        "delete bulk-0",
        "delete bulk-1",
        "list",
        "publish --all",
        "unpublish --all",
        "delete --all",
    ):
        usage = run_command("documents", *action.split(), "--kb", kb)
        print(f"documents {action}: {usage}; {describe_store(kb)}", flush=True)
        peaks.append(usage.peak_mib)
    return max(peaks) < MAX_PEAK_MIB


def describe_store(kb: Path) -> str:
    sizes = [table.stat().st_size for table in kb.glob("generations/*/store/*.sst")]
    return f"{len(sizes)} tables of {sum(sizes) >> 20:,} MiB"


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
@click.option("--posts", default=100_000, help="How many posts to keep first; 0 leaves that part out.")
@click.option("--keeps", default=1_000, help="How many single keeps to time after them.")
def main(kb: Path, kills: int, posts: int, keeps: int) -> None:
    with scratch_copy(kb) as copy:
        with running_server(copy) as server:
            time_aliases(server)
            time_keeping(server, posts=1000, connections=64)
        if kills:
            kill_in_mid_write(copy, kills)
        if posts:
            keep_in_bulk(copy, posts)
            if not all([time_single_keeps(copy, keeps), time_managing(copy)]):
                sys.exit(
                    f"Missed: a keep may take {MAX_TIMES_THE_MEDIAN} times the median, "
                    f"and a command {MAX_PEAK_MIB:,} MiB."
                )


if __name__ == "__main__":
    main()
