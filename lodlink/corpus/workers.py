"""Runs batches on this machine's cores or on a Dask cluster, and gives their outcomes in order."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from lodlink.core.errors import InputError, LodlinkError, RemoteError
from lodlink.core.processes import exit_with_parent
from lodlink.core.settings import Settings
from lodlink.corpus.job import Batch, Job, Outcome, run_batch
from lodlink.documents.output import WriteOptions
from lodlink.documents.writers.formats import make_writer
from lodlink.linker.index import MANIFEST, index_folder
from lodlink.service import Lodlink

_BATCHES_AHEAD_PER_WORKER = 3
_WORKER_WAIT_S = 60

_opening = threading.Lock()


class Task(NamedTuple):
    """All that a worker needs besides a batch."""

    folder: Path
    settings: Settings
    models: str
    job: Job
    output: WriteOptions


def describe_models(service: Lodlink, sentiment_model: str | None) -> str:
    """Name the models and the index, so that a worker or a resumed run can tell that it has the same."""
    linker = service.linker()
    generation = service.kb.current()
    manifest = (index_folder(generation.folder) / MANIFEST).read_bytes()
    index = f"{linker.entity_count} entities ({xxh3_64_hexdigest(manifest)[:8]})"
    if sentiment_model is None:
        return f"model {linker.model_id} with {index}"
    sentiment = service.annotator().target_models.get(sentiment_model)
    return f"models {linker.model_id} and {sentiment.identifier} with {index}"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_cores(task: Task, batches: Iterable[Batch], workers: int) -> Iterator[Outcome]:
    # A process that has the store open must not fork.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield from _in_order(lambda message: pool.submit(_work, message), task, batches, lambda: workers)
    except BrokenProcessPool:
        raise LodlinkError(
            "A worker process died, perhaps for lack of memory. Try fewer --workers."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def on_cluster(task: Task, batches: Iterable[Batch], scheduler: str) -> Iterator[Outcome]:
    """Run batches on a Dask cluster. Its scheduler gives the batches of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('A cluster needs Dask: in a clone of lodlink, run pip install ".[dask]"') from None
    try:
        with Client(scheduler, set_as_default=False) as client:
            client.wait_for_workers(1, _WORKER_WAIT_S)
            submit = partial(client.submit, _work, pure=False)
            yield from _in_order(submit, task, batches, lambda: sum(client.nthreads().values()) or 1)
    except (OSError, ValueError, CancelledError, KilledWorker) as error:
        cause = str(error).partition("\n")[0]
        raise RemoteError(f"The cluster at {scheduler} failed: {cause}") from None


def _in_order(
    submit: Callable[[bytes], Any], task: Task, batches: Iterable[Batch], count_workers: Callable[[], int]
) -> Iterator[Outcome]:
    running: deque[Any] = deque()
    for number, batch in enumerate(batches):
        if number % 100 == 0:
            most_running = _BATCHES_AHEAD_PER_WORKER * count_workers()
        # As bytes, because Dask would look through a list for tasks of its own.
        running.append(submit(pickle.dumps((task, batch))))
        while len(running) > most_running:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _work(message: bytes) -> Outcome:
    task, batch = pickle.loads(message)
    with _opening:
        service = _open(task.folder, task.settings, task.job.model_in_use(task.settings), task.models)
    return run_batch(service, task.job, make_writer(task.output).write, batch)


@cache
def _open(folder: Path, settings: Settings, sentiment_model: str | None, expected: str) -> Lodlink:
    # Another machine may keep its copy elsewhere.
    for place in (folder, None):
        service = Lodlink(place, settings)
        if (found := describe_models(service, sentiment_model)) == expected:
            return service
    raise LodlinkError(
        f"A worker has {found}, not {expected}. "
        f"Give every worker the same lodlink, and this knowledge base at {folder} or in its LODLINK_KB."
    )


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
