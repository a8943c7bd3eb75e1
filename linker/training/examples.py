"""Gold documents as training examples: their spots, and which of those are right."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.tokens import tokenize
from lodlink.documents.gold import Gold
from lodlink.linker.index.reader import Index
from lodlink.linker.mentions.spotter import find_spots
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, load_language
from lodlink.linker.text.passage import Passage, prepare
from lodlink.linker.text.windows import Window, split_document, token_spans

# A spot's label is the number of its entity in the full index, or one of these.
NIL, NO_MENTION, UNKNOWN = -1, -2, -3


@dataclass
class Example:
    """One window of a gold document, seen through one index."""

    gold_number: int
    """Which gold document it was made from. All of its examples fall into one fold."""
    index: Index
    full: Index
    language: str
    window: Window
    passage: Passage
    spots: Array
    labels: Array

    @property
    def is_given(self) -> bool:
        return self.window.given is not None

    def are_right(self, pairs: Array) -> Array:
        """Tell which pairs the gold has. Without redirects, an index holds an entity under several IRIs."""
        numbers = pairs["entity"]
        if self.index is not self.full:
            numbers = self.full.numbers([self.index.entity(number).iri for number in numbers.tolist()])
        return np.asarray((self.labels[pairs["spot"]] == numbers) & (numbers >= 0))


def make_examples(
    gold: Gold, gold_number: int, index: Index, full: Index, *, given: bool
) -> Iterator[Example]:
    """Yield a document's examples. With `given`, its gold spans are the only spots."""
    tokens, keys = tokenize(gold.document.text), gold.document.mentions
    code = gold.document.language or DEFAULT_LANGUAGE
    if len(tokens) == 0 or (given and not keys):
        return
    for window in split_document(
        gold.document if given else gold.document._replace(mentions=()), tokens, list
    ):
        passage = prepare(window.points, window.tokens, load_language(code))
        spots = find_spots(passage, index, window.given)
        labels = np.full(len(spots), UNKNOWN if given else NO_MENTION)
        for start, end in gold.ignored:
            labels[(spots["start"] < end - window.shift) & (spots["end"] > start - window.shift)] = UNKNOWN
        spans = token_spans(
            window.tokens, [(key.start - window.shift, key.end - window.shift) for key in keys]
        )
        for key, (first, last) in zip(keys, spans.tolist(), strict=True):
            number = full.number(key.iri) if key.iri else None
            # The gold's entity may be in the full index under another title, so its absence proves nothing.
            label = number if number is not None else UNKNOWN if key.iri and index.is_small else NIL
            labels[(spots["first"] == first) & (spots["last"] == last)] = label
        labels[spots["end"] > window.end] = UNKNOWN
        yield Example(gold_number, index, full, code, window, passage, spots, labels)
