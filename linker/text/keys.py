"""The keys by which a span finds a name: its letters, its stems and its sounds.

All three ignore case, accents, spaces and punctuation, so `#BarackObama` and `U.S.` need no rules.
"""

from functools import cache
from importlib.metadata import version

import numpy as np

from lodlink.core.compiled import Array, Integer, cached_array, inner, kernel, loop
from lodlink.core.hashing import mix
from lodlink.core.tokens import CASELESS, RADIX, character_table
from lodlink.linker.text.languages import language_files

# Spaces of keys
EXACT, STEM, SOUND, PREFIX, INITIALLED = 1, 2, 3, 4, 5

# A token's part of a longer key: the key of a + b is a.value * b.power + b.value.
PART = np.dtype([("value", "u8"), ("power", "u8")])
LONGEST_SPELLING = 62
FIRST_NON_LATIN = 0x370
"""The first code point after the Latin letters and their accents."""

# A character's plain letter, its Latin spelling, and whether it is a consonant that carries a vowel.
LETTER = np.dtype([("plain", "i4"), ("latin", "u1", 4), ("is_syllable", "u1"), ("is_sign", "u1")], align=True)
_SPELLED_CHARACTERS = 0x2000
_SHORTEST_STEM = 3
_TERM_LETTERS = 6


def _compile_letters() -> Array:
    import unicodedata

    from anyascii import anyascii

    letters = np.zeros(_SPELLED_CHARACTERS, LETTER)
    letters["plain"] = character_table()["first"][:_SPELLED_CHARACTERS]
    spellings = {}
    for data in language_files().values():
        spellings.update(data.get("spelling", {}))
        if "syllables" in data:
            letters["is_syllable"][ord(data["syllables"][0]) : ord(data["syllables"][1]) + 1] = 1
    for point, letter in enumerate(letters):
        character = chr(point).lower()
        latin = "".join(filter(str.isalnum, spellings.get(character, anyascii(character)))).lower()[:4]
        letter["latin"][: len(latin)] = list(latin.encode())
        letter["is_sign"] = "SIGN" in unicodedata.name(chr(point), "") and latin != "n"
    return letters


@cache
def letter_table() -> Array:
    """Return how each character is spelled in Latin letters."""
    return cached_array(f"letters-{version('anyascii')}", _compile_letters)


@loop
def name_key(value: np.uint64, space: int, language: np.uint64) -> np.uint64:
    """Return the key under which a name is filed."""
    return mix(value, language + np.uint64(space))


@inner
def initialled_key(
    tokens: Array, initial: Integer, first: Integer, last: Integer, language: np.uint64
) -> np.uint64:
    """Return the key of a token's first letter and a surname. It keeps "S. Hell" apart from "Shell"."""
    value = np.uint64(tokens[initial]["char"])
    for position in range(first, last + 1):
        value = value * tokens[position]["power"] + tokens[position]["letters"]
    return name_key(value, INITIALLED, language)


@inner
def plain_letters(points: Array, start: int, end: int, letters: Array, buffer: Array) -> int:
    """Write a word's lower-case unaccented letters to `buffer`, and return how many there are."""
    length = 0
    for position in range(start, min(end, start + len(buffer))):
        point = points[position]
        buffer[length] = letters[point]["plain"] if point < _SPELLED_CHARACTERS else point
        length += buffer[length] != 0
    return length


@inner
def polynomial(buffer: Array, length: int) -> tuple[np.uint64, np.uint64]:
    """Return the value and the power of some letters, as the tokeniser computes them."""
    value, power = np.uint64(0), np.uint64(1)
    for position in range(length):
        value = value * np.uint64(RADIX) + np.uint64(buffer[position])
        power *= np.uint64(RADIX)
    return value, power


@inner
def without_suffix(buffer: Array, length: int, suffixes: Array) -> int:
    """Return a word's length without the longest suffix that it ends in."""
    for row in range(len(suffixes)):
        size = suffixes[row, 0]
        matches = length - size >= _SHORTEST_STEM
        for position in range(size):
            matches = matches and buffer[length - size + position] == suffixes[row, 1 + position]
        if matches:
            return int(length - size)
    return length


@kernel
def stem_parts(points: Array, tokens: Array, letters: Array, suffixes: Array) -> Array:
    """Return each token's stem."""
    parts = np.empty(len(tokens), PART)
    buffer = np.empty(LONGEST_SPELLING, np.int32)
    for position in range(len(tokens)):
        token, part = tokens[position], parts[position]
        part["value"], part["power"] = token["letters"], token["power"]
        if token["shape"] <= CASELESS and len(suffixes):
            length, longer = plain_letters(points, token["start"], token["end"], letters, buffer), -1
            while length != longer:
                length, longer = without_suffix(buffer, length, suffixes), length
            part["value"], part["power"] = polynomial(buffer, length)
    return parts


@loop
def spell(points: Array, start: int, end: int, letters: Array, buffer: Array) -> int:
    """Write a span to `buffer` in Latin letters, as it sounds, and return its length."""
    length = 0
    for position in range(start, end):
        if points[position] >= _SPELLED_CHARACTERS or length + 5 > len(buffer):
            continue
        letter = letters[points[position]]
        for place in range(4):
            buffer[length] = letter["latin"][place]
            length += buffer[length] != 0
        following = min(points[position + 1], _SPELLED_CHARACTERS - 1) if position + 1 < end else 0
        if letter["is_syllable"] and following > 127 and not letters[following]["is_sign"]:
            buffer[length] = ord("a")
            length += 1
    return _simplify(buffer, length)


@inner
def _simplify(buffer: Array, length: int) -> int:
    """Give one letter to sounds that transliteration confuses, and drop doubled letters."""
    kept = previous = 0
    for position in range(length):
        letter = sound = int(buffer[position])
        following = int(buffer[position + 1]) if position + 1 < length else 0
        if letter == ord("h") and previous and not _is_vowel(previous):
            sound = 0
        elif letter == ord("c"):
            is_soft = following == ord("e") or following == ord("i") or following == ord("y")
            sound = ord("c") if following == ord("h") else ord("s") if is_soft else ord("k")
        elif letter == ord("p") and following == ord("h"):
            sound = ord("f")
        elif letter == ord("d") and following == ord("j"):
            sound = 0
        elif letter == ord("q") or letter == ord("x"):
            sound = ord("k")
        elif letter == ord("z"):
            sound = ord("s")
        elif letter == ord("w"):
            sound = ord("v")
        elif letter == ord("y"):
            sound = ord("i")
        if sound and (kept == 0 or buffer[kept - 1] != sound or sound <= ord("9")):
            buffer[kept] = sound
            kept += 1
        previous = letter
    return kept


@inner
def _is_vowel(letter: int) -> bool:
    return (
        letter == ord("a")
        or letter == ord("e")
        or letter == ord("i")
        or letter == ord("o")
        or letter == ord("u")
    )


@kernel
def sound_parts(points: Array, tokens: Array, letters: Array) -> Array:
    """Return each token's consonants, which survive a change of script better than its vowels."""
    parts = np.empty(len(tokens), PART)
    buffer = np.empty(LONGEST_SPELLING, np.int32)
    for position in range(len(tokens)):
        kept = 0
        for place in range(
            spell(points, tokens[position]["start"], tokens[position]["end"], letters, buffer)
        ):
            letter = buffer[place]
            if not (_is_vowel(letter) or letter == ord("h") or letter == ord("v")):
                buffer[kept] = (
                    ord("n") if letter == ord("m") else ord("g") if letter == ord("j")
                    else ord("k") if letter == ord("c") else letter
                )  # fmt: skip
                kept += 1
        parts[position]["value"], parts[position]["power"] = polynomial(buffer, kept)
    return parts


@kernel
def term_hashes(points: Array, tokens: Array, letters: Array) -> Array:
    """Return a hash of each word's first letters, a stem that suits any language; zero for a non-word."""
    terms = np.zeros(len(tokens), np.uint32)
    buffer = np.empty(_TERM_LETTERS, np.int32)
    for position in range(len(tokens)):
        token = tokens[position]
        if token["shape"] <= CASELESS and token["end"] - token["start"] > 1:
            value, _ = polynomial(
                buffer, plain_letters(points, token["start"], token["end"], letters, buffer)
            )
            terms[position] = (mix(value, np.uint64(0)) & np.uint64(0xFFFFFF)) | np.uint64(1 << 24)
    return terms
