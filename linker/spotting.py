"""Spotting: every span that is a known name or looks like one, with what the dictionary says of it."""

from typing import NamedTuple

import numpy as np

from linker import keys
from linker.casing import ALL_LOWER, ALL_UPPER, NORMAL, read_casing
from linker.index import layout
from linker.index.layout import Names
from linker.index.names import prefix_bit
from linker.index.reader import Index
from linker.index.variants import COUNTRY, FIRST_NON_LATIN, PLACE, case_of
from linker.languages import DEFAULT_LANGUAGE, FUNCTION_WORD, LEGAL_FORM, Language, language_key
from linker.similarity import set_pattern, similarity
from lodcore import tokens as shapes
from lodcore.compiled import Array, Record, inner, kernel, loop, prefetch
from lodcore.hashing import ABSENT, find, mix
from lodcore.words import WORD
from ontology.classes import COARSE_CLASSES

# The ways in which a span finds a row of the dictionary
ENGLISH, LOCAL, STEMMED, CLIPPED, SOUNDED = range(5)
LOOKUPS = 5
# Why a span is a spot: it may be a name, it is a name of the user's own, or the caller said so.
SPOTTED, TRUSTED, GIVEN = range(3)

SPOT = np.dtype(
    [
        ("letters", "u8"),
        ("first", "i4"),
        ("last", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("rows", "i4", LOOKUPS),
        ("linked", "f4"),  # of the name in this letter case, as is the next
        ("seen", "f4"),
        ("capital_linked", "f4"),
        ("fame", "f4"),  # of the first candidate
        ("sound", "f4"),  # the best similarity among names that sound alike
        ("probability", "f4"),  # that the span is a mention
        ("classes", "f4", len(COARSE_CLASSES)),
        ("kinds", "u2"),
        ("case_kinds", "u2"),
        ("case", "u1"),
        ("words", "u1"),
        ("length", "u1"),
        ("coarse", "u1"),
        ("source", "u1"),
        ("is_miscased", "u1"),  # if so, it is read as capitalised
    ],
    align=True,
)

LEAST_SOUND_SIMILARITY = 0.5
ENGLISH_KEY = language_key(DEFAULT_LANGUAGE)
_NO_PARTS = np.zeros(0, keys.PART)
_LONGEST_SPAN = 16
_LONGEST_GUESS = 6
_SUMMARISED = 12
_CONCEPT_LINKS, _CONCEPT_PROBABILITY = 3, 0.08
# Up to this many tokens, a text may be a post whose writer did not care for capitals.
_SHORT_TEXT = 70
_SHORTEST_COMPOUND_PART = 4


class Passage(NamedTuple):
    """A stretch of text, prepared for the compiled loops."""

    points: Array
    tokens: Array
    casing: Array
    roles: Array
    words: Array
    """The dictionary's row for each token."""
    stems: Array
    sounds: Array
    """Empty where all words are in Latin letters."""
    letters: Array
    language: np.uint64
    endings: Array
    joins_compounds: bool


def prepare(points: Array, tokens: Array, language: Language) -> Passage:
    """Look up what every later step needs to know of each token."""
    letters = keys.letter_table()
    roles, words = np.empty(len(tokens), np.int32), np.empty(len(tokens), WORD)
    has_other_script = _look_up_words(tokens, language.roles, *language.dictionary, roles, words)
    is_sounded = has_other_script and language.key != ENGLISH_KEY
    return Passage(
        points,
        tokens,
        read_casing(tokens),
        roles,
        words,
        keys.stem_parts(points, tokens, letters, language.suffixes) if len(language.suffixes) else _NO_PARTS,
        keys.sound_parts(points, tokens, letters) if is_sounded else _NO_PARTS,
        letters,
        language.key,
        language.endings,
        language.joins_compounds,
    )


@loop
def _look_up_words(
    tokens: Array, role_table: Array, table: Array, known: Array, roles: Array, words: Array
) -> bool:
    """Fill in each token's role and dictionary row. Tell whether any is in another script than Latin."""
    has_other_script = False
    for position in range(len(tokens)):
        token = tokens[position]
        roles[position], words[position] = find(role_table, token["word"]), known[find(table, token["word"])]
        has_other_script |= token["shape"] <= shapes.CASELESS and token["char"] >= FIRST_NON_LATIN
    return has_other_script


@inner
def _may_go_on(prefixes: Array, value: np.uint64, space: int, language: np.uint64) -> bool:
    byte, bits = prefix_bit(prefixes, mix(keys.name_key(value, space, language), np.uint64(keys.PREFIX)))
    return bool(prefixes[byte] & bits == bits)


@inner
def _may_end(tokens: Array, last: int) -> bool:
    """A name ends in a word, or in the point of "U.S.", the plus of "C++" or the mark of "Yahoo!"."""
    token = tokens[last]
    if token["shape"] != shapes.PUNCTUATION:
        return True
    before = tokens[last - 1]
    if token["flags"] & shapes.AFTER_SPACE:
        return False
    is_short = before["shape"] <= shapes.UPPER and before["end"] - before["start"] <= (
        4 if before["shape"] else 1
    )
    return bool(token["letters"] != 0 or (token["char"] == ord(".") and is_short))


@inner
def _is_joiner(token: Record) -> bool:
    char = token["char"]
    return bool(
        char == ord("-") or char == ord(".") or char == ord("'") or char == ord("&") or char == ord("_")
    )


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
def _best_kinds(names: Names, row: int) -> int:
    """Return the kinds of name by which a row's first entity is in it."""
    if row == ABSENT or names.rows[row]["length"] == 0:
        return 0
    return int(names.entries[names.rows[row]["start"]]["kinds"])


@inner
def _look_up(spot: Record, passage: Passage, names: Names, has_own_names: bool, buffer: Array) -> bool:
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
            unknown += is_unknown and token["char"] >= FIRST_NON_LATIN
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
    rows[ENGLISH] = find(table, keys.name_key(letters, keys.EXACT, ENGLISH_KEY))
    rows[LOCAL] = rows[STEMMED] = rows[CLIPPED] = rows[SOUNDED] = ABSENT
    if passage.language != ENGLISH_KEY:
        rows[LOCAL] = find(table, keys.name_key(letters, keys.EXACT, passage.language))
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
def sound_similarity(masks: Array, length: int, entry: Record, entities: Array, strings: Array) -> float:
    """Return how like a span's spelling is to a name that has the same consonants."""
    place = entities[entry["entity"]]["spelling"]
    return similarity(masks, length, strings, place, entry["kinds"] & (layout.LABEL | layout.BARE) == 0)


@inner
def _summarise(spot: Record, names: Names) -> None:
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
            spot["fame"], spot["coarse"] = entry["weight"], entry["coarse"]
        # "a men" is not "Amen", but a hashtag may leave out spaces and an acronym its points.
        is_alike = entry["words"] == spot["words"] or spot["words"] == 1 or spot["case"] == layout.UPPER_CASE
        if is_alike or entry["words"] > spot["words"] or spot["case"] == layout.TITLE_CASE:
            spot["kinds"] |= entry["kinds"]
            spot["capital_linked"] += entry["count"] * (entry["case"] != layout.LOWER_CASE)
        if entry["case"] == spot["case"] and is_alike:
            spot["case_kinds"] |= entry["kinds"]
            spot["linked"] += entry["count"]
            spot["seen"] += entry["seen"]


@inner
def is_concept(spot: Record) -> bool:
    """Tell a common noun that Wikipedia's editors often link, such as "inflation"."""
    is_linked = spot["linked"] >= _CONCEPT_LINKS and spot["linked"] > _CONCEPT_PROBABILITY * spot["seen"] > 0
    return bool(is_linked and spot["case"] == layout.LOWER_CASE)


@inner
def _is_careless(passage: Passage, position: int) -> bool:
    return bool(len(passage.tokens) <= _SHORT_TEXT or passage.casing[position]["style"] == ALL_LOWER)


@inner
def _is_plausible(spot: Record, passage: Passage) -> bool:
    """Tell whether a known name deserves the tagger's time. Most lower-case words of careful text do not."""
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
    is_doubted = _is_careless(passage, first) and not (is_common and passage.casing[first]["style"] == NORMAL)
    return bool(is_doubted or is_adjective or spot["kinds"] & layout.OWN)


@kernel
def _spans(passage: Passage, prefixes: Array, wants_lower_case: bool) -> Array:
    """Return the first and last token of spans that may be names, and whether their capitals suggest one."""
    tokens = passage.tokens
    spans, count = np.empty((len(tokens) * _LONGEST_SPAN, 3), np.int32), 0
    for first in range(len(tokens)):
        opening = tokens[first]
        if opening["shape"] >= shapes.PUNCTUATION:
            continue
        in_tag = opening["flags"] & shapes.IN_TAG
        is_run = shapes.TITLE <= opening["shape"] <= shapes.MIXED or (
            in_tag and not tokens[first - 1]["flags"] & shapes.IN_TAG
        )
        if opening["shape"] == shapes.LOWER and passage.roles[first] == FUNCTION_WORD and not is_run:
            continue
        # In careful English a name has a capital among its first words, which saves most look-ups.
        is_careful = not (wants_lower_case or len(passage.stems) or in_tag or _is_careless(passage, first))
        capitals = 0
        letters = stem = sound = np.uint64(0)
        words, joiners, is_known = 0, 0, True
        for last in range(first, min(first + _LONGEST_SPAN, len(tokens))):
            token = tokens[last]
            if token["shape"] == shapes.URL or token["flags"] & shapes.IN_TAG != in_tag:
                break
            if last > first and token["flags"] & shapes.STARTS_LINE:
                is_run = False
            is_capital = shapes.TITLE <= token["shape"] <= shapes.MIXED
            capitals += shapes.TITLE <= token["shape"] <= shapes.CASELESS
            following = tokens[min(last + 1, len(tokens) - 1)]
            if is_careful and capitals == 0 and following["shape"] == shapes.LOWER:
                break
            words += token["flags"] & shapes.AFTER_SPACE
            joiners = 0 if is_capital or in_tag else joiners + 1
            is_short = token["shape"] != shapes.PUNCTUATION and token["end"] - token["start"] <= 3
            is_attached = token["shape"] == shapes.LOWER and not token["flags"] & shapes.AFTER_SPACE
            may_join = is_short or is_attached or _is_joiner(token) or token["shape"] == shapes.NUMBER
            is_run = is_run and words <= _LONGEST_GUESS and joiners <= 2 and (joiners == 0 or may_join)
            if not (is_run or is_known):
                break
            if _may_end(tokens, last):
                ends_tag = last + 1 == len(tokens) or not tokens[last + 1]["flags"] & shapes.IN_TAG
                ends_well = (
                    ends_tag
                    if in_tag
                    else is_capital or token["char"] == ord(".") or (is_attached and not is_short)
                )
                spans[count, 0], spans[count, 1], spans[count, 2] = first, last, is_run and ends_well
                count += (is_known and (capitals > 0 or not is_careful)) or (is_run and ends_well)
            if is_known and token["shape"] != shapes.PUNCTUATION:
                letters = letters * token["power"] + token["letters"]
                is_known = _may_go_on(prefixes, letters, keys.EXACT, ENGLISH_KEY)
                if passage.language != ENGLISH_KEY:
                    is_known |= _may_go_on(prefixes, letters, keys.EXACT, passage.language)
                if len(passage.stems):
                    stem = stem * passage.stems[last]["power"] + passage.stems[last]["value"]
                    is_known |= _may_go_on(prefixes, stem, keys.STEM, passage.language)
                if len(passage.sounds) and token["shape"] == shapes.CASELESS and last - first < 4:
                    sound = sound * passage.sounds[last]["power"] + passage.sounds[last]["value"]
                    is_known |= _may_go_on(prefixes, sound, keys.SOUND, ENGLISH_KEY)
                is_known |= (
                    last + 1 < len(tokens)
                    and tokens[last + 1]["shape"] == shapes.PUNCTUATION
                    and _may_end(tokens, last + 1)
                )
    return spans[:count]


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
        is_known = _look_up(spot, passage, names, has_own_names, buffer)
        if spot["rows"][SOUNDED] != ABSENT:
            length = keys.spell(passage.points, spot["start"], spot["end"], passage.letters, buffer)
            set_pattern(masks, buffer, length)
            place = names.rows[spot["rows"][SOUNDED]]
            prefetch_spellings(
                names.entries[place["start"] :][: min(place["length"], _SUMMARISED)], entities, strings
            )
            for position in range(
                place["start"], place["start"] + min(np.int64(place["length"]), _SUMMARISED)
            ):
                spot["sound"] = max(
                    spot["sound"], sound_similarity(masks, length, names.entries[position], entities, strings)
                )
            if spot["sound"] < LEAST_SOUND_SIMILARITY:
                spot["rows"][SOUNDED] = ABSENT
        if is_known:
            _summarise(spot, names)
            style = passage.casing[spot["first"]]["style"]
            spot["is_miscased"] = not spot["case_kinds"] or style in (ALL_UPPER, ALL_LOWER)
        spot["source"] = GIVEN if spans[row, 2] == GIVEN else SPOTTED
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
    spans = _spans(passage, index.names.prefixes, index.has_own_names or concepts)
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
