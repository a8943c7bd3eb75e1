"""Looks a span up among the index's names: by its letters, stems or sound, or without its ending."""

import numpy as np

from lodlink.core import tokens as shapes
from lodlink.core.compiled import Array, Struct, inner, prefetch
from lodlink.core.hashing import ABSENT, find
from lodlink.linker.index import layout
from lodlink.linker.index.layout import Names
from lodlink.linker.index.variants import case_of
from lodlink.linker.mentions.spot import CLIPPED, ENGLISH, LOCAL, SOUNDED, STEMMED
from lodlink.linker.text import keys
from lodlink.linker.text.languages import FUNCTION_WORD, LEGAL_FORM
from lodlink.linker.text.passage import ENGLISH_KEY, Passage
from lodlink.linker.text.similarity import set_pattern, similarity

LEAST_SOUND_SIMILARITY = 0.5
_SUMMARISED = 12
_SHORTEST_COMPOUND_PART = 4


@inner
def _clipped_row(passage: Passage, table: Array, last: int, stem: np.uint64, buffer: Array) -> int:
    """Find a name without its legal form, its ending, or the noun that is joined to it."""
    token = passage.tokens[last]
    if passage.roles[last] == LEGAL_FORM:
        return find(table, keys.name_key(stem, keys.EXACT, ENGLISH_KEY)) if stem else ABSENT
    length = keys.plain_letters(passage.points, token["start"], token["end"], passage.letters, buffer)
    kept = keys.without_suffix(buffer, length, passage.endings)
    if kept < length:
        value, power = keys.polynomial(buffer, kept)
        row = find(table, keys.name_key(stem * power + value, keys.EXACT, ENGLISH_KEY))
        if row != ABSENT:
            return row
    if passage.joins_compounds and stem == 0 and token["shape"] == shapes.TITLE:
        for split in range(length - _SHORTEST_COMPOUND_PART, _SHORTEST_COMPOUND_PART, -1):
            row = find(table, keys.name_key(keys.polynomial(buffer, split)[0], keys.EXACT, passage.language))
            if row != ABSENT:
                return row
    return ABSENT


@inner
def _initialled_row(passage: Passage, table: Array, first: int, last: int, language: np.uint64) -> int:
    """Find a surname after one or more initials. "A Clinton aide" has none."""
    tokens, surname = passage.tokens, first
    while surname < last and tokens[surname]["end"] - tokens[surname]["start"] == 1:
        if tokens[surname]["shape"] != shapes.UPPER and tokens[surname]["char"] != ord("."):
            return ABSENT
        surname += 1
    if surname == first or (surname == first + 1 and passage.roles[first] == FUNCTION_WORD):
        return ABSENT
    return find(table, keys.initialled_key(tokens, first, surname, last, language))


@inner
def _best_kinds(names: Names, row: int) -> int:
    """Return the kinds of name by which a row's first entity is in it."""
    if row == ABSENT or names.rows[row]["length"] == 0:
        return 0
    return int(names.entries[names.rows[row]["start"]]["kinds"])


@inner
def look_up(spot: Struct, passage: Passage, names: Names, has_own_names: bool, buffer: Array) -> bool:
    """Fill in a span's letters and its rows. Tell whether it has any."""
    tokens, first, last = passage.tokens, spot["first"], spot["last"]
    letters = before_last = stem = sound = np.uint64(0)
    words = length = unknown = 0
    last_word = first
    for position in range(first, last + 1):
        token = tokens[position]
        if token["shape"] != shapes.PUNCTUATION:
            words, length = words + 1, length + token["end"] - token["start"]
            before_last, last_word = letters, position
            is_unknown = token["shape"] != shapes.LOWER and passage.roles[position] != FUNCTION_WORD
            unknown += is_unknown and token["char"] >= keys.FIRST_NON_LATIN
        letters = letters * token["power"] + token["letters"]
        if len(passage.stems):
            stem = stem * passage.stems[position]["power"] + passage.stems[position]["value"]
        if len(passage.sounds):
            sound = sound * passage.sounds[position]["power"] + passage.sounds[position]["value"]
    spot["letters"], spot["words"], spot["length"] = letters, min(words, 255), min(length, 255)
    spot["start"], spot["end"], spot["case"] = (
        tokens[first]["start"],
        tokens[last]["end"],
        case_of(tokens, first, last),
    )
    rows, table = spot["rows"], names.table
    rows[LOCAL] = rows[STEMMED] = rows[CLIPPED] = rows[SOUNDED] = ABSENT
    for lookup in range(LOCAL + (passage.language != ENGLISH_KEY)):
        language = passage.language if lookup == LOCAL else ENGLISH_KEY
        rows[lookup] = find(table, keys.name_key(letters, keys.EXACT, language))
        if rows[lookup] == ABSENT:
            rows[lookup] = _initialled_row(passage, table, first, last, language)
    is_title = _best_kinds(names, rows[LOCAL]) & (layout.LABEL | layout.REDIRECT)
    if stem and (not is_title or spot["case"] == layout.LOWER_CASE):
        rows[STEMMED] = find(table, keys.name_key(stem, keys.STEM, passage.language))
    if spot["case"] != layout.LOWER_CASE and not is_title:
        rows[CLIPPED] = _clipped_row(passage, table, last_word, before_last, buffer)
    elif has_own_names and not is_title:
        # The plural of a term of the user's own: "heat pumps".
        row = _clipped_row(passage, table, last_word, before_last, buffer)
        rows[CLIPPED] = row if _best_kinds(names, row) & layout.OWN else ABSENT
    has_plain_end = passage.roles[first] == FUNCTION_WORD or passage.roles[last] == FUNCTION_WORD
    if sound and unknown and not (is_title or has_plain_end):
        rows[SOUNDED] = find(table, keys.name_key(sound, keys.SOUND, ENGLISH_KEY))
    return max(rows[ENGLISH], rows[LOCAL], rows[STEMMED], rows[CLIPPED], rows[SOUNDED]) != ABSENT


@inner
def prefetch_spellings(entries: Array, entities: Array, strings: Array) -> None:
    """Start loading what `sound_similarity` will read, so that the waits for memory overlap."""
    for entry in entries:
        prefetch(entities, entry["entity"])
    for entry in entries:
        prefetch(strings, entities[entry["entity"]]["spelling"]["start"])


@inner
def sound_similarity(masks: Array, length: int, entry: Struct, entities: Array, strings: Array) -> float:
    """Return how like a span's spelling is to a name that has the same consonants."""
    place = entities[entry["entity"]]["spelling"]
    return similarity(masks, length, strings, place, entry["kinds"] & (layout.LABEL | layout.BARE) == 0)


@inner
def check_sound(
    spot: Struct, passage: Passage, names: Names, entities: Array, strings: Array, buffer: Array, masks: Array
) -> None:
    """Forget the row of names with a span's consonants, unless one of the first is also spelled like it."""
    length = keys.spell(passage.points, spot["start"], spot["end"], passage.letters, buffer)
    set_pattern(masks, buffer, length)
    place = names.rows[spot["rows"][SOUNDED]]
    entries = names.entries[place["start"] :][: min(place["length"], _SUMMARISED)]
    prefetch_spellings(entries, entities, strings)
    for entry in entries:
        spot["sound"] = max(spot["sound"], sound_similarity(masks, length, entry, entities, strings))
    if spot["sound"] < LEAST_SOUND_SIMILARITY:
        spot["rows"][SOUNDED] = ABSENT


@inner
def summarise(spot: Struct, names: Names) -> None:
    """Add up the first entries of the span's best row."""
    row, has_whole = ABSENT, False
    for lookup in (SOUNDED, CLIPPED, STEMMED, ENGLISH, LOCAL):
        kinds = _best_kinds(names, spot["rows"][lookup])
        is_whole = kinds & layout.WHOLE and lookup != SOUNDED
        if kinds and (is_whole or not has_whole or lookup == ENGLISH):
            row, has_whole = spot["rows"][lookup], has_whole or is_whole != 0
    if spot["case"] == layout.LOWER_CASE and spot["rows"][CLIPPED] != ABSENT:
        # The plural of one's own term goes before DBpedia's page of that name.
        row = row if _best_kinds(names, row) & layout.OWN else spot["rows"][CLIPPED]
    if row == ABSENT:
        return
    start = np.int64(names.rows[row]["start"])
    for position in range(start, start + min(names.rows[row]["length"], _SUMMARISED)):
        entry = names.entries[position]
        if position == start:
            spot["top_weight"], spot["coarse"] = entry["weight"], entry["coarse"]
        # "a men" is not "Amen", but a hashtag may leave out spaces and an acronym its points.
        is_alike = entry["words"] == spot["words"] or spot["words"] == 1 or spot["case"] == layout.UPPER_CASE
        if is_alike or entry["words"] > spot["words"] or spot["case"] == layout.TITLE_CASE:
            spot["kinds"] |= entry["kinds"]
            spot["capital_linked"] += entry["count"] * (entry["case"] != layout.LOWER_CASE)
        if entry["case"] == spot["case"] and is_alike:
            spot["case_kinds"] |= entry["kinds"]
            spot["linked"] += entry["count"]
            spot["seen"] += entry["seen"]
