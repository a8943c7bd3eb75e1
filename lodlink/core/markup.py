"""A text as HTML or XML with its spans marked. Take away the tags, and exactly the text is left."""

import html
from collections.abc import Iterable


def escape(text: str) -> str:
    """Make a text safe in HTML or XML. A parser would read a bare CR as LF."""
    return html.escape(text).replace("\r", "&#13;")


def marked_up(text: str, marks: Iterable[tuple[int, int, str]]) -> str:
    """Return the escaped text, with each span's markup in its place. Of overlapping ones the first wins."""
    pieces: list[str] = []
    position = 0
    for start, end, markup in marks:
        if start >= position:
            pieces += (escape(text[position:start]), markup)
            position = end
    return "".join(pieces) + escape(text[position:])
