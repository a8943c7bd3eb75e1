"""Notice a spreadsheet's closing total, which looks like one more word with a score."""

import logging
import math
import re
from collections.abc import Iterable
from pathlib import Path

_LABEL = re.compile(r"(grand )?totals?|sum|summe|gesamt|(gesamt)?ergebnis|общо|कुल", re.IGNORECASE)
_ROUNDING = 0.05
"""A sheet adds its scores unrounded. The error grows as the root of the sum of their squares does."""

_notices = logging.getLogger("lodlink")


def ends_in_total(path: Path, last_word: str, scores: Iterable[float]) -> bool:
    """Tell whether the last score is labelled as the sum of the others, and is that. If so, tell the user."""
    if not _LABEL.fullmatch(last_word.rstrip(": ")):
        return False
    *others, last = list(scores) or [0.0]
    is_total = len(others) > 1 and abs(last - math.fsum(others)) <= _ROUNDING * math.hypot(*others)
    if is_total:
        _notices.info("%s: left out the last row, %r, which is the sum of the others", path, last_word)
    return is_total
