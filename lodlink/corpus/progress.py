"""The progress and rate of a corpus: a live line on a terminal, and a line now and then in a log."""

import logging
import sys
import time
from dataclasses import replace

from lodlink.core.wording import counted
from lodlink.corpus.output import Tally

_LOG_INTERVAL_S = 30

_notices = logging.getLogger("lodlink")


class Progress:
    def __init__(self, tally: Tally, is_shown: bool) -> None:
        self._tally, self._resumed = tally, replace(tally)
        self._is_shown = is_shown
        self._started = self._logged = time.monotonic()
        self._line = None
        if is_shown and sys.stderr.isatty():
            from tqdm import tqdm

            self._line = tqdm(bar_format="{desc}", leave=False, delay=1)

    def update(self) -> None:
        if self._line is not None:
            self._line.set_description_str(self._status(), refresh=False)
            self._line.update()
        elif self._is_shown and time.monotonic() - self._logged >= _LOG_INTERVAL_S:
            self._logged = time.monotonic()
            _notices.info(self._status())

    def warn(self, message: str) -> None:
        if self._line is not None:
            self._line.clear()
        _notices.warning(message)

    def summarise(self) -> None:
        self.close()
        if self._is_shown:
            _notices.info(self._status())

    def close(self) -> None:
        if self._line is not None:
            self._line.close()

    def _status(self) -> str:
        tally, seconds = self._tally, max(time.monotonic() - self._started, 1e-6)
        documents, words = tally.documents - self._resumed.documents, tally.words - self._resumed.words
        return (
            f"{counted(tally.documents, 'document')}, {counted(tally.mentions, 'mention')} "
            f"in {seconds:.1f} s ({documents / seconds:,.0f} documents/s, {words / seconds:,.0f} words/s)"
        )
