"""Where a name may begin and end: spans that the dictionary may have, and runs of capitalised words."""

import numpy as np

from lodlink.core import tokens as shapes
from lodlink.core.compiled import Array, Struct, inner, kernel
from lodlink.core.hashing import mix
from lodlink.linker.index.names import prefix_bit
from lodlink.linker.text import keys
from lodlink.linker.text.languages import FUNCTION_WORD
from lodlink.linker.text.passage import ENGLISH_KEY, Passage, may_lack_capitals

_LONGEST_SPAN = 16
_LONGEST_GUESS = 6
_LONGEST_SOUNDED = 4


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
def _is_capital(token: Struct) -> bool:
    return bool(shapes.TITLE <= token["shape"] <= shapes.MIXED)


@inner
def _is_short_word(token: Struct) -> bool:
    return bool(token["shape"] != shapes.PUNCTUATION and token["end"] - token["start"] <= 3)


@inner
def _is_attached(token: Struct) -> bool:
    return bool(token["shape"] == shapes.LOWER and not token["flags"] & shapes.AFTER_SPACE)


@inner
def _may_join(token: Struct) -> bool:
    """Tell what may stand between the capitalised words of a name."""
    char = token["char"]
    is_mark = char == ord("-") or char == ord(".") or char == ord("'") or char == ord("&") or char == ord("_")
    return bool(is_mark or _is_short_word(token) or _is_attached(token) or token["shape"] == shapes.NUMBER)


@inner
def _reach(passage: Passage, first: int, needs_capital: bool) -> tuple[int, int]:
    """Return where a name from `first` must have ended, and the earliest token that may be its last."""
    tokens = passage.tokens
    in_tag, end = tokens[first]["flags"] & shapes.IN_TAG, min(first + _LONGEST_SPAN, len(tokens))
    earliest = end if needs_capital else first
    for last in range(first, end):
        token = tokens[last]
        starts_cell = last > first and passage.points[tokens[last - 1]["end"]] == shapes.TAB
        if starts_cell or token["shape"] == shapes.URL or token["flags"] & shapes.IN_TAG != in_tag:
            return last, earliest
        if shapes.TITLE <= token["shape"] <= shapes.CASELESS:
            earliest = min(earliest, last)
        if earliest > last and tokens[min(last + 1, len(tokens) - 1)]["shape"] == shapes.LOWER:
            return last, earliest
    return end, earliest


@inner
def _run_end(tokens: Array, first: int, reach: int) -> int:
    """Return the end of the capitalised words, or of the hashtag or handle, that begin at `first`."""
    in_tag, words, joiners = tokens[first]["flags"] & shapes.IN_TAG, 0, 0
    if not (_is_capital(tokens[first]) or (in_tag and not tokens[first - 1]["flags"] & shapes.IN_TAG)):
        return first
    for last in range(first, reach):
        token = tokens[last]
        words += token["flags"] & shapes.AFTER_SPACE
        joiners = 0 if _is_capital(token) or in_tag else joiners + 1
        is_broken = last > first and token["flags"] & shapes.STARTS_LINE
        if is_broken or words > _LONGEST_GUESS or joiners > 2 or (joiners and not _may_join(token)):
            return last
    return reach


@inner
def _ends_run(tokens: Array, last: int) -> bool:
    token = tokens[last]
    if token["flags"] & shapes.IN_TAG:
        return bool(last + 1 == len(tokens) or not tokens[last + 1]["flags"] & shapes.IN_TAG)
    return bool(
        _is_capital(token) or token["char"] == ord(".") or (_is_attached(token) and not _is_short_word(token))
    )


@inner
def _known_end(passage: Passage, prefixes: Array, first: int, reach: int) -> int:
    """Return the end of the longest name from `first` that the dictionary may have."""
    tokens = passage.tokens
    letters = stem = sound = np.uint64(0)
    for last in range(first, reach - 1):
        token = tokens[last]
        if token["shape"] == shapes.PUNCTUATION:
            continue
        letters = letters * token["power"] + token["letters"]
        goes_on = _may_go_on(prefixes, letters, keys.EXACT, ENGLISH_KEY)
        if passage.language != ENGLISH_KEY:
            goes_on |= _may_go_on(prefixes, letters, keys.EXACT, passage.language)
        if len(passage.stems):
            stem = stem * passage.stems[last]["power"] + passage.stems[last]["value"]
            goes_on |= _may_go_on(prefixes, stem, keys.STEM, passage.language)
        if len(passage.sounds) and token["shape"] == shapes.CASELESS and last - first < _LONGEST_SOUNDED:
            sound = sound * passage.sounds[last]["power"] + passage.sounds[last]["value"]
            goes_on |= _may_go_on(prefixes, sound, keys.SOUND, ENGLISH_KEY)
        if not (goes_on or (tokens[last + 1]["shape"] == shapes.PUNCTUATION and _may_end(tokens, last + 1))):
            return last + 1
    return reach


@kernel
def find_spans(passage: Passage, prefixes: Array, wants_lower_case: bool) -> Array:
    """Return the first and last token of spans that may be names, and whether their capitals suggest one."""
    tokens = passage.tokens
    spans, count = np.empty((len(tokens) * _LONGEST_SPAN, 3), np.int32), 0
    for first in range(len(tokens)):
        opening = tokens[first]
        if opening["shape"] >= shapes.PUNCTUATION:
            continue
        # In edited English a name has a capital among its first words, which saves most look-ups.
        is_loose = wants_lower_case or len(passage.stems) or opening["flags"] & shapes.IN_TAG
        reach, earliest = _reach(passage, first, not (is_loose or may_lack_capitals(passage, first)))
        run_end = _run_end(tokens, first, reach)
        if opening["shape"] == shapes.LOWER and passage.roles[first] == FUNCTION_WORD and run_end == first:
            continue
        known_end = _known_end(passage, prefixes, first, reach)
        for last in range(first, max(run_end, known_end)):
            is_run = last < run_end and _ends_run(tokens, last)
            if _may_end(tokens, last) and (is_run or earliest <= last < known_end):
                spans[count, 0], spans[count, 1], spans[count, 2] = first, last, is_run
                count += 1
    return spans[:count]
