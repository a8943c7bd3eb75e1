"""Retry a request after a transient error, with ever longer pauses."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

from lodlink.core.errors import InputError, RemoteError

USER_AGENT = "lodlink"
TRANSIENT_STATUSES = frozenset({408, 429, 502, 503, 504, 509})
PAUSES_S = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
MAX_PAUSE_S = 300

_Result = TypeVar("_Result")
_notices = logging.getLogger("lodlink")


class TransientError(RemoteError):
    """A failure that may be gone at the next try."""

    def __init__(self, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.pause_s = min(int(retry_after), MAX_PAUSE_S) if retry_after and retry_after.isdecimal() else 0


def with_backoff(attempt: Callable[[], _Result]) -> _Result:
    """Return the first result that comes without a `TransientError`."""
    for pause in PAUSES_S:
        try:
            return attempt()
        except TransientError as error:
            _notices.info("%s; trying again in %g s", error, max(pause, error.pause_s))
            time.sleep(max(pause, error.pause_s))
    return attempt()


def check_address(url: str) -> None:
    """Refuse anything but an HTTP address."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in url:
        raise InputError(f"{url!r} is not an http:// or https:// address")
