"""Show how far long work has come: a live line on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Protocol, Self, TypeVar

from lodlink.core.wording import counted

_LOG_INTERVAL_S = 30
_Item = TypeVar("_Item")
_notices = logging.getLogger("lodlink")


class _Display:
    """What all meters share: the live line, and notices that do not garble it."""

    def __init__(self, enabled: bool, **tqdm_options: Any) -> None:
        self._enabled = enabled
        self._told = time.monotonic()
        self._stack = ExitStack()
        self._line = None
        if enabled and sys.stderr.isatty():
            from tqdm.contrib.logging import tqdm_logging_redirect

            line = tqdm_logging_redirect(loggers=[_notices], leave=False, **tqdm_options)
            self._line = self._stack.enter_context(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the live line."""
        self._stack.close()

    def tell(self, message: str) -> None:
        """Log a line, if progress is shown at all."""
        self._told = time.monotonic()
        if self._enabled:
            _notices.info("%s", message)

    def warn(self, message: str) -> None:
        """Log a warning, whether or not progress is shown."""
        _notices.warning("%s", message)

    def _log_is_due(self) -> bool:
        return time.monotonic() - self._told >= _LOG_INTERVAL_S


class Meter(_Display):
    """Progress towards a total, which may be unknown."""

    def __init__(self, title: str, total: int | None, enabled: bool, unit: str = "B") -> None:
        super().__init__(enabled, desc=title, total=total, unit=unit, unit_scale=True)
        self._title = title
        self._total = total
        self._done = 0

    def reach(self, done: int) -> None:
        """Show that this much is done."""
        self._done = done
        if self._line is not None:
            self._line.update(done - self._line.n)
        elif self._log_is_due():
            amount = f"{done / self._total:.0%}" if self._total else f"{done:,}"
            self.tell(f"{self._title}: {amount}")

    def advance(self, more: int) -> None:
        """Show that this much more is done."""
        self.reach(self._done + more)


class _File(Protocol):
    size: int

    @property
    def position(self) -> int: ...


class FileMeter(Meter):
    """Progress through the bytes of several files, which are read one after another."""

    def __init__(self, title: str, files: Iterable[_File], enabled: bool) -> None:
        super().__init__(title, sum(file.size for file in files), enabled)
        self._finished = 0

    def watch(self, file: _File, items: Iterable[_Item]) -> Iterator[_Item]:
        """Pass on what is read from a file, and show how far the reading has come."""
        for item in items:
            self.reach(self._finished + file.position)
            yield item

    def finish(self, file: _File) -> None:
        """Count a file as read."""
        self._finished += file.size
        self.reach(self._finished)


class _Counts(Protocol):
    documents: int
    mentions: int
    words: int


class Progress(_Display):
    """The counts and rates of a corpus that is being annotated. The caller keeps `report` up to date."""

    def __init__(self, report: _Counts, enabled: bool) -> None:
        super().__init__(enabled, bar_format="{desc}", delay=1)
        self._report = report
        self._started = time.monotonic()
        # A resumed job starts with counts, which are no part of this run's rates.
        self._documents_before, self._words_before = report.documents, report.words

    def update(self) -> None:
        """Show the latest counts."""
        if self._line is not None:
            self._line.set_description_str(self._status(), refresh=False)
            self._line.update()
        elif self._log_is_due():
            self.tell(self._status())

    def summarise(self) -> None:
        """Replace the live line by the final counts."""
        self.close()
        self.tell(self._status())

    def _status(self) -> str:
        report, seconds = self._report, max(time.monotonic() - self._started, 1e-6)
        documents, words = report.documents - self._documents_before, report.words - self._words_before
        return (
            f"{counted(report.documents, 'document')}, {counted(report.mentions, 'mention')} "
            f"in {seconds:.1f} s ({documents / seconds:,.0f} documents/s, {words / seconds:,.0f} words/s)"
        )
