"""A stretch of text, with what every step of linking needs to know of each token."""

from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, inner, kernel
from lodlink.core.hashing import find
from lodlink.core.tokens import CASELESS
from lodlink.core.words import WORD
from lodlink.linker.text import keys
from lodlink.linker.text.casing import ALL_LOWER, read_casing
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, Language, language_key

ENGLISH_KEY = language_key(DEFAULT_LANGUAGE)
_NO_PARTS = np.zeros(0, keys.PART)
# Up to this many tokens, a text may be a post whose writer did not care for capitals.
_SHORT_TEXT = 70


class Passage(NamedTuple):
    """The tokens of one window, with the tables of its language."""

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


@kernel
def _read_tokens(
    tokens: Array, role_table: Array, table: Array, known: Array
) -> tuple[Array, Array, Array, bool]:
    """Return the tokens' casing, roles and dictionary rows, and whether any is not in Latin letters."""
    roles, words = np.empty(len(tokens), np.int32), np.empty(len(tokens), WORD)
    has_other_script = False
    for position in range(len(tokens)):
        token = tokens[position]
        roles[position], words[position] = find(role_table, token["word"]), known[find(table, token["word"])]
        has_other_script |= token["shape"] <= CASELESS and token["char"] >= keys.FIRST_NON_LATIN
    return read_casing(tokens), roles, words, has_other_script


def prepare(points: Array, tokens: Array, language: Language) -> Passage:
    """Look up each token of a text."""
    letters = keys.letter_table()
    casing, roles, words, has_other_script = _read_tokens(tokens, language.roles, *language.dictionary)
    is_sounded = has_other_script and language.key != ENGLISH_KEY
    return Passage(
        points,
        tokens,
        casing,
        roles,
        words,
        keys.stem_parts(points, tokens, letters, language.suffixes) if len(language.suffixes) else _NO_PARTS,
        keys.sound_parts(points, tokens, letters) if is_sounded else _NO_PARTS,
        letters,
        language.key,
        language.endings,
        language.joins_compounds,
    )


@inner
def may_lack_capitals(passage: Passage, position: int) -> bool:
    """Tell whether a name may be in lower case here: in a short text, or a sentence without capitals."""
    return bool(len(passage.tokens) <= _SHORT_TEXT or passage.casing[position]["style"] == ALL_LOWER)
