"""Dereferencing, search and reconciliation over HTTP: one client, and no entity asked for twice.

Run it as `python -m benchmarks.pages --kb DIR`. With `--gold` it also scores reconciliation on the names
of a gold corpus, each without its text.
"""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import click
import requests

from linker.formats.gold import read_gold
from lodlink.service import Lodlink
from ontology.iri import split_resource
from ontology.vocab import DBR
from tests.serving import Server, descendants, running_server

HTML = {"Accept": "text/html"}
BATCH = 10
"""OpenRefine's."""
HUBS = (
    "/page/United_States",
    "/data/United_States.ttl",
    "/data/United_States.ttl?page=5",
    "/describe?iri=dbo:SoccerPlayer&format=html",
    "/describe?iri=ontolex:LexicalEntry&format=html",
    "/.well-known/void",
)


class Client:
    def __init__(self, server: Server) -> None:
        self._url, self._server, self._session = server.url, server, requests.Session()
        self._session.trust_env = False

    def get(self, path: str, headers: dict[str, str] | None = None) -> None:
        self._session.get(self._url + path, headers=headers).raise_for_status()

    def reconcile(self, queries: Sequence[dict]) -> list[list[dict]]:
        batch = json.dumps({f"q{number}": query for number, query in enumerate(queries)})
        reply = self._session.post(self._url + "/reconcile", data={"queries": batch})
        reply.raise_for_status()
        return [answer["result"] for answer in reply.json().values()]

    def server_cpu_s(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in descendants(self._server))


@click.command()
@click.option("--kb", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--requests", "count", default=200, help="Requests of each kind.")
@click.option("--gold", type=click.Path(exists=True, path_type=Path))
def main(kb: Path, count: int, gold: Path | None) -> None:
    service = Lodlink(kb)
    titles = _titles(service)
    with running_server(kb) as server:
        client = Client(server)
        print(f"{'':48}{'median ms':>10}{'p95 ms':>10}{'server CPU ms':>15}")
        for name, send in _kinds(client, lambda: next(titles)).items():
            send()
            cpu = client.server_cpu_s()
            times = [_milliseconds(send) for _ in range(count)]
            cpu = 1000 * (client.server_cpu_s() - cpu) / count
            median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            print(f"{name:48}{median:10.1f}{p95:10.1f}{cpu:15.1f}")
        print(f"\n{'':48}{'first ms':>10}{'later ms':>10}")
        for path in HUBS:
            try:
                first, *later = (_milliseconds(lambda path=path: client.get(path)) for _ in range(8))
                print(f"{path:48}{first:10.1f}{statistics.median(later):10.1f}")
            except requests.HTTPError as error:
                print(f"{path:48}{error.response.status_code:>10}")
        if gold:
            _score(client, service, gold)


def _titles(service: Lodlink) -> Iterator[str]:
    """Yield the titles of DBpedia's entities in a seeded order. A small knowledge base must repeat them."""
    index = service.linker().index
    numbers = list(range(len(index.entities)))
    random.Random(1).shuffle(numbers)
    while True:
        for iri in (index.entity(number).iri for number in numbers):
            if iri.startswith(DBR) and (resource := split_resource(iri)):
                yield resource[1]


def _kinds(client: Client, title: Callable[[], str]) -> dict[str, Callable[[], object]]:
    def name() -> str:
        return quote(title(), safe="")

    def batch(**more: object) -> object:
        return client.reconcile([{"query": title(), **more} for _ in range(BATCH)])

    hint = [{"pid": "country", "v": "United States"}]
    return {
        "entity as Turtle": lambda: client.get(f"/data/{name()}.ttl"),
        "entity as Turtle, through the 303": lambda: client.get(f"/resource/{name()}"),
        "entity as a page": lambda: client.get(f"/page/{name()}"),
        "search page": lambda: client.get(f"/search?q={name()}", HTML),
        "suggestions for four letters": lambda: client.get(
            f"/reconcile/suggest/entity?prefix={quote(title()[:4])}"
        ),
        f"reconcile {BATCH} names": batch,
        f"reconcile {BATCH} names with a type and a property": lambda: batch(
            type="Place", type_strict="should", properties=hint
        ),
    }


def _milliseconds(send: Callable[[], object]) -> float:
    start = time.perf_counter()
    send()
    return 1000 * (time.perf_counter() - start)


def _score(client: Client, service: Lodlink, gold: Path) -> None:
    canonical = service.linker().canonical
    mentions = (mention for entry in read_gold(gold) for mention in entry.document.mentions if mention.iri)
    cells = iter(dict.fromkeys((mention.text, canonical(mention.iri or "")) for mention in mentions))
    verdicts = []
    while batch := list(islice(cells, BATCH)):
        results = client.reconcile([{"query": text, "limit": 1} for text, _ in batch])
        for (_, iri), result in zip(batch, results, strict=True):
            verdicts.append(
                (result[0]["id"] == iri.removeprefix(DBR), result[0]["match"]) if result else (False, False)
            )
    matched = [is_right for is_right, is_match in verdicts if is_match]
    right = statistics.mean(is_right for is_right, _ in verdicts)
    print(
        f"\n{len(verdicts)} distinct names: first candidate right {right:.1%}, "
        f"matched unseen {len(matched) / len(verdicts):.1%}, of those right {statistics.mean(matched):.1%}"
    )


if __name__ == "__main__":
    main()
