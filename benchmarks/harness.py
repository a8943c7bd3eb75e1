"""What the benchmarks share: clocks, the command line, an HTTP client and a knowledge base to spoil."""

import http.client
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from lodlink.core.files import link_tree
from tests.serving import LODLINK

DATA = Path(__file__).parents[2] / "shared" / "data"
# A child's peak memory starts at its parent's, so the command gets a small parent.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)
"""

kb_option = click.option(
    "--kb", required=True, type=click.Path(exists=True, path_type=Path), help="A loaded knowledge base."
)


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mib: float
    """Of the largest process, with the pages of the index that it has touched."""

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU, {self.peak_mib:,.0f} MiB"


def run_command(*arguments: object, environment: Mapping[str, str] = {}, is_quiet: bool = True) -> Usage:
    """Run `lodlink`, and measure it with its start-up."""
    launched = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *LODLINK, *map(str, arguments)],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE if is_quiet else None,
        text=True,
    )
    if launched.returncode:
        raise click.ClickException(f"lodlink {arguments[0]} failed: {launched.stderr}")
    return Usage(*map(float, launched.stdout.split()))


def seconds_of(work: Callable[[], object], runs: int = 1) -> float:
    """Return the median wall time of some runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class Call(NamedTuple):
    """An HTTP request. One with a body is a POST."""

    path: str
    body: bytes | None = None
    content_type: str = "application/x-www-form-urlencoded"
    accept: str = "*/*"
    token: str | None = None


class Client:
    """One connection to a server on loopback, which is kept open."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)

    def send(self, call: Call) -> None:
        headers = {"Accept": call.accept} | ({"Content-Type": call.content_type} if call.body else {})
        if call.token:
            headers["Authorization"] = f"Bearer {call.token}"
        self._connection.request("POST" if call.body else "GET", call.path, call.body, headers)
        reply = self._connection.getresponse()
        content = reply.read()
        if reply.status >= 300:
            raise click.ClickException(f"{call.path} answered {reply.status}: {content[:300].decode()}")

    def close(self) -> None:
        self._connection.close()


class Throughput(NamedTuple):
    requests: int
    per_second: float
    p99_ms: float


def run_wrk(url: str, script: str, connections: int, seconds: int, *arguments: object) -> Throughput:
    """Load a server with `wrk`, which takes far less of the cores than a client in Python does."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
        file.write(script + 'function done(_, latency) print("p99 " .. latency:percentile(99)) end\n')
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "-s", file.name]
        report = subprocess.check_output(["wrk", *options, url, "--", *map(str, arguments)], text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise click.ClickException(f"{url} failed:\n{report}")
    sent, rate, p99 = (
        re.findall(pattern, report)[0]
        for pattern in (r"(\d+) requests in", r"Requests/sec: *(\S+)", r"p99 (\S+)")
    )
    return Throughput(int(sent), float(rate), float(p99) / 1000)


@contextmanager
def scratch_copy(kb: Path) -> Iterator[Path]:
    """Yield a knowledge base of hard links, in a folder that is removed, so that `kb` stays as it is."""
    with tempfile.TemporaryDirectory(dir=kb.parent) as folder:
        link_tree(kb, Path(folder, "kb"))
        yield Path(folder, "kb")
