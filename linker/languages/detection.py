"""The language of a text: by script and function words where they are clear, else by py3langid."""

from functools import cache
from typing import Any

import numpy as np

from linker.languages import DEFAULT_LANGUAGE, FUNCTION_WORD, language_files, role_table
from lodcore.compiled import Array, loop
from lodcore.hashing import find
from lodcore.tokens import CASELESS, IN_TAG, LOWER

_SAMPLE_TOKENS = 200
# py3langid is unsure of less than this, and names mislead it.
_FEWEST_PLAIN_WORDS = 5
_CLEAR_SHARE = 0.2


@loop
def _count(tokens: Array, roles: Array, first_letter: int, last_letter: int) -> tuple[int, int, int]:
    """Count the words in a script, its function words, and all words that are surely no names."""
    in_script = function_words = plain_words = 0
    for token in tokens[:_SAMPLE_TOKENS]:
        if token["shape"] <= CASELESS and not token["flags"] & IN_TAG:
            in_script += first_letter <= token["char"] <= last_letter
            function_words += find(roles, token["word"]) == FUNCTION_WORD
            plain_words += token["shape"] == LOWER or token["shape"] == CASELESS
    return in_script, function_words, plain_words


@cache
def _profiles() -> list[tuple[str, Array, int, int]]:
    codes = sorted(language_files(), key=lambda code: code != DEFAULT_LANGUAGE)
    letters = {code: language_files()[code]["letters"] for code in codes}
    return [(code, role_table(code), ord(letters[code][0]), ord(letters[code][1])) for code in codes]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def detect_language(text: str, tokens: Array) -> str:
    """Return a text's language. A few words that say nothing either way are taken for English."""
    best, best_score, function_words, plain_words = DEFAULT_LANGUAGE, 0, 0, 0
    for code, roles, first_letter, last_letter in _profiles():
        in_script, found, plain_words = _count(tokens, roles, first_letter, last_letter)
        if in_script + 3 * found > best_score:
            best, best_score, function_words = code, in_script + 3 * found, found
    if best_score and (plain_words < _FEWEST_PLAIN_WORDS or function_words >= _CLEAR_SHARE * plain_words):
        return best
    code, probability = _identifier().classify(text[:2000])
    return str(code) if np.float32(probability) > 0.99 and len(code) == 2 else best
