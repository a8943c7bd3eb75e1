"""A spreadsheet's closing total, which looks like one more word with a score."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path

_LABELS = {
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "ergebnis",
    "общо",
    "कुल",
}
_ROUNDING = 0.05
"""A sheet adds its scores unrounded. The error grows as the root of the sum of their squares does."""

_notices = logging.getLogger("lodlink")


def ends_in_total(path: Path, last_word: str, scores: Iterable[float]) -> bool:
    """Tell whether the last score is labelled as the sum of the others, and is that. If so, tell the user."""
    if last_word.lower().rstrip(": ") not in _LABELS:
        return False
    *others, last = list(scores) or [0.0]
    is_total = len(others) > 1 and abs(last - math.fsum(others)) <= _ROUNDING * math.hypot(*others)
    if is_total:
        _notices.info("%s: left out the last row, %r, which is the sum of the others", path, last_word)
    return is_total
