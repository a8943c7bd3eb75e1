"""Rules that correct the tagger, and the choice of the spots that go on to be ranked."""

import numpy as np

from lodlink.core import tokens as shapes
from lodlink.core.compiled import Array, Struct, inner, kernel, loop
from lodlink.core.hashing import ABSENT
from lodlink.linker.index import layout
from lodlink.linker.index.variants import COUNTRY, PERSON
from lodlink.linker.mentions.spot import ENGLISH, GIVEN, SPOT, STEMMED, TRUSTED, is_concept
from lodlink.linker.text.languages import FUNCTION_WORD
from lodlink.linker.text.passage import Passage
from lodlink.linker.text.windows import Biography

_LEAST_MENTION = 0.03


@inner
def _is_genitive(spot: Struct, passage: Passage) -> bool:
    """Tell "Frankreichs" and "Angela Merkels". After a capitalised noun, the tagger sees no name begin."""
    is_inflected = spot["rows"][STEMMED] != ABSENT and spot["kinds"] & layout.LABEL and len(passage.endings)
    is_plain = spot["coarse"] == COUNTRY or (spot["coarse"] == PERSON and spot["words"] > 1)
    has_ending = passage.points[spot["end"] - 1] == ord("s") and spot["case"] == layout.TITLE_CASE
    return bool(is_inflected and is_plain and has_ending)


@inner
def _fills_line(spot: Struct, passage: Passage) -> bool:
    """Tell a known name alone in a cell or an item of a list. The tagger would join it to its neighbours."""
    tokens, following = passage.tokens, spot["last"] + 1
    ends_line = following == len(tokens) or tokens[following]["flags"] & shapes.STARTS_LINE
    is_name = spot["case_kinds"] & layout.WHOLE and spot["case"] != layout.LOWER_CASE and spot["coarse"]
    is_heading = spot["words"] == 1 and passage.words[spot["first"]]["lower_lemma"] != 0
    is_plain = spot["coarse"] == COUNTRY or not is_heading
    return bool(tokens[spot["first"]]["flags"] & shapes.STARTS_LINE and ends_line and is_name and is_plain)


@inner
def _trust_names(spots: Array, passage: Passage) -> None:
    """Make mentions of given spans, and of the user's own names, even terms that no newspaper would mark.

    A single common word must be written as the vocabulary writes it, and not only to open a sentence.
    """
    covered_to = -1
    for row in range(len(spots)):
        spot = spots[row]
        if spot["reason"] == GIVEN:
            spot["probability"] = 1
            continue
        if _is_genitive(spot, passage) or _fills_line(spot, passage):
            spot["probability"] = max(spot["probability"], 0.9)
        if (
            not spot["kinds"] & layout.OWN
            or (spot["sound"] > 0 and spot["rows"][ENGLISH] == ABSENT)
            or passage.roles[spot["last"]] == FUNCTION_WORD
        ):
            continue
        token = passage.tokens[spot["first"]]
        opens = token["flags"] & shapes.STARTS_SENTENCE and spot["case"] == layout.TITLE_CASE
        is_common = spot["words"] == 1 and passage.words[spot["first"]]["lower_lemma"] != 0
        if is_common and bool(spot["case_kinds"] & layout.OWN) == bool(opens):
            continue
        is_part, other = spot["last"] <= covered_to, row + 1
        while other < len(spots) and spots[other]["first"] == spot["first"]:
            is_part |= spots[other]["kinds"] & layout.OWN != 0 and spots[other]["letters"] != spot["letters"]
            other += 1
        if not is_part and passage.tokens[spot["last"]]["char"] != ord("."):
            spot["probability"], spot["reason"], covered_to = 1, TRUSTED, spot["last"]


@loop
def trust_concepts(spots: Array) -> None:
    """Make mentions of the common nouns that are worth a link. The tagger knows only names."""
    for spot in spots:
        if is_concept(spot) and spot["probability"] < 0.5 and spot["reason"] != GIVEN:
            spot["probability"], spot["reason"] = 1, TRUSTED


@kernel
def _keep_likely(spots: Array, passage: Passage) -> tuple[Array, Array]:
    _trust_names(spots, passage)
    likely, rows, count = np.empty(len(spots), SPOT), np.empty(len(spots), np.int64), 0
    for row in range(len(spots)):
        likely[count], rows[count] = spots[row], row
        count += spots[row]["probability"] >= np.float32(_LEAST_MENTION)
    return likely[:count], rows[:count]


def likely_mentions(
    spots: Array, passage: Passage, biographies: tuple[Biography, ...]
) -> tuple[Array, Array]:
    """Return the spots that are likely enough to get candidates, and the rows that they had."""
    for biography in biographies:
        # A profile is evidence that its handle names somebody.
        is_handle = biography.is_handle(spots)
        spots["probability"][is_handle] = np.maximum(spots["probability"][is_handle], 0.95)
    return _keep_likely(spots, passage)
