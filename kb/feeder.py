"""Put lines into a draft's store: a few in one transaction, many through the bulk loader."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from pyoxigraph import RdfFormat

from kb.generation import Draft
from kb.lines import Lines, join, to_quads

# The bulk loader holds a whole batch in memory, at about six times its size as text.
BATCH_BYTES = 128 << 20
BULK_FROM_LINES = 50_000


class Feeder:
    """Loads one batch in a second thread while the caller prepares the next."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._thread = ThreadPoolExecutor(1)
        self._loading: Future[None] | None = None
        self._batch: list[bytes] = []
        self._with_blank_nodes: Lines = []
        self._bytes = 0
        self.count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._thread:
            if failure is None and self.count:
                self._hand_over()
                self._wait()

    def add(self, lines: Lines) -> None:
        """Queue valid lines."""
        text = join(lines)
        self.count += len(lines)
        self._bytes += len(text)
        if b"_:" in text:
            # The store's parsers would rename them, and a source could then never take them back.
            self._with_blank_nodes += [line for line in lines if _may_have_blank_node(line)]
            text = join([line for line in lines if not _may_have_blank_node(line)])
        self._batch.append(text)
        if self._bytes >= BATCH_BYTES:
            self._hand_over()

    def _hand_over(self) -> None:
        self._wait()
        text, self._batch, self._bytes = b"".join(self._batch), [], 0
        with_blank_nodes, self._with_blank_nodes = self._with_blank_nodes, []
        self._loading = self._thread.submit(self._load, text, with_blank_nodes, self.count)

    def _wait(self) -> None:
        if self._loading:
            self._loading.result()

    def _load(self, text: bytes, with_blank_nodes: Lines, count: int) -> None:
        store = self._draft.store
        if count < BULK_FROM_LINES:
            store.load(text, RdfFormat.N_QUADS, lenient=True)
            store.extend(to_quads(with_blank_nodes))
        else:
            store.bulk_load(text, RdfFormat.N_QUADS, lenient=True)
            store.bulk_extend(to_quads(with_blank_nodes))


def _may_have_blank_node(line: bytes) -> bool:
    return line.startswith(b"_:") or b" _:" in line
