"""Cuts a document into windows that are linked one by one, so that time grows in step with length.

A window's own text is followed by its background: a post's expansions, or the names of earlier windows.
The background is linked too and informs the scores, but its mentions are not reported.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.document import Document
from lodlink.core.tokens import PUNCTUATION, STARTS_SENTENCE, code_points, tokenize

WINDOW_TOKENS = 1200
_LONGEST_EXPANSION = 1500
_LONGEST_BACKGROUND = 12_000


class Biography(NamedTuple):
    """Where a handle stands in a passage, and where its owner's biography does."""

    handle_start: int
    handle_end: int
    start: int
    end: int

    def is_handle(self, spots: Array) -> Array:
        return np.asarray((spots["start"] == self.handle_start) & (spots["end"] == self.handle_end))


class Window(NamedTuple):
    """A part of a document, followed by its background."""

    points: Array
    tokens: Array
    shift: int
    """Where the window begins in the document."""
    end: int
    """Where its own text ends."""
    given: Array | None
    """The first and last tokens of the document's given spans."""
    biographies: tuple[Biography, ...] = ()


def token_spans(tokens: Array, spans: list[tuple[int, int]]) -> Array:
    """Return the first and last token that each span touches, less a leading mark such as `#`."""
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    firsts, lasts = (
        np.searchsorted(tokens["end"], starts, "right"),
        np.searchsorted(tokens["start"], ends) - 1,
    )
    is_inside = firsts < lasts
    firsts[is_inside] += tokens["shape"][firsts[is_inside]] == PUNCTUATION
    return np.column_stack([firsts, lasts])


def _cuts(tokens: Array) -> Iterator[tuple[int, int]]:
    first = 0
    while len(tokens) - first > WINDOW_TOKENS * 1.25:
        earliest = first + WINDOW_TOKENS // 2
        sentences = np.flatnonzero(tokens["flags"][earliest : first + WINDOW_TOKENS] & STARTS_SENTENCE)
        end = earliest + int(sentences[-1]) if len(sentences) else first + WINDOW_TOKENS
        yield first, end
        first = end
    yield first, len(tokens)


def split_document(
    document: Document, tokens: Array, earlier_names: Callable[[], list[str]]
) -> Iterator[Window]:
    """Yield a document's windows. `earlier_names` is asked again for each."""
    text, given = document.text, None
    if document.mentions:
        given = token_spans(tokens, [(mention.start, mention.end) for mention in document.mentions])
        given = np.unique(given[given[:, 0] <= given[:, 1]], axis=0)
    if len(tokens) <= WINDOW_TOKENS * 1.25 and not document.expansions:
        yield Window(code_points(text), tokens, 0, len(text), given)
        return
    for first, end in _cuts(tokens):
        if first == end:
            return
        own = None
        if given is not None:
            own = given[slice(*np.searchsorted(given[:, 0], (first, end)))] - first
            end = max(end, first + 1 + int(own[:, 1].max(initial=0)))
        start, stop = int(tokens[first]["start"]), int(tokens[end - 1]["end"])
        whole, biographies = text[start:stop], []
        for expansion in document.expansions:
            if (
                expansion.start < stop
                and expansion.end > start
                and len(whole) < stop - start + _LONGEST_BACKGROUND
            ):
                begins = len(whole) + 1
                whole = f"{whole}\n{expansion.text[:_LONGEST_EXPANSION]}"
                if expansion.kind == "biography":
                    handle = expansion.start + text.startswith("@", expansion.start)
                    biographies.append(Biography(handle - start, expansion.end - start, begins, len(whole)))
        whole = "\n".join([whole, *(f"{name} ." for name in earlier_names())])
        background = tokenize(whole[stop - start :])
        joined = np.concatenate([tokens[first:end], background]).astype(tokens.dtype)
        for field in ("start", "end"):
            joined[field][: end - first] -= start
            joined[field][end - first :] += stop - start
        yield Window(code_points(whole), joined, start, stop - start, own, tuple(biographies))
