"""Gold documents as training examples: their spots, and which of those are right."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linker.formats.gold import Gold
from linker.index.reader import Index
from linker.languages import language_code, load_language
from linker.languages.detection import detect_language
from linker.passages import Window, split_document, token_spans
from linker.spotting import CLIPPED, Passage, find_spots, prepare
from lodcore.compiled import Array
from lodcore.hashing import ABSENT
from lodcore.tokens import IN_TAG, LOWER, NUMBER, tokenize
from ontology.classes import COARSE_CLASSES

# A spot's label is the number of its entity, or one of these.
NIL, NO_MENTION, UNKNOWN = -1, -2, -3
_CANDIDATES_SEARCHED = 12


@dataclass
class Example:
    """One window of a gold document, seen through one index."""

    source: int
    """Which gold document it was made from. All of its examples fall into one fold."""
    index: Index
    language: str
    window: Window
    passage: Passage
    spots: Array
    labels: Array
    classes: Array
    """The coarse class of each spot's entity in the full knowledge base, or 0."""
    weight: float

    @property
    def is_given(self) -> bool:
        return self.window.given is not None


def make_examples(
    gold: Gold, source: int, index: Index, full: Index, *, given: bool, weight: float = 1.0
) -> Iterator[Example]:
    """Yield a document's examples. With `given`, its gold spans are the only spots."""
    tokens = tokenize(gold.document.text)
    code = language_code(gold.document.language or detect_language(gold.document.text, tokens))
    keys = gold.document.mentions
    if len(tokens) == 0 or (given and not keys):
        return
    for window in split_document(
        gold.document if given else gold.document._replace(mentions=()), tokens, list
    ):
        passage = prepare(window.points, window.tokens, load_language(code))
        spots = find_spots(passage, index, window.given)
        labels, classes = np.full(len(spots), NO_MENTION), np.zeros(len(spots), np.int64)
        starts, ends = spots["start"] + window.shift, spots["end"] + window.shift
        for start, end in gold.ignored:
            labels[(starts < end) & (ends > start)] = UNKNOWN
        spans = token_spans(
            window.tokens, [(key.start - window.shift, key.end - window.shift) for key in keys]
        )
        for key, (first, last) in zip(keys, spans.tolist(), strict=True):
            is_key = (spots["first"] == first) & (spots["last"] == last)
            number, known = (index.number(key.iri), full.number(key.iri)) if key.iri else (None, None)
            labels[is_key] = NIL if number is None else number
            classes[is_key] = 0 if known is None else full.entities[known]["coarse"]
        if gold.entities is not None:
            _label_from_entities(gold.entities, spots, labels, classes, index)
        labels[spots["end"] > window.end] = UNKNOWN
        yield Example(source, index, code, window, passage, spots, labels, classes, weight)


def _label_from_entities(
    iris: tuple[str, ...], spots: Array, labels: Array, classes: Array, index: Index
) -> None:
    """Where gold has entities but no spans, an entity's mention is the longest spot that names it."""
    names, is_complete = index.names, True
    for number in map(index.number, iris):
        naming = [
            row
            for row, spot in enumerate(spots)
            for start, length in names.rows[spot["rows"][spot["rows"] != ABSENT]].tolist()
            if number in names.entries["entity"][start : start + min(length, _CANDIDATES_SEARCHED)]
        ]
        if not naming or number is None:
            is_complete = False
            continue
        row = max(naming, key=lambda row: spots[row]["length"])
        labels[row], classes[row] = number, index.entities[number]["coarse"]
    if not is_complete:
        # The missing entity's name is somewhere among the spots, so none of them is known to be no mention.
        labels[
            (labels == NO_MENTION) & (spots["sound"] > 0) & (spots["rows"][:, :CLIPPED] == ABSENT).all(axis=1)
        ] = UNKNOWN


def names_only(gold: Gold, index: Index) -> Gold:
    """Drop gold links on numbers and common nouns. lodlink links names, and some corpora link more."""
    tokens = tokenize(gold.document.text)
    spans = token_spans(tokens, [(key.start, key.end) for key in gold.document.mentions]).tolist()
    kept, ignored = [], list(gold.ignored)
    for key, (first, last) in zip(gold.document.mentions, spans, strict=True):
        shapes = tokens["shape"][first : last + 1]
        number = index.number(key.iri) if key.iri else None
        is_plain = np.isin(shapes, (LOWER, NUMBER)).all() and key.text.isascii()
        is_name = number is not None and 0 < index.entities[number]["coarse"] < COARSE_CLASSES.index("other")
        if not (is_plain or key.text[:1].isdigit()) or is_name:
            kept.append(key)
        elif first <= last and (key.iri is None or tokens[first]["flags"] & IN_TAG):
            ignored.append((key.start, key.end))
    return gold._replace(document=gold.document._replace(mentions=tuple(kept)), ignored=tuple(ignored))
