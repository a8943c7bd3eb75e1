"""SPARQL over HTTP against Virtuoso and the `oxigraph` server: the same data, one run, no query sent twice.

Run it as `python -m benchmarks.sparql`. It needs `virtuoso-t`, `isql-vt`, `oxigraph` and `wrk`.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import click
import psutil
import requests

from benchmarks.harness import DATA, run_wrk
from benchmarks.sparql_peers import GRAPH, Endpoint, oxigraph, virtuoso
from lodlink.core.files import open_text
from lodlink.ontology.vocab import DBO, RDFS
from lodlink.service import Lodlink
from tests.serving import running_server

JSON = "application/sparql-results+json"
CONNECTIONS = 8
MAX_RATE = 40_000
PROLOGUE = f"PREFIX dbo: <{DBO}> PREFIX rdfs: <{RDFS}> "

LOOK_UPS = {
    "label": "SELECT ?label {{ {entity} rdfs:label ?label }}",
    "all facts": "SELECT ?p ?o {{ {entity} ?p ?o }}",
}
# Each leaves out another entity, so that no two are the same query.
HEAVY = {
    "join: birthplace": "SELECT ?a ?b {{ ?s dbo:birthPlace ?p ; rdfs:label ?a . ?p rdfs:label ?b {but} }}",
    "join: two hops": "SELECT ?s ?country {{ ?s dbo:birthPlace ?place . ?place dbo:country ?country {but} }}",
    "optional": "SELECT ?s ?died {{ ?s dbo:birthPlace ?born OPTIONAL {{ ?s dbo:deathPlace ?died }} {but} }}",
    "text filter": "SELECT ?s {{ ?s rdfs:label ?name FILTER(CONTAINS(STR(?name), 'burg')) {but} }}",
    "count by class": "SELECT ?class (COUNT(*) AS ?n) {{ ?s a ?class {but} }} GROUP BY ?class",
    "top countries": "SELECT ?c (COUNT(DISTINCT ?s) AS ?n) {{ ?s dbo:country ?c {but} }} "
    "GROUP BY ?c ORDER BY DESC(?n) LIMIT 10",
}
# wrk sends each line of a file at most once.
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path, {Accept = arguments[2], Host = wrk.headers.Host})
  end
end
function request()
  sent = sent + 1
  if sent > #requests then io.stderr:write("out of queries") os.exit(1) end
  return requests[sent]
end
"""


def write_subset(dumps: Path, facts: int, target: Path) -> list[str]:
    """Write the first facts with the labels and types of all that they name. Return the labelled entities."""
    with open_text(dumps / "mappingbased_objects_en.ttl.bz2") as file:
        lines = list(islice((line for line in file if line.startswith("<")), facts))
    named = {term for line in lines for term in line.split()[:3:2]}
    for name in ("instance_types_en", "labels_en"):
        with open_text(dumps / f"{name}.ttl.bz2") as file:
            found = [line for line in file if line.partition(" ")[0] in named]
        lines += found
    target.write_text("".join(lines))
    entities = sorted({line.partition(" ")[0] for line in found})
    print(f"{len(lines):,} triples, {len(entities):,} entities")
    random.Random(1).shuffle(entities)
    return entities


def parameters(endpoint: Endpoint, query: str) -> dict[str, str]:
    dataset = {"default-graph-uri": GRAPH} if endpoint.name == "Virtuoso" else {}
    return {"query": PROLOGUE + query} | dataset


def timed(endpoint: Endpoint, query: str) -> tuple[float, int]:
    """Return a query's seconds and rows."""
    started = time.perf_counter()
    reply = requests.get(
        endpoint.url, params=parameters(endpoint, query), headers={"Accept": JSON}, timeout=120
    )
    seconds = time.perf_counter() - started
    reply.raise_for_status()
    return seconds, len(reply.json()["results"]["bindings"])


def throughput(endpoint: Endpoint, queries: list[str], seconds: int, folder: Path) -> tuple[float, float]:
    """Return requests a second, and the server's processor microseconds for each."""
    path = urlsplit(endpoint.url).path
    (folder / "paths").write_text("".join(f"{path}?{urlencode(parameters(endpoint, q))}\n" for q in queries))
    before = endpoint.cpu_s()
    result = run_wrk(endpoint.url, WRK_SCRIPT, CONNECTIONS, seconds, folder / "paths", JSON)
    return result.per_second, (endpoint.cpu_s() - before) / result.requests * 1e6


def look_ups(endpoints: list[Endpoint], entities: list[str], seconds: int, folder: Path) -> None:
    print(f"\nLook-ups at {CONNECTIONS} connections: requests/s (server CPU µs a request)")
    row("", [endpoint.name for endpoint in endpoints], "lodlink/Virtuoso")
    for name, template in LOOK_UPS.items():
        # A server fast enough to get through every entity meets it again in another query.
        distinct = (f"{template.format(entity=e)} LIMIT {limit}" for limit in count(10_000) for e in entities)
        for query in islice(distinct, 20):
            assert len({timed(endpoint, query)[1] for endpoint in endpoints}) == 1, query
        warming, queries = list(islice(distinct, MAX_RATE)), list(islice(distinct, MAX_RATE * seconds))
        results = []
        for endpoint in endpoints:
            throughput(endpoint, warming, 1, folder)
            results.append(throughput(endpoint, queries, seconds, folder))
        row(
            name,
            [f"{rate:,.0f} ({cpu:.0f})" for rate, cpu in results],
            f"{results[0][0] / results[1][0]:.2f}",
        )


def heavy_queries(endpoints: list[Endpoint], left_out: Iterator[str], repeats: int) -> None:
    print(f"\nJoins and aggregates: median ms of {repeats} (server CPU ms)")
    row("", [endpoint.name for endpoint in endpoints], "lodlink/oxigraph")
    for name, template in HEAVY.items():
        queries = [template.format(but=f"FILTER(?s != {next(left_out)})") for _ in range(repeats + 1)]
        for endpoint in endpoints:
            timed(endpoint, queries[0])
        before = [endpoint.cpu_s() for endpoint in endpoints]
        rounds = [[timed(endpoint, query) for endpoint in endpoints] for query in queries[1:]]
        assert all(len({rows for _, rows in runs}) == 1 for runs in rounds), f"{name}: {rounds}"
        medians = [statistics.median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True)]
        cells = [
            f"{median * 1e3:,.0f} ({(endpoint.cpu_s() - start) / repeats * 1e3:,.0f})"
            for endpoint, median, start in zip(endpoints, medians, before, strict=True)
        ]
        row(name, cells, f"{medians[0] / medians[2]:.2f}")


def row(name: str, cells: list[str], ratio: str) -> None:
    print(f"{name:18}" + "".join(f"{cell:>18}" for cell in [*cells, ratio]), flush=True)


@click.command(help=__doc__)
@click.option("--dumps", type=Path, default=DATA / "kb/en", help="DBpedia's dumps.")
@click.option("--facts", default=200_000, help="How many facts to take from them.")
@click.option("--seconds", default=3, help="Length of each look-up run.")
@click.option("--repeats", default=5, help="Runs of each heavy query.")
@click.option("--workers", default=psutil.cpu_count(), help="lodlink's server processes.")
def main(dumps: Path, facts: int, seconds: int, repeats: int, workers: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        folder, data = Path(scratch), Path(scratch) / "subset.nt"
        entities = write_subset(dumps, facts, data)
        Lodlink(folder / "kb").load([data], starter=False)
        ours = servers.enter_context(running_server(folder / "kb", workers=workers))
        endpoints = [
            Endpoint("lodlink", f"{ours.url}/sparql", ours.process.pid),
            servers.enter_context(virtuoso(data, folder / "virtuoso")),
            servers.enter_context(oxigraph(data, folder / "oxigraph")),
        ]
        look_ups(endpoints, entities, seconds, folder)
        heavy_queries(endpoints, iter(entities), repeats)


if __name__ == "__main__":
    main()
