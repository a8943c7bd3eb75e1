"""Other programs' offsets, converted to code points."""

import re
from bisect import bisect_left
from collections.abc import Callable

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def from_utf16(text: str) -> Callable[[int], int]:
    """Return the conversion of a text's offsets from UTF-16 units, which Java and JavaScript count."""
    pairs = [match.start() + earlier for earlier, match in enumerate(_ASTRAL.finditer(text))]
    return lambda offset: offset - bisect_left(pairs, offset)
