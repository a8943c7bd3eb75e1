"""Show how far a reading of several files has come: a bar on a terminal, and lines elsewhere."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from lodlink.kb.loading.readers.inputs import Input

_QUIET_S = 30
_Item = TypeVar("_Item")
_notices = logging.getLogger("lodlink")


class Meter:
    """Progress towards a known total."""

    def __init__(self, title: str, total: int | None, shown: bool, unit: str = "B") -> None:
        self._title = title
        self._total = total
        self._shown = shown
        self._done = 0
        self._told = time.monotonic()
        self._stack = ExitStack()
        self._bar = None
        if shown and sys.stderr.isatty():
            from tqdm.contrib.logging import tqdm_logging_redirect

            options = {"desc": title, "total": total, "unit": unit, "unit_scale": True, "leave": False}
            self._bar = self._stack.enter_context(tqdm_logging_redirect(loggers=[_notices], **options))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def reach(self, done: int) -> None:
        """Show that this much is done."""
        self._done = done
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif time.monotonic() - self._told > _QUIET_S:
            self.tell(
                f"{self._title}: {done / self._total:.0%}" if self._total else f"{self._title}: {done:,}"
            )

    def advance(self, more: int) -> None:
        """Show that this much more is done."""
        self.reach(self._done + more)

    def tell(self, message: str) -> None:
        """Show a line, if progress is shown at all."""
        self._told = time.monotonic()
        if self._shown:
            _notices.info("%s", message)


class Progress(Meter):
    """Progress through the bytes of files."""

    def __init__(self, title: str, inputs: Sequence["Input"], shown: bool) -> None:
        super().__init__(title, sum(each.file.size for each in inputs), shown)
        self._finished = 0

    def show(self, each: "Input") -> None:
        """Show how far a file has been read."""
        self.reach(self._finished + each.file.position)

    def watch(self, each: "Input", items: Iterable[_Item]) -> Iterator[_Item]:
        """Pass on what is read from a file."""
        for item in items:
            self.show(each)
            yield item

    def finish(self, each: "Input") -> None:
        """Count a file as read."""
        self._finished += each.file.size
        self.reach(self._finished)
