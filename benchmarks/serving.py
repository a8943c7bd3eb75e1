"""NIF over HTTP, a text a request: its share of Python's speed on news, and its latency on posts.

Posts go over 8 connections. Run it as `python -m benchmarks.serving --kb KB`. It needs `wrk`.
"""

import statistics
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path

import click

from benchmarks.harness import Call, Client, Throughput, kb_option, run_wrk, seconds_of
from benchmarks.inputs import documents_of, texts_of, words_in
from lodlink import Lodlink
from lodlink.documents.writers.formats import write_documents
from tests.serving import Server, running_server

ARTICLES = 300
ROUNDS = 5
# Sends the bodies in a file, which end in NUL, round and round.
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for body in io.open(arguments[1], "rb"):read("*a"):gmatch("(%Z+)%z") do
    local headers = {["Content-Type"] = arguments[2], Accept = "text/turtle", Host = wrk.headers.Host}
    requests[#requests + 1] = wrk.format("POST", "/annotate", headers, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
"""


def load(
    server: Server, bodies: list[bytes], content_type: str, connections: int, seconds: int
) -> Throughput:
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"\0".join([*bodies, b""]))
        file.flush()
        return run_wrk(server.url, WRK_SCRIPT, connections, seconds, file.name, content_type)


def time_news(kb: Path) -> None:
    """Python and HTTP take turns, so that both meet the machine in the same mood."""
    service, news = Lodlink(kb), list(islice(documents_of("news"), ARTICLES))
    inputs = {
        "text/plain": [each.text.encode() for each in news],
        "text/turtle": list(map(write_documents, news)),
    }
    with running_server(kb) as server, closing(Client(server.port)) as client:
        for content_type, bodies in inputs.items():
            calls, rounds = [Call("/annotate", body, content_type, "text/turtle") for body in bodies], []
            for _ in range(ROUNDS + 1):
                python = ARTICLES / seconds_of(lambda: [service.annotate(each.text) for each in news])
                http_client = ARTICLES / seconds_of(lambda calls=calls: list(map(client.send, calls)))
                wrk = load(server, bodies, content_type, 1, 3).per_second
                rounds.append((python * words_in(news) / ARTICLES, http_client / python, wrk / python))
            rate, *shares = map(statistics.median, zip(*rounds[1:], strict=True))
            print(
                f"{content_type:11} to NIF on one connection: of Python's {rate:,.0f} words/s, "
                f"{shares[0]:.2f} with http.client and {shares[1]:.2f} with wrk"
            )


def time_posts(kb: Path) -> None:
    bodies = [text.encode() for text in texts_of("posts")]
    for workers in (1, 2):
        with running_server(kb, workers=workers) as server:
            load(server, bodies, "text/plain", 8, 5)
            result = load(server, bodies, "text/plain", 8, 10)
        print(f"Posts, {workers} worker(s): {result.per_second:,.0f}/s, p99 {result.p99_ms:.1f} ms")


@click.command(help=__doc__)
@kb_option
def main(kb: Path) -> None:
    time_news(kb)
    time_posts(kb)


if __name__ == "__main__":
    main()
