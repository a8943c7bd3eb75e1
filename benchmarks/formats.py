"""Time each input and output format through Python, the command line and HTTP. By default all parts run."""

import csv
import html
import http.client
import io
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import click

from linker.formats.reading import read_documents
from linker.formats.writer import WriteOptions
from linker.formats.writing import OUTPUT_FORMATS, write_documents
from lodcore.document import Document
from lodcore.files import link_tree
from lodlink import Lodlink
from lodlink.corpus import annotate_corpus
from server.negotiation import MEDIA_TYPES

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))

from tests.serving import LODLINK, running_server  # noqa: E402

OUTPUTS = [name for name in OUTPUT_FORMATS if name != "text"]
# A child's peak memory starts at its parent's, so the command gets a small parent.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{usage.ru_utime + usage.ru_stime:.1f} s CPU, largest process {usage.ru_maxrss >> 10} MiB")
"""


class Bench(NamedTuple):
    service: Lodlink
    news: list[Document]
    posts: list[Document]
    folder: Path
    scale: int


def words_in(documents: list[Document]) -> int:
    return sum(len(document.text.split()) for document in documents)


def repeated(documents: list[Document], count: int) -> list[Document]:
    return [document._replace(id=str(n)) for n, document in enumerate(islice(cycle(documents), count))]


def best_seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    times = []
    for _ in range(3):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def show(name: str, documents: list[Document], seconds: float, note: str = "") -> None:
    rates = f"{words_in(documents) / seconds:12,.0f} words/s {len(documents) / seconds:9,.0f} documents/s"
    print(f"  {name:34}{rates}  {note}", flush=True)


def as_table(documents: list[Document]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [("id", "language", "text"), *((d.id, d.language, d.text) for d in documents)]
    )
    return buffer.getvalue().encode()


def as_platforms(post: Document) -> dict[str, dict]:
    escaped, user = html.escape(post.text, quote=False), {"username": "ada", "name": "Ada", "acct": "ada"}
    return {
        "twitter-v1": {"id_str": post.id, "lang": "en", "full_text": escaped, "user": {"screen_name": "ada"}},
        "x-v2": {"data": {"id": post.id, "lang": "en", "text": escaped}, "includes": {"users": [user]}},
        "mastodon": {"id": post.id, "language": "en", "content": f"<p>{escaped}</p>", "account": user},
        "bluesky": {"uri": f"at://ada/{post.id}", "record": {"text": post.text, "langs": ["en"]}},
    }


def input_files(bench: Bench) -> dict[str, tuple[Path, list[Document]]]:
    """Write the news in every format that holds documents, and the posts as every platform does."""
    contents = {
        f"news{OUTPUT_FORMATS[name].suffix}": write_documents(bench.news, name) for name in OUTPUTS[:6]
    }
    contents["news.csv"] = as_table(bench.news)
    for platform in as_platforms(bench.posts[0]):
        lines = (json.dumps(as_platforms(post)[platform]) for post in bench.posts)
        contents[f"{platform}.jsonl"] = "\n".join(lines).encode()
    (bench.folder / "news-folder").mkdir(exist_ok=True)
    for document in bench.news:
        (bench.folder / "news-folder" / f"{document.id}.txt").write_text(document.text, encoding="utf-8")
    for name, content in contents.items():
        (bench.folder / name).write_bytes(content)
    names = [*contents, "news-folder"]
    return {name: (bench.folder / name, bench.news if "news" in name else bench.posts) for name in names}


def measure_python(bench: Bench) -> None:
    print("Python, CPU time")
    for name, documents in (("news", bench.news), ("posts", bench.posts)):
        show(
            f"annotate {name}",
            documents,
            best_seconds(lambda d=documents: list(map(bench.service.annotate, d))),
        )
    linked = list(map(bench.service.annotate, bench.news))
    for name in OUTPUTS:
        show(f"write {name}", linked, best_seconds(lambda name=name: write_documents(linked, name)))
    for name, (path, documents) in input_files(bench).items():
        show(f"read {name}", documents, best_seconds(lambda path=path: list(read_documents(path))))
    for name in OUTPUTS:
        source, writing = [bench.folder / "news.jsonl"], WriteOptions(name)
        work = lambda s=source, w=writing: annotate_corpus(bench.service, s, io.BytesIO(), writing=w)  # noqa: E731
        show(f"jsonl to {name}", bench.news, best_seconds(work))


def run_command(kb: Path, *arguments: object) -> tuple[float, str]:
    """Return the wall time of `lodlink annotate`, start-up included, and a note on its CPU and memory."""
    start = time.perf_counter()
    command = [*LODLINK, "annotate", "--kb", str(kb), "--quiet", *map(str, arguments)]
    launched = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *command], stdout=subprocess.PIPE, text=True, check=True
    )
    return time.perf_counter() - start, launched.stdout.strip()


def measure_command(bench: Bench) -> None:
    kb = bench.service.kb.folder
    seconds, note = run_command(kb, "--text", "Barack Obama met Angela Merkel in Berlin.")
    print(f"Command line, one core, wall time with a start-up of {seconds:.1f} s ({note})")
    bench = bench._replace(
        news=repeated(bench.news, len(bench.news) * bench.scale),
        posts=repeated(bench.posts, 1000 * bench.scale),
    )
    for name, (path, documents) in input_files(bench).items():
        show(f"{name} to jsonl", documents, *run_command(kb, path, "--format", "jsonl", "--workers", 1))
    for name in OUTPUTS:
        arguments = (bench.folder / "news.jsonl", "--format", name, "--workers", 1)
        show(f"news.jsonl to {name}", bench.news, *run_command(kb, *arguments))


def measure_cores(bench: Bench) -> None:
    print("Cores and memory, wall time")
    path = bench.folder / "large.jsonl"
    for times, workers in ((1, 1), (5, 1), (5, 2)):
        news = repeated(bench.news, len(bench.news) * bench.scale * times * 2)
        path.write_bytes(write_documents(news, "jsonl"))
        timing = run_command(bench.service.kb.folder, path, "-o", f"{path}.ttl", "--workers", workers)
        show(f"{len(news)} articles, {workers} worker(s)", news, *timing)


def measure_keep(bench: Bench) -> None:
    """Keep in a knowledge base of hard links, so that the one measured stays as it is."""
    posts, source, copy = repeated(bench.posts, 10_000), bench.service.kb.folder, bench.folder / "kb"
    if source.exists():
        link_tree(source, copy)
    (bench.folder / "keep.jsonl").write_bytes(write_documents(posts, "jsonl"))
    seconds, note = run_command(copy, bench.folder / "keep.jsonl", "--keep", "--format", "jsonl")
    print(f"Keeping 10,000 posts: {seconds:.1f} s ({note})")


def send_all(port: int, requests: list[tuple[str, bytes, str, str]]) -> list[float]:
    """Send requests over one connection, and return how long each took."""
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
    for path, body, content_type, accept in requests:
        start = time.perf_counter()
        connection.request("POST", path, body, {"Content-Type": content_type, "Accept": accept})
        reply = connection.getresponse()
        content = reply.read()
        times.append(time.perf_counter() - start)
        if reply.status != 200:
            raise click.ClickException(f"{path} answered {reply.status}: {content.decode()}")
    connection.close()
    return times


def measure_http(bench: Bench) -> None:
    def text_to(name: str, documents: list[Document]) -> list[tuple[str, bytes, str, str]]:
        return [
            ("/annotate?language=en", d.text.encode(), "text/plain", MEDIA_TYPES[name][0]) for d in documents
        ]

    cases = {f"text to {name}": text_to(name, bench.news) for name in OUTPUTS}
    for name in OUTPUTS[:7]:
        bodies = [as_table([d]) if name == "csv" else write_documents(d, name) for d in bench.news]
        cases[f"{name} to turtle"] = [
            ("/annotate", body, MEDIA_TYPES[name][0], "text/turtle") for body in bodies
        ]
    for action in ("annotate", "spot", "candidates"):
        forms = [urlencode({"text": document.text}).encode() for document in bench.news]
        kinds = ("application/x-www-form-urlencoded", "application/json")
        cases[f"Spotlight's {action}"] = [(f"/en/{action}", form, *kinds) for form in forms]

    python = best_seconds(lambda: list(map(bench.service.annotate, bench.news)), time.perf_counter)
    print("HTTP, an article a request, one connection, wall time")
    with running_server(bench.service.kb.folder) as server:
        for name, requests in cases.items():
            seconds = best_seconds(lambda r=requests: send_all(server.port, r), time.perf_counter)
            show(name, bench.news, seconds, f"{python / seconds:.2f} of Python's")
    for workers in (1, 2):
        with (
            running_server(bench.service.kb.folder, workers=workers) as server,
            ThreadPoolExecutor(8) as pool,
        ):
            shares = [text_to("turtle", bench.posts[n::8]) for n in range(8)]
            for _ in ("to warm up", "to measure"):
                start = time.perf_counter()
                times = [t for share in pool.map(send_all, [server.port] * 8, shares) for t in share]
            p99 = statistics.quantiles(times, n=100)[98] * 1000
            name = f"posts, 8 connections, {workers} worker(s)"
            show(name, bench.posts, time.perf_counter() - start, f"p99 {p99:.1f} ms")


PARTS = {
    "python": measure_python,
    "command": measure_command,
    "cores": measure_cores,
    "keep": measure_keep,
    "http": measure_http,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--kb", type=click.Path(path_type=Path), help="Default: LODLINK_KB, else your data folder.")
@click.option("--data", type=click.Path(exists=True, path_type=Path), default=ROOT.parent / "shared" / "data")
@click.option("--scale", default=10, help="How many times the command line is given the corpus.")
def main(parts: tuple[str, ...], kb: Path | None, data: Path, scale: int) -> None:
    def plain(name: str) -> list[Document]:
        return [Document(d.text, d.id, d.language) for d in read_documents(data / "corpora" / name)]

    service = Lodlink(kb)
    service.annotate("Barack Obama met Angela Merkel in Berlin.")
    with tempfile.TemporaryDirectory(dir=service.kb.folder.parent if kb else None) as folder:
        news, posts = plain("dev/aida-testa.jsonl.gz"), plain("train/neel2014-train.jsonl.gz")
        for part in parts or PARTS:
            PARTS[part](Bench(service, news, posts, Path(folder), scale))


if __name__ == "__main__":
    main()
