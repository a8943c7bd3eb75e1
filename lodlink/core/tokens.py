"""Tokens of a text, as one array of spans, shapes and hashes. The text itself is never altered."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from lodlink.core.compiled import Array, Struct, cached_array, inner, kernel
from lodlink.core.hashing import mix

TOKEN = np.dtype(
    [
        ("word", "u8"),  # hash of the lower-cased token; accents count, NFC or NFD does not
        ("letters", "u8"),  # polynomial in its unaccented lower-case letters and digits
        ("power", "u8"),  # letters of a + b = a.letters * b.power + b.letters
        ("start", "i4"),
        ("end", "i4"),
        ("char", "i4"),  # its first character
        ("shape", "u1"),
        ("flags", "u1"),
    ],
    align=True,
)

# Shapes
LOWER, TITLE, UPPER, MIXED, CASELESS, NUMBER, PUNCTUATION, URL = range(8)
# Flags
AFTER_SPACE, STARTS_LINE, STARTS_SENTENCE, IN_HASHTAG, IN_HANDLE = 1, 2, 4, 8, 16
IN_TAG = IN_HASHTAG | IN_HANDLE

TAB = ord("\t")
RADIX = 0x9E3779B97F4A7C15

# Kinds of character. Those from _DIGIT up make words.
_SPACE, _NEWLINE, _SYMBOL, _MARK, _DIGIT, _LOWER, _UPPER, _CASELESS = range(8)
_CHARACTER = np.dtype([("kind", "i4"), ("first", "i4"), ("second", "i4"), ("accent", "i4")])
_LAST_CHARACTER = 0x20000
_KINDS = {"Lu": _UPPER, "Lt": _UPPER, "Ll": _LOWER, "Lo": _CASELESS, "Lm": _CASELESS, "Nd": _DIGIT}
# Letters that Unicode does not decompose, and signs that writers use interchangeably.
_PLAIN = {
    "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "\u0901": "\u0902",
    "’": "'", "‘": "'", "`": "'", "ʼ": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"',
    "–": "-", "—": "-", "‑": "-", "‐": "-",
}  # fmt: skip
_URL_SCHEME = np.array([ord(character) for character in "://"])


def _is_accent(character: str) -> bool:
    return "\u0300" <= character <= "\u036f" or character == "\u093c"


def _describe(character: str) -> tuple[int, int, int, int]:
    category = unicodedata.category(character)
    if character in "\n\r\u2028\u2029\x85":
        return _NEWLINE, 0, 0, 0
    if character.isspace() or category == "Cc" or character in "\u200b\ufeff":
        return _SPACE, 0, 0, 0
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return _MARK, 0, 0, 0
    kind = _MARK if category[0] == "M" else _KINDS.get(category, _SYMBOL)
    parts = unicodedata.normalize("NFD" if kind == _SYMBOL else "NFKD", character).casefold()
    accent = next((ord(part) for part in parts if _is_accent(part)), 0)
    plain = "".join(_PLAIN.get(part, part) for part in parts if not _is_accent(part)) + "\0\0"
    return _SYMBOL if character == "ʼ" else kind, ord(plain[0]), ord(plain[1]), accent


def _describe_all() -> Array:
    # The last row stands for everything beyond it, which is mostly rare Chinese characters.
    return np.array([_describe(chr(point)) for point in range(_LAST_CHARACTER + 1)], _CHARACTER)


@cache
def character_table() -> Array:
    """Return each code point's kind and its plain lower-case letters (`first`, `second`, or zero)."""
    return cached_array(f"characters-{unicodedata.unidata_version}", _describe_all)


def code_points(text: str) -> Array:
    """Return a text as an array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def tokenize(text: str) -> Array:
    """Return the words, numbers, URLs and single punctuation marks of a text.

    Hashtags and handles are split at changes of case and at digits.
    """
    return _tokenize(code_points(text), character_table())


def tokenize_all(texts: Sequence[str]) -> tuple[Array, Array, Array]:
    """Tokenize many texts at once. Return the joined code points, the tokens, and each text's bounds."""
    points = code_points("\n".join(texts))
    tokens = _tokenize(points, character_table())
    starts = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1, out=starts[1:])
    return points, tokens, np.searchsorted(tokens["start"], starts)


@inner
def _kind(points: Array, position: int, characters: Array) -> int:
    if position < 0 or position >= len(points):
        return _SPACE
    return int(characters[min(points[position], _LAST_CHARACTER)]["kind"])


@inner
def _url_end(points: Array, start: int, word_end: int, characters: Array) -> int:
    """Return the end of the URL or e-mail address that begins with this word, else `start`."""
    position, dots, last_dot, at_sign = word_end, 0, word_end, False
    # A host name has at most 253 characters, which keeps a run of dotted words linear.
    while position < min(len(points), start + 254):
        point = points[position]
        if point == ord(".") and _kind(points, position + 1, characters) >= _DIGIT:
            dots, last_dot = dots + 1, position
        elif point == ord("@") and not at_sign:
            dots, at_sign = 0, True
        elif point > 127 or (point != ord("-") and _kind(points, position, characters) < _DIGIT):
            break
        position += 1
    has_scheme = position + 3 <= len(points) and position == word_end
    for offset in range(3):
        has_scheme = has_scheme and points[position + offset] == _URL_SCHEME[offset]
    is_host = dots > 0 and position - last_dot > 2 and _kind(points, last_dot + 1, characters) == _LOWER
    has_path = position < len(points) and points[position] == ord("/")
    is_www = word_end - start == 3 and points[start] == points[start + 1] == points[start + 2] == ord("w")
    if not (has_scheme or (is_host and (has_path or is_www or at_sign))):
        return start
    while not at_sign and _kind(points, position, characters) > _NEWLINE:
        position += 1
    while _kind(points, position - 1, characters) == _SYMBOL and points[position - 1] != ord("/"):
        position -= 1
    return position


@inner
def _word_end(points: Array, start: int, in_tag: bool, characters: Array) -> int:
    previous = _kind(points, start, characters)
    for position in range(start + 1, len(points)):
        kind = _kind(points, position, characters)
        if kind < _MARK:
            return position
        if kind == _MARK:
            continue
        if in_tag and (kind == _DIGIT) != (previous == _DIGIT):
            return position
        if in_tag and kind == _UPPER and _LOWER in (previous, _kind(points, position + 1, characters)):
            return position
        previous = kind
    return len(points)


@inner
def _fill(token: Struct, points: Array, characters: Array) -> None:
    word, letters, power = np.uint64(0), np.uint64(0), np.uint64(1)
    radix = np.uint64(RADIX)
    lower = upper = caseless = 0
    first = characters[min(points[token["start"]], _LAST_CHARACTER)]
    for position in range(token["start"], token["end"]):
        character = characters[min(points[position], _LAST_CHARACTER)]
        lower += character["kind"] == _LOWER
        upper += character["kind"] == _UPPER
        caseless += character["kind"] == _CASELESS
        for letter in (character["first"], character["second"]):
            if letter:
                word = word * radix + np.uint64(letter)
                letters = letters * radix + np.uint64(letter)
                power *= radix
        if character["accent"]:
            word = word * radix + np.uint64(character["accent"])
    if first["kind"] < _DIGIT:
        shape = PUNCTUATION
        # "C++" and "C#" are not "C"; other punctuation makes no difference to a name.
        if first["first"] != ord("+") and first["first"] != ord("#"):
            letters, power = np.uint64(0), np.uint64(1)
    elif upper == 0:
        shape = LOWER if lower else CASELESS if caseless else NUMBER
    elif lower == 0:
        shape = UPPER
    else:
        shape = TITLE if upper == 1 and first["kind"] == _UPPER else MIXED
    token["word"], token["letters"], token["power"] = mix(word, np.uint64(0)), letters, power
    token["char"], token["shape"] = first["first"], shape


@inner
def _ends_sentence(tokens: Array, last: int) -> bool:
    if tokens[last]["char"] in (ord('"'), ord(")")) and last > 0:
        last -= 1
    char = tokens[last]["char"]
    if char == ord(".") and last > 0 and not tokens[last]["flags"] & AFTER_SPACE:
        # Initials and short titles: "J. Smith", "Dr. Who".
        before = tokens[last - 1]
        length = before["end"] - before["start"]
        return not (before["shape"] <= UPPER and (length == 1 or (length == 2 and before["shape"] == TITLE)))
    return char in (ord("."), ord("!"), ord("?"), ord("।"), ord("…"))


@kernel
def _tokenize(points: Array, characters: Array) -> Array:
    tokens = np.empty(len(points), TOKEN)
    count, start, flags, tag = 0, 0, STARTS_LINE | AFTER_SPACE, 0
    while start < len(points):
        kind = _kind(points, start, characters)
        if kind <= _NEWLINE or kind == _MARK:
            # A tab parts the cells of a table, each of which stands alone as a line does.
            breaks_line = kind == _NEWLINE or points[start] == TAB
            flags |= 0 if kind == _MARK else AFTER_SPACE | STARTS_LINE * breaks_line
            start, tag = start + 1, 0
            continue
        end, url_end = start + 1, start
        if kind >= _DIGIT:
            end = _word_end(points, start, tag != 0, characters)
            if not tag and _kind(points, end, characters) == _SYMBOL:
                url_end = _url_end(points, start, end, characters)
        elif points[start] != ord("_"):
            tag = 0
        token = tokens[count]
        token["start"], token["end"] = start, max(end, url_end)
        _fill(token, points, characters)
        if url_end > start:
            token["shape"] = URL
        if flags & STARTS_LINE or (flags & AFTER_SPACE and _ends_sentence(tokens, count - 1)):
            flags |= STARTS_SENTENCE
        token["flags"] = flags | tag
        if kind == _SYMBOL and _kind(points, start - 1, characters) < _DIGIT:
            tag = IN_HASHTAG if points[start] == ord("#") else IN_HANDLE if points[start] == ord("@") else tag
        count, start, flags = count + 1, token["end"], 0
    return tokens[:count]
