"""Put lines into a draft's store: a few in one transaction, many through the bulk loader."""

import io
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Self

from pyoxigraph import RdfFormat, Store

from lodlink.kb.loading.lines import Lines, join, split_blank_nodes, to_quads
from lodlink.kb.store.generation import Draft

BULK_FROM_LINES = 50_000
# The bulk loader works on a million lines at a time whatever their length, so long ones end its run early.
_LOADER_BATCH_LINES = 1_000_000
_MAX_BATCH_BYTES = 256 << 20


class Feeder:
    """Adds any number of valid lines in bounded memory. All are in the store when its `with` block ends."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._run: _BulkRun | None = None
        self._plain: Lines = []
        self._with_blank_nodes: Lines = []
        self.count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self.flush()
        elif self._run:
            self._run.end(abandon=True)

    def flush(self) -> None:
        """Return once all lines so far are in the store."""
        if self._run:
            run, self._run = self._run, None
            run.end()
        if self._plain or self._with_blank_nodes:
            self._draft.store.extend(to_quads(self._plain + self._with_blank_nodes))
            self._plain, self._with_blank_nodes = [], []

    def add(self, lines: Lines) -> None:
        """Queue lines."""
        self.count += len(lines)
        # The bulk loader's parser would rename blank nodes, and a source could then never take them back.
        plain, with_blank_nodes = split_blank_nodes(lines)
        self._with_blank_nodes += with_blank_nodes
        if len(self._with_blank_nodes) >= 4 * BULK_FROM_LINES:
            self._draft.store.bulk_extend(to_quads(self._with_blank_nodes))
            self._with_blank_nodes = []
        self._plain += plain
        if self._run is None and len(self._plain) >= BULK_FROM_LINES:
            self._run = _BulkRun(self._draft.store)
        if self._run and self._plain:
            self._run.feed(self._plain)
            self._plain = []
            if self._run.batch_bytes > _MAX_BATCH_BYTES:
                run, self._run = self._run, None
                run.end()


class _BulkRun:
    """One call of the bulk loader, which reads from this object in another thread.

    The store compacts after each call, so one long call does far less work than many short ones.
    """

    def __init__(self, store: Store) -> None:
        self.batch_bytes = 0
        self._lines = 0
        self._text = io.BytesIO()
        self._offered: SimpleQueue[bytes | None] = SimpleQueue()
        self._wanted: SimpleQueue[None] = SimpleQueue()
        self._ended = False
        thread = ThreadPoolExecutor(1)
        self._loading: Future[None] = thread.submit(store.bulk_load, self, RdfFormat.N_QUADS, lenient=True)  # type: ignore[arg-type]
        self._loading.add_done_callback(lambda _: self._wanted.put(None))
        thread.shutdown(wait=False)

    def feed(self, lines: Lines) -> None:
        text = join(lines)
        if (self._lines + len(lines)) // _LOADER_BATCH_LINES > self._lines // _LOADER_BATCH_LINES:
            self.batch_bytes = 0
        self._lines += len(lines)
        self.batch_bytes += len(text)
        self._offered.put(text)
        # The loader takes the interpreter's lock for every few kilobytes, and would starve beside busy code.
        self._wanted.get()
        if self._loading.done():
            self._loading.result()

    def end(self, abandon: bool = False) -> None:
        self._offered.put(None if abandon else b"")
        failure = self._loading.exception()
        if failure and not abandon:
            raise failure

    def read(self, size: int) -> bytes:
        while not (data := self._text.read(size)) and not self._ended:
            if self._text.tell():
                self._wanted.put(None)
            text = self._offered.get()
            if text is None:
                raise ValueError("The load was abandoned")
            self._text, self._ended = io.BytesIO(text), not text
        return data
