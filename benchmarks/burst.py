"""Many texts of the largest size at once, against one server process with the default settings.

Run it as `python -m benchmarks.burst --kb KB`. It fails if the process passes 1.5 GiB of private memory,
if a text is neither annotated nor told to try again, or if `/health` or a short text goes unanswered.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle
from pathlib import Path

import click
import requests

from benchmarks.harness import kb_option, seconds_of
from benchmarks.inputs import texts_of
from lodlink.core.settings import MIB, Settings
from tests.serving import Server, descendants, private_bytes, running_server

MOST_BYTES = 1536 * MIB
SHORT_TEXT = "Barack Obama met Angela Merkel in Berlin."
PLAIN = {"Content-Type": "text/plain"}
WAYS: dict[str, Callable[[Server, str], requests.Response]] = {
    "turtle": lambda server, text: server.post("/annotate", data=text.encode(), headers=PLAIN),
    "json": lambda server, text: server.post("/annotate?outformat=json", json={"text": text}),
    "jsonld": lambda server, text: server.post("/annotate?outformat=jsonld", files={"text": ("a.txt", text)}),
    "spotlight": lambda server, text: server.post("/rest/annotate", data={"text": text}),
}


def largest_text() -> str:
    """Return news of the greatest length that a server takes by default."""
    articles, size = [], 0
    for article in cycle(texts_of("news")):
        articles.append(article)
        size += len(article)
        if size >= Settings.max_text_chars:
            break
    return "\n".join(articles)[: Settings.max_text_chars]


@click.command(help=__doc__)
@kb_option
@click.option("--texts", default=24, help="How many are sent at once.")
@click.option("--way", "ways", multiple=True, type=click.Choice(WAYS), help="Default: each in turn.")
@click.option("--names", "is_all_names", is_flag=True, help="Send nothing but names, in place of news.")
def main(kb: Path, texts: int, ways: tuple[str, ...], is_all_names: bool) -> None:
    text = "Berlin. " * (Settings.max_text_chars // 8) if is_all_names else largest_text()
    with running_server(kb) as server, ThreadPoolExecutor(texts + 1) as threads:
        process = max(descendants(server), key=private_bytes)
        before = peak = private_bytes(process)
        started = time.perf_counter()
        sent = [threads.submit(WAYS[way], server, text) for _, way in zip(range(texts), cycle(ways or WAYS))]

        def probe() -> tuple[float, float]:
            """Return the longest waits for `/health` and for a short text, while the burst lasts."""
            health = short = 0.0
            while wait(sent, 0.2).not_done:
                health = max(health, seconds_of(lambda: server.get("/health").raise_for_status()))
                short = max(short, seconds_of(lambda: WAYS["json"](server, SHORT_TEXT).raise_for_status()))
            return health, short

        probed = threads.submit(probe)
        while wait([probed], 0.01).not_done:
            peak = max(peak, private_bytes(process))
        seconds, after = time.perf_counter() - started, private_bytes(process)
    replies = [each.result() for each in sent]
    print(f"{texts} texts in {seconds:.0f} s, by status: {dict(Counter(r.status_code for r in replies))}")
    print(f"Private MiB: {before // MIB} before, {peak // MIB} at most, {after // MIB} after")
    print("Longest wait: {:.2f} s for /health, {:.2f} s for a short text".format(*probed.result()))
    is_answered = all(reply.ok or "Retry-After" in reply.headers or is_all_names for reply in replies)
    sys.exit(peak > MOST_BYTES or not is_answered)


if __name__ == "__main__":
    main()
