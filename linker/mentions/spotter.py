"""Spotting: every span that is a known name or looks like one, with what the dictionary says of it."""

import numpy as np

from lodlink.core import tokens as shapes
from lodlink.core.compiled import Array, Struct, inner, kernel
from lodlink.core.hashing import ABSENT
from lodlink.linker.index import layout
from lodlink.linker.index.layout import Names
from lodlink.linker.index.reader import Index
from lodlink.linker.index.variants import COUNTRY, PLACE
from lodlink.linker.mentions.boundaries import find_spans
from lodlink.linker.mentions.dictionary import check_sound, look_up, summarise
from lodlink.linker.mentions.spot import GIVEN, SOUNDED, SPOT, SPOTTED, STEMMED, is_concept
from lodlink.linker.text import keys
from lodlink.linker.text.casing import ALL_LOWER, ALL_UPPER, NORMAL
from lodlink.linker.text.languages import FUNCTION_WORD
from lodlink.linker.text.passage import Passage, may_lack_capitals


@inner
def _is_plausible(spot: Struct, passage: Passage) -> bool:
    """Tell whether a known name should be tagged. Most lower-case words in edited text need not be."""
    first, last = spot["first"], spot["last"]
    token = passage.tokens[first]
    if spot["kinds"] == 0:
        return False
    if spot["case_kinds"] & layout.OWN or token["flags"] & shapes.IN_TAG:
        return True
    ends_in_function_word = (
        passage.roles[last] == FUNCTION_WORD and passage.tokens[last]["shape"] != shapes.UPPER
    )
    if spot["case"] != layout.LOWER_CASE:
        is_open_ended = ends_in_function_word and passage.tokens[last]["shape"] != shapes.TITLE
        return not is_open_ended and (
            first < last or passage.roles[first] != FUNCTION_WORD or token["shape"] == shapes.UPPER
        )
    if (
        passage.roles[first] == FUNCTION_WORD
        or ends_in_function_word
        or (token["shape"] == shapes.NUMBER and first == last)
    ):
        return False
    is_adjective = spot["rows"][STEMMED] != ABSENT and COUNTRY <= spot["coarse"] <= PLACE
    # Without counts nothing tells "turkey" from "Turkey", so a writer who uses capitals is believed.
    is_common = (
        first == last and passage.words[first]["lower_lemma"] != 0 and spot["kinds"] & layout.ANCHOR == 0
    )
    is_doubted = may_lack_capitals(passage, first) and not (
        is_common and passage.casing[first]["style"] == NORMAL
    )
    return bool(is_doubted or is_adjective or spot["kinds"] & layout.OWN)


@kernel
def _describe(
    spans: Array,
    passage: Passage,
    names: Names,
    entities: Array,
    strings: Array,
    has_own_names: bool,
    concepts: bool,
) -> Array:
    spots, count = np.zeros(len(spans) + 1, SPOT), 0
    buffer, masks = np.empty(keys.LONGEST_SPELLING, np.int32), np.empty(128, np.int64)
    for row in range(len(spans)):
        spot = spots[count]
        spot["first"], spot["last"] = spans[row, 0], spans[row, 1]
        is_known = look_up(spot, passage, names, has_own_names, buffer)
        if spot["rows"][SOUNDED] != ABSENT:
            check_sound(spot, passage, names, entities, strings, buffer, masks)
        if is_known:
            summarise(spot, names)
            style = passage.casing[spot["first"]]["style"]
            spot["is_miscased"] = not spot["case_kinds"] or style in (ALL_UPPER, ALL_LOWER)
        spot["reason"] = GIVEN if spans[row, 2] == GIVEN else SPOTTED
        if spans[row, 2] or (is_known and (_is_plausible(spot, passage) or (concepts and is_concept(spot)))):
            count += 1
        elif is_known:
            spots[count] = spots[len(spans)]
    return spots[:count]


def find_spots(
    passage: Passage, index: Index, given: Array | None = None, *, concepts: bool = False
) -> Array:
    """Return the passage's spots in the order of their tokens.

    `given` spans of tokens replace the spots that they overlap. The others remain, as their context.
    """
    spans = find_spans(passage, index.names.prefixes, index.has_own_names or concepts)
    if given is not None:
        is_taken = np.zeros(len(passage.tokens) + 1, bool)
        for first, last in given.tolist():
            is_taken[first + 1 : last + 2] = True
        taken = is_taken.cumsum()
        free = spans[taken[spans[:, 0]] == taken[spans[:, 1] + 1]]
        spans = np.concatenate([free, np.column_stack([given, np.full(len(given), GIVEN)])], dtype=np.int32)
        spans = spans[np.lexsort((spans[:, 1], spans[:, 0]))]
    return _describe(
        spans, passage, index.names, index.entities, index.strings, index.has_own_names, concepts
    )
