"""Virtuoso and the `oxigraph` server, each on loopback over one N-Triples file."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
import requests

from tests.serving import free_port

GRAPH = "http://example.org/benchmark"

# Enough buffers to hold all the data in memory, a thread for each connection, and no cut results.
VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
[TempDatabase]
DatabaseFile = temp.db
TransactionFile = temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = ., {data_folder}
NumberOfBuffers = 170000
MaxDirtyBuffers = 130000
MaxQueryMem = 1G
ThreadsPerQuery = {cores}
AsyncQueueMaxThreads = {cores}
ThreadCleanupInterval = 0
CheckpointInterval = 0
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerRoot = .
MaxClientConnections = 32
ServerThreads = 32
MaxKeepAlives = 32
KeepAliveTimeout = 60
EnabledGzipContent = 0
[SPARQL]
ResultSetMaxRows = 10000000
DefaultGraph = {graph}
"""


class Endpoint(NamedTuple):
    """A running SPARQL server."""

    name: str
    url: str
    pid: int

    def cpu_s(self) -> float:
        """The processor time that all its processes have used."""
        first = psutil.Process(self.pid)
        return sum(sum(process.cpu_times()[:4]) for process in [first, *first.children(recursive=True)])


@contextmanager
def virtuoso(data: Path, folder: Path) -> Iterator[Endpoint]:
    folder.mkdir()
    sql_port, http_port = free_port(), free_port()
    (folder / "virtuoso.ini").write_text(
        VIRTUOSO_INI.format(
            sql_port=sql_port,
            http_port=http_port,
            data_folder=data.parent,
            cores=psutil.cpu_count(),
            graph=GRAPH,
        )
    )
    with _running(
        "Virtuoso", ["virtuoso-t", "+foreground"], folder, f"http://127.0.0.1:{http_port}/sparql"
    ) as server:
        load = f"ld_add('{data}', '{GRAPH}'); rdf_loader_run(); checkpoint;"
        # A new database has this account.
        subprocess.run(
            ["isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba", f"exec={load}"],
            check=True,
            capture_output=True,
        )
        yield server


@contextmanager
def oxigraph(data: Path, folder: Path) -> Iterator[Endpoint]:
    program = shutil.which("oxigraph") or str(Path(sys.executable).with_name("oxigraph"))
    folder.mkdir()
    for step in (["load", "--file", str(data)], ["optimize"]):
        subprocess.run([program, *step, "--location", str(folder)], check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    command = [program, "serve-read-only", "--location", str(folder), "--bind", address]
    with _running("oxigraph", command, folder, f"http://{address}/query") as server:
        yield server


@contextmanager
def _running(name: str, command: list[str], folder: Path, url: str) -> Iterator[Endpoint]:
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not _answers(url):
            if process.poll() is not None:
                sys.exit(f"{name} did not start")
            time.sleep(0.2)
        yield Endpoint(name, url, process.pid)
    finally:
        process.kill()
        process.wait()


def _answers(url: str) -> bool:
    try:
        return requests.get(url, params={"query": "ASK {}"}, timeout=60).ok
    except requests.ConnectionError:
        return False
